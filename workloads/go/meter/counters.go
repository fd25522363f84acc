package meter

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"syscall"
	"unsafe"
)

const DefaultCounters = "cache_misses,l1d_misses,instructions,cycles,page_faults"

// From linux/perf_event.h.
const (
	hardwareEvent = 0
	softwareEvent = 1
	cacheEvent    = 3

	inherit       = 1 << 1
	excludeKernel = 1 << 5
	excludeHV     = 1 << 6
	withBothTimes = 1<<0 | 1<<1
)

// The first version of perf_event_attr, which every kernel takes.
type eventAttributes struct {
	kind, size                                         uint32
	config, samplePeriod, sampleType, readFormat, bits uint64
	_                                                  [2]uint64
}

var events = map[string]struct {
	kind   uint32
	config uint64
	note   string
}{
	"cycles":       {hardwareEvent, 0, ""},
	"instructions": {hardwareEvent, 1, ""},
	"cache_misses": {hardwareEvent, 3, "perf's cache-misses"},
	"l1d_misses":   {cacheEvent, 1 << 16, "perf's L1-dcache-load-misses"},
	"page_faults":  {softwareEvent, 2, ""},
}

// Counter is an open event, or the reason that there is none.
type Counter struct {
	Name       string
	Descriptor int
	Reason     string
}

// OpenCounters counts the user-space events of the calling thread, and of every thread and process
// that descends from it from now on. The runtime starts threads before main, so the counters must
// be opened by a parent process, whose child inherits the descriptors.
func OpenCounters(names string) []Counter {
	var counters []Counter
	for _, name := range counterNames(names) {
		counters = append(counters, openCounter(name, len(corePMUs())))
	}
	return counters
}

func openCounter(name string, kindsOfCore int) Counter {
	event, known := events[eventNameOf(name)]
	if !known {
		return Counter{Name: name, Reason: "Go has no libpfm4, and counts only " + DefaultCounters}
	}
	// A generic event would count on only one kind of core, and the time on the others would look like
	// multiplexing.
	if event.kind != softwareEvent && kindsOfCore > 1 {
		return Counter{Name: name, Reason: "this CPU has several kinds of core, and the Go subject can't sum over them"}
	}
	attributes := eventAttributes{kind: event.kind, size: uint32(unsafe.Sizeof(eventAttributes{})),
		config: event.config, readFormat: withBothTimes, bits: inherit | excludeKernel | excludeHV}
	const none = ^uintptr(0) // Any CPU, and no group.
	descriptor, _, errno := syscall.Syscall6(syscall.SYS_PERF_EVENT_OPEN,
		uintptr(unsafe.Pointer(&attributes)), 0, none, none, 0, 0)
	if errno == 0 {
		return Counter{Name: name, Descriptor: int(descriptor)}
	}
	if event.kind != softwareEvent && kindsOfCore == 0 {
		return Counter{Name: name, Reason: "no hardware PMU"}
	}
	return Counter{Name: name, Reason: fmt.Sprintf("perf_event_open failed: %v", errno)}
}

// A core PMU is named "cpu", or else lists the CPUs that it serves, as on Arm and hybrid CPUs.
func corePMUs() []string {
	named, _ := filepath.Glob("/sys/bus/event_source/devices/cpu")
	listing, _ := filepath.Glob("/sys/bus/event_source/devices/*/cpus")
	return append(named, listing...)
}

type reading struct{ count, enabledNs, runningNs uint64 }

func (c *Counter) read() (now reading) {
	if c.Reason != "" {
		return now
	}
	bytes := (*[unsafe.Sizeof(now)]byte)(unsafe.Pointer(&now))
	if got, err := syscall.Read(c.Descriptor, bytes[:]); got != len(bytes) {
		c.Reason = fmt.Sprintf("the counter gave %d bytes: %v", got, err)
	}
	return now
}

func (c *Counter) between(first, last reading) Metric {
	event, known := events[eventNameOf(c.Name)]
	metric := Metric{Name: c.Name, Unit: "count", Better: "lower", Source: "hardware"}
	if known && event.kind == softwareEvent {
		metric.Source = "software"
	}
	if c.Reason != "" {
		return metric.Lacking(c.Reason)
	}
	if last.runningNs == first.runningNs {
		return metric.Lacking("the PMU never had room for this event: pass fewer --counters")
	}
	share := float64(last.runningNs-first.runningNs) / float64(last.enabledNs-first.enabledNs)
	share = math.Min(share, 1)
	metric.Note, metric.Coverage = event.note, &share
	if share < 0.999 {
		metric.Note = strings.TrimPrefix(
			fmt.Sprintf("%s; scaled up from %.0f%% of the time", event.note, 100*share), "; ")
	}
	return metric.Is(math.Round(float64(last.count-first.count) / share))
}

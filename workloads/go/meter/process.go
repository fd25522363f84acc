package meter

import (
	"os"
	"runtime/metrics"
	"strconv"
	"strings"
	"syscall"
	"unsafe"
)

func clockNs(clock uintptr) int64 {
	var now syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, clock, uintptr(unsafe.Pointer(&now)), 0)
	return now.Nano()
}

const clockProcessCPUTimeID, clockThreadCPUTimeID = 2, 3

func processCPUNs() int64 { return clockNs(clockProcessCPUTimeID) }
func threadCPUNs() int64  { return clockNs(clockThreadCPUTimeID) }

func peakRSS() Metric {
	metric := Metric{Name: "peak_rss_bytes", Unit: "bytes", Better: "lower", Source: "software"}
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	number, _, _ := strings.Cut(rest, "kB")
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil {
		return metric.Lacking("/proc/self/status has no VmHWM")
	}
	return metric.Is(kibibytes * 1024)
}

// Returns one of runtime/metrics' scalars, unless this Go is too old to have it.
func readRuntime(name string) (value float64, known bool) {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	switch sample[0].Value.Kind() {
	case metrics.KindUint64:
		return float64(sample[0].Value.Uint64()), true
	case metrics.KindFloat64:
		return sample[0].Value.Float64(), true
	}
	return 0, false
}

// RuntimeBytes returns the memory that counts against GOMEMLIMIT.
func RuntimeBytes() uint64 {
	total, _ := readRuntime("/memory/classes/total:bytes")
	released, _ := readRuntime("/memory/classes/heap/released:bytes")
	return uint64(total - released)
}

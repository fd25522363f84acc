package subject

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"tare/meter"
	"tare/workload"
)

var collectorParameters = []workload.Parameter{
	{Name: "gomaxprocs", Default: "auto",
		Help: "cpus, workers, or auto: workers for channels, and cpus for the rest"},
	{Name: "gcstoptheworld", Default: "0", Help: "1 marks with the program stopped, as in GODEBUG"},
	{Name: "huge_pages", Default: "on", Help: "on or off: advise huge pages for the heap, as tare's collectors do"},
}

func parametersOf(port workload.Definition) []workload.Parameter {
	return append(port.Parameters[:len(port.Parameters):len(port.Parameters)],
		workload.Parameter{Name: "headroom", Help: "percent that the heap may exceed the live data by", Default: "100"},
		workload.Parameter{Name: "heap", Help: "a fixed limit in place of headroom: 512MiB, 2.5x the live size, min to find the smallest, or 2min", Default: "none"},
		workload.Parameter{Name: "budget", Help: "memory for the trace, over all threads and CPUs", Default: "4MiB"})
}

func choosePort(ports []workload.Definition, args arguments) (workload.Definition, *workload.Settings, error) {
	var names []string
	for _, port := range ports {
		if names = append(names, port.Name); port.Name != args.workload {
			continue
		}
		if args.input != "" && port.Input == "" {
			return port, nil, refusal("drop --input", "workload '%s' takes no input", port.Name)
		}
		settings := workload.NewSettings(append(parametersOf(port), collectorParameters...))
		for _, setting := range args.settings {
			settings.Set(setting[0], setting[1])
		}
		return port, settings, settings.Err()
	}
	fix := "the workloads are: " + strings.Join(names, ", ")
	if args.workload == "" {
		return workload.Definition{}, nil, refusal(fix, "there is no --workload=NAME")
	}
	return workload.Definition{}, nil, refusal(fix, "there is no workload '%s'", args.workload)
}

func stopsTheWorld(settings *workload.Settings) bool {
	return settings.Choice("gcstoptheworld", "0", "1") == "1"
}

// A workload, and how the runtime is to be set for it. docs/benchmarks.md has the reasons.
type cell struct {
	workload       workload.Workload
	needs          workload.Needs
	procs          int
	stopsTheWorld  bool
	hugePages      bool
	headroom       uint64
	heapLimitBytes uint64 // If not 0, it replaces the headroom.
	budgetBytes    uint64
}

func newCell(port workload.Definition, settings *workload.Settings, args arguments) (*cell, error) {
	made, err := port.New(workload.Config{Settings: settings, Seed: args.seed, Input: args.input})
	if err != nil {
		return nil, err
	}
	c := &cell{workload: made, needs: made.Needs(), stopsTheWorld: stopsTheWorld(settings),
		hugePages:   settings.Choice("huge_pages", "off", "on") == "on",
		headroom:    settings.Count("headroom", 1, 10_000),
		budgetBytes: settings.Bytes("budget", 64*workload.KiB, 2*workload.GiB)}
	c.heapLimitBytes = heapLimitBytes(settings, c.needs.LiveBytes)
	c.procs = workload.Max(c.needs.Workers, runtime.GOMAXPROCS(0)) // As runChild set it.
	if choice := settings.Choice("gomaxprocs", "auto", "cpus", "workers"); choice == "workers" ||
		(choice == "auto" && c.needs.NeedsProcLimit) {
		c.procs = c.needs.Workers
	}
	return c, settings.Err()
}

func heapLimitBytes(settings *workload.Settings, liveBytes uint64) uint64 {
	text := settings.Text("heap")
	bytes, ok := workload.ParseBytes(text)
	if factor, isFactor := workload.ParseFactor(text); isFactor && factor <= 1000 {
		bytes, ok = uint64(factor*float64(liveBytes)), true
	}
	if ok && bytes > 0 && bytes <= 1024*workload.GiB {
		return bytes
	}
	if text != "none" {
		settings.Refuse("heap", "a size up to 1 TiB like 512MiB, a multiple of the live size like 2.5x, or none; "+
			"tare run also takes min, and its multiples like 2min")
	}
	return 0
}

func (c *cell) memoryBytes() uint64 { return c.heapBytes() + c.needs.OtherBytes }

// An estimate of the most that the heap and stacks will take.
func (c *cell) heapBytes() uint64 {
	if c.heapLimitBytes != 0 {
		return workload.Max(c.heapLimitBytes, c.needs.LiveBytes) + c.needs.StackBytes
	}
	// One and a half times the goal, since what is allocated during a cycle counts as live.
	return (c.needs.LiveBytes + c.needs.StackBytes) * 3 / 200 * (100 + c.headroom)
}

// Returns the result, and whether it is a good one.
func (c *cell) run(options meter.Options) (object, bool) {
	runtime.GOMAXPROCS(c.procs)
	if c.hugePages {
		adviseHugePages(c.heapBytes())
	}
	debug.SetGCPercent(int(c.headroom))
	var limitBytes uint64
	if c.heapLimitBytes != 0 {
		// GOMEMLIMIT also covers the stacks and the runtime's own memory, so those are added to the
		// heap's limit.
		debug.FreeOSMemory()
		limitBytes = c.heapLimitBytes + c.needs.StackBytes + meter.RuntimeBytes()
		debug.SetMemoryLimit(int64(limitBytes))
		debug.SetGCPercent(-1)
	}
	options.StopsTheWorld = c.stopsTheWorld
	trial := meter.NewTrial(options)
	size := func(name string, bytes uint64) meter.Metric {
		return meter.Metric{Name: name, Unit: "bytes", Better: "neither", Source: "software"}.Is(float64(bytes))
	}
	trial.Add(size("budget_bytes", c.budgetBytes), meter.Counted("gomaxprocs").Is(float64(c.procs)))
	if c.heapLimitBytes != 0 {
		trial.Add(size("heap_limit_bytes", c.heapLimitBytes))
	}
	if err := c.workload.Run(trial); err != nil {
		return failedResult("failed", "check failed: "+err.Error()), false
	}
	if err := trial.Finish(); err != nil {
		return failedResult("failed", err.Error()), false
	}
	if heap := trial.UsualHeap(); limitBytes != 0 &&
		(heap.LiveBytes > c.heapLimitBytes || heap.CommittedBytes > limitBytes) {
		return failedResult("out-of-memory", fmt.Sprintf(
			"the heap's limit of %s was too small: Go's limit is soft, and it went on to hold %s, with %s live",
			workload.FormatBytes(c.heapLimitBytes), workload.FormatBytes(heap.CommittedBytes),
			workload.FormatBytes(heap.LiveBytes))), false
	}
	return goodResult(trial), true
}

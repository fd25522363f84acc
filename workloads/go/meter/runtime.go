package meter

import (
	"fmt"
	"runtime"
	"runtime/metrics"
)

// What the runtime has counted since it started.
type runtimeTotals struct {
	cycles, objects, allocatedBytes, committedBytes uint64
	stoppingTimes                                   *metrics.Float64Histogram
	// As of the end of the last cycle.
	backgroundNs, assistNs, pauseNs float64
	splitsCPU                       bool
}

// Stops the world for a moment, as that is the only way to an exact count of objects.
func readRuntimeTotals() runtimeTotals {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	totals := runtimeTotals{cycles: uint64(stats.NumGC), objects: stats.Mallocs, allocatedBytes: stats.TotalAlloc,
		committedBytes: stats.HeapSys - stats.HeapReleased, stoppingTimes: readStoppingTimes()}
	cpuNs := func(class string) (seconds float64) {
		seconds, totals.splitsCPU = readRuntime("/cpu/classes/gc/" + class + ":cpu-seconds")
		return seconds * 1e9
	}
	totals.backgroundNs = cpuNs("mark/dedicated") + cpuNs("mark/idle")
	totals.assistNs = cpuNs("mark/assist")
	totals.pauseNs = cpuNs("pause")
	return totals
}

// CheckAllocations is RequireAllocations, and also adds the number as a check.
func (t *Trial) CheckAllocations(objects, goroutines uint64) error {
	t.AddCheck("allocations", objects)
	return t.RequireAllocations(objects, goroutines)
}

// RequireAllocations fails unless the runtime counted that many objects in the timed region,
// besides those that it makes for itself to start and park that many goroutines.
func (t *Trial) RequireAllocations(objects, goroutines uint64) error {
	const once, perCycleOrProc, perGoroutine = 500, 20, 20
	// Each cycle drops the runtime's cached records for waiting goroutines, and a select may need
	// four.
	const perCycleAndGoroutine = 4
	start, stop := t.start.runtime, t.stop.runtime
	cycles := stop.cycles - start.cycles
	slack := once + perCycleOrProc*(cycles+uint64(runtime.GOMAXPROCS(0))) +
		goroutines*(perGoroutine+perCycleAndGoroutine*cycles)
	if made := stop.objects - start.objects; made < objects || made > objects+slack {
		return fmt.Errorf("the runtime counted %d objects, where the C++ workload makes %d", made, objects)
	}
	return nil
}

func (t *Trial) addRuntimeFigures() {
	start, stop := t.start.runtime, t.stop.runtime
	t.addSafepoints(start.stoppingTimes, stop.stoppingTimes)
	t.Add(reported("gc_cycles", "count", "lower").Is(float64(stop.cycles-start.cycles)),
		reported("gc_committed_bytes", "bytes", "lower").Is(float64(stop.committedBytes)),
		reported("allocated_bytes", "bytes", "neither").Is(float64(stop.allocatedBytes-start.allocatedBytes)),
		reported("gc_sweep_ns", "ns", "lower").Lacking("Go doesn't time its sweeping"))

	backgroundNs, assistNs := stop.backgroundNs-start.backgroundNs, stop.assistNs-start.assistNs
	pauseNs := stop.pauseNs - start.pauseNs
	if t.options.StopsTheWorld {
		backgroundNs, assistNs, pauseNs = 0, 0, backgroundNs+assistNs+pauseNs
	}
	add := func(name string, ns float64, note string) {
		switch metric := reported(name, "ns", "lower"); {
		case !stop.splitsCPU:
			t.Add(metric.Lacking("this Go doesn't split its CPU time: Go 1.20 and later do"))
		case ns < 0:
			t.Add(metric.Lacking("Go's estimate of its collector's time exceeds the process's CPU time"))
		default:
			t.Add(metric.Is(ns).Noting(note))
		}
	}
	const estimate = "Go's estimate, which is wall time on a P, for the cycles that ended in the timed region"
	add("gc_background_mark_ns", backgroundNs, estimate)
	add("gc_assist_ns", assistNs, estimate)
	add("gc_pause_cpu_ns", pauseNs, estimate)
	add("gc_mutator_ns", float64(t.stop.cpuNs-t.start.cpuNs)-backgroundNs-assistNs-pauseNs,
		"CPU time less Go's estimates, so it includes sweeping")
}

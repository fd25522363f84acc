package meter

import (
	"errors"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// Options says what a trial is to measure, and how the runtime was started.
type Options struct {
	Counters      []Counter
	ReadTrace     func() (string, error) // All that gctrace has written.
	StopsTheWorld bool
}

// Check describes a workload's output.
type Check struct {
	Name  string
	Value uint64
}

// Trial is one repetition, as the workload sees it. Any goroutine may call it, one at a time.
type Trial struct {
	Figures
	Checks []Check

	options   Options
	clocks    []*Clock
	noise     bool
	recording atomic.Bool
	start     instant
	stop      instant
	committed committedLog
	usual     HeapSize
}

type instant struct {
	ns, cpuNs int64
	counters  []reading
	runtime   runtimeTotals
}

func NewTrial(options Options) *Trial { return &Trial{options: options} }

func newClock(recording *atomic.Bool) *Clock {
	return &Clock{recording: recording, log: newGapLog(mostLostGaps)}
}

// MeasureStalls returns a clock for each worker.
func (t *Trial) MeasureStalls(workers int, noise bool) []*Clock {
	for len(t.clocks) < workers {
		t.clocks = append(t.clocks, newClock(&t.recording))
	}
	t.noise = noise
	return t.clocks
}

// CannotMeasureStalls is for a workload whose goroutines the runtime schedules.
func (t *Trial) CannotMeasureStalls() {
	const reason = "Go doesn't say when a worker runs out of goroutines, so a stall can't be told from a wait"
	t.addUnmeasuredGaps(stallNames, reason)
	t.addUnmeasuredGaps(noiseNames, reason)
}

func (t *Trial) readCounters() []reading {
	readings := make([]reading, len(t.options.Counters))
	for index := range readings {
		readings[index] = t.options.Counters[index].read()
	}
	return readings
}

// StartTiming and StopTiming are each called once.
func (t *Trial) StartTiming() {
	t.committed.start()
	t.start.runtime = readRuntimeTotals()
	t.start.counters = t.readCounters()
	t.start.cpuNs = processCPUNs()
	t.start.ns = Now()
	t.recording.Store(true)
}

// StopTiming takes the number of the workload's units of work, and of the events that its C++ twin
// emits to the null tracer.
func (t *Trial) StopTiming(operations, events uint64) {
	t.recording.Store(false)
	t.stop.ns = Now()
	t.stop.cpuNs = processCPUNs()
	t.stop.counters = t.readCounters()
	t.stop.runtime = readRuntimeTotals()
	wallNs := float64(t.stop.ns - t.start.ns)
	t.Add(Timed("wall_ns").Is(wallNs), Timed("cpu_ns").Is(float64(t.stop.cpuNs-t.start.cpuNs)),
		Counted("operations").Is(float64(operations)),
		Timed("ns_per_operation").Is(wallNs/float64(operations)),
		Counted("events_emitted").Is(float64(events)), peakRSS())
}

// AddCheck keeps the low 53 bits, as JSON holds no more.
func (t *Trial) AddCheck(name string, value uint64) {
	t.Checks = append(t.Checks, Check{name, value & (1<<53 - 1)})
}

// HeapSize is the memory that a heap's live objects take, and all that it holds.
type HeapSize struct{ LiveBytes, CommittedBytes uint64 }

// UsualHeap returns the medians over the timed cycles. Call Finish first.
func (t *Trial) UsualHeap() HeapSize { return t.usual }

func medianOf(sizes []int64) uint64 {
	if len(sizes) == 0 {
		return 0
	}
	Sort(sizes)
	return uint64(sizes[len(sizes)/2])
}

// Finish turns the collector off, and adds every figure that the workload has not.
func (t *Trial) Finish() error {
	if t.stop.ns == 0 {
		return errors.New("the workload did not start and stop its timing")
	}
	// SetGCPercent waits for a cycle that is under way, and ReadMemStats for that cycle's line of the
	// trace.
	debug.SetMemoryLimit(1<<63 - 1)
	debug.SetGCPercent(-1)
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	if err := t.finishPauses(int(stats.NumGC)); err != nil {
		return err
	}
	t.finishStalls()
	for index := range t.options.Counters {
		t.Add(t.options.Counters[index].between(t.start.counters[index], t.stop.counters[index]))
	}
	t.addRuntimeFigures()
	return nil
}

func (t *Trial) finishPauses(cyclesDone int) error {
	trace, err := t.options.ReadTrace()
	if err != nil {
		return err
	}
	cycles, err := parseTrace(trace)
	if err != nil {
		return err
	}
	if len(cycles) != cyclesDone {
		return errors.New("gctrace has lost some cycles: is /dev/shm full?")
	}
	pauses := pausesBetween(pausesOf(cycles, readExactCycles(), t.options.StopsTheWorld),
		t.start.ns, t.stop.ns)
	readings := t.committed.stop()
	var live, committed []int64
	for _, p := range pauses {
		live = append(live, p.live)
	}
	for _, reading := range readings {
		committed = append(committed, reading.bytes)
	}
	t.usual = HeapSize{medianOf(live), medianOf(committed)}
	t.addPauses(pauses, t.start.ns, readings)
	return nil
}

func (t *Trial) finishStalls() {
	if len(t.clocks) == 0 {
		return
	}
	var logs []*gapLog
	var longestNs int64
	for _, clock := range t.clocks {
		logs = append(logs, &clock.log)
		if totalNs := clock.log.histogram.totalNs(); totalNs > longestNs {
			longestNs = totalNs
		}
	}
	t.addGaps(stallNames, logs)
	t.addMachinesPart(logs)
	switch {
	case !t.noise:
		t.addUnmeasuredGaps(noiseNames, "not measured: pass --set noise=on")
	case !waitUntilIdle():
		t.addUnmeasuredGaps(noiseNames, "the runtime's threads stayed busy after the run")
	default:
		busyCPUs := float64(t.stop.cpuNs-t.start.cpuNs) / float64(t.stop.ns-t.start.ns+1)
		t.addGaps(noiseNames, measureNoise(len(logs), longestNs, busyCPUs))
	}
}

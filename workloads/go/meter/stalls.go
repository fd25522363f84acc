package meter

import "sync/atomic"

// Clock is one worker's clock, which one goroutine holds at a time. It records only in the timed
// region.
type Clock struct {
	steps     uint32 // Since the last tick.
	recording *atomic.Bool
	log       gapLog
	offCPU    offCPUMeter
	_         [64]byte // Keeps two workers off one cache line.
}

// IdleClock returns a clock that never records.
func IdleClock() *Clock { return &Clock{recording: new(atomic.Bool)} }

// Tick reads the clock. The first read of the timed region opens the first gap.
func (c *Clock) Tick() {
	c.steps = 0
	if c.recording.Load() {
		nowNs := Now()
		c.log.readLess(nowNs, c.offCPU.endGap(nowNs, c.log.openGapNs(nowNs)))
	}
}

// Rest says that the worker may have nothing to do, so the time until its next tick is not a gap.
func (c *Clock) Rest() { c.log.open = false }

// Step is for work that comes in steps of tens of nanoseconds. It ticks once in stepsPerTick calls.
func (c *Clock) Step(stepsPerTick uint32) {
	if c.steps++; c.steps >= stepsPerTick {
		c.Tick()
	}
}

// The names under which one set of logs is reported.
type gapNames struct{ p99, max, mmu10ms, distribution, mmuCurve string }

var (
	stallNames = gapNames{"stall_p99_ns", "stall_max_ns", "mmu_10ms", "stalls", "mmu"}
	noiseNames = gapNames{"noise_p99_ns", "noise_max_ns", "noise_mmu_10ms", "noise", "noise_mmu"}
)

func utilisation(name string) Metric {
	return Metric{Name: name, Unit: "ratio", Better: "higher", Source: "clock"}
}

func (f *Figures) addUnmeasuredGaps(names gapNames, reason string) {
	f.Add(Timed(names.p99).Lacking(reason), Timed(names.max).Lacking(reason),
		utilisation(names.mmu10ms).Lacking(reason))
}

func (f *Figures) addGaps(names gapNames, logs []*gapLog) {
	all := new(gapHistogram)
	for _, log := range logs {
		all.merge(log.histogram)
	}
	if all.totalNs() == 0 {
		f.addUnmeasuredGaps(names, "no worker read its clock twice")
		return
	}
	percentile := func(name string, perMille int64) Metric {
		metric := Timed(name).Is(float64(all.percentileNs(perMille)))
		metric.Count = all.count
		return metric
	}
	f.Add(percentile(names.p99, 990), percentile(names.max, 1000))
	f.Series = append(f.Series, Series{names.distribution, []string{"gap_ns", "time_ratio"}, all.tail()})
	f.addUtilisation(names, logs)
}

func (f *Figures) addMachinesPart(logs []*gapLog) {
	var longestNs, machineNs, subjectNs int64
	for _, log := range logs {
		if log.machineLongestNs > longestNs {
			longestNs = log.machineLongestNs
		}
		machineNs += log.machineTotalNs
		subjectNs += log.histogram.totalNs()
	}
	if subjectNs == 0 {
		return
	}
	f.Add(Metric{Name: "machine_stall_max_ns", Unit: "ns", Better: "neither", Source: "clock"}.Is(float64(longestNs)),
		Metric{Name: "machine_stall_ratio", Unit: "ratio", Better: "neither", Source: "clock"}.
			Is(float64(machineNs)/float64(machineNs+subjectNs)))
}

func (f *Figures) addUtilisation(names gapNames, logs []*gapLog) {
	metric := utilisation(names.mmu10ms)
	for _, log := range logs {
		if log.overflowed {
			f.Add(metric.Lacking("a worker lost more gaps than its log holds: shorten the run"))
			return
		}
	}
	if least, fits := leastOverWorkers(logs, 10_000_000); fits {
		f.Add(metric.Is(least))
	} else {
		f.Add(metric.Lacking("no worker ran for 10 ms"))
	}
	curve := Series{Name: names.mmuCurve, Columns: []string{"window_ns", "utilisation"}}
	for tenthNs := int64(10_000); tenthNs <= 1e9; tenthNs *= 10 {
		for _, tenths := range []int64{10, 15, 20, 30, 50, 70} {
			if least, fits := leastOverWorkers(logs, tenths*tenthNs); fits {
				curve.Rows = append(curve.Rows, []any{tenths * tenthNs, least})
			}
		}
	}
	if len(curve.Rows) != 0 {
		f.Series = append(f.Series, curve)
	}
}

func leastOverWorkers(logs []*gapLog, windowNs int64) (least float64, anyFits bool) {
	least = 1
	for _, log := range logs {
		if own, fits := log.leastUtilisation(windowNs); fits && own <= least {
			least, anyFits = own, true
		}
	}
	return least, anyFits
}

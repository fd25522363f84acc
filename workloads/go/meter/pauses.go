package meter

import (
	"runtime/debug"
	"sort"
)

// The runtime gives no list of its pauses. Its statistics have the sum of each cycle's pauses and
// the time that the cycle ended, to the nanosecond, for the last 256 cycles. Its trace has each
// pause of every cycle, to two digits. Together they fix both of a cycle's pauses to within the
// last digit of the shorter one.

type pause struct {
	kind                string
	startNs, durationNs int64
	live, used          int64
}

// What the statistics say of one cycle.
type exactCycle struct{ pausedNs, endNs int64 }

// By cycle number.
func readExactCycles() map[int]exactCycle {
	var stats debug.GCStats
	debug.ReadGCStats(&stats)
	exact := map[int]exactCycle{}
	for age, paused := range stats.Pause {
		end := stats.PauseEnd[age].Sub(processStart)
		exact[int(stats.NumGC)-age] = exactCycle{int64(paused), int64(end)}
	}
	return exact
}

// Divides the sum of a cycle's pauses between its first pause, its last, and any attempts at the
// last that the runtime abandoned because it found more to mark.
func splitSum(c cycle, sumNs int64) (first, last, retried int64) {
	if sumNs > c.firstPause.most()+c.lastPause.most() {
		first, last = c.firstPause.middle(), c.lastPause.middle()
		return first, last, sumNs - first - last
	}
	least, most := c.firstPause.least, c.firstPause.most()
	if bound := sumNs - c.lastPause.most(); bound > least {
		least = bound
	}
	if bound := sumNs - c.lastPause.least; bound < most {
		most = bound
	}
	// The trace's clock starts a little before the statistics', so the bounds may cross.
	if first = (least + most) / 2; first < 0 || first > sumNs {
		first = sumNs / 2
	}
	return first, sumNs - first, 0
}

func pausesOf(cycles []cycle, exact map[int]exactCycle, stopsTheWorld bool) []pause {
	var pauses []pause
	var liveBefore int64
	for _, c := range cycles {
		first, last, retried := c.firstPause.middle(), c.lastPause.middle(), int64(0)
		endNs := c.startNs + first + c.marking.middle() + last
		if known, ok := exact[c.number]; ok {
			first, last, retried = splitSum(c, known.pausedNs)
			endNs = known.endNs
		}
		// The cycle's start can be read from the trace, to a millisecond, or worked back from its end.
		// Working back is better if the trace gives the marking time to finer than a millisecond.
		startNs := c.startNs
		if c.marking.step < 1e6 {
			startNs = endNs - last - c.marking.middle() - first
		}
		if stopsTheWorld {
			// The runtime restarts the world to mark, but runs none of the program's goroutines.
			whole := first + c.marking.middle() + last
			pauses = append(pauses, pause{"full", endNs - whole, whole, c.live, c.usedAtEnd})
			continue
		}
		pauses = append(pauses, pause{"mark-start", startNs, first, liveBefore, c.usedAtStart})
		if retried != 0 {
			pauses = append(pauses, pause{"mark-end", endNs - last - retried, retried, liveBefore, c.usedAtEnd})
		}
		pauses = append(pauses, pause{"mark-end", endNs - last, last, c.live, c.usedAtEnd})
		liveBefore = c.live
	}
	return pauses
}

func pausesBetween(pauses []pause, startNs, stopNs int64) []pause {
	var within []pause
	for _, p := range pauses {
		if p.startNs >= startNs && p.startNs <= stopNs {
			within = append(within, p)
		}
	}
	return within
}

// Sort puts values in rising order.
func Sort(values []int64) {
	sort.Slice(values, func(i, j int) bool { return values[i] < values[j] })
}

func (f *Figures) addPauses(pauses []pause, startNs int64, committed committedReadings) {
	const whyNone = "no pause in the timed region"
	series := Series{Name: "pauses",
		Columns: []string{"time_ns", "kind", "duration_ns", "live_bytes", "used_bytes", "committed_bytes"}}
	var durations, liveSizes []int64
	var totalNs int64
	for _, p := range pauses {
		durations = append(durations, p.durationNs)
		liveSizes = append(liveSizes, p.live)
		totalNs += p.durationNs
		series.Rows = append(series.Rows, []any{p.startNs - startNs, p.kind, p.durationNs, p.live, p.used,
			committed.after(p.startNs)})
	}
	Sort(durations)
	Sort(liveSizes)
	f.Add(reported("pause_count", "count", "neither").Is(float64(len(pauses))),
		reported("pause_p50_ns", "ns", "lower").Percentile(durations, 500, whyNone),
		reported("pause_p99_ns", "ns", "lower").Percentile(durations, 990, whyNone),
		reported("pause_max_ns", "ns", "lower").Percentile(durations, 1000, whyNone),
		reported("pause_total_ns", "ns", "lower").Is(float64(totalNs)),
		reported("live_bytes", "bytes", "neither").Percentile(liveSizes, 500, whyNone))
	if len(pauses) != 0 {
		f.Series = append(f.Series, series)
	}
}

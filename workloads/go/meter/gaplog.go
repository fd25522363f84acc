package meter

import (
	"math/bits"

	"tare/outside"
)

const (
	longestWorkNs = 20_000 // The whole of a longer gap counts as time that the mutator lost.
	mostLostGaps  = 1 << 22
)

// A histogram of time by length of gap. Lengths that share their leading six bits share a bucket.
type gapHistogram struct {
	buckets [60 * 32]struct{ totalNs, longestNs int64 }
	count   int
}

func (h *gapHistogram) add(gapNs int64) {
	shift := bits.Len64(uint64(gapNs >> 6))
	bucket := &h.buckets[32*shift+int(gapNs>>shift)]
	bucket.totalNs += gapNs
	if gapNs > bucket.longestNs {
		bucket.longestNs = gapNs
	}
	h.count++
}

func (h *gapHistogram) merge(other *gapHistogram) {
	for index, bucket := range other.buckets {
		own := &h.buckets[index]
		own.totalNs += bucket.totalNs
		if bucket.longestNs > own.longestNs {
			own.longestNs = bucket.longestNs
		}
	}
	h.count += other.count
}

func (h *gapHistogram) totalNs() (total int64) {
	for _, bucket := range h.buckets {
		total += bucket.totalNs
	}
	return total
}

// A percentile of the gaps' lengths, in which each gap is weighted by its time.
func (h *gapHistogram) percentileNs(perMille int64) int64 {
	wanted, passedNs := h.totalNs()*perMille, int64(0)
	for _, bucket := range h.buckets {
		if passedNs += bucket.totalNs; passedNs*1000 >= wanted {
			return bucket.longestNs
		}
	}
	return 0
}

// For each bucket in use, its longest gap and the share of time in it and in longer gaps.
func (h *gapHistogram) tail() (rows [][]any) {
	total := h.totalNs()
	leftNs := total
	for _, bucket := range h.buckets {
		if bucket.totalNs != 0 {
			rows = append(rows, []any{bucket.longestNs, float64(leftNs) / float64(total)})
			leftNs -= bucket.totalNs
		}
	}
	return rows
}

type lostGap struct{ startNs, endNs int64 }

// The gaps between one worker's clock reads, as in workloads/support/gap_log.h.
type gapLog struct {
	open, overflowed bool
	firstNs, lastNs  int64
	lost             []lostGap
	histogram        *gapHistogram
	// The machine's part of the gaps, which the rest leaves out.
	machineTotalNs, machineLongestNs int64
}

func newGapLog(capacity int) gapLog {
	const touchedGaps = 16_384 // Most runs then take no page fault here.
	lost := outside.Make[lostGap](capacity)
	for index := 0; index < capacity && index < touchedGaps; index++ {
		lost[index] = lostGap{}
	}
	histogram := &outside.Make[gapHistogram](1)[0]
	*histogram = gapHistogram{}
	return gapLog{lost: lost[:0], histogram: histogram}
}

// Ends the open gap, if there is one, and opens the next. Times are above 0 and never fall.
func (l *gapLog) read(nowNs int64) { l.readLess(nowNs, 0) }

// The length of the open gap, or 0.
func (l *gapLog) openGapNs(nowNs int64) int64 {
	if !l.open {
		return 0
	}
	return nowNs - l.lastNs
}

// As read, where machineNs of the gap was the machine's doing.
func (l *gapLog) readLess(nowNs, machineNs int64) {
	if l.open {
		gapNs := nowNs - l.lastNs - machineNs
		l.histogram.add(gapNs)
		if l.machineTotalNs += machineNs; machineNs > l.machineLongestNs {
			l.machineLongestNs = machineNs
		}
		if gapNs > longestWorkNs {
			if l.overflowed = len(l.lost) == cap(l.lost); !l.overflowed {
				l.lost = append(l.lost, lostGap{l.lastNs, l.lastNs + gapNs})
			}
		}
	} else if l.firstNs == 0 {
		l.firstNs = nowNs
	}
	l.open, l.lastNs = true, nowNs
}

// Minimum mutator utilisation: the smallest share of any window, between the first read and the
// last, that was not lost. Only windows that start where a lost gap starts need trying.
func (l *gapLog) leastUtilisation(windowNs int64) (utilisation float64, fits bool) {
	if l.lastNs-l.firstNs < windowNs {
		return 0, false
	}
	var worstNs, wholeNs int64 // wholeNs sums the gaps that lie wholly in the window.
	next := 0
	for _, first := range l.lost {
		endNs := first.startNs + windowNs
		if first.endNs >= endNs {
			return 0, true
		}
		for ; next < len(l.lost) && l.lost[next].endNs <= endNs; next++ {
			wholeNs += l.lost[next].endNs - l.lost[next].startNs
		}
		lostNs := wholeNs
		if next < len(l.lost) && l.lost[next].startNs < endNs {
			lostNs += endNs - l.lost[next].startNs
		}
		if lostNs > worstNs {
			worstNs = lostNs
		}
		wholeNs -= first.endNs - first.startNs
	}
	return float64(windowNs-worstNs) / float64(windowNs), true
}

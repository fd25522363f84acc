package workload

import (
	"math"
	"strings"
)

// How much the allocation-heavy workloads allocate, as in workloads/support/churn.h.

// EventsPerScope counts a scope's entry and its return.
const EventsPerScope = 2

// RoomInLiveSizes returns the room that headroom or heap gives beyond the live data, as a multiple
// of the live size, rounded up. After a warm-up that allocates this much, the timed region touches
// no new page.
func RoomInLiveSizes(settings *Settings, liveBytes uint64) uint64 {
	room := float64(settings.Count("headroom", 1, 10_000)) / 100
	heap := settings.Text("heap")
	if factor, ok := ParseFactor(heap); ok {
		room = factor - 1
	} else if bytes, ok := ParseBytes(heap); ok {
		room = float64(bytes)/float64(liveBytes) - 1
	}
	return uint64(math.Min(math.Max(math.Ceil(room), 1), 16))
}

// ParseFactor reads the likes of "2.5x".
func ParseFactor(text string) (float64, bool) {
	factor, ok := ParseNumber(strings.TrimSuffix(text, "x"))
	return factor, ok && strings.HasSuffix(text, "x")
}

// ChurnBytes returns churn times the live size, and at least min_churn.
func ChurnBytes(settings *Settings, liveBytes uint64) uint64 {
	return Max(settings.Count("churn", 1, 1_000_000)*liveBytes, settings.Bytes("min_churn", 0, 1024*GiB))
}

func DivideUp(amount, per uint64) uint64 { return (amount + per - 1) / per }

package server

import "tare/meter"

// When the timed requests are due, and how long after that each was answered, as in
// workloads/server/latencies.h. With no rate the loop is closed, and no latency is kept.
type latencies struct {
	first, count    uint32
	leadNs          int64 // Lets every client be waiting for its first request when the schedule begins.
	scheduleNs      int64 // Until the last arrival.
	startNs, stopNs int64
	timesNs         []int64 // A request's arrival, and once answered its latency.
}

func newLatencies(p *plan, requestsPerSecond float64) *latencies {
	l := &latencies{first: p.warmUpRequests, count: p.timedRequests}
	if requestsPerSecond != 0 {
		l.leadNs = 1_000_000 + int64(p.connections)*2_000
		l.timesNs = p.arrivalsNs(requestsPerSecond)
		l.scheduleNs = l.timesNs[l.count-1]
	}
	return l
}

func (l *latencies) start() { l.startNs = meter.Now() + l.leadNs }
func (l *latencies) stop()  { l.stopNs = meter.Now() }

// These take a request's number, and only one goroutine asks about each.
func (l *latencies) scheduled(number uint32) bool { return l.timesNs != nil && number >= l.first }
func (l *latencies) dueNs(number uint32) int64    { return l.startNs + l.timesNs[number-l.first] }
func (l *latencies) answered(number uint32) {
	l.timesNs[number-l.first] = meter.Now() - l.dueNs(number)
}

func (l *latencies) report(figures *meter.Figures) {
	elapsedNs := float64(l.stopNs - l.startNs)
	rate := meter.Metric{Name: "requests_per_second", Unit: "1/s", Better: "higher", Source: "clock"}
	note := ""
	if l.timesNs != nil {
		rate.Better = "neither"
		if elapsedNs > 1.1*float64(l.scheduleNs) {
			note = "the server fell over 10% behind the schedule: lower rate"
		}
		meter.Sort(l.timesNs)
		figures.Series = append(figures.Series, percentileCurve(l.timesNs))
	}
	percentile := func(name string, perMille int) meter.Metric {
		return meter.Timed(name).Noting(note).Percentile(l.timesNs, perMille,
			"rate=max has no schedule to count from: set a rate")
	}
	figures.Add(rate.Is(float64(l.count)/elapsedNs*1e9), percentile("latency_p50_ns", 500),
		percentile("latency_p99_ns", 990), percentile("latency_p999_ns", 999), percentile("latency_max_ns", 1000))
}

// Each point is an observation at its exact quantile. It stands for those since the point before,
// which are at most 1/32 shorter.
func percentileCurve(sorted []int64) meter.Series {
	curve := meter.Series{Name: "latency", Columns: []string{"quantile", "latency_ns"}}
	for rank := 0; rank < len(sorted); {
		limit := sorted[rank] + sorted[rank]/32
		for rank++; rank < len(sorted) && sorted[rank] <= limit; {
			rank++
		}
		curve.Rows = append(curve.Rows, []any{float64(rank) / float64(len(sorted)), sorted[rank-1]})
	}
	return curve
}

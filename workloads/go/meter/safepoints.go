package meter

import (
	"math"
	"runtime/metrics"
)

// The times that the collector has taken to stop the world, or nil before Go 1.22.
func readStoppingTimes() *metrics.Float64Histogram {
	sample := []metrics.Sample{{Name: "/sched/pauses/stopping/gc:seconds"}}
	if metrics.Read(sample); sample[0].Value.Kind() != metrics.KindFloat64Histogram {
		return nil
	}
	return sample[0].Value.Float64Histogram()
}

// The times that a histogram has gained between two readings, in nanoseconds and in rising order.
// Each is given as the middle of its bucket.
func timesBetween(first, last *metrics.Float64Histogram) (times []int64) {
	for index, count := range last.Counts {
		least, most := math.Max(0, last.Buckets[index]), last.Buckets[index+1]
		if math.IsInf(most, 1) {
			most = least
		}
		for ; count > first.Counts[index]; count-- {
			times = append(times, int64(math.Round((least+most)/2*1e9)))
		}
	}
	return times
}

func (f *Figures) addSafepoints(first, last *metrics.Float64Histogram) {
	var times []int64
	whyNone := "this Go doesn't give its time to safepoint: Go 1.22 and later do"
	if last != nil {
		times, whyNone = timesBetween(first, last), "no pause in the timed region"
	}
	percentile := func(name string, perMille int) Metric {
		metric := reported(name, "ns", "lower").Percentile(times, perMille, whyNone)
		if metric.Value != nil {
			metric.Note = "the middle of a bucket of Go's histogram, so within 13%"
		}
		return metric
	}
	f.Add(percentile("safepoint_p50_ns", 500), percentile("safepoint_p99_ns", 990), percentile("safepoint_max_ns", 1000))
}

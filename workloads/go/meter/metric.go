// Package meter measures a timed region as docs/metrics.md defines it.
package meter

import (
	"math"
	"time"
)

// Metric is one figure of a result.
type Metric struct {
	Name     string   `json:"-"`
	Value    *float64 `json:"value"` // Nil, and never 0, if it could not be measured.
	Unit     string   `json:"unit"`
	Better   string   `json:"better"`
	Source   string   `json:"source"`
	Reason   string   `json:"reason,omitempty"` // Why there is no value.
	Note     string   `json:"note,omitempty"`
	Count    int      `json:"count,omitempty"`    // The observations behind a percentile.
	Coverage *float64 `json:"coverage,omitempty"` // Of a counter: the share of the time that it ran.
}

// Series is a table that a plot needs. Its rows hold numbers and strings.
type Series struct {
	Name    string   `json:"-"`
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
}

// Figures collects what a repetition reports, in order.
type Figures struct {
	Metrics []Metric
	Series  []Series
}

func (f *Figures) Add(metrics ...Metric) { f.Metrics = append(f.Metrics, metrics...) }

// Timed describes a time that tare took itself.
func Timed(name string) Metric {
	return Metric{Name: name, Unit: "ns", Better: "lower", Source: "clock"}
}

// Counted describes a count that is neither good nor bad.
func Counted(name string) Metric {
	return Metric{Name: name, Unit: "count", Better: "neither", Source: "software"}
}

func reported(name, unit, better string) Metric {
	return Metric{Name: name, Unit: unit, Better: better, Source: "reported"}
}

// Is returns the metric with a value.
func (m Metric) Is(value float64) Metric {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return m.Lacking("not a finite number")
	}
	m.Value = &value
	return m
}

// Lacking returns the metric with the reason that it has no value.
func (m Metric) Lacking(reason string) Metric {
	m.Reason = reason
	return m
}

func (m Metric) Noting(note string) Metric {
	m.Note = note
	return m
}

// Percentile returns the metric with a percentile of sorted values, by nearest rank.
func (m Metric) Percentile(sorted []int64, perMille int, whyNone string) Metric {
	if len(sorted) == 0 {
		return m.Lacking(whyNone)
	}
	m.Count = len(sorted)
	return m.Is(float64(sorted[(len(sorted)*perMille+999)/1000-1]))
}

// Stands for the runtime's start, since this package is initialised well within a millisecond of
// it.
var processStart = time.Now()

// Now returns the nanoseconds since the process started, from one read of CLOCK_MONOTONIC.
func Now() int64 { return int64(time.Since(processStart)) }

package meter

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A time that GODEBUG=gctrace=1 has truncated: it is in [least, least+step) nanoseconds.
type cutTime struct{ least, step int64 }

func (t cutTime) most() int64   { return t.least + t.step - 1 }
func (t cutTime) middle() int64 { return t.least + t.step/2 }

// One line of the trace.
type cycle struct {
	number     int
	startNs    int64 // Since the runtime started.
	firstPause cutTime
	marking    cutTime
	lastPause  cutTime
	// The trace gives whole MiB, so each size is the middle of its MiB.
	usedAtStart, usedAtEnd, live int64
}

var cyclePattern = regexp.MustCompile(`^gc (\d+) @([\d.]+)s [^:]*: ` +
	`([\d.]+)\+([\d.]+)\+([\d.]+) ms clock, [^,]*, (\d+)->(\d+)->(\d+) MB`)

// IsTraceLine says whether a line of standard error is one of gctrace's.
func IsTraceLine(line string) bool {
	return cyclePattern.MatchString(line) || strings.TrimSpace(line) == "GC forced"
}

func parseTrace(trace string) ([]cycle, error) {
	var cycles []cycle
	for _, line := range strings.Split(trace, "\n") {
		if !strings.HasPrefix(line, "gc ") {
			continue
		}
		fields := cyclePattern.FindStringSubmatch(line)
		if fields == nil {
			return nil, fmt.Errorf("this Go's gctrace has a form that tare can't read: %s", line)
		}
		number, _ := strconv.Atoi(fields[1])
		cycles = append(cycles, cycle{number, parseCut(fields[2], 1e9).middle(),
			parseMilliseconds(fields[3]), parseMilliseconds(fields[4]), parseMilliseconds(fields[5]),
			parseCut(fields[6], 1<<20).middle(), parseCut(fields[7], 1<<20).middle(),
			parseCut(fields[8], 1<<20).middle()})
	}
	return cycles, nil
}

// The trace gives two digits, or whole milliseconds from 10, and never less than a microsecond.
func parseMilliseconds(text string) cutTime {
	if text == "0" {
		return cutTime{0, 1000}
	}
	return parseCut(text, 1e6)
}

func parseCut(text string, unit int64) cutTime {
	whole, fraction, _ := strings.Cut(text, ".")
	for range fraction {
		unit /= 10
	}
	steps, _ := strconv.ParseInt(whole+fraction, 10, 64)
	return cutTime{steps * unit, unit}
}

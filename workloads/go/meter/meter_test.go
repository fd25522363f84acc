package meter

import (
	"fmt"
	"math"
	"reflect"
	"runtime/metrics"
	"strings"
	"testing"

	"tare/random"
)

// As the runtime writes a time.
func cut(ns int64) string {
	if ns >= 10e6 {
		return fmt.Sprint(ns / 1e6)
	}
	digits, decimals := ns/1e3, 3
	if digits == 0 {
		return "0"
	}
	for ; digits >= 100; decimals-- {
		digits /= 10
	}
	return fmt.Sprintf("%.*f", decimals, float64(digits)/math.Pow10(decimals))
}

func oneCycle(t *testing.T, firstNs, markingNs, lastNs int64) []cycle {
	cycles, err := parseTrace(fmt.Sprintf("GC forced\ngc 7 @1.250s 3%%: %s+%s+%s ms clock, 0.1+0.2/0.3/0+0.4 ms cpu, "+
		"180->199->101 MB, 200 MB goal, 0 MB stacks, 0 MB globals, 2 P\n", cut(firstNs), cut(markingNs), cut(lastNs)))
	if err != nil || len(cycles) != 1 {
		t.Fatal(cycles, err)
	}
	return cycles
}

func TestTheSumFixesBothPausesToTheDigitOfTheShorter(t *testing.T) {
	numbers := random.New(1, 0)
	for trial := 0; trial < 5000; trial++ {
		first, last := int64(numbers.Below(1<<numbers.Below(27))), int64(numbers.Below(1<<numbers.Below(27)))
		cycles := oneCycle(t, first, 40e6, last)
		pauses := pausesOf(cycles, map[int]exactCycle{7: {first + last, 2e9}}, false)
		if len(pauses) != 2 || pauses[0].durationNs+pauses[1].durationNs != first+last {
			t.Fatalf("%d and %d gave %v", first, last, pauses)
		}
		step := math.Min(float64(cycles[0].firstPause.step), float64(cycles[0].lastPause.step))
		if math.Abs(float64(pauses[0].durationNs-first)) > step/2 {
			t.Fatalf("%d and %d gave %v", first, last, pauses)
		}
	}
}

func TestPausesHaveTheirPhasesAndSizes(t *testing.T) {
	const half = 1 << 19
	const start, end, live = 180<<20 + half, 199<<20 + half, 101<<20 + half
	cycles := oneCycle(t, 21_200, 40_100_000, 9_900)
	for _, c := range []struct {
		exact map[int]exactCycle
		stops bool
		want  []pause
	}{
		{nil, false, []pause{{"mark-start", 1_250_500_000, 21_500, 0, start}, {"mark-end", 1_291_021_500, 9_500, live, end}}},
		{nil, true, []pause{{"full", 1_250_500_000, 40_531_000, live, end}}},
		// The sum holds an attempt at mark-end that the trace doesn't show.
		{map[int]exactCycle{7: {81_000, 1_291_000_000}}, false, []pause{{"mark-start", 1_250_500_000, 21_500, 0, start},
			{"mark-end", 1_290_940_500, 50_000, 0, end}, {"mark-end", 1_290_990_500, 9_500, live, end}}},
	} {
		if got := pausesOf(cycles, c.exact, c.stops); !reflect.DeepEqual(got, c.want) {
			t.Errorf("got %v, not %v", got, c.want)
		}
	}
	if _, err := parseTrace("gc 1 in a new form\n"); err == nil {
		t.Error("an unknown line was passed over")
	}
}

func TestSafepointTimesAreThoseBetweenTheReadings(t *testing.T) {
	buckets := []float64{math.Inf(-1), 0, 4e-6, 5e-6, math.Inf(1)}
	times := timesBetween(&metrics.Float64Histogram{Counts: []uint64{0, 7, 1, 0}, Buckets: buckets},
		&metrics.Float64Histogram{Counts: []uint64{0, 7, 3, 1}, Buckets: buckets})
	if !reflect.DeepEqual(times, []int64{4500, 4500, 5000}) {
		t.Error(times)
	}
}

func TestThePercentileIsWeightedByTime(t *testing.T) {
	var gaps gapHistogram
	for count := 0; count < 9_800; count++ {
		gaps.add(1_000)
	}
	gaps.add(150_000)
	gaps.add(50_000)
	for perMille, want := range map[int64]int64{980: 1_000, 985: 50_000, 990: 150_000, 1000: 150_000} {
		if got := gaps.percentileNs(perMille); got != want {
			t.Errorf("at %d it is %d, not %d", perMille, got, want)
		}
	}
	if want := [][]any{{int64(1_000), 1.0}, {int64(50_000), 0.02}, {int64(150_000), 0.015}}; !reflect.DeepEqual(gaps.tail(), want) {
		t.Errorf("the tail is %v", gaps.tail())
	}
}

func TestUtilisationIsThatOfTheWorstWindow(t *testing.T) {
	const unitNs = longestWorkNs / 2
	for seed := uint64(0); seed < 100; seed++ {
		numbers, log := random.New(seed, 0), newGapLog(100)
		var lost []bool // By unit of time.
		for log.read(unitNs); len(lost) < 200; log.read(int64(1+len(lost)) * unitNs) {
			units, rests := 1+numbers.Below(1+numbers.Below(12)), numbers.Below(8) == 0
			log.open = !rests
			for unit := uint32(0); unit < units; unit++ {
				lost = append(lost, units > 2 && !rests)
			}
		}
		window, least := 1+int(numbers.Below(150)), math.MaxInt
		for first := 0; first+window <= len(lost); first++ {
			kept := 0
			for _, isLost := range lost[first : first+window] {
				if !isLost {
					kept++
				}
			}
			if kept < least {
				least = kept
			}
		}
		if got, fits := log.leastUtilisation(int64(window) * unitNs); !fits || got != float64(least)/float64(window) {
			t.Fatalf("seed %d gave %v, not %d/%d", seed, got, least, window)
		}
		if _, fits := log.leastUtilisation(int64(len(lost)+1) * unitNs); fits {
			t.Fatal("a window longer than the run fits")
		}
	}
}

func TestAFullLogGivesNoUtilisation(t *testing.T) {
	log := newGapLog(2)
	for nowNs := int64(1); nowNs < 1e8; nowNs += 1e7 {
		log.read(nowNs)
	}
	var figures Figures
	figures.addGaps(stallNames, []*gapLog{&log})
	if longest, mmu := figures.Metrics[1], figures.Metrics[2]; *longest.Value != 1e7 || mmu.Value != nil || mmu.Reason == "" {
		t.Error(figures.Metrics)
	}
}

var kept *[2]uint64

func TestTheCountOfAllocationsCanFail(t *testing.T) {
	trial := NewTrial(Options{})
	trial.StartTiming()
	for count := 0; count < 50_000; count++ {
		kept = new([2]uint64)
	}
	trial.StopTiming(1, 0)
	for claimed, right := range map[uint64]bool{40_000: false, 50_000: true, 60_000: false} {
		if err := trial.RequireAllocations(claimed, 0); (err == nil) != right {
			t.Error(claimed, err)
		}
	}
}

func TestCountersAreNamedAndScaled(t *testing.T) {
	for list, want := range map[string][]string{
		"": nil,
		"{cycles,instructions},cpu/event=1,umask=2/u,x": {"cycles", "instructions", "cpu/event=1,umask=2/u", "x"},
		"{cycles,instructions}:u":                       {"cycles:u", "instructions:u"},
		"{r2:u, cpu/a,b/}:k,cs,cs,{cs}":                 {"r2:uk", "cpu/a,b/k", "cs", "cs#2"},
		"mem:0x10/8:w,msr/tsc/":                         {"mem:0x10/8:w", "msr/tsc/"},
	} {
		if names := counterNames(list); !reflect.DeepEqual(names, want) {
			t.Error(list, names)
		}
	}
	if hybrid := openCounter("cycles:u#2", 2); !strings.Contains(hybrid.Reason, "kinds of core") {
		t.Error(hybrid)
	}
	if unknown := openCounter("x", 1); unknown.between(reading{}, reading{}).Reason == "" {
		t.Error("an unknown counter has no reason")
	}
	cycles := Counter{Name: "cycles"}
	if shared := cycles.between(reading{5, 10, 10}, reading{105, 50, 20}); *shared.Value != 400 || *shared.Coverage != 0.25 {
		t.Error(shared)
	}
	if never := cycles.between(reading{5, 10, 10}, reading{5, 50, 10}); never.Value != nil {
		t.Error(never)
	}
}

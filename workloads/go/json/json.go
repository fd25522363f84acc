// Package json is the port of workloads/json: it parses a document into the heap and writes it
// back, again and again, and each new tree replaces the oldest of those retained.
package json

import (
	"bytes"
	"errors"
	"math/bits"

	"tare/meter"
	"tare/outside"
	"tare/workload"
)

var Definition = workload.Definition{
	Name:    "json",
	Family:  "allocation-heavy",
	Summary: "parses a JSON document into the collected heap and writes it back",
	Input:   "a JSON document in UTF-8, of up to 256 MiB and 1000 levels of nesting",
	Parameters: []workload.Parameter{
		{Name: "live", Help: "parsed documents to retain, as bytes of objects; at least one is",
			Default: "100MiB", Smoke: "256KiB"},
		{Name: "workers", Help: "threads, which share the passes", Default: "1"},
		{Name: "passes", Help: "timed round trips; auto fits them to the document's size and to live",
			Default: "auto", Smoke: "8"},
		{Name: "document", Help: "the size of the generated document", Default: "2MB", Smoke: "20kB"},
		workload.NoiseParameter,
	},
	WorkParameters: []string{"passes"},
	New:            newRoundTrips,
}

type roundTrips struct {
	document
	workers  uint64
	noise    bool
	retained uint64 // Trees, over all workers.
	passes   uint64 // Timed passes, over all workers.
	fills    uint64 // How many times the warm-up replaces every retained tree.
}

func newRoundTrips(config workload.Config) (workload.Workload, error) {
	settings := config.Settings
	w := &roundTrips{workers: settings.Count("workers", 1, 256), noise: workload.WantsNoise(settings)}
	liveBytes := settings.Bytes("live", 0, 1024*workload.GiB)
	generatedBytes := settings.Bytes("document", 1, maxDocumentBytes)
	if config.Input == "" {
		w.text = generateDocument(config.Seed, generatedBytes)
		w.summary, _ = summarise(w.text)
	} else if read, err := readDocument(config.Input); err == nil {
		w.document = read
	} else {
		return nil, err
	}
	w.retained = workload.Max(1, liveBytes/(w.treeBytes+workload.WordBytes))
	if settings.Text("passes") == "auto" {
		w.passes = w.automaticPasses(liveBytes)
	} else {
		w.passes = settings.Count("passes", 1, 1_000_000_000)
	}
	w.fills = 1 + workload.RoomInLiveSizes(settings, w.retained*w.treeBytes)
	return w, nil
}

// Costs are in units of a byte of text.
func (w *roundTrips) automaticPasses(liveBytes uint64) uint64 {
	const tokenCost, documentCost, totalCost, defaultLiveMiB = 32, 64, 150_000_000, 100
	cost := uint64(len(w.text)) + (w.values+w.keys)*tokenCost + documentCost
	total := totalCost * workload.Max(liveBytes/workload.MiB, defaultLiveMiB) / defaultLiveMiB
	passes := workload.Max(1, total/cost)
	// Tries to replace more than all the retained trees, at up to three times the passes. Otherwise no
	// collection might fall in the timed region.
	return workload.Min(workload.Max(w.retained+w.retained/8+1, passes), 3*passes)
}

// The final capacity of the stack of pending values.
func (w *roundTrips) pendingSlots() uint64 {
	return 1 << bits.Len64(workload.Max(w.mostPending, firstPendingSlots)-1)
}

func (w *roundTrips) Needs() workload.Needs {
	// While the stack of pending values doubles, the old one is live too.
	inProgress := w.treeBytes + (w.pendingSlots()*3/2+3)*workload.WordBytes
	return workload.Needs{Workers: int(w.workers),
		LiveBytes:  w.retained*(w.treeBytes+workload.WordBytes) + w.workers*inProgress,
		OtherBytes: (2+w.workers)*uint64(len(w.text)) + w.workers*w.stringBytes}
}

func (w *roundTrips) Run(trial *meter.Trial) error {
	builder := treeBuilder{clock: meter.IdleClock()}
	first := appendTree(outside.Make[byte](len(w.text))[:0], builder.parse(w.text), builder.clock)
	written, fault := summarise(first)
	if fault != nil || written != w.summary {
		return errors.New("json: the text written back doesn't hold what the input does")
	}
	clocks := trial.MeasureStalls(int(w.workers), w.noise)
	if err := workload.RunTeam(trial, len(clocks), func(team *workload.Team, index int) error {
		return w.work(team, uint64(index), first, clocks[index])
	}); err != nil {
		return err
	}
	written.addChecks(trial)
	// The tree, and each size of the stack of pending values.
	perPass := w.values + w.keys + uint64(bits.Len64(w.pendingSlots()/firstPendingSlots))
	return trial.CheckAllocations(w.passes*perPass, w.workers)
}

func (w *roundTrips) work(team *workload.Team, index uint64, expected []byte, clock *meter.Clock) error {
	slots, passes := workload.Share(w.retained, w.workers, index), workload.Share(w.passes, w.workers, index)
	retained := make([]*value, slots)
	builder := &treeBuilder{clock: clock}
	out := outside.Copy(expected)[:0]
	parseInto := func(turn uint64, text []byte) *value {
		tree := builder.parse(text)
		if slots != 0 {
			retained[turn%slots] = tree
		}
		return tree
	}

	// Parses the text without whitespace, so that the time to fill the heap depends on live alone.
	for turn := uint64(0); turn < w.fills*slots; turn++ {
		parseInto(turn, expected)
	}
	team.Enter()
	clock.Tick()
	for pass := uint64(0); pass < passes; pass++ {
		if !isSame(appendTree(out, parseInto(pass, w.text), clock), expected, clock) {
			return errDiffers
		}
	}
	team.Leave(passes, passes*(w.objects+w.arrays+2*workload.EventsPerScope))
	for _, tree := range retained {
		if !isSame(appendTree(out, tree, clock), expected, clock) {
			return errDiffers
		}
	}
	return nil
}

var errDiffers = errors.New("json: a tree in the heap differs from the input")

func isSame(written, expected []byte, clock *meter.Clock) bool {
	for clock.Tick(); len(written) >= pieceBytes && len(expected) >= pieceBytes; clock.Tick() {
		if !bytes.Equal(written[:pieceBytes], expected[:pieceBytes]) {
			return false
		}
		written, expected = written[pieceBytes:], expected[pieceBytes:]
	}
	return bytes.Equal(written, expected)
}

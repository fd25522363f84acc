// Package fragments is the port of workloads/fragments: blocks of one size are allocated for a
// phase, a scattered few survive, and then the size shifts.
package fragments

import (
	"fmt"
	"unsafe"

	"tare/meter"
	"tare/outside"
	"tare/random"
	"tare/workload"
)

var Definition = workload.Definition{
	Name:    "fragments",
	Family:  "allocation-heavy",
	Summary: "allocates blocks whose size shifts in phases, and keeps a scattered few",
	Parameters: []workload.Parameter{
		{Name: "live", Help: "bytes requested for the surviving blocks and their table",
			Default: "32MiB", Smoke: "1MiB", Full: "256MiB"},
		{Name: "churn", Help: "what the timed region allocates, as a multiple of live", Default: "20"},
		{Name: "min_churn", Help: "the least that the timed region allocates, however small live is",
			Default: "2GiB", Smoke: "8MiB"},
		{Name: "one_in", Help: "one block in this many survives", Default: "64"},
		{Name: "workers", Help: "threads, which share live", Default: "1"},
		workload.NoiseParameter,
	},
	WorkParameters: []string{"churn", "min_churn"},
	New:            newFragments,
}

const (
	sizes      = 5
	batchBytes = 6144 // A multiple of every size.
)

var blockBytes = [sizes]uint64{48, 128, 384, 1024, 3072}

// A block starts with the number of its other words, as in C++. Those count up from a random stamp.
type block *uint64

func wordsIn(size int) uint64 { return blockBytes[size]/workload.WordBytes - 1 }

// Not inlined, so that every block is on the heap.
//
//go:noinline
func makeBlock(size int, stamp uint64) block {
	all := make([]uint64, 1+wordsIn(size))
	all[0] = wordsIn(size)
	words := all[1:]
	for index := range words {
		words[index] = stamp + uint64(index)
	}
	return &all[0]
}

type fragments struct {
	seed, workers uint64
	noise         bool
	oneIn         uint32
	// The rest is for one worker.
	firstSlots                                         [sizes + 1]uint64 // Of each size, and the end.
	liveBytes, phaseBatches, spareBlocks, timedBatches uint64
}

func newFragments(config workload.Config) (workload.Workload, error) {
	settings := config.Settings
	f := &fragments{seed: config.Seed, workers: settings.Count("workers", 1, 256),
		noise: workload.WantsNoise(settings), oneIn: uint32(settings.Count("one_in", 1, 1_000_000))}
	part := settings.Bytes("live", 0, 1024*workload.GiB) / f.workers / sizes
	for size, bytes := range blockBytes {
		slotBytes := bytes + workload.WordBytes
		slots := workload.Max(1, part/slotBytes)
		f.firstSlots[size+1] = f.firstSlots[size] + slots
		f.liveBytes += slots * slotBytes
	}
	f.phaseBatches = workload.DivideUp(2*f.liveBytes, batchBytes)
	allLiveBytes := f.workers * f.liveBytes
	f.spareBlocks = (workload.RoomInLiveSizes(settings, allLiveBytes) - 1) * f.liveBytes / blockBytes[sizes-1]
	f.timedBatches = workload.DivideUp(workload.ChurnBytes(settings, allLiveBytes), f.workers*batchBytes)
	return f, nil
}

func (f *fragments) Needs() workload.Needs {
	// Each size's survivors may hold on to as much memory as one of its phases allocates.
	strandedBytes := sizes * f.phaseBatches * batchBytes
	return workload.Needs{Workers: int(f.workers), LiveBytes: f.workers * f.liveBytes,
		OtherBytes: f.workers * (strandedBytes + f.firstSlots[sizes]*workload.WordBytes)}
}

func (f *fragments) Run(trial *meter.Trial) error {
	clocks := trial.MeasureStalls(int(f.workers), f.noise)
	workers := make([]worker, f.workers)
	if err := workload.RunTeam(trial, len(clocks), func(team *workload.Team, index int) error {
		own := worker{fragments: f, clock: clocks[index], numbers: random.New(f.seed, uint64(index))}
		err := own.work(team)
		workers[index] = own
		return err
	}); err != nil {
		return err
	}
	var checksum, blocks uint64
	for _, own := range workers {
		checksum = random.Fold(checksum, own.checksum)
		blocks += own.blocks
	}
	trial.AddCheck("checksum", checksum)
	err := trial.CheckAllocations(blocks, f.workers)
	trial.AddCheck("retained_objects", f.workers*f.firstSlots[sizes])
	return err
}

type worker struct {
	*fragments
	clock    *meter.Clock
	numbers  random.Random
	table    []block
	stamps   []uint64 // What each slot's block must hold.
	size     int      // The phase's, as an index of blockBytes.
	blocks   uint64   // Allocated in the timed region.
	checksum uint64   // Of the survivors, as read from the heap.
}

func (w *worker) work(team *workload.Team) (err error) {
	w.table = make([]block, w.firstSlots[sizes])
	w.stamps = outside.Make[uint64](len(w.table))
	for size := range blockBytes {
		for slot := w.firstSlots[size]; slot < w.firstSlots[size+1]; slot++ {
			w.stamps[slot] = w.numbers.Next()
			w.table[slot] = makeBlock(size, w.stamps[slot])
		}
	}
	for made := uint64(0); made < w.spareBlocks; made++ {
		makeBlock(sizes-1, made)
	}
	if _, err = w.runBatches(w.phaseBatches); err != nil {
		return err
	}
	team.Enter()
	w.clock.Tick()
	w.blocks, err = w.runBatches(w.timedBatches)
	team.Leave(w.blocks, workload.EventsPerScope*w.timedBatches)
	for size := range blockBytes {
		for slot := w.firstSlots[size]; slot < w.firstSlots[size+1] && err == nil; slot++ {
			err = w.verify(size, slot)
		}
	}
	return err
}

// Returns the number of blocks that it allocated.
func (w *worker) runBatches(batches uint64) (blocks uint64, err error) {
	for batch := uint64(0); batch < batches; batch++ {
		if batch%w.phaseBatches == 0 {
			w.size = (w.size + 1 + int(w.numbers.Below(sizes-1))) % sizes
		}
		first, count := w.firstSlots[w.size], batchBytes/blockBytes[w.size]
		for made := uint64(0); made < count; made++ {
			stamp := w.numbers.Next()
			fresh := makeBlock(w.size, stamp)
			if w.numbers.Below(w.oneIn) != 0 {
				continue
			}
			slot := first + uint64(w.numbers.Below(uint32(w.firstSlots[w.size+1]-first)))
			if err = w.verify(w.size, slot); err != nil {
				return blocks, err
			}
			w.table[slot], w.stamps[slot] = fresh, stamp
		}
		blocks += count
		w.clock.Tick()
	}
	return blocks, nil
}

// Fails unless the slot's block is what was last put there.
func (w *worker) verify(size int, slot uint64) error {
	all := unsafe.Slice((*uint64)(w.table[slot]), 1+wordsIn(size))
	sound := all[0] == wordsIn(size)
	for index, word := range all[1:] {
		sound = sound && word == w.stamps[slot]+uint64(index)
	}
	if !sound {
		return fmt.Errorf("a surviving block of %d bytes was lost or overwritten", blockBytes[size])
	}
	w.checksum = random.Fold(w.checksum, all[1])
	return nil
}

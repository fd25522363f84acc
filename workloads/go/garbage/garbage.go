// Package garbage is the port of workloads/garbage: many goroutines parse source into syntax trees
// and keep them in a table, half of which is replaced in each round.
package garbage

import (
	"fmt"
	"sync/atomic"

	"tare/meter"
	"tare/outside"
	"tare/random"
	"tare/workload"
)

const (
	sourceCount       = 64
	mixesPerPiece     = 512
	spinPiecesPerTurn = 64
	parserStackBytes  = 4*workload.KiB + workload.LeastStackBytes
)

var Definition = workload.Definition{
	Name:    "garbage",
	Family:  "allocation-heavy",
	Summary: "fibers parse source into syntax trees and retain them; half are replaced",
	Parameters: workload.RunnerParameters([]workload.Parameter{
		{Name: "live", Help: "bytes requested for the retained trees", Default: "100MiB", Smoke: "1MiB", Full: "1GiB"},
		{Name: "churn", Help: "what the timed region allocates, as a multiple of live", Default: "5"},
		{Name: "min_churn", Help: "the least that the timed region allocates, however small live is",
			Default: "256MiB", Smoke: "8MiB"},
		{Name: "fibers", Help: "fibers that parse", Default: "1024", Smoke: "16"},
		{Name: "spinners", Help: "more fibers, which compute without allocating all through the timed region",
			Default: "0"},
		workload.NoiseParameter,
	}...),
	WorkParameters: []string{"churn", "min_churn"},
	New:            newGarbage,
}

// The rounds between round 0 and this one are the warm-up, which grows the heap to its working
// size. With a roomier heap they are repeated, so that the timed rounds do the same work.
const firstTimedRound = 3

type garbage struct {
	runner        workload.Runner
	noise         bool
	seed, fibers  uint64
	spinners      uint64
	sources       [sourceCount]source
	meanTreeBytes uint64
	slots         uint64 // Even.
	warmUps       uint64
	timedRounds   uint64
}

func newGarbage(config workload.Config) (workload.Workload, error) {
	settings := config.Settings
	g := &garbage{runner: workload.NewRunner(settings), noise: workload.WantsNoise(settings),
		seed: config.Seed, fibers: settings.Count("fibers", 1, 1_000_000),
		spinners: settings.Count("spinners", 0, 1024)}
	liveBytes := settings.Bytes("live", 16*workload.KiB, 1024*workload.GiB)

	var totalBytes uint64
	for index := range g.sources {
		generated := generateSource(random.New(g.seed, uint64(index)))
		generated.text = outside.Copy(generated.text)
		g.sources[index] = generated
		totalBytes += generated.bytes
	}
	g.meanTreeBytes = totalBytes / sourceCount
	pairs := workload.Max(1, liveBytes/(2*g.meanTreeBytes))
	g.slots = 2 * pairs
	roundBytes := pairs * g.meanTreeBytes
	g.warmUps = workload.RoomInLiveSizes(settings, 2*roundBytes)
	g.timedRounds = workload.DivideUp(workload.ChurnBytes(settings, 2*roundBytes), roundBytes)
	return g, nil
}

func (g *garbage) Needs() workload.Needs {
	var textBytes, firstFunctionBytes uint64
	for _, source := range g.sources {
		textBytes += uint64(len(source.text))
		firstFunctionBytes += source.firstFunctionBytes
	}
	// Besides the table's trees, a function for each waiting goroutine and a tree for each running one.
	busyFibers := workload.Min(g.fibers, g.slots/2)
	unfinishedBytes := busyFibers*firstFunctionBytes/sourceCount +
		workload.Min(busyFibers, uint64(g.runner.Workers))*g.meanTreeBytes
	return g.runner.Needs(workload.Needs{
		LiveBytes:  g.slots*(g.meanTreeBytes+workload.WordBytes) + unfinishedBytes,
		StackBytes: g.fibers*parserStackBytes + g.spinners*workload.LeastStackBytes,
		OtherBytes: textBytes})
}

func (g *garbage) Run(trial *meter.Trial) error {
	clocks := trial.MeasureStalls(g.runner.Workers, g.noise)
	return g.runner.Run(func() error {
		table := make([]*node, g.slots)
		g.runRounds(clocks, table, 0, 1, 0)
		for done := uint64(0); done < g.warmUps; done++ {
			g.runRounds(clocks, table, 1, firstTimedRound, 0)
		}
		trial.StartTiming()
		g.runRounds(clocks, table, firstTimedRound, firstTimedRound+g.timedRounds, g.spinners)
		trees := g.timedRounds * (g.slots / 2)
		trial.StopTiming(trees, trees+workload.EventsPerScope*(g.fibers+g.spinners))
		return g.verify(table, trial)
	})
}

// Round 0 fills every slot, and later ones replace the even slots. Slots 2p and 2p + 1 belong to
// goroutine p modulo the number of goroutines.
func (g *garbage) runRounds(clocks []*meter.Clock, table []*node, first, last, spinners uint64) {
	var parsersDone atomic.Uint64
	runInTurns(clocks, int(g.fibers+spinners), func(self *fiber, index int) {
		if uint64(index) >= g.fibers {
			spin(self, func() bool { return parsersDone.Load() == g.fibers })
			return
		}
		defer parsersDone.Add(1)
		self.clock.Tick()
		for round := first; round < last; round++ {
			for slot := 2 * uint64(index); slot < g.slots; slot += 2 * g.fibers {
				g.storeTree(self, table, round, slot)
				if round == 0 {
					g.storeTree(self, table, round, slot+1)
				}
			}
		}
	})
}

// Keeps the spinners' arithmetic from being optimised away.
var spun atomic.Uint64

func spin(self *fiber, done func() bool) {
	state := uint64(1)
	for more := true; more; more = !done() {
		for piece := 0; piece < spinPiecesPerTurn; piece++ {
			for round := 0; round < mixesPerPiece; round++ {
				state = random.Mix(state)
			}
			self.clock.Tick()
		}
		self.yield()
	}
	spun.Add(state)
}

func (g *garbage) storeTree(self *fiber, table []*node, round, slot uint64) {
	serial := round*g.slots + slot
	p := parser{text: g.sourceOf(serial).text, stamp: uint32(serial), self: self}
	table[slot] = p.file()
}

func (g *garbage) sourceOf(serial uint64) *source {
	numbers := random.New(g.seed, sourceCount+serial)
	return &g.sources[numbers.Below(sourceCount)]
}

func (g *garbage) verify(table []*node, trial *meter.Trial) error {
	var checksum, objects, bytes uint64
	for slot, tree := range table {
		serial := uint64(slot)
		if slot%2 == 0 {
			serial += (firstTimedRound + g.timedRounds - 1) * g.slots
		}
		source, digest := g.sourceOf(serial), digestTree(tree, uint32(serial))
		if digest != source.digest {
			return fmt.Errorf("the tree in slot %d differs from its source", slot)
		}
		checksum = random.Fold(random.Fold(checksum, serial), digest)
		objects += source.objects
		bytes += source.bytes
	}
	trial.AddCheck("checksum", checksum)
	err := trial.CheckAllocations(g.timedAllocations(), g.fibers+g.spinners+uint64(g.runner.Workers))
	trial.AddCheck("retained_objects", objects)
	trial.AddCheck("retained_bytes", bytes)
	return err
}

func (g *garbage) timedAllocations() (objects uint64) {
	first := firstTimedRound * g.slots
	for serial := first; serial < first+g.timedRounds*g.slots; serial += 2 {
		objects += g.sourceOf(serial).objects
	}
	return objects
}

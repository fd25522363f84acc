// Package trees is the port of workloads/trees: short-lived binary trees are built, counted and
// dropped beside a long-lived set.
package trees

import (
	"fmt"

	"tare/meter"
	"tare/random"
	"tare/workload"
)

var Definition = workload.Definition{
	Name:    "trees",
	Family:  "allocation-heavy",
	Summary: "builds, counts and drops binary trees beside a long-lived set of them",
	Parameters: []workload.Parameter{
		{Name: "live", Help: "bytes requested for the long-lived trees; there is at least one",
			Default: "100MiB", Smoke: "1MiB", Full: "1GiB"},
		{Name: "churn", Help: "what the timed region allocates, as a multiple of live", Default: "6"},
		{Name: "min_churn", Help: "the least that the timed region allocates, however small live is",
			Default: "2GiB", Smoke: "8MiB"},
		{Name: "depth", Help: "of each long-lived tree and the deepest short-lived one; 15 is 1 MiB",
			Default: "15", Smoke: "11"},
		{Name: "workers", Help: "threads, which share the trees", Default: "1"},
		workload.NoiseParameter,
	},
	WorkParameters: []string{"churn", "min_churn"},
	New:            newTrees,
}

const leastDepth = countedPieceDepth

type trees struct {
	seed, workers uint64
	noise         bool
	depth         int
	// Over all workers.
	retained, warmBatches, timedBatches uint64
}

// The short-lived trees, as counted in the heap.
type tally struct{ trees, nodes, checksum uint64 }

func newTrees(config workload.Config) (workload.Workload, error) {
	settings := config.Settings
	t := &trees{seed: config.Seed, workers: settings.Count("workers", 1, 256),
		noise: workload.WantsNoise(settings), depth: int(settings.Count("depth", leastDepth, 30))}
	t.retained = workload.Max(1, settings.Bytes("live", 0, 1024*workload.GiB)/t.treeBytes())
	liveBytes := t.retained * t.treeBytes()
	t.warmBatches = (workload.RoomInLiveSizes(settings, liveBytes) + 1) * t.retained
	t.timedBatches = workload.DivideUp(workload.ChurnBytes(settings, liveBytes), t.treeBytes())
	return t, nil
}

func (t *trees) treeBytes() uint64 { return nodesAt(t.depth) * nodeBytes }

func (t *trees) Needs() workload.Needs {
	return workload.Needs{Workers: int(t.workers),
		LiveBytes: (t.retained + t.workers) * (t.treeBytes() + workload.WordBytes)}
}

func (t *trees) Run(trial *meter.Trial) error {
	clocks := trial.MeasureStalls(int(t.workers), t.noise)
	tallies := make([]tally, t.workers)
	if err := workload.RunTeam(trial, len(clocks), func(team *workload.Team, index int) (err error) {
		tallies[index], err = t.work(team, uint64(index), clocks[index])
		return err
	}); err != nil {
		return err
	}
	var total tally
	for _, own := range tallies {
		total.nodes += own.nodes
		total.checksum = random.Fold(total.checksum, own.checksum)
	}
	trial.AddCheck("checksum", total.checksum)
	err := trial.CheckAllocations(total.nodes, t.workers)
	trial.AddCheck("retained_objects", t.retained*nodesAt(t.depth))
	return err
}

func (t *trees) work(team *workload.Team, index uint64, clock *meter.Clock) (tally, error) {
	share := func(total uint64) uint64 { return workload.Share(total, t.workers, index) }
	kept := make([]*node, share(t.retained))
	for slot := range kept {
		kept[slot] = build(clock, t.depth)
	}
	if _, err := t.runBatches(clock, random.New(t.seed, 2*index), share(t.warmBatches)); err != nil {
		return tally{}, err
	}
	team.Enter()
	clock.Tick()
	timed, err := t.runBatches(clock, random.New(t.seed, 2*index+1), share(t.timedBatches))
	team.Leave(timed.trees, timed.trees+workload.EventsPerScope*share(t.timedBatches))
	for slot := 0; slot < len(kept) && err == nil; slot++ {
		err = requireComplete(kept[slot].count(clock, t.depth), t.depth)
	}
	return timed, err
}

// Each batch draws a depth, and makes one tree of the full depth, or two of one less, and so on.
func (t *trees) runBatches(clock *meter.Clock, numbers random.Random, batches uint64) (made tally, err error) {
	for ; batches > 0; batches-- {
		depth := leastDepth + int(numbers.Below(uint32(t.depth-leastDepth+1)))
		for left := 1 << (t.depth - depth); left > 0; left-- {
			nodes := build(clock, depth).count(clock, depth)
			if err = requireComplete(nodes, depth); err != nil {
				return made, err
			}
			made = tally{made.trees + 1, made.nodes + nodes, random.Fold(made.checksum, nodes)}
		}
	}
	return made, nil
}

func requireComplete(nodes uint64, depth int) error {
	if nodes != nodesAt(depth) {
		return fmt.Errorf("a tree of depth %d has %d sound nodes, not %d", depth, nodes, nodesAt(depth))
	}
	return nil
}

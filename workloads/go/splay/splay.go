// Package splay is the port of workloads/splay: a splay tree of constant size whose nodes carry
// large payloads, so that objects die at every age and old nodes are relinked all the while.
package splay

import (
	"unsafe"

	"tare/meter"
	"tare/random"
	"tare/workload"
)

// A node with its payload.
const (
	nodeObjects = 1 + payloadObjects
	nodeBytes   = uint64(unsafe.Sizeof(node{})) + payloadBytes
)

var Definition = workload.Definition{
	Name:    "splay",
	Family:  "allocation-heavy",
	Summary: "inserts and removes keys of a splay tree whose nodes carry large payloads",
	Parameters: []workload.Parameter{
		{Name: "live", Help: "bytes requested for the tree and its payloads", Default: "100MiB", Smoke: "1MiB", Full: "1GiB"},
		{Name: "nodes", Help: "the tree's size, in place of live; Octane's is 8000", Default: "auto"},
		{Name: "churn", Help: "what the timed region allocates, as a multiple of live", Default: "6"},
		{Name: "min_churn", Help: "the least that the timed region allocates, however small live is",
			Default: "1GiB", Smoke: "8MiB"},
		{Name: "workers", Help: "threads, each with a tree of its share", Default: "1"},
		workload.NoiseParameter,
	},
	WorkParameters: []string{"churn", "min_churn"},
	New:            newSplay,
}

type splay struct {
	seed, workers uint64
	noise         bool
	// Over all workers.
	nodes, sparePayloads, warmIterations, timedIterations uint64
}

func newSplay(config workload.Config) (workload.Workload, error) {
	settings := config.Settings
	s := &splay{seed: config.Seed, workers: settings.Count("workers", 1, 256), noise: workload.WantsNoise(settings),
		nodes: settings.Bytes("live", nodeBytes, 1024*workload.GiB) / nodeBytes}
	if settings.Text("nodes") != "auto" {
		s.nodes = settings.Count("nodes", 1, 250_000_000)
	}
	liveBytes := s.nodes * nodeBytes
	s.sparePayloads = (workload.RoomInLiveSizes(settings, liveBytes) - 1) * s.nodes
	s.warmIterations = workload.DivideUp(2*s.nodes, changesPerIteration)
	s.timedIterations = workload.DivideUp(workload.ChurnBytes(settings, liveBytes), changesPerIteration*nodeBytes)
	return s, nil
}

func (s *splay) Needs() workload.Needs {
	return workload.Needs{Workers: int(s.workers), LiveBytes: (s.nodes + s.workers) * nodeBytes}
}

func (s *splay) Run(trial *meter.Trial) error {
	clocks := trial.MeasureStalls(int(s.workers), s.noise)
	checksums := make([]uint64, s.workers)
	if err := workload.RunTeam(trial, len(clocks), func(team *workload.Team, index int) (err error) {
		checksums[index], err = s.work(team, uint64(index), clocks[index])
		return err
	}); err != nil {
		return err
	}
	var checksum uint64
	for _, own := range checksums {
		checksum = random.Fold(checksum, own)
	}
	trial.AddCheck("checksum", checksum)
	err := trial.CheckAllocations(s.timedIterations*changesPerIteration*nodeObjects, s.workers)
	trial.AddCheck("retained_objects", s.nodes*nodeObjects)
	return err
}

func (s *splay) work(team *workload.Team, index uint64, clock *meter.Clock) (checksum uint64, err error) {
	share := func(total uint64) uint64 { return workload.Share(total, s.workers, index) }
	w := worker{clock: clock, random: random.New(s.seed, index)}
	for w.ledger.nodes < share(s.nodes) {
		w.insertNewKey()
	}
	// Makes and drops payloads, to warm a roomier heap without changing the timed work.
	for left := share(s.sparePayloads); left > 0; left-- {
		text := labelOf(left)
		newPayload(&text, payloadDepth)
	}
	if err := w.iterate(share(s.warmIterations)); err != nil {
		return 0, err
	}
	iterations := share(s.timedIterations)
	team.Enter()
	clock.Tick()
	if err := w.iterate(iterations); err != nil {
		return 0, err
	}
	team.Leave(iterations*changesPerIteration, iterations*(changesPerIteration+workload.EventsPerScope))
	return w.verify()
}

package garbage

import (
	"runtime"
	"sync/atomic"
	"testing"

	"tare/inline"
	"tare/meter"
	"tare/random"
)

func TestATreeIsWhatItsGeneratorForetold(t *testing.T) {
	self := &fiber{clock: meter.IdleClock(), yield: func() {}}
	for seed := uint64(0); seed < 50; seed++ {
		source := generateSource(random.New(seed, 0))
		var tree *node
		objects := testing.AllocsPerRun(3, func() {
			p := parser{text: source.text, stamp: 9, self: self}
			tree = p.file()
		})
		if uint64(objects) != source.objects || digestTree(tree, 9) != source.digest {
			t.Fatalf("seed %d: %v objects for %d, or another digest", seed, objects, source.objects)
		}
		inline.Elements[*node](as[list](tree).items)[0].stamp++
		if digestTree(tree, 9) == source.digest {
			t.Fatalf("seed %d: a node of another tree went unseen", seed)
		}
	}
}

func TestNoMoreGoroutinesRunThanThereAreWorkers(t *testing.T) {
	clocks := []*meter.Clock{meter.IdleClock(), meter.IdleClock()}
	var running, turns atomic.Int32
	runInTurns(clocks, 20, func(self *fiber, _ int) {
		for turn := 0; turn < 50; turn++ {
			if running.Add(1) > int32(len(clocks)) {
				t.Error("too many are running")
			}
			runtime.Gosched()
			turns.Add(1)
			running.Add(-1)
			self.yield()
		}
	})
	if turns.Load() != 20*50 {
		t.Errorf("there were %d turns", turns.Load())
	}
}

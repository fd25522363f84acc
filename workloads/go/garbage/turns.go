package garbage

import (
	"sync"
	"sync/atomic"

	"tare/meter"
)

// A goroutine that runs only while a worker gives it a turn.
type fiber struct {
	clock  *meter.Clock // The clock of the worker that is running it, so a yield may change it.
	yield  func()
	resume func() bool
}

// Runs body on count goroutines, in turn, and no more of them at once than there are clocks. That
// leaves the other CPUs to the collector, as in C++. Lowering GOMAXPROCS instead would take those
// CPUs from the collector too.
func runInTurns(clocks []*meter.Clock, count int, body func(self *fiber, index int)) {
	runnable := make(chan *fiber, count)
	for index := 0; index < count; index++ {
		self, index := &fiber{}, index
		self.resume = newCoroutine(func(yield func()) {
			self.yield = yield
			body(self, index)
		})
		runnable <- self
	}
	var finished atomic.Int64
	var working sync.WaitGroup
	working.Add(len(clocks))
	for _, clock := range clocks {
		go func(clock *meter.Clock) {
			defer working.Done()
			for next := take(runnable, clock); next != nil; next = take(runnable, clock) {
				next.clock = clock
				if next.resume() {
					runnable <- next
				} else if finished.Add(1) == int64(count) {
					close(runnable)
				}
			}
		}(clock)
	}
	working.Wait()
}

// Takes the next fiber to run. Time spent waiting for one is not a stall.
func take(runnable <-chan *fiber, clock *meter.Clock) *fiber {
	select {
	case next := <-runnable:
		return next
	default:
		clock.Rest()
		return <-runnable
	}
}

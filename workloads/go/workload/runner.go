package workload

import (
	"errors"
	"sync"
	"sync/atomic"
)

// LeastStackBytes is what a goroutine starts with, and the runtime's record of it.
const LeastStackBytes = 2*KiB + 512

// Runner holds what every workload on fibers lets its users choose, as workloads/fibers/runner.h.
type Runner struct {
	Workers    int
	idleFibers uint64
}

// RunnerParameters returns own, followed by the runner's.
func RunnerParameters(own ...Parameter) []Parameter {
	return append(own,
		Parameter{Name: "workers", Help: "threads that run the fibers", Default: "1"},
		Parameter{Name: "wake", Help: "sleeping workers that a runnable fiber wakes: one, or all", Default: "one"},
		Parameter{Name: "idle_fibers", Help: "more fibers, which stay parked and hold one object each", Default: "0"})
}

func NewRunner(settings *Settings) Runner {
	if settings.Choice("wake", "one", "all") == "all" {
		settings.Lack("Go's scheduler has no wake=all")
	}
	return Runner{int(settings.Count("workers", 1, 1024)), settings.Count("idle_fibers", 0, 1_000_000)}
}

// Needs returns own, plus the workers and what the idle goroutines need.
func (r Runner) Needs(own Needs) Needs {
	own.Workers = r.Workers
	own.LiveBytes += r.idleFibers * 2 * WordBytes
	own.StackBytes += r.idleFibers * LeastStackBytes
	return own
}

type token struct{ number, complement uint64 }

// If this were inlined, the token would be on the stack, and not in the heap.
//
//go:noinline
func newToken(number uint64) *token { return &token{number, ^number} }

// Run calls body. The idle goroutines have all started before it does, and stay parked until it
// returns. Each holds the only reference to one object, which it then checks.
func (r Runner) Run(body func() error) error {
	var starting, working, running sync.WaitGroup
	var overwritten atomic.Bool
	starting.Add(int(r.idleFibers))
	running.Add(int(r.idleFibers))
	working.Add(1)
	for number := uint64(0); number < r.idleFibers; number++ {
		go func(number uint64) {
			held := newToken(number)
			starting.Done()
			working.Wait()
			if *held != (token{number, ^number}) {
				overwritten.Store(true)
			}
			running.Done()
		}(number)
	}
	starting.Wait()
	err := body()
	working.Done()
	running.Wait()
	if overwritten.Load() {
		return errors.New("the object that an idle goroutine held was overwritten")
	}
	return err
}

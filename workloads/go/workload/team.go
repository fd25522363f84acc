package workload

import (
	"sync"

	"tare/meter"
)

// Team times goroutines from when the last has warmed up until the last has finished, as
// TimedRegion times threads in C++.
type Team struct {
	trial *meter.Trial
	size  int

	mutex              sync.Mutex // Guards everything below.
	changed            sync.Cond
	entered, left      int
	operations, events uint64
	err                error
}

// RunTeam runs body on size goroutines. Each calls Enter and then Leave. If one fails, the others
// finish without waiting for it.
func RunTeam(trial *meter.Trial, size int, body func(team *Team, index int) error) error {
	team := &Team{trial: trial, size: size}
	team.changed.L = &team.mutex
	var running sync.WaitGroup
	running.Add(size)
	for index := 0; index < size; index++ {
		go func(index int) {
			defer running.Done()
			if err := body(team, index); err != nil {
				team.mutex.Lock()
				defer team.mutex.Unlock()
				team.err = err
				team.changed.Broadcast()
			}
		}(index)
	}
	running.Wait()
	return team.err
}

func (t *Team) Enter() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.meet(&t.entered, t.trial.StartTiming)
}

// Leave ends this goroutine's timed work, and adds its counts to the totals.
func (t *Team) Leave(operations, events uint64) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.operations += operations
	t.events += events
	t.meet(&t.left, func() { t.trial.StopTiming(t.operations, t.events) })
}

func (t *Team) meet(arrived *int, asLast func()) {
	if *arrived++; *arrived == t.size {
		asLast()
		t.changed.Broadcast()
	}
	for *arrived != t.size && t.err == nil {
		t.changed.Wait()
	}
}

package channels

import (
	"sync"
	"time"

	"tare/random"
)

// Long enough that a busy run queue doesn't make sinks do extra work.
const sinkTimeout = time.Second

type inputs [pipelinesPerTeam]<-chan *message

// The goroutines and channels of a plan.
type network struct {
	plan
	gates   [phases]struct{ start, sinksBusy sync.WaitGroup }
	closing sync.WaitGroup
	sums    chan uint64
}

// Starts every goroutine. They wait for runPhase.
func startNetwork(p plan) *network {
	n := &network{plan: p, sums: make(chan uint64)}
	for index := range n.gates {
		n.gates[index].start.Add(1)
		n.gates[index].sinksBusy.Add(int(p.teams()))
	}
	n.closing.Add(1)
	for team := uint32(0); team < p.teams(); team++ {
		var lanes inputs
		for lane := range lanes {
			lanes[lane] = n.startPipeline(team*pipelinesPerTeam + uint32(lane))
		}
		go n.sink(team, lanes)
	}
	return n
}

// Returns when the phase's last message has reached its sink.
func (n *network) runPhase(which phase) {
	n.gates[which].start.Done()
	n.gates[which].sinksBusy.Wait()
}

// Closes the pipelines, and returns the checksum of all that the sinks received.
func (n *network) finish() (checksum uint64) {
	n.closing.Done()
	for team := uint32(0); team < n.teams(); team++ {
		checksum += <-n.sums
	}
	return checksum
}

// Starts a pipeline's source and relays, and returns its last channel.
func (n *network) startPipeline(pipeline uint32) (in <-chan *message) {
	for stage := uint32(0); stage < n.stages(pipeline); stage++ {
		out := make(chan *message, n.capacity(pipeline, stage))
		if stage == 0 {
			go n.source(pipeline, out)
		} else {
			go relay(in, out)
		}
		in = out
	}
	return in
}

func (n *network) source(pipeline uint32, out chan<- *message) {
	var index uint32
	for which := warmUp; which < phases; which++ {
		n.gates[which].start.Wait()
		for end := index + n.carried(pipeline, which); index < end; index++ {
			out <- newMessage(n.seed, n.number(pipeline, index))
		}
	}
	n.closing.Wait()
	close(out)
}

func relay(in <-chan *message, out chan<- *message) {
	for inner := range in {
		out <- inner.wrapped()
	}
	close(out)
}

func (n *network) sink(team uint32, lanes inputs) {
	timeout := time.NewTimer(sinkTimeout)
	defer timeout.Stop()
	var inOrder [pipelinesPerTeam]uint64
	for which := warmUp; which < phases; which++ {
		var left uint32
		for lane := range lanes {
			left += n.carried(team*pipelinesPerTeam+uint32(lane), which)
		}
		for left > 0 {
			if lane, received := lanes.receive(timeout); received != nil {
				inOrder[lane] = random.Fold(inOrder[lane], received.digest())
				left--
			}
		}
		n.gates[which].sinksBusy.Done()
	}
	var sum uint64
	for lane, in := range lanes {
		for extra := range in {
			inOrder[lane] = random.Fold(inOrder[lane], extra.digest()) // Spoils the checksum.
		}
		sum += inOrder[lane]
	}
	n.sums <- sum
}

// Returns nil after the timeout. As in C++, the timer is touched only if no message is ready.
func (lanes *inputs) receive(timeout *time.Timer) (lane int, received *message) {
	select {
	case received = <-lanes[0]:
		return 0, received
	case received = <-lanes[1]:
		return 1, received
	case received = <-lanes[2]:
		return 2, received
	default:
	}
	timeout.Reset(sinkTimeout)
	select {
	case received = <-lanes[0]:
		return 0, received
	case received = <-lanes[1]:
		return 1, received
	case received = <-lanes[2]:
		return 2, received
	case <-timeout.C:
		return 0, nil
	}
}

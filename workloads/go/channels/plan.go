package channels

import (
	"tare/random"
	"tare/workload"
)

const (
	fibersPerTeam    = 10
	pipelinesPerTeam = 3
	buffered         = 8
)

type phase int

const (
	warmUp phase = iota
	timed
	phases
)

// Who sends what to whom, as drawn in workloads/channels/plan.h.
type plan struct {
	seed             uint64
	fibers, messages uint32
}

func (p plan) teams() uint32     { return p.fibers / fibersPerTeam }
func (p plan) pipelines() uint32 { return p.teams() * pipelinesPerTeam }

// How many goroutines send in a pipeline: its source and its relays. Each has a channel to send on.
func (p plan) stages(pipeline uint32) uint32 {
	return workload.Share(p.fibers-p.teams(), p.pipelines(), pipeline)
}

func (p plan) capacity(pipeline, stage uint32) uint64 {
	if stage+1 == p.stages(pipeline) {
		return [pipelinesPerTeam]uint64{0, 1, buffered}[pipeline%pipelinesPerTeam]
	}
	return uint64(stage%2) * buffered
}

// How many messages a pipeline carries in a phase.
func (p plan) carried(pipeline uint32, in phase) uint32 {
	if in == warmUp {
		return workload.Max(1, p.messages/p.pipelines()/4)
	}
	return workload.Share(p.messages, p.pipelines(), pipeline)
}

// The number of a pipeline's index-th message, counting through both phases.
func (p plan) number(pipeline, index uint32) uint32 { return index*p.pipelines() + pipeline }

func (p plan) timedSends() (sends uint64) {
	for pipeline := uint32(0); pipeline < p.pipelines(); pipeline++ {
		sends += uint64(p.carried(pipeline, timed)) * uint64(p.stages(pipeline))
	}
	return sends
}

// The live size when every buffer is full and every goroutine holds a message.
func (p plan) mostLiveBytes() (bytes uint64) {
	const meanPayloadBytes = workload.WordBytes + (1+mostPayloadWords)*workload.WordBytes/2
	for pipeline := uint32(0); pipeline < p.pipelines(); pipeline++ {
		for stage := uint32(0); stage < p.stages(pipeline); stage++ {
			capacity := p.capacity(pipeline, stage)
			if capacity != 0 {
				bytes += (1 + capacity) * workload.WordBytes
			}
			bytes += (capacity + 1) * (meanPayloadBytes + uint64(stage+1)*messageBytes)
		}
	}
	return bytes + uint64(p.teams())*(meanPayloadBytes+uint64(p.stages(0))*messageBytes)
}

// Folds each pipeline's message digests in order, and sums over the pipelines. It uses no
// goroutines and makes no messages.
func (p plan) expectedChecksum() (checksum uint64) {
	for pipeline := uint32(0); pipeline < p.pipelines(); pipeline++ {
		count, stages := p.carried(pipeline, warmUp)+p.carried(pipeline, timed), p.stages(pipeline)
		var inOrder uint64
		for index := uint32(0); index < count; index++ {
			value := firstValue(p.seed, p.number(pipeline, index))
			var digest uint64
			for word := 0; word < payloadWords(value); word++ {
				digest += value + uint64(word)
			}
			for stage := uint32(0); stage < stages; stage++ {
				digest += value
				value = random.Mix(value)
			}
			inOrder = random.Fold(inOrder, digest)
		}
		checksum += inOrder
	}
	return checksum
}

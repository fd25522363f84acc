package server

import (
	"fmt"
	"math"

	"tare/outside"
	"tare/random"
)

// Numbers of random streams. Those below firstKeyStream are the requests'.
const (
	firstKeyStream = 1 << 32
	arrivalStream  = 2 << 32
)

// Who asks what, and when, as in workloads/server/plan.h. Request n goes over connection n, and
// slot s belongs to connection s, both modulo the number of connections. Keys s and s + slots
// compete for slot s.
type plan struct {
	seed                          uint64
	connections, slots            uint32
	warmUpRequests, timedRequests uint32
}

func (p *plan) requests() uint32 { return p.warmUpRequests + p.timedRequests }

func (p *plan) slotOf(key uint32) uint32 {
	if key < p.slots {
		return key
	}
	return key - p.slots
}

func (p *plan) request(number uint32) request {
	connection := number % p.connections
	ownSlots := (p.slots - connection + p.connections - 1) / p.connections
	numbers := random.New(p.seed, uint64(number))
	slot := connection + numbers.Below(ownSlots)*p.connections
	return request{number, slot + numbers.Below(2)*p.slots}
}

// The words of the entry for key count up from this.
func (p *plan) firstWord(key uint32) uint64 {
	numbers := random.New(p.seed, firstKeyStream+uint64(key))
	return numbers.Next()
}

// When each timed request is due, in nanoseconds from the start: a Poisson process.
func (p *plan) arrivalsNs(requestsPerSecond float64) []int64 {
	meanGapNs := 1e9 / requestsPerSecond
	numbers := random.New(p.seed, arrivalStream)
	arrivals := outside.Make[int64](int(p.timedRequests))
	nowNs := 0.0
	for index := range arrivals {
		uniform := float64(numbers.Next()>>11+1) * 0x1p-53 // In (0, 1].
		nowNs -= math.Log(uniform) * meanGapNs
		arrivals[index] = int64(nowNs)
	}
	return arrivals
}

// Fails unless the words are the entry's, each plus the request's number.
func (p *plan) check(asked request, answer *reply) error {
	first := p.firstWord(asked.key) + uint64(asked.number)
	differences := uint64(answer.key ^ asked.key)
	for index, word := range answer.words() {
		differences |= word ^ (first + uint64(index))
	}
	if differences != 0 {
		return fmt.Errorf("the value given for key %d is wrong", asked.key)
	}
	return nil
}

// A connection's checksum, after one more reply.
func foldReply(checksum uint64, key, hit uint32, firstWord uint64) uint64 {
	return random.Fold(random.Fold(random.Fold(checksum, uint64(key)), uint64(hit)), firstWord)
}

// Returns the sum of the connections' checksums, and how many timed requests miss. Both are
// computed with no goroutine and no cache.
func (p *plan) expected() (checksum, timedMisses uint64) {
	holdsSecondKey := make([]bool, p.slots)
	checksums := make([]uint64, p.connections)
	for number := uint32(0); number < p.requests(); number++ {
		key := p.request(number).key
		hit := uint32(0)
		if holdsSecondKey[p.slotOf(key)] == (key >= p.slots) {
			hit = 1
		} else if number >= p.warmUpRequests {
			timedMisses++
		}
		holdsSecondKey[p.slotOf(key)] = key >= p.slots
		own := &checksums[number%p.connections]
		*own = foldReply(*own, key, hit, p.firstWord(key)+uint64(number))
	}
	for _, own := range checksums {
		checksum += own
	}
	return checksum, timedMisses
}

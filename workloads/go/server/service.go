package server

import (
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"tare/meter"
)

type phase struct {
	end     uint32 // One past the number of its last request.
	start   sync.WaitGroup
	clients atomic.Int64  // The clients that have not finished the phase.
	done    chan struct{} // Closed by the last client to finish.
}

// The cache, and the clients and handlers of a plan.
type service struct {
	*cache
	latencies     *latencies
	connections   []*connection
	warmUp, timed phase
	ending        sync.WaitGroup // Ending a goroutine would delay the last requests.
	checksum      atomic.Uint64
	failure       chan error // Holds the first. The run is then given up, with its goroutines.
}

// Fills the cache and starts every goroutine. They wait for runPhase.
func startService(p *plan, l *latencies, overTCP bool) (*service, error) {
	s := &service{cache: newCache(p), latencies: l, failure: make(chan error, 1)}
	s.warmUp.end, s.timed.end = p.warmUpRequests, p.requests()
	for _, each := range s.phases() {
		each.start.Add(1)
		each.clients.Store(int64(p.connections))
		each.done = make(chan struct{})
	}
	s.ending.Add(1)
	var listener *net.TCPListener
	if overTCP {
		var err error
		if listener, err = net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}); err != nil {
			return nil, err
		}
		defer listener.Close()
	}
	for index := uint32(0); index < p.connections; index++ {
		c, err := connect(listener)
		if err != nil {
			return nil, err
		}
		s.connections = append(s.connections, c)
		go s.run(s.handle, c, index)
		go s.run(s.ask, c, index)
	}
	return s, nil
}

func (s *service) phases() [2]*phase { return [2]*phase{&s.warmUp, &s.timed} }

func (s *service) run(role func(*connection, uint32) error, c *connection, index uint32) {
	s.fail(role(c, index))
	s.ending.Wait()
}

// Records the first failure. It ignores a nil error.
func (s *service) fail(err error) {
	if err != nil {
		select {
		case s.failure <- err:
		default:
		}
	}
}

func (s *service) runPhase(which *phase) error {
	which.start.Done()
	select {
	case <-which.done:
		return nil
	case err := <-s.failure:
		return err
	}
}

// Lets the goroutines end, and checks the cache.
func (s *service) finish() error {
	s.ending.Done()
	for _, c := range s.connections {
		c.hangUp()
	}
	return s.verify()
}

func (s *service) ask(c *connection, number uint32) error {
	time.Sleep(time.Nanosecond) // The first sleep makes the goroutine's timer.
	var checksum uint64
	var answer reply
	for _, current := range s.phases() {
		current.start.Wait()
		for ; number < current.end; number += s.plan.connections {
			scheduled := s.latencies.scheduled(number)
			if scheduled {
				time.Sleep(time.Duration(s.latencies.dueNs(number) - meter.Now()))
			}
			asked := s.request(number)
			if err := c.call(asked, &answer); err != nil {
				return err
			}
			if scheduled {
				s.latencies.answered(number)
			}
			if err := s.check(asked, &answer); err != nil {
				return err
			}
			checksum = foldReply(checksum, answer.key, answer.hit, answer.texts[0][0])
		}
		if current == &s.timed {
			s.checksum.Add(checksum)
		}
		if current.clients.Add(-1) == 0 {
			close(current.done)
		}
	}
	return nil
}

func (s *service) handle(c *connection, number uint32) error {
	for ; number < s.requests(); number += s.plan.connections {
		asked, err := c.receive()
		if err != nil {
			return err
		}
		if asked.number != number || asked.key >= 2*s.slots {
			return errors.New("a request was overwritten")
		}
		if err := c.respond(s.respond(*asked)); err != nil {
			return err
		}
	}
	return nil
}

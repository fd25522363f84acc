// Package server is the port of workloads/server: thousands of goroutines answer requests, which
// arrive on a schedule, from a cache in the heap.
package server

import (
	"errors"
	"fmt"
	"syscall"
	"unsafe"

	"tare/meter"
	"tare/outside"
	"tare/workload"
)

const (
	warmUpRequestsPerSlot = 2
	timedRequestsPerSlot  = 6
	leastAutoRequests     = 20_000
	eventsPerRequest      = 1 + workload.EventsPerScope

	slotBytes            = workload.WordBytes + recordBytes
	replyFrameBytes      = 2 * workload.KiB // On each goroutine's stack.
	kernelBytesPerSocket = 4 * workload.KiB
	otherDescriptors     = 256
)

var Definition = workload.Definition{
	Name:    "server",
	Family:  "goroutine-style",
	Summary: "fibers answer requests, which arrive on a schedule, from a cache in the heap",
	Parameters: workload.RunnerParameters([]workload.Parameter{
		{Name: "live", Help: "bytes requested for the cache", Default: "32MiB", Smoke: "256KiB", Full: "1GiB"},
		{Name: "rate", Help: "requests a second; max for a closed loop; or sustainable, which tare run searches for", Default: "50000"},
		{Name: "requests", Help: "requests timed; auto is enough to allocate nine times live", Default: "auto", Smoke: "2000"},
		{Name: "transport", Help: "channels, or tcp for sockets on 127.0.0.1", Default: "channels"},
		{Name: "fibers", Help: "a client and a handler for each connection", Default: "4000", Smoke: "40"},
		workload.NoiseParameter,
	}...),
	WorkParameters: []string{"requests"},
	New:            newServer,
}

type server struct {
	plan    plan
	overTCP bool
	rate    float64 // Requests per second, or 0 for max.
	runner  workload.Runner
}

func newServer(config workload.Config) (workload.Workload, error) {
	settings := config.Settings
	connections := settings.Count("fibers", 2, 1_000_000) / 2
	slots := workload.Max(connections, settings.Bytes("live", 16*workload.KiB, 256*workload.GiB)/slotBytes)
	requests := workload.Max(leastAutoRequests, timedRequestsPerSlot*slots)
	if settings.Text("requests") != "auto" {
		requests = settings.Count("requests", 1, 2_000_000_000)
	}
	s := &server{
		plan:    plan{config.Seed, uint32(connections), uint32(slots), uint32(warmUpRequestsPerSlot * slots), uint32(requests)},
		overTCP: settings.Choice("transport", "channels", "tcp") == "tcp",
		runner:  workload.NewRunner(settings)}
	workload.WantsNoise(settings)
	if text := settings.Text("rate"); text != "max" {
		var ok bool
		if s.rate, ok = workload.ParseNumber(text); !ok || s.rate < 1 || s.rate > 1e9 {
			settings.Refuse("rate", "a number from 1 to 1000000000, or 'max'")
		}
	}
	if s.overTCP {
		return s, requireDescriptors(2 * connections)
	}
	return s, nil
}

// Go has raised the soft limit to the hard one already.
func requireDescriptors(sockets uint64) error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil || limit.Cur >= sockets+otherDescriptors {
		return err
	}
	return &workload.UsageError{
		Cause: fmt.Sprintf("transport=tcp with %d fibers needs %d open files, but the limit is %d",
			sockets, sockets+otherDescriptors, limit.Cur),
		Fix: "lower fibers, or raise the hard limit (ulimit -Hn shows it)"}
}

func (s *server) Needs() workload.Needs {
	connections := uint64(s.plan.connections)
	// Besides the cache, a request and a response on each connection, and an entry on each worker.
	needs := workload.Needs{
		LiveBytes: uint64(s.plan.slots)*slotBytes + connections*(uint64(unsafe.Sizeof(request{}))+recordBytes) +
			uint64(s.runner.Workers)*recordBytes,
		StackBytes: 2 * connections * (workload.LeastStackBytes + replyFrameBytes),
		OtherBytes: uint64(s.plan.timedRequests) * 2 * workload.WordBytes}
	if s.overTCP {
		needs.StackBytes += 2 * connections * uint64(unsafe.Sizeof(socket{}))
		needs.OtherBytes += 2 * connections * kernelBytesPerSocket
	}
	return s.runner.Needs(needs)
}

func (s *server) Run(trial *meter.Trial) error {
	trial.CannotMeasureStalls()
	times := newLatencies(&s.plan, s.rate)
	return s.runner.Run(func() error {
		service, err := startService(&s.plan, times, s.overTCP)
		if err != nil {
			return err
		}
		if err := service.runPhase(&service.warmUp); err != nil {
			return err
		}
		wakeUps, err := newAlarm(outside.Copy(times.timesNs))
		if err != nil {
			return err
		}
		trial.StartTiming()
		times.start()
		go func() { service.fail(wakeUps.ring(times.startNs)) }()
		if err := service.runPhase(&service.timed); err != nil {
			return err
		}
		times.stop()
		trial.StopTiming(uint64(s.plan.timedRequests), eventsPerRequest*uint64(s.plan.timedRequests))
		if err := service.finish(); err != nil {
			return err
		}
		checksum, timedMisses := s.plan.expected()
		if service.checksum.Load() != checksum {
			return errors.New("the cache did not hit and miss where it should have")
		}
		trial.AddCheck("checksum", checksum)
		times.report(&trial.Figures)
		return trial.RequireAllocations(uint64(s.plan.timedRequests)*(1+recordObjects)+timedMisses*recordObjects,
			2*uint64(s.plan.connections))
	})
}

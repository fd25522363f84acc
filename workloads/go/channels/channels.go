// Package channels is the port of workloads/channels: thousands of goroutines pass messages in the
// heap along pipelines.
package channels

import (
	"errors"

	"tare/meter"
	"tare/workload"
)

var Definition = workload.Definition{
	Name:    "channels",
	Family:  "goroutine-style",
	Summary: "fibers pass heap messages along pipelines into sinks that select with a timeout",
	Parameters: workload.RunnerParameters([]workload.Parameter{
		{Name: "fibers", Help: "sources, relays and sinks together", Default: "10000", Smoke: "50", Full: "100000"},
		{Name: "messages", Help: "messages timed; each crosses three channels",
			Default: "900000", Smoke: "5000", Full: "10000000"},
		workload.NoiseParameter,
	}...),
	WorkParameters: []string{"messages"},
	New: func(config workload.Config) (workload.Workload, error) {
		settings := config.Settings
		workload.WantsNoise(settings)
		return &channels{workload.NewRunner(settings), plan{config.Seed,
			uint32(settings.Count("fibers", fibersPerTeam, 1_000_000)),
			uint32(settings.Count("messages", 1, 2_000_000_000))}}, nil
	},
}

type channels struct {
	runner workload.Runner
	plan   plan
}

func (c *channels) Needs() workload.Needs {
	const channelBytes = 256 // A channel, and the records of the goroutines that wait on it.
	return c.runner.Needs(workload.Needs{LiveBytes: c.plan.mostLiveBytes(),
		StackBytes:     uint64(c.plan.fibers) * (workload.LeastStackBytes + channelBytes),
		NeedsProcLimit: true})
}

func (c *channels) Run(trial *meter.Trial) error {
	trial.CannotMeasureStalls()
	return c.runner.Run(func() error {
		network := startNetwork(c.plan)
		network.runPhase(warmUp)
		sends := c.plan.timedSends()
		trial.StartTiming()
		network.runPhase(timed)
		trial.StopTiming(uint64(c.plan.messages), 2*sends)
		checksum := network.finish()
		if checksum != c.plan.expectedChecksum() {
			return errors.New("the sinks did not receive the sources' messages whole and in order")
		}
		trial.AddCheck("checksum", checksum)
		// A payload for each message, and a message for each send.
		return trial.RequireAllocations(uint64(c.plan.messages)+sends, uint64(c.plan.fibers))
	})
}

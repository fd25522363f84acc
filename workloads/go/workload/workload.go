// Package workload is the contract between the subject and the ports, as include/tare/workload.h
// is in C++, and holds what the ports share.
package workload

import "tare/meter"

// Definition describes a port, with the same words and defaults as its twin.
type Definition struct {
	Name, Family, Summary string
	Input                 string // What --input takes; empty if it takes nothing.
	Parameters            []Parameter
	WorkParameters        []string // Those that set how much work is timed.
	// New reads the parameters and the input. Its caller checks Settings.Err.
	New func(Config) (Workload, error)
}

type Config struct {
	Settings *Settings
	Seed     uint64
	Input    string // A path, or empty for generated input.
}

// Needs is what a run will use.
type Needs struct {
	LiveBytes  uint64 // What heap=2.5x multiplies: the same figure as in C++.
	StackBytes uint64 // Of all the goroutines.
	OtherBytes uint64 // Outside the runtime's memory.
	Workers    int
	// Whether GOMAXPROCS defaults to Workers, because nothing else limits how many goroutines run at
	// once.
	NeedsProcLimit bool
}

type Workload interface {
	Needs() Needs
	// Run warms up, times its work, and returns an error if its output is wrong.
	Run(*meter.Trial) error
}

// NoiseParameter is declared by every workload that measures stalls.
var NoiseParameter = Parameter{Name: "noise",
	Help:    "on or off: measure the machine's own stalls afterwards, for as long again",
	Default: "on", Smoke: "off"}

func WantsNoise(settings *Settings) bool { return settings.Choice("noise", "off", "on") == "on" }

// Package subject speaks the subject protocol of docs/formats.md for the ports.
package subject

import (
	"fmt"
	"strconv"
	"strings"

	"tare/meter"
	"tare/workload"
)

const usage = `A tare subject: the workloads, ported to Go.

  --describe         print the workloads and parameters as JSON
  --workload=NAME    the workload to run
  --set=KEY=VALUE    give a parameter; repeatable
  --seed=N           default 1
  --input=FILE       for a workload that takes one
  --probes=off       there is no other sink
  --counters=A,B     default ` + meter.DefaultCounters + `
  --validate         check the parameters and input, and print the memory needed
  --result=FILE      write checks, metrics and series to FILE as JSON, not to standard output
`

type arguments struct {
	help, describe, validate          bool
	workload, input, counters, result string
	settings                          [][2]string
	seed                              uint64
}

func refusal(fix, format string, values ...any) error {
	return &workload.UsageError{Cause: fmt.Sprintf(format, values...), Fix: fix}
}

func parseArguments(words []string) (arguments, error) {
	parsed := arguments{seed: 1, counters: meter.DefaultCounters}
	for _, word := range words {
		switch word {
		case "-h", "--help":
			parsed.help = true
		case "--describe":
			parsed.describe = true
		case "--validate":
			parsed.validate = true
		default:
			if err := parsed.applyOption(word); err != nil {
				return parsed, err
			}
		}
	}
	return parsed, nil
}

func (a *arguments) applyOption(word string) (err error) {
	option, value, hasValue := strings.Cut(word, "=")
	key, setting, hasSetting := strings.Cut(value, "=")
	if !hasValue || (option == "--set" && !hasSetting) {
		return refusal("see --help", "cannot read the argument '%s'", word)
	}
	switch option {
	case "--workload":
		a.workload = value
	case "--set":
		a.settings = append(a.settings, [2]string{key, setting})
	case "--seed":
		if a.seed, err = strconv.ParseUint(value, 10, 64); err != nil {
			return refusal("", "the seed '%s' is not a whole number", value)
		}
	case "--input":
		a.input = value
	case "--probes":
		if value != "off" {
			return refusal("Go fires none of tare's probes, so its only sink is off", "there is no probe sink '%s'", value)
		}
	case "--counters":
		a.counters = value
	case "--result":
		a.result = value
	default:
		return refusal("see --help", "there is no option '%s'", option)
	}
	return nil
}

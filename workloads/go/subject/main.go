package subject

import (
	"errors"
	"fmt"
	"os"

	"tare/workload"
)

// Main does what the arguments say, and returns the exit code.
func Main(ports ...workload.Definition) int {
	code, err := obey(ports)
	if err == nil {
		return code
	}
	fmt.Fprintln(os.Stderr, err)
	if errors.As(err, new(*workload.UsageError)) {
		return 2
	}
	return 1
}

func obey(ports []workload.Definition) (int, error) {
	args, err := parseArguments(os.Args[1:])
	switch {
	case err != nil:
		return 0, err
	case args.help:
		_, err = fmt.Print(usage)
		return 0, err
	case args.describe:
		return 0, writeDocument("", description(ports))
	}
	port, settings, err := choosePort(ports, args)
	if err != nil {
		return 0, err
	}
	if !args.validate && !isChild() {
		return runChild(args.counters, stopsTheWorld(settings))
	}
	c, err := newCell(port, settings, args)
	lacking := settings.Lacking()
	switch {
	case err != nil:
		return 0, err
	case args.validate && lacking != "":
		return 0, writeDocument("", object{{"memory_bytes", 0}, {"skip", lacking}})
	case args.validate:
		return 0, writeDocument("", object{{"memory_bytes", c.memoryBytes()}})
	case lacking != "":
		return 0, refusal("", "%s", lacking)
	}
	options, err := childOptions()
	if err != nil {
		return 0, err
	}
	result, ok := c.run(options)
	if err := writeDocument(args.result, result); err != nil || !ok {
		return 1, err
	}
	return 0, nil
}

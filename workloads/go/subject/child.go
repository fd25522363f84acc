package subject

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"tare/meter"
)

// A repetition runs in a child process. The runtime reads GODEBUG and starts threads before main,
// so only a parent can choose its mode and count all its threads. The parent sleeps meanwhile.

// Set in the child alone. It holds the open counters.
const childVariable = "TARE_GO_COUNTERS"

// Returns the child's exit code.
func runChild(counterNames string, stopsTheWorld bool) (int, error) {
	program, err := os.Executable()
	if err != nil {
		return 0, err
	}
	// The runtime writes its trace to standard error, in many small pieces. A pipe would wake the
	// parent for each, and a disk might make the child wait.
	trace, err := os.CreateTemp("/dev/shm", "tare-gctrace-")
	if err != nil {
		if trace, err = os.CreateTemp("", "tare-gctrace-"); err != nil {
			return 0, err
		}
	}
	defer trace.Close()
	os.Remove(trace.Name())

	// Counters and Pdeathsig are both tied to the thread that starts the child.
	runtime.LockOSThread()
	counters, _ := json.Marshal(meter.OpenCounters(counterNames))
	debugging := "GODEBUG=gctrace=1"
	if stopsTheWorld {
		debugging += ",gcstoptheworld=1"
	}
	child := exec.Command(program, os.Args[1:]...)
	// tare sets TARE_USABLE_CPUS to the CPUs that the cgroup's quota allows. Without tare it is empty,
	// and the runtime uses its own default, which follows the quota from Go 1.25.
	cpus := "GOMAXPROCS=" + os.Getenv("TARE_USABLE_CPUS")
	child.Env = append(os.Environ(), debugging, cpus, "GOGC=100", "GOMEMLIMIT=off", childVariable+"="+string(counters))
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, trace
	child.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	err = child.Run()

	passOnErrors(trace)
	var exit *exec.ExitError
	if errors.As(err, &exit) && exit.Exited() {
		return exit.ExitCode(), nil
	}
	if err != nil {
		return 0, fmt.Errorf("the process that ran the workload ended with: %w", err)
	}
	return 0, nil
}

func passOnErrors(trace *os.File) {
	text, _ := readWhole(trace)
	for _, line := range strings.SplitAfter(text, "\n") {
		if !meter.IsTraceLine(line) {
			fmt.Fprint(os.Stderr, line)
		}
	}
}

// Leaves the file's offset alone.
func readWhole(file *os.File) (string, error) {
	text, err := io.ReadAll(io.NewSectionReader(file, 0, math.MaxInt64))
	return string(text), err
}

func isChild() bool { return os.Getenv(childVariable) != "" }

func childOptions() (options meter.Options, err error) {
	options.ReadTrace = func() (string, error) { return readWhole(os.Stderr) }
	err = json.Unmarshal([]byte(os.Getenv(childVariable)), &options.Counters)
	return options, err
}

package meter

import (
	"math"
	"runtime"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"tare/random"
)

// The gaps that the machine alone causes, as in workloads/support/noise.h. The collector is off.

const dutyPeriodNs = 20_000_000

// Takes about as long as a workload's piece of work, and touches no memory.
//
//go:noinline
func doPiece() uint64 {
	value := uint64(1)
	for step := 0; step < 512; step++ {
		value = random.Mix(value)
	}
	return value
}

func spin(log *gapLog, durationNs int64) {
	startNs := Now()
	for log.read(startNs); log.lastNs-startNs < durationNs; log.read(Now()) {
		doPiece()
	}
}

func workPartTime(durationNs int64, duty float64) {
	endNs := Now() + durationNs
	for startNs := Now(); startNs < endNs; startNs += dutyPeriodNs {
		for nowNs := Now(); nowNs < startNs+int64(duty*dutyPeriodNs) && nowNs < endNs; nowNs = Now() {
			doPiece()
		}
		sleepHoldingP(startNs + dutyPeriodNs)
	}
}

// With time.Sleep the P would go idle, and the scheduler would move the spinners between threads.
func sleepHoldingP(untilNs int64) {
	for nowNs := Now(); nowNs < untilNs; nowNs = Now() {
		wait := syscall.NsecToTimespec(untilNs - nowNs)
		syscall.RawSyscall(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&wait)), 0, 0)
	}
}

// Waits for the runtime's sweeper and scavenger to go idle, and says whether they did.
func waitUntilIdle() bool {
	const lookNs = 20_000_000
	for look := 0; look < 500; look++ {
		beforeNs := processCPUNs()
		time.Sleep(lookNs)
		if processCPUNs()-beforeNs < lookNs/10 {
			return true
		}
	}
	return false
}

// Keeps busyCPUs CPUs busy for durationNs. One goroutine for each worker spins throughout and
// records its gaps. As few further goroutines as possible make up any remainder by working
// part-time.
func measureNoise(workers int, durationNs int64, busyCPUs float64) []*gapLog {
	remainder := math.Max(0, busyCPUs-float64(workers))
	others := int(math.Ceil(remainder))
	// With a P each, only the kernel decides who runs.
	runtime.GOMAXPROCS(workers + others)
	logs := make([]*gapLog, workers)
	for index := range logs {
		logs[index] = &newClock(nil).log
	}
	var running sync.WaitGroup
	running.Add(workers + others)
	for index := 0; index < workers+others; index++ {
		go func(index int) {
			defer running.Done()
			if index < workers {
				spin(logs[index], durationNs)
			} else {
				workPartTime(durationNs, remainder/float64(others))
			}
		}(index)
	}
	running.Wait()
	return logs
}

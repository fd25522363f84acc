package meter

import (
	"runtime"
	"syscall"
	"unsafe"
)

// How much of a gap was the machine's doing, as in workloads/support/off_cpu.h. A gap in which the
// goroutine changed threads is the runtime's.

const usagePeriodNs = 1_000_000

type threadUsage struct {
	thread                                 int
	voluntarySwitches, involuntarySwitches int64
	processCPUNs, threadCPUNs              int64
}

func readThreadUsage() threadUsage {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var usage syscall.Rusage
	syscall.RawSyscall(syscall.SYS_GETRUSAGE, syscall.RUSAGE_THREAD, uintptr(unsafe.Pointer(&usage)), 0)
	return threadUsage{syscall.Gettid(), usage.Nvcsw, usage.Nivcsw, processCPUNs(), threadCPUNs()}
}

// The machine's part of busyNs, for which the goroutine had work to do between the two readings.
func machinePartNs(before, after threadUsage, busyNs int64) int64 {
	if after.thread != before.thread || after.voluntarySwitches != before.voluntarySwitches {
		return 0
	}
	usedNs := after.threadCPUNs - before.threadCPUNs
	allNs := after.processCPUNs - before.processCPUNs
	if after.involuntarySwitches != before.involuntarySwitches && allNs > usedNs {
		usedNs = allNs
	}
	if usedNs > busyNs {
		return 0
	}
	return busyNs - usedNs
}

type offCPUMeter struct {
	usage            threadUsage
	readAtNs, busyNs int64
}

// Takes the gap that a clock read ends, or 0, and returns the machine's part of it.
func (m *offCPUMeter) endGap(nowNs, gapNs int64) int64 {
	m.busyNs += gapNs
	if gapNs <= longestWorkNs && nowNs-m.readAtNs < usagePeriodNs {
		return 0
	}
	usage := readThreadUsage()
	machineNs := machinePartNs(m.usage, usage, m.busyNs)
	*m = offCPUMeter{usage: usage, readAtNs: nowNs}
	switch {
	case gapNs <= longestWorkNs:
		return 0
	case machineNs > gapNs:
		return gapNs
	}
	return machineNs
}

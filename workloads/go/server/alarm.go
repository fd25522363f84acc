package server

import (
	"os"
	"syscall"
	"unsafe"

	"tare/meter"
)

// With nothing to run, the runtime waits for its next timer in epoll_wait, for a millisecond at
// least. Clients would then start late, and the server would be charged for it. An alarm is a
// timerfd that ends that wait as each request falls due, so that the runtime notices the client's
// timer.
type alarm struct {
	file       *os.File
	arrivalsNs []int64
}

func newAlarm(arrivalsNs []int64) (*alarm, error) {
	const clockMonotonic = 1
	descriptor, _, errno := syscall.Syscall(syscall.SYS_TIMERFD_CREATE, clockMonotonic,
		syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if errno != 0 {
		return nil, os.NewSyscallError("timerfd_create", errno)
	}
	return &alarm{os.NewFile(descriptor, "timerfd"), arrivalsNs}, nil
}

// Fires as each request falls due, and returns when the last one has.
func (a *alarm) ring(startNs int64) error {
	defer a.file.Close()
	raw, err := a.file.SyscallConn()
	if err != nil {
		return err
	}
	// Setting the timer clears it, so it is never read.
	return raw.Read(func(descriptor uintptr) (done bool) {
		for nowNs := meter.Now() - startNs; len(a.arrivalsNs) != 0; a.arrivalsNs = a.arrivalsNs[1:] {
			if waitNs := a.arrivalsNs[0] - nowNs; waitNs > 0 {
				setting := struct{ interval, value syscall.Timespec }{value: syscall.NsecToTimespec(waitNs)}
				syscall.RawSyscall6(syscall.SYS_TIMERFD_SETTIME, descriptor, 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
				return false
			}
		}
		return true
	})
}

// Package outside gives memory outside the collected heap, for what the C++ workloads keep outside
// theirs. In Go's heap it would count as live data, and put off the next cycle.
package outside

import (
	"fmt"
	"syscall"
	"unsafe"
)

// Make returns zeroes that become resident as they are used, and are never freed. E must hold no
// pointer.
func Make[E any](length int) []E {
	if length == 0 {
		return nil
	}
	var element E
	memory, err := syscall.Mmap(-1, 0, length*int(unsafe.Sizeof(element)),
		syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
	if err != nil {
		panic(fmt.Sprintf("cannot map memory: %v", err))
	}
	// Zeroing a huge page would be a stall of tare's own making. A kernel without huge pages refuses
	// the advice, which is harmless.
	_ = syscall.Madvise(memory, syscall.MADV_NOHUGEPAGE)
	return unsafe.Slice((*E)(unsafe.Pointer(&memory[0])), length)
}

func Copy[E any](elements []E) []E {
	return append(Make[E](len(elements))[:0], elements...)
}

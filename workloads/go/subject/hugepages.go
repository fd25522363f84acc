package subject

import (
	"os"
	"runtime/debug"
	"syscall"
)

// Advises huge pages for the addresses that the heap will grow into, as tare's collectors do for
// theirs. Go leaves that to the machine's setting, and so gets none where that is "madvise". The
// advice is given through one large, temporary object, and outlasts it because Go never unmaps its
// heap.
func adviseHugePages(heapBytes uint64) {
	// A kernel without huge pages refuses, which is harmless.
	_ = syscall.Madvise(make([]byte, heapBytes), syscall.MADV_HUGEPAGE)
	debug.FreeOSMemory()
	// The object's pages are untouched, unless it began on a used page and so was zeroed. In case it
	// was, this resets the peak of resident memory.
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

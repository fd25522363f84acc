// The subject of the collector "go": the workloads, ported to Go. See docs/benchmarks.md.
//
// Each port makes the same objects as its C++ twin, with these exceptions:
//   - The tables of retained objects, and json's stack of pending values, are plain slices.
//   - Go packs pointer-free objects of under 16 bytes together. From 1.22 it adds a word of header
//     to an object of over 512 bytes that has pointers.
//   - Channels, timers and sockets are in Go's heap, and its stacks count towards GOGC.
//   - What Go allocates during a cycle counts as live. So its heap keeps changing size, it takes
//     some page faults in the timed region, and its live_bytes is higher.
//
// Go's figures are less exact than tare's own. Pauses before the last 256 cycles are within 5%.
// Time to safepoint comes from a histogram, from Go 1.22 on, and is within 13%. The gc_*_ns metrics
// are Go's estimates of wall time on a P, from 1.20 on, and gc_mutator_ns includes sweeping. Stalls
// are null for channels and server, because Go does not say when a worker has nothing to run.
package main

import (
	"os"

	"tare/channels"
	"tare/fragments"
	"tare/garbage"
	"tare/json"
	"tare/server"
	"tare/splay"
	"tare/subject"
	"tare/trees"
)

func main() {
	os.Exit(subject.Main(json.Definition, garbage.Definition, splay.Definition,
		trees.Definition, fragments.Definition, channels.Definition, server.Definition))
}

// The subject of the collector "go": the workloads, ported to Go. See docs/go.md.
package main

import (
	"os"

	"tare/channels"
	"tare/garbage"
	"tare/json"
	"tare/server"
	"tare/splay"
	"tare/subject"
	"tare/trees"
)

func main() {
	os.Exit(subject.Main(json.Definition, garbage.Definition, splay.Definition,
		trees.Definition, channels.Definition, server.Definition))
}

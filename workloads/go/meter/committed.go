package meter

import (
	"runtime"
	"runtime/metrics"
	"sort"
	"sync"
)

// The trace doesn't say how much memory the heap holds. So a finalizer reads that after a cycle, and
// then sets itself again. The runtime may run it only after every other cycle.

type committedReading struct{ atNs, bytes int64 }

type committedReadings []committedReading

// The first reading at or after that time, or else the last.
func (r committedReadings) after(ns int64) int64 {
	return r[sort.Search(len(r)-1, func(index int) bool { return r[index].atNs >= ns })].bytes
}

type committedLog struct {
	mutex    sync.Mutex // Guards the rest.
	classes  []metrics.Sample
	readings committedReadings
}

func (l *committedLog) start() {
	for _, class := range []string{"objects", "unused", "free"} {
		l.classes = append(l.classes, metrics.Sample{Name: "/memory/classes/heap/" + class + ":bytes"})
	}
	l.read()
	// With a pointer in it, the object shares its block with no other.
	runtime.SetFinalizer(new(*byte), l.finalize)
}

func (l *committedLog) finalize(sentinel **byte) {
	l.read()
	runtime.SetFinalizer(sentinel, l.finalize)
}

func (l *committedLog) read() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	metrics.Read(l.classes)
	reading := committedReading{atNs: Now()}
	for _, class := range l.classes {
		reading.bytes += int64(class.Value.Uint64())
	}
	l.readings = append(l.readings, reading)
}

func (l *committedLog) stop() committedReadings {
	l.read()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.readings
}

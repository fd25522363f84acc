package json

import (
	"tare/meter"
	"tare/random"
	"tare/workload"
)

// What a document holds, whatever its whitespace and escapes.
type summary struct {
	values          uint64 // Containers and scalars, but not keys.
	objects, arrays uint64
	strings         uint64 // Not keys.
	stringBytes     uint64 // The size of those strings, as UTF-8.
	checksum        uint64 // Of every token, in order.
	keys            uint64
	treeBytes       uint64 // Its objects in the heap: whole words, and at least two each.
	mostPending     uint64 // How many values and keys ever wait for their containers.
}

func (s summary) addChecks(trial *meter.Trial) {
	trial.AddCheck("values", s.values)
	trial.AddCheck("objects", s.objects)
	trial.AddCheck("arrays", s.arrays)
	trial.AddCheck("strings", s.strings)
	trial.AddCheck("string_bytes", s.stringBytes)
	trial.AddCheck("checksum", s.checksum)
}

// Summarises the text without building a tree.
func summarise(text []byte) (s summary, fault *syntaxError) {
	defer func() {
		if thrown := recover(); thrown != nil {
			if fault, _ = thrown.(*syntaxError); fault == nil {
				panic(thrown)
			}
		}
	}()
	var r reader
	var pending uint64
	for r.start(text); r.next() != kindEnd; {
		s.checksum = random.Fold(s.checksum, uint64(r.kind))
		switch r.kind {
		case kindArray:
			s.arrays++ // It counts as a value when it closes.
		case kindObject:
			s.objects++
		default:
			pending++
			s.mostPending = workload.Max(s.mostPending, pending)
			if r.kind == kindClose {
				pending -= uint64(r.children)
			}
			s.addObject(&r)
		}
	}
	return s, nil
}

// Counts the token that r has just read, which would be an object of the tree.
func (s *summary) addObject(r *reader) {
	if r.kind == kindKey {
		s.keys++
	} else {
		s.values++
	}
	var wordsAfterHead uint64
	switch {
	case r.kind == kindClose:
		wordsAfterHead = uint64(r.children)
	case r.kind == kindInteger:
		s.checksum = random.Fold(s.checksum, uint64(r.integer))
	case hasText(r.kind):
		text := r.tokenText()
		wordsAfterHead = workload.DivideUp(uint64(len(text)), workload.WordBytes)
		s.checksum = random.Fold(s.checksum, uint64(len(text)))
		for _, character := range text {
			s.checksum = random.Fold(s.checksum, uint64(character))
		}
		if r.kind == kindString {
			s.strings++
			s.stringBytes += uint64(len(text))
		}
	}
	s.treeBytes += (1 + workload.Max(1, wordsAfterHead)) * workload.WordBytes
}

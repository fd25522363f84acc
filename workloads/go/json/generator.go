package json

import (
	"strconv"

	"tare/outside"
	"tare/random"
	"tare/workload"
)

const (
	meanEntryBytes = 146
	deepestFolder  = 15
)

// Writes the same tree of files and folders as workloads/json/generator.cc.
type generator struct {
	random.Random
	out []byte
}

func generateDocument(seed, bytes uint64) []byte {
	entries := workload.Max(1, bytes/meanEntryBytes)
	g := generator{random.New(seed, 0), outside.Make[byte](int(2 * entries * meanEntryBytes))[:0]}
	g.put(`{"tree":`)
	g.putEntry(uint32(entries-1), 1)
	g.put(`,"username":"tare"}`)
	return g.out
}

// Writes an entry, and descendants more below it.
func (g *generator) putEntry(descendants uint32, depth int) {
	g.put(`{"name":"`)
	g.putName(descendants != 0)
	g.put(`","kids":[`)
	for left := descendants; left > 0; {
		var below uint32
		if depth < deepestFolder && g.Below(8) == 0 {
			below = g.Below(left)
		}
		g.putEntry(below, depth+1)
		if left -= below + 1; left > 0 {
			g.put(",")
		}
	}
	g.putInteger(`],"cl_weight":0.`, g.Next()>>11)
	g.putInteger(`,"touches":`, uint64(1+descendants+g.Below(16)))
	first := 1_200_000_000 + uint64(g.Below(100_000_000))
	span := uint64(g.Below(20_000_000))
	g.putInteger(`,"min_t":`, first)
	g.putInteger(`,"max_t":`, first+span)
	g.putInteger(`,"mean_t":`, first+span/2)
	g.put("}")
}

func (g *generator) putName(isFolder bool) {
	lengths := uint32(32)
	if isFolder {
		lengths = 8
	}
	for left := 3 + g.Below(lengths); left > 0; left-- {
		g.out = append(g.out, byte('a'+g.Below(26)))
	}
	if g.Below(64) == 0 {
		g.put(`\u00e9 \"\ud83d\ude00\"`)
	}
	if !isFolder {
		g.put([...]string{".go", "_test.go", ".c", ".html"}[g.Below(4)])
	}
}

func (g *generator) put(text string) { g.out = append(g.out, text...) }

func (g *generator) putInteger(before string, value uint64) {
	g.out = strconv.AppendUint(append(g.out, before...), value, 10)
}

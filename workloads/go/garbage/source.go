package garbage

import (
	"strconv"

	"tare/random"
	"tare/workload"
)

// A generated file, and what its tree must be like. The generator works those figures out as it
// writes, with no parser.
type source struct {
	text               []byte // Ends with a zero byte.
	digest             uint64
	objects, bytes     uint64 // How many nodes, texts and arrays it has, and their size.
	firstFunctionBytes uint64
}

// Each method writes one construct and returns its digest. Go evaluates the calls among a
// function's arguments from left to right.
type generator struct {
	source
	random random.Random
}

func generateSource(numbers random.Random) source {
	g := generator{random: numbers}
	leastBytes := uint64(g.between(2_000, 12_000))
	var contents uint64
	count := 0
	for ; g.bytes < leastBytes; count++ {
		contents = random.Fold(contents, g.function())
		if count == 0 {
			g.firstFunctionBytes = g.bytes
		}
	}
	g.digest = g.list(kindFile, 0, contents, count)
	g.write("\x00")
	return g.source
}

func (g *generator) function() uint64 {
	return g.branch(kindFunction, g.here(), 0,
		g.word(kindComment, "#", g.between(40, 600), "\n"), g.nameAfter("fn "), g.block(2))
}

func (g *generator) block(depth int) uint64 {
	begin := g.write("{")
	count := g.between(1, 3)
	var contents uint64
	for index := 0; index < count; index++ {
		contents = random.Fold(contents, g.statement(depth))
	}
	g.write("}")
	return g.list(kindBlock, begin, contents, count)
}

func (g *generator) statement(depth int) uint64 {
	begin := g.here()
	switch g.choose(depth, 6) {
	case 0:
		return g.branch(kindReturn, begin, 0, g.expressionBetween("return ", ";"))
	case 4:
		return g.branch(kindWhile, begin, 0, g.expressionBetween("while ", ""), g.block(depth-1))
	case 5:
		condition, body := g.expressionBetween("if ", ""), g.block(depth-1)
		g.write("else")
		return g.branch(kindIf, begin, 0, condition, body, g.block(depth-1))
	}
	return g.branch(kindLet, begin, 0, g.nameAfter("let "), g.expressionBetween("=", ";"))
}

func (g *generator) expression(depth int) uint64 {
	switch g.choose(depth, 7) {
	case 0:
		value := uint64(g.random.Below(100_000))
		return g.node(kindNumber, g.write(strconv.FormatUint(value, 10)), 0, nodeBytes, value)
	case 1:
		return g.word(kindString, `"`, g.between(4, 160), `"`)
	case 2, 3:
		return g.nameAfter("")
	case 4:
		return g.call(depth - 1)
	}
	return g.binary(depth - 1)
}

// At depth 0 only the first four choices are allowed, as they don't recurse.
func (g *generator) choose(depth int, choices uint32) uint32 {
	if depth == 0 {
		choices = 4
	}
	return g.random.Below(choices)
}

func (g *generator) binary(depth int) uint64 {
	begin := g.write("(")
	left := g.expression(depth)
	sign := "+-*/<>&|"[g.random.Below(8)]
	g.text = append(g.text, sign)
	right := g.expression(depth)
	g.write(")")
	return g.branch(kindBinary, begin, uint64(sign), left, right)
}

func (g *generator) call(depth int) uint64 {
	begin := g.here()
	contents := random.Fold(0, g.nameAfter(""))
	g.write("(")
	count := g.between(0, 4)
	for index := 0; index < count; index++ {
		if index > 0 {
			g.write(",")
		}
		contents = random.Fold(contents, g.expression(depth))
	}
	g.write(")")
	return g.list(kindCall, begin, contents, count)
}

func (g *generator) expressionBetween(before, after string) uint64 {
	g.write(before)
	digest := g.expression(2)
	g.write(after)
	return digest
}

func (g *generator) nameAfter(before string) uint64 {
	g.write(before)
	return g.word(kindName, "", g.between(1, 12), "")
}

func (g *generator) word(kind kind, opener string, size int, closer string) uint64 {
	begin := g.write(opener)
	for index := 0; index < size; index++ {
		g.text = append(g.text, byte('a'+g.random.Below(26)))
	}
	contents := digestText(g.text[len(g.text)-size:])
	g.write(closer)
	g.countObject(workload.WordBytes + size)
	return g.node(kind, begin, contents, wordBytes, 0)
}

func (g *generator) branch(kind kind, begin uint32, value uint64, children ...uint64) uint64 {
	var contents uint64
	for _, child := range children {
		contents = random.Fold(contents, child)
	}
	return g.node(kind, begin, contents, nodeBytes+len(children)*workload.WordBytes, value)
}

func (g *generator) list(kind kind, begin uint32, contents uint64, count int) uint64 {
	g.countObject((1 + count) * workload.WordBytes)
	return g.node(kind, begin, contents, listBytes, 0)
}

func (g *generator) node(kind kind, begin uint32, contents uint64, bytes int, value uint64) uint64 {
	g.countObject(bytes)
	return digestNode(contents, node{kind: kind, begin: begin, end: g.here(), value: value})
}

func (g *generator) countObject(bytes int) {
	g.objects++
	g.bytes += uint64(bytes)
}

// Returns where the text starts.
func (g *generator) write(text string) uint32 {
	begin := g.here()
	g.text = append(g.text, text...)
	return begin
}

func (g *generator) here() uint32 { return uint32(len(g.text)) }

func (g *generator) between(least, most int) int {
	return least + int(g.random.Below(uint32(most-least+1)))
}

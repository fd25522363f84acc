package json

import (
	"strconv"
	"unsafe"

	"tare/inline"
	"tare/meter"
)

// Every value and every key is an object of its own, as in workloads/json/values.h. Its head's tag
// is its kind. A container's elements are its values, or its keys and values in turn.
type value = inline.Head

type integer struct {
	head  value
	value int64
}

const firstPendingSlots = 8

// Finished values wait on a stack in the heap until their container closes. Only then is the
// container made, at its exact size. The stack doubles as needed, and is garbage once the document
// is parsed.
type treeBuilder struct {
	reader
	clock *meter.Clock
}

// The text must be valid.
func (b *treeBuilder) parse(text []byte) *value {
	b.start(text)
	pending := newPending(firstPendingSlots)[:0]
	for {
		of := b.next()
		b.clock.Step(stepsPerPiece)
		if of == kindEnd {
			return pending[0]
		}
		if of == kindArray || of == kindObject {
			continue
		}
		if len(pending) == cap(pending) {
			larger := newPending(2 * len(pending))[:len(pending)]
			copyInPieces(b.clock, larger, pending)
			pending = larger
		}
		var made *value
		switch of {
		case kindClose:
			made = inline.NewPointers(b.closed, b.children)
			first := len(pending) - b.children
			copyInPieces(b.clock, inline.Elements[*value](made), pending[first:])
			pending = pending[:first]
		case kindNumber, kindString, kindKey:
			text := b.tokenText()
			made = inline.NewBytes(of, len(text))
			copyInPieces(b.clock, inline.Elements[byte](made), text)
		case kindInteger:
			made = &(&integer{inline.MakeHead(of, 0), b.integer}).head
		default:
			made = new(value)
			*made = inline.MakeHead(of, 0)
		}
		pending = append(pending, made)
	}
}

// If this were inlined, the first slice would be on the goroutine's stack, and not in the heap.
//
//go:noinline
func newPending(slots int) []*value { return make([]*value, slots) }

func copyInPieces[E any](clock *meter.Clock, to, from []E) {
	var element E
	for piece := pieceBytes / int(unsafe.Sizeof(element)); len(from) > piece; clock.Tick() {
		copy(to, from[:piece])
		to, from = to[piece:], from[piece:]
	}
	copy(to, from)
}

// Appends the text of a tree, with no whitespace. It recurses, at most maxDepth deep.
func appendTree(out []byte, tree *value, clock *meter.Clock) []byte {
	clock.Step(stepsPerPiece)
	switch tree.Tag() {
	case kindArray:
		out = append(out, '[')
		for index, child := range inline.Elements[*value](tree) {
			if index != 0 {
				out = append(out, ',')
			}
			out = appendTree(out, child, clock)
		}
		return append(out, ']')
	case kindObject:
		out = append(out, '{')
		for index, child := range inline.Elements[*value](tree) {
			if index != 0 {
				out = append(out, ",:"[index&1])
			}
			out = appendTree(out, child, clock)
		}
		return append(out, '}')
	case kindString, kindKey:
		return append(appendText(append(out, '"'), tree, clock), '"')
	case kindNumber:
		return appendText(out, tree, clock)
	case kindInteger:
		return strconv.AppendInt(out, (*integer)(unsafe.Pointer(tree)).value, 10)
	}
	return append(out, [...]string{kindNull: "null", kindFalse: "false", kindTrue: "true"}[tree.Tag()]...)
}

func appendText(out []byte, of *value, clock *meter.Clock) []byte {
	text := inline.Elements[byte](of)
	for ; len(text) > pieceBytes; clock.Tick() {
		out, text = appendEscaped(out, text[:pieceBytes]), text[pieceBytes:]
	}
	return appendEscaped(out, text)
}

package garbage

import (
	"unsafe"

	"tare/inline"
	"tare/random"
)

// The language and its trees are those of workloads/garbage/syntax.h, byte for byte.

type kind uint32

const (
	kindNumber kind = iota + 1 // A bare node.
	kindName                   // A word,
	kindString
	kindComment
	kindReturn // A branch of one,
	kindLet    // of two,
	kindWhile
	kindBinary
	kindIf // and of three.
	kindFunction
	kindCall // A list. Only a call has a head, the name.
	kindBlock
	kindFile
)

// The start of every node. A pointer to it keeps the whole node alive, and is half the size of an
// interface value.
type node struct {
	kind       kind
	stamp      uint32 // Tells this tree from others of the same source.
	begin, end uint32 // Its bytes in the source.
	value      uint64 // A number's, or an operator's character.
}

type word struct {
	node
	text *inline.Head // Of bytes.
}

type branch[Children [1]*node | [2]*node | [3]*node] struct {
	node
	children Children
}

type list struct {
	node
	head  *node
	items *inline.Head // Of nodes.
}

const (
	nodeBytes = int(unsafe.Sizeof(node{}))
	wordBytes = int(unsafe.Sizeof(word{}))
	listBytes = int(unsafe.Sizeof(list{}))
)

// Returns the object that n starts.
func as[T any](n *node) *T { return (*T)(unsafe.Pointer(n)) }

// A node's digest is that of its contents (its text, or its children's digests in order, folded
// into 0) with its own fields folded in.
func digestNode(contents uint64, n node) uint64 {
	place := uint64(n.begin)<<32 | uint64(n.end)
	return random.Fold(random.Fold(contents, place), n.value<<8|uint64(n.kind))
}

func digestText(text []byte) uint64 {
	digest := uint64(len(text))
	for _, letter := range text {
		digest = digest*33 + uint64(letter)
	}
	return digest
}

// A node without the given stamp digests as 0, so the result then differs from the source's digest.
func digestTree(n *node, stamp uint32) uint64 {
	if n == nil || n.stamp != stamp {
		return 0
	}
	var contents uint64
	add := func(children ...*node) {
		for _, child := range children {
			contents = random.Fold(contents, digestTree(child, stamp))
		}
	}
	switch n.kind {
	case kindName, kindString, kindComment:
		contents = digestText(inline.Elements[byte](as[word](n).text))
	case kindReturn:
		add(as[branch[[1]*node]](n).children[:]...)
	case kindLet, kindWhile, kindBinary:
		add(as[branch[[2]*node]](n).children[:]...)
	case kindIf, kindFunction:
		add(as[branch[[3]*node]](n).children[:]...)
	case kindCall, kindBlock, kindFile:
		if n.kind == kindCall {
			add(as[list](n).head)
		}
		add(inline.Elements[*node](as[list](n).items)...)
	}
	return digestNode(contents, *n)
}

package splay

import "unsafe"

// What each node carries: a binary tree of depth 5, each of whose 32 leaves holds ten integers and
// a string that names the key.

const (
	payloadDepth = 5
	labelPattern = "String for key ................ in leaf node"
	lastDigit    = len("String for key ................") - 1
)

// At depth 1, both children are in fact a leaf.
type branch struct{ left, right *branch }

type leaf struct {
	numbers *numbers
	text    *label
}

// Each array starts with its length, as in C++.
type numbers struct {
	length uint64
	values [10]int32
}

type label struct {
	length  uint64
	letters [len(labelPattern)]byte
}

var firstNumbers = numbers{10, [...]int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}

const (
	leaves         = 1 << payloadDepth
	payloadObjects = (leaves - 1) + 3*leaves
	payloadBytes   = (leaves-1)*uint64(unsafe.Sizeof(branch{})) +
		leaves*uint64(unsafe.Sizeof(leaf{})+unsafe.Sizeof(numbers{})+8+uintptr(len(labelPattern)))
)

func labelOf(key uint64) label {
	made := label{length: uint64(len(labelPattern))}
	copy(made.letters[:], labelPattern)
	for digit := 0; digit < 16; digit++ {
		made.letters[lastDigit-digit] = "0123456789abcdef"[key>>(4*digit)&0xf]
	}
	return made
}

// Children are made before their parent.
func newPayload(text *label, depth int) *branch {
	if depth == 0 {
		ownNumbers, ownText := firstNumbers, *text
		return (*branch)(unsafe.Pointer(&leaf{&ownNumbers, &ownText}))
	}
	left, right := newPayload(text, depth-1), newPayload(text, depth-1)
	return &branch{left, right}
}

func (b *branch) isPayload(text *label, depth int) bool {
	if b == nil {
		return false
	}
	if depth == 0 {
		l := (*leaf)(unsafe.Pointer(b))
		return l.numbers != nil && *l.numbers == firstNumbers && l.text != nil && *l.text == *text
	}
	return b.left.isPayload(text, depth-1) && b.right.isPayload(text, depth-1)
}

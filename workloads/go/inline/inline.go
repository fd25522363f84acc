// Package inline makes heap objects that are one word of head and then their elements, as the C++
// workloads' arrays are. With slices and strings, Go would need a second object for some of them
// and up to two more words for the rest, and so would have more to allocate and to mark.
package inline

import "unsafe"

// Head is an object's first word: a bit that is always set, a tag, and the number of elements.
//
// In an object of pointers, the collector reads the head as a pointer too. The set bit puts it
// outside any address space, and the collector ignores pointers to memory that it doesn't manage.
type Head uint64

const (
	notAnAddress = 1 << 63
	wordBytes    = 8
)

// This compiles only where a pointer is as wide as a head.
var _ [wordBytes]byte = [unsafe.Sizeof(uintptr(0))]byte{}

func MakeHead(tag uint8, length int) Head {
	return notAnAddress | Head(tag)<<32 | Head(uint32(length))
}

func (h Head) Tag() uint8 { return uint8(h >> 32) }
func (h Head) Len() int   { return int(uint32(h)) }

// NewWords returns an object of zeroes, which the collector never scans.
func NewWords(length int) *Head {
	head := &make([]Head, 1+length)[0]
	*head = MakeHead(0, length)
	return head
}

// NewBytes is like NewWords, for elements that are bytes.
func NewBytes(tag uint8, length int) *Head {
	head := &make([]Head, 1+(length+wordBytes-1)/wordBytes)[0]
	*head = MakeHead(tag, length)
	return head
}

// NewText returns an object of bytes that holds a copy of text.
func NewText(tag uint8, text []byte) *Head {
	head := NewBytes(tag, len(text))
	copy(Elements[byte](head), text)
	return head
}

// NewPointers returns an object of nil pointers.
func NewPointers(tag uint8, length int) *Head {
	head := (*Head)(unsafe.Pointer(&make([]unsafe.Pointer, 1+length)[0]))
	*head = MakeHead(tag, length)
	return head
}

// Elements returns what follows head. E must suit the function that made the object.
func Elements[E any](head *Head) []E {
	if head.Len() == 0 {
		return nil // A pointer past the end would point to the next object.
	}
	return unsafe.Slice((*E)(unsafe.Add(unsafe.Pointer(head), wordBytes)), head.Len())
}

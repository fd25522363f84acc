package server

import "unsafe"

const (
	fieldsPerRecord = 16
	wordsPerField   = 6
	recordObjects   = 1 + 2*fieldsPerRecord
	recordBytes     = uint64(unsafe.Sizeof(record{}) + fieldsPerRecord*(unsafe.Sizeof(field{})+unsafe.Sizeof(text{})))
)

type text [wordsPerField]uint64

type field struct {
	next *field
	text *text
}

// An entry of the cache, or a response.
type record struct {
	fields *field
	key    uint32
	hit    uint32 // In a response, 1 if the entry was cached.
}

// Has the same form in the heap and on a socket.
type request struct{ number, key uint32 }

// A response in one piece, as it is on a socket.
type reply struct {
	key, hit uint32
	texts    [fieldsPerRecord]text
}

// Allocates the fields from last to first, each after its text, and then the record.
func newRecord(content *reply) *record {
	var fields *field
	for index := fieldsPerRecord - 1; index >= 0; index-- {
		words := new(text)
		*words = content.texts[index]
		fields = &field{fields, words}
	}
	return &record{fields, content.key, content.hit}
}

func (r *record) flatten(into *reply) {
	into.key, into.hit = r.key, r.hit
	next := r.fields
	for index := range into.texts {
		into.texts[index] = *next.text
		next = next.next
	}
}

func (r *reply) words() *[fieldsPerRecord * wordsPerField]uint64 {
	return (*[fieldsPerRecord * wordsPerField]uint64)(unsafe.Pointer(&r.texts))
}

func bytesOf[Message request | reply](message *Message) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(message)), unsafe.Sizeof(*message))
}

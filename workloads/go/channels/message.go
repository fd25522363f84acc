package channels

import (
	"unsafe"

	"tare/inline"
	"tare/random"
)

// A source makes a message with a payload. Each relay wraps the message that it receives in
// another.
type message struct {
	inner   *message
	payload *inline.Head // Of words, which count up from the first value.
	value   uint64       // The first word of the payload, or inner's value, mixed.
	number  uint32       // Unique among all the messages of the run.
}

const (
	messageBytes     = uint64(unsafe.Sizeof(message{}))
	mostPayloadWords = 8
)

func firstValue(seed uint64, number uint32) uint64 {
	numbers := random.New(seed, uint64(number))
	return numbers.Next()
}

func payloadWords(first uint64) int { return 1 + int(first%mostPayloadWords) }

func newMessage(seed uint64, number uint32) *message {
	first := firstValue(seed, number)
	payload := inline.NewWords(payloadWords(first))
	words := inline.Elements[uint64](payload)
	for index := range words {
		words[index] = first + uint64(index)
	}
	return &message{payload: payload, value: first, number: number}
}

func (m *message) wrapped() *message {
	return &message{inner: m, value: random.Mix(m.value), number: m.number}
}

// Returns the sum of the values of the message and all that it wraps, and of the payload. If a
// message was overwritten it returns 0, which spoils the checksum.
func (m *message) digest() uint64 {
	sum := m.value
	for ; m.inner != nil; m = m.inner {
		if m.value != random.Mix(m.inner.value) {
			return 0
		}
		sum += m.inner.value
	}
	for _, word := range inline.Elements[uint64](m.payload) {
		sum += word
	}
	return sum
}

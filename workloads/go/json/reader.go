package json

import (
	"bytes"
	"fmt"
	"math"
)

// What a reader panics with. summarise recovers it, and nothing else reads unchecked text.
type syntaxError struct {
	offset     int
	cause, fix string
}

type expectation uint8

const (
	expectValue expectation = iota
	expectFirstItem
	expectSeparator
)

// A strict RFC 8259 parser that yields one token at a time, as workloads/json/reader.h does.
type reader struct {
	token
	text      []byte
	at        int
	expect    expectation
	open      []openContainer
	unescaped []byte
}

type openContainer struct {
	kind     kind
	children uint32
}

func (r *reader) start(text []byte) {
	r.text, r.at, r.expect, r.open = text, 0, expectValue, r.open[:0]
}

// Reads a token, and returns its kind.
func (r *reader) next() kind {
	r.skipWhitespace()
	switch {
	case r.expect == expectValue:
		r.readValue()
	case len(r.open) != 0:
		r.readItemOrClose()
	case r.at == len(r.text):
		r.kind = kindEnd
	default:
		r.unexpected("the end of the document",
			"a file holds one value: join JSON lines into an array with jq -s . FILE")
	}
	return r.kind
}

// The text of a number, or of a string or key after unescaping. It is valid until the next token.
func (r *reader) tokenText() []byte {
	if r.escaped {
		return r.unescaped
	}
	return r.text[r.begin:r.end]
}

// The next byte, or -1 at the end.
func (r *reader) peek() int {
	if uint(r.at) < uint(len(r.text)) {
		return int(r.text[r.at])
	}
	return -1
}

func (r *reader) take(wanted byte) bool {
	if r.peek() != int(wanted) {
		return false
	}
	r.at++
	return true
}

func (r *reader) skipWhitespace() {
	for ; r.at < len(r.text); r.at++ {
		if next := r.text[r.at]; next > ' ' || (next != ' ' && next != '\n' && next != '\r' && next != '\t') {
			return
		}
	}
}

func (r *reader) unexpected(wanted, fix string) {
	next := r.peek()
	found := fmt.Sprintf("byte 0x%02x", next)
	if next < 0 {
		found = "the end of the file"
	} else if next >= ' ' && next < 127 {
		found = fmt.Sprintf("'%c'", next)
	}
	if next == '/' {
		fix = "JSON has no comments: remove them"
	}
	panic(&syntaxError{r.at, fmt.Sprintf("expected %s, but found %s", wanted, found), fix})
}

func (r *reader) readItemOrClose() {
	container := &r.open[len(r.open)-1]
	closer := byte(']')
	if container.kind == kindObject {
		closer = '}'
	}
	if r.take(closer) {
		r.kind, r.closed, r.children = kindClose, container.kind, int(container.children)
		r.open = r.open[:len(r.open)-1]
		r.expect = expectSeparator
		return
	}
	if r.expect == expectSeparator {
		if !r.take(',') {
			r.unexpected(fmt.Sprintf("',' or '%c'", closer), "")
		}
		r.skipWhitespace()
		if r.peek() == int(closer) {
			r.unexpected("another item after ','", "remove the trailing comma")
		}
	}
	if container.kind == kindArray {
		container.children++
		r.readValue()
		return
	}
	container.children += 2
	if r.peek() != '"' {
		r.unexpected("a key in double quotes", "")
	}
	r.readString(kindKey)
	r.skipWhitespace()
	if !r.take(':') {
		r.unexpected("':'", "")
	}
	r.expect = expectValue
}

func (r *reader) readValue() {
	r.expect = expectSeparator
	switch next := r.peek(); {
	case next == '"':
		r.readString(kindString)
	case next == '-' || (next >= '0' && next <= '9'):
		r.readNumber()
	case next == '{':
		r.openContainer(kindObject)
	case next == '[':
		r.openContainer(kindArray)
	case next == 't':
		r.readLiteral("true", kindTrue)
	case next == 'f':
		r.readLiteral("false", kindFalse)
	case next == 'n':
		r.readLiteral("null", kindNull)
	case bytes.HasPrefix(r.text[r.at:], []byte("NaN")) || bytes.HasPrefix(r.text[r.at:], []byte("Infinity")):
		r.unexpected("a value", "JSON has no NaN or Infinity: write null")
	default:
		r.unexpected("a value", "")
	}
}

func (r *reader) openContainer(of kind) {
	if len(r.open) == maxDepth {
		panic(&syntaxError{r.at, fmt.Sprintf("nesting is deeper than the limit of %d", maxDepth), ""})
	}
	r.at++
	r.open = append(r.open, openContainer{kind: of})
	r.kind, r.expect = of, expectFirstItem
}

func (r *reader) readLiteral(word string, of kind) {
	for index := 0; index < len(word); index++ {
		if !r.take(word[index]) {
			r.unexpected("the rest of '"+word+"'", "")
		}
	}
	r.kind = of
}

// Reads a run of digits and returns its value, which is exact if there are fewer than 20.
func (r *reader) readDigits(wanted string) (value uint64) {
	text, at := r.text, r.at
	for ; uint(at) < uint(len(text)) && text[at]-'0' <= 9; at++ {
		value = value*10 + uint64(text[at]-'0')
	}
	if at == r.at {
		r.unexpected(wanted, "")
	}
	r.at = at
	return value
}

func (r *reader) readNumber() {
	const mostIntegerDigits = 19
	r.begin = r.at
	negative := r.take('-')
	firstDigit := r.at
	magnitude := r.readDigits("a digit after '-'")
	if r.text[firstDigit] == '0' && r.at > firstDigit+1 {
		panic(&syntaxError{firstDigit, "a number has a leading zero", ""})
	}
	integerEnd := r.at
	if r.take('.') {
		r.readDigits("a digit after '.'")
	}
	if r.take('e') || r.take('E') {
		_ = r.take('+') || r.take('-')
		r.readDigits("a digit in the exponent")
	}
	r.kind, r.end, r.escaped = kindNumber, r.at, false
	switch {
	case r.at != integerEnd || r.at-firstDigit > mostIntegerDigits:
	case !negative && magnitude <= math.MaxInt64:
		r.kind, r.integer = kindInteger, int64(magnitude)
	case negative && magnitude != 0 && magnitude <= -math.MinInt64:
		r.kind, r.integer = kindInteger, int64(-magnitude)
	}
}

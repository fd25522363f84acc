package json

import (
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The token of a string with no escape points into the text, with no copy.
func (r *reader) readString(of kind) {
	text, quote := r.text, r.at
	at, uncopied := quote+1, quote+1
	r.unescaped = r.unescaped[:0]
	for {
		for uint(at) < uint(len(text)) && isPlain[text[at]] {
			at++
		}
		switch {
		case at == len(text):
			panic(&syntaxError{quote, "the file ends inside the string that starts here", ""})
		case text[at] == '"':
			r.kind, r.begin, r.end, r.at = of, uncopied, at, at+1
			if r.escaped = len(r.unescaped) != 0; r.escaped {
				r.unescaped = append(r.unescaped, text[uncopied:at]...)
			}
			return
		case text[at] == '\\':
			r.unescaped = append(r.unescaped, text[uncopied:at]...)
			r.at = at
			r.readEscape()
			at, uncopied = r.at, r.at
		case text[at] >= utf8.RuneSelf:
			_, size := utf8.DecodeRune(text[at:])
			if size == 1 {
				panic(&syntaxError{at, fmt.Sprintf("invalid UTF-8, starting with byte 0x%02x", text[at]),
					"convert the file to UTF-8, as with iconv -f WINDOWS-1252 -t UTF-8 FILE"})
			}
			at += size
		default:
			panic(&syntaxError{at, fmt.Sprintf("a string holds the control character 0x%02x", text[at]),
				`close the string, or write the character as an escape such as \n`})
		}
	}
}

// A solidus is last, as it may be escaped but needn't be.
const (
	escapeLetters  = `"\bfnrt/`
	escapeMeanings = "\"\\\b\f\n\r\t/"
)

func (r *reader) readEscape() {
	backslash := r.at
	r.at++
	if !r.take('u') {
		index := strings.IndexByte(escapeLetters, byte(r.peek()))
		if index < 0 {
			r.unexpected(`one of "\/bfnrtu after '\'`, `write a backslash as \\`)
		}
		r.at++
		r.unescaped = append(r.unescaped, escapeMeanings[index])
		return
	}
	code := r.readCodeUnit()
	if high := code; utf16.IsSurrogate(high) {
		var low rune
		if high < 0xdc00 && r.take('\\') && r.take('u') {
			low = r.readCodeUnit()
		}
		if code = utf16.DecodeRune(high, low); code == utf8.RuneError {
			panic(&syntaxError{backslash, fmt.Sprintf(`\u%04x is half of a surrogate pair`, high),
				`add the other half, or write \ufffd`})
		}
	}
	r.unescaped = utf8.AppendRune(r.unescaped, code)
}

func (r *reader) readCodeUnit() (unit rune) {
	for end := r.at + 4; r.at < end; r.at++ {
		switch next := rune(r.peek()); {
		case next >= '0' && next <= '9':
			unit = unit<<4 | (next - '0')
		case next|0x20 >= 'a' && next|0x20 <= 'f':
			unit = unit<<4 | (next | 0x20 - 'a' + 10)
		default:
			r.unexpected(`four hexadecimal digits after \u`, "")
		}
	}
	return unit
}

// Appends the contents of a string, or any piece of them. It escapes only what it must, in the
// shortest way, so that a document never grows.
func appendEscaped(out, text []byte) []byte {
	const hexDigits = "0123456789abcdef"
	written := 0
	for at, character := range text {
		if isPlain[character] || character >= utf8.RuneSelf {
			continue
		}
		out = append(out, text[written:at]...)
		written = at + 1
		if index := strings.IndexByte(escapeMeanings, character); index >= 0 {
			out = append(out, '\\', escapeLetters[index])
		} else {
			out = append(out, '\\', 'u', '0', '0', hexDigits[character>>4], hexDigits[character&0xf])
		}
	}
	return append(out, text[written:]...)
}

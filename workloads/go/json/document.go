package json

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"tare/outside"
	"tare/workload"
)

const maxDocumentBytes = 256 * workload.MiB

// Valid JSON, with no byte-order mark.
type document struct {
	text []byte
	summary
}

// An error gives a fault's place as file:line:column. Columns count characters.
func readDocument(path string) (document, error) {
	text, err := readFile(path)
	if err != nil {
		return document{}, err
	}
	text = bytes.TrimPrefix(text, []byte("\xef\xbb\xbf"))
	var contents summary
	fault := otherFormat(text)
	if fault == nil {
		contents, fault = summarise(text)
	}
	if fault != nil {
		return document{}, &workload.UsageError{
			Cause: fmt.Sprintf("%s:%s: %s", path, placeOf(text, fault.offset), fault.cause), Fix: fault.fix}
	}
	return document{text, contents}, nil
}

func readFile(path string) ([]byte, error) {
	cannotRead := func(err error) error {
		return &workload.UsageError{Cause: fmt.Sprintf("%s: cannot read: %v", path, errors.Unwrap(err))}
	}
	tooLarge := &workload.UsageError{
		Cause: fmt.Sprintf("%s: larger than the limit of %s", path, workload.FormatBytes(maxDocumentBytes))}
	file, err := os.Open(path)
	if err != nil {
		return nil, cannotRead(err)
	}
	defer file.Close()
	if status, err := file.Stat(); err == nil && status.Size() > maxDocumentBytes {
		return nil, tooLarge
	}
	text := outside.Make[byte](maxDocumentBytes + 1)
	size, err := io.ReadFull(file, text)
	if err == nil {
		return nil, tooLarge
	}
	if err != io.EOF && err != io.ErrUnexpectedEOF {
		return nil, cannotRead(err)
	}
	return text[:size], nil
}

func placeOf(text []byte, offset int) string {
	line, column := 1, 1
	for at, character := range text[:offset] {
		if character == '\n' || (character == '\r' && !bytes.HasPrefix(text[at+1:], []byte("\n"))) {
			line, column = line+1, 1
		} else if utf8.RuneStart(character) {
			column++
		}
	}
	return fmt.Sprintf("%d:%d", line, column)
}

func otherFormat(text []byte) *syntaxError {
	start := string(text[:workload.Min(4, len(text))])
	if start == "" {
		return &syntaxError{0, "the file is empty", "give a JSON document, or leave out --input for a generated one"}
	}
	if strings.HasPrefix(start, "\x1f\x8b") {
		return &syntaxError{0, "the file is compressed with gzip", "unpack it: gzip -dc < FILE > unpacked.json"}
	}
	if encoding := wideEncodingOf(start); encoding != "" {
		return &syntaxError{0, fmt.Sprintf("the file is %s, but JSON is UTF-8", encoding),
			fmt.Sprintf("convert it: iconv -f %s -t UTF-8 FILE > utf8.json", encoding)}
	}
	return nil
}

// The name that iconv gives the encoding of a text's first four bytes, if it is UTF-16 or UTF-32.
// A document starts with an ASCII character, so without a byte-order mark the zero bytes tell.
func wideEncodingOf(start string) string {
	if start == "\xff\xfe\x00\x00" || start == "\x00\x00\xfe\xff" {
		return "UTF-32"
	}
	if strings.HasPrefix(start, "\xff\xfe") || strings.HasPrefix(start, "\xfe\xff") {
		return "UTF-16"
	}
	zeroes := bytes.Repeat([]byte("x"), len(start))
	for index := range zeroes {
		if start[index] == 0 {
			zeroes[index] = '0'
		}
	}
	return map[string]string{
		"000x": "UTF-32BE", "x000": "UTF-32LE", "0x0x": "UTF-16BE", "x0x0": "UTF-16LE"}[string(zeroes)]
}

package json

import (
	"bytes"
	standard "encoding/json"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"tare/meter"
	"tare/random"
)

func roundTrip(text []byte) []byte {
	builder := treeBuilder{clock: meter.IdleClock()}
	return appendTree(nil, builder.parse(text), builder.clock)
}

func decoded(t *testing.T, text []byte) (document any) {
	decoder := standard.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&document); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return document
}

func TestDamagedDocumentsAreJudgedAsTheStandardLibraryDoes(t *testing.T) {
	const whole = `{"a":[1,-20,3.5e-7,0,true,false,null],"b\n":{"":"\u00e9é\\\"\/"} , "c":[[],{}]}`
	const alphabet = "{}[],:\"\\ \t-+.eE019ubtfn\x01\xc3"
	numbers, accepted := random.New(1, 0), 0
	for trial := 0; trial < 20_000; trial++ {
		text := []byte(whole)
		for edits := 1 + numbers.Below(2); edits > 0; edits-- {
			if at := numbers.Below(uint32(len(text))); numbers.Below(2) == 0 {
				text[at] = alphabet[numbers.Below(uint32(len(alphabet)))]
			} else {
				text = append(text[:at], text[at+1:]...)
			}
		}
		contents, fault := summarise(text)
		if valid := standard.Valid(text) && utf8.Valid(text); valid != (fault == nil) {
			t.Fatalf("%q gave %v", text, fault)
		}
		if fault != nil {
			continue
		}
		accepted++
		written := roundTrip(text)
		if again, _ := summarise(written); again != contents || !reflect.DeepEqual(decoded(t, written), decoded(t, text)) {
			t.Fatalf("%q came back as %q", text, written)
		}
	}
	if accepted < 1000 {
		t.Errorf("only %d were valid", accepted)
	}
}

func TestATreeSurvivesCollection(t *testing.T) {
	text := []byte("[" + strings.Repeat(`"x",`, 0xbf) + "[]]")
	builder := treeBuilder{clock: meter.IdleClock()}
	tree := builder.parse(text)
	for cycle := 0; cycle < 3; cycle++ {
		runtime.GC()
		builder.parse(bytes.ToUpper(text))
	}
	if written := appendTree(nil, tree, builder.clock); !bytes.Equal(written, text) {
		t.Errorf("it came back as %s", written)
	}
}

func TestADifferenceIsFoundInAnyPiece(t *testing.T) {
	expected := generateDocument(1, 3*pieceBytes)
	clock := meter.IdleClock()
	for _, at := range []int{0, pieceBytes, len(expected) - 1} {
		written := append([]byte(nil), expected...)
		if written[at]++; isSame(written, expected, clock) || isSame(expected[:at], expected, clock) {
			t.Errorf("a difference at %d was missed", at)
		}
	}
}

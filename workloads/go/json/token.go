package json

const (
	maxDepth = 1000 // The outermost container is at depth 1.
	// Long strings and arrays are handled in pieces of this size, with a read of the clock after each.
	pieceBytes = 4096
	// Tokens parsed or values written between two reads of the clock.
	stepsPerPiece = 128
)

// By byte: whether it is ASCII that a string may hold with no escape.
var isPlain = func() (plain [256]bool) {
	for character := ' '; character < 0x80; character++ {
		plain[character] = character != '"' && character != '\\'
	}
	return plain
}()

type kind = uint8

const (
	kindNull kind = iota
	kindFalse
	kindTrue
	kindInteger // Fits 64 signed bits.
	kindNumber  // Any other number, -0 too. It is kept as it was spelt, so nothing is rounded.
	kindString
	kindKey
	kindArray // As tokens, these two open a container and kindClose ends it.
	kindObject
	kindClose
	kindEnd // Of the document.
)

func hasText(of kind) bool { return of == kindNumber || of == kindString || of == kindKey }

// It holds no pointer, so setting it costs no write barrier.
type token struct {
	kind       kind
	closed     kind  // For kindClose: which kind of container,
	children   int   // and how many values and keys it had.
	integer    int64 // Of a kindInteger.
	begin, end int   // Of a token that has text: where that is in the document,
	escaped    bool  // unless it is in the reader's own buffer.
}

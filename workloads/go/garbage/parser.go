package garbage

import (
	"bytes"

	"tare/inline"
)

const functionsPerPiece = 2

// Parses generated source, which it trusts. Children are made before their parents.
type parser struct {
	text  []byte
	at    int
	stamp uint32
	self  *fiber
}

func (p *parser) file() *node { return p.list(kindFile, 0, nil, 0) }

func (p *parser) function() *node {
	begin := p.at
	comment := p.delimited(kindComment, '\n')
	p.skip("fn ")
	called := p.name()
	body := p.block()
	// Yields once in each file, so that every waiting goroutine has the only reference to part of a
	// tree.
	if begin == 0 {
		p.self.yield()
	}
	p.self.clock.Step(functionsPerPiece)
	return p.branchOfThree(kindFunction, begin, comment, called, body)
}

func (p *parser) block() *node {
	begin := p.at
	p.skip("{")
	return p.list(kindBlock, begin, nil, '}')
}

func (p *parser) statement() *node {
	begin := p.at
	keyword := p.text[p.at]
	if keyword == 'l' {
		p.skip("let ")
		variable := p.name()
		p.skip("=")
		value := p.expression()
		p.skip(";")
		return p.branchOfTwo(kindLet, begin, 0, variable, value)
	}
	for p.take() != ' ' {
	}
	value := p.expression()
	if keyword == 'r' {
		p.skip(";")
		made := new(branch[[1]*node])
		made.children[0] = value
		return p.fill(&made.node, kindReturn, begin, 0)
	}
	body := p.block()
	if keyword == 'w' {
		return p.branchOfTwo(kindWhile, begin, 0, value, body)
	}
	p.skip("else")
	return p.branchOfThree(kindIf, begin, value, body, p.block())
}

func (p *parser) expression() *node {
	begin := p.at
	switch first := p.text[p.at]; {
	case isLetter(first):
		named := p.name()
		if p.text[p.at] != '(' {
			return named
		}
		p.skip("(")
		return p.list(kindCall, begin, named, ')')
	case first == '"':
		return p.delimited(kindString, '"')
	case first != '(':
		return p.number()
	}
	p.skip("(")
	left := p.expression()
	sign := p.take()
	right := p.expression()
	p.skip(")")
	return p.branchOfTwo(kindBinary, begin, uint64(sign), left, right)
}

func (p *parser) number() *node {
	text, begin, at := p.text, p.at, p.at
	var value uint64
	for ; text[at]-'0' <= 9; at++ {
		value = value*10 + uint64(text[at]-'0')
	}
	p.at = at
	return p.fill(new(node), kindNumber, begin, value)
}

func (p *parser) name() *node {
	text, begin, at := p.text, p.at, p.at
	for isLetter(text[at]) {
		at++
	}
	p.at = at
	return p.word(kindName, begin, text[begin:at])
}

func (p *parser) delimited(kind kind, closer byte) *node {
	begin := p.at
	letters := p.text[begin+1:]
	letters = letters[:bytes.IndexByte(letters, closer)]
	p.at += len(letters) + 2
	return p.word(kind, begin, letters)
}

func (p *parser) word(kind kind, begin int, letters []byte) *node {
	text := inline.NewText(0, letters)
	made := &word{text: text}
	return p.fill(&made.node, kind, begin, 0)
}

func (p *parser) branchOfTwo(kind kind, begin int, value uint64, first, second *node) *node {
	made := new(branch[[2]*node])
	made.children[0], made.children[1] = first, second
	return p.fill(&made.node, kind, begin, value)
}

func (p *parser) branchOfThree(kind kind, begin int, first, second, third *node) *node {
	made := new(branch[[3]*node])
	made.children[0], made.children[1], made.children[2] = first, second, third
	return p.fill(&made.node, kind, begin, 0)
}

func (p *parser) list(kind kind, begin int, head *node, closer byte) *node {
	items := p.items(kind, closer, 0)
	if closer != 0 {
		p.at++
	}
	made := &list{head: head, items: items}
	return p.fill(&made.node, kind, begin, 0)
}

// Recurses once for each item, which stays in its frame until the array's length is known.
func (p *parser) items(of kind, closer byte, index int) *inline.Head {
	switch p.text[p.at] {
	case closer:
		return inline.NewPointers(0, index)
	case ',':
		p.at++
	}
	var parsed *node
	switch of {
	case kindCall:
		parsed = p.expression()
	case kindBlock:
		parsed = p.statement()
	default:
		parsed = p.function()
	}
	items := p.items(of, closer, index+1)
	inline.Elements[*node](items)[index] = parsed
	return items
}

func (p *parser) fill(n *node, kind kind, begin int, value uint64) *node {
	n.kind, n.stamp, n.begin, n.end, n.value = kind, p.stamp, uint32(begin), uint32(p.at), value
	return n
}

func (p *parser) take() byte {
	p.at++
	return p.text[p.at-1]
}

func (p *parser) skip(token string) { p.at += len(token) }

func isLetter(character byte) bool { return character-'a' <= 'z'-'a' }

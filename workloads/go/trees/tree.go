package trees

import "tare/meter"

// Of a complete binary tree. One of depth 0 is a single node.
type node struct{ left, right *node }

const (
	nodeBytes = 16
	// The subtrees that are a piece of work, after which the clock is read.
	builtPieceDepth   = 7
	countedPieceDepth = 9
)

func nodesAt(depth int) uint64 { return 2<<depth - 1 }

// Children are made before their parent.
func build(clock *meter.Clock, depth int) *node {
	if depth == builtPieceDepth {
		piece := buildPiece(depth)
		clock.Tick()
		return piece
	}
	left, right := build(clock, depth-1), build(clock, depth-1)
	return &node{left, right}
}

func buildPiece(depth int) *node {
	if depth == 0 {
		return new(node)
	}
	left, right := buildPiece(depth-1), buildPiece(depth-1)
	return &node{left, right}
}

// Unless the tree is complete to exactly that depth, it gives less than nodesAt(depth).
func (n *node) count(clock *meter.Clock, depth int) uint64 {
	if n == nil || depth <= countedPieceDepth {
		nodes := n.countPiece(depth)
		clock.Tick()
		return nodes
	}
	return 1 + n.left.count(clock, depth-1) + n.right.count(clock, depth-1)
}

func (n *node) countPiece(depth int) uint64 {
	switch {
	case n == nil:
		return 0
	case depth != 0:
		return 1 + n.left.countPiece(depth-1) + n.right.countPiece(depth-1)
	case n.left == nil && n.right == nil:
		return 1
	}
	return 0
}

package trees

import "tare/meter"

// A node of a complete binary tree. A tree of depth 0 is a single node.
type node struct{ left, right *node }

const (
	nodeBytes = 16
	// The clock is read after building, or counting, each subtree of these depths.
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

// Counts a tree's nodes. The count is less than nodesAt(depth) unless the tree is complete to
// exactly that depth.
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

package splay

type node struct {
	key         uint64
	payload     *branch
	left, right *node
}

// Sleator and Tarjan's top-down splay tree.
type tree struct{ root *node }

func (t *tree) contains(key uint64) bool { return t.splay(key) != nil && t.root.key == key }

// The key must be absent.
func (t *tree) insert(key uint64, payload *branch) {
	n := &node{key: key, payload: payload}
	switch top := t.splay(key); {
	case top == nil:
	case key > top.key:
		n.left, n.right, top.right = top, top.right, nil
	default:
		n.right, n.left, top.left = top, top.left, nil
	}
	t.root = n
}

// False if the key is absent.
func (t *tree) remove(key uint64) bool {
	if !t.contains(key) {
		return false
	}
	right := t.root.right
	t.root = t.root.left
	if greatest := t.splay(key); greatest != nil {
		greatest.right = right
	} else {
		t.root = right
	}
	return true
}

// Nil if there is none.
func (t *tree) greatestBelow(key uint64) *node {
	n := t.splay(key)
	if n == nil || n.key < key {
		return n
	}
	for n = n.left; n != nil && n.right != nil; n = n.right {
	}
	return n
}

// Brings the key's node to the root, or else a neighbour, and returns the root. Each step towards
// the key rotates first if the next would go the same way.
func (t *tree) splay(key uint64) *node {
	n := t.root
	if n == nil {
		return nil
	}
	// The nodes passed on each side of the key. New ones hang from the inner side of the last.
	var firstLess, lastLess, firstGreater, lastGreater *node
	for key != n.key {
		if key < n.key {
			if next := n.left; next != nil && key < next.key {
				n.left, next.right = next.right, n
				n = next
			}
			if n.left == nil {
				break
			}
			if lastGreater != nil {
				lastGreater.left = n
			} else {
				firstGreater = n
			}
			lastGreater, n = n, n.left
		} else {
			if next := n.right; next != nil && key > next.key {
				n.right, next.left = next.left, n
				n = next
			}
			if n.right == nil {
				break
			}
			if lastLess != nil {
				lastLess.right = n
			} else {
				firstLess = n
			}
			lastLess, n = n, n.right
		}
	}
	if lastLess != nil {
		lastLess.right, n.left = n.left, firstLess
	}
	if lastGreater != nil {
		lastGreater.left, n.right = n.right, firstGreater
	}
	t.root = n
	return n
}

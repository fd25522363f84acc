package splay

import (
	"errors"
	"math"

	"tare/meter"
	"tare/random"
)

const changesPerIteration = 80

// What a tree should hold.
type ledger struct{ nodes, keySum uint64 }

func (l *ledger) add(key uint64)    { *l = ledger{l.nodes + 1, l.keySum + random.Mix(key)} }
func (l *ledger) remove(key uint64) { *l = ledger{l.nodes - 1, l.keySum - random.Mix(key)} }

// Each worker has a tree of its own.
type worker struct {
	clock  *meter.Clock
	random random.Random
	tree   tree
	ledger ledger
}

func (w *worker) insertNewKey() uint64 {
	key := w.random.Next() >> 1
	for w.tree.contains(key) {
		key = w.random.Next() >> 1
	}
	text := labelOf(key)
	w.tree.insert(key, newPayload(&text, payloadDepth))
	w.ledger.add(key)
	return key
}

// Each change inserts a random key and removes the one below it.
func (w *worker) iterate(iterations uint64) error {
	for left := iterations * changesPerIteration; left > 0; left-- {
		key := w.insertNewKey()
		if below := w.tree.greatestBelow(key); below != nil {
			key = below.key
		}
		if !w.tree.remove(key) {
			return errors.New("a key has gone from the tree")
		}
		w.ledger.remove(key)
		w.clock.Tick()
	}
	return nil
}

// Checks the tree, and returns a checksum of its keys from the greatest down.
func (w *worker) verify() (checksum uint64, err error) {
	var found ledger
	key := uint64(math.MaxUint64)
	for n := w.tree.greatestBelow(key); n != nil; n = w.tree.greatestBelow(key) {
		if n.key >= key {
			return 0, errors.New("the tree's keys are out of order")
		}
		key = n.key
		if text := labelOf(key); !n.payload.isPayload(&text, payloadDepth) {
			return 0, errors.New("a node's payload has changed")
		}
		found.add(key)
		checksum = random.Fold(checksum, key)
	}
	if found != w.ledger {
		return 0, errors.New("the tree holds other keys than were left in it")
	}
	return checksum, nil
}

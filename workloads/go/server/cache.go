package server

// A cache with one entry for each slot. Goroutines share the cache but not a slot, so it has no
// lock.
type cache struct {
	*plan
	table []*record
}

func newCache(p *plan) *cache {
	c := &cache{p, make([]*record, p.slots)}
	var content reply
	for slot := uint32(0); slot < p.slots; slot++ {
		c.insert(slot, &content)
	}
	return c
}

// Makes the response: a copy of the key's entry, with the request's number added to each word. On a
// miss it first makes the entry, which evicts the slot's other key.
func (c *cache) respond(asked request) *record {
	var content reply
	entry, hit := c.table[c.slotOf(asked.key)], uint32(1)
	if entry.key != asked.key {
		entry, hit = c.insert(asked.key, &content), 0
	}
	entry.flatten(&content)
	words := content.words()
	for index := range words {
		words[index] += uint64(asked.number)
	}
	content.hit = hit
	return newRecord(&content)
}

func (c *cache) insert(key uint32, scratch *reply) *record {
	scratch.key = key
	first, words := c.firstWord(key), scratch.words()
	for index := range words {
		words[index] = first + uint64(index)
	}
	entry := newRecord(scratch)
	c.table[c.slotOf(key)] = entry
	return entry
}

// Fails unless every entry is whole and in its key's slot.
func (c *cache) verify() error {
	var content reply
	for slot, entry := range c.table {
		key := uint32(slot)
		if entry.flatten(&content); content.key != key {
			key += c.slots
		}
		if err := c.check(request{key: key}, &content); err != nil {
			return err
		}
	}
	return nil
}

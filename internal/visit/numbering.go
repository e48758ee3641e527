package visit

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// A numbering gives distinct strings the numbers from 0 on. Unlike a map, it hashes
// a new string once, and is emptied in a time that fits the next page, not the largest.
type numbering struct {
	seed  maphash.Seed
	slots []numberSlot // with linear probing
	keys  []string
}

type numberSlot struct {
	hash  uint32
	count int32 // of the keys up to this one, or 0 in a free slot
}

// reset empties the numbering, and makes room for at most the given number of strings.
func (n *numbering) reset(most int) {
	if n.slots == nil {
		n.seed = maphash.MakeSeed()
	}
	size := 1 << bits.Len(uint(most+most/2))
	n.slots = slices.Grow(n.slots[:0], size)[:size]
	clear(n.slots)
	clear(n.keys)
	n.keys = n.keys[:0]
}

// of returns a string's number, and whether it had one already.
func (n *numbering) of(key string) (number int32, known bool) {
	hash := uint32(maphash.String(n.seed, key))
	for at := hash; ; at++ {
		switch s := &n.slots[at&uint32(len(n.slots)-1)]; {
		case s.count == 0:
			n.keys = append(n.keys, key)
			*s = numberSlot{hash, int32(len(n.keys))}
			return s.count - 1, false
		case s.hash == hash && n.keys[s.count-1] == key:
			return s.count - 1, true
		}
	}
}

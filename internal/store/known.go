package store

import (
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"
)

// Known is what a writer must know of a stored URL when it is revealed again.
type Known struct {
	ID      ID
	Dormant bool // a pending target revives it
	TooDeep bool // pending, but not queued
}

// KnownAs describes the page that a target makes. Queued says whether the
// target is pending and within MaxDepth.
func KnownAs(id ID, t *Target, queued bool) Known {
	return Known{ID: id, Dormant: t.State == Skipped || t.State == Blocked, TooDeep: t.State == Pending && !queued}
}

// RevivedBy reports whether the page takes the target's place in the queue.
func (k Known) RevivedBy(t *Target, queued bool) bool {
	return k.Dormant && t.State == Pending || k.TooDeep && queued
}

// KnownURLs spares the database a look-up for each link. It is a table with
// linear probing, which takes a third of the room of a map and one cache miss
// for a look-up. URLs are held as seeded 88-bit hashes: with the table full,
// one look-up in 10^19 meets another URL's. Call Reset before all else.
type KnownURLs struct {
	seed     uint64
	slots    []slot
	used     int
	complete bool
	touched  uint64 // keeps Expect's reads from being optimized away
}

// A slot's first word and the top of its second are the hash. The rest is the
// row, or zero if the URL was forgotten. A free slot's first word is zero.
type slot struct{ key, rest uint64 }

const (
	dormantBit = 1 << iota
	tooDeepBit

	idShift = 2
	rowMask = 1<<40 - 1

	minSlots = 1 << 10
	maxSlots = 1 << 24 // 256 MiB, for twelve million URLs
)

// Reset forgets all. Complete says that the database is empty, and has no other writer.
func (k *KnownURLs) Reset(complete bool) {
	*k = KnownURLs{seed: rand.Uint64(), slots: make([]slot, minSlots), complete: complete}
}

// Complete reports whether a URL that is not here is not in the database either.
func (k *KnownURLs) Complete() bool { return k.complete }

// Expect announces look-ups, so that the processor waits for their memory all at once.
func (k *KnownURLs) Expect(targets []Target) {
	const cached = 1 << 15
	if len(k.slots) <= cached {
		return
	}
	var places [32]uint64
	for some := range slices.Chunk(targets, len(places)) {
		for i := range some {
			places[i] = k.home(k.hash(some[i].URL))
		}
		for _, at := range places[:len(some)] {
			k.touched += k.slots[at].key
		}
	}
}

// Get looks a URL up.
func (k *KnownURLs) Get(url string) (Known, bool) {
	row := k.find(k.hash(url)).rest & rowMask
	return Known{ID: ID(row >> idShift), Dormant: row&dormantBit != 0, TooDeep: row&tooDeepBit != 0}, row != 0
}

// Put remembers a URL, forgetting all others first if the cache is full.
func (k *KnownURLs) Put(url string, page Known) {
	if page.ID > rowMask>>idShift {
		k.Forget(url)
		return
	}
	if k.used >= len(k.slots)/4*3 {
		k.makeRoom()
	}
	entry := k.hash(url)
	s := k.find(entry)
	if s.key == 0 {
		k.used++
	}
	entry.rest |= uint64(page.ID) << idShift
	if page.Dormant {
		entry.rest |= dormantBit
	}
	if page.TooDeep {
		entry.rest |= tooDeepBit
	}
	*s = entry
}

// Forget drops a URL whose page has changed.
func (k *KnownURLs) Forget(url string) {
	k.find(k.hash(url)).rest &^= rowMask
	k.complete = false
}

func (k *KnownURLs) hash(url string) slot {
	h := xxh3.HashString128Seed(url, k.seed)
	return slot{max(h.Hi, 1), h.Lo &^ rowMask}
}

func (k *KnownURLs) home(s slot) uint64 { return s.key & uint64(len(k.slots)-1) }

// find returns the slot with a hash, or the free one where it belongs.
func (k *KnownURLs) find(wanted slot) *slot {
	for at := k.home(wanted); ; at = (at + 1) & uint64(len(k.slots)-1) {
		if s := &k.slots[at]; s.key == 0 || s.key == wanted.key && (s.rest^wanted.rest)&^rowMask == 0 {
			return s
		}
	}
}

func (k *KnownURLs) makeRoom() {
	old := k.slots
	if len(old) >= maxSlots {
		clear(old)
		k.used, k.complete = 0, false
		return
	}
	k.slots = make([]slot, 2*len(old))
	for _, s := range old {
		if s.key != 0 {
			*k.find(s) = s
		}
	}
}

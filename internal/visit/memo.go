package visit

import (
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"unique"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
)

const (
	memoSlots = 1 << 15
	// longestMemoURL keeps a full memo within some megabytes.
	longestMemoURL = 300
)

// A memo lets a crawl's pages share the work of resolving and judging their links,
// most of which lead where other pages' do. It is safe for concurrent use.
//
// A reference is known by a seeded 128-bit hash of its base's folder and its own
// text joined, so "../a.html" in one folder meets "a.html" in the folder above.
type memo struct {
	seed uint64
	// tags hold a little of the key that came last to each slot. They are small
	// enough to stay in the processor's cache, and so make a miss cheap.
	tags    [memoSlots]atomic.Uint32
	entries [memoSlots]atomic.Pointer[memoEntry]
}

type memoEntry struct {
	key    xxh3.Uint128
	target store.Target
}

func newMemo() *memo { return &memo{seed: rand.Uint64()} }

func tagOf(key xxh3.Uint128) uint32 { return uint32(key.Hi) | 1 }

// slotOf returns which of two neighbouring slots has a key's tag, or else which is to get it.
func (m *memo) slotOf(key xxh3.Uint128) (at uint64, seen bool) {
	at = key.Lo % memoSlots
	first, second := m.tags[at].Load(), m.tags[at^1].Load()
	if second == tagOf(key) || first != tagOf(key) && first != 0 && second == 0 {
		return at ^ 1, second != 0
	}
	return at, first == tagOf(key)
}

// A memoReader uses a memo for one document after another. Without one it finds nothing.
type memoReader struct {
	memo   *memo
	seed   uint64 // for this kind of document under today's rules; 0 if the memo does not serve it
	folder string // of the base
	top    int    // the length of the folder above which no reference is followed
	root   string // what a reference that starts with a slash is joined to
	joined []byte
	last   store.Target
}

func (r *memoReader) begin(rules *policy.Rules, from *policy.Source, b *folder.Base) {
	base, root := b.URLs()
	version, isLocal := rules.Version(from), !root.IsZero()
	r.seed = 0
	if r.memo == nil || version == 0 || !isLocal && (!graph.IsWeb(base) || !graph.IsWeb(from.URL)) {
		return
	}
	whole, path := base.WithoutQuery().String(), base.Path()
	r.folder, r.top = whole[:strings.LastIndexByte(whole, '/')+1], len(whole)-len(path)+len("/")
	r.root = whole[:r.top-len("/")]
	kind := uint64(1)
	if from.Built {
		kind |= 2
	}
	if isLocal {
		// A file URL's first segment may be a drive, and "/" has rules of its own.
		kind, r.top, r.root = kind|4, r.top+strings.IndexByte(path[1:], '/')+len("/"), "\x00"+root.String()+"\x00"
	}
	r.seed = max(r.memo.seed+version<<3+kind, 1)
}

// find returns a reference's key, which is zero if it can have none, and its target if that is known.
func (r *memoReader) find(ref string) (xxh3.Uint128, *store.Target) {
	if r.seed == 0 || ref == "" || len(ref) > longestMemoURL {
		return xxh3.Uint128{}, nil
	}
	prefix, ref, ok := r.join(ref)
	if !ok {
		return xxh3.Uint128{}, nil
	}
	r.joined = append(append(r.joined[:0], prefix...), ref...)
	key := xxh3.Hash128Seed(r.joined, r.seed)
	if at, seen := r.memo.slotOf(key); seen {
		if e := r.memo.entries[at].Load(); e != nil && e.key == key {
			return key, &e.target
		}
	}
	return key, nil
}

// join returns two texts that together spell the absolute URL of a reference. It
// declines one whose start a parser might read in another way.
func (r *memoReader) join(ref string) (prefix, rest string, ok bool) {
	switch {
	case strings.HasPrefix(ref, "http://") || strings.HasPrefix(ref, "https://") || strings.HasPrefix(ref, "mailto:"):
		return "", ref, true
	case ref[0] == '/':
		return r.root, ref, len(ref) == 1 || startsSegment[ref[1]]
	}
	for i := 0; i < len(ref) && (i == 0 || ref[i] != '/' && ref[i] != '?'); i++ {
		if !startsSegment[ref[i]] {
			return "", "", false
		}
	}
	prefix = r.folder
	for strings.HasPrefix(ref, "../") {
		if len(prefix) <= r.top {
			return prefix, ref, r.root[0] != 0
		}
		prefix, ref = prefix[:strings.LastIndexByte(prefix[:len(prefix)-1], '/')+1], ref[len("../"):]
	}
	return prefix, ref, true
}

// startsSegment has the bytes that make no scheme, host, query or drive of a first segment.
var startsSegment = func() (table [256]bool) {
	for c := range table {
		table[c] = c > ' ' && !strings.ContainsRune(`:/\?|`, rune(c))
	}
	return table
}()

// keep remembers a target under a key that find gave, if that has come before. So the
// many links that stand on one page only cost no memory. The result is valid until the next call.
func (r *memoReader) keep(key xxh3.Uint128, t store.Target) *store.Target {
	r.last = t
	if key == (xxh3.Uint128{}) || len(t.URL) > longestMemoURL || !policy.IsJudgedAlike(t.URL) {
		return &r.last
	}
	at, seen := r.memo.slotOf(key)
	if !seen {
		r.memo.tags[at].Store(tagOf(key))
		return &r.last
	}
	// An absolute reference is its own URL, and would keep all its page's strings alive.
	t.URL, t.Spelling, t.Host = strings.Clone(t.URL), strings.Clone(t.Spelling), unique.Make(t.Host).Value()
	e := &memoEntry{key, t}
	r.memo.entries[at].Store(e)
	return &e.target
}

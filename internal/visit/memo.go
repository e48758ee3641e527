package visit

import (
	"math/rand/v2"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
)

const (
	memoSlots = 1 << 14
	// longestMemoURL keeps a full memo within some megabytes.
	longestMemoURL = 300
)

// A memo lets a crawl's pages share the work of resolving and judging their links,
// most of which lead where other pages' do. It is safe for concurrent use.
//
// A reference is known by a seeded 128-bit hash of its base's folder and its own
// text joined, so "../a.html" in one folder meets "a.html" in the folder above.
type memo struct {
	seed  uint64
	slots [memoSlots]atomic.Pointer[memoEntry]
}

type memoEntry struct {
	key    xxh3.Uint128
	target store.Target
}

func newMemo() *memo { return &memo{seed: rand.Uint64()} }

// A memoReader uses a memo for one document after another. Without one it finds nothing.
type memoReader struct {
	memo   *memo
	seed   uint64 // for this kind of document under today's rules; 0 if the memo does not serve it
	folder string // of the base
	top    int    // the length of the folder above which no reference is followed
	root   string // what a reference that starts with a slash is joined to
	joined []byte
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
	// An entry is in one of two neighbouring slots.
	for _, at := range [...]uint64{key.Lo % memoSlots, key.Lo%memoSlots ^ 1} {
		if e := r.memo.slots[at].Load(); e != nil && e.key == key {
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
	for i := 0; i < len(ref) && (i == 0 || ref[i] != '/'); i++ {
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

// keep remembers a target under a key that find gave, and returns it.
func (r *memoReader) keep(key xxh3.Uint128, t store.Target) *store.Target {
	e := &memoEntry{key, t}
	if key == (xxh3.Uint128{}) || len(t.URL) > longestMemoURL || !policy.IsJudgedAlike(t.URL) {
		return &e.target
	}
	// An absolute reference is its own URL, and would keep all its page's strings alive.
	e.target.URL, e.target.Spelling, e.target.Host = strings.Clone(t.URL), strings.Clone(t.Spelling), strings.Clone(t.Host)
	at := key.Lo % memoSlots
	if r.memo.slots[at].Load() != nil && (r.memo.slots[at^1].Load() == nil || key.Hi%2 == 0) {
		at ^= 1
	}
	r.memo.slots[at].Store(e)
	return &e.target
}

package visit

import (
	"slices"
	"strings"

	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/rendering"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

const (
	// manyLinks is where a page counts as large, and its buffers are sized ahead.
	manyLinks = 4096
	// keptLinks is the most that buffers have room for if they are kept for the next page.
	keptLinks = 32 << 10
)

// An extractor turns a document's links into the targets that the store keeps.
// It is reused from page to page, and judges each distinct reference once.
type extractor struct {
	refs, urls numbering
	groupOfRef []int32
	distinct   []store.Target
	groups     []group // of each of those
	uses       []use   // of each link
	packed     []byte

	memo    memoReader
	rules   *policy.Rules
	from    *policy.Source
	base    folder.Base
	lessons []store.Lesson // that the page has taught
}

// A use is what the extractor notes of one link.
type use struct {
	next     int32 // the next link in its group, or 0
	fragment int32 // the length of its fragment
}

// A group is the list of a target's occurrences.
type group struct {
	first, last      int32
	chief            int32 // the first in the main text, or else the first
	end              int32 // of its JSON, in packed
	wanted, noFollow bool  // some occurrence may be fetched; some is nofollow
}

// targets returns the distinct targets of a document's links, in document order.
// The holder may be nil.
func (x *extractor) targets(doc *links.Document, holder *policy.Holder) []store.Target {
	x.uses = slices.Grow(x.uses[:0], len(doc.Links))[:len(doc.Links)]
	x.refs.reset(len(doc.Links))
	x.urls.reset(len(doc.Links))
	for i := range doc.Links {
		l := &doc.Links[i]
		ref, fragment := x.split(l.Ref)
		x.uses[i] = use{fragment: int32(len(fragment))}
		number, known := x.refs.of(ref)
		if !known {
			x.groupOfRef = append(x.groupOfRef, x.judge(ref, int32(i)))
		}
		at := x.groupOfRef[number]
		g := &x.groups[at]
		if g.first != int32(i) {
			x.uses[g.last].next, g.last = int32(i), int32(i)
		}
		x.distinct[at].Kinds |= 1 << l.Kind
		if l.Rel == "manifest" && x.distinct[at].State == store.Pending {
			x.distinct[at].Role |= store.Manifest
		}
		if !l.Template && doc.Links[g.chief].Template {
			g.chief = int32(i)
		}
		unfollowed := l.NoFollow && x.rules.NoFollow
		g.wanted = g.wanted || !l.NoFetch && !unfollowed
		g.noFollow = g.noFollow || unfollowed
	}
	for i, g := range x.groups {
		if t := &x.distinct[i]; x.rules.Requisites && t.Kinds.Has(store.KindEmbed) {
			if u, err := x.base.Resolve(doc.Links[g.first].Ref); err == nil {
				x.rules.Require(t, x.from, u)
			}
		}
		x.withhold(&x.distinct[i], g, &doc.Links[g.chief], holder)
	}
	return x.pack(doc)
}

// withhold applies the rules that go by how a target is linked.
func (x *extractor) withhold(t *store.Target, g group, chief *links.Link, holder *policy.Holder) {
	t.Template = chief.Template
	switch {
	case g.wanted:
	case chief.Rel == rendering.RelHeld:
		t.Withhold(store.Verdict{State: store.Skipped, Cause: store.HeldBack, Reason: policy.HeldBackPrefix + chief.Text})
	case chief.Rel == rendering.RelData:
		t.Withhold(store.Verdict{State: store.Skipped, Cause: store.NeverRequested, Reason: "a script's request, which failed"})
	case t.State == store.Skipped && !t.Cause.DependsOnScope(): // or a wider scope would fetch it
	case chief.Rel == links.RelComputed:
		t.Withhold(store.Verdict{State: store.Skipped, Cause: store.Computed, Reason: "known only once the site is built"})
	case chief.Rel == links.RelIgnored:
		t.Withhold(store.Verdict{State: store.Skipped, Cause: store.Silenced, Reason: "silenced by a comment"})
	case g.noFollow:
		t.Withhold(store.Verdict{State: store.Skipped, Cause: store.NoFollow, Reason: "nofollow"})
	default:
		t.Withhold(store.Verdict{State: store.Skipped, Cause: store.NeverRequested, Reason: "form action, ping or hint"})
	}
	if lesson, logsOut := x.rules.WithholdLogout(t, chief.Text); logsOut {
		x.lessons = append(x.lessons, lesson)
	}
	if holder != nil {
		holder.Consider(t, chief.Text)
	}
}

// urlOf returns the page that a reference leads to, as the store would name it.
func (x *extractor) urlOf(ref string) string {
	if t := x.target(ref); t.Cause != store.InvalidURL {
		return strings.Clone(t.URL)
	}
	return ""
}

// begin readies the extractor for a document.
func (x *extractor) begin(r *policy.Rules, from *policy.Source, doc *links.Document) {
	x.distinct, x.groups, x.groupOfRef, x.packed = x.distinct[:0], x.groups[:0], x.groupOfRef[:0], x.packed[:0]
	x.rules, x.from, x.lessons = r, from, nil
	x.base = r.Local.Base(from.URL, doc.Base, from.Built)
	x.memo.begin(r, from, &x.base)
}

// target judges a reference, unless another page has had one that means the same.
// The result must not be changed, and is valid until the next call.
func (x *extractor) target(ref string) *store.Target {
	key, known := x.memo.find(ref)
	if known != nil {
		return known
	}
	u, err := x.base.Resolve(ref)
	if err != nil {
		return new(policy.InvalidTarget(ref, err))
	}
	return x.memo.keep(key, x.rules.RouteTarget(x.from, u))
}

// judge returns the group of a reference that is first seen in the given link.
func (x *extractor) judge(ref string, link int32) int32 {
	t := x.target(ref)
	at, known := x.urls.of(t.URL)
	if !known {
		if n := len(x.distinct); n == cap(x.distinct) && n >= manyLinks {
			// Growing in small steps would leave five times as much garbage.
			expected := int(int64(n) * int64(len(x.uses)-int(link)) / int64(link))
			x.distinct = slices.Grow(x.distinct, expected)
		}
		x.distinct, x.groups = append(x.distinct, *t), append(x.groups, group{first: link, last: link, chief: link})
	}
	return at
}

// These are the places in which a byte may need more than to be copied.
const (
	inText = 1 << iota
	inFragment
)

var needsCare = func() (table [256]uint8) {
	for c := range table {
		if c < ' ' || c > '~' || strings.ContainsRune(`"\@`, rune(c)) {
			table[c] |= inText
		}
		if c <= ' ' || c > '~' || strings.ContainsRune("\"\\<>`", rune(c)) {
			table[c] |= inFragment
		}
	}
	return table
}()

func isPlain(s string, place uint8) bool {
	var care uint8
	for ; len(s) >= 4; s = s[4:] {
		care |= needsCare[s[0]] | needsCare[s[1]] | needsCare[s[2]] | needsCare[s[3]]
	}
	for i := range len(s) {
		care |= needsCare[s[i]]
	}
	return care&place == 0
}

// splitFragment returns what resolves to a reference's target, and its fragment.
func splitFragment(ref string) (target, fragment string) {
	at := strings.IndexByte(ref, '#')
	switch {
	case at < 0:
		return ref, ""
	case at > 0 && ref[at-1] <= ' ':
		return ref[:at+1], ref[at+1:] // or the parser would trim the space
	}
	return ref[:at], ref[at+1:]
}

// split is like splitFragment, but if the crawl renders, a route is a part of the target.
func (x *extractor) split(ref string) (target, fragment string) {
	target, fragment = splitFragment(ref)
	if x.rules.Render == "" {
		return target, fragment
	}
	route, anchor := graph.SplitRoute(fragment)
	if route != "" {
		target = ref[:len(ref)-len(fragment)+len(route)]
	}
	return target, anchor
}

// escapeFragment spells a fragment as a URL does.
func escapeFragment(fragment string) string {
	if isPlain(fragment, inFragment) {
		return fragment
	}
	u, _ := weburl.Parse("a:#" + fragment) // any fragment is valid
	return u.Fragment()
}

func (x *extractor) pack(doc *links.Document) []store.Target {
	found := doc.Links
	if len(found) >= manyLinks {
		size := 0
		for i := range found {
			size += len(`,[0,1000,1000,"",""]`) + len(found[i].Text) + int(x.uses[i].fragment)
		}
		x.packed = slices.Grow(x.packed, size)
	}
	for i := range x.groups {
		g := &x.groups[i]
		suspect := mayLackScheme(found[g.first].Ref)
		mayBePlain := !suspect && x.rules.Render == "" && !x.base.IsInRepository()
		for at, opener := g.first, byte('['); at > 0 || opener == '['; at, opener = x.uses[at].next, ',' {
			l := &found[at]
			fragment := l.Ref[len(l.Ref)-int(x.uses[at].fragment):]
			if mayBePlain && l.Rel == "" && !l.NoFollow && doc.Place(*l) == "" && isPlain(l.Text, inText) && isPlain(fragment, inFragment) {
				x.packed = store.AppendPlainOccurrence(append(x.packed, opener), store.Kind(l.Kind), l.Template, int(l.Line), int(l.Column), l.Text, fragment)
				continue
			}
			target, _ := x.split(l.Ref)
			if x.rules.Render != "" && strings.Contains(target, "#") && !strings.Contains(x.distinct[i].URL, "#") {
				_, fragment = splitFragment(l.Ref) // the route is not followed
			}
			link := store.Link{
				Kind: store.Kind(l.Kind), NoFollow: l.NoFollow, Template: l.Template, Rel: l.Rel, Line: int(l.Line), Column: int(l.Column),
				Text: policy.MaskPassword(l.Text), Fragment: escapeFragment(fragment), Place: doc.Place(*l),
			}
			if suspect && mayLackScheme(l.Ref) || x.base.LeavesRepository(l.Ref) {
				link.Written = l.Ref
			}
			x.packed = store.AppendOccurrence(append(x.packed, opener), &link)
		}
		x.packed = append(x.packed, ']')
		g.end = int32(len(x.packed))
	}
	targets, packed, start := handOver(&x.distinct), handOver(&x.packed), int32(0)
	for i, g := range x.groups {
		t := &targets[i]
		t.Occurrences, start = packed[start:g.end], g.end
	}
	return targets
}

// handOver returns a buffer's contents for keeping: a copy, unless it is too
// large to be worth reusing.
func handOver[T any](buffer *[]T) []T {
	const large = 1 << 16
	if kept := *buffer; len(kept) >= large {
		*buffer = nil
		return kept
	}
	return slices.Clone(*buffer)
}

// mayLackScheme reports whether a relative reference may be a host name or a
// mail address whose scheme was forgotten.
func mayLackScheme(ref string) bool {
	if ref == "" || ref[0] == '.' || ref[0] == '/' {
		return false
	}
	end := firstPartEnd(ref)
	if end < len(ref) && ref[end] == ':' {
		return false
	}
	first := ref[:end]
	dot := strings.LastIndexByte(first, '.')
	if dot < 0 {
		return false
	}
	switch strings.ToLower(first[dot+1:]) {
	case "com", "org", "net", "edu", "gov", "io", "dev", "info", "uk", "de", "fr", "eu":
		return true
	}
	return len(first) >= 4 && strings.EqualFold(first[:4], "www.") || strings.IndexByte(first, '@') > 0
}

var endsFirstPart = [256]bool{'/': true, '?': true, '#': true, ':': true}

// firstPartEnd returns the length of a reference's scheme or first segment.
func firstPartEnd(ref string) int {
	for i := range len(ref) {
		if endsFirstPart[ref[i]] {
			return i
		}
	}
	return len(ref)
}

// leadsDown reports whether a document has a relative link into a subfolder.
func leadsDown(doc *links.Document) bool {
	return slices.ContainsFunc(doc.Links, func(l links.Link) bool {
		ref := strings.TrimPrefix(l.Ref, "./")
		end := firstPartEnd(ref)
		return end > 0 && end < len(ref) && ref[end] == '/' && ref[:end] != ".."
	})
}

func (x *extractor) anchors(names []string) string {
	if len(names) == 0 {
		return ""
	}
	list := x.packed[:0]
	for _, name := range names {
		list = store.AppendString(append(list, ','), name)
	}
	list[0] = '['
	x.packed = append(list, ']')
	return string(x.packed)
}

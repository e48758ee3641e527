package links

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/wend/wend/weburl"
)

const (
	maxText     = 200
	maxTitle    = 1000
	maxRel      = 100
	maxLanguage = 64
	// maxArena bounds the strings of one document, and maxRebased those of one
	// whose references grow by being resolved against a part's own base.
	maxArena, maxRebased = 256 << 20, 64 << 20
	maxBase              = 8 << 10
	// maxNesting bounds documents within documents: MIME parts and srcdoc.
	maxNesting = 16
)

// A span is a range of bytes.
type span struct{ start, end uint32 }

func spanOf(start, end int) span { return span{uint32(start), uint32(end)} }

func (s span) empty() bool { return s.start == s.end }

// A pendingLink is a link whose strings are still spans of the arena, and whose
// position is still an offset in the source.
type pendingLink struct {
	ref, text, rel           span
	offset                   uint32
	kind                     Kind
	noFollow, noFetch        bool
	template, inStyleElement bool
}

// A builder collects what the readers find. Every string goes into one arena,
// which finish copies once; so a reused builder allocates once per document.
type builder struct {
	source    []byte // the decoded document
	base      weburl.URL
	dialect   Dialect
	syntax    Syntax
	separator byte
	// queryEncoding is a legacy page's encoding, or nil for UTF-8.
	queryEncoding encoding.Encoding
	// sheetEncoding is the one that a style sheet names.
	sheetEncoding encoding.Encoding

	arena   []byte
	links   []pendingLink
	anchors []span
	title   span
	places  []placeRun

	language, canonical    span
	translations           []translation
	noIndex, passwordField bool
	mainText               []byte

	hasAnchors, shell, truncated bool
	nesting                      int
	expanded                     bool // the body came out of a gzip file

	discard    pendingLink // takes the links that are over the limit
	anchorText []byte      // the HTML reader's buffer, kept between documents
	outline    *outline    // likewise
}

func (b *builder) reset(from weburl.URL) {
	*b = builder{base: from, arena: b.arena[:0], links: b.links[:0], anchors: b.anchors[:0], anchorText: b.anchorText[:0], outline: b.outline}
}

// restart forgets what was found, to read the same body again.
func (b *builder) restart(from weburl.URL) {
	nesting, dialect := b.nesting, b.dialect
	b.reset(from)
	b.nesting, b.dialect = nesting, dialect
}

// add records a link. The result is valid until the next link is added.
func (b *builder) add(ref []byte, offset int, kind Kind) *pendingLink {
	start := len(b.arena)
	b.arena = append(b.arena, ref...)
	return b.addTail(start, offset, kind)
}

func (b *builder) addString(ref string, offset int, kind Kind) *pendingLink {
	start := len(b.arena)
	b.arena = append(b.arena, ref...)
	return b.addTail(start, offset, kind)
}

// addTail records a link whose reference is the arena from start on.
func (b *builder) addTail(start, offset int, kind Kind) *pendingLink {
	if len(b.links) >= MaxLinks || len(b.arena) > maxArena {
		b.arena = b.arena[:start]
		b.truncated = true
		return &b.discard
	}
	if b.queryEncoding != nil {
		b.arena = encodeQuery(b.arena, start, b.queryEncoding)
	}
	if n := len(b.links); n == cap(b.links) {
		b.links = slices.Grow(b.links, n) // append's smaller steps leave more garbage
	}
	b.links = append(b.links, pendingLink{ref: spanOf(start, len(b.arena)), offset: uint32(offset), kind: kind})
	return &b.links[len(b.links)-1]
}

func (b *builder) addAnchor(name span) {
	if len(b.anchors) >= MaxLinks {
		b.truncated = true
	} else if !name.empty() {
		b.anchors = append(b.anchors, name)
	}
}

// store copies s into the arena.
func (b *builder) store(s []byte) span {
	start := len(b.arena)
	b.arena = append(b.arena, s...)
	return spanOf(start, len(b.arena))
}

// spareBuffer returns an empty buffer with room for n bytes. It is the arena's unused
// end, so it is valid only until something is stored.
func (b *builder) spareBuffer(n int) []byte {
	used := len(b.arena)
	if cap(b.arena)-used < n {
		b.arena = append(b.arena, make([]byte, n)...)[:used]
	}
	return b.arena[used:used]
}

// storeText stores at most about limit bytes of s, with white space collapsed.
func (b *builder) storeText(s []byte, limit int) span {
	start := len(b.arena)
	b.arena = appendCollapsed(b.arena, start, s, limit)
	b.arena = b.arena[:start+len(trimSpaceRight(b.arena[start:]))]
	return spanOf(start, len(b.arena))
}

// appendCollapsed continues the text that starts at dst[start], turning each
// run of white space into one space. It stops at the first character boundary
// at or after limit bytes of text.
func appendCollapsed(dst []byte, start int, s []byte, limit int) []byte {
	limit += start
	if len(dst)+len(s) <= limit && isOneWord(s) {
		return append(dst, s...)
	}
	afterSpace := len(dst) == start || dst[len(dst)-1] == ' '
	for i := 0; i < len(s); i++ {
		for ; i+8 < len(s) && len(dst)+8 <= limit; i += 8 {
			w := binary.LittleEndian.Uint64(s[i:])
			spaces := matchBytes(w, ' ')
			if !isPrintable(w) || spaces&(spaces<<8) != 0 || afterSpace && s[i] == ' ' {
				break
			}
			dst, afterSpace = binary.LittleEndian.AppendUint64(dst, w), s[i+7] == ' '
		}
		c := s[i]
		if len(dst) >= limit && (utf8.RuneStart(c) || len(dst) >= limit+utf8.UTFMax) {
			break
		}
		if c == 0xc2 && i+1 < len(s) && s[i+1] == 0xa0 { // no-break space
			c = ' '
			i++
		}
		if c > ' ' {
			dst = append(dst, c)
			afterSpace = false
		} else if !afterSpace {
			dst = append(dst, ' ')
			afterSpace = true
		}
	}
	return dst
}

// relocate translates the offsets of the links from first on, which were found
// in a part or a decoded copy of the source.
func (b *builder) relocate(first int, translate func(offset int) int) {
	for i := first; i < len(b.links); i++ {
		b.links[i].offset = uint32(translate(int(b.links[i].offset)))
	}
}

// rebase makes the links from first on absolute, for a part that has a base of its own.
func (b *builder) rebase(first int, base weburl.URL) {
	if base == b.base {
		return
	}
	for i := first; i < len(b.links); i++ {
		if len(b.arena) > maxRebased {
			b.links = b.links[:i]
			b.truncated = true
			return
		}
		l := &b.links[i]
		if u, err := base.Resolve(string(b.arena[l.ref.start:l.ref.end])); err == nil {
			l.ref = b.store([]byte(u.String()))
		}
	}
}

// finish moves the results into d.
func (b *builder) finish(d *Document) {
	arena := string(b.arena)
	get := func(s span) string { return arena[s.start:s.end] }
	*d = Document{
		Dialect:    b.dialect,
		NoRanges:   d.NoRanges,
		Base:       b.base,
		Title:      get(b.title),
		Anchors:    resize(d.Anchors, len(b.anchors)),
		Links:      resize(d.Links, len(b.links)),
		HasAnchors: b.hasAnchors && len(b.anchors) < MaxLinks,
		Shell:      b.shell,
		Truncated:  b.truncated,
		Separator:  b.separator,

		Language:      get(b.language),
		Canonical:     get(b.canonical),
		NoIndex:       b.noIndex,
		PasswordField: b.passwordField,
		Text:          b.mainText,

		scratch: b,
	}
	for i, s := range b.anchors {
		d.Anchors[i] = get(s)
	}
	for _, t := range b.translations {
		d.Translations = append(d.Translations, Translation{get(t.language), get(t.ref)})
	}
	for i := 1; i < len(b.links); i++ {
		if b.links[i].offset < b.links[i-1].offset {
			slices.SortStableFunc(b.links, func(x, y pendingLink) int { return cmp.Compare(x.offset, y.offset) })
			break
		}
	}
	b.locate(d.Links)
	for i := range b.links {
		f, l := &b.links[i], &d.Links[i]
		l.Ref, l.Text, l.Rel = get(f.ref), get(f.text), get(f.rel)
		l.Template, l.place = f.template, 0
		l.Start, l.End, l.Syntax, l.pathOnly = 0, 0, NoSyntax, false
		l.Kind = f.kind
		l.NoFollow = f.noFollow
		l.NoFetch = f.noFetch
	}
	b.finishPlaces(d, arena)
	if !isASCII(b.arena) {
		d.repairStrings()
	}
}

// resize returns s with length n. What lies beyond is cleared, so that it does
// not keep an earlier document's strings alive.
func resize[T any](s []T, n int) []T {
	if n <= len(s) {
		clear(s[n:])
		return s[:n]
	}
	return slices.Grow(s[:0], n)[:n]
}

// repairStrings replaces malformed UTF-8. Validating only the results saves a
// pass over the whole body.
func (d *Document) repairStrings() {
	repair := func(s *string) {
		if !utf8.ValidString(*s) {
			*s = strings.Map(func(r rune) rune { return r }, *s)
		}
	}
	repair(&d.Title)
	repair(&d.Language)
	repair(&d.Canonical)
	for i := range d.Translations {
		repair(&d.Translations[i].Language)
		repair(&d.Translations[i].Ref)
	}
	for i := range d.Anchors {
		repair(&d.Anchors[i])
	}
	for i := range d.Links {
		repair(&d.Links[i].Ref)
		repair(&d.Links[i].Text)
		repair(&d.Links[i].Rel)
	}
}

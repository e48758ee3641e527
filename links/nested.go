package links

import (
	"unicode/utf8"

	"github.com/wend/wend/weburl"
)

// readPart adds the links of a document within the document, such as a mail's
// attachment. Their offsets refer to body. The part's title and anchors are not
// the document's.
func (b *builder) readPart(read formatReader, body []byte, charset string, base weburl.URL) error {
	if b.nesting >= maxNesting || len(b.links) >= MaxLinks {
		b.truncated = true
		return nil
	}
	part := builder{base: base, nesting: b.nesting + 1}
	err := read(&part, body, charset)
	first := len(b.links)
	for _, l := range part.links {
		text := b.store(part.arena[l.text.start:l.text.end])
		rel := b.store(part.arena[l.rel.start:l.rel.end])
		added := b.add(part.arena[l.ref.start:l.ref.end], int(l.offset), l.kind)
		added.text, added.rel, added.noFollow, added.noFetch = text, rel, l.noFollow, l.noFetch
	}
	if len(part.source) != len(body) && len(part.links) > 0 {
		b.relocate(first, transcodedOffsets(part.source, body).source)
	}
	b.rebase(first, part.base)
	b.truncated = b.truncated || part.truncated
	return err
}

// innerBase returns the base of a part that names one, or else the outer base.
func innerBase(outer weburl.URL, ref string) weburl.URL {
	if ref != "" {
		if u, err := outer.Resolve(ref); err == nil && len(u.String()) <= maxBase {
			return u
		}
	}
	return outer
}

// transcodedOffsets maps offsets in UTF-8 text back to its legacy-encoded source.
// Lines are exact, and so are columns if the encoding has a byte per character.
func transcodedOffsets(decoded, source []byte) (m offsetMap) {
	at := 0
	for offset, line := range lines(decoded) {
		end, next := lineEnd(source, at)
		m.mark(offset, at)
		for i := 0; i < len(line); {
			_, size := utf8.DecodeRune(line[i:])
			i += size
			at = min(at+1, end)
			if size > 1 {
				m.mark(offset+i, at)
			}
		}
		at = next
	}
	return m
}

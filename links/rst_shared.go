package links

import "bytes"

// The readers of reStructuredText and AsciiDoc share what is in this file.

// addSourceLink adds a link with one of the Rels of sources, or none. An empty reference is no link.
func (b *builder) addSourceLink(ref string, offset int, kind Kind, rel string, text []byte) {
	if ref == "" || len(b.links) >= MaxLinks || len(b.arena) > maxArena {
		b.truncated = b.truncated || ref != ""
		return
	}
	storedRel, storedText := b.store([]byte(rel)), b.storeText(text, maxText)
	l := b.addString(ref, offset, kind)
	l.rel, l.text, l.noFetch = storedRel, storedText, rel == RelComputed
}

func (b *builder) addAnchorString(name string) { b.addAnchor(b.store([]byte(name))) }

// keepHTML copies a range of the source into a page that is otherwise blank, and may be nil.
func keepHTML(page, source []byte, start, end int) []byte {
	if page == nil {
		page = bytes.Repeat([]byte{' '}, len(source))
	}
	copy(page[start:], source[start:end])
	return page
}

// readEmbeddedHTML adds the links and anchors of a page that keepHTML made.
func (b *builder) readEmbeddedHTML(page []byte) {
	reader := htmlReader{builder: b, src: page, inMarkdown: true, sawBase: true, sawTitle: true}
	reader.read()
}

package links

import (
	"encoding/binary"

	"github.com/wend/wend/internal/text/ascii"
)

// This file is a fast path for what most of a page is: text, and tags with only
// the commonest attributes, written in the usual way. It leaves all else to
// htmlReader.read, which gives the same results without it.

// These are pieces of markup as little-endian words.
const (
	classWord = ' ' | 'c'<<8 | 'l'<<16 | 'a'<<24 | 's'<<32 | 's'<<40 | '='<<48 | '"'<<56
	titleWord = ' ' | 't'<<8 | 'i'<<16 | 't'<<24 | 'l'<<32 | 'e'<<40 | '='<<48 | '"'<<56
	hrefWord  = ' ' | 'h'<<8 | 'r'<<16 | 'e'<<24 | 'f'<<32 | '='<<40 | '"'<<48
	idWord    = ' ' | 'i'<<8 | 'd'<<16 | '='<<24 | '"'<<32
	endAWord  = '<' | '/'<<8 | 'a'<<16 | '>'<<24
)

// skimMargin is how much of the window must follow a "<" or a closing quote.
const skimMargin = shortRun

// canSkim reports whether the reader is in the body of an HTML page, and in no
// element that has rules for its content.
func (r *htmlReader) canSkim() bool {
	o := r.page
	return o != nil && o.marks != nil && o.inBody && o.open[boxOptions] == 0 && r.visibleText >= minPageText &&
		r.templates == 0 && r.foreign == nil && !r.noscript && !r.xml
}

// skim reads from offset i for as long as it can, and returns where it stopped.
func (r *htmlReader) skim(i int) int {
	for m := r.page.marks; ; {
		if i >= m.stale {
			m.moveTo(r.src, i)
		}
		i = r.skimWindow(i)
		if i < m.stale || !r.canSkim() {
			return i
		}
	}
}

func (r *htmlReader) skimWindow(i int) int {
	src, o, t := r.src, r.page, &r.tag
	m := o.marks
	for i < m.end {
		if src[i] != '<' {
			end := m.start + m.opens.next(i-m.start)
			if end == m.end {
				break
			}
			if r.openLink != 0 {
				r.appendLinkText(src[i:end], true, false)
			}
			r.pageText(i, end)
			i = end
		}
		if i+skimMargin > m.end {
			break
		}
		ahead := (*[skimMargin]byte)(src[i:])
		if ahead[1] == '/' {
			key, n := lettersOf(binary.LittleEndian.Uint64(ahead[2:]))
			if ahead[2+n] != '>' || !ascii.IsLetter(ahead[2]) {
				break
			}
			i += n + len("</>")
			t.tagType = tagTypes.short(key)
			if r.openLink != 0 {
				r.endTag()
			}
			if t.box == boxInline {
				continue
			}
			o.closeBox(t.box, i)
		} else {
			key, n := lettersOf(binary.LittleEndian.Uint64(ahead[1:]))
			if !ascii.IsLetter(ahead[1]) {
				break
			}
			t.tagType, t.name, t.present, t.selfClosing = tagTypes.short(key), spanOf(i+1, i+1+n), 0, false
			end := i + n + len("<>")
			if ahead[1+n] != '>' {
				end = t.skimAttributes(src, m, end-1)
			}
			if end < 0 || t.box == boxOptions {
				break
			}
			i = end
			if t.box != boxInline {
				r.openBox()
			}
			if t.mayMatter() || r.openLink != 0 {
				if r.isPlainAnchor() {
					i = r.plainAnchor(i)
					continue
				}
				i = r.startTag(i)
				if !r.canSkim() {
					break
				}
				continue
			}
			if t.box == boxInline {
				continue
			}
		}
		// After the edge of a block, white space adds nothing to the page's text.
		if r.openLink == 0 {
			i = skipSpace(src, i)
		}
	}
	return i
}

// skimAttributes is the rest of scan, from the end of the tag's name. It returns -1
// for a tag that needs scan.
func (t *tag) skimAttributes(src []byte, m *marks, i int) int {
	for {
		var a attribute
		switch w := binary.LittleEndian.Uint64(src[i:]); {
		case byte(w) == '>':
			return i + 1
		case w == classWord:
			a, i = attrClass, i+len(` class="`)
		case w<<8>>8 == hrefWord:
			a, i = attrHref, i+len(` href="`)
		case w == titleWord:
			a, i = attrTitle, i+len(` title="`)
		case w<<24>>24 == idWord:
			a, i = attrID, i+len(` id="`)
		default:
			return -1
		}
		end := m.start + m.quotes.next(i-m.start)
		if end+skimMargin > m.end || t.has(a) {
			return -1
		}
		t.present |= 1 << a
		t.values[a] = spanOf(i, end)
		i = end + 1
	}
}

// isPlainAnchor reports whether the tag only starts a link, which needs no decoding.
func (r *htmlReader) isPlainAnchor() bool {
	t, m := &r.tag, r.page.marks
	href := &t.values[attrHref]
	return t.element == elemA && t.present&^(1<<attrClass|1<<attrTitle) == 1<<attrHref && r.openLink == 0 &&
		m.start+m.stops.next(int(href.start)-m.start) == int(href.end)
}

// plainAnchor is startTag for such a tag. If the link's text is one plain word, it
// reads that and the end tag too.
func (r *htmlReader) plainAnchor(i int) int {
	src, t, m := r.src, &r.tag, r.page.marks
	href := t.values[attrHref]
	l := r.add(src[href.start:href.end], int(href.start), Anchor)
	if l == &r.discard {
		return i
	}
	r.openLink = len(r.links)
	end := m.start + m.stops.next(i-m.start)
	if end > i && end-i <= maxText && uint32(wordAt(src, end)) == endAWord {
		r.pageText(i, end)
		l.text, r.openLink = r.store(src[i:end]), 0
		return end + len("</a>")
	}
	r.openLabel = span{}
	if t.has(attrTitle) {
		r.openLabel = t.values[attrTitle]
	}
	return i
}

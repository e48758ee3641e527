package links

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/wend/wend/internal/text/ascii"
	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/weburl"
)

// A page with scripts and fewer than minPageText bytes of text is taken for the
// empty shell of a JavaScript application.
const minPageText = 80

// An htmlReader walks the tags of HTML, XHTML or SVG. It builds no tree, and
// keeps only the state that decides what is markup and what is a link's text.
// It reads a page as a browser does that runs no scripts.
type htmlReader struct {
	*builder
	src []byte
	tag tag
	xml bool
	// page collects the main text. It is nil for a picture and for HTML within
	// another document.
	page *outline
	// inMarkdown is set for the HTML within Markdown, where prose can mention
	// <title> or <script> without ever closing it.
	inMarkdown bool
	// noScriptEndLeft is set once a search has shown that no </script> is left.
	noScriptEndLeft bool

	// foreign holds the open SVG and MathML elements, innermost last.
	foreign   []foreignElement
	templates int // depth within inert templates
	noscript  bool

	// openLink is one more than the index of the link whose text is being read,
	// or 0 outside a link.
	openLink  int
	openLabel span // its title or aria-label in src, for when it has no text

	ownBase                     weburl.URL
	sawBase, sawTitle, noFollow bool
	sawRefresh, sawScript       bool
	sawSilencer                 bool // a comment or an attribute that may be one
	// visibleText counts the bytes of text seen, until it reaches minPageText. A
	// link to another page, a frame or a refresh sets it to minPageText at once.
	visibleText int
	// declared is the encoding that a meta element names. While tentative, an
	// encoding other than UTF-8 stops the reader.
	declared  encoding.Encoding
	tentative bool
}

func readHTML(b *builder, body []byte, charset string) error {
	enc, body := externalEncoding(body, charset)
	if hasPrefixFold(body[skipSpace(body, 0):], "<!doctype netscape-bookmark") && (enc == nil || enc == unicode.UTF8) {
		// Exports always claim UTF-8, even after an editor has saved them otherwise.
		enc = unicode.UTF8
		body = textenc.Decode(body)
	}
	if enc == nil {
		// Most pages turn out to be UTF-8, so read first and start again if not.
		from := b.base
		r := htmlReader{builder: b, src: body, tentative: true}
		r.readPage()
		enc = r.declared
		if enc == nil {
			enc = xmlEncoding(body)
		}
		if enc == unicode.UTF8 || enc == nil && utf8.Valid(body) {
			return nil
		}
		if enc == nil || enc == charmap.XUserDefined {
			enc = charmap.Windows1252
		}
		b.restart(from)
	}
	b.queryEncoding = queryEncodingFor(enc)
	r := htmlReader{builder: b, src: decode(body, enc)}
	r.readPage()
	return nil
}

func readXHTML(b *builder, body []byte, charset string) error {
	r := htmlReader{builder: b, src: decodeXML(body, charset), xml: true}
	r.readPage()
	return nil
}

func readSVG(b *builder, body []byte, charset string) error {
	// It has no anchors, since fragments such as #svgView(...) name no element.
	r := htmlReader{builder: b, src: decodeXML(body, charset), xml: true}
	r.readDocument()
	return nil
}

func (r *htmlReader) readPage() {
	if r.nesting == 0 {
		r.beginOutline()
		r.arena = slices.Grow(r.arena, len(r.src)/3) // which nearly always spares it growing in small steps
	}
	r.readDocument()
	r.hasAnchors = true
	r.shell = r.sawScript && r.visibleText < minPageText
	if r.page != nil {
		r.finishOutline()
	}
	// A page on the web does not decide what is crawled.
	if scheme := r.base.Scheme(); r.sawSilencer && (scheme != "http" && scheme != "https" || r.dialect != "") {
		r.silence()
	}
}

func (r *htmlReader) readDocument() {
	r.source = r.src
	r.read()
	if !r.ownBase.IsZero() {
		r.base = r.ownBase
	}
}

func (r *htmlReader) read() {
	src := r.src
	first := len(r.links)
	for i := 0; i < len(src); {
		if r.canSkim() {
			i = r.skim(i)
			if i == len(src) {
				break
			}
		}
		if src[i] != '<' {
			n := firstMatch(matchBytes(wordAt(src, i), '<')) // most text between tags is short
			if n == 8 {
				n = bytes.IndexByte(src[i:], '<')
				if n < 0 {
					n = len(src) - i
				}
			}
			if r.openLink != 0 || r.visibleText < minPageText {
				r.linkText(src[i:i+n], true)
			}
			if r.page != nil && r.templates == 0 {
				r.pageText(i, i+n)
			}
			i += n
		}
		switch rest := src[i:]; {
		case len(rest) < 3:
			r.text(i, len(src), true)
			i = len(src)
		case ascii.IsLetter(rest[1]):
			i = r.tag.scan(src, i+1)
			if i < 0 {
				i = len(src)
				break
			}
			if r.xml {
				r.dropPrefix()
			}
			if r.page != nil && r.templates == 0 && (r.tag.box != boxInline || !r.page.inBody) {
				r.openBox()
			}
			if r.tag.mayMatter() || r.openLink != 0 || r.foreign != nil || r.xml {
				i = r.startTag(i)
			}
		case rest[1] == '/' && ascii.IsLetter(rest[2]):
			i = r.tag.scanEnd(src, i+2)
			if i < 0 {
				i = len(src)
				break
			}
			if r.xml {
				r.dropPrefix()
			}
			if r.tag.box != boxInline && r.page != nil && r.templates == 0 {
				r.page.closeBox(r.tag.box, i)
			}
			if r.awaitsEndTag() {
				r.endTag()
			}
		default:
			i = r.otherMarkup(i)
		}
	}
	r.closeLink()
	if r.noFollow {
		for i := first; i < len(r.links); i++ {
			if l := &r.links[i]; l.kind == Anchor || l.kind == Meta {
				l.noFollow = true
			}
		}
	}
}

// otherMarkup skips whatever starts with "<" at src[i] and is not a tag.
func (r *htmlReader) otherMarkup(i int) int {
	src := r.src
	switch rest := src[i:]; {
	case hasPrefix(rest, "<!--"):
		end := skipComment(src, i+len("<!--"))
		r.sawSilencer = r.sawSilencer || maySilence(src[i:end])
		return end
	case hasPrefix(rest, "<![CDATA[") && (r.xml || r.foreign != nil):
		start := i + len("<![CDATA[")
		end := indexFrom(src, start, "]]>")
		r.text(start, end, false)
		return skipPast(src, end, "]]>")
	case hasPrefix(rest, "<?") && r.xml:
		end := skipPast(src, i+2, "?>")
		if hasPrefix(rest, "<?xml-stylesheet") {
			tagEnd := r.tag.scan(src[:end], i+2)
			if tagEnd > 0 {
				r.link(attrHref, Embed)
			}
		}
		return end
	case rest[1] == '!' || rest[1] == '?' || rest[1] == '/':
		return skipPast(src, i+2, ">")
	}
	r.text(i, i+1, false)
	return i + 1
}

// text handles the text between tags.
func (r *htmlReader) text(start, end int, escaped bool) {
	r.linkText(r.src[start:end], escaped)
	if r.page != nil && r.templates == 0 && start < end {
		r.pageText(start, end)
	}
}

// linkText adds to the open link's text, and to the count of visible text.
func (r *htmlReader) linkText(s []byte, escaped bool) {
	if r.templates > 0 {
		return
	}
	if r.visibleText < minPageText && !r.noscript {
		r.visibleText += len(trimSpace(s))
	}
	if r.openLink != 0 {
		r.appendLinkText(s, escaped, false)
	}
}

func (r *htmlReader) appendLinkText(s []byte, escaped, inAttribute bool) {
	if len(r.anchorText) >= maxText {
		return
	}
	if escaped && bytes.IndexByte(s, '&') >= 0 {
		s = appendUnescaped(r.spareBuffer(len(s)), s, inAttribute)
	}
	r.anchorText = appendCollapsed(r.anchorText, 0, s, maxText)
}

// closeLink ends the open a element, and gives its link the text.
func (r *htmlReader) closeLink() {
	if r.openLink == 0 {
		return
	}
	if len(r.anchorText) == 0 {
		r.appendLinkText(r.src[r.openLabel.start:r.openLabel.end], true, true)
	}
	r.links[r.openLink-1].text = r.store(trimSpaceRight(r.anchorText))
	r.openLink = 0
	r.anchorText = r.anchorText[:0]
}

// separateWords keeps the texts of two blocks in one link apart.
func (r *htmlReader) separateWords() {
	if e := r.tag.element; r.openLink != 0 && (e == elemBlock || e == elemSection || e == elemBackground) {
		r.appendLinkText([]byte{' '}, false, false)
	}
}

// startTag acts on the start tag that ends at offset i, and returns the
// offset at which markup resumes.
func (r *htmlReader) startTag(i int) int {
	t := &r.tag
	r.separateWords()
	foreign := false
	if r.foreign != nil || t.element == elemSVG || t.element == elemMath {
		foreign = r.enterForeign()
	}
	if foreign && r.templates == 0 {
		r.paintLinks(spanOf(int(t.name.end), i))
	}
	if r.templates == 0 && t.present != 0 {
		r.attributes(foreign)
		if r.tentative && r.declared != nil && r.declared != unicode.UTF8 {
			return len(r.src)
		}
	} else if t.element == elemA && r.templates == 0 {
		r.closeLink()
	}
	if t.selfClosing && (foreign || r.xml) {
		if t.element == elemA {
			r.closeLink()
		}
		r.sawScript = r.sawScript || t.element == elemScript
		return i
	}
	return r.content(i, foreign)
}

// content skips an element's content if that is not markup, as in a script.
func (r *htmlReader) content(i int, foreign bool) int {
	t, src := &r.tag, r.src
	name := src[t.name.start:t.name.end]
	plainHTML := !foreign && !r.xml
	if r.inMarkdown {
		if t.element != elemScript || r.noScriptEndLeft {
			return i
		}
		r.noScriptEndLeft = scriptEnd(src, i) == len(src)
		if r.noScriptEndLeft {
			return i
		}
	}
	switch t.element {
	case elemScript:
		if kind := r.value(attrType); !bytes.HasSuffix(kind, []byte("json")) {
			r.sawScript = true
		}
		if plainHTML {
			return scriptEnd(src, i)
		}
		return r.xmlTextEnd(i, name)
	case elemStyle:
		end := 0
		if plainHTML {
			end = rawTextEnd(src, i, name)
		} else {
			end = r.xmlTextEnd(i, name)
		}
		if r.templates == 0 {
			r.embedded(spanOf(i, end), !plainHTML && indexFrom(src[:end], i, "<![CDATA[") == end, (*builder).scanCSS)
		}
		return end
	case elemTitle:
		// The title of a picture within a page is only a tooltip.
		if foreign && (!r.xml || len(r.foreign) > 2) {
			return i
		}
		end := rawTextEnd(src, i, name)
		if !r.sawTitle && r.templates == 0 {
			r.sawTitle = true
			r.title = r.storeEscapedText(src[i:end], false, maxTitle)
		}
		return end
	case elemRawText, elemIframe:
		if plainHTML {
			return rawTextEnd(src, i, name)
		}
	case elemPlaintext:
		if plainHTML {
			return len(src)
		}
	case elemTemplate:
		if !foreign && (r.templates > 0 || !t.has(attrShadowRootMode)) {
			r.templates++
		}
	case elemNoscript:
		r.noscript = true
	}
	return i
}

// xmlTextEnd is rawTextEnd where a CDATA section can hide the end tag.
func (r *htmlReader) xmlTextEnd(i int, name []byte) int {
	for src := r.src; ; i++ {
		i = indexFrom(src, i, "<")
		switch rest := src[i:]; {
		case len(rest) == 0, hasPrefix(rest, "</") && startsName(rest[2:], name):
			return i
		case hasPrefix(rest, "<![CDATA["):
			i = skipPast(src, i, "]]>") - 1
		}
	}
}

// awaitsEndTag reports whether an end tag could change anything.
func (r *htmlReader) awaitsEndTag() bool {
	return r.openLink != 0 || r.foreign != nil || r.templates > 0 || r.noscript
}

func (r *htmlReader) endTag() {
	r.separateWords()
	if r.foreign != nil {
		r.leaveForeign()
	}
	switch r.tag.element {
	case elemA:
		if r.templates == 0 {
			r.closeLink()
		}
	case elemTemplate:
		r.templates = max(r.templates-1, 0)
	case elemNoscript:
		r.noscript = false
	}
}

// dropPrefix reads an XML name such as svg:image by its local part.
func (r *htmlReader) dropPrefix() {
	if _, local, ok := bytes.Cut(r.src[r.tag.name.start:r.tag.name.end], []byte{':'}); ok {
		r.tag.tagType = tagTypes.lookup(local)
	}
}

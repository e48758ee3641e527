package links

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/wend/wend/internal/text/ascii"
	"github.com/wend/wend/weburl"
)

// maxExpanded is above the 50 MB that the sitemap protocol allows.
const maxExpanded = 64 << 20

// readGzip reads a compressed sitemap. Any other compressed file has no links.
func readGzip(b *builder, body []byte, _ string) error {
	if hasPrefix(body, "\x1f\x8b") { // Otherwise the transport has already decompressed it.
		z, err := gzip.NewReader(bytes.NewReader(body))
		if err != nil {
			return fmt.Errorf("expanding: %w", err)
		}
		var expanded bytes.Buffer
		if _, err = io.CopyN(&expanded, z, 1024); err == nil && sitemapReader(expanded.Bytes()) != nil {
			_, err = io.CopyN(&expanded, z, maxExpanded+1-1024)
			b.truncated = err == nil
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("expanding: %w", err)
		}
		body = expanded.Bytes()
		b.expanded = true
	}
	read := sitemapReader(body)
	if read == nil {
		return nil
	}
	if err := read(b, body, ""); !b.truncated {
		return err
	}
	return nil
}

// sitemapReader returns the reader for an XML sitemap or for a plain list of
// URLs, or nil if head starts neither.
func sitemapReader(head []byte) formatReader {
	head = trimSpace(decodeText(head[:min(len(head), 1024)], ""))
	switch {
	case hasPrefix(head, "<"):
		return readXML
	case hasPrefixFold(head, "http://"), hasPrefixFold(head, "https://"):
		return readURIList
	}
	return nil
}

// A feedReader reads sitemaps, RSS, Atom, OPML and XBEL. It accepts what is not
// well-formed, such as a bare "&", because many real feeds are not.
type feedReader struct {
	*builder
	src  []byte
	root string
	open []xmlElement
	// lastEnd is just past the content of the element that was closed last.
	lastEnd int
}

type xmlElement struct {
	name, local string
	tag         span // its attributes
	content     int
	base        weburl.URL
	firstLink   int
	title       span
}

// readXML chooses the format by the root element. Other XML has no links.
func readXML(b *builder, body []byte, charset string) error {
	if hasPrefix(body, "\x1f\x8b") && !b.expanded && b.nesting == 0 {
		return readGzip(b, body, charset)
	}
	r := feedReader{builder: b, src: decodeXML(body, charset)}
	b.source = r.src
	var t tag
	for i := indexFrom(r.src, 0, "<"); i >= 0 && i+2 < len(r.src); i = indexFrom(r.src, i, "<") {
		switch rest := r.src[i:]; {
		case hasPrefix(rest, "<!--"):
			i = skipPast(r.src, i+len("<!--"), "-->")
		case hasPrefix(rest, "<![CDATA["):
			i = skipPast(r.src, i, "]]>")
		case rest[1] == '/':
			end := skipPast(r.src, i, ">")
			r.end(string(trimSpace(bytes.TrimSuffix(r.src[i+2:end], []byte{'>'}))), i)
			i = end
		case !ascii.IsLetter(rest[1]):
			i++
		default:
			i = t.scan(r.src, i+1)
			if i < 0 {
				i = len(r.src)
				break
			}
			name := string(r.src[t.name.start:t.name.end])
			local := strings.ToLower(name[strings.IndexByte(name, ':')+1:])
			if r.root == "" {
				r.root = local
				switch local {
				case "html":
					return readXHTML(b, body, charset)
				case "svg":
					return readSVG(b, body, charset)
				case "urlset", "sitemapindex", "rss", "rdf", "feed", "entry", "opml", "xbel":
				default:
					if holdsMARC(r.src) {
						return readMARCXML(b, body, charset)
					}
					return nil
				}
			}
			r.start(xmlElement{name: name, local: local, tag: spanOf(int(t.name.end), i), content: i})
			if t.selfClosing {
				r.end(name, i)
			}
		}
	}
	if len(r.open) > 0 {
		return fmt.Errorf("the XML ends before </%s>: %w", r.open[0].name, io.ErrUnexpectedEOF)
	}
	return nil
}

func (r *feedReader) start(e xmlElement) {
	const maxDepth = 64
	if len(r.open) >= maxDepth {
		// Unescaped HTML leaves elements open. Keep the outer ones, which matter.
		r.open = r.open[:maxDepth-1]
	}
	e.base = r.base
	e.firstLink = len(r.links)
	if len(r.open) > 0 {
		e.base = r.open[len(r.open)-1].base
	}
	e.base = innerBase(e.base, r.attribute(&e, "xml:base"))
	if !r.inContent() {
		r.attributeLinks(&e)
		r.rebase(e.firstLink, e.base)
	}
	r.open = append(r.open, e)
}

// inContent reports whether the reader is inside an item's description or
// content, which is read as one nested document when its element closes.
func (r *feedReader) inContent() bool {
	for i := range r.open {
		if r.open[i].holdsHTML() {
			return true
		}
	}
	return false
}

func (e *xmlElement) holdsHTML() bool {
	return e.name == "description" || e.local == "encoded" || e.name == "content" || e.name == "summary" ||
		e.name == "atom:content" || e.name == "atom:summary"
}

func (r *feedReader) isSitemap() bool { return r.root == "urlset" || r.root == "sitemapindex" }

func (r *feedReader) attributeLinks(e *xmlElement) {
	add := func(name string, kind Kind) *pendingLink {
		value := r.attributeSpan(e, name)
		start := skipSpace(r.src[:value.end], int(value.start))
		if start == int(value.end) {
			return &r.discard
		}
		return r.addTail(int(r.storeValue(trimSpaceRight(r.src[start:value.end])).start), start, kind)
	}
	switch e.local {
	case "link":
		switch rel := r.attribute(e, "rel"); {
		case rel == "enclosure":
			add("href", Embed)
		case !r.isSitemap() && (rel == "" || rel == "alternate" || rel == "related" || rel == "via"):
			add("href", Anchor)
		default:
			add("href", Meta).noFetch = rel == "hub"
		}
	case "enclosure", "thumbnail", "player", "transcript", "chapters":
		add("url", Embed)
	case "content":
		add("url", Embed)
		add("src", Embed)
	case "image":
		add("href", Embed)
	case "source":
		add("url", Meta)
	case "bookmark":
		add("href", Anchor)
	case "outline":
		add("xmlurl", Anchor)
		add("htmlurl", Anchor)
		add("url", Anchor)
		r.setText(e.firstLink, r.storeText([]byte(r.attribute(e, "text")), maxText))
	}
}

// end closes the innermost open element of that name, whose content ends at offset at.
func (r *feedReader) end(name string, at int) {
	depth := len(r.open) - 1
	for depth >= 0 && r.open[depth].name != name {
		depth--
	}
	if depth < 0 {
		return
	}
	e := r.open[depth]
	r.open = r.open[:depth]
	if r.inContent() {
		return
	}
	switch content := spanOf(e.content, at); {
	case e.holdsHTML():
		r.htmlLinks(&e, content)
	case e.local == "item" || e.local == "entry" || e.local == "bookmark":
		for i := e.firstLink; i < len(r.links); i++ {
			if r.links[i].text.empty() {
				r.links[i].text = e.title
			}
		}
	case depth > 0 && r.lastEnd <= e.content: // it has no child elements
		r.leaf(&e, &r.open[depth-1], content)
	}
	r.lastEnd = at + 1
}

// leaf reads an element that holds only text.
func (r *feedReader) leaf(e, parent *xmlElement, content span) {
	kind := Meta
	switch e.local {
	case "title":
		text, _ := r.characters(content)
		if e.name != "title" && e.name != "atom:title" {
			return
		}
		if parent.local == "channel" || len(r.open) == 1 || parent.local == "head" {
			r.title = r.storeText(text, maxTitle)
		}
		parent.title = r.storeText(text, maxText)
		return
	case "loc":
		if parent.local == "image" {
			kind = Embed
		}
	case "thumbnail_loc", "content_loc", "player_loc", "icon", "logo", "url":
		kind = Embed
	case "link", "comments":
		if e.name == "slash:comments" { // a count
			return
		}
		kind = Anchor
	case "guid":
		text, _ := r.characters(content)
		if strings.EqualFold(r.attribute(e, "ispermalink"), "false") || startsWithURL(trimSpace(text)) == 0 {
			return
		}
	case "uri", "docs", "commentrss", "new-feed-url":
	default:
		return
	}
	text, m := r.characters(content)
	if start := skipSpace(text, 0); start < len(text) {
		first := len(r.links)
		r.add(trimSpaceRight(text[start:]), m.source(start), kind)
		r.rebase(first, e.base)
	}
}

// htmlLinks reads an item's description or content.
func (r *feedReader) htmlLinks(e *xmlElement, content span) {
	text, m := r.characters(content)
	read := readHTML
	kind := r.attribute(e, "type")
	switch {
	case r.isSitemap():
		return
	case strings.Contains(kind, "xhtml"):
		read = readXHTML
		text = r.src[content.start:content.end]
		m = offsetMap{{0, int32(content.start)}}
	case (e.local == "content" || e.local == "summary") && !strings.Contains(kind, "html"):
		read = readText
	}
	first := len(r.links)
	_ = r.readPart(read, text, "utf-8", e.base) // these readers never fail
	r.relocate(first, m.source)
}

// characters decodes an element's content: references and CDATA sections.
func (r *feedReader) characters(content span) (text []byte, m offsetMap) {
	src := r.src[:content.end]
	for i := int(content.start); i < len(src); {
		section := indexFrom(src, i, "<![CDATA[")
		text = appendUnescapedMapped(text, src[i:section], i, true, &m)
		if section == len(src) {
			break
		}
		section += len("<![CDATA[")
		m.mark(len(text), section)
		text = append(text, src[section:indexFrom(src, section, "]]>")]...)
		i = skipPast(src, section, "]]>")
	}
	return text, m
}

// attributeSpan finds an attribute by its name in lower case.
func (r *feedReader) attributeSpan(e *xmlElement, name string) span {
	for written, value := range allAttributes(r.src, e.tag) {
		if equalFold(written, name) {
			return value
		}
	}
	return span{}
}

func (r *feedReader) attribute(e *xmlElement, name string) string {
	value := r.attributeSpan(e, name)
	return string(appendUnescaped(nil, trimSpace(r.src[value.start:value.end]), true))
}

package links

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdownParser reads GitHub Flavored Markdown. It is safe for concurrent use.
// Footnotes matter only as blocks, which would otherwise pass for link definitions.
var markdownParser = parser.NewParser(
	parser.WithBlockParsers(limitBlocks(append(parser.DefaultBlockParsers(),
		util.Prioritized(extension.NewFootnoteBlockParser(), 999)))...),
	parser.WithInlineParsers(limitInlines(append(parser.DefaultInlineParsers(),
		util.Prioritized(extension.NewStrikethroughParser(), 500)))...),
	parser.WithInlineParsers(util.Prioritized(bareURLParser{}, 999)),
	parser.WithParagraphTransformers(
		util.Prioritized(batchedDefinitions{}, 100),
		util.Prioritized(limitedTable{extension.NewTableParagraphTransformer()}, 200)),
)

// A markdownReader walks a parsed document.
type markdownReader struct {
	*builder
	src []byte
	// page is a copy of src with all but the embedded HTML and the text between
	// its tags blanked out. It is read as one page, since a tag opened in one
	// block may close in another. It is nil until there is HTML.
	page []byte
	// definitions holds the offsets of the destinations that were added.
	definitions map[int]bool
	// slugs counts the headings that gave each anchor.
	slugs map[string]int
	// inHTMLLink is set between inline <a href> and </a>, where a URL is only text.
	inHTMLLink bool
}

func readMarkdown(b *builder, body []byte, charset string) error {
	b.source = decodeText(body, charset)
	b.hasAnchors = true
	r := markdownReader{builder: b, src: b.source, definitions: map[int]bool{}, slugs: map[string]int{}}
	if end := frontMatterEnd(r.src); end > 0 || hasLoneCR(r.src) {
		r.readFrontMatter(end)
		r.src = bytes.Clone(r.src)
		for i, c := range r.src {
			if i < end || c == '\r' && !hasPrefix(r.src[i:], "\r\n") {
				r.src[i] = '\n'
			}
		}
	}
	end := markdownEnd(r.src)
	root, limited := parseMarkdown(r.src[:end])
	if err := ast.Walk(root, r.visit); err != nil {
		return err
	}
	// Rendered Markdown is a part of a page, so a base element has no effect.
	page := htmlReader{builder: b, src: r.page, inMarkdown: true, sawBase: true, sawTitle: true}
	page.read()
	if limited || end < len(r.src) {
		b.scanTextPart(r.src, end, len(r.src))
		b.truncated = true
		b.hasAnchors = end == len(r.src)
	}
	return nil
}

var (
	frontMatterKey   = regexp.MustCompile(`^(?:["']?[\pL_][^:=]*["']?(?::(?:\s|$)|=)|\[+[\w."-]+\]+$)`)
	frontMatterTitle = regexp.MustCompile(`(?:^|[\r\n])title[ \t]*[:=][ \t]*["']?([^\r\n]*?)["']?[ \t]*[\r\n]`)
)

// frontMatterEnd returns the offset after leading YAML or TOML, or 0.
func frontMatterEnd(src []byte) int {
	fence := ""
	sawKey := false
	for offset, line := range lines(src) {
		line = trimSpaceRight(line)
		switch {
		case len(line) == 0:
		case fence == "":
			fence = string(line)
			if fence != "---" && fence != "+++" {
				return 0
			}
		case string(line) == fence || string(line) == "...":
			if !sawKey {
				return 0
			}
			return offset + len(line)
		case !sawKey && line[0] != '#':
			sawKey = frontMatterKey.Match(line)
			if !sawKey {
				return 0
			}
		}
	}
	return 0
}

func (r *markdownReader) readFrontMatter(end int) {
	if m := frontMatterTitle.FindSubmatch(r.src[:end]); m != nil {
		r.title = r.storeText(m[1], maxTitle)
	}
	r.scanText(r.src[:end])
	for i := range r.links {
		r.links[i].kind = Meta
	}
}

func (r *markdownReader) visit(node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	switch n := node.(type) {
	case *ast.Heading:
		r.heading(n)
	case *ast.Link:
		r.destination(n, n.Destination, Anchor)
	case *ast.Image:
		r.destination(n, n.Destination, Embed)
		return ast.WalkSkipChildren, nil // only the plain text of its description is shown
	case *ast.AutoLink:
		url := n.URL(r.src)
		if n.AutoLinkType == ast.AutoLinkEmail {
			url = append([]byte("mailto:"), url...)
		}
		r.add(url, r.offsetOf(n.Label(r.src), n), Anchor)
	case *bareURLNode:
		r.copyText(n.rest)
		switch url := r.src[n.start:n.rest.Stop]; {
		case r.inHTMLLink || insideLink(n):
		case n.email:
			r.addString("mailto:"+string(url), n.start, Anchor)
		default:
			r.addBare(url, n.start)
		}
	case *ast.Text:
		r.copyText(n.Segment)
	case *ast.RawHTML:
		r.copyHTML(n.Segments.Sliced(0, n.Segments.Len()), true)
	case *ast.HTMLBlock:
		r.htmlHeadings(n)
		r.copyHTML(n.Lines().Sliced(0, n.Lines().Len()), false)
		if n.HasClosure() {
			r.copyHTML([]text.Segment{n.ClosureLine}, false)
		}
	}
	if node.Type() == ast.TypeBlock {
		r.inHTMLLink = false
	}
	return ast.WalkContinue, nil
}

func insideLink(n ast.Node) bool {
	for depth := 0; n != nil && n.Type() == ast.TypeInline && depth < 32; n, depth = n.Parent(), depth+1 {
		if n.Kind() == ast.KindLink {
			return true
		}
	}
	return false
}

// offsetOf returns the offset of part in the source. The parser usually returns
// slices of src, whose capacity shows where they start. A copy is searched for
// near its node.
func (r *markdownReader) offsetOf(part []byte, node ast.Node) int {
	if at := cap(r.src) - cap(part); len(part) > 0 && at >= 0 && at < len(r.src) && &r.src[at] == &part[0] {
		return at
	}
	start := min(max(node.Pos(), 0), len(r.src))
	near := r.src[start:min(len(r.src), start+1024)]
	if at := bytes.Index(near, part); at >= 0 {
		return start + at
	}
	return start
}

// destination adds a link or an image. A reference link has the position of its
// definition, where the URL is written, and is added once however often it is used.
func (r *markdownReader) destination(n ast.Node, destination []byte, kind Kind) {
	offset := r.offsetOf(destination, n)
	if len(destination) == 0 && kind == Embed || r.definitions[offset] {
		return
	}
	r.definitions[offset] = true
	label := r.storeText(r.appendPlain(nil, n, true, 2*maxText), maxText)
	start := len(r.arena)
	r.arena = appendMarkdownText(r.arena, destination)
	r.addTail(start, offset, kind).text = label
}

// appendMarkdownText decodes backslash escapes, and references that end in ";".
func appendMarkdownText(dst, s []byte) []byte {
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '\\' && i+1 < len(s) && util.IsPunct(s[i+1]):
			i++
		case s[i] == '&':
			decoded, n := appendReference(dst, s[i:], true)
			if s[i+n-1] == ';' {
				dst = decoded
				i = i + n - 1
				continue
			}
		}
		dst = append(dst, s[i])
	}
	return dst
}

// appendPlain appends the text that a reader sees in n, up to about limit bytes.
func (r *markdownReader) appendPlain(dst []byte, n ast.Node, withImages bool, limit int) []byte {
	for child := n.FirstChild(); child != nil && len(dst) < limit; child = child.NextSibling() {
		switch c := child.(type) {
		case *ast.Text:
			value := c.Segment.Value(r.src)
			if c.IsRaw() {
				dst = append(dst, value...)
				break
			}
			// The parser may cut a character reference in two.
			for {
				next, ok := child.NextSibling().(*ast.Text)
				if !ok || next.Segment.Start != c.Segment.Stop {
					break
				}
				value = r.src[c.Segment.Stop-len(value) : next.Segment.Stop]
				child, c = next, next
			}
			dst = appendMarkdownText(dst, value)
			if c.SoftLineBreak() || c.HardLineBreak() {
				dst = append(dst, '\n')
			}
		case *bareURLNode:
			dst = append(dst, c.rest.Value(r.src)...)
		case *ast.AutoLink:
			dst = append(dst, c.Label(r.src)...)
		default:
			if withImages || child.Kind() != ast.KindImage {
				dst = r.appendPlain(dst, child, withImages, limit)
			}
		}
	}
	return dst
}

// copyHTML copies embedded HTML to the page.
func (r *markdownReader) copyHTML(segments []text.Segment, inline bool) {
	if r.page == nil {
		r.page = bytes.Repeat([]byte{' '}, len(r.src))
	}
	for i, s := range segments {
		markup := r.src[s.Start:s.Stop]
		if inline && equalFold(markup, "<script>") { // prose that mentions it
			continue
		}
		if inline && i == 0 && len(markup) > 1 && (startsName(markup[1:], []byte("a")) || hasPrefixFold(markup, "</a>")) {
			r.inHTMLLink = bytes.Contains(bytes.ToLower(markup), []byte("href"))
		}
		copy(r.page[s.Start:], markup)
	}
}

// copyText copies text to the page, where it may be the text of an a element.
func (r *markdownReader) copyText(s text.Segment) {
	for i := s.Start; r.page != nil && i < s.Stop; i++ {
		if r.src[i] != '<' {
			r.page[i] = r.src[i]
		}
	}
}

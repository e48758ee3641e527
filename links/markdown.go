package links

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extensionast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/wend/wend/internal/text/patterns"
)

// markdownParser reads GitHub Flavored Markdown. It is safe for concurrent use.
// Footnotes matter only as blocks, which would otherwise pass for link definitions.
var markdownParser = parser.NewParser(
	parser.WithBlockParsers(limitBlocks(append(withDialectHTML(parser.DefaultBlockParsers()),
		util.Prioritized(extension.NewFootnoteBlockParser(), 999)))...),
	parser.WithInlineParsers(limitInlines(append(parser.DefaultInlineParsers(),
		util.Prioritized(extension.NewStrikethroughParser(), 500)))...),
	parser.WithInlineParsers(util.Prioritized(wikiParser{}, 150), util.Prioritized(mathParser{}, 150), util.Prioritized(bareURLParser{}, 999)),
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

	mdx, notebook bool
	// tags are the masked tags of templates, in order.
	tags []templateTag
	// code holds the parts of the source that are shown as code.
	code []span
	// tabs holds the offsets of the tabs that have no anchor yet, and section the anchor of the last heading.
	tabs      []int
	section   string
	footnotes int
	// unknownAnchors is set if only a build can tell some of the anchors.
	unknownAnchors bool
}

func readMarkdown(b *builder, body []byte, charset string) error {
	r := markdownReader{builder: b, mdx: b.dialect == Docusaurus}
	return r.read(decodeText(body, charset))
}

// prepare makes src, a copy of the source in which the dialect's extensions are
// hidden or rewritten as CommonMark.
func (r *markdownReader) prepare() {
	r.src = bytes.Clone(r.source)
	if end := frontMatterEnd(r.src); end > 0 || hasLoneCR(r.src) {
		r.readFrontMatter(end)
		for i, c := range r.src {
			if i < end || c == '\r' && !hasPrefix(r.src[i:], "\r\n") {
				r.src[i] = '\n'
			}
		}
	}
	if r.mdx || r.dialect == MkDocs || r.dialect == VitePress || r.dialect == Sphinx {
		r.rewriteBlocks()
	}
	if r.mdx {
		r.rewriteMDX()
	} else {
		r.maskTemplates()
	}
}

func (r *markdownReader) read(source []byte) error {
	b, first := r.builder, len(r.links)
	b.source = source
	b.hasAnchors = true
	r.definitions = map[int]bool{}
	if r.slugs == nil {
		r.slugs = map[string]int{}
	}
	r.prepare()
	end := markdownEnd(r.src)
	root, limited := r.parse(r.src[:end])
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
	r.addTabs(len(r.src))
	b.hasAnchors = b.hasAnchors && !r.unknownAnchors
	r.resolveTemplates(first)
	r.markListings(first)
	if !r.notebook {
		b.applySilence(r.silencers())
	}
	return nil
}

func (r *markdownReader) noteCode(start, end int) { r.code = append(r.code, spanOf(start, end)) }

// markListings turns the includes that stand in code blocks into listings.
func (r *markdownReader) markListings(first int) {
	if r.dialect != MDBook && r.dialect != Jekyll {
		return
	}
	code := newCoverage(r.code)
	for i := first; i < len(r.links); i++ {
		if l := &r.links[i]; string(r.arena[l.rel.start:l.rel.end]) == RelInclude && code.has(l.offset) {
			r.setRel(l, RelListing)
		}
	}
}

// silencers returns those outside code, where they are only samples.
func (r *markdownReader) silencers() []silencer {
	if !maySilence(r.source) {
		return nil
	}
	prose := bytes.Clone(r.source)
	for _, s := range r.code {
		blankOut(prose[s.start:s.end])
	}
	return findSilencers(prose)
}

var (
	frontMatterKey   = patterns.Lazy(`^(?:["']?[\pL_][^:=]*["']?(?::(?:\s|$)|=)|\[+[\w."-]+\]+$)`)
	frontMatterTitle = patterns.Lazy(`(?:^|[\r\n])title[ \t]*[:=][ \t]*["']?([^\r\n]*?)["']?[ \t]*[\r\n]`)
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
			sawKey = frontMatterKey().Match(line)
			if !sawKey {
				return 0
			}
		}
	}
	return 0
}

func (r *markdownReader) readFrontMatter(end int) {
	from := max(bytes.Index(r.src[:end], []byte("title"))-1, 0)
	if m := frontMatterTitle().FindSubmatch(r.src[from:end]); m != nil {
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
	case *ast.Paragraph, *ast.TextBlock, *extensionast.TableCell:
		r.paragraphIDs(n)
	case *extensionast.Footnote:
		r.footnote(string(n.Ref))
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		if lines := n.Lines(); lines.Len() > 0 {
			r.noteCode(min(max(n.Pos(), 0), lines.At(0).Start), lines.At(lines.Len()-1).Stop)
		}
	case *ast.CodeSpan:
		r.codeSpan(n)
	case *ast.Link:
		r.docsifyOptions(r.destination(n, n.Destination, Anchor), string(n.Title))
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
		case r.isPattern(url, n.rest.Stop):
			r.setRel(r.addBare(url, n.start), RelComputed)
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

func (r *markdownReader) codeSpan(n *ast.CodeSpan) {
	first, ok := n.FirstChild().(*ast.Text)
	last, ok2 := n.LastChild().(*ast.Text)
	if !ok || !ok2 {
		return
	}
	r.noteCode(first.Segment.Start, last.Segment.Stop)
	if r.dialect == Sphinx {
		r.role(first.Segment.Start, last.Segment.Stop)
	}
}

// isPattern reports whether a bare URL that ends at an offset holds a placeholder, or is cut short by one.
func (r *markdownReader) isPattern(url []byte, end int) bool {
	after := bytes.TrimLeft(r.src[end:min(end+3, len(r.src))], ":.")
	return hasPrefix(after, "\x7f") || hasPrefix(after, "{") || bytes.ContainsAny(url, "${") && barePlaceholder().Match(url)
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
func (r *markdownReader) destination(n ast.Node, destination []byte, kind Kind) *pendingLink {
	offset := r.offsetOf(destination, n)
	if len(destination) == 0 && kind == Embed || r.definitions[offset] {
		return &r.discard
	}
	r.definitions[offset] = true
	label := r.storeText(r.appendPlain(nil, n, true, 2*maxText), maxText)
	start := len(r.arena)
	r.arena = appendMarkdownText(r.arena, destination)
	if written := r.arena[start:]; bytes.IndexByte(written, '\\') >= 0 {
		// A renderer escapes it, so no browser takes it for a slash.
		r.arena = append(r.arena[:start], bytes.ReplaceAll(written, []byte{'\\'}, []byte("%5C"))...)
	}
	l := r.addTail(start, offset, kind)
	l.text = label
	return l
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
				i += n - 1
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
			value := c.Segment.Value(r.source)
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
				value = r.source[max(c.Segment.Stop-len(value), 0):next.Segment.Stop]
				child, c = next, next
			}
			dst = appendMarkdownText(dst, value)
			if c.SoftLineBreak() || c.HardLineBreak() {
				dst = append(dst, '\n')
			}
		case *bareURLNode:
			dst = append(dst, c.rest.Value(r.source)...)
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

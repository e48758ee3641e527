package links

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/wend/wend/internal/text/patterns"
)

var readerKey = parser.NewContextKey()

func readerOf(pc parser.Context) *markdownReader { return pc.Get(readerKey).(*markdownReader) }

// mathParser keeps TeX between dollar signs from being read as Markdown.
type mathParser struct{}

// Trigger implements parser.InlineParser.
func (mathParser) Trigger() []byte { return []byte{'$'} }

// Parse implements parser.InlineParser.
func (mathParser) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, at := block.PeekLine()
	src := block.Source()
	if at.Padding != 0 || len(line) < 2 {
		return nil
	}
	delimiter, limit := "$", at.Stop
	if line[1] == '$' {
		delimiter, limit = "$$", parent.Lines().At(parent.Lines().Len()-1).Stop
	}
	start := at.Start + len(delimiter)
	stop := indexFrom(src[:limit], start, delimiter)
	end := stop + len(delimiter)
	if end > limit || stop == start || bytes.IndexByte(src[start:stop], '`') >= 0 {
		return nil
	}
	// Prices and the shell's variables are not mathematics.
	if delimiter == "$" && (isSpace(src[start]) || isSpace(src[stop-1]) || src[start] == ']' || src[stop-1] == '[' ||
		end < limit && isAlphanumeric(src[end]) || at.Start > 0 && isAlphanumeric(src[at.Start-1])) {
		return nil
	}
	for position := at; position.Stop < end; {
		block.AdvanceLine()
		line, position = block.PeekLine()
		if line == nil {
			return ast.NewRawTextSegment(text.NewSegment(at.Start, end))
		}
	}
	_, position := block.Position()
	block.Advance(max(end-position.Start, 0))
	return ast.NewRawTextSegment(text.NewSegment(at.Start, end))
}

// wikiParser reads [[wikilinks]] in the dialects that have them.
type wikiParser struct{}

// Trigger implements parser.InlineParser.
func (wikiParser) Trigger() []byte { return []byte("![") }

// Parse implements parser.InlineParser.
func (wikiParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	r := readerOf(pc)
	if r.dialect != Obsidian && r.dialect != GitHubWiki {
		return nil
	}
	line, at := block.PeekLine()
	start, kind := len("[["), Anchor
	if line[0] == '!' {
		start, kind = len("![["), Embed
	}
	if at.Padding != 0 || !hasPrefix(line[start-2:], "[[") {
		return nil
	}
	end := start + bytes.IndexAny(line[start:], "[]")
	if end <= start || !hasPrefix(line[end:], "]]") || hasPrefix(line[end:], "]](") {
		return nil
	}
	name, label, piped := bytes.Cut(line[start:end], []byte{'|'})
	name = bytes.TrimSuffix(name, []byte{'\\'}) // a table escapes the bar
	if !piped {
		label = name
	} else if r.dialect == GitHubWiki && !wikiImage().Match(name) {
		start = end - len(label)
		name, label = label, name
	}
	if ref := trimSpace(name); len(ref) > 0 {
		l := r.add(ref, at.Start+skipSpace(line, start), kind)
		l.text = r.storeText(label, maxText)
		if !bytes.Contains(ref, []byte("://")) {
			r.setRel(l, RelWiki)
		}
	}
	block.Advance(end + len("]]"))
	return ast.NewRawTextSegment(text.NewSegment(at.Start, at.Start+end+len("]]")))
}

var (
	wikiImage         = patterns.Lazy(`(?i)\.(?:png|jpe?g|gif|svg|webp)\s*$`)
	markdownAttribute = patterns.Lazy(`^\s*<[^<>]*\smarkdown(?:[\s>]|=["']?(?:1|block|span))`)
	rawElement        = patterns.Lazy(`^\s*<(?:!--|(?:script|style)[\s>])`)
)

// dialectHTMLBlock leaves a tag inline where the dialect reads Markdown after it.
type dialectHTMLBlock struct{ parser.BlockParser }

func (p dialectHTMLBlock) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	r := readerOf(pc)
	if r.mdx && !rawElement().Match(line) || (r.dialect == MkDocs || r.dialect == Jekyll) && markdownAttribute().Match(line) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

func withDialectHTML(parsers []util.PrioritizedValue) []util.PrioritizedValue {
	for i, p := range parsers {
		if block := p.Value.(parser.BlockParser); string(block.Trigger()) == "<" {
			parsers[i].Value = dialectHTMLBlock{block}
		}
	}
	return parsers
}

// docsifyOptions applies the options that docsify takes from a link's title.
func (r *markdownReader) docsifyOptions(l *pendingLink, title string) {
	if r.dialect != Docsify {
		return
	}
	switch ref := r.arena[l.ref.start:l.ref.end]; {
	case strings.Contains(title, ":disabled"):
		r.setRel(l, RelIgnored)
	case strings.Contains(title, ":include") && bytes.HasSuffix(ref, []byte(".md")) && !strings.Contains(title, ":type=code"):
		r.setRel(l, RelInclude)
	case strings.Contains(title, ":include"):
		r.setRel(l, RelListing)
	case strings.Contains(title, ":ignore"): // the browser follows it, not the router
		r.setRel(l, RelAsset)
	}
}

// lastDefinitions lets the last definition of a label win, as Python-Markdown does.
type lastDefinitions struct {
	parser.Context
	byLabel map[string]parser.Reference
}

func (c lastDefinitions) AddReference(ref parser.Reference) {
	c.byLabel[util.ToLinkReference(ref.Label())] = ref
}

func (c lastDefinitions) Reference(label string) (parser.Reference, bool) {
	ref, found := c.byLabel[label]
	return ref, found
}

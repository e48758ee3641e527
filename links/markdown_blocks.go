package links

import (
	"bytes"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
)

// The blocks that generators add to Markdown are rewritten as CommonMark before
// the text is parsed. No byte that matters is moved, so positions stay exact.

var (
	admonition   = patterns.Lazy(`^(?:!!!|\?\?\?\+?|===[!+]{0,2}) +["\w]|^: {1,3}\S`)
	tabLabel     = patterns.Lazy(`^===[!+]{0,2} +"(.*)"`)
	containerTag = patterns.Lazy(`^(?::{3,}|/{3,}) *[\w-]*$`)
	snippetLine  = patterns.Lazy(`^-+8<-+(?:\s+["']([^"']+)["'])?$`)
	snippetRange = patterns.Lazy(`(?::[-\d,:]*|:[a-zA-Z][\w-]*)$`)
	vueSnippet   = patterns.Lazy(`^<<<\s*([^#{\[]*[^#{\[\s])`)
	vueInclude   = patterns.Lazy(`^<!--\s*@include:\s*([^#{]*?[^#{\s])\s*(?:[#{].*)?-->`)
)

// A fence is an open fenced block.
type fence struct {
	marker []byte
	// directive is the name of a MyST directive.
	directive string
	// prose is set if the body is Markdown.
	prose bool
	// body is the offset of its first line.
	body int
}

func (f fence) closedBy(line []byte) bool {
	return bytes.HasPrefix(line, f.marker) && len(bytes.TrimLeft(line, string(f.marker[:1]))) == 0
}

// A blockRewriter holds what is open at a line.
type blockRewriter struct {
	*markdownReader
	fences []fence
	// admonitions holds the indentation of each one's first line.
	admonitions []int
	inSnippets  bool
}

func (r *markdownReader) rewriteBlocks() {
	w := blockRewriter{markdownReader: r}
	for start := 0; start < len(r.src); {
		end, next := lineEnd(r.src, start)
		at := skipSpace(r.src[:end], start)
		if at < end {
			w.line(start, at, at+len(trimSpaceRight(r.src[at:end])))
		}
		start = next
	}
}

// line rewrites a line whose text, after its indentation, runs from at to end.
func (w *blockRewriter) line(start, at, end int) {
	line := w.src[at:end]
	var open fence
	if n := len(w.fences); n > 0 {
		open = w.fences[n-1]
	}
	inCode := open.marker != nil && !open.prose
	switch {
	case open.marker != nil && open.closedBy(bytes.TrimLeft(line, "> ")):
		w.fences = w.fences[:len(w.fences)-1]
		w.closeDirective(open, start)
		w.hideCode(at, end)
		return
	case w.include(at, end, inCode):
		w.blank(at, end)
		return
	case open.directive != "" && w.directiveLine(open, at, end), inCode:
		w.hideCode(at, end)
		return
	}
	if w.dialect == MkDocs {
		w.admonition(start, at, line)
	}
	if w.dialect == Sphinx && len(w.fences) > 0 && at-start < 4 {
		w.dedent(start, at, at-start)
	}
	switch {
	case w.openFence(at, end):
	case (line[0] == ':' || line[0] == '/') && containerTag().Match(line), w.dialect == Sphinx && w.mystLine(line):
		w.blank(at, end)
	}
}

// hideCode blanks a part of a code block.
func (r *markdownReader) hideCode(start, end int) {
	r.blank(start, end)
	r.noteCode(start, end)
}

// openFence opens the fenced block that a line starts, perhaps after the markers of lists and quotations.
func (w *blockRewriter) openFence(at, end int) bool {
	line := bytes.TrimLeft(w.src[at:end], "> -*+.)0123456789")
	if len(line) < 3 || line[0] != '`' && line[0] != '~' && (line[0] != ':' || w.dialect != Sphinx) {
		return false
	}
	info := bytes.TrimLeft(line, string(line[:1]))
	f := fence{marker: bytes.Clone(line[:len(line)-len(info)]), body: end}
	info = trimSpace(info)
	if len(f.marker) < 3 || line[0] == '`' && bytes.IndexByte(info, '`') >= 0 || len(w.fences) >= maxBlockDepth {
		return false
	}
	f.prose = line[0] == ':' || w.mdx && string(info) == "mdx-code-block"
	if w.dialect == MkDocs {
		w.addAttributeIDs(info)
	}
	hideTo := end
	if w.dialect == Sphinx && hasPrefix(info, "{") {
		hideTo = w.openDirective(&f, end-len(info), end)
	}
	w.fences = append(w.fences, f)
	w.hideCode(end-len(line), hideTo)
	if hideTo < end {
		w.src[end-len(line)] = filler // or the title would be indented code
	}
	return true
}

// admonition takes the indentation of MkDocs' admonitions, tabs and definitions off a line.
func (w *blockRewriter) admonition(start, at int, line []byte) {
	indent := at - start + 3*bytes.Count(w.src[start:at], []byte{'\t'})
	for n := len(w.admonitions); n > 0 && indent < w.admonitions[n-1]+4; n-- {
		w.admonitions = w.admonitions[:n-1]
	}
	n := 0
	for width := 0; width < 4*len(w.admonitions) && start+n < at; n++ {
		width++
		if w.src[start+n] == '\t' {
			width += 3
		}
	}
	w.dedent(start, at, n)
	if strings.IndexByte("!?=:", line[0]) >= 0 && admonition().Match(line) {
		w.admonitions = append(w.admonitions, indent)
		if m := tabLabel().FindSubmatch(line); m != nil {
			w.tabs = append(w.tabs, at)
		}
	}
}

// dedent moves n bytes of a line's indentation to the end of the line before.
func (r *markdownReader) dedent(start, at, n int) {
	if n == 0 || start+n > at {
		return
	}
	if start > 1 && r.src[start-2] == '\r' {
		r.src[start-2] = ' '
	}
	r.fill(max(start-1, 0), start+n-1, ' ')
	r.src[start+n-1] = '\n'
}

// include reads a line that stands for another file, and reports whether it is one.
func (w *blockRewriter) include(at, end int, inCode bool) bool {
	line := w.src[at:end]
	rel := RelInclude
	if inCode {
		rel = RelListing
	}
	switch {
	case w.dialect == MkDocs && line[0] == '-' && snippetLine().Match(line):
		m := snippetLine().FindSubmatchIndex(line)
		if m[2] < 0 {
			w.inSnippets = !w.inSnippets
		} else {
			w.snippet(at+m[2], at+m[3], rel)
		}
	case w.inSnippets:
		w.snippet(at, end, rel)
	case w.dialect == VitePress && hasPrefix(line, "<<<") && !inCode:
		if m := vueSnippet().FindSubmatchIndex(line); m != nil {
			w.addSource(string(line[m[2]:m[3]]), at+m[2], RelListing)
		}
	case w.dialect == VitePress && hasPrefix(line, "<!--") && !inCode:
		// In code it is as often a sample, which VitePress leaves alone if the file is missing.
		m := vueInclude().FindSubmatchIndex(line)
		if m == nil {
			return false
		}
		w.addSource(string(line[m[2]:m[3]]), at+m[2], rel)
	default:
		return false
	}
	return true
}

// snippet adds a file that pymdownx.snippets includes. A semicolon comments it out.
func (w *blockRewriter) snippet(start, end int, rel string) {
	if name := w.src[start:end]; name[0] != ';' {
		w.addSource(string(snippetRange().ReplaceAll(name, nil)), start, rel)
	}
}

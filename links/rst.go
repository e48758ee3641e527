package links

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
)

var (
	rstListMarker = patterns.Lazy(`^(?:[-*+•]|#\.|\(?\d{1,9}[.)])[ \t]+`)
	rstDirective  = patterns.Lazy(`^(?:\|[^|]+\|\s+)?([\pL\d][\pL\d_.:+-]*?) ?::(?:\s+|$)`)
	rstOption     = patterns.Lazy(`^:([\w -]+):(?:\s+|$)`)
	rstTarget     = patterns.Lazy("^_(?:`([^`]+)`|((?:\\\\.|[^\\\\])+?)) ?:(?:\\s+|$)")
	rstFootnote   = patterns.Lazy(`^\[([^\s\]]+)\](?:\s+|$)`)
)

// An rstLine is a line without the white space around it.
type rstLine struct {
	text           []byte
	offset, indent int
}

func (l rstLine) from(i int) rstLine { return rstLine{l.text[i:], l.offset + i, l.indent + i} }
func (l rstLine) end() int           { return l.offset + len(l.text) }

// An rstReader reads reStructuredText line by line.
type rstReader struct {
	*builder
	line   rstLine // the next one to read
	next   int     // where the line after it starts
	done   bool
	html   []byte // the source with all but raw HTML blanked out, or nil
	terms  int    // the indent of the open glossary's terms; -1 before its first, 0 if none is open
	opaque bool   // it is a template, or includes a file whose targets are not read
	// names holds the targets' names, and whether each leads to a place in the document.
	names      map[string]bool
	references []rstReference
	unused     map[string]int // by name, the links of the targets with a relative URL
	slugs      map[string]int // how often each of GitHub's anchors has been made
}

// An rstReference is a use of a name, which may be defined further down.
type rstReference struct {
	name   string
	offset int
}

func readRST(b *builder, body []byte, charset string) error {
	b.source = decodeText(body, charset)
	b.hasAnchors = true
	r := rstReader{builder: b, names: map[string]bool{}, slugs: map[string]int{}, unused: map[string]int{}}
	r.advance()
	for !r.done {
		r.block()
	}
	r.addReferences()
	b.readEmbeddedHTML(r.html)
	b.silence()
	return nil
}

// advance returns the current line, and moves to the next.
func (r *rstReader) advance() rstLine {
	current := r.line
	r.done = r.next >= len(r.source)
	r.line = rstLine{offset: len(r.source)}
	if r.done {
		return current
	}
	end, next := lineEnd(r.source, r.next)
	line := rstLine{text: trimSpaceRight(r.source[r.next:end]), offset: r.next}
	for len(line.text) > 0 && isSpace(line.text[0]) {
		if line.text[0] == '\t' {
			line.indent |= 7
		}
		line = line.from(1)
	}
	r.line, r.next = line, next
	return current
}

// continues reports whether the next line has text and is indented further.
func (r *rstReader) continues(indent int) bool { return len(r.line.text) > 0 && r.line.indent > indent }

// inBlock is like continues, but first skips blank lines.
func (r *rstReader) inBlock(indent int) bool {
	for !r.done && len(r.line.text) == 0 {
		r.advance()
	}
	return r.continues(indent)
}

// skipBlock passes what is indented further, and returns where it ends.
func (r *rstReader) skipBlock(indent int) int {
	for r.inBlock(indent) {
		r.advance()
	}
	return r.line.offset
}

// joined returns a line together with those that continue it.
func (r *rstReader) joined(line rstLine, indent int) rstLine {
	for r.continues(indent) && !rstOption().Match(r.line.text) {
		more := r.advance()
		if len(line.text) == 0 {
			line = more
		}
		line.text = r.source[line.offset:more.end()]
	}
	return line
}

func (r *rstReader) block() {
	line := r.advance()
	if len(line.text) == 0 || r.glossaryTerm(line) {
		return
	}
	underlined := isAdornment(r.line.text) && r.line.indent <= line.indent && len(r.line.text) >= min(4, countCharacters(line.text))
	if underlined && !isAdornment(line.text) && !hasPrefix(line.text, ".. ") {
		r.section(line)
		r.advance()
		return
	}
	for marker := rstListMarker().Find(line.text); marker != nil; marker = rstListMarker().Find(line.text) {
		line = line.from(len(marker))
	}
	switch {
	case string(line.text) == "..":
		if r.continues(line.indent) {
			r.skipBlock(line.indent)
		}
	case hasPrefix(line.text, ".. "):
		r.explicit(line.from(skipSpace(line.text, 2)), line.indent)
	case hasPrefix(line.text, "__ "):
		r.target("_", r.joined(line.from(3), line.indent))
	case hasPrefix(line.text, ">>>"):
		for r.continues(line.indent - 1) {
			r.advance()
		}
	case !isAdornment(line.text):
		r.paragraph(line, line.indent)
	}
}

// isAdornment reports whether a line is one punctuation mark repeated. Two colons
// begin a literal block instead, and two dots a comment.
func isAdornment(line []byte) bool {
	if len(line) == 0 || isAlphanumeric(line[0]) || line[0] > '~' || string(line) == "::" || string(line) == ".." {
		return false
	}
	return bytes.Count(line, line[:1]) == len(line)
}

// paragraph reads the lines that have the given indent, and skips the literal block that they announce.
func (r *rstReader) paragraph(first rstLine, indent int) {
	last := first
	if first.text[0] == ':' && rstOption().Match(first.text) && r.continues(indent) && !bytes.HasSuffix(first.text, []byte("::")) {
		indent = r.line.indent // a field's body
	}
	for len(r.line.text) > 0 && r.line.indent == indent && !hasPrefix(r.line.text, ".. ") {
		last = r.advance()
	}
	r.inline(first.offset, last.end())
	if !bytes.HasSuffix(last.text, []byte("::")) || len(r.line.text) > 0 {
		return
	}
	r.skipBlock(indent)
}

func (r *rstReader) section(line rstLine) {
	title := rstPlain(line.text)
	if r.title.empty() {
		r.title = r.storeText([]byte(title), maxTitle)
	}
	r.define(title, true)
	if r.dialect != Sphinx {
		slug := githubSlug(title)
		r.slugs[slug]++
		if n := r.slugs[slug]; n > 1 {
			slug += "-" + strconv.Itoa(n-1)
		}
		r.addAnchorString(slug)
	}
	r.inline(line.offset, line.end())
}

// glossaryTerm reports whether a line is a term, which it makes the label "term:NAME".
func (r *rstReader) glossaryTerm(line rstLine) bool {
	if r.terms < 0 {
		r.terms = line.indent
	}
	if line.indent < r.terms {
		r.terms = 0
	}
	if r.terms == 0 || line.indent != r.terms || hasPrefix(line.text, "..") {
		return false
	}
	term, _, _ := strings.Cut(rstPlain(line.text), " : ")
	r.addAnchorString("label:term:" + rstName(term))
	return true
}

// explicit reads what follows two dots: a target, a footnote, a directive or a comment.
func (r *rstReader) explicit(line rstLine, indent int) {
	if m := rstTarget().FindSubmatch(line.text); m != nil {
		r.target(strings.ReplaceAll(string(m[1])+string(m[2]), `\`, ""), r.joined(line.from(len(m[0])), indent))
	} else if m := rstFootnote().FindSubmatch(line.text); m != nil {
		r.define(string(m[1]), true)
		r.label(strings.TrimPrefix(string(m[1]), "#"))
		r.inline(line.offset+len(m[0]), r.joined(line, indent).end())
	} else if m := rstDirective().FindSubmatch(line.text); m != nil {
		r.directive(strings.ToLower(string(m[1])), line.from(len(m[0])), indent)
	} else {
		r.skipBlock(indent)
	}
}

func (r *rstReader) target(name string, to rstLine) {
	if len(to.text) == 0 {
		r.label(name)
		return
	}
	r.define(name, false)
	n := len(r.links)
	r.destination(to.text, to.offset, nil)
	if name != "_" && len(r.links) > n && !bytes.Contains(to.text, []byte(":")) {
		r.unused[rstName(name)] = n
	}
}

func (r *rstReader) label(name string) {
	r.define(name, true)
	r.addAnchorString("label:" + rstName(name))
}

// define records a name. It is an anchor even if it leads elsewhere, so that a page
// that includes this one can use it.
func (r *rstReader) define(name string, internal bool) {
	r.names[rstName(name)] = internal
	r.addAnchorString(rstID(name))
}

func (r *rstReader) directive(name string, argument rstLine, indent int) {
	// A directive without arguments may have its content straight below it.
	if len(argument.text) > 0 || name == "image" || name == "figure" {
		argument = r.joined(argument, indent)
	}
	glob := r.options(name, indent)
	switch name {
	case "image", "figure":
		r.file(argument, Embed, RelAsset)
	case "include":
		if !hasPrefix(argument.text, "<") { // one of docutils' own files
			r.opaque = r.opaque || !bytes.HasSuffix(argument.text, []byte(".rst"))
			r.file(argument, Embed, RelInclude)
		}
	case "literalinclude":
		r.file(argument, Embed, RelListing)
	case "toctree":
		for r.inBlock(indent) {
			r.toctreeEntry(r.advance(), glob)
		}
	case "glossary":
		if r.inBlock(indent) {
			r.terms = -1
		}
	case "contents":
		r.define(rstPlain(argument.text), true)
		r.define("contents", true)
	case "raw":
		start := r.line.offset
		end := r.skipBlock(indent)
		if hasToken(argument.text, "html") {
			r.html = keepHTML(r.html, r.source, start, end)
		}
	case "code", "code-block", "sourcecode", "math", "doctest", "testcode", "testoutput", "testsetup", "testcleanup",
		"ipython", "jupyter-execute", "plot", "graphviz", "digraph", "graph", "mermaid", "uml", "productionlist",
		"autosummary", "prompt", "code-tab", "program-output", "command-output", "index", "meta", "http:example":
		r.skipBlock(indent)
	case "note", "warning", "tip", "hint", "important", "caution", "danger", "attention", "error", "seealso", "admonition",
		"replace", "versionadded", "versionchanged", "versionremoved", "deprecated", "rubric", "topic", "sidebar", "todo":
		r.inline(argument.offset, argument.end())
		if bytes.HasSuffix(argument.text, []byte("::")) && r.inBlock(indent) && r.line.indent > indent+4 {
			r.skipBlock(r.line.indent - 1)
		}
	}
}

// options reads a directive's options, and reports whether glob is among them.
func (r *rstReader) options(directive string, indent int) (glob bool) {
	for r.continues(indent) {
		m := rstOption().FindSubmatch(r.line.text)
		if m == nil {
			break
		}
		line := r.advance()
		value := r.joined(line.from(len(m[0])), line.indent)
		switch option := string(m[1]); {
		case option == "glob":
			glob = true
		case option == "name":
			r.label(string(value.text))
		case option == "target" && (directive == "image" || directive == "figure"):
			r.destination(value.text, value.offset, nil)
		case (option == "file" || option == "url") && (directive == "raw" || directive == "csv-table"):
			r.file(value, Embed, RelListing)
		}
	}
	return glob
}

// file adds a directive's path or URL. Outside Sphinx, an image is an ordinary link.
func (r *rstReader) file(path rstLine, kind Kind, rel string) {
	ref := string(path.text)
	if rel == RelAsset || strings.Contains(ref, "\n") {
		ref = rstURI(ref)
	}
	switch {
	case strings.ContainsAny(ref, "{|"):
		rel = RelComputed
	case strings.Contains(ref, "://"), hasPrefix(path.text, "data:"):
		rel = ""
	case r.dialect == Sphinx:
	case strings.HasSuffix(ref, ".*"), rel != RelAsset && strings.HasPrefix(ref, "/"):
		rel = RelComputed
	case rel == RelAsset:
		rel = ""
	}
	r.addSourceLink(ref, path.offset, kind, rel, nil)
}

func (r *rstReader) toctreeEntry(line rstLine, glob bool) {
	title, at := splitTitled(line.text)
	name := strings.TrimSuffix(string(line.text[at:]), ">")
	switch {
	case name == "self", strings.HasPrefix(name, ".. "):
	case strings.Contains(name, "://"):
		r.addSourceLink(name, line.offset+at, Anchor, "", title)
	case !glob && strings.ContainsAny(name, "*?["), strings.Contains(name, "{"):
		r.addSourceLink(name, line.offset+at, Anchor, RelComputed, title)
	default:
		r.sphinxLink(name, line.offset+at, RelPage, title)
	}
}

// sphinxLink adds a link that only Sphinx gives a meaning.
func (r *rstReader) sphinxLink(ref string, offset int, rel string, text []byte) {
	if r.dialect != Sphinx {
		rel = RelComputed
	}
	r.addSourceLink(ref, offset, Anchor, rel, text)
}

// addReferences adds the uses of names. One that leads to a URL has its link at the target.
// A relative URL that nothing here uses is on no page, unless on one that includes this file.
func (r *rstReader) addReferences() {
	for _, ref := range r.references {
		delete(r.unused, ref.name)
		internal, known := r.names[ref.name]
		rel := ""
		if !known && r.opaque {
			rel = RelComputed
		}
		if internal || !known {
			r.addSourceLink("#"+rstID(ref.name), ref.offset, Anchor, rel, []byte(ref.name))
		}
	}
	for _, i := range r.unused {
		r.setRel(&r.links[i], RelComputed)
	}
}

package links

import (
	"bytes"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
)

var (
	mystTarget = patterns.Lazy(`^\(([^()]+)\)=$`)
	mystOption = patterns.Lazy(`^:([\w-]+):(?:\s+(.*))?$`)
	mystRole   = patterns.Lazy("\\{(?:std:)?(doc|ref|numref|download)\\}`+$")
	nonID      = patterns.Lazy(`[^a-z0-9]+`)
)

// openDirective reads "{name} argument". It returns the offset from which the line is prose.
func (w *blockRewriter) openDirective(f *fence, start, end int) int {
	name, argument, _ := bytes.Cut(w.src[start+1:end], []byte{'}'})
	argument = trimSpace(argument)
	at := end - len(argument)
	f.directive, f.prose = string(name), true
	rel := ""
	switch f.directive {
	case "include":
		rel = RelInclude
	case "literalinclude":
		rel = RelListing
	case "image", "figure":
		rel = RelAsset
	case "figure-md":
		w.addLabel(string(argument))
		return end
	case "code", "code-block", "code-cell", "sourcecode", "math", "raw", "eval-rst", "toctree", "mermaid", "graphviz",
		"doctest", "testcode", "testoutput", "testsetup", "ipython", "productionlist", "autosummary":
		f.prose = false
		return end
	default:
		return at
	}
	if len(argument) > 0 && !bytes.HasSuffix(argument, []byte(".*")) {
		w.addPathOrURL(string(argument), at, rel)
	}
	return end
}

func (r *markdownReader) addPathOrURL(ref string, offset int, rel string) {
	switch {
	case !strings.Contains(ref, "://"):
		r.addSource(ref, offset, rel)
	case rel == RelPage:
		r.addString(ref, offset, Anchor)
	default:
		r.addString(ref, offset, Embed)
	}
}

// directiveLine reads an option or a toctree's entry, and reports whether the line is one.
func (w *blockRewriter) directiveLine(f fence, at, end int) bool {
	line := w.src[at:end]
	if m := mystOption().FindSubmatch(line); m != nil {
		if option := string(m[1]); option == "name" || option == "label" {
			w.addLabel(string(m[2]))
		}
		return true
	}
	if f.directive != "toctree" {
		return false
	}
	entry, offset := explicitTarget(line)
	if entry != "self" && entry != "---" && !strings.ContainsAny(entry, "*?[") && !strings.Contains(entry+" ", ": ") {
		w.addPathOrURL(entry, at+offset, RelPage)
	}
	return true
}

// closeDirective reads the reStructuredText of an eval-rst directive that ends at an offset.
func (w *blockRewriter) closeDirective(f fence, end int) {
	if f.directive != "eval-rst" {
		return
	}
	part := builder{base: w.base, dialect: w.dialect, nesting: w.nesting + 1}
	err := readRST(&part, w.source[f.body:end], "utf-8")
	w.truncated = w.truncated || err != nil
	w.unknownAnchors = w.unknownAnchors || !part.hasAnchors
	w.merge(&part, func(offset int) int { return f.body + offset })
}

// merge adds the links and anchors of a part, whose offsets it translates.
func (b *builder) merge(part *builder, translate func(offset int) int) {
	get := func(s span) []byte { return part.arena[s.start:s.end] }
	for _, l := range part.links {
		added := b.add(get(l.ref), translate(int(l.offset)), l.kind)
		added.text, added.rel, added.noFollow, added.noFetch = b.store(get(l.text)), b.store(get(l.rel)), l.noFollow, l.noFetch
	}
	for _, name := range part.anchors {
		b.addAnchor(b.store(get(name)))
	}
	b.truncated = b.truncated || part.truncated
}

// explicitTarget returns the target of "title <target>", or else all of s, and its offset.
func explicitTarget(s []byte) (target string, offset int) {
	if i := bytes.LastIndexByte(s, '<'); i >= 0 && s[len(s)-1] == '>' {
		return string(s[i+1 : len(s)-1]), i + 1
	}
	return string(s), 0
}

// mystLine reads a target, and reports whether the line is one or a comment.
func (r *markdownReader) mystLine(line []byte) bool {
	m := mystTarget().FindSubmatch(line)
	if m != nil {
		r.addLabel(string(m[1]))
	}
	return m != nil || line[0] == '%'
}

func (r *markdownReader) addLabel(name string) {
	r.addNames("label:"+strings.ToLower(name), name, docutilsSlug(name))
}

// docutilsSlug returns the id that Docutils makes of a name.
func docutilsSlug(name string) string {
	id := nonID().ReplaceAllString(strings.ToLower(withoutAccents(name)), "-")
	return strings.TrimRight(strings.TrimLeft(id, "-0123456789"), "-")
}

// role reads a code span that follows the name of a role.
func (r *markdownReader) role(start, end int) {
	m := mystRole().FindSubmatch(r.src[max(start-20, 0):start])
	if m == nil || start == end || r.src[start] == '!' {
		return
	}
	rel := RelLabel
	switch string(m[1]) {
	case "doc":
		rel = RelPage
	case "download":
		rel = RelAsset
	}
	target, offset := explicitTarget(r.source[start:end])
	r.addPathOrURL(strings.Join(strings.Fields(target), " "), start+offset, rel)
}

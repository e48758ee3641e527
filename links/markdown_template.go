package links

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
)

// filler stands for each byte of a template's tag while Markdown is parsed, so
// that the tag is one word and every offset stays as it is.
const filler = 0x7f

// maxTag bounds the length of a template's tag.
const maxTag = 4 << 10

// A templateTag is a part of the source that a build replaces.
type templateTag struct {
	start, end int
	// rel is set if the tag stands for the literal address ref, written at refStart.
	rel, ref string
	refStart int
	// alone is set if the build checks the address even outside a link.
	alone bool
}

var (
	liquidFile    = patterns.Lazy(`^\{%-?\s*(?:link|post_url)\s+["']?([^{}"']+?)["']?\s*-?%\}$`)
	liquidInclude = patterns.Lazy(`^\{%-?\s*include(?:_relative|_cached)?\s+([^\s{}"'%]+?)(?:\s|-?%\})`)
	liquidURL     = patterns.Lazy(`^\{\{-?\s*["']([^"']*)["']\s*\|\s*(?:relative_url|absolute_url|prepend:\s*site\.baseurl)\s*-?\}\}$`)
	liquidBase    = patterns.Lazy(`^(?:\{\{-?\s*site\.url\s*-?\}\})?\{\{-?\s*site\.baseurl\s*-?\}\}`)
	tagName       = patterns.Lazy(`^\{\{?[%<#]-?\s*(/?)\s*([\w/.-]*\w)`)
	hugoRef       = patterns.Lazy("^\\{\\{[<%]\\s*(?:rel)?ref\\s+(?:path=)?(?:[\"`]([^\"`]*)[\"`]|([^\\s\"`=]+))\\s*/?[>%]\\}\\}$")
	selfClosing   = patterns.Lazy(`/\s*[>%]\}\}$`)
	hugoArgument  = patterns.Lazy(`\s(href|src|link)="([^"{]+)"`)
	bookInclude   = patterns.Lazy(`^\{\{\s*#(include|rustdoc_include|playground)\s+([^\s:}]+)`)
	placeholder   = patterns.Lazy(`\{\{.*\}\}|\{%.*%\}|\$\{.*\}|<%.*%>`)
	// barePlaceholder matches where prose gives the pattern of a URL.
	barePlaceholder = patterns.Lazy(`^[^/]*//[^/?#]*[${]|/\$[A-Z_]{2,}\b|\$\{|\$$`)
)

// fill overwrites a part of the text that will be parsed.
func (r *markdownReader) fill(start, end int, c byte) {
	for i := start; i < end; i++ {
		r.src[i] = c
	}
}

// blank turns a part of the text that will be parsed into white space.
func (r *markdownReader) blank(start, end int) { blankOut(r.src[start:end]) }

func blankOut(s []byte) {
	for i, c := range s {
		if c != '\n' {
			s[i] = ' '
		}
	}
}

// addSource adds a link with one of the Rels of source documents.
func (r *markdownReader) addSource(ref string, offset int, rel string) {
	kind := Embed
	if rel == RelPage || rel == RelPost || rel == RelLabel || rel == RelWiki || rel == RelAddress {
		kind = Anchor
	}
	r.setRel(r.addString(ref, offset, kind), rel)
}

func (b *builder) setRel(l *pendingLink, rel string) {
	l.rel = b.store([]byte(rel))
	l.noFetch = l.noFetch || rel == RelComputed || rel == RelIgnored
}

// A forwardSearch finds strings from offsets that never decrease. It remembers
// each result, so that many openers without a closer take linear time.
type forwardSearch struct {
	text  []byte
	found map[string]int
}

func newForwardSearch(text []byte) forwardSearch { return forwardSearch{text, map[string]int{}} }

// index returns the offset of sub at or after from, or the text's length.
func (s forwardSearch) index(from int, sub string) int {
	at, ok := s.found[sub]
	if !ok || at < from {
		at = indexFrom(s.text, min(from, len(s.text)), sub)
		s.found[sub] = at
	}
	return at
}

// maskTemplates hides the tags of templates, and reads those of the dialect.
func (r *markdownReader) maskTemplates() {
	src := r.src
	search := newForwardSearch(src)
	// hidden is where the open block began whose body is not Markdown, and hiddenUntil the tag that ends it.
	hidden, hiddenUntil := 0, ""
	for i := indexFrom(src, 0, "{"); i+3 < len(src); i = indexFrom(src, i+1, "{") {
		closer := "}}"
		switch {
		case src[i+1] == '%':
			closer = "%}"
		case src[i+1] != '{':
			continue
		case r.dialect == Hugo && (hasPrefix(src[i+2:], "</*") || hasPrefix(src[i+2:], "%/*")):
			closer = "*/" + strings.Replace(string(src[i+2]), "<", ">", 1) + "}}"
		}
		end := search.index(i+2, closer) + len(closer)
		if end > len(src) || end-i > maxTag {
			continue
		}
		tag, name := src[i:end], ""
		if m := tagName().FindSubmatch(tag); m != nil {
			name = string(m[1]) + string(m[2])
		}
		if hiddenUntil != "" {
			if name != hiddenUntil {
				continue
			}
			if name != "endraw" {
				r.fill(hidden, i, '\n')
			}
			hiddenUntil = ""
		}
		own := r.isOwnTag(tag)
		if !own && (search.index(i, "\n") < end || search.index(i, "`") < end || search.index(i, "](") < end) {
			continue
		}
		t := templateTag{start: i, end: end}
		if own {
			hidden, hiddenUntil = end, r.readTag(&t, name)
		}
		if own && t.rel == "" && !hasPrefix(tag, "{{ ") && standsAlone(src, i, end) {
			r.fill(i, end, '\n')
		} else {
			r.mask(t)
		}
		i = end - 1
	}
}

func (r *markdownReader) mask(t templateTag) {
	if len(r.tags) < MaxLinks {
		r.fill(t.start, t.end, filler)
		r.tags = append(r.tags, t)
	}
}

// standsAlone reports whether a part of src has its lines to itself.
func standsAlone(src []byte, start, end int) bool {
	before := bytes.TrimRight(src[:start], " \t")
	after := bytes.TrimLeft(src[end:], " \t\r")
	return (len(before) == 0 || before[len(before)-1] == '\n') && (len(after) == 0 || after[0] == '\n')
}

// isOwnTag reports whether the dialect's generator replaces a tag before it reads Markdown.
func (r *markdownReader) isOwnTag(tag []byte) bool {
	switch r.dialect {
	case Jekyll:
		return true
	case Hugo:
		return hasPrefix(tag, "{{<") || hasPrefix(tag, "{{%")
	case MDBook:
		return tag[1] == '{' && hasPrefix(trimSpace(tag[2:]), "#")
	}
	return false
}

// readTag takes the addresses from a tag. If the tag opens a block that is not
// read as usual, it returns the name of the tag that closes it.
func (r *markdownReader) readTag(t *templateTag, name string) (closer string) {
	tag := r.src[t.start:t.end]
	literal := func(pattern *regexp.Regexp, rel string, alone bool) {
		m := pattern.FindSubmatchIndex(tag)
		for i := 2; i < len(m); i += 2 {
			if m[i] >= 0 {
				t.rel, t.ref, t.refStart, t.alone = rel, string(tag[m[i]:m[i+1]]), t.start+m[i], alone
			}
		}
	}
	switch r.dialect {
	case MDBook:
		m := bookInclude().FindSubmatchIndex(tag)
		if m == nil || t.start > 0 && r.src[t.start-1] == '\\' {
			break
		}
		rel := RelListing
		if string(tag[m[2]:m[3]]) == "include" {
			rel = RelInclude
		}
		r.addSource(string(tag[m[4]:m[5]]), t.start+m[4], rel)
	case Hugo:
		switch name {
		case "": // an escaped shortcode
		case "ref", "relref":
			literal(hugoRef(), RelPage, true)
		case "highlight", "code-toggle", "mermaid", "katex", "comment":
			if !selfClosing().Match(tag) {
				return "/" + name
			}
		default:
			for _, m := range hugoArgument().FindAllSubmatchIndex(tag, -1) {
				kind := Anchor
				if tag[m[2]] == 's' {
					kind = Embed
				}
				r.add(tag[m[4]:m[5]], t.start+m[4], kind)
			}
		}
	case Jekyll:
		switch name {
		case "raw", "comment", "highlight":
			return "end" + name
		case "link":
			literal(liquidFile(), RelPage, true)
		case "post_url":
			literal(liquidFile(), RelPost, true)
		case "include", "include_cached", "include_relative":
			folder := "_includes/"
			if name == "include_relative" {
				folder = ""
			}
			if m := liquidInclude().FindSubmatchIndex(tag); m != nil {
				r.addSource(folder+string(tag[m[2]:m[3]]), t.start+m[2], RelInclude)
			}
		case "":
			literal(liquidURL(), RelAddress, false)
		}
	}
	return ""
}

// tagsIn returns the masked tags that start within a part of the source.
func (r *markdownReader) tagsIn(start, end int) []templateTag {
	byStart := func(t templateTag, at int) int { return cmp.Compare(t.start, at) }
	first, _ := slices.BinarySearchFunc(r.tags, start, byStart)
	last, _ := slices.BinarySearchFunc(r.tags, end, byStart)
	return r.tags[first:last]
}

// resolveTemplates gives each link with a tag in it the literal address that it
// stands for, or else marks it as computed.
func (r *markdownReader) resolveTemplates(first int) {
	for i := first; i < len(r.links); i++ {
		l := &r.links[i]
		ref := r.arena[l.ref.start:l.ref.end]
		if bytes.IndexByte(ref, filler) >= 0 {
			r.resolveTags(l)
		} else if bytes.ContainsAny(ref, "{<") && placeholder().Match(ref) {
			r.setRel(l, RelComputed)
		}
	}
	for _, t := range r.tags {
		if t.alone {
			r.addSource(t.ref, t.refStart, t.rel)
		}
	}
}

func (r *markdownReader) resolveTags(l *pendingLink) {
	start := int(l.offset)
	end := min(start+int(l.ref.end-l.ref.start), len(r.source))
	tags := r.tagsIn(start, end)
	if len(tags) == 0 {
		return
	}
	last := &tags[len(tags)-1]
	end = max(end, last.end)
	ref, rel := string(r.source[start:end]), RelComputed
	base := 0
	if r.dialect == Jekyll {
		base = len(liquidBase().FindString(ref))
	}
	switch {
	case last.rel != "" && last.start == start+base:
		ref, rel = last.ref+string(r.source[last.end:end]), last.rel
		last.alone = false
	case base > 0 && last.end == start+base:
		ref, rel = cmp.Or(ref[base:], "/"), RelAddress
	}
	l.ref = r.store([]byte(ref))
	r.setRel(l, rel)
}

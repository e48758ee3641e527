package links

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
)

// A silenceScope says which links a comment silences.
type silenceScope uint8

const (
	silenceRange silenceScope = iota
	silenceStart
	silenceEnd
	silenceFile
)

// A silencer is a comment or an attribute that keeps links from being checked.
type silencer struct {
	scope      silenceScope
	start, end int
}

// silenceComment matches from the opening of a comment in HTML, MDX, Obsidian,
// reStructuredText, AsciiDoc or MyST.
var silenceComment = patterns.Lazy(`(?:<!--|\{/\*|%%|^\s*(?:\.\.|//|%))\s*` +
	`(wend-ignore(?:-start|-end|-file)?|(?:markdown-link-check|mlc)-(?:disable(?:-next-line|-line)?|enable))(?:\s*(?:-->|\*/\}|%%|$)|[\s:][^>}]*[>}]?)`)

func maySilence(text []byte) bool {
	return bytes.Contains(text, []byte("-ignore")) || bytes.Contains(text, []byte("markdown-link-check-")) || bytes.Contains(text, []byte("mlc-"))
}

// silence marks the links that the comments in the source silence.
func (b *builder) silence() {
	if maySilence(b.source) {
		b.applySilence(findSilencers(b.source))
	}
}

// findSilencers returns the silencers in a text.
func findSilencers(text []byte) (found []silencer) {
	for start, line := range lines(text) {
		if !maySilence(line) {
			continue
		}
		end := start + len(line)
		nextStart := skipSpace(text, end)
		nextEnd, _ := lineEnd(text, nextStart)
		for _, m := range silenceComment().FindAllSubmatchIndex(line, -1) {
			s := silencer{silenceRange, start, end}
			switch strings.Replace(string(line[m[2]:m[3]]), "mlc-", "markdown-link-check-", 1) {
			case "wend-ignore":
				if standsAlone(line, m[0], m[1]) {
					s.start, s.end = nextStart, nextEnd
				}
			case "markdown-link-check-disable-next-line":
				s.start, s.end = nextStart, nextEnd
			case "wend-ignore-start", "markdown-link-check-disable":
				s.scope, s.start = silenceStart, start+m[0]
			case "wend-ignore-end", "markdown-link-check-enable":
				s.scope, s.start = silenceEnd, start+m[0]
			case "wend-ignore-file":
				s.scope = silenceFile
			}
			found = append(found, s)
		}
	}
	return append(found, prooferIgnores(text)...)
}

// prooferIgnores returns the elements that have html-proofer's attribute, with their content.
func prooferIgnores(text []byte) (found []silencer) {
	const attribute = "data-proofer-ignore"
	done := 0
	for at := indexFrom(text, 0, attribute); at < len(text); at = indexFrom(text, done, attribute) {
		start := done + bytes.LastIndexAny(text[done:at], "<>")
		if start < done || text[start] != '<' {
			done = at + len(attribute)
			continue
		}
		done = elementEnd(text, start, indexFrom(text, at, ">"))
		found = append(found, silencer{silenceRange, start, done})
	}
	return found
}

// elementEnd returns the end of the element whose start tag runs from start to tagEnd.
func elementEnd(text []byte, start, tagEnd int) int {
	name := bytes.ToLower(text[start+1 : start+1+max(bytes.IndexAny(text[start+1:tagEnd], " \t\r\n"), 0)])
	if len(name) == 0 || text[tagEnd-1] == '/' || hasToken(name, "img", "link", "meta", "source", "area", "embed", "input", "track") {
		return tagEnd
	}
	depth := 1
	for i := indexFrom(text, tagEnd, "<"); i < len(text); i = indexFrom(text, i+1, "<") {
		if startsName(text[i+1:], name) {
			depth++
		} else if hasPrefix(text[i:], "</") && startsName(text[i+2:], name) {
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return len(text)
}

// applySilence marks the links that silencers cover.
func (b *builder) applySilence(silencers []silencer) {
	var ranges []span
	open := false
	for _, s := range silencers {
		switch s.scope {
		case silenceRange:
			if !open {
				ranges = append(ranges, spanOf(s.start, s.end))
			}
		case silenceFile:
			ranges = slices.Insert(ranges[:0], 0, spanOf(0, len(b.source)))
			open = false
		case silenceStart:
			if !open {
				ranges, open = append(ranges, spanOf(s.start, len(b.source))), true
			}
		case silenceEnd:
			if open {
				ranges[len(ranges)-1].end, open = uint32(s.start), false
			}
		}
	}
	covered := newCoverage(ranges)
	for i := 0; i < len(b.links) && len(ranges) > 0; i++ {
		if l := &b.links[i]; covered.has(l.offset) {
			b.setRel(l, RelIgnored)
		}
	}
}

// A coverage is a set of offsets, as sorted spans whose ends never decrease.
type coverage []span

func newCoverage(spans []span) coverage {
	slices.SortFunc(spans, func(x, y span) int { return cmp.Compare(x.start, y.start) })
	for i := 1; i < len(spans); i++ {
		spans[i].end = max(spans[i].end, spans[i-1].end)
	}
	return spans
}

func (c coverage) has(offset uint32) bool {
	i := sort.Search(len(c), func(i int) bool { return c[i].start > offset })
	return i > 0 && offset < c[i-1].end
}

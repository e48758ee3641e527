package links

import (
	"bytes"
	"path"
	"strings"

	"github.com/wend/wend/internal/text/ascii"
	"github.com/wend/wend/internal/text/patterns"
)

func readMDX(b *builder, body []byte, charset string) error {
	r := markdownReader{builder: b, mdx: true}
	return r.read(decodeText(body, charset))
}

var (
	importedFile = patterns.Lazy(`(?m)(?:\bfrom|^import)\s*["']((?:\.\.?|@site)/[^"'\n]+)["']`)
	requiredFile = patterns.Lazy(`^\{\s*require\(\s*["']((?:\.\.?|@site)/[^"'\n]+\.\w+)["']\s*\)(?:\.default)?\s*\}$`)
	baseURLCall  = patterns.Lazy(`^\{\s*useBaseUrl\(\s*["']([^"'\n]+)["']\s*\)\s*\}$`)
	jsxAttribute = patterns.Lazy(`\s([\w:@.-]+)=(?:"([^"]*)"|'([^']*)'|(\x7f+))`)
)

// An mdxScanner hides the JavaScript in MDX, whose code blocks are already blank.
type mdxScanner struct {
	*markdownReader
	// budget is how many more bytes may be searched for a closer that is not there.
	budget int
}

func (r *markdownReader) rewriteMDX() {
	s := mdxScanner{r, 1<<20 + 8*len(r.src)}
	src := r.src
	search := newForwardSearch(src)
	for i := 0; i < len(src) && s.budget > 0; {
		next := i + 1
		switch rest := src[i:]; {
		case rest[0] == '\\':
			next++
		case rest[0] == '`':
			next = s.codeSpanEnd(i)
		case rest[0] == '{':
			next = s.expression(i)
		case hasPrefix(rest, "<!--"):
			next = search.index(i, "-->")
		case rest[0] == '<' && len(rest) > 1 && ascii.IsLetter(rest[1]):
			next = s.element(i)
		case (hasPrefix(rest, "import ") || hasPrefix(rest, "export ")) && startsParagraph(src, i):
			next = s.statements(i)
		}
		i = next
	}
	r.truncated = r.truncated || s.budget <= 0
	// Indentation means nothing in MDX.
	for start := 0; start < len(src); {
		end, next := lineEnd(src, start)
		if at := skipSpace(src[:end], start); at < end {
			r.dedent(start, at, at-start)
		}
		start = next
	}
}

func startsParagraph(src []byte, i int) bool {
	before := trimSpaceRight(src[:i])
	return len(before) == 0 || src[i-1] == '\n' && bytes.Count(src[len(before):i], []byte{'\n'}) > 1
}

// endsParagraph reports whether src[i] is a line feed before a blank line.
func endsParagraph(src []byte, i int) bool {
	return src[i] == '\n' && hasPrefix(bytes.TrimLeft(src[i+1:], " \t\r"), "\n")
}

func (s *mdxScanner) codeSpanEnd(start int) int {
	run := func(i int) int { return len(s.src[i:]) - len(bytes.TrimLeft(s.src[i:], "`")) }
	n := run(start)
	i := start + n
	for i < len(s.src) && !endsParagraph(s.src, i) {
		m := run(i)
		if m == n {
			return i + n
		}
		i += max(m, 1)
	}
	s.budget -= i - start
	return start + n
}

// statements reads a paragraph of imports and exports, and returns its end.
func (s *mdxScanner) statements(start int) int {
	end := start
	for end < len(s.src) && !endsParagraph(s.src, end) {
		if s.src[end] == '{' {
			end = s.braceEnd(end)
		} else {
			end++
		}
	}
	for _, m := range importedFile().FindAllSubmatchIndex(s.src[start:end], -1) {
		name := string(s.src[start+m[2] : start+m[3]])
		switch strings.ToLower(path.Ext(name)) {
		case ".md", ".mdx":
			s.addSource(name, start+m[2], RelInclude)
		case ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".mp4", ".webm", ".pdf", ".json", ".css", ".jsx", ".tsx", ".astro":
			// Any other ending may be a part of a module's name, or stand for TypeScript's.
			s.addSource(name, start+m[2], RelAsset)
		}
	}
	s.blank(start, end)
	return end
}

// braceEnd returns the offset after the brace that closes the one at start, or else start+1.
func (s *mdxScanner) braceEnd(start int) int {
	depth := 0
	for i := start; i < len(s.src) && s.budget > 0; i++ {
		switch rest := s.src[i:]; {
		case rest[0] == '{':
			depth++
		case rest[0] == '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		case hasPrefix(rest, "/*") && s.src[i-1] == '{':
			i = indexFrom(s.src, i, "*/")
		case len(rest) > 2 && (rest[0] == '\'' || rest[0] == '"') && rest[2] == rest[0]:
			i += 2 // a quoted brace
		}
	}
	s.budget -= len(s.src) - start
	return start + 1
}

// expression hides the expression that starts at an offset, and returns its end.
func (s *mdxScanner) expression(start int) int {
	end := s.braceEnd(start)
	if end == start+1 {
		return end
	}
	code := s.src[start:end]
	t := templateTag{start: start, end: end}
	if m := requiredFile().FindSubmatchIndex(code); m != nil {
		t.rel, t.ref, t.refStart, t.alone = RelAsset, string(code[m[2]:m[3]]), start+m[2], true
	} else if m := baseURLCall().FindSubmatchIndex(code); m != nil {
		t.rel, t.ref, t.refStart = RelAddress, string(code[m[2]:m[3]]), start+m[2]
	}
	if hasPrefix(code, "{...") || hasPrefix(code, "{/*") && standsAlone(s.src, start, end) {
		s.blank(start, end)
	} else {
		s.mask(t)
	}
	return end
}

// element puts a JSX tag on one line, so that it is inline HTML, and returns its end.
func (s *mdxScanner) element(start int) int {
	src := s.src
	i := start + 1
	for i < len(src) && (isAlphanumeric(src[i]) || src[i] == '.' || src[i] == '-') {
		i++
	}
	if i == len(src) || !isSpace(src[i]) {
		return i
	}
	for i < len(src) && src[i] != '>' && src[i] != '<' && src[i] != '`' {
		switch {
		case src[i] == '{':
			i = s.expression(i)
		case (src[i] == '"' || src[i] == '\'') && src[i-1] == '=':
			i = indexFrom(src, i+1, string(src[i])) + 1
		default:
			i++
		}
	}
	if i >= len(src) || src[i] != '>' {
		s.budget -= i - start
		return start + 1
	}
	for j := start; j < i; j++ {
		if isSpace(src[j]) {
			src[j] = ' '
		}
	}
	if src[start+1] <= 'Z' {
		s.component(start, i)
	}
	return i + 1
}

// component reads the attributes of a component's tag, and blanks them.
func (r *markdownReader) component(start, end int) {
	for _, m := range jsxAttribute().FindAllSubmatchIndex(r.src[start:end], -1) {
		value := spanOf(start+max(m[4], m[6], m[8]), start+max(m[5], m[7], m[9]))
		if value.empty() {
			continue
		}
		text := r.src[value.start:value.end]
		switch string(r.src[start+m[2] : start+m[3]]) {
		case "href", "to":
			r.addTail(int(r.storeValue(text).start), int(value.start), Anchor)
		case "src":
			r.addTail(int(r.storeValue(text).start), int(value.start), Embed)
		case "id":
			r.addAnchor(r.storeValue(text))
		}
	}
	r.blank(start+1, end)
	r.src[start+1] = 'x'
}

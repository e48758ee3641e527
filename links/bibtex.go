package links

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// A bibtexReader reads entries such as @book{key, name = {value} # "more" # macro}.
type bibtexReader struct {
	*builder
	src      []byte
	i        int
	macros   map[string][]byte
	expanded int    // bytes that macros have given
	plain    []byte // the field in hand, without markup
}

func readBibTeX(b *builder, body []byte, charset string) error {
	r := bibtexReader{builder: b, src: decodeText(body, charset), macros: map[string][]byte{}}
	b.source = r.src
	var firstErr error
	for r.i < len(r.src) {
		c := r.src[r.i]
		r.i++
		switch c {
		case '%':
			_, r.i = lineEnd(r.src, r.i)
		case '@':
			start := r.i
			if !r.entry() && firstErr == nil {
				at := newLocator(r.src)
				line, _ := at.advance(start)
				firstErr = fmt.Errorf("it is damaged: the entry on line %d lacks a brace, a quote, a comma or an equals sign", line)
			}
		}
	}
	return firstErr
}

// peek passes over white space and comments, and returns the next byte or 0.
func (r *bibtexReader) peek() byte {
	const noBreakSpace = "\u00a0"
	for {
		r.i = skipSpace(r.src, r.i)
		if r.i >= len(r.src) {
			return 0
		}
		switch {
		case hasPrefix(r.src[r.i:], noBreakSpace): // an entry that was copied from a web page
			r.i += len(noBreakSpace)
		case r.src[r.i] == '%':
			_, r.i = lineEnd(r.src, r.i)
		default:
			return r.src[r.i]
		}
	}
}

func (r *bibtexReader) take(c byte) bool {
	if r.peek() != c {
		return false
	}
	r.i++
	return true
}

// word reads up to white space or one of the given bytes.
func (r *bibtexReader) word(ends string) string {
	r.peek()
	start := r.i
	for r.i < len(r.src) && !isSpace(r.src[r.i]) && strings.IndexByte(ends, r.src[r.i]) < 0 {
		r.i++
	}
	return strings.TrimSpace(string(r.src[start:r.i]))
}

func (r *bibtexReader) name() string { return strings.ToLower(r.word(`{}(),=#"@%`)) }

// entry reads what follows an at sign, and reports whether it is well formed.
func (r *bibtexReader) entry() bool {
	kind, closer := r.name(), byte('}')
	if r.take('(') {
		closer = ')'
	} else if !r.take('{') {
		return true // text between entries is a comment
	}
	if kind == "comment" || kind == "preamble" {
		_, closed := r.until(closer)
		return closed
	}
	if kind != "string" {
		defer r.placeFrom(len(r.links), "entry "+strings.TrimSpace(r.key(closer)))
	}
	for !r.take(closer) {
		if r.take(',') {
			continue
		}
		name := r.name()
		if !r.take('=') {
			return false
		}
		parts, ok := r.value()
		switch {
		case !ok:
			return false
		case kind == "string":
			r.define(name, parts)
		default:
			r.field(name, parts)
		}
	}
	return true
}

func (r *bibtexReader) key(closer byte) string {
	start := r.i
	for r.i < len(r.src) && r.src[r.i] != ',' && r.src[r.i] != closer {
		r.i++
	}
	return string(r.src[start:r.i])
}

// until reads to a closer that is outside braces.
func (r *bibtexReader) until(closer byte) (text []byte, closed bool) {
	for start, depth := r.i, 0; r.i < len(r.src); r.i++ {
		switch c := r.src[r.i]; {
		case c == closer && depth == 0:
			r.i++
			return r.src[start : r.i-1], true
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
	}
	return nil, false
}

// A bibtexPart is one of the strings that # joins into a value.
type bibtexPart struct {
	text    []byte
	offset  int
	isMacro bool // the offset is that of its name
	unknown bool // it is a macro that another file may define
}

func (r *bibtexReader) value() (parts []bibtexPart, ok bool) {
	for {
		r.peek()
		part := bibtexPart{offset: r.i + 1}
		switch {
		case r.take('{'):
			part.text, ok = r.until('}')
		case r.take('"'):
			part.text, ok = r.until('"')
		default:
			part, ok = r.bareWord(), true
		}
		if len(part.text) > 0 || part.unknown {
			parts = append(parts, part)
		}
		if !ok || !r.take('#') {
			return parts, ok
		}
	}
}

// bareWord reads a number, which stands for itself, or a macro's name.
func (r *bibtexReader) bareWord() bibtexPart {
	offset := r.i
	name := r.name()
	if strings.Trim(name, "0123456789") == "" {
		return bibtexPart{text: []byte(name), offset: offset}
	}
	text, defined := r.macros[name]
	r.expanded += len(text)
	if r.expanded > maxRebased {
		r.truncated, text = true, nil
	}
	return bibtexPart{text: text, offset: offset, isMacro: true, unknown: !defined}
}

func (r *bibtexReader) define(name string, parts []bibtexPart) {
	var text []byte
	for _, part := range parts {
		text = append(text, part.text...)
	}
	r.macros[name] = text
}

// texSpellings are the ways in which reference managers write a URL's special
// characters, and the commands around it. Of two that match, the first counts.
var texSpellings = [][2]string{
	{`{\textunderscore}`, "_"}, {`\textunderscore{}`, "_"}, {`\textunderscore `, "_"},
	{`{\textasciitilde}`, "~"}, {`\textasciitilde{}`, "~"}, {`\textasciitilde `, "~"}, {`$\sim$`, "~"}, {`{\~{}}`, "~"},
	{`{\textless}`, "<"}, {`{\textgreater}`, ">"}, {`\url`, " "}, {`\href`, " "}, {`\doi{`, " doi:"}, {`\-`, ""},
}

// texMarkup returns the length of the markup that s starts with, or 0, and what it stands for.
func texMarkup(s []byte, brace string) (size int, meaning string) {
	if s[0] != '\\' && s[0] != '{' && s[0] != '}' && s[0] != '$' {
		return 0, ""
	}
	for _, spelling := range texSpellings {
		if hasPrefix(s, spelling[0]) {
			return len(spelling[0]), spelling[1]
		}
	}
	isEscape := func(i int) bool { return i+1 < len(s) && s[i] == '\\' && strings.IndexByte("_%&#$~", s[i+1]) >= 0 }
	switch {
	case s[0] == '{' && isEscape(1) && hasPrefix(s[3:], "}"):
		return len(`{\_}`), string(s[2:3])
	case isEscape(0) && hasPrefix(s[2:], "{}"):
		return len(`\_{}`), string(s[1:2])
	case isEscape(0):
		return len(`\_`), string(s[1:2])
	case s[0] == '{' || s[0] == '}':
		return 1, brace
	}
	return 0, ""
}

// plainBytes yields a value's bytes without TeX's markup, each with its offset in the source.
func plainBytes(parts []bibtexPart, brace string) iter.Seq2[byte, int] {
	return func(yield func(byte, int) bool) {
		for _, part := range parts {
			for i := 0; i < len(part.text); {
				size, meaning := texMarkup(part.text[i:], brace)
				offset := part.offset
				if !part.isMacro {
					offset += i + size
				}
				if size == 0 {
					size, meaning = 1, string(part.text[i:i+1])
				}
				for n := range len(meaning) {
					if !yield(meaning[n], offset) {
						return
					}
				}
				i += size
			}
		}
	}
}

func (r *bibtexReader) field(name string, parts []bibtexPart) {
	isAddress := name == "doi" || name == "url"
	if isAddress && slices.ContainsFunc(parts, func(part bibtexPart) bool { return part.unknown }) {
		r.addUnknown("", parts[0].offset)
		return
	}
	mayLink := func(part bibtexPart) bool { return bytes.ContainsAny(part.text, ":.") }
	if name == "file" || name == "local-url" || !slices.ContainsFunc(parts, mayLink) { // the first two name files on the author's disk
		return
	}
	brace := " "
	if isAddress {
		brace = ""
	}
	r.plain = r.plain[:0]
	for c := range plainBytes(parts, brace) {
		r.plain = append(r.plain, c)
	}
	next := len(r.links)
	if name == "doi" {
		r.addDOI(r.plain, 0)
	} else {
		r.scanField(r.plain, 0)
	}
	i := uint32(0)
	for _, offset := range plainBytes(parts, brace) {
		if next == len(r.links) {
			break
		}
		if r.links[next].offset <= i {
			r.links[next].offset = uint32(offset)
			next++
		}
		i++
	}
}

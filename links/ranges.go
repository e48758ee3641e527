package links

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/wend/wend/internal/text/textenc"
)

// This file finds the bytes of each link. A range is given only if what stands
// there spells the link's Ref.

// setRanges fills in Start, End and Syntax. The links are in the order of their offsets.
func (b *builder) setRanges(d *Document, body []byte, charset string) {
	if d.NoRanges || b.syntax == NoSyntax || b.expanded || len(d.Links) == 0 {
		return
	}
	original := newOriginal(body, b.source, b.encodingOf(body, charset))
	// A browser may take a page that is all ASCII for one in any encoding.
	d.encoding, d.isLegacy = original.encoding, original.isLegacy || (b.syntax == Markup || b.syntax == CSS) && isASCII(b.source)
	for i := range d.Links {
		l, found := &d.Links[i], &b.links[i]
		start := min(int(found.offset), len(b.source))
		syntax := b.syntaxAt(start, found, l.Rel)
		n := writtenLength(b.source[start:], l.Ref, syntax)
		if n == 0 && b.queryEncoding != nil {
			n = escapedLength(b.source[start:], l.Ref, syntax, b.queryEncoding)
		}
		if n == 0 {
			start, n, l.pathOnly = withinTag(b.source, start, l.Ref)
		}
		if n == 0 {
			continue
		}
		if from, to, exact := original.span(start, start+n); exact {
			l.Start, l.End, l.Syntax = int32(from), int32(to), syntax
		}
	}
}

// encodingOf returns the encoding that a body declares, or nil.
func (b *builder) encodingOf(body []byte, charset string) encoding.Encoding {
	if enc, _ := externalEncoding(body, charset); enc != nil {
		return enc
	}
	return cmp.Or(b.queryEncoding, b.sheetEncoding, xmlEncoding(body))
}

// syntaxAt returns the syntax around the link at an offset.
func (b *builder) syntaxAt(offset int, l *pendingLink, rel string) Syntax {
	var before byte
	if offset > 0 {
		before = b.source[offset-1]
	}
	switch {
	case l.inStyleElement:
		return CSS
	case b.syntax == Markup:
		return Markup
	case b.syntax != JSON && strings.HasPrefix(rel, "wend:"):
		return Literal
	case b.syntax == Markdown && (before == '"' || before == '\'' || before == '='):
		return Markup
	}
	return b.syntax
}

// withinTag finds a reference in or after the template's tag that starts at an
// offset. Its fragment may stand apart from it, after the tag.
func withinTag(text []byte, at int, ref string) (start, n int, pathOnly bool) {
	const longestTag = 100
	if !hasPrefix(text[at:], "{{") && !hasPrefix(text[at:], "{%") {
		return 0, 0, false
	}
	window := text[at:min(len(text), at+len(ref)+longestTag)]
	path, _, _ := strings.Cut(ref, "#")
	for _, part := range []string{ref, path} {
		if i := bytes.Index(window, []byte(part)); i >= 0 && part != "" && !isAlphanumeric(text[at+max(i, 1)-1]) {
			return at + i, len(part), part != ref
		}
	}
	return 0, 0, false
}

// impliedPrefixes are what a reader puts before a reference that lacks its scheme.
var impliedPrefixes = []string{"http://", "mailto:"}

// writtenLength returns how many bytes at the start of text spell a reference, or 0.
func writtenLength(text []byte, ref string, syntax Syntax) int {
	if hasPrefix(text, ref) && !mayEndInEscape(ref) {
		return len(ref)
	}
	if n := escapedLength(text, ref, syntax, nil); n > 0 {
		return n
	}
	for _, prefix := range impliedPrefixes {
		if rest, implied := strings.CutPrefix(ref, prefix); implied {
			return escapedLength(text, rest, syntax, nil)
		}
	}
	return 0
}

// mayEndInEscape reports whether a reference's last character may be only the start of how it is written.
func mayEndInEscape(ref string) bool {
	return ref != "" && (ref[len(ref)-1] == '&' || ref[len(ref)-1] == '\\' || ref[len(ref)-1] == '"')
}

// escapedLength is given the encoding in which the reference's query has been escaped, or nil.
func escapedLength(text []byte, ref string, syntax Syntax, queryEncoding encoding.Encoding) (n int) {
	var buffer [8]byte
	for ref != "" {
		if n == len(text) {
			return 0
		}
		meant, size := unescapeOne(buffer[:0], text[n:], syntax)
		if queryEncoding != nil {
			meant, size = asInQuery(meant, size, text[n:], ref, queryEncoding)
		}
		switch {
		case size > 0 && strings.HasPrefix(ref, string(meant)):
			ref = ref[len(meant):]
		case text[n] == ref[0]:
			ref, size = ref[1:], 1
		case text[n] == '\\' && strings.HasPrefix(ref, "%5C"):
			ref, size = ref[len("%5C"):], 1
		default:
			return 0
		}
		n += size
	}
	return n
}

// asInQuery escapes the next character as a legacy page's query does, unless ref has it as it is.
func asInQuery(meant []byte, size int, text []byte, ref string, enc encoding.Encoding) ([]byte, int) {
	if size == 0 {
		_, size = utf8.DecodeRune(text)
		meant = text[:size]
	}
	if !strings.HasPrefix(ref, string(meant)) {
		meant = encodeQuery(append([]byte{'?'}, meant...), 0, enc)[1:]
	}
	return meant, size
}

// unescapeOne decodes the escape that text starts with. Its size is 0 if there is none.
func unescapeOne(dst, text []byte, syntax Syntax) (meant []byte, size int) {
	switch {
	case text[0] == '&':
		return appendReference(dst, text, true)
	case syntax == Cell && hasPrefix(text, `""`):
		return append(dst, '"'), 2
	case text[0] != '\\' || len(text) == 1:
		return nil, 0
	case syntax == JSON && text[1] == 'u' && len(text) >= len(`\u0000`):
		code, _ := strconv.ParseUint(string(text[2:6]), 16, 16) // what is malformed matches nothing
		return utf8.AppendRune(dst, rune(code)), len(`\u0000`)
	case syntax == CSS && isHexDigit(text[1]):
		for size = 1; size < min(len(text), 7) && isHexDigit(text[size]); {
			size++
		}
		code, _ := strconv.ParseUint(string(text[1:size]), 16, 24) // they are digits
		if size < len(text) && isSpace(text[size]) {
			size++
		}
		return utf8.AppendRune(dst, rune(code)), size
	}
	return append(dst, text[1]), 2
}

func isHexDigit(c byte) bool { return c >= '0' && c <= '9' || c|' ' >= 'a' && c|' ' <= 'f' }

// An original maps rising offsets in a decoded text to those in its body.
type original struct {
	body, text []byte
	// encoding is nil for UTF-8, and for what [textenc.Decode] reads as a mixture of that and Windows-1252.
	encoding encoding.Encoding
	isLegacy bool // it is no Unicode encoding
	isSame   bool // the text is the end of the body

	inText, inBody int // how far they have been compared
}

func newOriginal(body, text []byte, enc encoding.Encoding) original {
	sniffed, mark := textenc.Sniff(body)
	o := original{body: body, text: text, inBody: mark}
	if enc != unicode.UTF8 {
		o.encoding = enc
	}
	o.isSame = len(text) > 0 && len(text) <= len(body) && &text[0] == &body[len(body)-len(text)]
	if o.isSame {
		o.inBody = len(body) - len(text)
	}
	o.isLegacy = o.encoding != nil && sniffed == nil && !isUTF16(enc) || o.encoding == nil && !o.isSame
	return o
}

func (o *original) span(start, end int) (from, to int, exact bool) {
	if o.isSame {
		return start + o.inBody, end + o.inBody, true
	}
	if start < o.inText || !o.advance(start) {
		return 0, 0, false
	}
	rest := *o // the next link may begin within this one
	exact = rest.advance(end)
	return o.inBody, rest.inBody, exact
}

func (o *original) advance(offset int) bool {
	if o.encoding != nil {
		encoded, err := o.encoding.NewEncoder().Bytes(o.text[o.inText:offset])
		if err != nil || !bytes.HasPrefix(o.body[o.inBody:], encoded) {
			o.inText = len(o.text) + 1 // so that no later link has a range, or costs anything
			return false
		}
		o.inText, o.inBody = offset, o.inBody+len(encoded)
		return true
	}
	for o.inText < offset && o.inBody < len(o.body) {
		_, inText := utf8.DecodeRune(o.text[o.inText:])
		_, inBody := utf8.DecodeRune(o.body[o.inBody:])
		o.inText, o.inBody = o.inText+inText, o.inBody+inBody
	}
	return o.inText == offset
}

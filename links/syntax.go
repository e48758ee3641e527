package links

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/patterns"
)

// A Syntax is what a reference must be escaped for, to stand in a link's place.
type Syntax uint8

// The syntaxes.
const (
	NoSyntax Syntax = iota // the link has no exact range
	Plain                  // running text, or a line of its own
	Markup                 // an attribute of HTML, quoted or not, or XML
	Markdown
	CSS
	JSON
	Cell // of CSV or TSV
	BibTeX
	RST
	AsciiDoc
	Literal // a name that a site's generator takes as it is
)

func syntaxOf(mediaType string) Syntax {
	switch format.Canonical(mediaType) {
	case format.HTML, format.XHTML, format.SVG, format.XML, format.RSS, format.Atom, format.MARCXML:
		return Markup
	case format.Markdown, format.MDX:
		return Markdown
	case format.CSS:
		return CSS
	case format.Notebook, format.Bookmarks, format.Manifest:
		return JSON
	case format.CSV, format.TSV:
		return Cell
	case format.BibTeX:
		return BibTeX
	case format.RST:
		return RST
	case format.AsciiDoc:
		return AsciiDoc
	case format.Text, format.URIList, format.Gemtext, format.RIS, format.MARCText:
		return Plain
	}
	// Mail may be signed, and binary MARC counts its bytes.
	return NoSyntax
}

// characterReference matches what Markdown would take for one.
var characterReference = patterns.Lazy(`&(#?\w+;)`)

// escape spells a reference. What a syntax has no escape for is percent-encoded.
func (s Syntax) escape(ref string, separator byte) string {
	const unsafe = " \t\r\n\"<>\\`"
	switch s {
	case Literal:
		return ref
	case Markup:
		return strings.NewReplacer("&", "&amp;", "'", "&#39;").Replace(percentEncode(ref, unsafe))
	case Markdown:
		return characterReference().ReplaceAllString(percentEncode(ref, unsafe+"|"+unbalanced(ref)), "&amp;$1")
	case CSS:
		return strings.NewReplacer("(", `\(`, ")", `\)`, "'", `\'`).Replace(percentEncode(ref, unsafe))
	case Cell:
		return percentEncode(ref, unsafe+string(rune(separator)))
	case BibTeX:
		return percentEncode(ref, unsafe+"{}")
	case AsciiDoc:
		return percentEncode(ref, unsafe+"[]{}")
	}
	return percentEncode(ref, unsafe+unbalanced(ref))
}

// unbalanced returns both parentheses if a reference's do not pair up.
func unbalanced(ref string) string {
	depth := 0
	for i := 0; i < len(ref) && depth >= 0; i++ {
		depth += strings.Count(ref[i:i+1], "(") - strings.Count(ref[i:i+1], ")")
	}
	if depth != 0 {
		return "()"
	}
	return ""
}

func percentEncode(ref, characters string) string {
	return percentEncodeFunc(ref, func(c byte) bool { return strings.IndexByte(characters, c) >= 0 })
}

func percentEncodeFunc(ref string, encode func(byte) bool) string {
	var out []byte
	for _, c := range []byte(ref) {
		if encode(c) {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

// Spell returns the bytes that make one of the document's links lead to ref, when
// they take the place of its range. They are escaped for the link's Syntax, and are in
// the document's encoding. It reports false if the link has no range, or ref cannot be spelled.
func (d *Document) Spell(l Link, ref string) ([]byte, bool) {
	if l.pathOnly {
		ref, _, _ = strings.Cut(ref, "#")
	}
	text := l.Syntax.escape(ref, d.Separator)
	switch {
	case l.Syntax == NoSyntax:
		return nil, false
	case d.isLegacy && l.Syntax != Literal:
		text = percentEncodeFunc(text, func(c byte) bool { return c >= utf8.RuneSelf })
	}
	if d.encoding == nil {
		return []byte(text), true
	}
	encoded, err := d.encoding.NewEncoder().Bytes([]byte(text))
	return encoded, err == nil
}

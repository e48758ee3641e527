package links

import (
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/wend/wend/internal/text/ascii"
)

func readCSS(b *builder, body []byte, charset string) error {
	const rule = `@charset "`
	if outer, _ := externalEncoding(body, charset); outer == nil && hasPrefix(body, rule) {
		label := body[len(rule):indexFrom(body, len(rule), `"`)]
		if enc := declaredEncoding(label); enc != nil && enc != unicode.UTF8 {
			b.source, b.sheetEncoding = decode(body, enc), enc
		}
	}
	if b.source == nil {
		b.source = decodeText(body, charset)
	}
	b.scanCSS(b.source)
	return nil
}

// scanCSS finds url(), @import and image-set() by the tokens of CSS Syntax 3.
func (b *builder) scanCSS(s []byte) {
	var (
		buf         [32]byte
		depth       int  // how many parentheses are open
		setDepth    int  // the depth of the open image-set(), whose strings are URLs, or 0
		wantsString bool // the next token, if it is a string, is a URL
		inPrelude   bool // in the prelude of a rule such as @namespace, whose URL is not loaded
		variables   cssVariables
	)
	for i := 0; i < len(s); {
		c := s[i]
		switch {
		case isSpace(c):
			i++
			continue
		case c == '/' && hasPrefix(s[i:], "/*"):
			i = skipPast(s, i+2, "*/")
			continue
		case c == '"' || c == '\'':
			end, ok := cssStringEnd(s, i)
			if ok && !inPrelude && (wantsString || setDepth > 0 && depth == setDepth) {
				b.addCSS(s[:end], i+1, &variables)
			}
			i = end + 1
		case c == '@' || c == '#' || isCSSNameByte(c):
			var name []byte
			start := i
			name, i = cssName(buf[:0], s, i)
			if c == '-' && hasPrefix(name, "--") {
				variables.note(s, start, i, depth)
			}
			wantsString = equalFold(name, "@import")
			inPrelude = inPrelude || c == '@' && hasToken(name, "@namespace", "@supports", "@document", "@-moz-document")
			if i == len(s) || s[i] != '(' {
				continue
			}
			i = skipSpace(s, i+1)
			depth++
			if hasToken(name, "image-set", "-webkit-image-set") {
				setDepth = depth
			}
			wantsString = hasToken(name, "url", "src")
			if equalFold(name, "url") && i < len(s) && s[i] != '"' && s[i] != '\'' {
				end, ok := cssURLEnd(s, i)
				if ok && !inPrelude {
					b.addCSS(s[:end], i, &variables)
				}
				i = end
			}
			continue
		default:
			switch c {
			case '(':
				depth++
			case ')':
				if depth == setDepth {
					setDepth = 0
				}
				depth = max(depth-1, 0)
			case ';', '{', '}':
				inPrelude = false
				setDepth = 0
				variables.open = nil
			}
			i++
		}
		wantsString = false
	}
	variables.settle(b, s)
}

// addCSS adds the URL at s[start:]. One that is only a fragment names an
// element of whichever page uses the sheet, and is not a link.
func (b *builder) addCSS(s []byte, start int, variables *cssVariables) {
	start = skipSpace(s, start)
	if start == len(s) || s[start] == '#' {
		return
	}
	ref := len(b.arena)
	for i := start; i < len(s); {
		if s[i] == '\\' {
			b.arena, i = appendCSSEscape(b.arena, s, i)
		} else {
			b.arena = append(b.arena, s[i])
			i++
		}
	}
	b.arena = b.arena[:ref+len(trimSpaceRight(b.arena[ref:]))]
	inVariable := variables.open != nil && isPathRelative(b.arena[ref:])
	if l := b.addTail(ref, start, Embed); inVariable && l != &b.discard {
		variables.links = append(variables.links, variableLink{len(b.links) - 1, variables.open})
	}
}

func isCSSNameByte(c byte) bool {
	return isAlphanumeric(c) || c == '-' || c == '_' || c == '\\' || c >= utf8.RuneSelf
}

// cssName decodes the name at s[i], whose first byte may be "@" or "#". A name
// too long to be a keyword is cut short.
func cssName(name, s []byte, i int) ([]byte, int) {
	const longest = len("-webkit-image-set") + 1
	start := i
	for i < len(s) && (i == start || isCSSNameByte(s[i])) {
		if s[i] == '\\' {
			name, i = appendCSSEscape(name, s, i)
		} else {
			name = append(name, s[i])
			i++
		}
		name = name[:min(len(name), longest)]
	}
	return name, i
}

// appendCSSEscape decodes the escape at s[i], and returns the offset after it.
func appendCSSEscape(dst, s []byte, i int) ([]byte, int) {
	i++
	start := i
	code := 0
	for ; i < len(s) && i < start+6 && ascii.IsHex(s[i]); i++ {
		code = code<<4 | int(ascii.HexValue(s[i]))
	}
	switch {
	case i == len(s) && i == start:
		return dst, i
	case i > start:
		if code == 0 {
			code = utf8.RuneError
		}
		dst = utf8.AppendRune(dst, rune(code))
		if i == len(s) || !isSpace(s[i]) {
			return dst, i
		}
	case !isCSSNewline(s[i]):
		dst = append(dst, s[i])
	}
	if hasPrefix(s[i:], "\r\n") {
		i++
	}
	return dst, i + 1
}

func isCSSNewline(c byte) bool { return c == '\n' || c == '\r' || c == '\f' }

func skipCSSEscape(s []byte, i int) int {
	var buf [utf8.UTFMax]byte
	_, i = appendCSSEscape(buf[:0], s, i)
	return i
}

// cssStringEnd returns where the string that opens at s[i] closes. A line end
// makes it a bad string.
func cssStringEnd(s []byte, i int) (end int, ok bool) {
	quote := s[i]
	i++
	for i < len(s) && s[i] != quote {
		switch {
		case isCSSNewline(s[i]):
			return i, false
		case s[i] == '\\':
			i = skipCSSEscape(s, i)
		default:
			i++
		}
	}
	return i, true
}

// cssURLEnd returns where the unquoted URL at s[i] closes, and whether it is valid.
func cssURLEnd(s []byte, i int) (end int, ok bool) {
	ok = true
	for i < len(s) && s[i] != ')' {
		switch c := s[i]; {
		case c == '\\':
			i = skipCSSEscape(s, i)
		case isSpace(c):
			i = skipSpace(s, i)
			ok = ok && (i == len(s) || s[i] == ')')
		default:
			ok = ok && c > ' ' && c != '"' && c != '\'' && c != '(' && c != 0x7f
			i++
		}
	}
	return i, ok
}

package links

import (
	"bytes"
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/wend/wend/internal/text/patterns"
)

var (
	rstTitleMarkup = patterns.Lazy(":[\\w:.+-]+:`(?:~[\\w.]*\\.)?|\\s*<[^<>`]*>`_{0,2}|`_{0,2}|[*\\\\]")
	rstLetters     = strings.NewReplacer("ß", "sz", "æ", "ae", "œ", "oe", "ø", "o", "đ", "d", "ħ", "h", "ı", "i", "ł", "l", "ŧ", "t")
)

// inline reads the inline markup of a range of the source.
func (r *rstReader) inline(start, end int) {
	s := r.source[:end]
	prose := start // where the text that may hold bare URLs begins
	unclosed := map[string]bool{}
	for i := start; i < end; i++ {
		switch s[i] {
		case '\\':
			i++
		case '{':
			r.opaque = r.opaque || hasPrefix(s[i:], "{%")
		case '_':
			r.simpleReference(s, prose, i)
		case '`':
			mark := "`"
			if hasPrefix(s[i:], "``") {
				mark = "``"
			}
			from, role := rstRoleBefore(s, prose, i)
			body := i + len(mark)
			if unclosed[mark] || body == end || isSpace(s[body]) || from > start && !opensMarkup(s[:from]) {
				i = body - 1
				continue
			}
			closing := rstClosing(s, body, mark)
			if closing < 0 {
				unclosed[mark] = true
				continue
			}
			r.scanTextPart(s, prose, from)
			if mark == "`" {
				r.interpreted(role, s, body, closing)
			}
			i = closing + len(mark)
			for i < end && s[i] == '_' {
				i++
			}
			prose = i
			i--
		}
	}
	r.scanTextPart(s, prose, end)
}

// rstRoleBefore returns where the markup with a backquote at s[i] starts, and its role.
// That of an inline target is "_".
func rstRoleBefore(s []byte, floor, i int) (start int, role string) {
	if i > floor && s[i-1] == '_' {
		return i - 1, "_"
	}
	if i == floor || s[i-1] != ':' {
		return i, ""
	}
	start = i
	for start > floor && (isAlphanumeric(s[start-1]) || strings.IndexByte(":+-_.", s[start-1]) >= 0) {
		start--
	}
	start += bytes.IndexByte(s[start:i], ':')
	if i-start < len(":x:") {
		return i, ""
	}
	return start, string(s[start+1 : i-1])
}

// opensMarkup reports whether inline markup may start after a text.
func opensMarkup(before []byte) bool {
	c, _ := utf8.DecodeLastRune(before)
	return unicode.IsSpace(c) || strings.ContainsRune(`-:/'"<([{|`, c) || c >= utf8.RuneSelf && unicode.IsPunct(c)
}

// closesMarkup reports whether inline markup may end before a text.
func closesMarkup(after []byte) bool {
	c, size := utf8.DecodeRune(after)
	return size == 0 || unicode.IsSpace(c) || strings.ContainsRune(`-.,:;!?\/'")]}>|`, c) || c >= utf8.RuneSelf && unicode.IsPunct(c)
}

// rstClosing returns where the markup whose text starts at s[body] is closed, or -1.
func rstClosing(s []byte, body int, mark string) int {
	for i := body + 1; i < len(s); i++ {
		if !hasPrefix(s[i:], mark) || isSpace(s[i-1]) || mark == "`" && s[i-1] == '\\' {
			continue
		}
		if after := s[i+len(mark):]; closesMarkup(after) || mark == "`" && after[0] == '_' {
			return i
		}
	}
	return -1
}

// simpleReference reads a reference of one word, if the underscore at s[i] ends one.
func (r *rstReader) simpleReference(s []byte, floor, i int) {
	if !closesMarkup(s[i+1:]) {
		return
	}
	if i > floor && s[i-1] == '|' { // a substitution that is a reference too
		near := max(floor, i-maxText)
		open := near + bytes.LastIndexByte(s[near:i-1], '|')
		if open >= near && open+2 < i && !isSpace(s[open+1]) && !isSpace(s[i-2]) {
			r.refer(string(s[open+1:i-1]), open+1)
		}
		return
	}
	start, joint := i, true
	for start > floor && i-start < maxText {
		c, size := utf8.DecodeLastRune(s[floor:start])
		letter := unicode.IsLetter(c) || unicode.IsDigit(c)
		if !letter && (joint || !strings.ContainsRune("-._+", c)) {
			break
		}
		start, joint = start-size, !letter
	}
	// After a slash the word is most likely a part of a URL.
	if !joint && (start == floor || opensMarkup(s[:start]) && s[start-1] != '/') {
		r.refer(string(s[start:i]), start)
	}
}

func (r *rstReader) refer(name string, offset int) {
	if len(r.references) >= MaxLinks {
		r.truncated = true
		return
	}
	r.references = append(r.references, rstReference{rstName(name), offset})
}

// interpreted reads the text between single backquotes, s[start:end].
func (r *rstReader) interpreted(role string, s []byte, start, end int) {
	text := s[start:end]
	title, at := splitTitled(text)
	target := text
	if title != nil {
		target = text[at : len(text)-1]
	}
	isReference := role == "" && hasPrefix(s[end+1:], "_")
	named := !hasPrefix(s[end+1:], "__")
	name := strings.Join(strings.Fields(string(target)), " ")
	if bytes.ContainsAny(text, "\r\n") && bytes.Contains(text, []byte("|")) && (title == nil || bytes.Contains(target, []byte("|"))) || strings.Contains(name, "{{") {
		// It runs through the other cells of a table's row, or is a template's.
		if isReference || role == "ref" || role == "doc" {
			r.addSourceLink(name, start+at, Anchor, RelComputed, nil)
		}
		return
	}
	switch role = strings.TrimPrefix(role, "std:"); {
	case role == "_":
		r.define(name, true)
	case isReference && title != nil:
		if named {
			r.define(cmp.Or(string(title), name), false)
		}
		r.destination(target, start+at, title)
	case isReference && named:
		r.refer(strings.ReplaceAll(name, `\`, ""), start)
	case hasPrefix(text, "!"): // Sphinx makes no link of it
	case role == "doc":
		r.sphinxLink(name, start+at, RelPage, title)
	case role == "ref", role == "numref":
		r.sphinxLink(name, start+at, RelLabel, title)
	case role == "term":
		r.sphinxLink("term:"+name, start+at, RelLabel, title)
	case role == "download" && strings.Contains(name, "://"):
		r.destination(target, start+at, title)
	case role == "download":
		r.sphinxLink(name, start+at, RelAsset, title)
	case role == "any", strings.HasPrefix(role, "external"):
		r.addSourceLink(name, start+at, Anchor, RelComputed, title)
	}
}

// splitTitled returns the title of "title <target>", and where the target starts.
// The title is nil if the text has another form.
func splitTitled(text []byte) (title []byte, target int) {
	open := bytes.LastIndexByte(text, '<')
	if open < 0 || text[len(text)-1] != '>' || open > 0 && text[open-1] == '\\' {
		return nil, 0
	}
	return text[:len(trimSpaceRight(text[:open]))], open + 1
}

// destination adds what a target leads to: a URL, a mail address, or another target's name.
func (r *rstReader) destination(to []byte, offset int, text []byte) {
	name, indirect := strings.CutSuffix(string(to), "_")
	if indirect && !strings.HasSuffix(name, `\`) && !strings.Contains(name, "://") {
		r.refer(strings.Trim(name, "`"), offset)
		return
	}
	ref := rstURI(string(to))
	if strings.Contains(ref, "@") && !strings.ContainsAny(ref, ":/") {
		ref = "mailto:" + ref
	}
	r.addSourceLink(ref, offset, Anchor, "", text)
}

// rstURI removes the white space that is not escaped, and the backslashes.
func rstURI(s string) string {
	parts := strings.Split(s, `\ `)
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(strings.Join(strings.Fields(part), ""), `\`, "")
	}
	return strings.Join(parts, " ")
}

// rstPlain returns a title without its inline markup.
func rstPlain(text []byte) string { return string(rstTitleMarkup().ReplaceAll(text, nil)) }

// rstName returns a reference name in the form in which names are compared.
func rstName(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

// rstID returns the id that docutils makes of a name, or the name if it has no Latin letter.
func rstID(name string) string {
	name = rstName(name)
	latin := strings.Map(func(c rune) rune {
		if c >= utf8.RuneSelf {
			return -1
		}
		return c
	}, norm.NFKD.String(rstLetters.Replace(name)))
	words := strings.FieldsFunc(latin, func(c rune) bool { return !isAlphanumeric(byte(c)) })
	return cmp.Or(strings.TrimLeft(strings.Join(words, "-"), "-0123456789"), name)
}

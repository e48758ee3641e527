package links

import (
	"bytes"
	"iter"
)

// This file is the tokenizer of the HTML standard (section 13.2.5), cut down to
// what links need. It makes no tokens: it notes where the attributes of
// interest are, and jumps over the rest with the library's vector searches.

// A tag is the start or end tag that was scanned last.
type tag struct {
	tagType
	selfClosing bool
	name        span
	present     uint64 // a bit per attribute
	values      [attributeLimit]span
}

func (t *tag) has(a attribute) bool { return t.present&(1<<a) != 0 }

// mayMatter reports whether a start tag may hold a link or an anchor, or has rules of its own.
func (t *tag) mayMatter() bool { return t.present&^outlineAttributes != 0 || t.element >= elemA }

// scan reads the tag whose name starts at src[i], and returns the offset after
// it. If the text ends inside the tag, it returns -1 and the tag is to be ignored.
func (t *tag) scan(src []byte, i int) int {
	start := i
	if key, n := leadingLetters(src, i); n > 0 && !inTagName[src[i+n]] {
		t.tagType = tagTypes.short(key)
		i += n
	} else {
		i = nameEnd(src, i, &inTagName)
		t.tagType = tagTypes.lookup(src[start:i])
	}
	t.name = spanOf(start, i)
	t.present = 0
	t.selfClosing = false

	for i < len(src) {
		c := src[i]
		if c == '>' {
			return i + 1
		}
		if !inTagName[c] { // white space or a slash
			i++
			t.selfClosing = c == '/' && i < len(src) && src[i] == '>'
			continue
		}
		var a attribute
		if key, n := leadingLetters(src, i); n > 0 && !inAttributeName[src[i+n]] {
			a = attributeNames.short(key)
			i += n
		} else {
			start = i
			i = nameEnd(src, i+1, &inAttributeName) // the first character may be "="
			a = attributeNames.lookup(src[start:i])
		}
		var value span
		if i+1 < len(src) && src[i] == '=' && src[i+1] == '"' { // nearly always
			n := bytes.IndexByte(src[i+2:], '"')
			if n < 0 {
				return -1
			}
			value = spanOf(i+2, i+2+n)
			i += n + 3
		} else {
			value, i = scanValue(src, i)
		}
		if a != attrOther && !t.has(a) { // the first of duplicates wins
			t.present |= 1 << a
			t.values[a%attributeLimit] = value
		}
	}
	return -1
}

// scanEnd is scan for an end tag, which is nearly always a short name alone.
func (t *tag) scanEnd(src []byte, i int) int {
	key, n := leadingLetters(src, i)
	if n == 0 || src[i+n] != '>' {
		return t.scan(src, i)
	}
	t.tagType, t.name = tagTypes.short(key), spanOf(i, i+n)
	return i + n + 1
}

// allAttributes yields the name and value of each attribute in a part of a tag,
// for names too rare to be in the scanner's table.
func allAttributes(src []byte, part span) iter.Seq2[[]byte, span] {
	return func(yield func([]byte, span) bool) {
		src := src[:part.end]
		for i := int(part.start); i < len(src); {
			end := nameEnd(src, i, &inAttributeName)
			if end == i {
				i++
				continue
			}
			value, next := scanValue(src, end)
			if !yield(src[i:end], value) {
				return
			}
			i = next
		}
	}
}

// scanValue reads what follows an attribute's name.
func scanValue(src []byte, i int) (value span, next int) {
	i = skipSpace(src, i)
	if i == len(src) || src[i] != '=' {
		return spanOf(i, i), i
	}
	i = skipSpace(src, i+1)
	if i < len(src) && (src[i] == '"' || src[i] == '\'') {
		n := bytes.IndexByte(src[i+1:], src[i])
		if n < 0 {
			return span{}, len(src)
		}
		return spanOf(i+1, i+1+n), i + n + 2
	}
	start := i
	for i < len(src) && !isSpace(src[i]) && src[i] != '>' {
		i++
	}
	return spanOf(start, i), i
}

// skipPast returns the offset after the next delimiter, or the end.
func skipPast(src []byte, i int, delimiter string) int {
	return min(indexFrom(src, i, delimiter)+len(delimiter), len(src))
}

// skipComment returns the offset after the comment whose text starts at src[i].
func skipComment(src []byte, i int) int {
	if hasPrefix(src[i:], ">") || hasPrefix(src[i:], "->") {
		return skipPast(src, i, ">")
	}
	for start := i; i < len(src); {
		i = skipPast(src, i, ">")
		if text := src[start:i]; bytes.HasSuffix(text, []byte("-->")) || bytes.HasSuffix(text, []byte("--!>")) {
			break
		}
	}
	return i
}

// startsName reports whether s starts with the whole tag name.
func startsName(s, name []byte) bool {
	if len(s) <= len(name) || inTagName[s[len(name)]] {
		return false
	}
	for i, c := range name {
		if toLower(c) != toLower(s[i]) {
			return false
		}
	}
	return true
}

// rawTextEnd returns the offset of the end tag that closes raw text.
func rawTextEnd(src []byte, i int, name []byte) int {
	for {
		i = indexFrom(src, i, "</")
		if i == len(src) || startsName(src[i+2:], name) {
			return i
		}
		i += 2
	}
}

// scriptEnd is rawTextEnd for a script, where "<!--<script>" hides one end tag.
func scriptEnd(src []byte, i int) int {
	name := []byte("script")
	for {
		i = indexFrom(src, i, "<")
		switch rest := src[i:]; {
		case len(rest) == 0, hasPrefix(rest, "</") && startsName(rest[2:], name):
			return i
		case !hasPrefix(rest, "<!--"):
			i++
			continue
		}
		hidden := false
		i += 2
		for ; i < len(src) && !hasPrefix(src[i:], "-->"); i++ {
			switch {
			case src[i] != '<':
			case hasPrefix(src[i:], "</") && startsName(src[i+2:], name):
				if !hidden {
					return i
				}
				hidden = false
			case startsName(src[i+1:], name):
				hidden = true
			}
		}
	}
}

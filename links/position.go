package links

import "bytes"

// locate gives the links, which are in the order of their offsets, their lines and columns.
func (b *builder) locate(links []Link) {
	if len(links) == 0 {
		return
	}
	at := newLocator(b.source)
	for i := range links {
		links[i].Line, links[i].Column = at.advance(int(b.links[i].offset))
	}
}

// A locator turns increasing offsets into lines and columns, in one pass over the
// text. A line ends at LF, CRLF or a lone CR.
type locator struct {
	text         []byte
	hasLoneCR    bool
	ascii        bool
	offset       int
	line, column int
}

func newLocator(text []byte) locator {
	return locator{text: text, hasLoneCR: hasLoneCR(text), ascii: isASCII(text), line: 1, column: 1}
}

func hasLoneCR(text []byte) bool {
	for {
		i := bytes.IndexByte(text, '\r')
		if i < 0 {
			return false
		}
		if i+1 == len(text) || text[i+1] != '\n' {
			return true
		}
		text = text[i+2:]
	}
}

func (l *locator) advance(offset int) (line, column int32) {
	offset = min(offset, len(l.text))
	passed := l.text[l.offset:offset]
	if l.hasLoneCR {
		lineStart := 0
		for i, c := range passed {
			next := l.offset + i + 1
			if c == '\n' || c == '\r' && (next == len(l.text) || l.text[next] != '\n') {
				l.line, l.column = l.line+1, 1
				lineStart = i + 1
			}
		}
		passed = passed[lineStart:]
	} else if n := bytes.Count(passed, []byte{'\n'}); n > 0 {
		l.line, l.column = l.line+n, 1
		passed = passed[lastLineFeed(passed)+1:]
	}
	if l.ascii {
		l.column += len(passed)
	} else {
		l.column += countCharacters(passed)
	}
	l.offset = offset
	return int32(l.line), int32(l.column)
}

package links

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wend/wend/internal/text/ascii"
	"github.com/wend/wend/scheme"
)

func readText(b *builder, body []byte, charset string) error {
	text := decodeText(body, charset)
	// People save mail as .txt, and its transfer encoding would cut URLs apart.
	if head := text[:min(len(text), 16<<10)]; b.nesting == 0 && indexFrom(bytes.ToLower(head), 0, "\ncontent-transfer-encoding:") < len(head) {
		switch sniff(head, false) {
		case "message/rfc822":
			return readMail(b, body, charset)
		case "application/mbox":
			return readMbox(b, body, charset)
		}
	}
	b.source = text
	b.scanText(text)
	return nil
}

// scanText finds the URLs in prose.
func (b *builder) scanText(s []byte) {
	for i, done := 0, 0; i < len(s); i++ {
		switch s[i] {
		case '<':
			end := b.addBracketed(s, i)
			if end > i {
				i, done = end, end
			}
		case ':', '.':
			if start, end := bareURL(s[done:], i-done); end > start {
				b.addBare(s[done+start:done+end], done+start)
				done += end
				i = done - 1
			} else if end := b.addProseDOI(s, i); end > i {
				i, done = end-1, end
			}
		}
	}
}

// scanTextPart is scanText for the part of s in a span.
func (b *builder) scanTextPart(s []byte, start, end int) {
	first := len(b.links)
	b.scanText(s[start:end])
	b.relocate(first, func(offset int) int { return start + offset })
}

// addBare adds a URL that bareURL found.
func (b *builder) addBare(url []byte, offset int) *pendingLink {
	start := len(b.arena)
	if hasPrefixFold(url, "www.") {
		b.arena = append(b.arena, "http://"...)
	}
	b.arena = append(b.arena, url...)
	return b.addTail(start, offset, Anchor)
}

// bareURL returns the bounds of the URL whose scheme, or "www", ends at s[i].
// They are equal if there is none.
func bareURL(s []byte, i int) (start, end int) {
	body := i + 1
	if s[i] == '.' {
		start = i - len("www")
		if start < 0 || !hasPrefixFold(s[start:], "www.") || body == len(s) || s[body] < utf8.RuneSelf && !isAlphanumeric(s[body]) {
			return 0, 0
		}
		if start > 0 && (isAlphanumeric(s[start-1]) || strings.IndexByte("./@-\\", s[start-1]) >= 0) {
			return 0, 0
		}
	} else {
		start = schemeStart(s, i)
		if start < 0 {
			return 0, 0
		}
		if hasPrefix(s[body:], "//") {
			body += len("//")
		}
	}
	end = urlEnd(s, start, body)
	if end <= body {
		return 0, 0
	}
	return start, end
}

// schemeStart returns where the known scheme before the colon at s[i] starts, or -1.
func schemeStart(s []byte, i int) int {
	const longest = len("prospero")
	rest := s[i+1:]
	if len(rest) == 0 || isSpace(rest[0]) {
		return -1
	}
	for start := i - 1; start >= max(i-longest, 0); start-- {
		if c := s[start]; !isAlphanumeric(c) && c != '.' {
			break
		}
		// "git+https" and "sftp" are other schemes than the ones that they end in.
		startsWord := start == 0 || !ascii.IsLetter(s[start-1]) && s[start-1] != '+'
		if startsWord && ascii.IsLetter(s[start]) && looksLikeURL(strings.ToLower(string(s[start:i])), rest) {
			return start
		}
	}
	return -1
}

// looksLikeURL tells a URL from prose such as "news:none" or "data:see below".
func looksLikeURL(name string, rest []byte) bool {
	if hasPrefix(rest, "//") {
		return name == "file" || scheme.DefaultPort(name) != 0
	}
	word := func() []byte {
		word := rest[:min(len(rest), 256)]
		if end := bytes.IndexAny(word, " \t\r\n<>\""); end >= 0 {
			word = word[:end]
		}
		return bytes.TrimRight(word, ".,")
	}
	switch name {
	case "mailto":
		return bytes.ContainsAny(word(), "@?%")
	case "cid", "mid":
		return bytes.ContainsAny(word(), "@")
	case "news":
		return bytes.ContainsAny(word(), ".@") || string(word()) == "*"
	case "file":
		return rest[0] == '/'
	case "data":
		mediaType, _, ok := bytes.Cut(word(), []byte{','})
		return ok && (len(mediaType) == 0 || mediaType[0] == ';' || ascii.IsLetter(mediaType[0]) && bytes.ContainsAny(mediaType, "/"))
	}
	return false
}

// urlEnd finds the end of a URL in prose, by the rules of GitHub's autolinks:
// it keeps balanced brackets, and drops the sentence's trailing punctuation.
func urlEnd(s []byte, start, body int) int {
	var (
		open     [3]int // of each kind of bracket
		inQuery  bool
		end      = body
		enclosed byte
	)
	if start > 0 && (s[start-1] == '\'' || s[start-1] == '|') {
		enclosed = s[start-1]
	}
scan:
	for end < len(s) {
		c, size := s[end], 1
		switch c {
		case '<', '>', '"', '`', 0x7f:
			break scan
		case '(', '[', '{':
			open[strings.IndexByte("([{", c)]++
		case ')', ']', '}':
			depth := &open[strings.IndexByte(")]}", c)]
			*depth--
			if *depth < 0 {
				break scan
			}
		case '?', '#':
			inQuery = true
		case ',', ';', '|', '\'':
			next := s[end+1:]
			if c == enclosed && (c == '|' || len(next) == 0 || !ascii.IsLetter(next[0])) ||
				!inQuery && (hasPrefix(next, "http://") || hasPrefix(next, "https://")) {
				break scan
			}
		default:
			r := rune(c)
			if c >= utf8.RuneSelf {
				r, size = utf8.DecodeRune(s[end:])
			}
			if r <= ' ' || r >= utf8.RuneSelf && endsURL(r) {
				break scan
			}
		}
		end += size
	}
	return body + len(trimPunctuation(s[body:end], hasPrefixFold(s[start:], "news:")))
}

// endsURL reports the characters beyond ASCII that belong to the text around a
// URL. Chinese and Japanese put no space before their punctuation.
func endsURL(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || r != '\u200c' && r != '\u200d' && unicode.Is(unicode.Cf, r) ||
		strings.ContainsRune("“”„‘«»‹›…—、。，；：！？（）「」『』【】《》〈〉＜＞\ufffd", r)
}

func trimPunctuation(s []byte, keepStar bool) []byte {
	for {
		r, size := utf8.DecodeLastRune(s)
		rest := s[:len(s)-size]
		switch {
		case r == '*' && keepStar && (len(rest) == 0 || rest[len(rest)-1] == '.'):
			return s
		case r == ';':
			// What looks like a character reference is trimmed as a whole.
			name := len(rest)
			for name > 0 && ascii.IsLetter(rest[name-1]) {
				name--
			}
			if name > 0 && name < len(rest) && rest[name-1] == '&' {
				rest = rest[:name-1]
			}
		case size == 0 || !strings.ContainsRune(`?!.,:*_~'|\([{’`, r):
			return s
		}
		s = rest
	}
}

// addBracketed adds <URL:...> or <scheme://...> at s[i], which may be wrapped
// over lines (RFC 3986, appendix C). It returns the offset of the closing
// bracket, or i if there is no such URL.
func (b *builder) addBracketed(s []byte, i int) int {
	const longest = 8 << 10
	start := i + 1
	labelled := hasPrefixFold(s[i+1:], "url:")
	if labelled {
		start = skipSpace(s, start+len("url:"))
	}
	s = s[:min(len(s), start+longest)]
	name := schemeOf(s[start:])
	if name == nil || !labelled && !hasPrefix(s[start+len(name):], "://") && schemeStart(s[start:], len(name)) != 0 {
		return i
	}
	ref := len(b.arena)
	for j := start; j < len(s) && s[j] != '<'; {
		if s[j] == '>' {
			b.addTail(ref, start, Anchor)
			return j
		}
		if !isSpace(s[j]) {
			b.arena = append(b.arena, s[j])
			j++
			continue
		}
		next := skipSpace(s, j)
		breaks := max(bytes.Count(s[j:next], []byte{'\n'}), bytes.Count(s[j:next], []byte{'\r'}))
		if breaks > 1 || breaks == 0 && !labelled && !hasPrefix(s[next:], ">") {
			break
		}
		if breaks == 1 && inQuotation(s, j) {
			for next < len(s) && (s[next] == '>' || s[next] == ' ') {
				next++
			}
		}
		j = next
	}
	b.arena = b.arena[:ref]
	return i
}

// inQuotation reports whether the line that ends at s[end] starts with ">".
func inQuotation(s []byte, end int) bool {
	const longestMailLine = 1000
	line := s[max(end-longestMailLine, 0):end]
	line = line[bytes.LastIndexAny(line, "\r\n")+1:]
	return hasPrefix(trimSpace(line), ">")
}

// Package urllist streams lists of URLs, and gopher menus, however they were
// saved: in any Unicode encoding, and with any line ends.
package urllist

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/weburl"
)

// MaxLength is the length of the longest URL, in bytes. It is Chromium's limit.
const MaxLength = 2 << 20

// maxLine leaves room for a wrapper and white space around the longest URL.
const maxLine = MaxLength + 4096

// An Entry is one URL of a list, or the reason why a line has none.
type Entry struct {
	Line   int    // counted from 1; for a block, its first line
	Input  string // the text to quote in a message
	Ref    string // the URL, which may be relative
	Legacy bool   // the line is not UTF-8, and was read as Windows-1252
	Fault  *Fault
}

// A Fault says why an entry has no URL.
type Fault struct{ Code, Message string }

// NotALink is the code of the [Fault] of a menu line that is only text.
const NotALink = "not-a-link"

// URLs returns an entry for each line of r that is not blank. A failure to read
// ends the sequence.
func URLs(r io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		lines := newLineReader(r)
		for line := range lines.all() {
			var entry Entry
			switch {
			case lines.cut:
				entry = tooLong(line)
			case utf8.ValidString(line):
				entry = Argument(trimPadding(line))
			default:
				entry = Argument(trimPadding(string(textenc.Decode([]byte(line)))))
				entry.Legacy = true
			}
			if !lines.cut && trimPadding(line) == "" {
				continue
			}
			entry.Line = lines.number
			if !yield(entry, nil) {
				return
			}
		}
		if lines.err != nil {
			yield(Entry{}, lines.err)
		}
	}
}

// Argument returns the entry for one URL that is given directly.
func Argument(text string) Entry {
	text = unwrap(text)
	if len(text) > MaxLength {
		return tooLong(text)
	}
	return Entry{Input: text, Ref: text}
}

func tooLong(text string) Entry {
	const quoted = 80
	text = weburl.Redact(text)
	start := strings.ToValidUTF8(text[:min(len(text), quoted)], "")
	return Entry{Input: start + "...", Fault: &Fault{"too-long", "the URL is over 2 MiB"}}
}

// trimPadding also trims what word processors leave, and the byte order marks
// of files that were joined.
func trimPadding(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' || unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}

// unwrap removes the wrapper of RFC 1738's appendix. The wrappers that could
// also be a relative URL are removed from around an absolute one only.
func unwrap(text string) string {
	if text == "" || !strings.ContainsRune(`<"U`, rune(text[0])) {
		return text
	}
	const label = "<URL:"
	if len(text) > len(label) && strings.EqualFold(text[:len(label)], label) && strings.HasSuffix(text, ">") {
		return trimPadding(text[len(label) : len(text)-1])
	}
	for _, w := range [][2]string{{"<", ">"}, {`"`, `"`}, {"URL:", ""}} {
		inner, opened := strings.CutPrefix(text, w[0])
		if inner, closed := strings.CutSuffix(inner, w[1]); opened && closed {
			if _, err := weburl.Parse(inner); err == nil {
				return trimPadding(inner)
			}
		}
	}
	return text
}

// A lineReader reads lines that end in LF, CRLF or CR. Unlike a bufio.Scanner
// it goes on after a line that is too long.
type lineReader struct {
	r       *bufio.Reader
	number  int
	cut     bool // the line was longer than maxLine
	afterCR bool
	err     error // not io.EOF
}

func newLineReader(r io.Reader) *lineReader {
	return &lineReader{r: bufio.NewReaderSize(textenc.NewReader(r), 64<<10)}
}

func (l *lineReader) all() iter.Seq[string] {
	return func(yield func(string) bool) {
		var line []byte
		for {
			var ended bool
			line, ended = l.read(line[:0])
			if l.err != nil || !ended && len(line) == 0 {
				return
			}
			l.number++
			if !yield(string(line)) || !ended {
				return
			}
		}
	}
}

// read appends a line, and reports whether a line end followed it. It never
// waits for the byte after a CR.
func (l *lineReader) read(line []byte) (_ []byte, ended bool) {
	l.cut = false
	for {
		if _, err := l.r.Peek(1); err != nil {
			if err != io.EOF {
				l.err = err
			}
			return line, false
		}
		chunk, _ := l.r.Peek(l.r.Buffered())
		skip := l.afterCR && chunk[0] == '\n'
		l.afterCR = false
		if skip {
			_, _ = l.r.Discard(1) // it is in the buffer
			continue
		}
		end := bytes.IndexAny(chunk, "\r\n")
		ended = end >= 0
		if ended {
			l.afterCR = chunk[end] == '\r'
			chunk = chunk[:end]
		}
		room := maxLine - len(line)
		line = append(line, chunk[:min(len(chunk), room)]...)
		l.cut = l.cut || len(chunk) > room
		_, _ = l.r.Discard(len(chunk))
		if ended {
			_, _ = l.r.Discard(1)
			return line, true
		}
	}
}

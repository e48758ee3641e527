package links

import (
	"bytes"
	"strings"

	"github.com/wend/wend/internal/format/ftplist"
	"github.com/wend/wend/internal/text/textenc"
)

// readListing reads lines of "reference TAB label".
func readListing(b *builder, body []byte, _ string) error {
	b.source = body
	for offset, line := range lines(body) {
		if ref, label, _ := bytes.Cut(line, []byte{'\t'}); len(ref) > 0 {
			b.addLabelled(string(ref), offset, label)
		}
	}
	return nil
}

// addLabelled adds an entry of a menu or listing, whose label has no known encoding.
func (b *builder) addLabelled(ref string, offset int, label []byte) {
	l := b.addString(ref, offset, Anchor)
	if !b.truncated {
		l.text = b.storeText(textenc.Decode(label), maxText)
	}
}

func readFTPListing(b *builder, body []byte, _ string) error {
	b.source = body
	b.enterDirectory()
	number, start := 1, 0
	for e := range ftplist.All(body) {
		for ; number < e.Line; number++ {
			start = skipPast(body, start, "\n")
		}
		line := body[start:indexFrom(body, start, "\n")]
		if e.Link != "" {
			line = line[:indexFrom(line, 0, " -> ")]
		}
		ref := escapePath(e.Name, "")
		if e.Dir || strings.HasSuffix(e.Link, "/") {
			ref += "/"
		}
		b.addLabelled(ref, start+max(bytes.LastIndex(line, []byte(e.Name)), 0), []byte(e.Name))
		if b.truncated {
			break
		}
	}
	return nil
}

// enterDirectory makes the base end in a slash: a directory can also be asked
// for as "pub", "pub;type=d" or "pub!dir".
func (b *builder) enterDirectory() {
	target := b.base.RequestTarget()
	for _, mode := range []string{";type=d", ";type=D", ";type=a", ";type=i", "!dir"} {
		target = strings.TrimSuffix(target, mode)
	}
	target = strings.ReplaceAll(target, "?", "%3F") // in FTP, a part of the name
	if !strings.HasSuffix(target, "/") {
		target += "/"
	}
	// The leading "/." keeps an empty first segment from being read as a host.
	if dir, err := b.base.Resolve("/." + target); err == nil {
		b.base = dir
	}
}

// escapePath escapes every byte that could have a meaning in a reference,
// except those to keep.
func escapePath(name, keep string) string {
	const hex = "0123456789ABCDEF"
	var s strings.Builder
	for _, c := range []byte(name) {
		if isAlphanumeric(c) || strings.IndexByte("-._~+,=@()$&'*", c) >= 0 || strings.IndexByte(keep, c) >= 0 {
			s.WriteByte(c)
		} else {
			s.Write([]byte{'%', hex[c>>4], hex[c&15]})
		}
	}
	return s.String()
}

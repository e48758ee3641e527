// Package textenc turns text files, however they were saved, into UTF-8.
package textenc

import (
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

const utf8Mark = "\xef\xbb\xbf"

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	utf32LE = utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	utf32BE = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
)

// Sniff returns the Unicode encoding that the start of a text shows, and the
// length of its byte order mark. Without a mark, UTF-16 and UTF-32 are told by
// the zero bytes of two leading Latin characters. It returns nil if the text
// shows nothing.
func Sniff(head []byte) (enc encoding.Encoding, mark int) {
	switch {
	case hasPrefix(head, utf8Mark):
		return unicode.UTF8, len(utf8Mark)
	case hasPrefix(head, "\xff\xfe\x00\x00"):
		return utf32LE, 4
	case hasPrefix(head, "\x00\x00\xfe\xff"):
		return utf32BE, 4
	case hasPrefix(head, "\xff\xfe"):
		return utf16LE, 2
	case hasPrefix(head, "\xfe\xff"):
		return utf16BE, 2
	case len(head) < 4:
		return nil, 0
	}
	switch [4]bool{head[0] == 0, head[1] == 0, head[2] == 0, head[3] == 0} {
	case [4]bool{false, true, false, true}:
		return utf16LE, 0
	case [4]bool{true, false, true, false}:
		return utf16BE, 0
	case [4]bool{false, true, true, true}:
		return utf32LE, 0
	case [4]bool{true, true, true, false}:
		return utf32BE, 0
	}
	return nil, 0
}

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

// NewReader streams r as UTF-8: it drops a byte order mark and decodes UTF-16
// and UTF-32. Other bytes pass unchanged. Nothing is read before the first Read.
func NewReader(r io.Reader) io.Reader { return &reader{source: r} }

type reader struct {
	source, decoded io.Reader
}

func (r *reader) Read(p []byte) (int, error) {
	if r.decoded == nil {
		const longestMark = 4
		head, err := io.ReadAll(io.LimitReader(r.source, longestMark))
		enc, mark := Sniff(head)
		r.decoded = bytes.NewReader(head[mark:])
		if err != nil {
			r.decoded = io.MultiReader(r.decoded, failingReader{err})
		} else if len(head) == longestMark {
			r.decoded = io.MultiReader(r.decoded, r.source)
		}
		if enc != nil && enc != unicode.UTF8 {
			r.decoded = transform.NewReader(r.decoded, enc.NewDecoder())
		}
	}
	return r.decoded.Read(p)
}

type failingReader struct{ err error }

func (f failingReader) Read([]byte) (int, error) { return 0, f.err }

// Decode returns a whole file as valid UTF-8 without a byte order mark. UTF-8
// is returned as it is, not copied. Bytes that are not UTF-8 are read as
// Windows-1252, one by one, so files joined from both encodings come out right.
func Decode(b []byte) []byte {
	enc, mark := Sniff(b)
	b = b[mark:]
	if enc != nil && enc != unicode.UTF8 {
		return Convert(b, enc)
	}
	if utf8.Valid(b) {
		return b
	}
	out := make([]byte, 0, len(b)+len(b)/8)
	for len(b) > 0 {
		r, size := utf8.DecodeRune(b)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(b[0])
		}
		out, b = utf8.AppendRune(out, r), b[size:]
	}
	return out
}

// Convert decodes b from a known encoding. Malformed bytes become U+FFFD.
func Convert(b []byte, enc encoding.Encoding) []byte {
	// Decoders replace what they cannot read, so there is no error to report.
	out, _ := enc.NewDecoder().Bytes(b)
	return out
}

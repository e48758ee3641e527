// Package textenc turns text files, however they were saved, into UTF-8.
//
// golang.org/x/text does all the decoding. This package only chooses the
// encoding, in the cases that x/text and x/net/html/charset do not cover.
package textenc

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	utf32LE = utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	utf32BE = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
)

// byteOrderMarks lists UTF-32LE before UTF-16LE, whose mark is a prefix of it.
var byteOrderMarks = [...]struct {
	mark string
	enc  encoding.Encoding
}{
	{"\xef\xbb\xbf", unicode.UTF8},
	{"\xff\xfe\x00\x00", utf32LE},
	{"\x00\x00\xfe\xff", utf32BE},
	{"\xff\xfe", utf16LE},
	{"\xfe\xff", utf16BE},
}

// sniffLength is how many bytes Sniff looks at.
const sniffLength = 4

// Sniff returns the Unicode encoding of a text and the length of its byte order
// mark, or nil if the first bytes do not show one. It does not allocate.
//
// It exists because [unicode.BOMOverride] misreads UTF-32LE as UTF-16, and does
// not recognize UTF-16 or UTF-32 that has no mark.
func Sniff(head []byte) (enc encoding.Encoding, mark int) {
	for _, bom := range byteOrderMarks {
		if bytes.HasPrefix(head, []byte(bom.mark)) {
			return bom.enc, len(bom.mark)
		}
	}
	if len(head) < sniffLength {
		return nil, 0
	}
	// Without a mark, the zero bytes of leading Latin characters show the encoding.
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

// NewReader streams r as UTF-8: it drops a byte order mark and decodes UTF-16
// and UTF-32. Other bytes pass unchanged. It waits for the first bytes of r.
func NewReader(r io.Reader) io.Reader {
	text := bufio.NewReader(r)
	head, err := text.Peek(sniffLength) // Any other error recurs in a later Read.
	if err == io.EOF {
		// A terminal reports its end only once, so r must not be read again.
		text.Reset(bytes.NewReader(bytes.Clone(head)))
	}
	enc, mark := Sniff(head)
	_, _ = text.Discard(mark) // Peek has shown that the mark is there.
	if enc == nil || enc == unicode.UTF8 {
		return text
	}
	return enc.NewDecoder().Reader(text)
}

// Decode returns a whole file as valid UTF-8 without a byte order mark. UTF-8
// is returned as it is, not copied. Other bytes are read as Windows-1252.
func Decode(b []byte) []byte {
	enc, mark := Sniff(b)
	b = b[mark:]
	if enc != nil && enc != unicode.UTF8 {
		return Convert(b, enc)
	}
	if utf8.Valid(b) {
		return b
	}
	// The libraries choose one encoding for a whole file, which would garble the
	// UTF-8 in a list that was joined from files in both encodings.
	out := make([]byte, 0, len(b)+len(b)/8)
	for len(b) > 0 {
		r, size := utf8.DecodeRune(b)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(b[0])
		}
		out = utf8.AppendRune(out, r)
		b = b[size:]
	}
	return out
}

// Convert decodes b from a known encoding. Malformed bytes become U+FFFD.
func Convert(b []byte, enc encoding.Encoding) []byte {
	// Decoders replace what they cannot read, so there is no error to report.
	out, _ := enc.NewDecoder().Bytes(b)
	return out
}

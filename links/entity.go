package links

import (
	"bytes"
	"html"
	"slices"
	"sort"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/wend/wend/internal/text/ascii"
)

// Named references are looked up by html.UnescapeString. The code around it adds
// what that lacks: the rule for attributes, source offsets, and decoding the
// common references without an allocation.

// longestEntity is the length of "&CounterClockwiseContourIntegral;".
const longestEntity = 33

// appendUnescaped appends s with its character references decoded. In an
// attribute, "&copy=1" and "&copyright" stay as they are.
func appendUnescaped(dst, s []byte, inAttribute bool) []byte {
	for {
		i := bytes.IndexByte(s, '&')
		if i < 0 {
			return append(dst, s...)
		}
		var n int
		dst, n = appendReference(append(dst, s[:i]...), s[i:], inAttribute)
		s = s[i+n:]
	}
}

// appendReference decodes the reference at the start of s, which begins with
// "&", and returns how many bytes it took.
func appendReference(dst, s []byte, inAttribute bool) ([]byte, int) {
	if hasPrefix(s, "&#") {
		return appendNumericReference(dst, s)
	}
	n := 1
	for n < len(s) && n < longestEntity && isAlphanumeric(s[n]) {
		n++
	}
	closed := n < len(s) && s[n] == ';'
	if n == 1 || inAttribute && n < len(s) && s[n] == '=' {
		return append(dst, s[:n]...), n
	}
	if closed {
		n++
	}
	switch string(s[:n]) {
	case "&amp;":
		return append(dst, '&'), n
	case "&lt;":
		return append(dst, '<'), n
	case "&gt;":
		return append(dst, '>'), n
	case "&quot;":
		return append(dst, '"'), n
	case "&nbsp;":
		return append(dst, "\u00a0"...), n
	}
	decoded := html.UnescapeString(string(s[:n]))
	// A whole name gives one character, or two if it has a semicolon. More
	// means that only a prefix matched, which does not count in an attribute.
	if count := utf8.RuneCountInString(decoded); inAttribute && (count > 2 || count == 2 && !closed) {
		return append(dst, s[:n]...), n
	}
	return append(dst, decoded...), n
}

func appendNumericReference(dst, s []byte) ([]byte, int) {
	base, first := 10, 2
	if len(s) > 2 && s[2]|0x20 == 'x' {
		base, first = 16, 3
	}
	n, code := first, 0
	for ; n < len(s); n++ {
		digit := int(ascii.HexValue(s[n]))
		if digit >= base {
			break
		}
		code = min(code*base+digit, utf8.MaxRune+1)
	}
	if n == first {
		return append(dst, '&'), 1
	}
	if n < len(s) && s[n] == ';' {
		n++
	}
	r := rune(code)
	if r == 0 {
		r = utf8.RuneError
	} else if r >= 0x80 && r < 0xa0 {
		if windows := charmap.Windows1252.DecodeByte(byte(r)); windows != utf8.RuneError {
			r = windows
		}
	}
	return utf8.AppendRune(dst, r), n
}

// An offsetMap maps offsets in a decoded text back to its source. It has an
// entry wherever the distance between the two changes.
type offsetMap []offsetPair

type offsetPair struct{ decoded, source int32 }

// mark records that two offsets correspond. They must not decrease between calls.
func (m *offsetMap) mark(decoded, source int) {
	pair := offsetPair{int32(decoded), int32(source)}
	n := len(*m)
	switch {
	case n > 0 && (*m)[n-1].decoded == pair.decoded:
		(*m)[n-1] = pair
	case n == 0 || (*m)[n-1].source-(*m)[n-1].decoded != pair.source-pair.decoded:
		*m = append(*m, pair)
	}
}

func (m offsetMap) source(decoded int) int {
	i := sort.Search(len(m), func(i int) bool { return int(m[i].decoded) > decoded })
	if i == 0 {
		return decoded
	}
	return decoded + int(m[i-1].source-m[i-1].decoded)
}

// appendUnescapedMapped is appendUnescaped for text in which links will be
// looked for. The text s stands at the given offset of the source.
func appendUnescapedMapped(dst, s []byte, offset int, inAttribute bool, m *offsetMap) []byte {
	dst = slices.Grow(dst, len(s))
	for i := 0; ; {
		m.mark(len(dst), offset+i)
		next := indexFrom(s, i, "&")
		dst = append(dst, s[i:next]...)
		if next == len(s) {
			return dst
		}
		var n int
		dst, n = appendReference(dst, s[next:], inAttribute)
		i = next + n
	}
}

package links

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"

	"github.com/wend/wend/internal/text/ascii"
)

// Masks for looking at eight bytes at once.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// wordAt returns the eight bytes at s[i:], or zero if there are fewer.
func wordAt(s []byte, i int) uint64 {
	if i+8 > len(s) {
		return 0
	}
	return binary.LittleEndian.Uint64(s[i : i+8])
}

// matchBytes sets the high bit of each byte of w that is c.
func matchBytes(w uint64, c byte) uint64 {
	w ^= lowBits * uint64(c)
	return ^((w&^highBits + ^uint64(highBits)) | w) & highBits
}

// firstMatch returns the index of the first byte that has a bit set, or 8.
func firstMatch(matches uint64) int { return bits.TrailingZeros64(matches) >> 3 }

func isASCII(s []byte) bool {
	var all uint64
	for ; len(s) >= 32 && all&highBits == 0; s = s[32:] {
		all |= binary.LittleEndian.Uint64(s) | binary.LittleEndian.Uint64(s[8:]) |
			binary.LittleEndian.Uint64(s[16:]) | binary.LittleEndian.Uint64(s[24:])
	}
	if all&highBits != 0 {
		return false
	}
	for _, c := range s {
		all |= uint64(c)
	}
	return all&highBits == 0
}

// isPrintable reports whether eight bytes are ASCII, and none is a control character.
func isPrintable(w uint64) bool { return (w|(w-lowBits*' '))&highBits == 0 }

// isOneWord reports ASCII text without spaces or control characters below them.
func isOneWord(s []byte) bool {
	var all uint64
	for ; len(s) >= 8; s = s[8:] {
		w := binary.LittleEndian.Uint64(s)
		all |= w | (w - lowBits*'!')
	}
	for _, c := range s {
		all |= uint64(c | (c - '!'))
	}
	return all&highBits == 0
}

// countCharacters counts the bytes that do not continue a UTF-8 sequence.
func countCharacters(s []byte) int {
	n := len(s)
	for ; len(s) >= 8; s = s[8:] {
		if w := binary.LittleEndian.Uint64(s); w&highBits != 0 {
			n -= bits.OnesCount64(w &^ (w << 1) & highBits)
		}
	}
	for _, c := range s {
		if c&0xc0 == 0x80 {
			n--
		}
	}
	return n
}

// lastLineFeed is bytes.LastIndexByte(s, '\n'), eight bytes at a time.
func lastLineFeed(s []byte) int {
	for len(s) >= 8 {
		if feeds := matchBytes(wordAt(s, len(s)-8), '\n'); feeds != 0 {
			return len(s) - 1 - bits.LeadingZeros64(feeds)/8
		}
		s = s[:len(s)-8]
	}
	return bytes.LastIndexByte(s, '\n')
}

// isSpace reports ASCII white space as the web's standards define it.
func isSpace(c byte) bool {
	return c <= ' ' && uint64(1<<' '|1<<'\t'|1<<'\n'|1<<'\f'|1<<'\r')>>c&1 != 0
}

func isAlphanumeric(c byte) bool { return ascii.IsLetter(c) || ascii.IsDigit(c) }

func toLower(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

// skipSpace returns the first offset from i on that is not white space.
func skipSpace(s []byte, i int) int {
	for i < len(s) && isSpace(s[i]) {
		i++
	}
	return i
}

func trimSpaceRight(s []byte) []byte {
	for len(s) > 0 && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

func trimSpace(s []byte) []byte { return trimSpaceRight(s[skipSpace(s, 0):]) }

func hasPrefix(s []byte, prefix string) bool {
	return len(s) >= len(prefix) && string(s[:len(prefix)]) == prefix
}

// hasPrefixFold ignores ASCII case in s. The prefix must be in lower case.
func hasPrefixFold(s []byte, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if toLower(s[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func equalFold(s []byte, lower string) bool { return len(s) == len(lower) && hasPrefixFold(s, lower) }

// indexFrom returns the offset of the first sub at or after i, or len(s).
func indexFrom(s []byte, i int, sub string) int {
	if n := bytes.Index(s[i:], []byte(sub)); n >= 0 {
		return i + n
	}
	return len(s)
}

// hasToken reports whether a list separated by white space or commas holds one
// of the given lower-case words.
func hasToken(list []byte, words ...string) bool {
	for start := 0; start < len(list); {
		end := start
		for end < len(list) && !isSpace(list[end]) && list[end] != ',' {
			end++
		}
		for _, word := range words {
			if equalFold(list[start:end], word) {
				return true
			}
		}
		start = end + 1
	}
	return false
}

// schemeOf returns the scheme that ref starts with, or nil.
func schemeOf(ref []byte) []byte {
	for i, c := range ref {
		switch {
		case c == ':' && i > 0:
			return ref[:i]
		case ascii.IsLetter(c), i > 0 && (ascii.IsDigit(c) || c == '+' || c == '-' || c == '.'):
		default:
			return nil
		}
	}
	return nil
}

// lines yields each line's offset and its text without the LF, CRLF or CR.
func lines(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for start := 0; start < len(text); {
			end, next := lineEnd(text, start)
			if !yield(start, text[start:end]) {
				return
			}
			start = next
		}
	}
}

// lineEnd returns where the line that holds offset i ends, and the next starts.
func lineEnd(text []byte, i int) (end, next int) {
	for i < len(text) && text[i] != '\n' && text[i] != '\r' {
		i++
	}
	if hasPrefix(text[i:], "\r\n") {
		return i, i + 2
	}
	return i, min(i+1, len(text))
}

// Package maintext compares pages by their main texts, overlooking the clocks and
// tokens that differ between two requests for one page.
//
// Its hashes are stored, so they must stay the same from release to release. Its
// functions are safe for concurrent use, and take time linear in the text.
package maintext

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"unsafe"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Fingerprint returns a hash of a page that is never zero. It leaves out times of
// day and the dates beside them, Unix times, ages such as "3 minutes ago", timings
// such as "in 0.02 seconds", and long random words that hold a digit. Every other
// number counts, and so does a date that stands alone.
func Fingerprint(title string, text []byte) uint64 {
	d := digest{low: 1}
	d.writeStable(text)
	return max(d.sum()^titleHash(title), 1)
}

// WithoutTitle returns the fingerprint that a page would have with an empty title.
func WithoutTitle(fingerprint uint64, title string) uint64 { return fingerprint ^ titleHash(title) }

// titleHash is 0 for an empty title. The multiplication keeps a title from
// cancelling a text of the same words.
func titleHash(title string) uint64 {
	const oddMultiplier = 0x9e3779b97f4a7c15
	var d digest
	d.writeStable(unsafe.Slice(unsafe.StringData(title), len(title))) // it is only read, and a copy would escape
	return d.sum() * oddMultiplier
}

// A digest is two checksums with different polynomials. Together they act as one
// of 64 bits, and processors have instructions for both.
type digest struct{ low, high uint32 }

func (d *digest) sum() uint64 { return uint64(d.high)<<32 | uint64(d.low) }

func (d *digest) write(s []byte) {
	d.low = crc32.Update(d.low, castagnoli, s)
	d.high = crc32.Update(d.high, crc32.IEEETable, s)
}

// writeStable writes the text less its volatile spans.
func (d *digest) writeStable(text []byte) {
	written, checked := 0, 0
	for i := nextClue(text, 0); i < len(text); i = nextClue(text, i) {
		rest, at := text[written:], i-written
		start, end := 0, 0
		if i >= checked && isDigit(text[i]) {
			start, end = tokenAround(rest, at)
			checked = written + end
		}
		if !isRandom(rest[start:end]) {
			start, end = timeAround(rest, at)
		}
		if start == end {
			i = max(i+1, digitsEnd(text, i))
			continue
		}
		d.write(rest[:start])
		written += end
		i = written
	}
	d.write(text[written:])
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// nextClue returns the offset of the next digit or "go", as in "ago", or the end.
// Every volatile span holds one, so other text is passed eight bytes at a time.
func nextClue(text []byte, i int) int {
	for ; i+17 <= len(text); i += 16 {
		s := (*[17]byte)(text[i : i+17])
		low := clues(binary.LittleEndian.Uint64(s[:]), binary.LittleEndian.Uint64(s[1:]))
		high := clues(binary.LittleEndian.Uint64(s[8:]), binary.LittleEndian.Uint64(s[9:]))
		if low != 0 {
			return i + bits.TrailingZeros64(low)/8
		}
		if high != 0 {
			return i + 8 + bits.TrailingZeros64(high)/8
		}
	}
	for i < len(text) && !isDigit(text[i]) && string(text[i:min(i+2, len(text))]) != "go" {
		i++
	}
	return i
}

// clues marks the first clue in the word w, given the word that starts a byte later.
// A borrow can set wrong bits, but only above a right one.
func clues(w, next uint64) uint64 {
	digits, pair := w^lowBits*'0', (w^lowBits*'g')|(next^lowBits*'o')
	return ((digits-lowBits*10)&^digits | (pair-lowBits)&^pair) & highBits
}

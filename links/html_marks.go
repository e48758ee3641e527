package links

import (
	"encoding/binary"
	"math/bits"
)

//go:generate go run html_marks_gen.go

const (
	blockSize  = 32 // the bytes of a vector
	bitmapSize = 2048
	// windowSize leaves room in a bitmap for the bit that ends every search.
	windowSize = 8*bitmapSize - 2*blockSize
	// windowOverlap is how near to a window's end the next one is made.
	windowOverlap = 1024
)

// A bitmap has a bit for each byte of a window, and padding for reading whole words.
type bitmap [bitmapSize + 8]byte

// next returns the first offset from i on whose bit is set.
func (b *bitmap) next(i int) int {
	for ; ; i += 56 {
		if w := binary.LittleEndian.Uint64(b[i>>3&(bitmapSize-1):]) >> (i & 7); w != 0 {
			return i + bits.TrailingZeros64(w)
		}
	}
}

// marks say where the bytes of interest are in a window of a page, so that finding
// the next takes a few instructions and no call.
type marks struct {
	opens  bitmap // <
	quotes bitmap // "
	// stops end what can be copied as it is: white space, controls, !, ", &, < and
	// all that is not ASCII.
	stops bitmap

	start, end int // of the window in the page
	stale      int // the offset from which a new window is due
}

// moveTo makes the window start at src[i]. It holds only whole blocks.
func (m *marks) moveTo(src []byte, i int) {
	size := min(len(src)-i, windowSize) &^ (blockSize - 1)
	markBlocks(src[i:i+size], &m.opens, &m.quotes, &m.stops)
	m.opens[size/8], m.quotes[size/8], m.stops[size/8] = 1, 1, 1
	m.start, m.end, m.stale = i, i+size, i+windowSize-windowOverlap
}

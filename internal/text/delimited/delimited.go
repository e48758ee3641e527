// Package delimited splits CSV and TSV into cells. With encoding/csv, a stray quote is
// an error or swallows the rows below it, and cells have no offsets.
package delimited

import (
	"bytes"
	"iter"
)

// A Cell is a range of a table's text.
type Cell struct {
	Start, End      int // inside any quotes
	After           int // where the separator or the line's end is
	Quoted, EndsRow bool
}

// Cells splits a table by RFC 4180. A quote that does not enclose a whole cell
// is an ordinary character, so a stray one cannot swallow the rows below it.
func Cells(text []byte, separator byte) iter.Seq[Cell] {
	ends := func(i int) bool { return i == len(text) || text[i] == separator || text[i] == '\n' || text[i] == '\r' }
	pad := func(i int) int {
		for !ends(i) && text[i] == ' ' {
			i++
		}
		return i
	}
	return func(yield func(Cell) bool) {
		for i := 0; i <= len(text); i++ {
			c := Cell{Start: i}
			if open := pad(i); open < len(text) && text[open] == '"' {
				if end := closingQuote(text, open); end < len(text) && ends(pad(end+1)) {
					c = Cell{Start: open + 1, End: end, Quoted: true}
					i = pad(end + 1)
				}
			}
			if !c.Quoted {
				for !ends(i) {
					i++
				}
				c.End = i
			}
			c.After, c.EndsRow = i, i == len(text) || text[i] != separator
			if !yield(c) {
				return
			}
		}
	}
}

// closingQuote returns the text's length if there is none.
func closingQuote(text []byte, open int) int {
	for i := open + 1; ; i += len(`""`) {
		found := bytes.IndexByte(text[i:], '"')
		if found < 0 {
			return len(text)
		}
		i += found
		if !bytes.HasPrefix(text[i:], []byte(`""`)) {
			return i
		}
	}
}

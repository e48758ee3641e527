package graphfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/wend/wend/internal/text/delimited"
	"github.com/wend/wend/internal/text/textenc"
)

const blockSize = 1 << 20 // also the longest line

// A block is a number of whole lines of UTF-8, each ended by "\n" alone.
type block struct {
	text  string
	bytes []byte // the same
	line  int    // the number of the first
}

// blocks yields a file in blocks. Each is valid until the next.
func blocks(r io.Reader) iter.Seq2[block, error] {
	return func(yield func(block, error) bool) {
		var buffer bytes.Buffer
		for line, isLast := 1, false; !isLast; {
			if _, err := buffer.ReadFrom(io.LimitReader(r, int64(blockSize-buffer.Len()))); err != nil {
				yield(block{}, err)
				return
			}
			end := buffer.Len()
			isLast = end < blockSize
			if !isLast {
				end = lastRowEnd(buffer.Bytes())
			}
			if end == 0 && !isLast {
				yield(block{}, fmt.Errorf("line %d is longer than 1 MB, so it is no edge list", line))
				return
			}
			text := norm.NFC.Bytes(textenc.Decode(buffer.Next(end))) // an accent may be saved in two ways
			if bytes.IndexByte(text, 0) >= 0 {
				yield(block{}, errors.New("it has binary data after its first lines"))
				return
			}
			if bytes.IndexByte(text, '\r') >= 0 {
				text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
			}
			if !yield(block{string(text), text, line}, nil) {
				return
			}
			line += bytes.Count(text, []byte("\n"))
		}
	}
}

// lastRowEnd returns where the last whole row ends, or 0. A line break between
// quotes ends no row, unless the quote is so far back that it must be a stray one.
func lastRowEnd(text []byte) int {
	newline := byte('\n')
	if bytes.IndexByte(text, newline) < 0 {
		newline = '\r'
	}
	last := bytes.LastIndexByte(text, newline) + 1
	quotes := bytes.Count(text[:last], []byte(`"`))
	for end := last; end > len(text)/2; {
		if quotes%2 == 0 {
			return end
		}
		start := bytes.LastIndexByte(text[:end-1], newline) + 1
		quotes -= bytes.Count(text[start:end], []byte(`"`))
		end = start
	}
	return last
}

// A separator is the text between two cells.
type separator string

const (
	spaces     separator = " "  // any run of spaces and tabs
	wideSpaces separator = "  " // two or more, between names that may have single ones
	bothWays   separator = "<->"
)

func (s separator) isSpace() bool { return s == spaces || s == wideSpaces }

func (s separator) String() string {
	switch s {
	case spaces, wideSpaces:
		return "spaces"
	case "\t":
		return "tabs"
	}
	return `"` + string(s) + `"`
}

// A row is a line that is not empty, or several if a quoted cell has line breaks.
type row struct {
	line  int
	cells []string // trimmed, and without empty ones at the end
	mark  string   // the comment mark that the line starts with, if any
}

func (r row) cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// commentMark returns the mark that text starts with, or "".
func commentMark(text string) string {
	for _, mark := range [...]string{"#", "%", "//", "```"} {
		if strings.HasPrefix(text, mark) {
			return mark
		}
	}
	return ""
}

// rows yields a block's rows. The cells of each are valid until the next.
func (b block) rows(s separator) iter.Seq[row] {
	return func(yield func(row) bool) {
		r := row{line: b.line}
		for at := 0; at < len(b.text); r.line++ {
			line, _, _ := strings.Cut(b.text[at:], "\n")
			r.mark = commentMark(strings.TrimSpace(line))
			r.cells = r.cells[:0]
			switch {
			case s.isSpace():
				r.cells = appendWords(r.cells, line, s)
			case len(s) == 1 && strings.Contains(line, `"`):
				end := len(b.text)
				if r.mark != "" {
					end = at + len(line) // a quote in a comment must not swallow the rows below
				}
				var length int
				r.cells, length = appendQuoted(r.cells, b.text[at:end], b.bytes[at:end], s[0])
				line = b.text[at : at+length]
			default:
				for cell := range strings.SplitSeq(line, string(s)) {
					r.cells = append(r.cells, unquote(strings.TrimSpace(cell)))
				}
			}
			r.cells = undecorate(r.cells, s)
			for len(r.cells) > 0 && r.cells[len(r.cells)-1] == "" {
				r.cells = r.cells[:len(r.cells)-1]
			}
			if len(r.cells) > 0 && !yield(r) {
				return
			}
			at += len(line) + 1
			r.line += strings.Count(line, "\n")
		}
	}
}

// undecorate takes the brackets from a row that is a tuple, as in "(a, b),", and empties
// the rule under the header of a Markdown table.
func undecorate(cells []string, s separator) []string {
	if s == "|" && !slices.ContainsFunc(cells, func(cell string) bool { return strings.Trim(cell, ":-") != "" }) {
		return cells[:0]
	}
	if s != "," || len(cells) < 2 || !strings.HasPrefix(cells[0], "(") || strings.Contains(cells[0], ")") {
		return cells
	}
	last := slices.IndexFunc(cells, func(cell string) bool { return strings.HasSuffix(cell, ")") })
	if last < 0 {
		return cells
	}
	cells[0], cells[last] = cells[0][1:], strings.TrimSuffix(cells[last], ")")
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, `'" `)
	}
	return cells
}

// appendQuoted appends the cells of the first row of a text, which is also given
// as bytes, and returns the row's length.
func appendQuoted(cells []string, text string, raw []byte, separator byte) (_ []string, length int) {
	for c := range delimited.Cells(raw, separator) {
		cell := text[c.Start:c.End]
		if c.Quoted {
			cell = strings.ReplaceAll(cell, `""`, `"`)
		}
		cells, length = append(cells, strings.TrimSpace(cell)), c.After
		if c.EndsRow {
			break
		}
	}
	return cells, length
}

// appendWords appends the cells of a line that is separated by spaces. A quoted
// name is one cell, and so are the attributes that networkx writes in braces.
func appendWords(cells []string, line string, s separator) []string {
	for line = strings.TrimSpace(line); line != ""; {
		if len(cells) >= 2 && line[0] == '#' {
			break
		}
		end := wordEnd(line, s)
		switch {
		case len(cells) >= 2 && line[0] == '{':
			end = len(line)
		case line[0] == '"':
			end = max(end, quotedEnd(line))
		}
		cells = append(cells, unquote(line[:end]))
		line = strings.TrimLeft(line[end:], " \t")
	}
	return cells
}

func wordEnd(line string, s separator) int {
	for i := range len(line) {
		if line[i] == '\t' || line[i] == ' ' && strings.HasPrefix(line[i:], string(s)) {
			return i
		}
	}
	return len(line)
}

// quotedEnd returns the length of the quoted word that starts a line, or 0.
func quotedEnd(line string) int {
	for i := 1; i < len(line); i++ {
		switch {
		case line[i] != '"':
		case i+1 == len(line) || line[i+1] == ' ' || line[i+1] == '\t':
			return i + 1
		case line[i+1] == '"':
			i++
		default:
			return 0
		}
	}
	return 0
}

func unquote(cell string) string {
	if len(cell) < 2 || cell[0] != '"' || cell[len(cell)-1] != '"' {
		return cell
	}
	return strings.TrimSpace(strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`))
}

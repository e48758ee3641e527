package annotate

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/delimited"
	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// annotateText adds to the end of each row, and leaves every other byte as it is.
func annotateText(content []byte, mediaType string, findings []finding) ([]byte, error) {
	enc, mark := textenc.Sniff(content)
	isWide := enc != nil && enc != unicode.UTF8
	text := content[mark:]
	if isWide {
		text = textenc.Convert(text, enc)
	}
	doc, err := links.Parse(text, weburl.URL{}, mediaType)
	if err != nil {
		return nil, err
	}
	t := splitRows(text, doc.Separator)
	rows := make([]row, len(t.cells))
	for _, l := range doc.Links {
		rows[t.rowAt(int(l.Line))].links++
	}
	header, width := layout(t.values(), func(i int) bool { return rows[i].links > 0 })
	// What an earlier run has added holds links too.
	stale := map[[2]int]bool{}
	for _, l := range doc.Links {
		if i := t.rowAt(int(l.Line)); len(t.cells[i]) > width && int(l.Start) >= t.cells[i][width].Start {
			rows[i].links--
			stale[[2]int{int(l.Line), int(l.Column)}] = true
		}
	}
	for _, f := range findings {
		if !stale[[2]int{f.Line, f.Column}] {
			rows[t.rowAt(f.Line)].findings = append(rows[t.rowAt(f.Line)].findings, f)
		}
	}
	separator := string(rune(doc.Separator))
	if doc.Separator == 0 && format.Canonical(mediaType) == format.TSV {
		separator = "\t"
	} else if doc.Separator == 0 {
		separator = ","
	}
	encoder := encoding.Nop.NewEncoder()
	if !utf8.Valid(text) {
		encoder = encoding.ReplaceUnsupported(charmap.Windows1252.NewEncoder())
	}
	var out []byte
	done := 0
	for i, cells := range t.cells {
		first, own := cells[0], cells[:min(len(cells), width)]
		if i < header || len(cells) == 1 && first.Start == first.End {
			continue
		}
		if value := string(text[first.Start:first.End]); doc.Separator == 0 && !first.Quoted && strings.Contains(value, separator) {
			out, done = append(append(out, text[done:first.Start]...), quote(value, separator)...), first.End
		}
		added := slices.Clone(columns)
		if i != header {
			added = rows[i].cells()
		}
		for j := range added {
			added[j] = quote(added[j], separator)
		}
		end, _ := encoder.String(strings.Repeat(separator, width-len(own)+1) + strings.Join(added, separator)) // it replaces what it lacks
		out = append(append(out, text[done:own[len(own)-1].After]...), end...)
		done = cells[len(cells)-1].After
	}
	out = append(out, text[done:]...)
	if isWide {
		out, err = enc.NewEncoder().Bytes(out)
	}
	return slices.Concat(content[:mark], out), err
}

func quote(value, separator string) string {
	if !strings.ContainsAny(value, separator+`"`) {
		return value
	}
	return `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
}

// A textTable is a table's cells by row, and the line on which each row starts.
type textTable struct {
	text  []byte
	cells [][]delimited.Cell
	lines []int
}

func splitRows(text []byte, separator byte) *textTable {
	t := &textTable{text: text}
	var cells []delimited.Cell
	line, start := 1, 0
	for c := range delimited.Cells(text, separator) {
		cells = append(cells, c)
		if !c.EndsRow {
			continue
		}
		// Between CR and LF stands no row.
		if isBetween := c.After == start && start > 0 && bytes.HasPrefix(text[start-1:], []byte("\r\n")); !isBetween {
			t.cells, t.lines = append(t.cells, cells), append(t.lines, line)
			inside := text[start:c.After]
			line += 1 + bytes.Count(inside, []byte("\n")) + bytes.Count(inside, []byte("\r")) - bytes.Count(inside, []byte("\r\n"))
		}
		cells, start = nil, c.After+1
	}
	return t
}

func (t *textTable) rowAt(line int) int {
	i, _ := slices.BinarySearch(t.lines, line+1)
	return max(i-1, 0)
}

func (t *textTable) values() [][]string {
	rows := make([][]string, len(t.cells))
	for i, cells := range t.cells {
		for _, c := range cells {
			rows[i] = append(rows[i], string(t.text[c.Start:c.End]))
		}
	}
	return rows
}

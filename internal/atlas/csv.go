package atlas

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/naming"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/internal/text/textenc"
)

// WriteCSV writes a row for each page, in URL order. Regions count from 1. A map
// with changes has a column for them.
func (m *Map) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	header := []string{"url", "x", "y", "region", "region_name"}
	if m.Changes != nil {
		header = append(header, "change")
	}
	_ = out.Write(header) // Error reports any failure
	number := func(v float32) string { return strconv.FormatFloat(float64(v), 'f', 2, 32) }
	for page, p := range m.Points {
		region := int(m.RegionOf[page])
		row := []string{cell(m.Pages[page].URL), number(p.X), number(p.Y), strconv.Itoa(region + 1), cell(m.Regions[region].Name.String())}
		if m.Changes != nil {
			row = append(row, m.Changes[page])
		}
		_ = out.Write(row)
	}
	out.Flush()
	return out.Error()
}

// cell makes a stranger's text safe for a terminal and a spreadsheet.
func cell(text string) string { return safetext.Cell(safetext.Line(text)) }

// Positions is an earlier layout: a place for each URL.
type Positions map[string]plane.Point

// ReadPositions reads the columns url, x and y of a table, as WriteCSV wrote it
// or as a spreadsheet saved it again.
func ReadPositions(file []byte) (Positions, error) {
	file = textenc.Decode(file)
	if !bytes.Contains(file, []byte("\n")) {
		file = bytes.ReplaceAll(file, []byte("\r"), []byte("\n"))
	}
	for _, separator := range ",;\t|" {
		rows := csv.NewReader(bytes.NewReader(file))
		rows.Comma = separator
		rows.FieldsPerRecord = -1
		rows.LazyQuotes = true
		rows.ReuseRecord = true
		rows.TrimLeadingSpace = separator != '\t'
		if columns, found := findHeader(rows); found {
			return readRows(rows, columns)
		}
	}
	return nil, errors.New("it has no header with the columns url, x and y")
}

// findHeader reads up to the header, past any title, and returns the columns of url, x and y.
func findHeader(rows *csv.Reader) (columns [3]int, found bool) {
	for range 20 {
		row, err := rows.Read()
		if err != nil {
			break
		}
		for k, name := range []string{"url", "x", "y"} {
			columns[k] = slices.IndexFunc(row, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) })
		}
		if !slices.Contains(columns[:], -1) {
			return columns, true
		}
	}
	return columns, false
}

func readRows(rows *csv.Reader, columns [3]int) (Positions, error) {
	positions := Positions{}
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return positions, nil
		} else if err != nil {
			return nil, err
		}
		var cells [3]string
		for k, column := range columns {
			if column < len(row) {
				cells[k] = strings.TrimSpace(row[column])
			}
		}
		if cells[0] == "" || cells[1]+cells[2] == "" || strings.EqualFold(cells[0], "url") {
			continue // an empty row, a page to place afresh, or the header again
		}
		var xy [2]float32
		for k, cell := range cells[1:] {
			v, err := strconv.ParseFloat(strings.Replace(strings.Replace(cell, ",", ".", 1), "−", "-", 1), 32)
			if err != nil || !(math.Abs(v) < 1e12) {
				line, _ := rows.FieldPos(0)
				return nil, fmt.Errorf("line %d: %c is %q, which is not a position such as -12.5", line, "xy"[k], cell)
			}
			xy[k] = float32(v)
		}
		positions[cells[0]] = plane.Point{X: xy[0], Y: xy[1]}
	}
}

// Match returns the positions of a graph's pages. If the site has moved to
// another host or folder, pages are matched by the rest of their URLs.
func (p Positions) Match(g *graph.Graph) map[int32]plane.Point {
	if len(p) == 0 || len(g.Pages) == 0 {
		return nil
	}
	match := func(oldRoot, newRoot string) map[int32]plane.Point {
		found := map[int32]plane.Point{}
		for i, page := range g.Pages {
			if at, ok := p[cell(oldRoot+strings.TrimPrefix(page.URL, newRoot))]; ok {
				found[int32(i)] = at
			}
		}
		return found
	}
	best := match("", "")
	if len(best) > len(g.Pages)/2 {
		return best
	}
	// A few stray URLs, which sort first or last, must not hide the old root.
	urls := slices.Sorted(maps.Keys(p))
	stray := len(urls) / 100
	for oldRoot := naming.CommonFolder(urls[stray], urls[len(urls)-1-stray]); ; oldRoot = naming.CommonFolder(oldRoot, oldRoot[:len(oldRoot)-1]) {
		if moved := match(oldRoot, naming.Root(g.Pages)); len(moved) > len(best) {
			best = moved
		}
		if oldRoot == "" {
			return best
		}
	}
}

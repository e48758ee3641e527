package graphfile

import (
	"fmt"
	"slices"
	"strings"
)

const (
	sampleRows = 2000 // how many rows show a list's dialect
	titleRows  = 20   // how many may stand above the header
)

// A dialect is the way in which one edge list is written.
type dialect struct {
	separator separator
	columns
	header       []string // nil if there is none
	firstLine    int      // lines above this one hold no edges
	nameMarks    []string // comment marks with which names start too, as hashtags do
	hasText      bool     // further columns hold words, and have no header
	decimalComma bool
	undirected   bool
	bipartite    bool // the two columns number their nodes separately

	sample   []row // the first rows of data
	warnings []string
}

// detect finds an edge list's dialect from its first block, or why it is no edge list.
func detect(first block) (*dialect, error) {
	d := chooseSeparator(first)
	d.readDeclarations(first.text)
	if d.header == nil {
		if err := d.guessColumns(); err != nil {
			return nil, err
		}
	}
	d.guessDecimalMark()
	return d, nil
}

// isComment reports whether a row is a comment.
func (d *dialect) isComment(r row) bool {
	return r.mark != "" && (!slices.Contains(d.nameMarks, r.mark) || !isMarkedName(r.cells[0]) || len(r.cells) < 2)
}

// isMarkedName reports whether a cell is a comment mark with a name joined to it.
func isMarkedName(cell string) bool {
	name, found := strings.CutPrefix(cell, commentMark(cell))
	return found && name != cell && name != "" && name[0] != ' ' && commentMark(name) == ""
}

// takeSample keeps the first rows of data, and finds the header above them.
func (d *dialect) takeSample(first block) {
	var data int
	var rows []row
	for r := range first.rows(d.separator) {
		r.cells = slices.Clone(r.cells)
		rows = append(rows, r)
		if mark := commentMark(r.cell(1)); isMarkedName(r.cell(1)) && (r.mark == "" || isMarkedName(r.cells[0])) && !slices.Contains(d.nameMarks, mark) {
			d.nameMarks = append(d.nameMarks, mark)
		}
		if r.mark == "" {
			data++
		}
		if data == sampleRows || len(rows) == 10*sampleRows {
			break
		}
	}
	var comment []string // the last one above the data
	for _, r := range rows {
		switch {
		case !d.isComment(r):
			d.sample = append(d.sample, r)
		case d.sample == nil:
			comment = slices.Clone(r.cells)
			comment[0] = strings.TrimLeft(comment[0], "#%/ ")
			if comment[0] == "" {
				comment = comment[1:]
			}
		}
	}
	d.findHeader(comment)
}

// findHeader looks for the columns' names in the first rows, and then in a comment.
func (d *dialect) findHeader(comment []string) {
	for i, r := range d.sample[:min(len(d.sample), titleRows)] {
		c, isHeader := findColumns(r.cells)
		below := d.sample[i+1:]
		if !isHeader || d.separator == spaces && isSentence(r, c, below) {
			continue
		}
		// A row from "start" to "end" is an edge if other rows have those names too.
		isEdge := mentions(below, c, r.cell(c.source)) || mentions(below, c, r.cell(c.target))
		isSure := slices.Contains([]string{"source", "from"}, heading(r.cell(c.source))) && !slices.ContainsFunc(d.sample[:i], d.isEdge)
		if isSure || !isEdge {
			d.columns, d.header, d.firstLine, d.sample = c, r.cells, r.line+1, below
			return
		}
	}
	if c, isHeader := findColumns(comment); isHeader && len(d.sample) > 0 && len(comment) == len(d.sample[0].cells) {
		d.columns, d.header = c, comment
	}
}

// isSentence reports whether a row only has a header's words in it, as "Flights
// from Oslo to Rome" does: it starts with others, and is not as wide as most rows below.
func isSentence(top row, c columns, below []row) bool {
	alike := 0
	for _, r := range below {
		if len(r.cells) == len(top.cells) {
			alike++
		}
	}
	return max(c.source, c.target) > 1 && 3*alike <= 2*len(below)
}

// mentions reports whether a name is an end of any row that is not a header.
func mentions(rows []row, c columns, name string) bool {
	return slices.ContainsFunc(rows, func(r row) bool {
		if name == "" || r.cell(c.source) != name && r.cell(c.target) != name {
			return false
		}
		_, isHeader := findColumns(r.cells)
		return !isHeader
	})
}

// count returns how many rows of the sample pass a test.
func (d *dialect) count(test func(row) bool) (n int) {
	for _, r := range d.sample {
		if test(r) {
			n++
		}
	}
	return n
}

func (d *dialect) isEdge(r row) bool { return r.cell(d.source) != "" && r.cell(d.target) != "" }

// shared returns how many of the sample's targets are sources too, and how many
// times a name recurs in another pair. Text that is no graph has few of either.
func (d *dialect) shared() (both, repeats int) {
	sources, names := map[string]bool{}, map[string]bool{}
	pairs := map[[2]string]bool{}
	for _, r := range d.sample {
		if source, target := r.cell(d.source), r.cell(d.target); d.isEdge(r) {
			sources[source], names[source], names[target] = true, true, true
			pairs[[2]string{source, target}] = true
		}
	}
	return d.count(func(r row) bool { return sources[r.cell(d.target)] && r.cell(d.target) != r.cell(d.source) }), 2*len(pairs) - len(names)
}

// isPlain reports whether all of a row's cells after the first two are numbers.
func isPlain(r row) bool {
	return !slices.ContainsFunc(r.cells[min(2, len(r.cells)):], func(cell string) bool { return !isNumber(cell) })
}

// isRegular reports whether the rows are like a table's, and not like sentences:
// nearly all are names and numbers, or all have the same number of cells.
func (d *dialect) isRegular() bool {
	edges := slices.DeleteFunc(slices.Clone(d.sample), func(r row) bool { return !d.isEdge(r) })
	if len(edges) == 0 {
		return false
	}
	_, repeats := d.shared()
	return 10*d.count(func(r row) bool { return d.isEdge(r) && isPlain(r) }) >= 7*len(edges) ||
		repeats > 0 && d.count(func(r row) bool { return len(r.cells) == len(edges[0].cells) }) == len(edges)
}

// readDeclarations heeds the comments with which SNAP, KONECT and Matrix Market
// files start, and the line in which Excel names a separator.
func (d *dialect) readDeclarations(text string) {
	skipRow := false
	for line := range strings.Lines(strings.ToLower(text[:min(len(text), headLength)])) {
		if commentMark(line) == "" {
			skipRow = skipRow || d.header == nil && strings.HasPrefix(line, "sep=")
			break
		}
		words := strings.Join(strings.Fields(line), " ") + " "
		switch {
		case strings.HasPrefix(words, "% sym "), strings.HasPrefix(words, "# undirected graph"):
			d.undirected = true
		case strings.HasPrefix(words, "% bip "):
			d.undirected, d.bipartite = true, true
		case strings.HasPrefix(words, "%%matrixmarket "):
			d.undirected, skipRow = strings.Contains(words, "symmetric"), true // the row gives the size
		}
	}
	if skipRow && len(d.sample) > 0 {
		d.firstLine, d.sample = d.sample[0].line+1, d.sample[1:]
	}
}

// guessDecimalMark finds out whether weights have decimal commas.
func (d *dialect) guessDecimalMark() {
	d.decimalComma = d.count(func(r row) bool { return showsDecimalComma(r.cell(d.weight)) }) > 0
	hasPoint := d.count(func(r row) bool { return strings.Contains(r.cell(d.weight), ".") }) > 0
	i := slices.IndexFunc(d.sample, func(r row) bool { return isGrouped(r.cell(d.weight), ",") })
	if i >= 0 && !d.decimalComma && !hasPoint {
		d.warnings = append(d.warnings, fmt.Sprintf("line %d: the comma in %.40q is taken to mark thousands; for a fraction, write a point", d.sample[i].line, d.sample[i].cell(d.weight)))
	}
}

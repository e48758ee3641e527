package graphfile

import (
	"errors"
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
		// A title such as "Flights from Oslo to Rome" is no header, and nor is an edge
		// from "start" to "end" that comes below others.
		below := d.sample[i+1:]
		isTitle := d.separator == spaces && len(r.cells) > 2 && !slices.ContainsFunc(below, func(b row) bool { return len(b.cells) >= len(r.cells) })
		isEdge := mentions(below, c, r.cell(c.source)) || mentions(below, c, r.cell(c.target))
		isSure := i == 0 && (heading(r.cell(c.source)) == "source" || heading(r.cell(c.source)) == "from")
		if isHeader && !isTitle && (isSure || !isEdge) {
			d.columns, d.header, d.firstLine, d.sample = c, r.cells, r.line+1, below
			return
		}
	}
	if c, isHeader := findColumns(comment); isHeader && len(d.sample) > 0 && len(comment) == len(d.sample[0].cells) {
		d.columns, d.header = c, comment
	}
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
// mentions are of a name that came before. Text that is no graph has few of either.
func (d *dialect) shared() (both, repeats int) {
	sources, names := map[string]bool{}, map[string]bool{}
	for _, r := range d.sample {
		if d.isEdge(r) {
			sources[r.cells[d.source]], names[r.cells[d.source]], names[r.cells[d.target]] = true, true, true
			repeats += 2
		}
	}
	return d.count(func(r row) bool { return sources[r.cell(d.target)] }), repeats - len(names)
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

// guessColumns settles a list that has no header with known names.
func (d *dialect) guessColumns() error {
	first := slices.IndexFunc(d.sample, d.isEdge)
	switch {
	case len(d.sample) == 0:
		return errors.New("it is empty, or has only comments")
	case first < 0, d.separator == spaces && len(d.sample[0].cells) == 1 && isListHeading(d.sample[0].cells[0]):
		return errors.New("it has only one column, and an edge needs two: a source and a target")
	}
	if d.listsNodes(d.sample[first]) {
		return errors.New("it is a table of nodes, with no columns named source and target")
	}
	d.guessHeader(first)
	edges := d.count(d.isEdge)
	wide := d.count(func(r row) bool { return r.cell(2) != "" })
	numeric := d.count(func(r row) bool { return isNumber(r.cell(2)) })
	both, repeats := d.shared()
	switch {
	case d.separator == spaces && !d.isRegular(), d.isProse():
		return errors.New("it reads as prose, not as rows of a source and a target; if it is an edge list, put quotes around its names, or add the header source,target")
	case both == 0 && repeats == 0 && edges > 1 && (2*numeric < wide || d.header != nil):
		return errors.New("it is a table whose first two columns have no name in common; if it is an edge list, name its columns source and target")
	case 2*numeric > wide:
		d.weight = 2
	case wide > 0 && (d.separator != spaces || wide == edges):
		d.hasText = true
		d.warnings = append(d.warnings, "no columns are named source and target, so the first two are taken")
	}
	return nil
}

// listsNodes reports whether a table starts with a heading such as "id", above
// names that each come once and to which hardly any row leads.
func (d *dialect) listsNodes(top row) bool {
	names := map[string]bool{}
	for _, r := range d.sample {
		names[r.cells[0]] = true
	}
	both, _ := d.shared()
	return isListHeading(top.cells[0]) && 10*len(names) > 9*len(d.sample) && 10*both < len(d.sample)
}

// guessHeader takes the first row of two cells for a header if it has a word
// above a column of numbers.
func (d *dialect) guessHeader(first int) {
	top, below := d.sample[first], d.sample[first+1:]
	for column := range min(len(top.cells), 3) {
		hasNumbers := slices.ContainsFunc(below, func(r row) bool { return isNumber(r.cell(column)) })
		hasWords := slices.ContainsFunc(below, func(r row) bool { return r.cell(column) != "" && !isNumber(r.cell(column)) })
		if !isNumber(top.cells[column]) && hasNumbers && !hasWords && !mentions(below, d.columns, top.cells[0]) && !mentions(below, d.columns, top.cells[1]) {
			d.header, d.firstLine, d.sample = top.cells, top.line+1, below
			if len(top.cells) > 3 || column == 1 {
				d.warnings = append(d.warnings, fmt.Sprintf("no columns are named source and target, so %.40q and %.40q are taken", top.cells[0], top.cells[1]))
			}
			return
		}
	}
}

// isProse reports whether the rows are sentences: hardly a name comes twice, and
// they are long or end as sentences do.
func (d *dialect) isProse() bool {
	both, repeats := d.shared()
	edges := d.count(d.isEdge)
	sentences := d.count(func(r row) bool {
		words := strings.Count(strings.Join(r.cells, " "), " ") + 1
		last := r.cells[len(r.cells)-1]
		return words > 3*len(r.cells)+2 || strings.ContainsAny(last[len(last)-1:], ".!?")
	})
	isTable := d.separator != "," && d.separator != spaces && edges == len(d.sample)
	return !isTable && 10*both < edges && 5*repeats < edges && (3*sentences >= len(d.sample) || 2*edges < len(d.sample))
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

package graphfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// guessColumns settles a list that has no header with known names.
func (d *dialect) guessColumns() error {
	first := slices.IndexFunc(d.sample, d.isEdge)
	switch {
	case len(d.sample) == 0:
		return errors.New("it is empty, or has only comments")
	case first < 0, d.separator == spaces && d.isOneColumn():
		return errors.New("it has only one column, and an edge needs two: a source and a target")
	}
	if d.skipRowNumbers(first) {
		return nil
	}
	if kind := d.otherTable(d.sample[first]); kind != "" {
		return fmt.Errorf("it is %s; an edge list has a row for each edge, with a source and a target", kind)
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
	case 2*numeric > wide || wide == 0:
		d.weight = 2
	case d.separator != spaces || wide == edges:
		d.hasText = true
		d.warnings = append(d.warnings, "no columns are named source and target, so the first two are taken")
	}
	if top := d.sample[0]; len(top.cells) == 1 && strings.Contains(top.cells[0], " ") && d.header == nil {
		d.warnings = append(d.warnings, fmt.Sprintf("line %d is read as a node; if it is a title, put # before it", top.line))
	}
	return nil
}

// skipRowNumbers takes the second and third columns of a table whose first counts
// the rows, as pandas and R write it, and reports whether it has. The header then
// has nothing or "id" above the numbers, and may be the row before the first edge.
func (d *dialect) skipRowNumbers(first int) bool {
	if first > 0 && d.sample[first-1].cells[0] == "" {
		first--
	}
	top, below := d.sample[first], d.sample[first+1:]
	if len(top.cells) < 3 || len(below) < 2 || !slices.Contains([]string{"", "id", "index", "row", "no", "nr", "unnamed0"}, heading(top.cells[0])) {
		return false
	}
	start, _ := strconv.Atoi(below[0].cells[0])
	for i, r := range below {
		if r.cells[0] != strconv.Itoa(start+i) {
			return false
		}
	}
	shifted := *d
	shifted.source, shifted.target, shifted.sample = 1, 2, below
	if both, _ := shifted.shared(); both == 0 {
		return false
	}
	*d = shifted
	d.header, d.firstLine = top.cells, top.line+1
	if d.count(func(r row) bool { return isNumber(r.cell(3)) }) == len(below) {
		d.weight = 3
	}
	d.warnings = append(d.warnings, fmt.Sprintf("its first column counts the rows, so %.40q and %.40q are taken for source and target", top.cells[1], top.cells[2]))
	return true
}

// isOneColumn reports whether rows that spaces can split are still a plain list:
// it has a list's heading, or most rows are one word and no word recurs.
func (d *dialect) isOneColumn() bool {
	top, edges := d.sample[0], d.count(d.isEdge)
	_, repeats := d.shared()
	return len(top.cells) == 1 && isListHeading(top.cells[0]) || repeats == 0 && edges > 1 && 2*edges < len(d.sample)
}

// otherTable names what a table is if it is something else that graphs are saved
// as, or returns "". The top is its first row of two cells.
func (d *dialect) otherTable(top row) string {
	widths := map[int]bool{}
	for _, r := range d.sample {
		widths[len(r.cells)] = true
	}
	var firstColumn []string
	for _, r := range d.sample[1:] {
		firstColumn = append(firstColumn, r.cells[0])
	}
	isBit := func(cell string) bool { return cell == "0" || cell == "1" }
	bits := d.count(func(r row) bool {
		return len(r.cells) == len(d.sample) && !slices.ContainsFunc(r.cells, func(c string) bool { return !isBit(c) })
	})
	switch {
	case len(firstColumn) > 2 && (slices.Equal(d.sample[0].cells[1:], firstColumn) || bits == len(d.sample)):
		return "an adjacency matrix"
	case len(widths) > 3 && d.count(isPlain) == len(d.sample) && d.count(func(r row) bool { return len(r.cells) > 4 }) > 0:
		return "an adjacency list"
	case d.listsNodes(top):
		return "a table of nodes"
	}
	return ""
}

// listsNodes reports whether a table starts with a heading such as "id", above
// names that each come once and to which hardly any row leads.
func (d *dialect) listsNodes(top row) bool {
	names := map[string]bool{}
	for _, r := range d.sample {
		names[r.cells[0]] = true
	}
	both, _ := d.shared()
	return isListHeading(top.cells[0]) && 10*len(names) > 8*len(d.sample) && 10*both < len(d.sample)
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

// isProse reports whether the rows are text: hardly any leads to another, and many
// are sentences or have no separator.
func (d *dialect) isProse() bool {
	both, repeats := d.shared()
	edges := d.count(d.isEdge)
	if 10*both >= edges {
		return false
	}
	sentences := d.count(func(r row) bool {
		words := len(strings.Fields(strings.Join(r.cells, " ")))
		last := r.cells[len(r.cells)-1]
		endsSentence := strings.ContainsAny(last[len(last)-1:], ".!?") && (d.separator == spaces || words > 2*len(r.cells))
		return endsSentence || words > 3*len(r.cells)+2 || len(r.cells) == 1 && words > 1
	})
	// Long names, such as the titles of papers, are believed in a table whose rows
	// are all edges, if names recur or the separator is not one that sentences have.
	isTable := 10*edges >= 9*len(d.sample) && (5*repeats >= edges || d.separator != "," && d.separator != spaces)
	return !isTable && 3*sentences > len(d.sample)
}

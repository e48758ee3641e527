package graphfile

import (
	"slices"
	"strings"
	"unicode"
)

// columns says which cell of a row holds what. One that is absent is -1.
type columns struct {
	source, target, weight, direction int
	sourceLabel, targetLabel          int
}

// firstTwo is the columns of a list without a header.
func firstTwo() columns { return columns{0, 1, -1, -1, -1, -1} }

// heading reduces a header's cell to its letters and digits, in lower case, and
// leaves out a remark in brackets.
func heading(cell string) string {
	cell, _, _ = strings.Cut(cell, " (")
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, cell)
}

// endHeadings lists what an edge's two ends are called, the surest first.
const endHeadings = `source/target from/to source/destination src/dst src/dest src/tgt src/trg src/target
	source/dest origin/destination origin/dest parent/child citing/cited sender/receiver sender/recipient
	caller/callee follower/followee follower/followed package/dependency subject/object quelle/ziel von/nach
	source/cible origen/destino node1/node2 nodea/nodeb vertex1/vertex2 id1/id2 start/end head/tail`

// findColumns returns the columns that a row names, and whether it is a header.
func findColumns(cells []string) (c columns, isHeader bool) {
	if len(cells) < 2 {
		return c, false
	}
	headings := make([]string, len(cells))
	for i, cell := range cells {
		headings[i] = heading(cell)
	}
	find := func(prefix string, names ...string) int {
		for _, name := range names {
			if i := slices.Index(headings, prefix+name); i >= 0 {
				return i
			}
		}
		return -1
	}
	for pair := range strings.FieldsSeq(endHeadings) {
		source, target, _ := strings.Cut(pair, "/")
		endings := []string{"", "id", "node", "nodeid", "url", "page", "name"}
		c.source, c.target = find(source, endings...), find(target, endings...)
		if c.source >= 0 && c.target >= 0 {
			c.sourceLabel, c.targetLabel = find(source, "label", "title", "name"), find(target, "label", "title", "name")
			c.weight = find("", "weight", "weights", "edgeweight", "gewicht", "poids", "peso", "w", "value", "count", "strength", "score")
			c.direction = find("", "type", "direction")
			return c, true
		}
	}
	return c, false
}

// isListHeading reports whether a lone cell is what the column of a plain list is called.
func isListHeading(cell string) bool {
	return slices.Contains([]string{"name", "names", "id", "node", "nodes", "title", "label", "url", "source"}, heading(cell))
}

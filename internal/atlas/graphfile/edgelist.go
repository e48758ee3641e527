package graphfile

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wend/wend/internal/text/prose"
)

// An edgeList adds the rows of a table to a builder.
type edgeList struct {
	*dialect
	b *builder

	// Lists are often sorted by source, which then need not be looked up again.
	lastSource string
	lastNumber int32

	markedEdges, firstMarked int // comments that look like edges, and the line of the first
}

func readEdgeList(r io.Reader, b *builder) error {
	l := &edgeList{b: b}
	for block, err := range blocks(r) {
		if err == nil && l.dialect == nil {
			l.dialect, err = detect(block)
		}
		if err != nil {
			return err
		}
		for r := range block.rows(l.separator) {
			if err := l.add(r); err != nil {
				return fmt.Errorf("line %d: %w", r.line, err)
			}
		}
		if b.err != nil {
			return b.err
		}
	}
	b.warnings = append(b.warnings, l.warnings...)
	if l.markedEdges > 0 {
		b.warnf("line %d is skipped as a comment (%s in all); if its mark is part of a name, put quotes around that", l.firstMarked, prose.Count(l.markedEdges, "such line"))
	}
	l.checkFirstEdge()
	return nil
}

func (l *edgeList) add(r row) error {
	if r.line < l.firstLine || slices.Equal(r.cells, l.header) {
		return nil // files that were joined repeat the header
	}
	if l.isComment(r) {
		l.noteComment(r)
		return nil
	}
	source, target := r.cell(l.source), r.cell(l.target)
	if err := l.checkWidth(r); err != nil {
		return err
	}
	if l.bipartite && target != "" {
		source, target = "left "+source, "right "+target
	}
	var to int32
	if source != "" {
		if source != l.lastSource {
			l.lastSource, l.lastNumber = source, l.b.node(source)
		}
		l.b.label(l.lastNumber, r.cell(l.sourceLabel))
	}
	if target != "" {
		to = l.b.node(target)
		l.b.label(to, r.cell(l.targetLabel))
	}
	if source == "" || target == "" {
		return nil
	}
	weight, ok := parseWeight(r.cell(l.weight), l.decimalComma)
	if !ok {
		return fmt.Errorf("the weight %.40q is not a number; correct it, or put quotes around a name that has %s in it", r.cell(l.weight), l.separator)
	}
	direction := r.cell(l.direction)
	l.b.edge(l.lastNumber, to, weight, l.undirected || strings.EqualFold(direction, "undirected") || strings.EqualFold(direction, "mutual"))
	return nil
}

// checkWidth refuses a row whose extra cells may be the rest of a name or a weight.
func (l *edgeList) checkWidth(r row) error {
	width := len(l.header)
	switch {
	case l.header == nil && l.separator == spaces && l.weight < 0 && !l.hasText && !isPlain(r):
		width = 2
	case l.header == nil, len(r.cells) <= width, commentMark(r.cells[width]) != "", max(l.source, l.target, l.weight) < width-1:
		return nil
	}
	return fmt.Errorf("it has %d cells, not %d; a name or a number with %s in it needs quotes", len(r.cells), width, l.separator)
}

// noteComment counts a comment among the edges if it could be one of them.
func (l *edgeList) noteComment(r row) {
	if l.b.edges > 0 && isMarkedName(r.cells[0]) && l.isEdge(r) && (l.separator != spaces || isPlain(r)) {
		if l.markedEdges == 0 {
			l.firstMarked = r.line
		}
		l.markedEdges++
	}
}

// checkFirstEdge warns if the first edge may be a header with unknown names: its
// ends have no other edge, in a graph where most nodes have several.
func (l *edgeList) checkFirstEdge() {
	if l.header != nil || l.b.edges < len(l.b.names)*3/4 || l.b.edges < 4 {
		return
	}
	first := l.b.chunks[0][0]
	touching := 0
	for _, chunk := range l.b.chunks {
		for _, e := range chunk {
			if e.from == first.from || e.from == first.to || e.to == first.from || e.to == first.to {
				touching++
			}
		}
	}
	if from, to := l.b.names[first.from], l.b.names[first.to]; touching == 1 && !isNumber(from) && !l.bipartite {
		l.b.warnf("%.40q and %.40q are read as an edge; if they are a header, call them source and target", from, to)
	}
}

// Package graphfile reads a graph from an edge list, GraphML or GEXF.
package graphfile

import (
	"bufio"
	"io"
	"strings"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/text/textenc"
)

const (
	maxNodes = 5_000_000
	maxEdges = 50_000_000
)

// Read reads a graph, whose File is set to name.
func Read(r io.Reader, name string) (g *graph.Graph, warnings []string, err error) {
	b := newBuilder()
	lines := bufio.NewScanner(textenc.NewReader(r))
	for lines.Scan() {
		if names := strings.Fields(lines.Text()); len(names) > 1 {
			b.edge(b.node(names[0]), b.node(names[1]), 1, false)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, nil, err
	}
	g, err = b.graph()
	if err != nil {
		return nil, nil, err
	}
	g.File = name
	return g, b.warnings, nil
}

package graphfile

import (
	"cmp"
	"encoding/xml"
	"strings"
)

// gexf reads GEXF 1.0 to 1.3. Nested nodes are nodes like any other, and a graph
// that changes over time is read as the sum of all its times.
type gexf struct {
	b          *builder
	undirected bool // the default for edges
	// titles has the lower-case titles of attributes, by their class and ID.
	titles map[[2]string]string
	class  string // of the open <attributes>
	open   []element
}

func (g *gexf) start(e xml.StartElement) error {
	switch e.Name.Local {
	case "graph":
		g.undirected = attribute(e, "defaultedgetype") != "directed"
	case "attributes":
		g.class = attribute(e, "class")
	case "attribute":
		if len(g.titles) < maxKeys {
			g.titles[[2]string{g.class, attribute(e, "id")}] = strings.ToLower(attribute(e, "title"))
		}
	case "attvalue":
		return g.setValue(cmp.Or(attribute(e, "for"), attribute(e, "id")), attribute(e, "value"))
	case "node":
		node, err := startNode(g.b, e)
		if err != nil {
			return err
		}
		node.offerLabel(g.b, attribute(e, "label"), labelRank("label"))
		g.open = append(g.open, node)
	case "edge":
		edge, err := startEdge(g.b, e)
		if err != nil {
			return err
		}
		edge.undirected = g.undirected
		if kind := attribute(e, "type"); kind != "" {
			edge.undirected = kind == "undirected" || kind == "mutual"
		}
		g.open = append(g.open, edge)
		return g.open[len(g.open)-1].setWeight(attribute(e, "weight"))
	}
	return nil
}

// setValue takes a label or a weight from an attribute of the open node or edge.
func (g *gexf) setValue(id, value string) error {
	if len(g.open) == 0 {
		return nil
	}
	owner := &g.open[len(g.open)-1]
	if !owner.isEdge {
		owner.offerLabel(g.b, value, labelRank(g.titles[[2]string{"node", id}]))
	} else if cmp.Or(g.titles[[2]string{"edge", id}], id) == "weight" {
		return owner.setWeight(value)
	}
	return nil
}

func (g *gexf) end(name string, _ []byte) error {
	if name == "node" || name == "edge" {
		closed := pop(&g.open)
		closed.finish(g.b)
	}
	return nil
}

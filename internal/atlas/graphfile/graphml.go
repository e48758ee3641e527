package graphfile

import (
	"cmp"
	"encoding/xml"
	"strings"

	"github.com/wend/wend/internal/text/prose"
)

// graphML reads GraphML. The nodes of nested graphs are nodes like any other.
type graphML struct {
	b             *builder
	keys          map[string]string // the lower-case names of attributes, by ID
	hasWeightKey  bool
	defaultWeight float64
	hyperedges    int

	undirected []bool // for each open graph
	open       []element
	key        string // of the open <key> or <data>
	inData     int    // how many elements are open from a <data> inwards
}

func (g *graphML) start(e xml.StartElement) error {
	if g.inData > 0 {
		g.inData++ // what a program keeps in there may have any name
		return nil
	}
	switch e.Name.Local {
	case "key":
		g.key = strings.ToLower(cmp.Or(attribute(e, "attr.name"), attribute(e, "id")))
		if g.key == "weight" && attribute(e, "for") == "node" {
			g.key = "node weight"
		}
		g.hasWeightKey = g.hasWeightKey || g.key == "weight"
		if len(g.keys) < maxKeys {
			g.keys[attribute(e, "id")] = g.key
		}
	case "data":
		id := attribute(e, "key")
		g.key, g.inData = cmp.Or(g.keys[id], id), 1
	case "graph":
		g.undirected = append(g.undirected, attribute(e, "edgedefault") == "undirected")
	case "hyperedge":
		g.hyperedges++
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
		edge.weight = g.defaultWeight
		edge.undirected = len(g.undirected) > 0 && g.undirected[len(g.undirected)-1]
		if directed := attribute(e, "directed"); directed != "" {
			edge.undirected = directed == "false" || directed == "0"
		}
		g.open = append(g.open, edge)
	}
	return nil
}

func (g *graphML) end(name string, text []byte) error {
	if g.inData > 0 {
		g.inData--
		return g.endData(name, text)
	}
	switch name {
	case "default":
		if weight, ok := parseWeight(strings.TrimSpace(string(text)), false); ok && g.key == "weight" {
			g.defaultWeight = weight
		}
	case "graph":
		pop(&g.undirected)
	case "node", "edge":
		closed := pop(&g.open)
		closed.finish(g.b)
	case "graphml":
		if g.hyperedges > 0 {
			g.b.warnf("hyperedges are left out (%s)", prose.Number(g.hyperedges))
			g.hyperedges = 0
		}
	}
	return nil
}

// endData takes the text of a <data>, or of an element inside one.
func (g *graphML) endData(name string, text []byte) error {
	if len(g.open) == 0 {
		return nil
	}
	owner := &g.open[len(g.open)-1]
	switch {
	case name == "NodeLabel" || name == "Label.Text":
		owner.offerLabel(g.b, string(text), labelRank("nodelabel"))
	case g.inData > 0:
	case !owner.isEdge:
		owner.offerLabel(g.b, string(text), labelRank(g.key))
	case g.key == "weight", g.key == "value" && !g.hasWeightKey && isNumber(string(text)):
		return owner.setWeight(string(text))
	}
	return nil
}

package graphfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/text/prose"
)

const (
	edgesPerChunk = 1 << 14

	// Weights are kept in this range, so that their sums and ratios fit a float32.
	lightest, heaviest = 1e-15, 1e15
)

// An edge joins two nodes, which are numbered in the order of their first mention.
type edge struct {
	from, to int32
	weight   float32 // negated if the edge is undirected, which saves a quarter of the room
}

// A builder collects nodes and edges in any order, and makes a graph of them.
type builder struct {
	numbers       map[string]int32
	names, labels []string
	chunks        [][]edge // one growing slice would need twice the room while it is copied

	edges, undirected int
	weighted          bool // whether any edge has a weight other than 1
	notPositive       int  // edges whose weight is zero or less
	notFinite         int  // edges whose weight was NaN or infinite

	warnings []string
	err      error // set when the graph has outgrown a limit
}

func newBuilder() *builder { return &builder{numbers: map[string]int32{}} }

func (b *builder) warnf(format string, args ...any) {
	b.warnings = append(b.warnings, fmt.Sprintf(format, args...))
}

// node returns the number of a node, which it adds if the name is new.
func (b *builder) node(name string) int32 {
	number, known := b.numbers[name]
	if known {
		return number
	}
	if len(b.names) == maxNodes {
		b.err = fmt.Errorf("it has more than %s, which is the limit", prose.Count(maxNodes, "node"))
		return 0
	}
	name = strings.Clone(name) // or it would keep a whole block of the file in memory
	number = int32(len(b.names))
	b.numbers[name] = number
	b.names = append(b.names, name)
	b.labels = append(b.labels, "")
	return number
}

// label gives a node a label of one line, unless that is empty.
func (b *builder) label(node int32, label string) {
	label = strings.Join(strings.Fields(label), " ")
	if label != "" && label != b.labels[node] {
		b.labels[node] = strings.Clone(label)
	}
}

// edge adds an edge. One that has no weight is given 1.
func (b *builder) edge(from, to int32, weight float64, undirected bool) {
	if b.edges == maxEdges {
		b.err = fmt.Errorf("it has more than %s, which is the limit", prose.Count(maxEdges, "edge"))
		return
	}
	switch {
	case math.IsNaN(weight) || math.IsInf(weight, 0):
		b.notFinite++
		weight = 1
	case weight <= 0:
		b.notPositive++
		weight = 0
	default:
		weight = min(max(weight, lightest), heaviest)
		b.weighted = b.weighted || weight != 1
	}
	if b.edges%edgesPerChunk == 0 {
		b.chunks = append(b.chunks, make([]edge, 0, min(b.edges, edgesPerChunk)))
	}
	last := &b.chunks[len(b.chunks)-1]
	if undirected {
		b.undirected++
		weight = math.Copysign(weight, -1)
	}
	*last = append(*last, edge{from, to, float32(weight)})
	b.edges++
}

// graph returns what was collected. The builder must not be used again.
func (b *builder) graph() (*graph.Graph, error) {
	if b.err != nil {
		return nil, b.err
	}
	if len(b.names) == 0 {
		return nil, errors.New("it has no nodes")
	}
	b.settleWeights()
	g := &graph.Graph{Undirected: b.edges > 0 && b.undirected == b.edges}
	places := make([]int32, len(b.names))
	slices.Sort(b.names)
	for place, name := range b.names {
		places[b.numbers[name]] = int32(place)
	}
	b.numbers = nil
	b.link(g, places)
	g.Pages = make([]graph.Page, len(places))
	for node, place := range places {
		g.Pages[place] = graph.Page{URL: b.names[place], Title: b.labels[node], State: "ok", Depth: -1}
	}
	return g, nil
}

// settleWeights warns of the weights that cannot be used as they are.
func (b *builder) settleWeights() {
	if b.notFinite > 0 {
		b.warnf("a weight that is not a finite number counts as 1 (%s)", prose.Count(b.notFinite, "edge"))
	}
	switch {
	case b.notPositive == 0:
	case b.notPositive < b.edges:
		b.warnf("an edge whose weight is zero or less is left out (%s)", prose.Count(b.notPositive, "edge"))
	default:
		b.warnf("no weight is above zero, so the weights are ignored")
		for _, chunk := range b.chunks {
			for i := range chunk {
				chunk[i].weight = float32(math.Copysign(1, float64(chunk[i].weight)))
			}
		}
	}
}

// eachLink calls visit for each direction of each edge that counts.
func (b *builder) eachLink(visit func(from, to int32, weight float32)) {
	for _, chunk := range b.chunks {
		for _, e := range chunk {
			if e.weight == 0 || e.from == e.to {
				continue
			}
			visit(e.from, e.to, max(e.weight, -e.weight))
			if e.weight < 0 {
				visit(e.to, e.from, -e.weight)
			}
		}
	}
}

// link fills in a graph's links and weights, given the place of each node among its pages.
func (b *builder) link(g *graph.Graph, places []int32) {
	// This is a counting sort by source. A link is packed as its target and its
	// weight, so repeats are added in an order that does not depend on the file's.
	next := make([]int32, len(places))
	b.eachLink(func(from, _ int32, _ float32) { next[places[from]]++ })
	var total int32
	for page, count := range next {
		next[page] = total
		total += count
	}
	packed := make([]uint64, total)
	b.eachLink(func(from, to int32, weight float32) {
		at := &next[places[from]]
		packed[*at] = uint64(places[to])<<32 | uint64(math.Float32bits(weight))
		*at++
	})
	b.chunks = nil

	if b.weighted {
		g.Weights = make([]float32, 0, total)
	}
	var targets []int32
	var start int32
	for _, end := range next {
		links := packed[start:end]
		slices.Sort(links)
		targets = targets[:0]
		for len(links) > 0 {
			target, sum := links[0]>>32, 0.0
			for len(links) > 0 && links[0]>>32 == target {
				sum += float64(math.Float32frombits(uint32(links[0])))
				links = links[1:]
			}
			targets = append(targets, int32(target))
			if b.weighted {
				g.Weights = append(g.Weights, float32(min(sum, heaviest)))
			}
		}
		g.Links.Append(targets)
		start = end
	}
}

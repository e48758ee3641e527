package report

import (
	"context"
	"errors"
	"iter"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
)

// A node is a page's place among all pages, by URL.
type node = int32

// An arc is a target node and the kinds of the links to it, packed to keep 25
// million of them in 100 MB.
type arc uint32

func (a arc) target() node       { return node(a >> 4) }
func (a arc) kinds() store.Kinds { return store.Kinds(a & 15) }

const (
	anyKind   = store.Kinds(15)
	clickable = graph.Clickable
	mostNodes = 1 << 28
)

var errDangling = errors.New("the database is damaged: a link leads to a page that it does not hold")

// A network numbers a crawl's pages, and holds their edges once those are read.
type network struct {
	ids   []store.ID
	nodes map[store.ID]node
	arcs  [][]arc // by source, in document order
}

// readNodes numbers the pages, and shows each to visit.
func readNodes(ctx context.Context, db store.Reader, visit func(*store.Page) error) (*network, error) {
	g := &network{nodes: map[store.ID]node{}}
	for p, err := range db.Pages(ctx) {
		if err == nil {
			err = visit(&p)
		}
		if err != nil {
			return nil, err
		}
		if len(g.ids) == mostNodes {
			return nil, errors.New("the crawl has more than 268 million URLs")
		}
		g.nodes[p.ID] = node(len(g.ids))
		g.ids = append(g.ids, p.ID)
	}
	return g, nil
}

// readArcs reads the edges that keep accepts.
func (g *network) readArcs(all iter.Seq2[store.Edges, error], keep func(source node, a arc) bool) error {
	const slabSize = 1 << 18
	g.arcs = make([][]arc, len(g.ids))
	var slab []arc // never grown, since growing needs the room twice
	for edges, err := range all {
		if err != nil {
			return err
		}
		if cap(slab) < len(edges.Targets) {
			slab = make([]arc, 0, max(slabSize, len(edges.Targets)))
		}
		source, known := g.nodes[edges.Source]
		for _, e := range edges.Targets {
			target, found := g.nodes[e.Target]
			if !known || !found {
				return errDangling
			}
			if a := arc(target)<<4 | arc(e.Kinds); keep(source, a) {
				slab = append(slab, a)
			}
		}
		g.arcs[source], slab = slab, slab[len(slab):]
	}
	return nil
}

func everyArc(node, arc) bool { return true }

const unreached = node(-1)

// search walks breadth first from the roots along the arcs that follow accepts.
// It returns the node from which each was reached; a root has itself.
func (g *network) search(roots []node, follow func(source node, a arc) bool) []node {
	from := make([]node, len(g.ids))
	for n := range from {
		from[n] = unreached
	}
	for _, n := range roots {
		from[n] = n
	}
	queue := append(make([]node, 0, len(g.ids)), roots...)
	for ; len(queue) > 0; queue = queue[1:] {
		for _, a := range g.arcs[queue[0]] {
			if from[a.target()] == unreached && follow(queue[0], a) {
				from[a.target()] = queue[0]
				queue = append(queue, a.target())
			}
		}
	}
	return from
}

// A urlList holds each node's URL. They are packed into slabs, which spares the
// garbage collector a million small objects.
type urlList struct {
	urls []string
	slab strings.Builder
}

func (l *urlList) add(url string) {
	const slabSize = 1 << 18
	if l.slab.Cap()-l.slab.Len() < len(url) {
		l.slab.Reset()
		l.slab.Grow(max(slabSize, len(url)))
	}
	l.slab.WriteString(url)
	l.urls = append(l.urls, l.slab.String()[l.slab.Len()-len(url):])
}

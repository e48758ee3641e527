package layout

import (
	"math"
	"slices"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/parallel"
)

const (
	maxEdgesPerNode = 24
	mutualWeight    = 1.8 // pages that link both ways are nearly always of one section

	// A dead end, such as a download or a missing page, should sit near the pages
	// that link to it without pulling them away from their other neighbours.
	deadEndLinkWeight  = 0.1 // scales each link to a dead end
	deadEndTotalWeight = 0.2 // scales the total that a dead end shares out
)

// affinities says how strongly each pair of pages belongs together. A link
// counts for less the more links its ends have, so that navigation bars fade
// without cutting the site in pieces. Each page then shares a fixed total
// among its strongest partners.
func affinities(out graph.Links, options Options) (affinity graph.Weighted, unlinked []int32) {
	n := out.Pages()
	w := newWeigher(out, options)
	chosen := make([][]graph.Edge, n)
	parallel.Chunks(n, 512, func(from, to int) {
		var edges []graph.Edge
		for page := from; page < to; page++ {
			edges = w.appendPartners(edges[:0], page)
			chosen[page] = w.choose(page, edges)
		}
	})
	for page, edges := range chosen {
		if len(edges) == 0 {
			unlinked = append(unlinked, int32(page))
		}
	}
	return graph.NewWeighted(n, func(add func(a, b int32, weight float32)) {
		for page, edges := range chosen {
			for _, e := range edges {
				add(int32(page), e.To, e.Weight)
			}
		}
		// Pages without any link share one island.
		for k, page := range unlinked {
			for salt := range uint32(3) {
				add(page, unlinked[plane.Hash(uint32(k), salt)%uint32(len(unlinked))], 1.0/6)
			}
		}
	}), unlinked
}

// A weigher gives the link from u to v the weight asSource[u] × asTarget[v].
type weigher struct {
	out, in            graph.Links
	asSource, asTarget []float32
	given              []float32 // the links' own weights, or nil
	plain              bool
}

func newWeigher(out graph.Links, options Options) *weigher {
	n := out.Pages()
	w := &weigher{out, out.Reverse(), make([]float32, n), make([]float32, n), options.Weights, options.Plain}
	fade := func(links int) float32 { return 1 / plane.Sqrt(plane.Sqrt(float32(max(1, links)))) }
	for page := range n {
		targets, sources := len(out.Of(page)), len(w.in.Of(page))
		if w.plain {
			// Many files list an undirected edge once, in either direction.
			targets, sources = targets+sources, targets+sources
		}
		w.asSource[page], w.asTarget[page] = fade(targets), fade(sources)
		if w.isDeadEnd(page) {
			w.asTarget[page] *= deadEndLinkWeight
		}
	}
	return w
}

func (w *weigher) isDeadEnd(page int) bool { return !w.plain && len(w.out.Of(page)) == 0 }

// appendPartners appends an edge for each page that links to or from a page.
func (w *weigher) appendPartners(edges []graph.Edge, page int) []graph.Edge {
	top := w.topWeight(page)
	for other, direction := range graph.Partners(w.out.Of(page), w.in.Of(page)) {
		e := graph.Edge{To: other}
		if direction&graph.Out != 0 {
			e.Weight += w.asSource[page] * w.asTarget[other] * w.share(page, int(other), top)
		}
		if direction&graph.In != 0 {
			e.Weight += w.asSource[other] * w.asTarget[page] * w.share(int(other), page, top)
		}
		if direction == graph.Both {
			e.Weight *= mutualWeight
		}
		edges = append(edges, e)
	}
	return edges
}

// topWeight returns the greatest given weight among a page's links in and out.
func (w *weigher) topWeight(page int) (top float32) {
	if w.given == nil {
		return 0
	}
	for _, target := range w.out.Of(page) {
		top = max(top, w.given[w.out.Index(page, int(target))])
	}
	for _, source := range w.in.Of(page) {
		top = max(top, w.given[w.out.Index(int(source), page)])
	}
	return top
}

// share says how much a link's given weight counts beside a page's top weight. It
// falls with the logarithm of their ratio, since weights may span many orders of
// magnitude: a half counts 0.45, a tenth 0.17 and a thousandth 0.045.
func (w *weigher) share(from, to int, top float32) float32 {
	if w.given == nil {
		return 1
	}
	weight := w.given[w.out.Index(from, to)]
	if weight == top {
		return 1
	}
	fall := float32(1 + math.Log(min(float64(top)/float64(weight), math.MaxFloat32)))
	return 1 / (fall * plane.Sqrt(fall))
}

// choose returns a copy of the heaviest edges, scaled to the page's total.
func (w *weigher) choose(page int, edges []graph.Edge) []graph.Edge {
	if len(edges) > maxEdgesPerNode {
		edges = heaviest(page, edges)
	}
	var sum float32
	for _, e := range edges {
		sum += e.Weight
	}
	total := float32(0.5) // the other half of a page's affinity comes from its partners' choices
	if w.isDeadEnd(page) {
		total *= deadEndTotalWeight
	}
	edges = slices.Clone(edges)
	for k := range edges {
		edges[k].Weight *= total / sum
	}
	return edges
}

// heaviest moves the maxEdgesPerNode heaviest edges to the front, in order, and returns them.
func heaviest(page int, edges []graph.Edge) []graph.Edge {
	heavier := func(a, b graph.Edge) bool {
		// A hash breaks ties, so that the alphabetical order of URLs does not shape the map.
		return a.Weight > b.Weight || a.Weight == b.Weight && plane.Hash(uint32(page), uint32(a.To)) < plane.Hash(uint32(page), uint32(b.To))
	}
	for i, e := range edges {
		k := min(i, maxEdgesPerNode)
		for ; k > 0 && heavier(e, edges[k-1]); k-- {
			edges[k] = edges[k-1]
		}
		edges[k] = e
	}
	return edges[:maxEdgesPerNode]
}

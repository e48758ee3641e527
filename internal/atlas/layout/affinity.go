package layout

import (
	"math"
	"slices"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/parallel"
)

const (
	// A page chooses this many partners by weight. On a large site it chooses fewer,
	// since the choices are most of a layout's memory and time.
	mostPartners  = 24
	leastPartners = 8
	allPartners   = 8_000_000

	mutualWeight = 5   // pages that link both ways are nearly always of one section
	rareShare    = 0.2 // of a page's total, for its least linked partners

	// A dead end, such as a download or a missing page, should sit near the pages
	// that link to it without pulling them away from their other neighbours.
	deadEndLinkWeight  = 0.1 // scales each link to a dead end
	deadEndTotalWeight = 0.2 // scales the total that a dead end shares out
)

// affinities says how strongly each pair of pages belongs together. A link
// counts for less the more links its ends have, so that navigation bars fade
// without cutting the site in pieces. Each page then shares a fixed total
// among its strongest partners, which keep its section whole, and its least
// linked ones, which say most about the page itself.
func affinities(out graph.Links, options Options) (affinity graph.Weighted, unlinked []int32) {
	n := out.Pages()
	w := newWeigher(out, options)
	chosen := make([][]graph.Edge, n)
	parallel.Chunks(n, 512, func(from, to int) {
		var strong, rare []graph.Edge
		for page := from; page < to; page++ {
			strong, rare = w.appendPartners(strong[:0], rare[:0], page)
			chosen[page] = w.choose(page, strong, rare)
		}
	})
	for page, edges := range chosen {
		if len(edges) == 0 {
			unlinked = append(unlinked, int32(page))
		}
	}
	joinMutualChoices(chosen)
	return graph.NewWeighted(n, func(add func(a, b int32, weight float32)) {
		for page, edges := range chosen {
			for _, e := range edges {
				if e.Weight > 0 {
					add(int32(page), e.To, e.Weight)
				}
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

// joinMutualChoices gives the weight of two pages that chose each other to the first
// of them, so that the graph needs no room for the edge twice.
func joinMutualChoices(chosen [][]graph.Edge) {
	parallel.Chunks(len(chosen), 512, func(from, to int) {
		for page := int32(from); page < int32(to); page++ {
			own := chosen[page]
			for k := range own {
				if own[k].To < page {
					continue
				}
				// Other cores change the weights of other pairs, so no edge is copied whole.
				theirs := chosen[own[k].To]
				for back := range theirs {
					if theirs[back].To == page {
						own[k].Weight += theirs[back].Weight
						theirs[back].Weight = 0
					}
				}
			}
		}
	})
}

// A weigher gives the link from u to v the weight of u as a source × v as a target.
type weigher struct {
	out, in  graph.Links
	ends     []end
	given    []float32 // the links' own weights, or nil
	plain    bool
	partners int // how many strong ones a page chooses
}

// An end is what a page counts for at one end of a link.
type end struct {
	asSource, asTarget float32
	rarity             float32 // one over its number of partners
}

func newWeigher(out graph.Links, options Options) *weigher {
	n := out.Pages()
	w := &weigher{out: out, in: out.Reverse(), ends: make([]end, n), given: options.Weights, plain: options.Plain}
	w.partners = max(leastPartners, min(allPartners/n, mostPartners))
	fade := func(links int) float32 { return 1 / plane.Sqrt(plane.Sqrt(float32(max(1, links)))) }
	for page := range n {
		partners := 0
		for range graph.Partners(out.Of(page), w.in.Of(page)) {
			partners++
		}
		e := end{fade(len(out.Of(page))), fade(len(w.in.Of(page))), 1 / float32(max(1, partners))}
		if w.plain {
			// Many files list an undirected edge once, in either direction.
			e.asSource, e.asTarget = fade(partners), fade(partners)
		}
		if w.isDeadEnd(page) {
			e.asTarget *= deadEndLinkWeight
		}
		w.ends[page] = e
	}
	return w
}

func (w *weigher) isDeadEnd(page int) bool { return !w.plain && len(w.out.Of(page)) == 0 }

// appendPartners appends two edges for each page that links to or from a page: one
// weighs how strong their links are, and one how rare that partner is.
func (w *weigher) appendPartners(strong, rare []graph.Edge, page int) (_, _ []graph.Edge) {
	top := w.topWeight(page)
	for other, direction := range graph.Partners(w.out.Of(page), w.in.Of(page)) {
		var out, in float32
		if direction&graph.Out != 0 {
			out = w.share(page, int(other), top)
		}
		if direction&graph.In != 0 {
			in = w.share(int(other), page, top)
		}
		theirs := w.ends[other]
		weight := out*w.ends[page].asSource*theirs.asTarget + in*theirs.asSource*w.ends[page].asTarget
		if direction == graph.Both {
			weight *= mutualWeight
		}
		strong = append(strong, graph.Edge{To: other, Weight: weight})
		rare = append(rare, graph.Edge{To: other, Weight: max(out, in) * theirs.rarity})
	}
	return strong, rare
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

// choose returns a page's strongest and rarest partners in a new slice, scaled to its total.
func (w *weigher) choose(page int, strong, rare []graph.Edge) []graph.Edge {
	total := float32(0.5) // the other half of a page's affinity comes from its partners' choices
	if w.isDeadEnd(page) {
		total *= deadEndTotalWeight
	}
	strong, rare = heaviest(page, strong, w.partners), heaviest(page, rare, (w.partners+1)*2/5)
	for k, e := range rare {
		rare[k].Weight /= w.ends[e.To].rarity // once chosen, they count alike
		if w.isDeadEnd(int(e.To)) {
			rare[k].Weight *= deadEndLinkWeight
		}
	}
	scale(strong, total*(1-rareShare))
	scale(rare, total*rareShare)
	for _, e := range rare {
		if k := slices.IndexFunc(strong, func(s graph.Edge) bool { return s.To == e.To }); k >= 0 {
			strong[k].Weight += e.Weight
		} else {
			strong = append(strong, e)
		}
	}
	return slices.Clone(strong)
}

// scale makes the weights of some edges add up to a total.
func scale(edges []graph.Edge, total float32) {
	var sum float32
	for _, e := range edges {
		sum += e.Weight
	}
	for k := range edges {
		edges[k].Weight *= total / sum
	}
}

// heaviest returns at most count of a node's edges, the heaviest. It overwrites the others.
func heaviest(node int, edges []graph.Edge, count int) []graph.Edge {
	if len(edges) <= count {
		return edges
	}
	heavier := func(a, b graph.Edge) bool {
		// A hash breaks ties, so that the alphabetical order of URLs does not shape the map.
		return a.Weight > b.Weight || a.Weight == b.Weight && plane.Hash(uint32(node), uint32(a.To)) < plane.Hash(uint32(node), uint32(b.To))
	}
	for i, e := range edges {
		k := min(i, count)
		for ; k > 0 && heavier(e, edges[k-1]); k-- {
			edges[k] = edges[k-1]
		}
		edges[k] = e
	}
	return edges[:count]
}

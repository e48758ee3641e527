package layout

import (
	"math"
	"slices"
	"testing"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/testkit/graphtest"
)

func TestWeightsOfAnySizeShapeALayout(t *testing.T) {
	// Every node links to all others, so only the weights show the chapters.
	const n = 4 * graphtest.ChapterSize
	var links graph.Links
	for range n {
		links.Append(graph.Shuffled(n))
	}
	for _, c := range []struct{ inside, between float32 }{{3, 1}, {1e-30, 1e-33}, {math.MaxFloat32, math.SmallestNonzeroFloat32}} {
		var weights []float32
		for node := range n {
			for _, target := range links.Of(node) {
				weight := c.between
				if node/graphtest.ChapterSize == int(target)/graphtest.ChapterSize {
					weight = c.inside
				}
				weights = append(weights, weight)
			}
		}
		weights[n/2] = math.MaxFloat32 // one outlier must not flatten the rest
		l, err := Place(t.Context(), links, Options{Weights: weights, Plain: true})
		if err != nil {
			t.Fatal(err)
		}
		expectNoOverlap(t, l.Points)
		if got := purity(l.Points, 0, n); got < 0.9 {
			t.Errorf("with weights %v, %.2f of neighbours are in a node's chapter, want 0.9", c, got)
		}
	}
}

func TestAPageChoosesItsRarestPartnerBesideItsStrongest(t *testing.T) {
	// A sidebar links 60 pages both ways. Page 0 also links to the first of a pair.
	const sidebar = 60
	var links graph.Links
	links.Append(graph.Shuffled(sidebar + 1))
	for range sidebar - 1 {
		links.Append(graph.Shuffled(sidebar))
	}
	links.Append([]int32{sidebar + 1})
	links.Append([]int32{sidebar})
	w := newWeigher(links, Options{})
	strong, rare := w.appendPartners(nil, nil, 0)
	if !slices.ContainsFunc(w.choose(0, strong, rare), func(e graph.Edge) bool { return e.To == sidebar }) {
		t.Error("the sidebar has crowded out the page's own link")
	}
}

func TestDeadEndsOfAPlainGraphHoldTheirSourcesTogether(t *testing.T) {
	// Papers cite three of their chapter's five classics, and one paper from anywhere.
	const n = 10 * graphtest.ChapterSize
	var links graph.Links
	for node := range uint32(n) {
		var targets []int32
		if first := node - node%graphtest.ChapterSize; node >= first+5 {
			targets = []int32{int32(first + node%5), int32(first + (node+1)%5), int32(first + (node+2)%5), int32(plane.Hash(node, 0) % n)}
		}
		links.Append(targets)
	}
	l, err := Place(t.Context(), links, Options{Plain: true})
	if err != nil {
		t.Fatal(err)
	}
	if got, asSite := purity(l.Points, 0, n), purity(place(t, links, nil), 0, n); got < asSite+0.2 {
		t.Errorf("%.2f of neighbours are in a node's chapter, and %.2f if it is taken for a site", got, asSite)
	}
}

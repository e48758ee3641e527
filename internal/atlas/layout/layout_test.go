package layout

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/testkit/graphtest"
)

func place(t *testing.T, links graph.Links, from map[int32]plane.Point) []plane.Point {
	t.Helper()
	l, err := Place(t.Context(), links, Options{From: from})
	if err != nil {
		t.Fatal(err)
	}
	return l.Points
}

// purity returns the share of some pages' five nearest neighbours that are in their chapter.
func purity(points []plane.Point, from, to int) float64 {
	same, tried := 0, 0
	others := make([]int, len(points))
	for i := range others {
		others[i] = i
	}
	for page := from; page < to; page += 7 {
		slices.SortFunc(others, func(a, b int) int {
			return cmp.Compare(points[a].Sub(points[page]).Square(), points[b].Sub(points[page]).Square())
		})
		for _, other := range others[1:6] {
			tried++
			if other/graphtest.ChapterSize == page/graphtest.ChapterSize {
				same++
			}
		}
	}
	return float64(same) / float64(tried)
}

func expectNoOverlap(t *testing.T, points []plane.Point) {
	t.Helper()
	for i, p := range points {
		for j, q := range points[:i] {
			if d := p.Sub(q).Length(); !(d > 0.7) {
				t.Fatalf("pages %d and %d are %v apart", i, j, d)
			}
		}
	}
}

func TestChaptersStayTogether(t *testing.T) {
	points := place(t, graphtest.Site(2000).Links, nil)
	expectNoOverlap(t, points)
	if got := purity(points, 0, len(points)); got < 0.9 {
		t.Errorf("%.2f of neighbours are in a page's chapter, want 0.9", got)
	}
}

func TestEveryShapeHasRoomAndIsCompact(t *testing.T) {
	for name, g := range graphtest.Shapes() {
		t.Run(name, func(t *testing.T) {
			points := place(t, g.Links, nil)
			expectNoOverlap(t, points)
			if side := plane.Bounds(points).Side(); !(side < 6*plane.Sqrt(float32(len(points)))) {
				t.Errorf("%d pages span %v", len(points), side)
			}
		})
	}
}

func TestIslandsHaveSeaBetweenThem(t *testing.T) {
	g := graphtest.Shapes()["islands"]
	points := place(t, g.Links, nil)
	island := func(page int) byte { return g.Pages[page].URL[len("https://example.org/")] }
	for i, p := range points {
		for j, q := range points {
			if d := p.Sub(q).Length(); island(i) != island(j) && d < 4 {
				t.Fatalf("%s and %s are %v apart", g.Pages[i].URL, g.Pages[j].URL, d)
			}
		}
	}
}

func byPage(points []plane.Point) map[int32]plane.Point {
	from := map[int32]plane.Point{}
	for page, p := range points {
		from[int32(page)] = p
	}
	return from
}

func medianMove(before, after []plane.Point) float32 {
	var moves []float32
	for page, p := range before {
		moves = append(moves, after[page].Sub(p).Length())
	}
	slices.Sort(moves)
	return moves[len(moves)/2]
}

func TestFromKeepsTheGeography(t *testing.T) {
	links := graphtest.Site(1000).Links
	before := place(t, links, nil)
	// Mirrored, so that a fresh layout cannot pass for a kept one.
	for i := range before {
		before[i].X = 100 - before[i].X
	}
	if move := medianMove(before, place(t, links, byPage(before))); move > 0.1 {
		t.Errorf("on an unchanged site, pages moved by %v", move)
	}
	// Where a few new chapters find room is partly chance, so the site grows in three ways.
	var got float64
	for _, pages := range []int{1080, 1120, 1200} {
		grown := place(t, graphtest.Site(pages).Links, byPage(before))
		expectNoOverlap(t, grown)
		if move := medianMove(before, grown); move > 2 {
			t.Errorf("on a site grown to %d, pages moved by %v", pages, move)
		}
		got += purity(grown, 1000, pages) / 3
	}
	if got < 0.8 {
		t.Errorf("%.2f of the new pages' neighbours are in their chapter, want 0.8", got)
	}
}

func TestFromTakesAnyPositions(t *testing.T) {
	for name, g := range graphtest.Shapes() {
		for kind, at := range map[string]func(page int) plane.Point{
			"one spot": func(int) plane.Point { return plane.Point{X: 5, Y: 5} },
			"a line":   func(page int) plane.Point { return plane.Point{X: float32(page)} },
			"tiny":     func(page int) plane.Point { return plane.Jitter(uint32(page), 0).Mul(1e-9) },
			"huge":     func(page int) plane.Point { return plane.Jitter(uint32(page), 0).Mul(9e11) },
			"far off": func(page int) plane.Point {
				return plane.Jitter(uint32(page), 0).Mul(99).Add(plane.Point{X: 1e9, Y: -1e9})
			},
		} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				for _, known := range []int{1, len(g.Pages)} {
					from := map[int32]plane.Point{}
					for page := range known {
						from[int32(page)] = at(page)
					}
					expectNoOverlap(t, place(t, g.Links, from))
				}
			})
		}
	}
}

func TestTreeAgreesWithTheSumOverAllPairs(t *testing.T) {
	points, masses := make([]plane.Point, 1500), make([]float32, 1500)
	for i := range points {
		points[i] = plane.Jitter(uint32(i%12), 1).Mul(30).Add(plane.Jitter(uint32(i), 2).Mul(4))
		masses[i] = float32(1 + i%3)
	}
	var tr tree
	tr.rebuild(points)
	tr.measure(points, masses)
	push := make([]plane.Point, len(points))
	got := tr.repel(push)

	var want, wrong, whole float64
	for i, p := range points {
		var sum plane.Point
		for j, other := range points {
			if i != j {
				q := 1 / (1 + p.Sub(other).Square())
				sum, want = sum.Add(p.Sub(other).Mul(masses[j]*q*q)), want+float64(masses[i]*masses[j]*q)
			}
		}
		wrong, whole = wrong+float64(push[i].Sub(sum).Length()), whole+float64(sum.Length())
	}
	if math.Abs(got/want-1) > 0.1 || wrong/whole > 0.15 {
		t.Errorf("the total is %.0f, want %.0f; forces are off by %.2f", got, want, wrong/whole)
	}
}

func TestProgressRisesToOne(t *testing.T) {
	var shares []float64
	_, err := Place(t.Context(), graphtest.Site(200).Links, Options{Progress: func(done float64) { shares = append(shares, done) }})
	if err != nil || !slices.IsSorted(shares) || shares[len(shares)-1] != 1 {
		t.Errorf("got %v, %v", shares, err)
	}
}

func TestCancellingStopsALayout(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	steps := 0
	_, err := Place(ctx, graphtest.Site(200).Links, Options{Progress: func(float64) { steps++; cancel() }})
	if !errors.Is(err, context.Canceled) || steps != 1 {
		t.Errorf("got %v after %d steps", err, steps)
	}
}

func TestThinningKeepsEachNodesHeaviestEdges(t *testing.T) {
	const nodes = 1500
	complete := graph.NewWeighted(nodes, func(add func(a, b int32, weight float32)) {
		for a := range int32(nodes) {
			for b := range a {
				add(a, b, 1/float32(a-b))
			}
		}
	})
	thinned := contract(complete, slices.Sorted(slices.Values(graph.Shuffled(nodes))), nodes)
	ends := 0
	for node := range nodes {
		ends += len(thinned.Of(node))
	}
	if ends > 2*maxEdgesPerNode*nodes {
		t.Errorf("%d ends of edges are left", ends)
	}
	for node := range nodes - 1 {
		if !slices.Contains(thinned.Of(node), graph.Edge{To: int32(node + 1), Weight: 1}) {
			t.Fatalf("node %d has lost its nearest partner: %v", node, thinned.Of(node))
		}
	}
}

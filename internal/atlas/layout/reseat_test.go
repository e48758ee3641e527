package layout

import (
	"slices"
	"testing"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
)

func TestReseatBringsBackOnlyAStrayNode(t *testing.T) {
	// Cliques of ten lie far apart. Node 0 has one link to the last, and starts there.
	const n = 2 * leastToReseat
	points := make([]plane.Point, n)
	edges := graph.NewWeighted(n, func(add func(a, b int32, weight float32)) {
		for a := range int32(n) {
			points[a] = plane.Point{X: float32(a / 10 * 50)}
			for b := a / 10 * 10; b < a; b++ {
				add(a, b, 1)
			}
		}
		add(0, n-1, 2)
	})
	points[0] = points[n-1]
	before := slices.Clone(points)
	reseat(edges, points)
	if points[0].Sub(points[1]).Length() > 1 || !slices.Equal(points[1:], before[1:]) {
		t.Errorf("the stray node is at %v, or others have moved", points[0])
	}
}

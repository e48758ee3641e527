package layout

import (
	"math"
	"slices"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
)

// Islands stay more than straitCells cells apart, which leaves sea between their shores.
const (
	islandCell  = 1.5
	straitCells = 4
)

// islands returns the groups of pages that no link joins, from the largest.
func islands(edges graph.Weighted) (groups [][]int32) {
	reached := make([]bool, edges.Nodes())
	for first := range int32(edges.Nodes()) {
		if reached[first] {
			continue
		}
		island := []int32{first}
		reached[first] = true
		for k := 0; k < len(island); k++ {
			for _, e := range edges.Of(int(island[k])) {
				if !reached[e.To] {
					island, reached[e.To] = append(island, e.To), true
				}
			}
		}
		groups = append(groups, island)
	}
	slices.SortStableFunc(groups, func(a, b []int32) int { return len(b) - len(a) })
	return groups
}

// moor moves each island, whole, to the open water that is nearest to it.
func moor(edges graph.Weighted, points []plane.Point) {
	groups := islands(edges)
	if len(groups) == 1 {
		return
	}
	cellOf := func(p plane.Point) [2]int32 {
		return [2]int32{int32(math.Floor(float64(p.X / islandCell))), int32(math.Floor(float64(p.Y / islandCell)))}
	}
	land, waters := map[[2]int32]bool{}, map[[2]int32]bool{}
	for _, island := range groups {
		var shift plane.Point
		aground := func(page int32) bool { return waters[cellOf(points[page].Add(shift))] }
		// The spiral widens ever faster, so that even a crowded sea is soon left.
		for try := 1.0; slices.ContainsFunc(island, aground); try++ {
			sin, cos := math.Sincos(try * 2 * math.Pi / (math.Phi * math.Phi))
			shift = plane.Point{X: float32(cos) * widening, Y: float32(sin) / widening}.Mul(float32(math.Sqrt(try) + try*try/4000))
		}
		for _, page := range island {
			points[page] = points[page].Add(shift)
			cell := cellOf(points[page])
			if land[cell] {
				continue
			}
			land[cell] = true
			for dy := int32(-straitCells); dy <= straitCells; dy++ {
				for dx := int32(-straitCells); dx <= straitCells; dx++ {
					if dx*dx+dy*dy <= straitCells*(straitCells+1) {
						waters[[2]int32{cell[0] + dx, cell[1] + dy}] = true
					}
				}
			}
		}
	}
}

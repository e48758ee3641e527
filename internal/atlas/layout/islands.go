package layout

import (
	"math"
	"slices"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
)

// Islands stay more than islandGapCells cells apart, which leaves sea between their shores.
const (
	islandCell     = 1.5
	islandGapCells = 4
)

// islands returns the graph's connected components, the largest first.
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
					island = append(island, e.To)
					reached[e.To] = true
				}
			}
		}
		groups = append(groups, island)
	}
	slices.SortStableFunc(groups, func(a, b []int32) int { return len(b) - len(a) })
	return groups
}

// separateIslands moves each island, as a whole, to the nearest free space.
func separateIslands(edges graph.Weighted, points []plane.Point) {
	groups := islands(edges)
	if len(groups) == 1 {
		return
	}
	cellOf := func(p plane.Point) [2]int32 {
		return [2]int32{int32(math.Floor(float64(p.X / islandCell))), int32(math.Floor(float64(p.Y / islandCell)))}
	}
	land, reserved := map[[2]int32]bool{}, map[[2]int32]bool{}
	for _, island := range groups {
		var shift plane.Point
		collides := func(page int32) bool { return reserved[cellOf(points[page].Add(shift))] }
		// The spiral widens ever faster, so that it soon leaves even a crowded area.
		for try := 1.0; slices.ContainsFunc(island, collides); try++ {
			sin, cos := math.Sincos(try * 2 * math.Pi / (math.Phi * math.Phi))
			shift = plane.Point{X: float32(cos) * aspectStretch, Y: float32(sin) / aspectStretch}.Mul(float32(math.Sqrt(try) + try*try/4000))
		}
		for _, page := range island {
			points[page] = points[page].Add(shift)
			cell := cellOf(points[page])
			if land[cell] {
				continue
			}
			land[cell] = true
			for dy := int32(-islandGapCells); dy <= islandGapCells; dy++ {
				for dx := int32(-islandGapCells); dx <= islandGapCells; dx++ {
					if dx*dx+dy*dy <= islandGapCells*(islandGapCells+1) {
						reserved[[2]int32{cell[0] + dx, cell[1] + dy}] = true
					}
				}
			}
		}
	}
}

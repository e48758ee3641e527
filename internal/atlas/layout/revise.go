package layout

import (
	"context"
	"slices"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
)

// revise lays out a graph near an earlier layout. The forces run again from the
// old positions; a page then moves only if they took it well away, so a site
// that has not changed keeps its map.
func revise(ctx context.Context, edges graph.Weighted, from map[int32]plane.Point, report func(done float64)) ([]plane.Point, error) {
	n := edges.Nodes()
	var known []int32
	var old []plane.Point
	for page := range int32(n) {
		if p, ok := from[page]; ok {
			known = append(known, page)
			old = append(old, p)
		}
	}
	// A layout from elsewhere may have any scale, or lie where a float32 is too coarse.
	bounds := plane.Bounds(old)
	if side := bounds.Side(); side > 4*plane.Sqrt(float32(n))+1000 || side < plane.Sqrt(float32(len(old)))/2 || bounds.Centre().Length() > 1e4 {
		frame(old)
	}
	centre := plane.Mean(old)
	points := make([]plane.Point, n)
	for k, page := range known {
		points[page] = old[k].Sub(centre)
	}
	placeNewPages(edges, points, known)

	e := newEmbedding(pageLevel(edges), points)
	e.rescale()
	if err := e.anneal(ctx, fineSteps, finalExaggeration, finalExaggeration, progressCounter(fineSteps*n, report)); err != nil {
		return nil, err
	}
	frame(points)
	if err := spread(ctx, points, n); err != nil {
		return nil, err
	}

	shift := centre.Sub(plane.Mean(plane.Pick(points, known)))
	for i := range points {
		points[i] = points[i].Add(shift)
	}
	drift := make([]plane.Point, n)
	for k, page := range known {
		drift[page] = points[page].Sub(old[k])
	}
	diffuse(edges, drift, known)
	// Drift that a page shares with its neighbours shows no change in the site, so it is undone.
	for i := range points {
		points[i] = points[i].Sub(drift[i])
	}
	tolerance := 3 + plane.Sqrt(float32(n))/12
	for k, page := range known {
		move := points[page].Sub(old[k])
		points[page] = old[k].Add(move.Mul(plane.Smoothstep(tolerance, 2*tolerance, move.Length())))
	}
	if len(known) < n {
		if err := spread(ctx, points, 16*(n-len(known))); err != nil {
			return nil, err
		}
	}
	if err := separate(ctx, points); err != nil {
		return nil, err
	}
	return points, polish(ctx, edges, points, func(page int32) bool {
		_, isKnown := from[page]
		return !isKnown
	})
}

// visitBreadthFirst calls visit for the nodes that are not among the known ones, nearest
// first, with the weighted mean of their partners' values that are set so far.
// It returns which nodes were known or reached.
func visitBreadthFirst(edges graph.Weighted, values []plane.Point, known []int32, visit func(node int32, mean plane.Point)) []bool {
	set, queued := make([]bool, len(values)), make([]bool, len(values))
	for _, node := range known {
		set[node], queued[node] = true, true
	}
	queue := slices.Clone(known)
	for k := 0; k < len(queue); k++ {
		node := queue[k]
		var sum plane.Point
		var weight float32
		for _, e := range edges.Of(int(node)) {
			if set[e.To] {
				sum = sum.Add(values[e.To].Mul(e.Weight))
				weight += e.Weight
			} else if !queued[e.To] {
				queued[e.To] = true
				queue = append(queue, e.To)
			}
		}
		if !set[node] {
			visit(node, sum.Mul(1/weight))
			set[node] = true
		}
	}
	return set
}

// placeNewPages starts new pages among their neighbours, and new islands outside the map.
func placeNewPages(edges graph.Weighted, points []plane.Point, known []int32) {
	place := func(node int32, p plane.Point) { points[node] = p.Add(plane.Jitter(uint32(node), 2).Mul(0.5)) }
	reached := visitBreadthFirst(edges, points, known, place)
	outerRadius := plane.Bounds(points).Side()/2 + 2
	for _, island := range islands(edges) {
		if !reached[island[0]] {
			bearing := plane.Jitter(uint32(island[0]), 3)
			for _, page := range island {
				place(page, bearing.Mul(outerRadius/bearing.Length()))
			}
		}
	}
}

// diffuse replaces the known nodes' values with the mean over their partners,
// and extends the result to the other nodes.
func diffuse(edges graph.Weighted, values []plane.Point, known []int32) {
	visitBreadthFirst(edges, values, known, func(node int32, mean plane.Point) { values[node] = mean })
	own := slices.Clone(values)
	for _, node := range known {
		var sum plane.Point
		for _, e := range edges.Of(int(node)) {
			sum = sum.Add(own[e.To].Mul(e.Weight))
		}
		if strength := edges.Strength(int(node)); strength > 0 {
			values[node] = sum.Mul(1 / strength)
		}
	}
}

// rescale brings centred points to the size at which the forces neither expand
// nor shrink the layout, so that the first steps do not distort it.
func (e *embedding) rescale() {
	for _, factor := range []float32{3, 2, 1.4, 1.2, 1.1} {
		clear(e.velocity)
		e.accelerate(finalExaggeration)
		var outwardForce float64
		for i, v := range e.velocity {
			outwardForce += float64(v.Dot(e.points[i]) * e.inertia[i])
		}
		if outwardForce < 0 {
			factor = 1 / factor
		}
		for i, p := range e.points {
			e.points[i] = p.Mul(factor)
		}
	}
	clear(e.velocity)
}

package layout

import (
	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/parallel"
)

const (
	leastToReseat = 1000 // nodes; fewer are all linked with each other, and would gather in one spot
	reseatRounds  = 2
	reseatTries   = 6   // partners that a node considers in a round
	reseatRadius  = 2   // partners this far from a place count half
	reseatMargin  = 1.3 // how much better a place must be
)

// reseat moves a node that is far from most of its partners to where they are. One
// stray link can put a node in the wrong group of a coarser level, and from so far
// away the forces are too weak to bring it back.
func reseat(edges graph.Weighted, points []plane.Point) {
	if len(points) < leastToReseat {
		return
	}
	old := make([]plane.Point, len(points))
	for round := range uint32(reseatRounds) {
		copy(old, points)
		parallel.Chunks(len(points), 512, func(from, to int) {
			var partners []body
			for node := from; node < to; node++ {
				partners = partners[:0]
				for _, e := range edges.Of(node) {
					partners = append(partners, body{old[e.To], e.Weight})
				}
				best := reseatMargin * support(partners, old[node])
				for try := range min(reseatTries, len(partners)) {
					at := partners[plane.Hash(uint32(node), round<<8|uint32(try))%uint32(len(partners))].at
					if s := support(partners, at); s > best {
						best, points[node] = s, at.Add(plane.Jitter(uint32(node), round).Mul(0.1))
					}
				}
			}
		})
	}
}

// support returns the weight of the partners around a place.
func support(partners []body, at plane.Point) (sum float32) {
	for _, p := range partners {
		sum += p.mass / (reseatRadius*reseatRadius + p.at.Sub(at).Square())
	}
	return sum
}

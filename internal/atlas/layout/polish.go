package layout

import (
	"context"
	"slices"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
)

const (
	polishRounds = 40
	polishTries  = 6_000_000 // in all, which gives a large site fewer rounds

	sightRadius = 5   // partners this far apart count as half in sight of each other
	swapReach   = 1.5 // how near to its aim a page looks for another to swap with
	longestSwap = 12  // a longer one would take a page out of its section
)

// polish lets pages swap places where that brings partners into sight of each other.
// Spreading moves pages with no regard to their links, and this repairs some of it.
// The set of places stays the same, and so do the coasts. Starts says which pages may
// start a swap.
func polish(ctx context.Context, edges graph.Weighted, points []plane.Point, starts func(page int32) bool) error {
	n := len(points)
	var places plane.Index
	places.Reset(points, swapReach)
	holder := make([]int32, n) // the page at each place
	for page := range holder {
		holder[page] = int32(page)
	}
	placeOf := slices.Clone(holder)
	// A leaf is content anywhere around its one partner, so swaps would mix it with the leaves of another.
	isLeaf := func(page int32) bool { return len(edges.Of(int(page))) < 2 }
	for round := range min(polishRounds, 1+polishTries/n) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for page := range int32(n) {
			if isLeaf(page) || !starts(page) {
				continue
			}
			dice := plane.Hash(uint32(page), uint32(round))
			aim := aimOf(edges, points, page, dice)
			dice = plane.Hash(dice, 1)
			near := places.Near(aim)[dice%3]
			if len(near) == 0 {
				continue
			}
			other := holder[near[dice/3%uint32(len(near))]]
			if isLeaf(other) {
				continue
			}
			if gain := swapGain(edges, points, page, other); gain > 0 && gain+swapGain(edges, points, other, page) > 0 {
				points[page], points[other] = points[other], points[page]
				placeOf[page], placeOf[other] = placeOf[other], placeOf[page]
				holder[placeOf[page]], holder[placeOf[other]] = page, other
			}
		}
	}
	return nil
}

// aimOf returns where a page tries to go: beside the stronger of two partners, or
// half the time just a step away.
func aimOf(edges graph.Weighted, points []plane.Point, page int32, dice uint32) plane.Point {
	own := edges.Of(int(page))
	if dice>>31 == 0 {
		return points[page]
	}
	partner, second := own[dice%uint32(len(own))], own[(dice>>12)%uint32(len(own))]
	if second.Weight > partner.Weight {
		partner = second
	}
	if points[partner.To].Sub(points[page]).Square() > longestSwap*longestSwap {
		return points[page]
	}
	return points[partner.To]
}

// swapGain returns how much more of its partners a page would see from another's place.
func swapGain(edges graph.Weighted, points []plane.Point, page, other int32) (gain float32) {
	sight := func(a, b plane.Point) float32 {
		d := a.Sub(b).Square() * (1.0 / (sightRadius * sightRadius))
		return 1 / (1 + d*d)
	}
	from, to := points[page], points[other]
	for _, e := range edges.Of(int(page)) {
		if e.To != other {
			gain += e.Weight * (sight(to, points[e.To]) - sight(from, points[e.To]))
		}
	}
	return gain
}

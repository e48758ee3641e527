package layout

import (
	"cmp"
	"slices"
	"testing"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
)

func TestPolishBringsPartnersNearerOnTheSamePlaces(t *testing.T) {
	const side = 16
	points := make([]plane.Point, side*side)
	for page, place := range graph.Shuffled(len(points)) {
		points[page] = plane.Point{X: float32(place % side), Y: float32(place / side)}
	}
	pairs := graph.NewWeighted(len(points), func(add func(a, b int32, weight float32)) {
		for page := int32(0); page < side*side; page += 2 {
			add(page, page+1, 1)
		}
	})
	inSight := func() (count int) {
		for page := 0; page < len(points); page += 2 {
			if points[page].Sub(points[page+1]).Length() < sightRadius {
				count++
			}
		}
		return count
	}
	places := func() []plane.Point {
		return slices.SortedFunc(slices.Values(points), func(a, b plane.Point) int { return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y)) })
	}
	before, placesBefore := inSight(), places()
	if err := polish(t.Context(), pairs, points, func(int32) bool { return true }); err != nil {
		t.Fatal(err)
	}
	if after := inSight(); after < side*side/2*9/10 {
		t.Errorf("%d pairs are in sight, and %d were", after, before)
	}
	if !slices.Equal(places(), placesBefore) {
		t.Error("the places have changed")
	}
}

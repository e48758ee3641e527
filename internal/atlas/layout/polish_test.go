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
			add(page, (page+3)%(side*side), 0.01)
		}
	})
	near := func() (count int) {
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
	before, placesBefore := near(), places()
	if err := polish(t.Context(), pairs, points, func(int32) bool { return true }); err != nil {
		t.Fatal(err)
	}
	if after := near(); after < side*side/2*9/10 {
		t.Errorf("%d pairs are in sight, and %d were", after, before)
	}
	if !slices.Equal(places(), placesBefore) {
		t.Error("the places have changed")
	}
}

func TestLeavesStayAmongTheirOwn(t *testing.T) {
	const folders, files = 8, 20
	var links graph.Links
	var menu []int32
	for range folders * files {
		links.Append(nil)
	}
	for folder := range int32(folders) {
		var own []int32
		for file := range int32(files) {
			own = append(own, folder*files+file)
		}
		menu = append(menu, int32(links.Pages()))
		links.Append(own)
	}
	links.Append(menu)
	points, strays := place(t, links, nil)[:folders*files], 0
	for file, p := range points {
		votes := 0
		for other, q := range points {
			if near := other != file && p.Sub(q).Length() < 2.5; near && other/files == file/files {
				votes++
			} else if near {
				votes--
			}
		}
		if votes < 0 {
			strays++
		}
	}
	if strays > 1 {
		t.Errorf("%d files lie among those of another folder", strays)
	}
}

package terrain

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/wend/wend/internal/atlas/plane"
)

// inside reports whether a point is in a shape, by the even-odd rule.
func inside(rings []Ring, p plane.Point) (in bool) {
	for _, ring := range rings {
		a := ring[len(ring)-1]
		for _, b := range ring {
			if a.Y > p.Y != (b.Y > p.Y) && p.X < a.X+(p.Y-a.Y)/(b.Y-a.Y)*(b.X-a.X) {
				in = !in
			}
			a = b
		}
	}
	return in
}

func coastOf(land *Terrain) []Ring { return land.Above[len(land.Above)-1].Rings }

// gridOfRegions is a square of side × side regions of 16 pages each.
func gridOfRegions(side int) (site Site) {
	for y := range 4 * side {
		for x := range 4 * side {
			site.Points = append(site.Points, plane.Point{X: 1.3 * float32(x), Y: 1.3 * float32(y)})
			site.Region, site.LinksIn = append(site.Region, int32(y/4*side+x/4)), append(site.LinksIn, 2)
		}
	}
	return site
}

func TestPagesStandOnLandOfTheirRegionsColour(t *testing.T) {
	site := gridOfRegions(3)
	site.Points[0] = plane.Point{X: -20, Y: 5} // far out at sea
	land, err := New(t.Context(), site)
	if err != nil {
		t.Fatal(err)
	}
	misplaced := 0
	for page, p := range site.Points {
		if !inside(coastOf(land), p) {
			t.Errorf("page %d is under water", page)
		}
		for _, layer := range land.Below {
			if layer.Fill == land.Colours[site.Region[page]] && !inside(layer.Rings, p) {
				misplaced++
			}
		}
	}
	if misplaced > len(site.Points)/20 { // borders are roughened
		t.Errorf("%d of %d pages stand on another region's colour", misplaced, len(site.Points))
	}
	if len(coastOf(land)) != 2 || inside(coastOf(land), plane.Point{X: -10, Y: 5}) {
		t.Errorf("got %d coasts, want two with sea between them", len(coastOf(land)))
	}
	for _, ring := range coastOf(land) {
		if !land.Frame.Holds(plane.Bounds(ring).Grow(0.5)) {
			t.Error("the frame cuts the land")
		}
	}
}

func TestNeighboursDifferInColour(t *testing.T) {
	const side = 12
	site := gridOfRegions(side)
	colours := chooseColours(site.Points, site.Region)
	for r, colour := range colours {
		if r%side > 0 && colours[r-1] == colour || r >= side && colours[r-side] == colour {
			t.Errorf("region %d has a neighbour's colour", r)
		}
	}
}

func TestGroundIsHighWhereLinksLead(t *testing.T) {
	site := gridOfRegions(4)
	famous, obscure := 4*16+4, 11*16+11
	site.LinksIn[famous] = 500
	s := newBuilder(site)
	s.findLand()
	height := s.height(s.landShare())
	high, low, sea := height.At(site.Points[famous]), height.At(site.Points[obscure]), height.At(plane.Point{X: -3.5, Y: -3.5})
	if !(high > 1.5*low && low > 0 && sea == 0) {
		t.Errorf("heights: %v at a famous page, %v at an obscure one, %v at sea", high, low, sea)
	}
}

func TestTraceOutlinesARingWithItsHole(t *testing.T) {
	grid := plane.NewField(plane.Rect{}.Grow(10), 0.1)
	grid.Fill(func(_ int, p plane.Point) float32 { return min(8-p.Length(), p.Length()-3) })
	rings := trace(grid, func(i int) float32 { return grid.Values[i] })
	var area float64
	for _, ring := range rings {
		a := ring[len(ring)-1]
		for _, b := range ring {
			area, a = area+float64(a.X*b.Y-a.Y*b.X)/2, b
		}
	}
	if want := math.Pi * (8*8 - 3*3); len(rings) != 2 || math.Abs(math.Abs(area)-want) > 1 {
		t.Errorf("%d rings enclose %.1f, want 2 and %.1f", len(rings), area, want)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New(ctx, gridOfRegions(1)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

package picture

import (
	"image/color"
	"slices"

	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/atlas/terrain"
	"github.com/wend/wend/internal/text/prose"
)

// A changeMark has a shape of its own, so that it can be told without its colour.
type changeMark struct {
	change, label string
	colour        color.NRGBA
	shape         terrain.Ring // about a unit in radius
}

func changeMarks() []changeMark {
	ring := func(xy ...float32) (r terrain.Ring) {
		for k := 0; k < len(xy); k += 2 {
			r = append(r, plane.Point{X: xy[k], Y: xy[k+1]})
		}
		return r
	}
	return []changeMark{
		{"added", "new", color.NRGBA{0x00, 0x80, 0x4a, 0xff}, roundShape()},
		{"changed", "changed", color.NRGBA{0xe8, 0x8a, 0x00, 0xff}, ring(0, -1.3, 1.25, 0.9, -1.25, 0.9)},
		{"removed", "gone", color.NRGBA{0x3a, 0x34, 0x30, 0xff}, ring(-0.88, -0.88, 0.88, -0.88, 0.88, 0.88, -0.88, 0.88)},
		{"moved", "moved", color.NRGBA{0x00, 0x72, 0xb2, 0xff}, ring(0, -1.3, 1.1, 0, 0, 1.3, -1.1, 0)},
		{"broken", "newly broken", color.NRGBA{0xc4, 0x16, 0x1c, 0xff},
			ring(-0.4, -1.2, 0.4, -1.2, 0.4, -0.4, 1.2, -0.4, 1.2, 0.4, 0.4, 0.4, 0.4, 1.2, -0.4, 1.2, -0.4, 0.4, -1.2, 0.4, -1.2, -0.4, -0.4, -0.4)},
		{"fixed", "fixed", color.NRGBA{0x6a, 0x5a, 0xcd, 0xff}, ring(0, 1.3, -1.25, -0.9, 1.25, -0.9)},
	}
}

func roundShape() terrain.Ring {
	const radius = 6 // a larger disc has more corners
	ring := disc(plane.Point{}, radius)
	for k := range ring {
		ring[k] = ring[k].Mul(1.0 / radius)
	}
	return ring
}

func (m changeMark) draw(c canvas, centres []plane.Point, radius float32) {
	rings := make([]terrain.Ring, len(centres))
	for k, centre := range centres {
		for _, corner := range m.shape {
			rings[k] = append(rings[k], centre.Add(corner.Mul(radius)))
		}
	}
	if len(rings) > 0 {
		c.shape(terrain.Layer{Rings: rings, Fill: m.colour, Stroke: paper, Width: radius / 6})
	}
}

// placesOf returns where on the sheet the pages with a change are.
func (s *sheet) placesOf(change string) (places []plane.Point) {
	for page, own := range s.Changes {
		if own == change {
			places = append(places, s.place(s.Points[page]))
		}
	}
	return places
}

func (s *sheet) drawChanges(c canvas) {
	for _, mark := range changeMarks() {
		places := s.placesOf(mark.change)
		least := float32(6) // a few marks must show on a large map too
		if len(places) > 200 {
			least = 1.5
		}
		mark.draw(c, places, max(least, min(0.4*s.scale, 8)))
	}
}

// drawChangesKey writes a line that ends at a point, and returns where it begins.
func (s *sheet) drawChangesKey(c canvas, end plane.Point) (left float32) {
	left = end.X
	for k, mark := range slices.Backward(changeMarks()) {
		count := len(s.placesOf(mark.change))
		if count == 0 && k > 2 {
			continue
		}
		t := s.fonts.set(prose.Number(count)+" "+mark.label, italic, 13, faintInk)
		t.at = plane.Point{X: left - t.width, Y: end.Y}
		c.text(t)
		mark.draw(c, []plane.Point{t.at.Add(plane.Point{X: -9, Y: -4})}, 5)
		left = t.at.X - 28
	}
	return left
}

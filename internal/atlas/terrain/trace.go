package terrain

import (
	"image"

	"github.com/wend/wend/internal/atlas/plane"
)

// trace outlines the part of a grid where a value is positive, by marching
// squares. The samples on the grid's edge count as outside, so every outline closes.
func trace(grid *plane.Field, value func(i int) float32) (rings []Ring) {
	w := grid.Width
	inner := image.Rect(1, 1, grid.Width-1, grid.Height-1)
	at := func(p image.Point) float32 {
		if !p.In(inner) {
			return -1
		}
		return value(p.Y*w + p.X)
	}
	// Every outline passes just left of some inner sample, and is found there.
	passed := make([]bool, len(grid.Values))
	left := image.Pt(-1, 0)
	var ring Ring
	for y := inner.Min.Y; y < inner.Max.Y; y++ {
		wasInside := false
		for x := inner.Min.X; x < inner.Max.X; x++ {
			inside := value(y*w+x) > 0
			entered := inside && !wasInside
			wasInside = inside
			if !entered || passed[y*w+x] {
				continue
			}
			ring = ring[:0]
			for in, out := image.Pt(x, y), image.Pt(x-1, y); out.Sub(in) != left || !passed[in.Y*w+in.X]; {
				if out.Sub(in) == left {
					passed[in.Y*w+in.X] = true
				}
				ring = append(ring, grid.Place(in.X, in.Y).Towards(grid.Place(out.X, out.Y), at(in)/(at(in)-at(out))))
				switch ahead := image.Pt(in.Y-out.Y, out.X-in.X); {
				case at(in.Add(ahead)) <= 0:
					out = in.Add(ahead)
				case at(out.Add(ahead)) > 0:
					in = out.Add(ahead)
				default:
					in, out = in.Add(ahead), out.Add(ahead)
				}
			}
			if len(ring) > 8 { // smaller ones are specks
				rings = append(rings, simplify(nil, append(ring, ring[0]), grid.Step/10))
			}
		}
	}
	return rings
}

// simplify appends all but the last point of a line, less those that lie within
// a tolerance of what remains (Douglas and Peucker, 1973).
func simplify(kept, line Ring, tolerance float32) Ring {
	first, chord := line[0], line[len(line)-1].Sub(line[0])
	farthest, most := 0, tolerance*tolerance
	for k := 1; k < len(line)-1; k++ {
		offset := line[k].Sub(first)
		along := max(0, min(offset.Dot(chord)/(chord.Square()+1e-12), 1))
		if d := offset.Sub(chord.Mul(along)).Square(); d > most {
			farthest, most = k, d
		}
	}
	if farthest == 0 {
		return append(kept, first)
	}
	return simplify(simplify(kept, line[:farthest+1], tolerance), line[farthest:], tolerance)
}

package layout

import (
	"context"
	"math"

	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/parallel"
)

// Densities, in pages to a unit of area.
const (
	meanDensity = 0.26 // of the whole map, sea included
	maxDensity  = 0.85
)

// aspectStretch stretches a map across, and squeezes it down, to suit a screen.
const aspectStretch = 1.17

// frame centres the points and scales them to a disc of the mean density,
// softly pulling in what lies beyond.
func frame(points []plane.Point) {
	centre := plane.Mean(points)
	squares := 0.0
	for _, p := range points {
		squares += float64(p.Sub(centre).Square())
	}
	radius := plane.Sqrt(float32(len(points)) / (meanDensity * math.Pi))
	scale := 1 / max(plane.Sqrt(float32(2*squares)/float32(len(points))), 1e-20)
	for i, p := range points {
		p = p.Sub(centre).Mul(scale)
		if r := p.Length(); r > 0.9 {
			p = p.Mul((0.9 + 0.3*float32(math.Tanh(float64(r-0.9)/0.3))) / r)
		}
		points[i] = p.Mul(radius).Add(plane.Jitter(uint32(i), 1).Mul(0.02))
	}
}

// spread lets crowded places flow outwards until none is too dense, first
// over long distances and then over short ones. Crowd is how many pages
// may have to move.
func spread(ctx context.Context, points []plane.Point, crowd int) error {
	cell := float32(2)
	for cell*cell*64 < float32(crowd) {
		cell *= 2
	}
	for ; cell >= 2; cell /= 2 {
		for range 12 {
			if err := ctx.Err(); err != nil {
				return err
			}
			pressure := plane.NewField(plane.Bounds(points).Grow(3*cell), cell)
			for _, p := range points {
				pressure.Deposit(p, 1)
			}
			for i, density := range pressure.Values {
				pressure.Values[i] = 0
				if density > maxDensity {
					pressure.Values[i] = float32(math.Log(float64(density / maxDensity)))
				}
			}
			across, down := plane.Point{X: cell / 2}, plane.Point{Y: cell / 2}
			parallel.Chunks(len(points), 2048, func(from, to int) {
				for i := from; i < to; i++ {
					p := points[i]
					fall := plane.Point{
						X: pressure.At(p.Sub(across)) - pressure.At(p.Add(across)),
						Y: pressure.At(p.Sub(down)) - pressure.At(p.Add(down)),
					}
					points[i] = p.Add(fall.Mul(0.3 * cell))
				}
			})
		}
	}
	return nil
}

// separate pushes apart pages that are too near each other. They get a unit of
// room, and on a small map more, where every one can have its name written.
func separate(ctx context.Context, points []plane.Point) error {
	room := 1.75 - 0.75*plane.Smoothstep(5, 32, plane.Sqrt(float32(len(points))))
	var index plane.Index
	moved := make([]plane.Point, len(points))
	for range 24 {
		if err := ctx.Err(); err != nil {
			return err
		}
		index.Reset(points, room)
		parallel.Chunks(len(points), 1024, func(from, to int) {
			for i := from; i < to; i++ {
				var push plane.Point
				for _, list := range index.Near(points[i]) {
					for _, j := range list {
						delta := points[i].Sub(points[j])
						if d := delta.Square(); d < room*room && int(j) != i {
							if d < 1e-8 {
								delta = plane.Jitter(uint32(i), uint32(j)).Mul(0.1)
							}
							push = push.Add(delta.Mul(0.5*room/delta.Length() - 0.5))
						}
					}
				}
				moved[i] = points[i].Add(push.Mul(1 / max(1, 2*push.Length())))
			}
		})
		copy(points, moved)
	}
	return nil
}

// alignToScreen turns centred points so that their longest extent runs across, and
// stretches their disc towards the corners of a wide frame.
func alignToScreen(points []plane.Point) {
	var xx, xy, yy float64
	for _, p := range points {
		xx, xy, yy = xx+float64(p.X*p.X), xy+float64(p.X*p.Y), yy+float64(p.Y*p.Y)
	}
	sin, cos := math.Sincos(math.Atan2(2*xy, xx-yy) / 2)
	across, down := plane.Point{X: float32(cos), Y: float32(sin)}, plane.Point{X: float32(-sin), Y: float32(cos)}
	for i, p := range points {
		p = plane.Point{X: p.Dot(across), Y: p.Dot(down)}
		diagonal := 2 * p.X * p.Y / (p.Square() + 1e-9) // ±1 towards a corner, 0 on an axis
		points[i] = plane.Point{X: p.X * aspectStretch, Y: p.Y / aspectStretch}.Mul(0.93 + 0.15*diagonal*diagonal)
	}
}

package terrain

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/parallel"
)

const (
	contourLevels = 6
	tones         = 48 // steps from clear to full shadow, and to full light
)

// height returns the height of the land, from 0 on the coast to about 1 where
// pages are most linked to.
func (s *builder) height(landShare *plane.Field) *plane.Field {
	popularity := func(page int) float32 {
		v := float32(math.Log1p(float64(s.LinksIn[page])))
		return 0.2 + v*v*v
	}
	peaks, ranges := s.density(1.2, popularity), s.density(3, popularity)
	rise := func(p plane.Point) float32 { return plane.Sqrt(0.6*peaks.At(p) + ranges.At(p)) }
	rises := make([]float32, len(s.Points))
	for page, p := range s.Points {
		rises[page] = rise(p)
	}
	slices.Sort(rises)
	// The floor keeps a site with few links below the snow.
	summit := rises[(len(rises)-1)*99/100]
	summit = max(summit, min(1.4*summit, 1.2))
	beach := min(2.2, slices.Max(s.land.Values)) // the value of land at which hills reach their full height
	ridgeSize := min(7*s.grain, s.land.Area().Side()/7)

	return s.land.Blank().Fill(func(i int, p plane.Point) float32 {
		if s.land.Values[i] <= 0 {
			return 0
		}
		inland := plane.Smoothstep(0, beach, s.land.Values[i]) * (0.45 + 0.55*plane.Smoothstep(0.3, 0.9, landShare.Values[i]))
		p = p.Towards(s.warped[i], 0.25)
		h := rise(p) / summit
		if h > 1 {
			h = 1 + (h-1)/h/2
		}
		return inland * h * (0.55 + 0.7*s.noise.ridges(p, ridgeSize, 2.5*s.land.Step))
	})
}

// shade lights the hills from the north-west, puts snow on the highest, and
// brightens the sea along the shore.
func (s *builder) shade(height, landShare *plane.Field) *image.Paletted {
	w, h := height.Width, height.Height
	relief := image.NewPaletted(image.Rect(0, 0, w, h), tonePalette())
	steepness := min(2.8*s.grain, s.land.Area().Side()/14) / height.Step
	parallel.Chunks(h, 32, func(from, to int) {
		for y := from; y < to; y++ {
			for x := range w {
				i := y*w + x
				tone := float32(0)
				switch v := height.Values; {
				case x == 0 || y == 0 || x == w-1 || y == h-1:
				case s.land.Values[i] <= 0:
					tone = 0.4 * plane.Smoothstep(0.15, 0.65, landShare.Values[i])
				default:
					slope := plane.Point{X: v[i+1] - v[i-1], Y: v[i+w] - v[i-w]}.Mul(steepness)
					tone = 0.62 * ((0.7+0.55*slope.X+0.45*slope.Y)/plane.Sqrt(1+slope.Square()) - 0.7)
					if tone > 0 {
						tone *= 2
					}
					snow := plane.Smoothstep(0.8, 1.05, v[i])
					tone += snow * (0.75 + 0.6*min(tone, 0) - 0.7*max(tone, 0))
				}
				relief.Pix[i] = uint8(tones*(1+max(-1, min(tone, 1))) + 0.5)
			}
		}
	})
	return relief
}

// tonePalette runs from opaque shadow through clear to opaque light.
func tonePalette() (palette color.Palette) {
	for tone := -tones; tone <= tones; tone++ {
		c := lightColour
		if tone < 0 {
			c = shadowColour
		}
		c.A = uint8(255 * max(tone, -tone) / tones)
		palette = append(palette, c)
	}
	return palette
}

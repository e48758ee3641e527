// Package terrain turns placed pages into land: coasts around them, a colour
// for each region, and hills where they are much linked to.
//
// The result is outlines, which stay sharp at any size, and one translucent
// image of light and shade.
package terrain

import (
	"context"
	"image"
	"image/color"
	"math"

	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/parallel"
)

// A Site is what terrain is made from. Each slice has an item for every page.
type Site struct {
	Points  []plane.Point
	Region  []int32 // numbered from 0, the largest first
	LinksIn []int32
}

// Terrain is drawn in order: the Sea, the layers Below, the Relief, and the
// layers Above.
type Terrain struct {
	Frame        plane.Rect // all land and some sea; the Relief covers exactly this
	Below, Above []Layer
	Relief       *image.Paletted
	Colours      []color.NRGBA // of each region
}

// A Layer is a shape and how to paint it. A zero colour is not painted.
type Layer struct {
	Rings        []Ring
	Fill, Stroke color.NRGBA
	Width        float32 // of the stroke, in pixels of an ordinary screen
	Inside       bool    // only the part of the stroke within the shape is painted
}

// A Ring is a closed outline. Those of holes run the other way round.
type Ring []plane.Point

const (
	pageRadius  = 1.1   // the deviation of the hill of density around a page
	shoreline   = 0.07  // the density at which land begins, on average
	certainLand = 0.095 // the density at which it has always begun; a lone page reaches 0.13
	minFrame    = 8     // so that one page is an islet, not a continent
)

// A builder holds the fields that terrain is traced from.
type builder struct {
	Site
	grain  float32 // the size of the least feature: 1, or more if samples are far apart
	noise  *noise
	coarse *plane.Field  // a grid fit for smooth fields
	land   *plane.Field  // positive on land, on the fine grid
	warped []plane.Point // where each fine sample reads the smooth fields, which roughens them
}

// New makes the terrain of one or more pages, on all cores. The result depends
// only on the site. The only error is the context's.
func New(ctx context.Context, site Site) (*Terrain, error) {
	s := newBuilder(site)
	t := &Terrain{Frame: s.land.Area()}
	colours := chooseColours(site.Points, site.Region)
	for _, colour := range colours {
		t.Colours = append(t.Colours, landColours[colour])
	}
	var colourOwners *colourOwners
	var height, landShare *plane.Field
	for _, stage := range []func(){
		s.findLand,
		func() { colourOwners = s.findColourOwners(colours) },
		func() { landShare = s.landShare() },
		func() { height = s.height(landShare) },
		func() { t.Relief = s.shade(height, landShare) },
		func() { t.Below, t.Above = s.layers(colourOwners, height, landShare) },
	} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		stage()
	}
	return t, nil
}

func newBuilder(site Site) *builder {
	frame := plane.Bounds(site.Points)
	frame = frame.Grow(max(3.3+frame.Side()/36, (minFrame-frame.Side())/2))
	widen := plane.Point{X: max(0, 1.25*frame.Size().Y-frame.Size().X) / 2}
	frame = plane.Rect{Min: frame.Min.Sub(widen), Max: frame.Max.Add(widen)}
	samples := min(950+10*plane.Sqrt(float32(len(site.Points))), 2200)
	step := frame.Side() / samples
	grain := max(1, step/0.5)
	return &builder{
		Site: site, grain: grain, noise: newNoise(),
		coarse: plane.NewField(frame, max(step, min(0.4, 3*step))),
		land:   plane.NewField(frame, step),
	}
}

// density spreads each page's mass over a distance, given in grains.
func (s *builder) density(radius float32, mass func(page int) float32) *plane.Field {
	radius *= s.grain
	f := plane.NewField(s.coarse.Area(), max(s.coarse.Step, radius/5))
	for page, p := range s.Points {
		if m := mass(page); m != 0 {
			f.Deposit(p, m*s.grain*s.grain)
		}
	}
	return f.Blur(radius)
}

func (s *builder) findLand() {
	one := func(int) float32 { return 1 }
	near, wide := s.density(pageRadius, one), s.density(2.6, one)
	s.warped = make([]plane.Point, len(s.land.Values))
	s.land.Fill(func(i int, p plane.Point) float32 {
		s.warped[i] = p
		around := wide.At(p)
		if around < 0.004 {
			return -4
		}
		s.warped[i] = p.Add(s.noise.warp(p, 3.2*s.grain, 2.5*s.land.Step))
		density := near.At(s.warped[i])
		// Noise moves the coast more where pages are dense, but never puts a page under water.
		coastNoise := s.noise.at(s.warped[i].Mul(0.2/s.grain)).X + 0.6*s.noise.at(s.warped[i].Mul(0.55/s.grain)).Y
		extraDensity := min(around, 0.3) * (0.1 + 0.8*coastNoise) * plane.Smoothstep(0, 0.02, density)
		return float32(math.Log(float64(max((density+extraDensity)/shoreline, density/certainLand, 0.01))))
	})
}

// landShare returns the share of land around each place: 0 far out at sea, about a
// half on a coast, and 1 deep inland.
func (s *builder) landShare() *plane.Field {
	radius := 0.6 + s.land.Area().Side()/110
	share := func(radius float32) *plane.Field {
		f := plane.NewField(s.land.Area(), max(s.land.Step, radius/8))
		return f.Fill(func(_ int, p plane.Point) float32 { return plane.Smoothstep(-0.3, 0.3, s.land.At(p)) }).Blur(radius)
	}
	narrow, broad := share(radius/3), share(radius)
	return s.land.Blank().Fill(func(_ int, p plane.Point) float32 { return 0.4*narrow.At(p) + 0.6*broad.At(p) })
}

func (s *builder) layers(c *colourOwners, height, landShare *plane.Field) (below, above []Layer) {
	var jobs []func()
	outline := func(value func(i int) float32) *[]Ring {
		rings := new([]Ring)
		jobs = append(jobs, func() { *rings = trace(s.land, value) })
		return rings
	}
	level := func(f *plane.Field, at float32) *[]Ring {
		return outline(func(i int) float32 { return f.Values[i] - at })
	}
	coast := level(s.land, 0)
	var shallows, contours, territories []*[]Ring
	for _, sea := range shallowSeas {
		shallows = append(shallows, level(landShare, sea.from))
	}
	for k := 1; k <= contourLevels; k++ {
		contours = append(contours, level(height, float32(k)/contourLevels))
	}
	for colour := range c.colours {
		territories = append(territories, outline(func(i int) float32 { return min(s.land.Values[i], c.lead(colour, i)) }))
	}
	parallel.Each(len(jobs), func(k int) { jobs[k]() })

	for k, rings := range shallows {
		below = append(below, Layer{Rings: *rings, Fill: shallowSeas[k].colour})
	}
	for _, rings := range contours {
		above = append(above, Layer{Rings: *rings, Stroke: contourColour, Width: 0.5})
	}
	for colour, rings := range territories {
		below = append(below, Layer{Rings: *rings, Fill: landColours[colour], Stroke: deepen(landColours[colour], 110), Width: 6, Inside: true})
		above = append(above, Layer{Rings: *rings, Stroke: borderColour, Width: 0.6})
	}
	return below, append(above, Layer{Rings: *coast, Stroke: coastColour, Width: 0.8})
}

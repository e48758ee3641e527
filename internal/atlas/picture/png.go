package picture

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"slices"
	"sync"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/vector"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/atlas/terrain"
)

const pixelRatio = 2 // pixels of the image to one of the sheet

// PNG writes a map as an image. Its own fonts have Latin, Greek and Cyrillic, and
// the system's are used for other scripts. A name that those lack too gives way to a
// part of the URL, and PNG reports whether any did.
func PNG(w io.Writer, m *atlas.Map, land *terrain.Terrain) (replaced bool, err error) {
	return writePNG(w, m, land, scanSystemFonts)
}

func writePNG(w io.Writer, m *atlas.Map, land *terrain.Terrain, scan func() *systemFonts) (replaced bool, err error) {
	s, err := newSheet(m, land)
	if err != nil {
		return false, err
	}
	s.fonts.system = sync.OnceValue(scan)
	s.renderable = func(f face, words string) string {
		if s.fonts.covers(f, words) {
			return words
		}
		replaced = replaced || f == bold
		return ""
	}
	r := &raster{fonts: s.fonts, RGBA: image.NewRGBA(image.Rect(0, 0, int(s.size.X*pixelRatio), int(s.size.Y*pixelRatio)))}
	s.draw(r)
	return replaced, png.Encode(w, r.RGBA)
}

// A raster is a canvas of opaque pixels.
type raster struct {
	*image.RGBA
	fonts      *fonts
	rasterizer vector.Rasterizer
}

// cover returns how much of each pixel in a box a shape covers.
func (r *raster) cover(rings []terrain.Ring, box image.Rectangle) *image.Alpha {
	z := &r.rasterizer
	z.Reset(box.Dx(), box.Dy())
	z.DrawOp = draw.Src
	origin := plane.Point{X: float32(box.Min.X), Y: float32(box.Min.Y)}
	for _, ring := range rings {
		last := ring[len(ring)-1].Mul(pixelRatio).Sub(origin)
		z.MoveTo(last.X, last.Y)
		for _, p := range ring {
			p = p.Mul(pixelRatio).Sub(origin)
			z.LineTo(p.X, p.Y)
		}
	}
	mask := image.NewAlpha(z.Bounds())
	z.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	mask.Rect = box
	return mask
}

func (r *raster) shape(layer terrain.Layer) {
	if len(layer.Rings) == 0 {
		return
	}
	bounds := plane.Bounds(slices.Concat(layer.Rings...)).Grow(layer.Width + 1)
	box := image.Rect(int(bounds.Min.X*pixelRatio), int(bounds.Min.Y*pixelRatio), int(bounds.Max.X*pixelRatio), int(bounds.Max.Y*pixelRatio))
	var inside *image.Alpha
	if layer.Fill.A != 0 {
		inside = r.cover(layer.Rings, box)
		r.paint(inside, layer.Fill)
	}
	if layer.Stroke.A != 0 {
		line := r.cover(stroke(layer.Rings, layer.Width), box)
		if layer.Inside {
			for i, a := range inside.Pix {
				line.Pix[i] = min(line.Pix[i], a)
			}
		}
		r.paint(line, layer.Stroke)
	}
}

// paint is draw.DrawMask for opaque pixels and a mask that is mostly empty.
func (r *raster) paint(mask *image.Alpha, c color.NRGBA) {
	box := mask.Rect.Intersect(r.Rect)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := r.Pix[r.PixOffset(box.Min.X, y):]
		for x, covered := range mask.Pix[mask.PixOffset(box.Min.X, y):][:box.Dx()] {
			if covered != 0 {
				a := int(covered) * int(c.A)
				pixel := row[4*x : 4*x+4]
				mix := func(under, over uint8) uint8 {
					return uint8((int(under)*(255*255-a) + int(over)*a + 255*127) / (255 * 255))
				}
				pixel[0], pixel[1], pixel[2], pixel[3] = mix(pixel[0], c.R), mix(pixel[1], c.G), mix(pixel[2], c.B), 0xff
			}
		}
	}
}

// stroke returns shapes that together cover a line along the rings. All turn the
// same way, so that their overlaps add up.
func stroke(rings []terrain.Ring, width float32) (shapes []terrain.Ring) {
	for _, ring := range rings {
		from := ring[len(ring)-1]
		for _, to := range ring {
			if along := to.Sub(from); along != (plane.Point{}) {
				side := plane.Point{X: along.Y, Y: -along.X}.Mul(width / 2 / along.Length())
				shapes = append(shapes, terrain.Ring{from.Add(side), to.Add(side), to.Sub(side), from.Sub(side)})
			}
			if width > 1 {
				shapes = append(shapes, disc(to, width/2))
			}
			from = to
		}
	}
	return shapes
}

func disc(centre plane.Point, radius float32) terrain.Ring {
	ring := make(terrain.Ring, 6+int(3*radius))
	for k := range ring {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(len(ring)))
		ring[k] = centre.Add(plane.Point{X: float32(cos), Y: float32(sin)}.Mul(radius))
	}
	return ring
}

func (r *raster) dots(centres []plane.Point, radius float32, c color.NRGBA) {
	for _, centre := range centres {
		r.shape(terrain.Layer{Rings: []terrain.Ring{disc(centre, radius)}, Fill: c})
	}
}

func (r *raster) image(source *image.Paletted, at plane.Rect) {
	// The scaler is several times as fast on this format.
	direct := image.NewRGBA(source.Rect)
	draw.Draw(direct, direct.Rect, source, image.Point{}, draw.Src)
	pixel := func(v float32) int { return int(v*pixelRatio + 0.5) }
	box := image.Rect(pixel(at.Min.X), pixel(at.Min.Y), pixel(at.Max.X), pixel(at.Max.Y))
	xdraw.ApproxBiLinear.Scale(r.RGBA, box, direct, direct.Rect, draw.Over, nil)
}

func (r *raster) text(t text) {
	letters := r.fonts.outline(t)
	if t.halo > 0 {
		r.shape(terrain.Layer{Rings: letters, Stroke: haloColour, Width: t.halo})
	}
	r.shape(terrain.Layer{Rings: letters, Fill: t.colour})
}

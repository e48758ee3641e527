// Package picture draws a map as a poster, in PNG or SVG.
package picture

import (
	"fmt"
	"image"
	"image/color"
	"net/netip"
	"net/url"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/atlas/terrain"
)

// Lengths on the sheet, in pixels of an ordinary screen.
const (
	margin       = 26
	footerHeight = 84
)

var (
	paper        = color.NRGBA{0xfa, 0xf6, 0xec, 0xff}
	ink          = color.NRGBA{0x2a, 0x22, 0x1e, 0xff}
	faintInk     = color.NRGBA{0x6a, 0x5e, 0x54, 0xff}
	districtInk  = color.NRGBA{0x55, 0x36, 0x24, 0xff}
	haloColour   = color.NRGBA{0xff, 0xfd, 0xf5, 0xb8}
	dotColour    = color.NRGBA{0x3a, 0x2c, 0x24, 0x68}
	markerColour = color.NRGBA{0x9c, 0x2a, 0x1e, 0xff}
)

// A canvas is a format's way to paint, in the sheet's coordinates.
type canvas interface {
	shape(terrain.Layer)
	image(*image.Paletted, plane.Rect)
	dots(centres []plane.Point, radius float32, c color.NRGBA)
	text(text)
}

// A sheet is a map laid out on paper.
type sheet struct {
	*atlas.Map
	land   *terrain.Terrain
	fonts  *fonts
	size   plane.Point
	window plane.Rect // where the map is
	scale  float32    // pixels to a unit of the map

	// renderable returns text that the format can show, or "".
	renderable func(font face, s string) string
}

func newSheet(m *atlas.Map, land *terrain.Terrain) (*sheet, error) {
	fonts, err := loadFonts()
	if err != nil {
		return nil, err
	}
	s := &sheet{Map: m, land: land, fonts: fonts, renderable: func(_ face, s string) string { return s }}
	side := min(900+12*plane.Sqrt(float32(len(m.Pages))), 1700)
	s.scale = side / land.Frame.Side()
	extent := land.Frame.Size().Mul(s.scale)
	extent = plane.Point{X: float32(int(side)), Y: float32(int(max(extent.Y, side/2)))}
	s.window = plane.Rect{Min: plane.Point{X: margin, Y: margin}, Max: extent.Add(plane.Point{X: margin, Y: margin})}
	s.size = s.window.Max.Add(plane.Point{X: margin, Y: footerHeight})
	return s, nil
}

// place returns where a point of the map is on the sheet.
func (s *sheet) place(p plane.Point) plane.Point {
	return p.Sub(s.land.Frame.Centre()).Mul(s.scale).Add(s.window.Centre())
}

func (s *sheet) placeAll(points []plane.Point) []plane.Point {
	placed := make([]plane.Point, len(points))
	for k, p := range points {
		placed[k] = s.place(p)
	}
	return placed
}

func outline(r plane.Rect) []terrain.Ring {
	return []terrain.Ring{{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}}
}

func (s *sheet) draw(c canvas) {
	c.shape(terrain.Layer{Rings: outline(plane.Rect{Max: s.size}), Fill: paper})
	c.shape(terrain.Layer{Rings: outline(s.window), Fill: terrain.Sea})
	s.drawLayers(c, s.land.Below)
	c.image(s.land.Relief, plane.Rect{Min: s.place(s.land.Frame.Min), Max: s.place(s.land.Frame.Max)})
	s.drawLayers(c, s.land.Above)
	if s.scale > 2.5 { // any closer together, they would only grey the land
		c.dots(s.placeAll(s.Points), min(0.35+s.scale/22, 2), dotColour)
	}

	s.drawChanges(c)
	names, markers := s.labels()
	c.dots(markers, 3.2, paper)
	if s.Changes == nil {
		c.dots(markers, 2.2, markerColour)
	} else {
		c.dots(markers, 1.6, faintInk) // red would look like a change
	}
	for _, t := range names {
		c.text(t)
	}
	c.shape(terrain.Layer{Rings: outline(s.window), Stroke: ink, Width: 1})
	c.shape(terrain.Layer{Rings: outline(s.window.Grow(4)), Stroke: ink, Width: 2})
	s.drawFooter(c)
}

func (s *sheet) drawLayers(c canvas, layers []terrain.Layer) {
	for _, layer := range layers {
		rings := make([]terrain.Ring, len(layer.Rings))
		for k, ring := range layer.Rings {
			rings[k] = s.placeAll(ring)
		}
		layer.Rings = rings
		if len(rings) > 0 {
			c.shape(layer)
		}
	}
}

// drawFooter writes the title on the left, and how to read the map on the right.
func (s *sheet) drawFooter(c canvas) {
	top := s.window.Max.Y
	room := s.window.Size().X
	lines := []string{s.Summary(), fmt.Sprintf("Each dot is a %s, near the %[1]ss that it is linked with.", s.Noun()), "The higher the ground, the more links lead there."}
	if s.Changes != nil {
		lines = lines[:2]
		room = s.drawChangesKey(c, plane.Point{X: s.window.Max.X, Y: top + 31 + 17*2}) - s.window.Min.X - margin
	}
	for k, line := range lines {
		t := s.fonts.set(line, italic, 13, faintInk)
		t.at = plane.Point{X: s.window.Max.X - t.width, Y: top + 31 + 17*float32(k)}
		room = min(room, t.at.X-s.window.Min.X-margin)
		c.text(t)
	}
	for k, t := range []text{
		s.fonts.set(s.renderable(bold, s.Title), bold, 30, ink),
		s.fonts.set(s.renderable(plain, publicAddress(s.Root)), plain, 12, faintInk),
	} {
		if t.width > room {
			t = s.fonts.set(t.words, t.font, t.size*room/t.width, t.colour)
		}
		t.at = plane.Point{X: s.window.Min.X, Y: top + 44 + 21*float32(k)}
		if t.words != "" {
			c.text(t)
		}
	}
}

// publicAddress returns a URL without its user, or "" if it is on this machine
// and so means nothing to those who see the poster.
func publicAddress(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme == "file" || u.Hostname() == "localhost" {
		return ""
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil && ip.IsLoopback() {
		return ""
	}
	u.User = nil
	return u.String()
}

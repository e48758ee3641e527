package picture

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/png"
	"io"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/atlas/terrain"
)

// SVG writes a map as a drawing that holds its own fonts and relief.
func SVG(w io.Writer, m *atlas.Map, land *terrain.Terrain) error {
	s, err := newSheet(m, land)
	if err != nil {
		return err
	}
	d := &drawing{out: bufio.NewWriter(w)}
	d.printf(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 %g %g" stroke-linejoin="round" stroke-linecap="round">`, s.size.X, s.size.Y)
	d.printf(`<title>%s</title><style>`, html.EscapeString(m.Title))
	// A program that ignores the fonts finds one of much the same widths.
	for f, style := range [faces]struct{ variant, fallback string }{
		bold:   {"font-weight:bold", `"STIX Two Text","Times New Roman",serif`},
		italic: {"font-style:italic", `"STIX Two Text","Times New Roman",serif`},
		plain:  {"font-style:normal", `Helvetica,Arial,sans-serif`},
	} {
		d.printf(`.f%d{font-family:f%[1]d,%s;%s}`, f, style.fallback, style.variant)
		d.printf(`@font-face{font-family:f%d;%s;src:url(data:font/sfnt;base64,%s)}`, f, style.variant, base64.StdEncoding.EncodeToString(face(f).file()))
	}
	d.printf(`</style>`)
	s.draw(d)
	d.printf(`</svg>`)
	if d.err != nil {
		return d.err
	}
	return d.out.Flush()
}

// A drawing is a canvas of SVG elements.
type drawing struct {
	out   *bufio.Writer // keeps its first error for Flush
	err   error
	clips int
}

func (d *drawing) printf(format string, args ...any) { fmt.Fprintf(d.out, format+"\n", args...) }

// paint returns the attributes for a fill or a stroke.
func paint(property string, c color.NRGBA) string {
	if c.A == 0 {
		return property + `="none"`
	}
	return fmt.Sprintf(`%s="#%02x%02x%02x" %[1]s-opacity="%.2[5]g"`, property, c.R, c.G, c.B, float32(c.A)/255)
}

func (d *drawing) shape(layer terrain.Layer) {
	var path []byte
	for _, ring := range layer.Rings {
		path = append(path, 'M')
		for _, p := range ring {
			path = fmt.Appendf(path, "%.1f %.1f ", p.X, p.Y)
		}
		path[len(path)-1] = 'z'
	}
	look := fmt.Sprintf(`%s %s stroke-width="%g"`, paint("fill", layer.Fill), paint("stroke", layer.Stroke), layer.Width)
	if !layer.Inside {
		d.printf(`<path %s d="%s"/>`, look, path)
		return
	}
	d.clips++
	d.printf(`<clipPath id="c%d"><path id="p%[1]d" d="%s"/></clipPath><use xlink:href="#p%[1]d" clip-path="url(#c%[1]d)" %[3]s/>`, d.clips, path, look)
}

func (d *drawing) image(source *image.Paletted, at plane.Rect) {
	var file bytes.Buffer
	d.err = png.Encode(&file, source)
	d.printf(`<image x="%.2f" y="%.2f" width="%.2f" height="%.2f" preserveAspectRatio="none" xlink:href="data:image/png;base64,%s"/>`,
		at.Min.X, at.Min.Y, at.Size().X, at.Size().Y, base64.StdEncoding.EncodeToString(file.Bytes()))
}

func (d *drawing) dots(centres []plane.Point, radius float32, c color.NRGBA) {
	var path []byte
	for _, p := range centres {
		path = fmt.Appendf(path, "M%.1f %.1fh.01", p.X, p.Y)
	}
	d.printf(`<path %s stroke-width="%.2f" d="%s"/>`, paint("stroke", c), 2*radius, path)
}

func (d *drawing) text(t text) {
	halo := ""
	if t.halo > 0 {
		halo = fmt.Sprintf(` %s stroke-width="%.1f" paint-order="stroke"`, paint("stroke", haloColour), t.halo)
	}
	// The length keeps names apart whichever font is used.
	d.printf(`<text class="f%d" x="%.1f" y="%.1f" font-size="%.2f" textLength="%.1f" lengthAdjust="spacingAndGlyphs" %s%s>%s</text>`,
		t.font, t.at.X, t.at.Y, t.size, t.width, paint("fill", t.colour), halo, html.EscapeString(t.words))
}

package picture

import (
	"fmt"
	"image/color"
	"unicode"

	"codeberg.org/go-fonts/stix/stix2textbold"
	"codeberg.org/go-fonts/stix/stix2textitalic"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/atlas/terrain"
)

// A face is one of the fonts that pictures carry.
type face int

const (
	bold   face = iota // regions
	italic             // districts
	plain              // pages
	faces
)

func (f face) file() []byte {
	return [faces][]byte{stix2textbold.TTF, stix2textitalic.TTF, goregular.TTF}[f]
}

// em is the size at which glyphs are measured.
const em = fixed.Int26_6(1024 << 6)

// A text is one line of words.
type text struct {
	words       string
	font        face
	size, width float32
	colour      color.NRGBA
	halo        float32     // the width of a pale stroke behind it
	at          plane.Point // the left end of the baseline
}

// fonts measures and outlines text, for one goroutine.
type fonts struct {
	parsed [faces]*sfnt.Font
	buffer sfnt.Buffer
}

func loadFonts() (*fonts, error) {
	fs := new(fonts)
	for f := range faces {
		var err error
		if fs.parsed[f], err = sfnt.Parse(f.file()); err != nil {
			return nil, fmt.Errorf("reading a built-in font: %w", err)
		}
	}
	return fs, nil
}

// each calls visit for the glyphs of a line, with their distance from its start,
// and returns its width. Both are in ems. A glyph that the font lacks is 0.
func (fs *fonts) each(f face, words string, visit func(glyph sfnt.GlyphIndex, x float32)) (width float32) {
	var previous sfnt.GlyphIndex
	for _, r := range words {
		// A lookup that fails gives zero, which is the right fallback for each.
		glyph, _ := fs.parsed[f].GlyphIndex(&fs.buffer, r)
		kern, _ := fs.parsed[f].Kern(&fs.buffer, previous, glyph, em, font.HintingNone)
		advance, _ := fs.parsed[f].GlyphAdvance(&fs.buffer, glyph, em, font.HintingNone)
		if glyph == 0 && r >= 0x2e80 && !unicode.IsMark(r) {
			advance = em // a viewer's font will set an ideograph on a full square
		}
		visit(glyph, width+float32(kern)/float32(em))
		width = width + float32(kern+advance)/float32(em)
		previous = glyph
	}
	return width
}

func (fs *fonts) set(words string, f face, size float32, c color.NRGBA) text {
	width := fs.each(f, words, func(sfnt.GlyphIndex, float32) {})
	return text{words: words, font: f, size: size, width: width * size, colour: c}
}

// covers reports whether a font has every character of a line.
func (fs *fonts) covers(f face, words string) bool {
	all := true
	fs.each(f, words, func(glyph sfnt.GlyphIndex, _ float32) { all = all && glyph != 0 })
	return all
}

// outline returns the shapes of a text's letters.
func (fs *fonts) outline(t text) (rings []terrain.Ring) {
	fs.each(t.font, t.words, func(glyph sfnt.GlyphIndex, x float32) {
		segments, _ := fs.parsed[t.font].LoadGlyph(&fs.buffer, glyph, em, nil)
		for _, segment := range segments {
			var to [3]plane.Point
			for k, p := range segment.Args {
				to[k] = plane.Point{X: x + float32(p.X)/float32(em), Y: float32(p.Y) / float32(em)}.Mul(t.size).Add(t.at)
			}
			if segment.Op == sfnt.SegmentOpMoveTo {
				rings = append(rings, nil)
			}
			ring := &rings[len(rings)-1]
			switch segment.Op {
			case sfnt.SegmentOpQuadTo:
				*ring = appendCurve(*ring, to[:2])
			case sfnt.SegmentOpCubeTo:
				*ring = appendCurve(*ring, to[:3])
			default:
				*ring = append(*ring, to[0])
			}
		}
	})
	return rings
}

// appendCurve continues a ring along a Bézier curve, in straight pieces.
func appendCurve(ring terrain.Ring, controls []plane.Point) terrain.Ring {
	const pieces = 5
	start := ring[len(ring)-1]
	for piece := 1; piece <= pieces; piece++ {
		points := [4]plane.Point{start}
		for left := copy(points[1:], controls); left > 0; left-- {
			for k := range left {
				points[k] = points[k].Towards(points[k+1], float32(piece)/pieces)
			}
		}
		ring = append(ring, points[0])
	}
	return ring
}

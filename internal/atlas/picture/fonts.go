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
	shaped      *shapedLine // nil if the built-in font sets it alone
}

// fonts measures and outlines text, for one goroutine.
type fonts struct {
	parsed [faces]*sfnt.Font
	buffer sfnt.Buffer
	// system is called only for a line that needs it. It may be nil, or return nil.
	system func() *systemFonts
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
		width += float32(kern+advance) / float32(em)
		previous = glyph
	}
	return width
}

func (fs *fonts) set(words string, f face, size float32, c color.NRGBA) text {
	t := text{words: words, font: f, size: size, colour: c, shaped: fs.shape(f, words)}
	if t.shaped != nil {
		t.width = size * t.shaped.width
	} else {
		t.width = size * fs.each(f, words, func(sfnt.GlyphIndex, float32) {})
	}
	return t
}

// shape sets a line with the system's fonts. It returns nil if they are not
// needed, or not enough.
func (fs *fonts) shape(f face, words string) *shapedLine {
	if fs.system == nil || fs.isBuiltIn(f, words) || fs.system() == nil {
		return nil
	}
	if line := fs.system().shape(f, words); line.complete {
		return line
	}
	return nil
}

// covers reports whether every character of a line can be drawn.
func (fs *fonts) covers(f face, words string) bool {
	return fs.isBuiltIn(f, words) || fs.shape(f, words) != nil
}

// isBuiltIn reports whether a built-in font has every character of a line.
func (fs *fonts) isBuiltIn(f face, words string) bool {
	all := true
	fs.each(f, words, func(glyph sfnt.GlyphIndex, _ float32) { all = all && glyph != 0 })
	return all
}

// outline returns the shapes of a text's letters.
func (fs *fonts) outline(t text) (rings []terrain.Ring) {
	if t.shaped != nil {
		return t.shaped.outline(t)
	}
	fs.each(t.font, t.words, func(glyph sfnt.GlyphIndex, x float32) {
		segments, _ := fs.parsed[t.font].LoadGlyph(&fs.buffer, glyph, em, nil)
		for _, segment := range segments {
			var to [3]plane.Point
			for k, p := range segment.Args {
				to[k] = plane.Point{X: x + float32(p.X)/float32(em), Y: float32(p.Y) / float32(em)}.Mul(t.size).Add(t.at)
			}
			points := 1
			switch segment.Op {
			case sfnt.SegmentOpQuadTo:
				points = 2
			case sfnt.SegmentOpCubeTo:
				points = 3
			}
			rings = appendSegment(rings, segment.Op == sfnt.SegmentOpMoveTo, to[:points])
		}
	})
	return rings
}

// appendSegment starts a ring at a point, or continues the last one along a line or a curve.
func appendSegment(rings []terrain.Ring, starts bool, to []plane.Point) []terrain.Ring {
	switch last := len(rings) - 1; {
	case starts || last < 0:
		return append(rings, terrain.Ring{to[0]})
	case len(to) == 1:
		rings[last] = append(rings[last], to[0])
	default:
		rings[last] = appendCurve(rings[last], to)
	}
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

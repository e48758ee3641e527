package picture

import (
	"bytes"
	"slices"

	"github.com/go-text/typesetting/bidi"
	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/shaping"

	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/atlas/terrain"
)

// systemFonts sets the lines for which a built-in font is not enough. It joins
// and orders their letters as their scripts require, and takes the missing ones
// from the fonts that are installed. It is for one goroutine.
type systemFonts struct {
	builtIn   [faces]*font.Face
	installed [faces][]*installedFont // the best match first
	paragraph bidi.Paragraph
	segmenter shaping.Segmenter
	shaper    shaping.HarfbuzzShaper
}

// scanSystemFonts returns nil if the machine has no fonts that can be read.
func scanSystemFonts() *systemFonts { return newSystemFonts(findFonts(fontFolders())) }

func newSystemFonts(installed []*installedFont) *systemFonts {
	if len(installed) == 0 {
		return nil
	}
	s := new(systemFonts)
	for f := range faces {
		builtIn, err := font.ParseTTF(bytes.NewReader(f.file()))
		if err != nil {
			return nil
		}
		s.builtIn[f] = builtIn
		s.installed[f] = slices.SortedStableFunc(slices.Values(installed), func(a, b *installedFont) int { return a.mismatch(f) - b.mismatch(f) })
	}
	return s
}

// A fontList gives each character the first font that has it.
type fontList []*font.Face

// ResolveFace implements [shaping.Fontmap].
func (l fontList) ResolveFace(r rune) *font.Face {
	for _, f := range l {
		if _, has := f.NominalGlyph(r); has {
			return f
		}
	}
	return l[0]
}

// choose returns the built-in font, and as few others as it can for the rest of a
// line's characters, since letters join only within one font.
func (s *systemFonts) choose(f face, text []rune) fontList {
	chosen := fontList{s.builtIn[f]}
	missing := slices.DeleteFunc(slices.Clone(text), func(r rune) bool {
		_, has := s.builtIn[f].NominalGlyph(r)
		return has
	})
	for len(missing) > 0 {
		best := widest(s.installed[f], missing)
		if best == nil {
			break
		}
		if loaded := best.load(); loaded != nil {
			chosen = append(chosen, loaded)
			missing = slices.DeleteFunc(missing, best.has)
		}
	}
	return chosen
}

// widest returns the first font that has the most of some characters, or nil if none has any.
func widest(fonts []*installedFont, chars []rune) (best *installedFont) {
	most := 0
	for _, f := range fonts {
		count := 0
		for _, r := range chars {
			if f.has(r) {
				count++
			}
		}
		if count == len(chars) {
			return f
		}
		if count > most {
			best, most = f, count
		}
	}
	return best
}

// A shapedLine is a line's glyphs from left to right. Its lengths are in ems.
type shapedLine struct {
	glyphs   []placedGlyph
	width    float32
	complete bool // whether every character has a glyph with an outline
}

type placedGlyph struct {
	font *font.Face
	id   font.GID
	at   plane.Point
}

func (s *systemFonts) shape(f face, words string) *shapedLine {
	line := &shapedLine{complete: true}
	for _, input := range s.runs(f, []rune(words)) {
		for _, g := range s.shaper.Shape(input).Glyphs {
			offset := plane.Point{X: float32(g.XOffset), Y: -float32(g.YOffset)}.Mul(1 / float32(em))
			line.glyphs = append(line.glyphs, placedGlyph{input.Face, g.GlyphID, offset.Add(plane.Point{X: line.width})})
			line.width += float32(g.Advance) / float32(em)
			// A font of coloured emoji has pictures in place of outlines.
			outline, _ := input.Face.GlyphDataOutline(g.GlyphID)
			if g.GlyphID == 0 || g.Width != 0 && len(outline.Segments) == 0 {
				line.complete = false
			}
		}
	}
	return line
}

// runs cuts a line into parts of one direction, script and font, from left to right.
func (s *systemFonts) runs(f face, text []rune) []shaping.Input {
	chosen := s.choose(f, text)
	type part struct {
		input shaping.Input
		level bidi.Level
	}
	var parts []part
	var deepest bidi.Level
	levels := s.paragraph.Segment(text, bidi.Neutral)
	for i := range levels.NumRuns() {
		run := levels.Run(i)
		deepest = max(deepest, run.Level)
		whole := shaping.Input{Text: text, RunStart: run.Start, RunEnd: run.End, Size: em, Direction: di.DirectionLTR}
		if !run.IsLeftToRight() {
			whole.Direction = di.DirectionRTL
		}
		for _, input := range s.segmenter.Split(whole, chosen) {
			input.Direction = whole.Direction
			parts = append(parts, part{input, run.Level})
		}
	}
	// This is rule L2 of Unicode's bidirectional algorithm (UAX #9).
	for level := deepest; level > 0; level-- {
		for start := 0; start < len(parts); start++ {
			end := start
			for end < len(parts) && parts[end].level >= level {
				end++
			}
			slices.Reverse(parts[start:end])
			start = end
		}
	}
	inputs := make([]shaping.Input, len(parts))
	for i, p := range parts {
		inputs[i] = p.input
	}
	return inputs
}

// outline returns the shapes of a line's letters, at a text's place and size.
func (l *shapedLine) outline(t text) (rings []terrain.Ring) {
	for _, g := range l.glyphs {
		outline, _ := g.font.GlyphDataOutline(g.id)
		for _, segment := range outline.Segments {
			var to []plane.Point
			for _, p := range segment.ArgsSlice() {
				to = append(to, plane.Point{X: p.X, Y: -p.Y}.Mul(1/float32(g.font.Upem())).Add(g.at).Mul(t.size).Add(t.at))
			}
			rings = appendSegment(rings, segment.Op == ot.SegmentOpMoveTo, to)
		}
	}
	return rings
}

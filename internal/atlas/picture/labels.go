package picture

import (
	"image/color"
	"slices"
	"unicode/utf8"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/naming"
	"github.com/wend/wend/internal/atlas/plane"
)

const (
	pageSize     = 10.5 // of a page's name, in pixels
	districtSize = 13
	triedPages   = 3000 // the most important pages, of which some get their names written
	fewPages     = 150  // on a map of no more, every page's name is wanted
	namedChanges = 60   // the most important changed pages, which are named before the regions
	markerMargin = 5    // pixels on each side of a named page
	lineHeight   = 1.02 // in ems
)

// A typesetter places names so that none overlaps another.
type typesetter struct {
	*sheet
	taken   []plane.Rect
	written map[string]bool
	texts   []text
}

// labels returns the names that fit, and the places of the pages among them.
func (s *sheet) labels() (texts []text, markers []plane.Point) {
	t := &typesetter{sheet: s, written: map[string]bool{}}
	ranked := s.Ranked()
	if s.Changes != nil {
		changed := func(page int32) bool { return s.Changes[page] != "" }
		marked := slices.DeleteFunc(slices.Clone(ranked), func(page int32) bool { return !changed(page) })
		t.placePages(marked[:min(len(marked), namedChanges)], 0)
		ranked = slices.DeleteFunc(ranked, changed)
	}
	if len(s.Regions) > 1 {
		for _, region := range s.Regions {
			t.placeArea(region, bold, min(9.5+s.areaWidth(region)/10, 26), ink, 3)
		}
	}
	if len(ranked) <= fewPages {
		markers = t.placePages(ranked, 0)
		return t.texts, markers
	}
	gap := min(plane.Sqrt(float32(len(ranked)))/4, 16)
	markers = t.placePages(ranked[:len(ranked)/100], gap)
	for _, district := range s.Districts {
		if s.areaWidth(district) > 28 {
			t.placeArea(district, italic, districtSize, districtInk, 9)
		}
	}
	markers = append(markers, t.placePages(ranked[len(ranked)/100:], gap)...)
	return t.texts, markers
}

// areaWidth is about how many pixels wide an area is.
func (s *sheet) areaWidth(area atlas.Area) float32 { return plane.Sqrt(float32(area.Pages)) * s.scale }

// candidateBoxes returns boxes for an area's name, the best first.
func (s *sheet) candidateBoxes(area atlas.Area, extent plane.Point) []plane.Rect {
	var candidateBoxes []plane.Rect
	reach := 8 + 0.4*s.areaWidth(area)
	for _, step := range []plane.Point{
		{}, {Y: -0.4}, {Y: 0.4}, {X: -0.5}, {X: 0.5}, {Y: -0.9}, {Y: 0.9},
		{X: -0.7, Y: -0.7}, {X: 0.7, Y: -0.7}, {X: -0.7, Y: 0.7}, {X: 0.7, Y: 0.7}, {Y: -1.3}, {Y: 1.3},
	} {
		centre := s.place(area.Centre).Add(step.Mul(reach))
		centre.X = max(s.window.Min.X+extent.X/2+6, min(centre.X, s.window.Max.X-extent.X/2-6))
		candidateBoxes = append(candidateBoxes, plane.Rect{Min: centre.Sub(extent.Mul(0.5)), Max: centre.Add(extent.Mul(0.5))})
	}
	if len(s.Points) <= fewPages {
		hidden := func(spot plane.Rect) int {
			return len(slices.DeleteFunc(s.placeAll(s.Points), func(p plane.Point) bool {
				return !spot.Grow(markerMargin + 2).Holds(plane.Rect{Min: p, Max: p})
			}))
		}
		slices.SortStableFunc(candidateBoxes, func(a, b plane.Rect) int { return hidden(a) - hidden(b) })
	}
	return candidateBoxes
}

// reserve reserves a box if it is on the map and clear of all others by a gap.
func (t *typesetter) reserve(box plane.Rect, gap float32) bool {
	if !t.window.Holds(box.Grow(4)) || slices.ContainsFunc(t.taken, box.Grow(gap).Overlaps) {
		return false
	}
	t.taken = append(t.taken, box)
	return true
}

// placeArea writes a name as near to an area's centre as there is room, smaller if need be.
func (t *typesetter) placeArea(area atlas.Area, f face, size float32, c color.NRGBA, gap float32) {
	name := naming.Name{Main: t.renderable(f, area.Name.Main), Also: t.renderable(f, area.Name.Also)}
	if name.Main == "" {
		name = naming.Name{Main: t.renderable(f, area.Name.Folder)}
	}
	if name.Main == "" || f != bold && t.written[name.Main] {
		return
	}
	for _, shrink := range []float32{1, 0.87, 0.75} {
		var lines []text
		var extent plane.Point
		for _, words := range name.Lines() {
			line := t.fonts.set(words, f, max(size*shrink, 10.5), c)
			lines = append(lines, line)
			extent = plane.Point{X: max(extent.X, line.width), Y: extent.Y + lineHeight*line.size}
		}
		if shrink > 0.8 && extent.X > 60+1.5*t.areaWidth(area) {
			continue // it would reach far into its neighbours
		}
		for _, box := range t.candidateBoxes(area, extent) {
			reserved := t.reserve(box, gap)
			if !reserved {
				continue
			}
			for k, line := range lines {
				line.at = plane.Point{X: box.Centre().X - line.width/2, Y: box.Min.Y + (0.78+lineHeight*float32(k))*line.size}
				line.halo = 1.4 + line.size/11
				t.texts = append(t.texts, line)
			}
			t.written[name.Main], t.written[name.Also] = true, true
			return
		}
	}
}

// placePages writes the names of those pages that have a gap around them.
func (t *typesetter) placePages(pages []int32, gap float32) (markers []plane.Point) {
	size := min(pageSize+t.scale/16, 18)
	for _, page := range pages[:min(len(pages), triedPages)] {
		words := t.renderable(plain, t.Labels[page])
		if words == "" {
			words = t.renderable(plain, naming.Tail(t.Pages[page].URL))
		}
		skippable := t.written[words] || t.Pages[page].State != "ok" || utf8.RuneCountInString(words) > 28
		skippable = skippable && (t.Changes == nil || t.Changes[page] == "")
		if words == "" || skippable && len(t.Pages) > fewPages {
			continue
		}
		line := t.fonts.set(words, plain, size, ink)
		p := t.place(t.Points[page])
		mark := plane.Rect{Min: p, Max: p}.Grow(markerMargin)
		for _, corner := range []plane.Point{
			{X: p.X - line.width/2, Y: mark.Min.Y - size}, {X: p.X - line.width/2, Y: mark.Max.Y},
			{X: mark.Max.X + 1, Y: p.Y - size/2}, {X: mark.Min.X - 1 - line.width, Y: p.Y - size/2},
		} {
			box := plane.Bounds([]plane.Point{corner, corner.Add(plane.Point{X: line.width, Y: size}), mark.Min, mark.Max})
			reserved := t.reserve(box, gap+1)
			if reserved {
				line.at = corner.Add(plane.Point{Y: 0.8 * size})
				line.halo = 2.4
				t.texts = append(t.texts, line)
				markers = append(markers, p)
				t.written[words] = true
				break
			}
		}
	}
	return markers
}

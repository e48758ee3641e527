package page

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/atlas/terrain"
	"github.com/wend/wend/internal/text/prose"
)

// These types are what web/site.js reads, and its comments describe the fields.
type (
	siteData struct {
		Title     string      `json:"title"`
		Root      string      `json:"root"`
		Summary   string      `json:"summary"`
		Omitted   string      `json:"omitted"`
		Frame     [4]float32  `json:"frame"`
		Sea       string      `json:"sea"`
		Tick      float32     `json:"tick"`
		Below     []layerData `json:"below"`
		Above     []layerData `json:"above"`
		Regions   []areaData  `json:"regions"`
		Districts []areaData  `json:"districts"`
		Pages     []pageData  `json:"pages"`
		Ranked    []int32     `json:"ranked"`
	}
	layerData struct {
		Rings  [][]int32 `json:"rings"`
		Fill   string    `json:"fill"`
		Stroke string    `json:"stroke"`
		Width  float32   `json:"width"`
		Inside bool      `json:"inside"`
	}
	areaData struct {
		Name   string   `json:"name"`
		Lines  []string `json:"lines"`
		Size   int      `json:"size"`
		X      float32  `json:"x"`
		Y      float32  `json:"y"`
		Colour string   `json:"colour,omitempty"`
	}
	pageData struct {
		URL      string      `json:"url"`
		Title    string      `json:"title"`
		Label    string      `json:"label"`
		State    string      `json:"state"`
		Reason   string      `json:"reason"`
		X        float32     `json:"x"`
		Y        float32     `json:"y"`
		Region   int32       `json:"region"`
		Depth    int         `json:"depth"`
		LinksIn  int32       `json:"linksIn"`
		LinksOut int         `json:"linksOut"`
		Steps    []int32     `json:"steps"`
		Faults   [][2]string `json:"faults,omitempty"`
	}
)

// mostImportant returns as many pages as two limits allow, by rank.
func mostImportant(m *atlas.Map, pages, links int) []int32 {
	ranked := m.Ranked()
	for k, page := range ranked {
		links -= len(m.Links.Of(int(page)))
		if k == pages || k > 0 && links < 0 {
			return ranked[:k]
		}
	}
	return ranked
}

func describe(m *atlas.Map, land *terrain.Terrain, ranked []int32) *siteData {
	frame := land.Frame
	s := &siteData{
		Title: m.Title, Root: m.Root, Summary: m.Summary(), Sea: css(terrain.Sea), Tick: frame.Side() / (1 << 16),
		Frame: [4]float32{frame.Min.X, frame.Min.Y, frame.Max.X, frame.Max.Y}, Regions: areas(m.Regions), Districts: areas(m.Districts),
	}
	s.Below, s.Above = layers(land.Below, s.Tick), layers(land.Above, s.Tick)
	for r, c := range land.Colours {
		s.Regions[r].Colour = css(c)
	}
	if len(ranked) < len(m.Pages) {
		s.Omitted = fmt.Sprintf("The land shows every page, but only the %s most linked can be found, selected and passed on a route.", prose.Number(len(ranked)))
	}
	s.addPages(m, ranked)
	return s
}

func (s *siteData) addPages(m *atlas.Map, ranked []int32) {
	kept := slices.Sorted(slices.Values(ranked))
	number := slices.Repeat([]int32{-1}, len(m.Pages))
	for k, page := range kept {
		number[page] = int32(k)
	}
	for _, page := range ranked {
		s.Ranked = append(s.Ranked, number[page])
	}
	s.Pages = make([]pageData, len(kept))
	for k, page := range kept {
		p := m.Pages[page]
		at := round(m.Points[page])
		targets := m.Links.Of(int(page))
		d := pageData{
			URL: p.URL, Title: p.Title, Label: m.Labels[page], State: p.State, Reason: p.Reason, X: at.X, Y: at.Y,
			Region: m.RegionOf[page], Depth: p.Depth, LinksIn: m.LinksIn[page], LinksOut: len(targets), Steps: []int32{},
		}
		last := int32(0)
		for _, target := range targets {
			if n := number[target]; n >= 0 {
				d.Steps = append(d.Steps, n-last)
				last = n
			} else if t := m.Pages[target]; t.State == "broken" {
				d.Faults = append(d.Faults, [2]string{t.URL, t.Reason})
			}
		}
		s.Pages[k] = d
	}
	for _, f := range m.Faults {
		if n := number[f.Page]; n >= 0 {
			s.Pages[n].Faults = append(s.Pages[n].Faults, [2]string{f.URL, f.Reason})
		}
	}
}

func areas(from []atlas.Area) []areaData {
	list := make([]areaData, len(from))
	for k, a := range from {
		at := round(a.Centre)
		list[k] = areaData{Name: a.Name.String(), Lines: a.Name.Lines(), Size: a.Pages, X: at.X, Y: at.Y}
	}
	return list
}

func layers(from []terrain.Layer, tick float32) []layerData {
	list := make([]layerData, len(from))
	for k, l := range from {
		list[k] = layerData{Rings: [][]int32{}, Fill: css(l.Fill), Stroke: css(l.Stroke), Width: l.Width, Inside: l.Inside}
		for _, ring := range l.Rings {
			steps := make([]int32, 0, 2*len(ring))
			var lastX, lastY int32
			for _, p := range ring {
				x, y := int32(p.X/tick), int32(p.Y/tick)
				steps = append(steps, x-lastX, y-lastY)
				lastX, lastY = x, y
			}
			list[k].Rings = append(list[k].Rings, steps)
		}
	}
	return list
}

func round(p plane.Point) plane.Point {
	return plane.Point{X: float32(math.Round(float64(p.X)*100) / 100), Y: float32(math.Round(float64(p.Y)*100) / 100)}
}

func css(c color.NRGBA) string {
	if c.A == 0 {
		return ""
	}
	return fmt.Sprintf("#%02x%02x%02x%02x", c.R, c.G, c.B, c.A)
}

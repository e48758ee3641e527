package page

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/atlas/terrain"
)

// These types are what web/site.js reads, and its comments describe the fields.
type (
	siteData struct {
		Title      string        `json:"title"`
		Root       string        `json:"root"`
		Summary    string        `json:"summary"`
		Noun       string        `json:"noun"`
		Undirected bool          `json:"undirected"`
		Folder     string        `json:"folder"`
		Stamp      string        `json:"stamp"`
		Frame      [4]float32    `json:"frame"`
		Sea        string        `json:"sea"`
		Tick       float32       `json:"tick"`
		Below      []layerData   `json:"below"`
		Above      []layerData   `json:"above"`
		Regions    []areaData    `json:"regions"`
		Districts  []areaData    `json:"districts"`
		Tiles      []tile        `json:"tiles"`
		Overlays   []overlayData `json:"overlays"`
		PerLinks   int           `json:"pagesPerLinks"`
		PerItems   int           `json:"itemsPerPart"`
	}
	layerData struct {
		Rings  [][]int32 `json:"rings"`
		Fill   string    `json:"fill"`
		Stroke string    `json:"stroke"`
		Width  float32   `json:"width"`
		Inside bool      `json:"inside"`
	}
	detailData struct {
		Above  []layerData `json:"above"`
		Relief []byte      `json:"relief"`
	}
	areaData struct {
		Name   string     `json:"name"`
		Lines  []string   `json:"lines"`
		Size   int        `json:"size"`
		X      float32    `json:"x"`
		Y      float32    `json:"y"`
		Colour string     `json:"colour,omitempty"`
		Box    [4]float32 `json:"box,omitzero"`
	}
)

func (s *site) describe() *siteData {
	land := s.Land
	d := &siteData{
		Title: s.Title, Root: s.Root, Summary: s.Summary(), Noun: s.Noun(), Undirected: s.Undirected,
		Sea: css(terrain.Sea), Tick: tickOf(land), Frame: box(land.Frame),
		Regions: areas(s.Regions), Districts: areas(s.Districts), Tiles: s.tiles, Overlays: s.overlays, PerLinks: pagesPerLinks, PerItems: itemsPerPart,
	}
	d.Below, d.Above = layers(land.Below, d.Tick), layers(land.Above, d.Tick)
	for r, c := range land.Colours {
		d.Regions[r].Colour, d.Regions[r].Box = css(c), box(plane.Bounds(plane.Pick(s.Points, s.members[r])))
	}
	return d
}

func tickOf(land *terrain.Terrain) float32 { return land.Frame.Side() / (1 << 16) }

// fromAfar returns as much of the land as shows while all of it is in view: the
// relief at half its size, and of the lines only the coast.
func fromAfar(land *terrain.Terrain) *terrain.Terrain {
	far := *land
	far.Above = land.Above[len(land.Above)-1:]
	far.Relief = image.NewPaletted(image.Rectangle{Max: land.Relief.Rect.Size().Div(2)}, land.Relief.Palette)
	for y := range far.Relief.Rect.Dy() {
		for x := range far.Relief.Rect.Dx() {
			far.Relief.SetColorIndex(x, y, land.Relief.ColorIndexAt(2*x, 2*y))
		}
	}
	return &far
}

func encodeRelief(relief *image.Paletted) ([]byte, error) {
	var file bytes.Buffer
	err := png.Encode(&file, relief)
	return file.Bytes(), err
}

func box(r plane.Rect) [4]float32 { return [4]float32{r.Min.X, r.Min.Y, r.Max.X, r.Max.Y} }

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

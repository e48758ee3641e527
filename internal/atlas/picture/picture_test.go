package picture

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/color"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/atlas/terrain"
	"github.com/wend/wend/internal/testkit/graphtest"
)

func sheetOf(t *testing.T, g *graph.Graph) *sheet {
	t.Helper()
	m, err := atlas.New(t.Context(), g, atlas.Options{})
	if err != nil {
		t.Fatal(err)
	}
	land, err := m.Terrain(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	s, err := newSheet(m, land)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestNamesDoNotOverlap(t *testing.T) {
	shapes := graphtest.Shapes()
	shapes["manual"] = graphtest.Site(3000)
	for name, g := range shapes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := sheetOf(t, g)
			texts, markers := s.labels()
			if want := min(len(g.Pages), 10); len(markers) < want {
				t.Errorf("%d pages are named, want at least %d", len(markers), want)
			}
			// The boxes are those of the letters as drawn, not those that were claimed for them.
			var boxes []plane.Rect
			for _, text := range texts {
				box := plane.Bounds(slices.Concat(s.fonts.outline(text)...))
				if k := slices.IndexFunc(boxes, box.Overlaps); k >= 0 {
					t.Errorf("%q overlaps %q", text.words, texts[k].words)
				}
				if slices.ContainsFunc(markers, func(p plane.Point) bool { return box.Overlaps(plane.Rect{Min: p, Max: p}.Grow(2)) }) {
					t.Errorf("%q hides a named page", text.words)
				}
				boxes = append(boxes, box)
				if !s.window.Holds(box) {
					t.Errorf("%q leaves the frame", text.words)
				}
			}
			for _, region := range s.Regions {
				written := slices.ContainsFunc(texts, func(t text) bool { return t.font == bold && t.words == region.Name.Lines()[0] })
				if !written && len(s.Regions) > 1 && len(s.Regions) < 10 {
					t.Errorf("the region %q is not named", region.Name)
				}
			}
		})
	}
}

func TestPNGShowsPaperSeaAndPages(t *testing.T) {
	t.Parallel()
	s := sheetOf(t, graphtest.Shapes()["ten pages"])
	var file bytes.Buffer
	if replaced, err := PNG(&file, s.Map, s.land); replaced || err != nil {
		t.Fatal(replaced, err)
	}
	picture, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	for at, want := range map[plane.Point]color.NRGBA{{X: 2, Y: 2}: paper, {X: margin + 4, Y: margin + 4}: terrain.Sea, s.place(s.Points[0]): markerColour} {
		if got := color.NRGBAModel.Convert(picture.At(int(at.X*pixelRatio), int(at.Y*pixelRatio))); got != want {
			t.Errorf("at %v: got %v, want %v", at, got, want)
		}
	}
}

func TestPNGReportsNamesThatItsFontsLack(t *testing.T) {
	t.Parallel()
	s := sheetOf(t, graphtest.Parse("https://example.org/; 地図"))
	if replaced, err := writePNG(io.Discard, s.Map, s.land, func() *systemFonts { return nil }); !replaced || err != nil {
		t.Error(replaced, err)
	}
}

func TestSVGKeepsHostileTitlesAsText(t *testing.T) {
	t.Parallel()
	s := sheetOf(t, graphtest.Hostile())
	var file bytes.Buffer
	if err := SVG(&file, s.Map, s.land); err != nil {
		t.Fatal(err)
	}
	var words []string
	for decoder := xml.NewDecoder(&file); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			words = append(words, string(token))
		case xml.StartElement:
			if !slices.Contains(strings.Fields("svg title style path clipPath use image text"), token.Name.Local) {
				t.Errorf("the drawing has a <%s>", token.Name.Local)
			}
		}
	}
	for _, want := range []string{s.Title, "<img src=x onerror=alert(4)>"} {
		if !slices.Contains(words, want) {
			t.Errorf("%q is not written", want)
		}
	}
}

func TestPublicAddress(t *testing.T) {
	for address, want := range map[string]string{
		"https://example.org/docs/": "https://example.org/docs/", "ftp://me:secret@example.org/": "ftp://example.org/",
		"file:///home/me/": "", "http://localhost:8000/": "", "http://127.0.0.1/": "", "http://[::1]:80/": "", "": "",
	} {
		if got := publicAddress(address); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

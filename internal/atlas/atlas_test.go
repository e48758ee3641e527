package atlas_test

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/page"
	"github.com/wend/wend/internal/atlas/picture"
	"github.com/wend/wend/internal/testkit/graphtest"
)

func newMap(t *testing.T, g *graph.Graph) *atlas.Map {
	t.Helper()
	m, err := atlas.New(t.Context(), g, atlas.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestShapesGetTheirTitlesAndRegions(t *testing.T) {
	shapes := graphtest.Shapes()
	for shape, want := range map[string][]string{
		"one page":  {"Alone", "Alone"},
		"two pages": {"Pair", "Pair"},
		"ten pages": {"Notes", "Notes"},
		"unlinked":  {"Page 0", "Unlinked pages"},
		"islands":   {"Apples", "Apples", "Boats", "Clocks"},
		"hosts":     {"Apples, Boats and Clocks", "Apples", "Boats", "Clocks"},
		"ftp":       {"example.org", "fonts", "music", "papers"},
	} {
		m := newMap(t, shapes[shape])
		got := []string{m.Title}
		for _, region := range m.Regions {
			got = append(got, region.Name.String())
		}
		slices.Sort(got[1:])
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", shape, got, want)
		}
	}
}

func TestAnEmptyGraphIsRefused(t *testing.T) {
	if _, err := atlas.New(t.Context(), &graph.Graph{}, atlas.Options{}); !errors.Is(err, atlas.ErrEmpty) {
		t.Errorf("got %v", err)
	}
}

func TestDistrictsAreOptional(t *testing.T) {
	g := graphtest.Site(7000)
	whole := newMap(t, g)
	bare, err := atlas.New(t.Context(), g, atlas.Options{NoDistricts: true})
	if err != nil {
		t.Fatal(err)
	}
	if len(whole.Districts) == 0 || len(bare.Districts) > 0 || !slices.Equal(whole.Regions, bare.Regions) {
		t.Errorf("%d and %d districts, or different regions", len(whole.Districts), len(bare.Districts))
	}
}

func TestPositionsComeFromLinksAlone(t *testing.T) {
	g := graphtest.Site(300)
	blank := &graph.Graph{Pages: slices.Repeat([]graph.Page{{URL: "x:"}}, 300), Links: g.Links}
	if a, b := newMap(t, g), newMap(t, blank); !slices.Equal(a.Points, b.Points) || !slices.Equal(a.RegionOf, b.RegionOf) {
		t.Error("URLs or titles changed the layout")
	}
}

func TestOutputIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	g := graphtest.Site(2500) // enough for every stage to split its work
	draw := func(cores int) []byte {
		runtime.GOMAXPROCS(cores)
		m := newMap(t, g)
		land, err := m.Terrain(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		err = page.Write(t.Context(), &out, page.Content{Map: m, Land: land})
		if err := errors.Join(err, m.WriteCSV(&out), picture.SVG(&out, m, land)); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	if !bytes.Equal(draw(1), draw(7)) {
		t.Error("the maps differ")
	}
}

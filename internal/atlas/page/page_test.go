package page

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/atlas/survey"
	"github.com/wend/wend/internal/testkit/graphtest"
)

func newContent(t *testing.T, g *graph.Graph, lists ...survey.List) Content {
	t.Helper()
	m, err := atlas.New(t.Context(), g, atlas.Options{})
	if err != nil {
		t.Fatal(err)
	}
	land, err := m.Terrain(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return Content{m, land, lists}
}

// save writes a page, which is split if its tiles have a size, and returns its path.
func save(t *testing.T, c Content, tileSize int) string {
	t.Helper()
	var page bytes.Buffer
	dir := t.TempDir()
	var err error
	if parts := filepath.Join(dir, "my #1 map_files"); tileSize == 0 {
		err = Write(t.Context(), &page, c)
	} else if err = os.Mkdir(parts, 0o700); err == nil {
		err = writeSplit(t.Context(), &page, c, parts, filepath.Base(parts), tileSize)
		if !IsPartsFolder(parts) {
			t.Error("the folder of parts is not known as one")
		}
	}
	file := filepath.Join(dir, "map.html")
	if err == nil {
		err = os.WriteFile(file, page.Bytes(), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestCrawledTextIsNotMarkup(t *testing.T) {
	file, err := os.ReadFile(save(t, newContent(t, graphtest.Hostile()), 0))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{"<script": 3, "<img": 1, "javascript:": 0, "&lt;script&gt;alert(1)&lt;/script&gt;{{data}}": 2, Signature: 1} {
		if got := bytes.Count(file, []byte(text)); got != want {
			t.Errorf("%s occurs %d times, want %d", text, got, want)
		}
	}
}

func TestTilesHoldEachPageOnceAndShowProblemsFromAfar(t *testing.T) {
	const size, obscure = 50, 1234
	problem := survey.List{Kinds: []survey.Kind{{Mark: survey.Mark{Label: "Broken"}, Items: []survey.Item{{Page: obscure}}}}}
	s := newSite(newContent(t, graphtest.Site(2000), problem), size)
	if ids := slices.Compact(slices.Sorted(slices.Values(s.pageOf))); len(ids) != 2000 || len(s.pageOf) != 2000 {
		t.Fatalf("the tiles hold %d pages, of which %d differ", len(s.pageOf), len(ids))
	}
	for _, tile := range s.tiles {
		square := plane.Rect{Min: plane.Point{X: tile.Box[0], Y: tile.Box[1]}, Max: plane.Point{X: tile.Box[2], Y: tile.Box[3]}}.Grow(0.01)
		if tile.Count > size || !square.Holds(plane.Bounds(plane.Pick(s.Points, s.pageOf[tile.First:][:tile.Count]))) {
			t.Errorf("the tile %v has too many pages, or some outside it", tile)
		}
	}
	if s.idOf[0] >= size || s.idOf[obscure] >= size {
		t.Errorf("the start has id %d and the broken page %d, and both should be in the first tile", s.idOf[0], s.idOf[obscure])
	}
}

func TestWords(t *testing.T) {
	for text, want := range map[string][]string{
		"java.util.ArrayList": {"java", "util", "arraylist"},
		"Caf%C3%A9 № 5":       {"cafe", "no", "5"},
		"ΟΔΟΣ οδός":           {"οδοσ", "οδοσ"},
		"東京 tower":            {"東", "京", "tower"},
		"100% \xff":           {"100"},
	} {
		if got := appendWords(nil, text); !slices.Equal(got, want) {
			t.Errorf("%q has the words %q, want %q", text, got, want)
		}
	}
}

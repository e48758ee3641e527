package page

import (
	"bytes"
	"slices"
	"testing"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/terrain"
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

func write(t *testing.T, m *atlas.Map) []byte {
	t.Helper()
	land, err := m.Terrain(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if kept, err := Write(&file, m, land); err != nil || kept != len(m.Pages) {
		t.Fatalf("kept %d of %d pages: %v", kept, len(m.Pages), err)
	}
	return file.Bytes()
}

func TestCrawledTextIsNotMarkup(t *testing.T) {
	file := write(t, newMap(t, graphtest.Hostile()))
	for text, want := range map[string]int{"<script": 3, "<img": 1, "javascript:": 0, "&lt;script&gt;alert(1)&lt;/script&gt;{{data}}": 2, Signature: 1} {
		if got := bytes.Count(file, []byte(text)); got != want {
			t.Errorf("%s occurs %d times, want %d", text, got, want)
		}
	}
}

func TestALargeSiteKeepsItsMostLinkedPages(t *testing.T) {
	g := graphtest.Parse("x:start; ; x:gone x:hub x:a x:b", "x:a; ; x:hub x:b", "x:b; ; x:hub", "x:hub; ; x:start")
	gone, _ := graph.Find(g.Pages, "x:gone")
	g.Pages[gone].State, g.Pages[gone].Reason = "broken", "404"
	m := newMap(t, g)
	if got := len(mostImportant(m, 100, 5)); got != 2 {
		t.Errorf("a limit of five links keeps %d pages, want 2", got)
	}
	site := describe(m, &terrain.Terrain{}, mostImportant(m, 3, 100))
	var urls []string
	for _, k := range site.Ranked {
		urls = append(urls, site.Pages[k].URL)
	}
	if !slices.Equal(urls, []string{"x:start", "x:hub", "x:b"}) || site.Omitted == "" {
		t.Fatalf("kept %q, with the notice %q", urls, site.Omitted)
	}
	start := site.Pages[site.Ranked[0]]
	if start.LinksOut != 4 || !slices.Equal(start.Steps, []int32{0, 1}) || !slices.Equal(start.Faults, [][2]string{{"x:gone", "404"}}) {
		t.Errorf("the start is %+v", start)
	}
}

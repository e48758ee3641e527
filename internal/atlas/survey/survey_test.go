package survey

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/testkit/storetest"
)

func load(t *testing.T, db store.Reader) *graph.Graph {
	g, err := graph.Load(t.Context(), db)
	storetest.Equal(t, "error", err, nil)
	return g
}

// describeItems gives each item as its kind, its URL, its place and those of its sources.
func describeItems(g *graph.Graph, list List) (lines []string) {
	name := func(page int32) string {
		if page == Nowhere {
			return "nowhere"
		}
		return g.Pages[page].URL
	}
	for _, kind := range list.Kinds {
		for _, item := range kind.Items {
			line := fmt.Sprintf("%s %s at %s", kind.Name, item.URL, name(item.Page))
			for _, source := range item.Sources {
				line += " from " + name(source.Page)
			}
			lines = append(lines, strings.ReplaceAll(line, storetest.Origin, ""))
		}
	}
	return lines
}

func TestProblemsArePlacedThroughRedirects(t *testing.T) {
	db := storetest.Site(t, "home : a old lost", "a : gone", "old : >gone", "gone broken", "lost soft-404")
	g := load(t, db)
	list, err := Problems(t.Context(), db, g, t.TempDir())
	storetest.Equal(t, "error", err, nil)
	storetest.Equal(t, "items", describeItems(g, list), []string{"broken gone at gone from a", "broken old at gone from home", "warning lost at nowhere from home"})
}

func TestChangesKeepTheOldGeography(t *testing.T) {
	var common []string
	for k := range 30 {
		common = append(common, fmt.Sprintf("p%d : p%d p%d", k, (k+1)%30, k/10*10))
	}
	older := storetest.Site(t, slices.Concat([]string{"home : p0 p10 p20 dropped"}, common, []string{"dropped : p5"})...)
	newer := storetest.Site(t, slices.Concat([]string{"home : p0 p10 p20 fresh"}, common, []string{"fresh : p25"})...)
	before, err := atlas.New(t.Context(), load(t, older), atlas.Options{})
	storetest.Equal(t, "error", err, nil)
	g := load(t, newer)
	c, err := Compare(t.Context(), older, newer, g)
	storetest.Equal(t, "error", err, nil)
	m, err := c.Map(t.Context(), atlas.Options{})
	storetest.Equal(t, "error", err, nil)

	storetest.Equal(t, "changes", describeItems(m.Graph, c.Changes()), []string{"added fresh at fresh", "removed dropped at dropped"})
	storetest.Equal(t, "pages and links", [2]int{m.Size(), m.Links.Count()}, [2]int{len(g.Pages), g.Links.Count()})
	for page, p := range before.Pages {
		if moved := m.Points[find(m.Graph, p.URL)].Sub(before.Points[page]).Length(); moved > 2 {
			t.Errorf("%s has moved by %.1f", p.URL, moved)
		}
		for other, q := range before.Pages {
			if together := m.RegionOf[find(m.Graph, p.URL)] == m.RegionOf[find(m.Graph, q.URL)]; together != (before.RegionOf[page] == before.RegionOf[other]) {
				t.Fatalf("the border between %s and %s has changed", p.URL, q.URL)
			}
		}
	}
}

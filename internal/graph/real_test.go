package graph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/testkit/storetest"
)

// foldedEdges lists the edges that count in a storetest.Site, each as "SOURCE>TARGET".
func foldedEdges(t *testing.T, lines ...string) string {
	t.Helper()
	db := storetest.Site(t, lines...)
	var f Folding
	names := map[store.ID]string{}
	for p, err := range db.Pages(t.Context()) {
		storetest.Equal(t, "error", err, nil)
		f.Add(&p)
		names[p.ID] = strings.TrimPrefix(p.URL, storetest.Origin)
	}
	storetest.Equal(t, "error", f.Resolve(t.Context(), db), nil)
	var list []string
	for edges, err := range f.Edges(t.Context(), db) {
		storetest.Equal(t, "error", err, nil)
		for _, e := range edges.Targets {
			list = append(list, names[edges.Source]+">"+names[e.Target])
		}
	}
	slices.Sort(list)
	return strings.Join(list, " ")
}

func TestFolding(t *testing.T) {
	for name, c := range map[string]struct{ site, want string }{
		"no classes":            {"a : a r ^b; r : >b; b : ^a", "a>a a>b a>r b>a r>b"},
		"variants count once":   {"a : b b1 a1; b; b1 variant=b : x; a1 variant=a : b; x broken", "a>b"},
		"through redirects":     {"a : r; r : >b1; b1 duplicate=b; b", "a>b"},
		"what stands for none":  {"a : f p x r t; f feed : b; r : >p; p pruned; x action; t broken dead-tool=t; b", ""},
		"a tool's own page":     {"a : t1 t2; t1 broken; t2 pruned dead-tool=t1", ""},
		"a paged archive":       {"a : l b; l : l2; l2 nothing-new=l : b c gone i; b; c; gone broken; i image", "a>b a>l l>c"},
		"a real page, no links": {"a : l2; l; l2 nothing-new=l : c; c", "a>l l>c"},
		"an unfolded start":     {"a noindex : b; b : a", "a>b b>a"},
		"a folded start":        {"a duplicate=home : b; home : b; b : a", "b>home home>b"},
		"soft 404s are kept":    {"a : s r; s soft-404 : a; r redirects-to-the-front-page : >a", "a>r a>s"},
		"a trail is no way in":  {"a session : l2 c; l2 session nothing-new=a : b; b session; c session : ^b", "a>b a>c"},
		"only a menu leads in":  {"a session : b c; b session : ^d; c session; d session", "a>b a>c b>d"},
		"the start's template":  {"a session : b c ^d; b session : d; c session : ^d; d session; e session", "a>b a>c a>d b>d c>d"},
	} {
		storetest.Equal(t, name, foldedEdges(t, strings.Split(c.site, "; ")...), c.want)
	}
}

func TestTrailsDoNotDependOnTheOrder(t *testing.T) {
	const trailLength = 10
	for _, size := range []int{6, 15, 80} {
		// site returns a hub and its pages, all of which have the first in their menu.
		site := func(order []int, fact string, length int) []string {
			lines := []string{"hub " + fact + " :"}
			var trail []string
			for n, page := range order {
				lines[0] += fmt.Sprint(" p", n)
				trail = append(trail, fmt.Sprint("^p", page))
				lines = append(lines, fmt.Sprintf("p%d %s : ^hub ^p0 p%d %s",
					page, fact, (page+1)%size, strings.Join(trail[max(0, len(trail)-length):], " ")))
			}
			lines[0] += " ^p0"
			return lines
		}
		random := rand.New(rand.NewPCG(1, 2))
		want := foldedEdges(t, site(random.Perm(size), "session", 0)...)
		storetest.Equal(t, "links to the hub", strings.Count(want, ">hub"), size)
		storetest.Equal(t, "links to the menu's page", strings.Count(want+" ", ">p0 "), size)
		for range 3 {
			storetest.Equal(t, "edges", foldedEdges(t, site(random.Perm(size), "session", trailLength)...), want)
		}
		if plain := foldedEdges(t, site(random.Perm(size), "", trailLength)...); len(plain) <= len(want) {
			t.Errorf("links were dropped without a session: %s", plain)
		}
	}
}

package naming

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/testkit/graphtest"
	"github.com/wend/wend/weburl"
)

const site = "https://example.org/"

func namerOf(g *graph.Graph) *Namer { return New(g, g.Links.Reverse()) }

// groupsOf returns a group for each part of a URL, with the pages that have it.
func groupsOf(g *graph.Graph, parts ...string) [][]int32 {
	groups := make([][]int32, len(parts))
	for k, part := range parts {
		for page, p := range g.Pages {
			if strings.Contains(p.URL, part) {
				groups[k] = append(groups[k], int32(page))
			}
		}
	}
	return groups
}

func expectNames(t *testing.T, g *graph.Graph, parts []string, want ...string) {
	t.Helper()
	var got []string
	for _, name := range namerOf(g).Regions(groupsOf(g, parts...)) {
		got = append(got, name.String())
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// numbered returns a line for each of some pages, with their number in place of #.
func numbered(count int, line string) (lines []string) {
	for k := range count {
		lines = append(lines, strings.ReplaceAll(line, "#", fmt.Sprint(k)))
	}
	return lines
}

func TestAFolderIsNamedAfterItsIndex(t *testing.T) {
	g := graphtest.Parse(slices.Concat([]string{site + "; Home; " + site + "a/ " + site + "b/ " + site + "tools/"},
		graphtest.Section(site+"a/", "Apples", 9), graphtest.Section(site+"b/", "Boats", 9), graphtest.Section(site+"tools/", "Overview", 9))...)
	expectNames(t, g, []string{"/a/", "/b/", "/tools/"}, "Apples", "Boats", "tools")
}

func TestAFlatSiteIsNamedAfterItsChapters(t *testing.T) {
	g := graphtest.Parse(slices.Concat([]string{site + "; Manual; " + site + "x- " + site + "y-"},
		graphtest.Section(site+"x-", "Chapter 1. Apples", 9, site), graphtest.Section(site+"y-", "Appendix B. Boats", 9, site))...)
	expectNames(t, g, []string{"/x-", "/y-"}, "Apples", "Boats")
}

func TestAFolderWithoutAnIndexIsNamedAfterItsContents(t *testing.T) {
	const contents, sidebar = site + "v/toc", site + "v/toc " + site + "v/0 " + site + "v/1"
	g := graphtest.Parse(slices.Concat([]string{site + "; Home; " + contents, contents + "; Video; " + strings.Join(numbered(9, site+"v/#"), " ")},
		numbered(9, site+"v/#; No. #; "+sidebar))...)
	expectNames(t, g, []string{"/v/"}, "Video")
}

func TestFoldersWithOneTitleAreToldApart(t *testing.T) {
	g := graphtest.Parse(slices.Concat([]string{site + "; Home"},
		graphtest.Section(site+"admin/power/", "Power", 9), graphtest.Section(site+"devel/power/", "Power", 9))...)
	expectNames(t, g, []string{"/admin/", "/devel/"}, "Power", "devel/power")
}

func TestPagesWithoutAHeadAreNamedAfterAWord(t *testing.T) {
	g := graphtest.Parse(slices.Concat([]string{site + "; Home"},
		numbered(9, site+"x#; Trigger no. #; "+site), numbered(9, site+"y#; On a # Cursor; "+site))...)
	expectNames(t, g, []string{"/x", "/y"}, "Trigger", "Cursor")
}

func TestHostsAndUntitledFolders(t *testing.T) {
	shapes := graphtest.Shapes()
	expectNames(t, shapes["hosts"], []string{"//a.", "//b.", "//c."}, "Apples", "Boats", "Clocks")
	expectNames(t, shapes["ftp"], []string{"/fonts/", "/music/"}, "fonts", "music")
	if got := namerOf(shapes["hosts"]).Site; got != "Apples, Boats and Clocks" {
		t.Errorf("three hosts are called %q", got)
	}
	if got := namerOf(shapes["ftp"]).Site; got != "example.org" {
		t.Errorf("an FTP site is called %q", got)
	}
}

func TestMissingPagesAreCalledBroken(t *testing.T) {
	g := graphtest.Parse(site + "; Home; " + strings.Join(numbered(9, site+"old/#"), " "))
	for page := 1; page < len(g.Pages); page++ {
		g.Pages[page].State = "broken"
	}
	expectNames(t, g, []string{"/old/"}, "old (broken)")
	n, groups := namerOf(g), groupsOf(g, "/old/")
	if district := n.Districts(groups, n.Regions(groups))[0]; district.Main == "old" {
		t.Error("a district repeats its region's name")
	}
}

func TestNoTwoRegionsShareAName(t *testing.T) {
	g := graphtest.Parse(numbered(6, site+"#/same; Same")...)
	seen := map[string]bool{"": true}
	for _, name := range namerOf(g).Regions([][]int32{{0}, {1}, {2}, {3}, {4}, {5}}) {
		if seen[name.String()] {
			t.Errorf("%q is empty or repeated", name)
		}
		seen[name.String()] = true
	}
}

func TestLabelsLeaveOutWhatTitlesShare(t *testing.T) {
	for _, c := range []struct {
		site           string
		titles, labels []string
	}{
		{"Py 3 docs", []string{"Intro — Py 3 docs", "os — Operating system — Py 3 docs", "4.2. Loops — Py 3 docs"}, []string{"Intro", "os", "Loops"}},
		{"JDK 17", []string{"Overview (JDK 17)", "List (JDK 17)", "Map (JDK 17)"}, []string{"Overview", "List", "Map"}},
		{"Shop", []string{"Shop: Front", "Shop: Hats", "Shop: Caps"}, []string{"Front", "Hats", "Caps"}},
		{"Acme", []string{"Acme", "Acme", "Acme"}, []string{"Acme", "p1", "p2"}},
		{"Acme", []string{"Welcome to Acme", "Index of /x", " a\n\tb\x00 "}, []string{"Welcome to Acme", "p1", "a b"}},
	} {
		var lines []string
		for k, title := range c.titles {
			lines = append(lines, fmt.Sprintf("%sp%d.html; %s", site, k, title))
		}
		if n := namerOf(graphtest.Parse(lines...)); n.Site != c.site || !slices.Equal(n.Labels, c.labels) {
			t.Errorf("%q gave %q and %q, want %q and %q", c.titles, n.Site, n.Labels, c.site, c.labels)
		}
	}
}

func TestSeparatorLength(t *testing.T) {
	for s, want := range map[string]int{": a": 2, " (a": 2, " - a": 3, " :: a": 4, " — a": 5, " -a": 0, "  a": 0, ":a": 0, " ": 0, " |": 0, "a - ": 0} {
		if got := separatorLength(s); got != want {
			t.Errorf("%q: got %d, want %d", s, got, want)
		}
	}
}

func TestTail(t *testing.T) {
	for url, want := range map[string]string{
		site: "example.org", site + "a/b.html": "b", site + "a/index.php": "a", site + "a/b.pdf": "b.pdf", site + "caf%C3%A9/": "café",
		site + "a?p=2": "a?p=2", "ftp://me@example.org/": "example.org", "gopher://example.org/1/phlog": "phlog", "news:comp.lang.go": "comp.lang.go",
	} {
		if got := Tail(url); got != want {
			t.Errorf("Tail(%q) = %q, want %q", url, got, want)
		}
	}
}

func FuzzNames(f *testing.F) {
	f.Add(site+"a/b", "A — B", site+"a/", "Chapter 1. (x): y")
	f.Add("gopher://h/1", "\xff\x00", "x:", strings.Repeat("é - ", 20))
	f.Fuzz(func(t *testing.T, url1, title1, url2, title2 string) {
		g := new(graph.Graph)
		for _, targets := range [][]int32{{1}, {0, 2}, {}} {
			g.Links.Append(targets)
		}
		for k, address := range []string{url1, url2, site} {
			u, err := weburl.Parse(address)
			if err != nil {
				return
			}
			g.Pages = append(g.Pages, graph.Page{URL: u.String(), Title: []string{title1, title2}[k%2], State: "ok", Start: k == 0})
		}
		slices.SortFunc(g.Pages, func(a, b graph.Page) int { return strings.Compare(a.URL, b.URL) })
		n := namerOf(g)
		texts := append(slices.Clone(n.Labels), n.Site)
		for _, name := range n.Regions(groupsOf(g, "")) {
			texts = append(texts, name.Lines()...)
		}
		for _, text := range texts {
			if text == "" || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
				t.Errorf("%q is no name", text)
			}
		}
	})
}

package report

import (
	"context"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/testkit/storetest"
)

func wiki(t *testing.T) store.Reader {
	return storetest.Site(t, "a : b b1 r lost ^edit", "b : a c", "c says-noindex : a", "b1 variant=b : c", "r : >b1", "lost soft-404 : c", "edit pruned")
}

func TestTopFoldsMachinery(t *testing.T) {
	got, want := answer[rankRow](t, wiki(t), Report.Top), answer[rankRow](t, storetest.Site(t, "a : b", "b : a c", "c : a"), Report.Top)
	for i := range min(len(got), len(want)) {
		if math.Abs(got[i].Score-want[i].Score) < 1e-5 {
			got[i].Score = want[i].Score
		}
	}
	storetest.Equal(t, "ranks", got, want)
}

func TestSitemapListsRealPages(t *testing.T) {
	listed := func(db store.Reader) []string {
		var out strings.Builder
		_, err := Sitemap{}.Write(t.Context(), &out, db)
		storetest.Equal(t, "error", err, nil)
		return regexp.MustCompile(`http://h/\w+`).FindAllString(out.String(), -1)
	}
	want := []string{"http://h/a", "http://h/b"}
	storetest.Equal(t, "a wiki", listed(wiki(t)), want)
	storetest.Equal(t, "a staging site", listed(storetest.Site(t, "a says-noindex : b b1", "b says-noindex", "b1 variant=b")), want)
}

func TestSummaryCountsMachinery(t *testing.T) {
	for asJSON, want := range map[bool]string{
		false: "Pages    3 real; machinery: soft 404 (1), variant (1)\n", true: `"real_pages":3,"machinery":{"soft 404":1,"variant":1}`,
	} {
		var with, without strings.Builder
		storetest.Equal(t, "error", Report{DB: wiki(t), Out: &with, JSON: asJSON}.Summary(t.Context()), nil)
		storetest.Equal(t, "error", Report{DB: storetest.Site(t, "a"), Out: &without, JSON: asJSON}.Summary(t.Context()), nil)
		if !strings.Contains(with.String(), want) || strings.Contains(without.String(), "real") {
			t.Errorf("with machinery:\n%s\nwithout:\n%s", &with, &without)
		}
	}
}

// changes compares two lists of pages, and returns each change as "CHANGE URL".
func changes(t *testing.T, older, newer []store.Page) (list []string) {
	t.Helper()
	byURL := func(pages []store.Page) iter.Seq2[store.Page, error] {
		slices.SortFunc(pages, func(a, b store.Page) int { return strings.Compare(a.URL, b.URL) })
		return func(yield func(store.Page, error) bool) {
			for i := 0; i < len(pages) && yield(pages[i], nil); {
				i++
			}
		}
	}
	diff := func(r Report, _ context.Context) (int, error) { return r.Diff(byURL(older), byURL(newer)) }
	for _, row := range answer[Change](t, nil, diff) {
		list = append(list, strings.Join(row.cells(), " "))
	}
	return list
}

func TestDiffOfLiveSites(t *testing.T) {
	type pages = []store.Page
	page := func(url string, class store.Class, hash, digest uint64) store.Page {
		return store.Page{URL: url, State: store.OK, Class: class, Hash: hash, Facts: store.Facts{Digest: digest}}
	}
	file := func(url string) store.Page { return store.Page{URL: url, State: store.OK, Size: 42} }
	left := func(url string, cause store.Cause) store.Page {
		return store.Page{URL: url, State: store.Skipped, Cause: cause}
	}
	for name, c := range map[string]struct {
		older, newer pages
		want         string
	}{
		"a clock":      {pages{page("a", 0, 1, 7)}, pages{page("a", 0, 2, 7)}, ""},
		"an edit":      {pages{page("a", 0, 1, 7)}, pages{page("a", 0, 2, 8)}, "changed a"},
		"one digest":   {pages{page("a", 0, 1, 0)}, pages{page("a", 0, 2, 7)}, "changed a"},
		"a local file": {pages{page("file:///a", 0, 1, 7)}, pages{page("file:///a", 0, 2, 7)}, "changed file:///a"},
		"machinery": {
			pages{page("a", store.Variant, 1, 1), page("b", store.Feed, 1, 1), left("c", store.Action)},
			pages{page("a", store.Variant, 2, 2), left("d", store.Pruned), {URL: "e", State: store.Broken, Class: store.DeadTool}}, "",
		},
		"another copy is the real one": {pages{page("a", store.Duplicate, 1, 7)}, pages{page("a", 0, 1, 7)}, ""},
		"a page is deleted":            {pages{page("a", 0, 1, 1)}, pages{page("a", store.Soft404, 2, 2)}, "broken a (soft 404)"},
		"a page is written":            {pages{page("a", store.Soft404, 1, 1)}, pages{page("a", 0, 2, 2)}, "fixed a"},
		"timestamps": {
			pages{file("t?id=a&1712345678"), file("t?id=b&1712345678"), file("t?id=c"), file("u?1712345678")},
			pages{file("t?id=a&1712349999"), file("t?id=d&1712349999"), file("v?1712349999")},
			"removed t?id=b&1712345678, removed t?id=c, added t?id=d&1712349999, removed u?1712345678, added v?1712349999",
		},
		"tokens come first": {
			pages{file("t?k=00ab12cd34&id=a"), file("t?k=00ab12cd34&id=b")},
			pages{file("t?k=ffab12cd34&id=a"), left("t?k=ffab12cd34&id=b", store.Pruned)}, "",
		},
		"pages with long numbers": {
			pages{page("p?id=1712345678", 0, 1, 1)}, pages{page("p?id=1712349999", 0, 2, 2)}, "removed p?id=1712345678, added p?id=1712349999",
		},
		"short numbers": {pages{file("i?id=12")}, pages{file("i?id=13")}, "removed i?id=12, added i?id=13"},
	} {
		storetest.Equal(t, name, strings.Join(changes(t, c.older, c.newer), ", "), c.want)
	}
}

func TestDiffHoldsOnlySoManyChanges(t *testing.T) {
	var older, newer []store.Page
	for n := range mostHeld + 10 {
		older = append(older, store.Page{URL: fmt.Sprintf("t?id=%06d&1712345678", n)})
		newer = append(newer, store.Page{URL: fmt.Sprintf("t?id=%06d&1712349999", n)})
	}
	storetest.Equal(t, "twins side by side", len(changes(t, older, newer)), 0)
	storetest.Equal(t, "no twins", len(changes(t, older, nil)), len(older))
}

func TestIsStamp(t *testing.T) {
	for value, want := range map[string]bool{
		"1712345678": true, "1712345678123": true, "9f8e7d6c5b": true, "aB3-xY7_kLm9QrStUv": true, "2024-05-01T10%3A00%3A00": true,
		"": false, "20240501": false, "my-title-of-2024": false, "birds:e12": false, "%E4%B8%AD%E6%96%87%E9%A1%B5%E9%9D%A2": false,
	} {
		storetest.Equal(t, value, isStamp(value), want)
	}
}

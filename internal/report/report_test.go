package report

import (
	"context"
	"encoding/json"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/testkit/storetest"
)

// storedGraph stores a crawl of the pages "h/NAME", starting at "h/a". In a
// page's links, "~" marks an embed and ">" a redirect.
func storedGraph(t *testing.T, links map[string]string) store.Reader {
	t.Helper()
	w := storetest.Join(t, filepath.Join(t.TempDir(), "site.db"), storetest.Unlimited)
	w.Start("h/a")
	var listed []store.Target
	for _, name := range slices.Sorted(maps.Keys(links)) {
		listed = append(listed, store.Target{URL: "h/" + name, Host: "h", Role: store.Listed})
	}
	w.Apply(store.Batch{Seeds: listed})
	w.AskAll()
	for name, targets := range links {
		result := w.Fetched("h/" + name)
		for i, target := range strings.Fields(targets) {
			kind := map[byte]store.Kind{'~': store.KindEmbed, '>': store.KindRedirect}[target[0]]
			occurrences := store.AppendOccurrence([]byte{'['}, &store.Link{Kind: kind, Line: i + 1, Column: 1})
			result.Targets = append(result.Targets,
				store.Target{URL: "h/" + strings.TrimLeft(target, "~>"), Host: "h", Kinds: 1 << kind, Occurrences: append(occurrences, ']')})
			result.Links++
		}
		w.Record(result)
	}
	return w
}

// answer returns a topic's rows.
func answer[Row any](t *testing.T, db store.Reader, topic func(Report, context.Context) (int, error)) []Row {
	t.Helper()
	var out strings.Builder
	n, err := topic(Report{DB: db, Out: &out, JSON: true}, t.Context())
	if err != nil || n != strings.Count(out.String(), "\n") {
		t.Fatalf("%d rows, %v: %s", n, err, &out)
	}
	rows := make([]Row, n)
	for i, line := range slices.Collect(strings.Lines(out.String())) {
		if err := json.Unmarshal([]byte(line), &rows[i]); err != nil {
			t.Fatal(err)
		}
	}
	return rows
}

func TestTop(t *testing.T) {
	db := storedGraph(t, map[string]string{"a": "a b c ~style", "b": "c ~style", "c": "a d", "d": "", "e": ">c", "style": ""})
	// From networkx.pagerank with a tolerance of 1e-12, on the anchors and the redirect.
	want := []rankRow{
		{1, "h/c", 0.3260777, 3, ""}, {2, "h/a", 0.2008611, 1, ""}, {3, "h/d", 0.2008611, 1, ""}, {4, "h/b", 0.1476440, 1, ""}, {5, "h/e", 0.0622780, 0, ""},
	}
	got := answer[rankRow](t, db, Report.Top)
	for i := range min(len(got), len(want)) {
		if math.Abs(got[i].Score-want[i].Score) < 1e-6 {
			got[i].Score = want[i].Score
		}
	}
	storetest.Equal(t, "ranks", got, want)
}

func TestPath(t *testing.T) {
	db := storedGraph(t, map[string]string{"a": "b c ~f", "b": "d", "c": ">e", "d": "e", "e": "a f", "f": "~g", "g": ""})
	for ends, want := range map[string]string{
		"ae": "a c e", "af": "a c e f", "ag": "a f g", "db": "d e a b", "aa": "a", "ga": "",
	} {
		var got []string
		for _, step := range answer[stepRow](t, db, func(r Report, ctx context.Context) (int, error) {
			from, _ := db.Page(ctx, "h/"+ends[:1])
			to, _ := db.Page(ctx, "h/"+ends[1:])
			return r.Path(ctx, from, to)
		}) {
			got = append(got, strings.TrimPrefix(step.URL, "h/"))
		}
		storetest.Equal(t, ends, strings.Join(got, " "), want)
	}
}

func TestOrphansThatLinkToEachOther(t *testing.T) {
	db := storedGraph(t, map[string]string{"a": "~b", "b": "", "c": "a d", "d": "c", "e": "e"})
	storetest.Equal(t, "orphans", answer[orphanRow](t, db, Report.Orphans),
		[]orphanRow{{"h/c", "folder", "ok", 1, ""}, {"h/d", "folder", "ok", 1, ""}, {"h/e", "folder", "ok", 0, ""}})
}

func TestRedirects(t *testing.T) {
	db := storedGraph(t, map[string]string{
		"a": "", "b": ">a", "c": ">b", "d": ">b", // two chains that meet
		"e": ">f", "f": ">e", // a loop
		"g": ">h", "h": ">g", "i": ">h", // a way into a loop
		"j": ">j", // a page that reloads itself
	})
	var got []string
	for _, row := range answer[redirectRow](t, db, Report.Redirects) {
		got = append(got, strings.NewReplacer("h/", "", "-refresh-", "").Replace(strings.Join(row.cells(), " ")))
	}
	storetest.Equal(t, "chains", got, []string{"2 ok c > b > a", "2 ok d > b > a", "3 loop i > h > g > h", "2 loop e > f > e"})
}

func TestChange(t *testing.T) {
	ok := func(hash uint64, size int64) store.Page { return store.Page{State: store.OK, Hash: hash, Size: size} }
	to := func(url string) store.Page { return store.Page{State: store.Redirect, Redirect: url} }
	broken, busy := store.Page{State: store.Broken}, store.Page{State: store.Unverified}
	for _, c := range []struct {
		was, is store.Page
		want    string
	}{
		{ok(1, 5), ok(1, 5), ""}, {ok(1, 5), ok(2, 5), "changed"}, {ok(0, 5), ok(0, 6), "changed"}, {ok(1, 5), ok(0, -1), ""},
		{ok(1, 5), to("a"), "moved"}, {to("a"), to("b"), "moved"}, {to("a"), to("a"), ""}, {to("a"), ok(1, 5), "changed"},
		{busy, broken, "broken"}, {broken, broken, ""}, {broken, to("a"), "fixed"}, {broken, busy, ""}, {ok(1, 5), busy, ""},
	} {
		if got := change(&c.was, &c.is); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestDiffAtBothEnds(t *testing.T) {
	inner, outer := storedGraph(t, map[string]string{"a": "", "c": ""}), storedGraph(t, map[string]string{"0": "", "a": "", "d": "", "e": ""})
	diff := func(older, newer store.Reader) []Change {
		return answer[Change](t, nil, func(r Report, ctx context.Context) (int, error) { return r.Diff(older.Pages(ctx), newer.Pages(ctx)) })
	}
	rows := func(outer, inner string) []Change {
		return []Change{{URL: "h/0", Change: outer}, {URL: "h/c", Change: inner}, {URL: "h/d", Change: outer}, {URL: "h/e", Change: outer}}
	}
	storetest.Equal(t, "growing", diff(inner, outer), rows("added", "removed"))
	storetest.Equal(t, "shrinking", diff(outer, inner), rows("removed", "added"))
}

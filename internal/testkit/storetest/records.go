package storetest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
)

func testBegin(t *testing.T, name string) {
	ctx := t.Context()
	db, err := engine.OpenWriter(ctx, name)
	must(t, err)
	defer db.Close()
	plan, refusal := store.Plan{Settings: `{"b": 1, "a": "é"}`, DepthFirst: true, MaxPages: 1 << 40, MaxDepth: 3}, errors.New("no")
	begin := func(want store.Plan, answer error) {
		t.Helper()
		err := db.Begin(ctx, func(stored store.Plan, others bool) (store.Plan, error) {
			Equal(t, "stored plan", stored, want)
			Equal(t, "others", others, false)
			return plan, answer
		})
		if !errors.Is(err, answer) {
			t.Fatalf("Begin: %v, want %v", err, answer)
		}
	}
	begin(store.Plan{}, refusal)
	_, err = db.Info(ctx)
	Equal(t, "Info finds no crawl", errors.Is(err, store.ErrNoCrawl), true)
	_, err = engine.OpenReader(ctx, name)
	Equal(t, "a reader finds no crawl", errors.Is(err, store.ErrNoCrawl), true)

	begin(store.Plan{}, nil)
	must(t, db.End(ctx))
	begin(plan, nil)
	info, err := db.Info(ctx)
	must(t, err)
	Equal(t, "plan", info.Plan, plan)
	Equal(t, "started lately", time.Since(info.Started).Abs() < time.Minute, true)
}

func described(p store.Page) store.Page {
	p.MediaType, p.Size, p.Title, p.Hash = "text/html", 1<<33, "Café ☕", 1<<63+5
	p.ETag, p.LastModified, p.Traits = `"v1"`, "yesterday", store.Followed|store.HasAnchors|store.Doubtful
	p.Facts = store.Facts{Canonical: "a/real", Language: "cy", Fingerprint: 1<<63 + 6, Digest: 7, Translations: "cy\ta/\nen\ta/en\n"}
	return p
}

func testOutcome(t *testing.T, name string) {
	w := Join(t, name, Unlimited)
	w.Apply(store.Batch{Seeds: []store.Target{
		{URL: "a/", Spelling: "a/%2e", Host: "a", Role: store.Start},
		{URL: "a/listed", Host: "a", Role: store.Listed},
	}})
	id := w.page("a/").ID
	Equal(t, "start", w.page("a/"), store.Page{ID: id, URL: "a/", Spelling: "a/%2e", Host: "a", Role: store.Start, Size: -1})
	Equal(t, "depth of another seed", w.page("a/listed").Depth, store.Unlinked)

	blocked, moved := w.Fetched("a/listed"), w.Fetched("a/", "a/new")
	blocked.Page.State, blocked.Page.FetchedAt = store.Blocked, time.Time{}
	moved.Page = described(moved.Page)
	moved.Page.CertificateEnd = 1 << 33
	moved.Page.State, moved.Page.Code, moved.Page.Reason, moved.Page.Redirect = store.Redirect, 301, "301 Moved", "a/new"
	w.finish(blocked, moved, w.Fetched("a/", "a/twice"))
	w.visit("a/", "a/late")

	want := moved.Page
	want.Seq, want.Spelling, want.Role = 1, "a/%2e", store.Start
	w = w.resume(Unlimited)
	got, err := w.PageByID(t.Context(), id)
	must(t, err)
	Equal(t, "outcome", got, want)
	Equal(t, "seq without a fetch", w.page("a/listed").Seq, 0)
	Equal(t, "depth after a redirect", w.page("a/new").Depth, 0)
	Equal(t, "pages", w.URLs(), "a/ a/listed a/new")
	w.visit("a/new")
	Equal(t, "next seq", w.page("a/new").Seq, 2)
	info := w.info()
	Equal(t, "states", info.States, [store.NumStates]int{store.OK: 1, store.Redirect: 1, store.Blocked: 1})
	Equal(t, "fetched and links", []int{info.Fetched, info.Links}, []int{2, 1})
}

// withLinks stores a page with every sort of link, and returns them in order.
func withLinks(w *Worker) []store.Link {
	links := []store.Link{
		{Kind: store.KindRedirect, Fragment: "top"},
		{Line: 1, Column: 5, Text: "\"one\"\\\n\x01 ☕", NoFollow: true},
		{Kind: store.KindEmbed, Line: 1, Column: 9, Written: "www.b"},
		{Kind: store.KindMeta, Line: 70000, Column: 2, Text: "x", Fragment: "a%20b"},
	}
	w.Start("a/")
	r := w.Fetched("a/")
	r.Page, r.Links, r.Anchors = described(r.Page), len(links), `["top","é"]`
	r.Targets = []store.Target{linked("b/", links[0], links[2]), linked("a/", links[1], links[3])}
	r.Targets[0].State, r.Targets[0].Reason = store.Skipped, "out of scope"
	w.finish(r)
	for i, url := range []string{"b/", "a/", "b/", "a/"} {
		links[i].Target = w.page(url).ID
	}
	return links
}

func testContent(t *testing.T, name string) {
	ctx, w := t.Context(), Join(t, name, Unlimited)
	links := withLinks(w)
	a, b := w.page("a/").ID, w.page("b/").ID
	want := []store.Content{{Source: a, Links: links, Anchors: []string{"top", "é"}}}
	Equal(t, "contents", all(t, w.Contents(ctx)), want)
	Equal(t, "chosen contents", all(t, w.Contents(ctx, b, a, a)), want)
	Equal(t, "contents of a page without any", len(all(t, w.Contents(ctx, b))), 0)
	Equal(t, "edges", all(t, w.Edges(ctx)), []store.Edges{{Source: a, Targets: []store.Edge{
		{Target: b, Kinds: 1<<store.KindRedirect | 1<<store.KindEmbed},
		{Target: a, Kinds: 1<<store.KindAnchor | 1<<store.KindMeta},
	}}})

	w.Apply(store.Batch{Requeue: []store.ID{a}})
	r := w.Fetched("a/")
	r.Anchors = `["only"]`
	w.finish(r)
	Equal(t, "edges after losing the links", len(all(t, w.Edges(ctx))), 0)
	Equal(t, "anchors alone", all(t, w.Contents(ctx))[0].Anchors, []string{"only"})
	w.Apply(store.Batch{Requeue: []store.ID{a}})
	w.visit("a/")
	Equal(t, "contents after losing all", len(all(t, w.Contents(ctx))), 0)
}

func testKeepContent(t *testing.T, name string) {
	w := Join(t, name, Unlimited)
	links := withLinks(w)
	want := w.page("a/")
	must(t, w.Refresh(t.Context()))
	entry := w.AskAll().Queues[0].Entries[0]
	Equal(t, "validators", []string{entry.ETag, entry.LastModified}, []string{want.ETag, want.LastModified})
	r := w.Fetched("a/")
	r.KeepContent, r.Page.Code = true, 304
	w.finish(r)
	want.Code = 304
	Equal(t, "page", w.page("a/"), want)
	Equal(t, "links", all(t, w.Contents(t.Context()))[0].Links, links)
	Equal(t, "link count", w.info().Links, len(links))
}

func testKnownTargets(t *testing.T, name string) {
	w := Join(t, name, Unlimited)
	urls := []string{"b/skipped", "b/private", "b/bad", "a/robots", "a/declined", "a/done"}
	w.Start("a/", "a/2", "a/3")
	r := w.Fetched("a/", urls[3:]...)
	r.Targets = append(r.Targets, unfetched(urls[0], store.Skipped, "out of scope"),
		unfetched(urls[1], store.Blocked, "private"), unfetched(urls[2], store.Broken, "invalid"))
	w.finish(r)
	robots, declined := w.Fetched("a/robots"), w.Fetched("a/declined")
	robots.Page.State, declined.Page.State = store.Blocked, store.Skipped
	w.finish(robots, declined, w.Fetched("a/done"))

	// One batch both records a URL as skipped and revives it.
	first, second := w.Fetched("a/2"), w.Fetched("a/3", append(urls, "b/both")...)
	first.Targets = []store.Target{unfetched("b/both", store.Skipped, "nofollow"), unfetched("a/3", store.Skipped, "nofollow")}
	first.Targets[0].Role = store.Listed
	second.Targets[5].Role, second.Targets[5].Spelling = store.Sitemap, "a/DONE"
	second.Targets[6].Role = store.Sitemap
	w.finish(first, second)
	Equal(t, "revived", w.URLs(store.Pending), "a/declined b/both b/private b/skipped")
	Equal(t, "queue", queued(w.AskAll()), "b/skipped b/private a/declined b/both")
	p := w.page("b/both")
	Equal(t, "revived page", p, store.Page{ID: p.ID, URL: "b/both", Host: "b", Depth: 1, Size: -1, Role: store.Listed | store.Sitemap})
	Equal(t, "first spelling", w.page("a/done").Spelling, "")

	w.Start("a/done")
	p = w.page("a/done")
	Equal(t, "a page made a start", []any{p.State, p.Role, p.Depth}, []any{store.OK, store.Sitemap | store.Start, 0})
}

func testLongText(t *testing.T, name string) {
	random, long := rand.New(rand.NewPCG(1, 2)), "a/"
	for len(long) < 20_000 {
		long += fmt.Sprintf("%x", random.Uint64())
	}
	w := Join(t, name, Unlimited)
	w.Start(long)
	w.visit(long, long+"1", long+"2", long)
	w.Apply(store.Batch{Moves: []store.Move{{From: long, To: long + "1"}}})
	must(t, w.Refresh(t.Context()))
	if w.URLs() != long+" "+long+"1 "+long+"2" {
		t.Error("long URLs do not come back whole")
	}
}

func testRequeueAndRulings(t *testing.T, name string) {
	w := Join(t, name, Unlimited)
	withLinks(w)
	w.Start("a/later")
	want := w.page("a/")
	loop := store.Verdict{State: store.Broken, Cause: store.RedirectLoop, Reason: "loop"}
	w.Apply(store.Batch{Rulings: []store.Ruling{{ID: want.ID, Verdict: loop}, {ID: w.page("a/later").ID, Verdict: loop}}})
	want.Judge(loop)
	Equal(t, "after the ruling", w.page("a/"), want)

	w.Apply(store.Batch{Release: []string{"a"}})
	w.Apply(store.Batch{Requeue: []store.ID{want.ID, w.page("b/").ID}})
	want.Judge(store.Verdict{State: store.Pending})
	want.ETag, want.LastModified = "", ""
	Equal(t, "requeued", w.page("a/"), want)
	lease := w.AskAll()
	Equal(t, "queue", queued(lease), "a/ a/later")
	Equal(t, "queued", lease.Queued, 2)
	Equal(t, "fetched before", lease.Queues[0].Entries[0].Fetched, true)
	w.visit("a/")
	Equal(t, "seq and fetched", []int{w.page("a/").Seq, w.info().Fetched}, []int{1, 1})
}

func testPages(t *testing.T, name string) {
	ctx, w := t.Context(), Join(t, name, Unlimited)
	w.Start("a/b")
	r := w.Fetched("a/b", "a/é", "a/B", "a/_", "a/a")
	r.Targets = append(r.Targets, unfetched("a/z", store.Broken, "invalid"), unfetched("a/Z", store.Broken, "invalid"))
	w.finish(r)
	Equal(t, "all", w.URLs(), "a/B a/Z a/_ a/a a/b a/z a/é")
	Equal(t, "broken", w.URLs(store.Broken), "a/Z a/z")
	Equal(t, "ok or broken", w.URLs(store.OK, store.Broken), "a/Z a/b a/z")
	for p, err := range w.Pages(ctx) {
		must(t, err)
		Equal(t, "nested page", w.page(p.URL), p)
		Equal(t, "nested iteration", len(all(t, w.Pages(ctx))), 7)
		if p.URL == "a/_" {
			break
		}
	}
	for _, url := range []string{"a/missing", "a/\xff\x00"} {
		_, err := w.Page(ctx, url)
		Equal(t, "unknown URL", errors.Is(err, store.ErrNotFound), true)
	}
	_, err := w.PageByID(ctx, 1<<50)
	Equal(t, "unknown ID", errors.Is(err, store.ErrNotFound), true)
}

func testManyPages(t *testing.T, name string) {
	w := Join(t, name, Unlimited)
	var urls []string
	for i := range 2500 {
		urls = append(urls, fmt.Sprint("a/", i))
	}
	w.Start("a/")
	w.visit("a/", urls...)
	var results []store.Result
	for _, url := range urls[:300] {
		results = append(results, w.Fetched(url, "a/"))
	}
	w.finish(results...)
	slices.Sort(urls)
	Equal(t, "pages in order", w.URLs() == "a/ "+strings.Join(urls, " "), true)
	Equal(t, "contents", len(all(t, w.Contents(t.Context()))), 301)
	Equal(t, "last seq", w.page("a/299").Seq, 301)
}

func testSnapshot(t *testing.T, name string) {
	ctx, w := t.Context(), Join(t, name, Unlimited)
	w.Start("a/")
	r, err := engine.OpenReader(ctx, name)
	must(t, err)
	w.visit("a/", "a/1")
	Equal(t, "snapshot", urlsOf(t, r.Pages(ctx, store.Pending)), "a/")
	Equal(t, "edges in it", len(all(t, r.Edges(ctx))), 0)
	must(t, r.Close())
}

func testCancelledCommit(t *testing.T, name string) {
	w := Join(t, name, Unlimited)
	w.Start("a/")
	w.AskAll()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	// An engine may finish the commit or refuse it, but not do half.
	r := w.Fetched("a/", "a/1")
	if err := w.Commit(ctx, &store.Batch{Results: []store.Result{r}}); err != nil {
		Equal(t, "pending after "+err.Error(), w.URLs(store.Pending), "a/")
		w.Record(r)
	}
	Equal(t, "queue", queued(w.AskAll()), "a/1")
}

func testViews(t *testing.T, name string, e Engine) {
	w := Join(t, name, Unlimited)
	withLinks(w)
	w.Apply(store.Batch{Seeds: []store.Target{{URL: "c/", Host: "c", Role: store.Listed}}})
	db, err := e.SQL(name)
	must(t, err)
	defer db.Close()
	Equal(t, "pages", table(t, db, "SELECT * FROM pages ORDER BY url"), []string{
		"url|state|code|reason|media_type|size|title|depth|seq|redirect|fetched_at",
		"a/|ok|200|-|text/html|8589934592|Café ☕|0|1|-|2023-11-14T22:13:20.123Z",
		"b/|skipped|-|out of scope|-|-|-|1|-|-|-",
		"c/|pending|-|-|-|-|-|-|-|-|-",
	})
	Equal(t, "links", table(t, db, "SELECT * FROM links ORDER BY kind"), []string{
		"source|target|fragment|kind|text|line|col",
		"a/|a/|-|anchor|\"one\"\\\n\x01 ☕|1|5",
		"a/|b/|-|embed||1|9",
		"a/|a/|a%20b|meta|x|70000|2",
		"a/|b/|top|redirect||-|-",
	})
	Equal(t, "edges", table(t, db, "SELECT * FROM edges ORDER BY target"), []string{"source|target", "a/|a/", "a/|b/"})
}

// table returns a query's column names and rows, with "-" for NULL.
func table(t *testing.T, db *sql.DB, query string) []string {
	rows, err := db.QueryContext(t.Context(), query)
	must(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	must(t, err)
	lines := []string{strings.Join(columns, "|")}
	for rows.Next() {
		values := make([]any, len(columns))
		for i := range values {
			values[i] = &values[i]
		}
		must(t, rows.Scan(values...))
		cells := make([]string, len(values))
		for i, value := range values {
			switch value := value.(type) {
			case nil:
				cells[i] = "-"
			case time.Time:
				cells[i] = value.UTC().Format(time.RFC3339Nano)
			default:
				cells[i] = fmt.Sprint(value)
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	must(t, rows.Err())
	return lines
}

package report

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
	"github.com/wend/wend/internal/testkit/storetest"
)

var (
	benchPages = flag.Int("pages", 20_000, "how many pages the benchmarks' crawl has")
	benchDB    = flag.String("db", "", "keep the benchmarks' crawl in this file, and reuse it")
)

// writeLargeCrawl stores a crawl with 25 links a page, of which 1 page in 100 is broken.
func writeLargeCrawl(b *testing.B, name string, pages int) {
	const host = "example.org"
	url := func(n int) string { return fmt.Sprintf("https://%s/section-%d/article-%d.html", host, n%100, n) }
	w := storetest.Join(b, name, storetest.Unlimited)
	w.Apply(store.Batch{Seeds: []store.Target{{URL: url(0), Host: host, Role: store.Start}}})
	random, revealed := rand.New(rand.NewPCG(1, 2)), 1
	for demand := (store.Demand{NewHosts: 1, NewWindow: 2000, Budget: 2000}); ; demand.Windows = []store.Window{{Host: host, Want: 2000}} {
		lease := w.Ask(demand)
		if len(lease.Queues) == 0 || len(lease.Queues[0].Entries) == 0 {
			break
		}
		var results []store.Result
		for _, e := range lease.Queues[0].Entries {
			r := store.Result{Page: store.Page{ID: e.ID, URL: e.URL, Host: host, Depth: e.Depth, FetchedAt: time.Now()}}
			r.Page.State, r.Page.Code, r.Page.Reason = store.Broken, 404, "404 Not Found"
			if e.ID%100 != 0 {
				r.Page.State, r.Page.Code, r.Page.Reason, r.Page.Traits = store.OK, 200, "", store.Followed
				r.Page.MediaType, r.Page.Title, r.Page.Size, r.Links = "text/html", "An article", 20_000, 25
			}
			for len(r.Targets) < r.Links {
				n := random.IntN(max(revealed, 100))
				if len(r.Targets) < 5 && revealed < pages {
					n, revealed = revealed, revealed+1
				}
				t := store.Target{URL: url(n), Host: host, Kinds: 1 << store.KindAnchor}
				t.Occurrences = append(store.AppendOccurrence([]byte{'['}, &store.Link{Line: len(r.Targets) + 1, Column: 10, Text: "See also"}), ']')
				if !slices.ContainsFunc(r.Targets, func(other store.Target) bool { return other.URL == t.URL }) {
					r.Targets = append(r.Targets, t)
				}
			}
			results = append(results, r)
		}
		w.Record(results...)
	}
}

func BenchmarkLargeCrawl(b *testing.B) {
	name := *benchDB
	if name == "" {
		name = filepath.Join(b.TempDir(), "large.db")
	}
	if _, err := os.Stat(name); err != nil {
		writeLargeCrawl(b, name, *benchPages)
	}
	db, err := engine.OpenReader(b.Context(), name)
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close()
	topic := func(answer func(Report, context.Context) (int, error)) Exporter {
		return func(ctx context.Context, w io.Writer, db store.Reader) error {
			_, err := answer(Report{DB: db, Out: w, Limit: 20}, ctx)
			return err
		}
	}
	for name, run := range map[string]Exporter{
		"broken": topic(Report.Broken), "top": topic(Report.Top), "orphans": topic(Report.Orphans),
		"csv": PagesCSV, "links-csv": LinksCSV, "jsonl": JSONLines, "graphml": GraphML,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := run(b.Context(), io.Discard, db); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

package storetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wend/wend/internal/store"
)

func within(depth int) store.Plan {
	plan := Unlimited
	plan.MaxDepth = depth
	return plan
}

func testMaxDepth(t *testing.T, name string) {
	w := Join(t, name, within(1))
	w.Start("a/", "a/slow")
	w.visit("a/", "a/1")
	w.visit("a/1", "b/2", "c/2")
	Equal(t, "queue", queued(w.AskAll()), "a/slow")
	w.visit("a/slow", "b/2")
	Equal(t, "found again, nearer", queued(w.AskAll()), "b/2")
	w.visit("b/2")
	Equal(t, "idle", w.AskAll().Idle, true)
	Equal(t, "too deep", w.URLs(store.Pending), "c/2")
	w = w.resume(within(2))
	Equal(t, "a higher limit", queued(w.AskAll()), "c/2")
	Equal(t, "a lower one", w.resume(within(1)).AskAll().Idle, true)
}

func testSettle(t *testing.T, name string) {
	w := Join(t, name, within(2))
	w.Start("a/", "a/slow")
	w.Apply(store.Batch{Seeds: []store.Target{{URL: "a/orphan", State: store.Skipped, Role: store.Listed}}})
	w.visit("a/", "a/1")
	w.visit("a/1", "a/2")
	w.visit("a/2", "b/3")
	w.visit("a/slow", "a/2")
	Equal(t, "idle", w.AskAll().Idle, true)
	w.settle()
	Equal(t, "depths", []int{w.page("a/2").Depth, w.page("b/3").Depth, w.page("a/orphan").Depth}, []int{1, 2, store.Unlinked})
	Equal(t, "brought within the limit", queued(w.AskAll()), "b/3")

	w.Apply(store.Batch{Requeue: []store.ID{w.page("a/").ID}})
	w.visit("a/")
	w.settle()
	Equal(t, "after a link has gone", w.URLs(), "a/ a/2 a/orphan a/slow b/3")
	Equal(t, "fetched", w.info().Fetched, 3)
	Equal(t, "contents", len(all(t, w.Contents(t.Context()))), 2)
	w.visit("b/3", "a/1")
	Equal(t, "a dropped page is new again", w.URLs(store.Pending), "a/1")
}

func testRefresh(t *testing.T, name string) {
	ctx, w := t.Context(), Join(t, name, Unlimited)
	w.Start("a/")
	r := w.Fetched("a/", "b/", "a/gone")
	r.Page.Hash, r.Targets[0].Role = 1<<63+1, store.Listed
	r.Targets = append(r.Targets, unfetched("c/", store.Skipped, "out of scope"), unfetched("bad", store.Broken, "invalid"))
	w.finish(r)
	w.finish(w.Fetched("b/"), w.Fetched("a/gone"))
	w.Apply(store.Batch{Hosts: []store.Host{{Name: "a", Answered: "http"}, {Name: "b", Answered: "http"}}})
	Equal(t, "previous before any refresh", urlsOf(t, w.Previous(ctx)), "")

	w = w.resume(Unlimited)
	must(t, w.Refresh(ctx))
	Equal(t, "pending", w.URLs(store.Pending), "a/ a/gone b/")
	Equal(t, "role and seq", []int{int(w.page("b/").Role), w.page("b/").Seq, w.info().Fetched}, []int{0, 0, 0})
	answered := map[string]string{}
	for _, q := range w.AskAll().Queues {
		answered[q.Host.Name] = q.Host.Answered
	}
	Equal(t, "answered", answered, map[string]string{"a": "http", "b": ""})

	w.visit("a/", "b/")
	must(t, w.Refresh(ctx))
	w.settle()
	Equal(t, "unfinished", []any{w.URLs(store.Pending), w.info().Refreshing}, []any{"b/", true})
	w.visit("b/")
	w.settle()
	Equal(t, "finished", []any{w.URLs(), w.page("b/").Seq, w.info().Refreshing}, []any{"a/ b/", 2, false})
	Equal(t, "previous", urlsOf(t, w.Previous(ctx)), "a/ a/gone b/ bad c/")
	Equal(t, "previous page", all(t, w.Previous(ctx))[0], store.Page{URL: "a/", State: store.OK, Code: 200, Size: w.page("a/").Size, Hash: 1<<63 + 1})
}

// A refresh that MaxPages has stopped must not keep the next from beginning.
func testRefreshAtLimit(t *testing.T, name string) {
	plan := Unlimited
	plan.MaxPages = 1
	w := Join(t, name, plan)
	w.Start("a/")
	for range 3 {
		w.visit("a/", "a/more")
		w.settle()
		w = w.resume(plan)
		must(t, w.Refresh(t.Context()))
		Equal(t, "pending", w.URLs(store.Pending), "a/ a/more")
	}
}

// testRandomSites fetches in a random order, with restarts, and must still find
// what a plain breadth-first search does.
func testRandomSites(t *testing.T, name string) {
	const pages, maxDepth = 150, 4
	random := rand.New(rand.NewPCG(3, 4))
	url := func(i int) string { return fmt.Sprintf("h%d/%d", i%7, i) }
	site := map[string][]string{}
	for i := range pages {
		for _, target := range random.Perm(pages)[:3] {
			site[url(i)] = append(site[url(i)], url(target))
		}
	}
	want := map[string]int{url(0): 0}
	for queue := []string{url(0)}; len(queue) > 0 && want[queue[0]] <= maxDepth; queue = queue[1:] {
		for _, target := range site[queue[0]] {
			if _, seen := want[target]; !seen {
				want[target], queue = want[queue[0]]+1, append(queue, target)
			}
		}
	}

	w := Join(t, name, within(maxDepth))
	w.Start(url(0))
	for range 2 * pages {
		lease := w.AskAll()
		if lease.Idle {
			w.settle()
			if w.AskAll().Idle {
				break
			}
			continue
		}
		waiting := entries(lease)
		Equal(t, "queued", lease.Queued, len(waiting))
		slices.Reverse(waiting)
		var batch store.Batch
		for _, e := range waiting[:min(len(waiting), 1+random.IntN(4))] {
			batch.Results = append(batch.Results, w.Fetched(e.URL, site[e.URL]...))
		}
		batch.Release = []string{batch.Results[0].Page.Host}
		w.Apply(batch)
		if random.IntN(10) == 0 {
			w = w.resume(within(maxDepth))
		}
	}
	got := map[string]int{}
	for _, p := range all(t, w.Pages(t.Context())) {
		got[p.URL] = p.Depth
		Equal(t, p.URL+" is fetched", p.State == store.OK, p.Depth <= maxDepth)
	}
	Equal(t, "depths", got, want)
}

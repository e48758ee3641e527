package storetest

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wend/wend/internal/store"
)

// entries returns a lease's entries by rank.
func entries(lease store.Lease) []store.Entry {
	var list []store.Entry
	for _, q := range lease.Queues {
		list = append(list, q.Entries...)
	}
	slices.SortFunc(list, func(a, b store.Entry) int { return cmp.Compare(a.Rank, b.Rank) })
	return list
}

func queued(lease store.Lease) string {
	var urls []string
	for _, e := range entries(lease) {
		urls = append(urls, e.URL)
	}
	return strings.Join(urls, " ")
}

func testBreadthFirst(t *testing.T, name string) {
	testOrder(t, name, Unlimited, "b/ a/x b/z a/y b/2 a/1")
}

func testDepthFirst(t *testing.T, name string) {
	plan := Unlimited
	plan.DepthFirst = true
	testOrder(t, name, plan, "b/2 a/1 b/z a/y a/x b/")
}

func testOrder(t *testing.T, name string, plan store.Plan, want string) {
	w := Join(t, name, plan)
	w.Start("c/", "b/")
	Equal(t, "starts", queued(w.AskAll()), "c/ b/")
	w.visit("c/", "c/1", "c/2", "a/x")
	w = w.resume(plan)
	w.finish(w.Fetched("c/1", "b/z", "a/x", "a/y"), w.Fetched("c/2", "b/2", "b/z", "a/1"))
	Equal(t, "queue", queued(w.AskAll()), want)
}

func testWindows(t *testing.T, name string) {
	w := Join(t, name, Unlimited)
	w.Start("c/1", "a/1", "c/2", "b/1", "c/3", "c/4")
	w.Apply(store.Batch{Seeds: []store.Target{{URL: "b/2", Spelling: "B/2", Host: "b", Hops: 3, Role: store.Moved}}})
	lease := w.Ask(store.Demand{NewHosts: 2, NewWindow: 2})
	Equal(t, "new hosts", queued(lease), "c/1 a/1 c/2")
	Equal(t, "queued", lease.Queued, 7)
	Equal(t, "idle", lease.Idle, false)
	Equal(t, "no demand", queued(w.Ask(store.Demand{})), "")

	w.Record(w.Fetched("c/1"))
	Equal(t, "window", queued(w.Ask(store.Demand{Windows: []store.Window{{Host: "c", Have: 1, Want: 1}}})), "c/2 c/3")
	last := entries(w.Ask(store.Demand{NewHosts: 5, NewWindow: 5}))
	Equal(t, "entry of the remaining host", last[1:], []store.Entry{{
		ID: w.page("b/2").ID, URL: "b/2", Spelling: "B/2", Rank: last[1].Rank, Depth: store.Unlinked, Hops: 3, Role: store.Moved,
	}})
	w = w.resume(Unlimited)
	Equal(t, "leased URLs stay pending", queued(w.AskAll()), "a/1 c/2 b/1 c/3 c/4 b/2")
}

func testHosts(t *testing.T, name string) {
	w := Join(t, name, Unlimited)
	w.Start("a/", "b/")
	Equal(t, "new host", w.Ask(store.Demand{NewHosts: 1, NewWindow: 1}).Queues[0].Host, store.Host{Name: "a"})
	w.Apply(store.Batch{
		Results: []store.Result{w.Fetched("a/")},
		Hosts:   []store.Host{{Name: "a", Answered: "http https", Pause: time.Hour}},
		Release: []string{"a"},
	})
	Equal(t, "hosts with work", len(w.AskAll().Queues), 1)
	w.Apply(store.Batch{Results: []store.Result{w.Fetched("b/", "a/1", "b/1")}, Release: []string{"b"}})

	lease := w.Ask(store.Demand{NewHosts: 5, NewWindow: 5})
	Equal(t, "released hosts come back", queued(lease), "a/1 b/1")
	for _, q := range lease.Queues {
		if q.Host.Name == "a" {
			q.Host.Pause = q.Host.Pause.Round(10 * time.Minute)
			Equal(t, "remembered host", q.Host, store.Host{Name: "a", Answered: "http https", Pause: time.Hour})
		}
	}
	w.finish(w.Fetched("a/1"), w.Fetched("b/1"))
	lease = w.AskAll()
	Equal(t, "idle and queued", []any{lease.Idle, lease.Queued}, []any{true, 0})
}

func testParked(t *testing.T, name string) {
	w := Join(t, name, Unlimited)
	w.Start("a/", "b/")
	demand := store.Demand{NewHosts: 1, NewWindow: 5, Parked: []string{"a"}}
	lease := w.Ask(demand)
	Equal(t, "queue and idle", []any{queued(lease), lease.Idle}, []any{"b/", false})
	w.Record(w.Fetched("b/"))
	lease = w.Ask(demand)
	Equal(t, "queue and idle", []any{queued(lease), lease.Idle}, []any{"", true})
	Equal(t, "no longer parked", queued(w.AskAll()), "a/")
}

func testBudget(t *testing.T, name string) {
	plan := Unlimited
	plan.MaxPages = 3
	w := Join(t, name, plan)
	w.Start("a/1", "a/2", "a/3", "a/4")
	Equal(t, "whole budget", w.AskAll().Budget, 3)
	Equal(t, "small demand", w.Ask(store.Demand{Budget: 2}).Budget, 2)
	w.visit("a/2")
	w = w.resume(plan)
	Equal(t, "rest", w.AskAll().Budget, 2)
	w.finish(w.Fetched("a/3"), w.Fetched("a/4"))
	lease := w.AskAll()
	Equal(t, "spent", []any{lease.Budget, lease.Idle}, []any{0, true})

	w.Apply(store.Batch{Requeue: []store.ID{w.page("a/4").ID}})
	lease = w.AskAll()
	Equal(t, "fetching again is free", []any{queued(lease), lease.Idle}, []any{"a/4 a/1", false})
	w.visit("a/4")
	Equal(t, "idle again", w.AskAll().Idle, true)
	Equal(t, "without a limit", w.resume(Unlimited).AskAll().Budget, 1000)
}

func testMoves(t *testing.T, name string) {
	w := Join(t, name, Unlimited)
	first, second, changed := store.Move{From: "z/", To: "b/"}, store.Move{From: "b/", To: "c/"}, store.Move{From: "z/", To: "d/"}
	w.Apply(store.Batch{Moves: []store.Move{first, second}})
	Equal(t, "moves", w.AskAll().Moves, []store.Move{first, second})
	Equal(t, "heard already", len(w.AskAll().Moves), 0)
	w.Apply(store.Batch{Moves: []store.Move{changed}})
	Equal(t, "changed", w.AskAll().Moves, []store.Move{changed})
	Equal(t, "after resuming", w.resume(Unlimited).AskAll().Moves, []store.Move{second, changed})
}

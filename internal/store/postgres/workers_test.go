package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/postgres"
	"github.com/wend/wend/internal/testkit/pgtest"
	"github.com/wend/wend/internal/testkit/storetest"
)

// TestWorkers covers the part of the contract that takes several workers.
func TestWorkers(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	for name, test := range map[string]func(*testing.T, string){
		"Others":       testOthers,
		"Spread":       testSpread,
		"Takeover":     testTakeover,
		"Budget":       testSharedBudget,
		"Idle":         testSharedIdle,
		"Dropped":      testDroppedByAnother,
		"StaleRecords": testStaleRecords,
		"Race":         testRace,
		"LongHost":     testLongHost,
		"LostAnswers":  testLostAnswers,
	} {
		t.Run(name, func(t *testing.T) { test(t, server.NewCrawl()) })
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// silence makes it seem that no worker has been heard from for a minute.
func silence(t *testing.T, name string) {
	pgtest.Exec(t, name, "UPDATE wend_workers SET seen = seen - interval '1 minute'")
}

func hosts(lease store.Lease) (names []string) {
	for _, q := range lease.Queues {
		names = append(names, q.Host.Name)
	}
	slices.Sort(names)
	return names
}

type someRecords struct{}

func (someRecords) Size() int64 { return 1 }

func testStaleRecords(t *testing.T, name string) {
	slow := storetest.Join(t, name, storetest.Unlimited)
	slow.Start("a/")
	batch := func(w *storetest.Worker, file string) *store.Batch {
		result := w.Fetched("a/")
		result.Records = someRecords{}
		return &store.Batch{
			Results: []store.Result{result}, ArchiveFiles: []store.ArchiveFile{{ID: file, Path: file, Length: 9}},
			Captures: []store.Capture{{URL: "a/", File: "superseded"}, {URL: "a/", File: file}},
		}
	}
	slow.AskAll()
	late := batch(slow, "late")
	silence(t, name)
	quick := storetest.Join(t, name, storetest.Unlimited)
	quick.AskAll()
	timely := batch(quick, "timely")
	must(t, quick.Commit(t.Context(), timely))
	must(t, quick.Commit(t.Context(), timely)) // as after a lost answer

	stale, _ := errors.AsType[*store.StaleError](slow.Commit(t.Context(), late))
	storetest.Equal(t, "stale", stale, &store.StaleError{IDs: []store.ID{late.Results[0].Page.ID}})
	files, err := slow.ArchiveFiles(t.Context())
	must(t, err)
	storetest.Equal(t, "files", files, timely.ArchiveFiles)
	captures, err := slow.Captures(t.Context(), []string{"a/", "b/"})
	must(t, err)
	storetest.Equal(t, "captures", captures, map[string]store.Capture{"a/": timely.Captures[1]})
}

func testOthers(t *testing.T, name string) {
	db, err := postgres.OpenWriter(t.Context(), name)
	must(t, err)
	defer db.Close()
	look := func() (others bool) {
		_ = db.Begin(t.Context(), func(_ store.Plan, live bool) (store.Plan, error) {
			others = live
			return store.Plan{}, errors.New("only looking")
		})
		return others
	}
	w := storetest.Join(t, name, storetest.Unlimited)
	storetest.Equal(t, "with a live worker", look(), true)
	silence(t, name)
	storetest.Equal(t, "with a silent one", look(), false)
	w.AskAll()
	storetest.Equal(t, "when it has woken", look(), true)
	must(t, w.End(t.Context()))
	storetest.Equal(t, "when it has left", look(), false)
}

func testSpread(t *testing.T, name string) {
	first := storetest.Join(t, name, storetest.Unlimited)
	first.Start("a/", "b/", "c/", "d/", "e/")
	storetest.Equal(t, "alone", len(first.AskAll().Queues), 5)
	second := storetest.Join(t, name, storetest.Unlimited)
	storetest.Equal(t, "held hosts", len(second.AskAll().Queues), 0)
	storetest.Equal(t, "surplus", first.AskAll().Surplus, 2)
	first.Apply(store.Batch{Release: []string{"b", "d"}})
	storetest.Equal(t, "released hosts are left alone", hosts(first.AskAll()), []string{"a", "c", "e"})
	storetest.Equal(t, "the other's share", hosts(second.AskAll()), []string{"b", "d"})
	storetest.Equal(t, "surpluses", []int{first.AskAll().Surplus, second.AskAll().Surplus}, []int{0, 0})

	first.Record(first.Fetched("a/"))
	must(t, first.End(t.Context()))
	storetest.Equal(t, "after one has left", hosts(second.AskAll()), []string{"b", "c", "d", "e"})
	workers, err := second.Workers(t.Context())
	must(t, err)
	storetest.Equal(t, "the one that left", []any{workers[0].Live, workers[0].Fetched, len(workers[0].Hosts)}, []any{false, 1, 0})
	storetest.Equal(t, "the other", []any{workers[1].Live, workers[1].Hosts}, []any{true, []string{"b", "c", "d", "e"}})
}

func testTakeover(t *testing.T, name string) {
	frozen, heir := storetest.Join(t, name, storetest.Unlimited), storetest.Join(t, name, storetest.Unlimited)
	frozen.Start("a/", "a/2")
	if valid := frozen.AskAll().Valid; valid <= 0 || valid >= 20*time.Second {
		t.Errorf("a lease is valid for %v", valid)
	}
	silence(t, name)
	storetest.Equal(t, "taken over", hosts(heir.AskAll()), []string{"a"})

	frozen.Apply(store.Batch{
		Results: []store.Result{frozen.Fetched("a/", "b/late")},
		Hosts:   []store.Host{{Name: "a", Answered: "late"}},
	})
	storetest.Equal(t, "after a late write", heir.URLs(store.Pending), "a/ a/2")
	heir.Apply(store.Batch{Results: []store.Result{heir.Fetched("a/")}, Release: []string{"a"}})
	lease := frozen.AskAll()
	storetest.Equal(t, "lost, and not handed back at once", [][]string{lease.Lost, hosts(lease)}, [][]string{{"a"}, nil})
	must(t, heir.End(t.Context()))
	storetest.Equal(t, "handed back later", frozen.AskAll().Queues[0].Host, store.Host{Name: "a"})
}

func testSharedBudget(t *testing.T, name string) {
	plan := storetest.Unlimited
	plan.MaxPages = 10
	first, second := storetest.Join(t, name, plan), storetest.Join(t, name, plan)
	first.Start("a/", "b/")
	grant := func(w *storetest.Worker, n int) int {
		return w.Ask(store.Demand{NewHosts: 1, NewWindow: 1, Budget: n}).Budget
	}
	storetest.Equal(t, "grants", []int{grant(first, 7), grant(second, 7)}, []int{7, 3})
	first.Record(first.Fetched("a/"))
	storetest.Equal(t, "spending frees nothing", grant(second, 7), 3)
	storetest.Equal(t, "a smaller demand does", []int{grant(first, 4), grant(second, 7)}, []int{4, 5})
	silence(t, name)
	storetest.Equal(t, "and so does death", grant(second, 20), 9)
}

func testSharedIdle(t *testing.T, name string) {
	first, second := storetest.Join(t, name, storetest.Unlimited), storetest.Join(t, name, storetest.Unlimited)
	storetest.Equal(t, "before the other has seeded", second.AskAll().Idle, false)
	first.Start("a/")
	first.Ask(store.Demand{NewHosts: 1, NewWindow: 1})
	storetest.Equal(t, "with a URL left", second.AskAll().Idle, false)
	first.Record(first.Fetched("a/"))
	second.Record(second.Fetched("a/"))
	storetest.Equal(t, "at the end", []bool{first.AskAll().Idle, second.AskAll().Idle}, []bool{true, true})
}

func testDroppedByAnother(t *testing.T, name string) {
	w, other := storetest.Join(t, name, storetest.Unlimited), storetest.Join(t, name, storetest.Unlimited)
	w.Start("a/", "a/2")
	w.AskAll()
	w.Record(w.Fetched("a/", "a/gone"))
	page, err := w.Page(t.Context(), "a/")
	must(t, err)
	w.Apply(store.Batch{Requeue: []store.ID{page.ID}})
	w.Record(w.Fetched("a/"))
	must(t, other.Settle(t.Context()))
	storetest.Equal(t, "dropped", w.URLs(), "a/ a/2")
	w.Record(w.Fetched("a/2", "a/gone"))
	storetest.Equal(t, "revealed again", w.URLs(store.Pending), "a/gone")
}

// testRace has workers open a new database, and reveal the same URLs, all at once.
func testRace(t *testing.T, name string) {
	const workers, pages = 6, 400
	url := func(i int) string { return fmt.Sprintf("h%d/%d", i%20, i) }
	results := make(chan error)
	for range workers {
		go func() {
			results <- crawlSite(t.Context(), name, url(0), func(page int) (links []string) {
				for _, i := range rand.New(rand.NewPCG(uint64(page), 0)).Perm(pages)[:30] {
					links = append(links, url(i))
				}
				return links
			})
		}()
	}
	for range workers {
		if err := <-results; err != nil {
			t.Error(err)
		}
	}
	w := storetest.Join(t, name, storetest.Unlimited)
	var seqs []int
	for p, err := range w.Pages(t.Context()) {
		must(t, err)
		seqs = append(seqs, p.Seq)
	}
	slices.Sort(seqs)
	storetest.Equal(t, "first, last and distinct seqs", []int{seqs[0], seqs[len(seqs)-1], len(slices.Compact(seqs))}, []int{1, pages, pages})
	storetest.Equal(t, "queued", w.AskAll().Queued, 0)
}

// crawlSite is a whole worker, which takes a few hosts at a time. A page's URL
// ends in its number.
func crawlSite(ctx context.Context, name, start string, links func(page int) []string) error {
	db, err := postgres.OpenWriter(ctx, name)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.Begin(ctx, func(store.Plan, bool) (store.Plan, error) { return storetest.Unlimited, nil }); err != nil {
		return err
	}
	batch := store.Batch{Seeds: storetest.Targets(start)}
	batch.Seeds[0].Role = store.Start
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		if err := db.Commit(ctx, &batch); err != nil {
			return err
		}
		lease, err := db.Lease(ctx, store.Demand{NewHosts: 3, NewWindow: 10})
		if err != nil {
			return err
		}
		if lease.Idle {
			return errors.Join(db.Settle(ctx), db.End(ctx))
		}
		batch = store.Batch{Release: hosts(lease)}
		for _, q := range lease.Queues {
			for _, e := range q.Entries {
				var page int
				if _, err := fmt.Sscanf(e.URL, q.Host.Name+"/%d", &page); err != nil {
					return err
				}
				batch.Results = append(batch.Results, store.Result{
					Page:    store.Page{ID: e.ID, URL: e.URL, Depth: e.Depth, State: store.OK, FetchedAt: time.Now()},
					Targets: storetest.Targets(links(page)...),
				})
			}
		}
	}
	return errors.New("the crawl does not end")
}

func testLongHost(t *testing.T, name string) {
	w := storetest.Join(t, name, storetest.Unlimited)
	url := strings.Repeat("a", 5000) + "/"
	w.Start(url)
	storetest.Equal(t, "broken", w.URLs(store.Broken) == url, true)
}

// testLostAnswers covers transactions whose COMMIT the worker never heard of.
func testLostAnswers(t *testing.T, name string) {
	w := storetest.Join(t, name, storetest.Unlimited)
	w.Start("a/")
	pgtest.Exec(t, name, "INSERT INTO wend_leases SELECT 'a', id FROM wend_workers")
	storetest.Equal(t, "a lease", hosts(w.Ask(store.Demand{NewWindow: 1})), []string{"a"})
	result := w.Fetched("a/", "a/1")
	w.Record(result)
	w.Record(result)
	info, err := w.Info(t.Context())
	must(t, err)
	storetest.Equal(t, "a batch", []int{info.Fetched, info.Links, w.AskAll().Queued}, []int{1, 1, 1})
}

func TestRestart(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	name := server.NewCrawl()
	w := storetest.Join(t, name, storetest.Unlimited)
	w.Start("a/")
	w.AskAll()
	other := storetest.Join(t, name, storetest.Unlimited)
	silence(t, name) // as after a long outage
	batch := &store.Batch{Results: []store.Result{w.Fetched("a/", "a/1")}}
	server.Crash()

	impatient, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := w.Commit(impatient, batch); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with no server: %v", err)
	}
	leased := make(chan error, 1)
	go func() {
		_, err := other.Lease(t.Context(), store.Demand{NewHosts: 1, NewWindow: 1})
		leased <- err
	}()
	server.Recover()
	must(t, <-leased)
	must(t, w.Commit(t.Context(), batch))
	lease := w.AskAll()
	storetest.Equal(t, "the lease survives", []any{len(lease.Lost), lease.Queues[0].Entries[0].URL}, []any{0, "a/1"})
}

// A worker that freezes while it holds a lock must not hold the others up for long.
func TestFrozenInTransaction(t *testing.T) {
	t.Parallel()
	ctx, name := t.Context(), pgtest.Start(t).NewCrawl()
	w := storetest.Join(t, name, storetest.Unlimited)
	frozen, err := postgres.OpenWriter(ctx, name)
	must(t, err)
	defer frozen.Close()
	calls := 0
	must(t, frozen.Begin(ctx, func(store.Plan, bool) (store.Plan, error) {
		calls++
		if calls == 1 {
			w.Start("a/")
		}
		return storetest.Unlimited, nil
	}))
	storetest.Equal(t, "tries at the frozen transaction", calls, 2)
}

func TestDeadlock(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	ctx, name := t.Context(), server.NewCrawl()
	w := storetest.Join(t, name, storetest.Unlimited)
	rival, err := pgx.Connect(ctx, name+"&deadlock_timeout=1min")
	must(t, err)
	defer rival.Close(ctx)
	_, err = rival.Exec(ctx, "BEGIN; UPDATE wend_crawl SET updated = now()")
	must(t, err)
	committed := make(chan error, 1)
	go func() { committed <- w.Commit(ctx, &store.Batch{Seeds: storetest.Targets("a/")}) }()
	for waiting, tries := false, 0; !waiting && tries < 10_000; tries++ {
		must(t, rival.QueryRow(ctx, "SELECT count(*) > 0 FROM pg_locks, pg_sleep(0.005) WHERE NOT granted").Scan(&waiting))
	}
	_, err = rival.Exec(ctx, "UPDATE wend_workers SET name = ''; COMMIT")
	must(t, err)
	must(t, <-committed)
	storetest.Equal(t, "the server saw a deadlock", strings.Contains(server.Log(), "deadlock detected"), true)
	storetest.Equal(t, "pages", w.URLs(), "a/")
}

package storetest

import (
	"iter"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
)

// Unlimited is a breadth-first plan without limits.
var Unlimited = store.Plan{Settings: "{}", MaxDepth: store.Unlinked}

var fetchTime = time.UnixMilli(1_700_000_000_123)

// A Worker drives a store.Writer as a crawl would, and fails the test on any
// error. Its URLs are written "HOST/PATH", since a store never parses them.
type Worker struct {
	store.Writer
	t    testing.TB
	name string
	held map[string]bool
}

// Join opens a database and begins with the plan.
func Join(t testing.TB, name string, plan store.Plan) *Worker {
	t.Helper()
	db, err := engine.OpenWriter(t.Context(), name)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() }) // the test may have closed it
	w := &Worker{Writer: db, t: t, name: name}
	w.begin(plan)
	return w
}

func (w *Worker) begin(plan store.Plan) {
	w.t.Helper()
	w.held = map[string]bool{}
	must(w.t, w.Begin(w.t.Context(), func(store.Plan, bool) (store.Plan, error) { return plan, nil }))
}

// resume leaves as a crash would, but for the leases, and joins again.
func (w *Worker) resume(plan store.Plan) *Worker {
	w.t.Helper()
	must(w.t, w.End(w.t.Context()))
	must(w.t, w.Close())
	return Join(w.t, w.name, plan)
}

// Apply commits a batch.
func (w *Worker) Apply(b store.Batch) {
	w.t.Helper()
	must(w.t, w.Commit(w.t.Context(), &b))
	for _, host := range b.Release {
		delete(w.held, host)
	}
}

// Start commits starts.
func (w *Worker) Start(urls ...string) {
	w.t.Helper()
	seeds := Targets(urls...)
	for i := range seeds {
		seeds[i].Role = store.Start
	}
	w.Apply(store.Batch{Seeds: seeds})
}

// Ask makes a demand, and notes which hosts the worker holds after it.
func (w *Worker) Ask(d store.Demand) store.Lease {
	w.t.Helper()
	lease, err := w.Lease(w.t.Context(), d)
	must(w.t, err)
	for _, host := range lease.Lost {
		delete(w.held, host)
	}
	for _, q := range lease.Queues {
		w.held[q.Host.Name] = true
	}
	return lease
}

// AskAll demands all that there is.
func (w *Worker) AskAll() store.Lease {
	w.t.Helper()
	const plenty = 1000
	d := store.Demand{NewHosts: plenty, NewWindow: plenty, Budget: plenty}
	for host := range w.held {
		d.Windows = append(d.Windows, store.Window{Host: host, Want: plenty})
	}
	return w.Ask(d)
}

// Fetched returns the result of fetching a page that links to the URLs.
func (w *Worker) Fetched(url string, links ...string) store.Result {
	w.t.Helper()
	p := w.page(url)
	return store.Result{
		Page:    store.Page{ID: p.ID, URL: url, Host: p.Host, Depth: p.Depth, State: store.OK, Code: 200, FetchedAt: fetchTime},
		Targets: Targets(links...),
		Links:   len(links),
	}
}

// Record commits results, whether or not the worker holds their hosts.
func (w *Worker) Record(results ...store.Result) {
	w.t.Helper()
	w.Apply(store.Batch{Results: results})
}

// visit leases all hosts, and commits a page that links to the URLs.
func (w *Worker) visit(url string, links ...string) {
	w.t.Helper()
	w.finish(w.Fetched(url, links...))
}

func (w *Worker) finish(results ...store.Result) {
	w.t.Helper()
	w.AskAll()
	w.Record(results...)
}

func (w *Worker) settle() {
	w.t.Helper()
	must(w.t, w.Settle(w.t.Context()))
}

func (w *Worker) page(url string) store.Page {
	w.t.Helper()
	p, err := w.Page(w.t.Context(), url)
	must(w.t, err)
	return p
}

func (w *Worker) info() store.Info {
	w.t.Helper()
	info, err := w.Info(w.t.Context())
	must(w.t, err)
	return info
}

// URLs lists the pages in any of the states, or all, separated by spaces.
func (w *Worker) URLs(states ...store.State) string {
	w.t.Helper()
	return urlsOf(w.t, w.Pages(w.t.Context(), states...))
}

func urlsOf(t testing.TB, pages iter.Seq2[store.Page, error]) string {
	t.Helper()
	var urls []string
	for _, p := range all(t, pages) {
		urls = append(urls, p.URL)
	}
	return strings.Join(urls, " ")
}

// Targets makes pending targets, each linked once on a line of its own.
func Targets(urls ...string) []store.Target {
	var list []store.Target
	for i, url := range urls {
		host, _, _ := strings.Cut(url, "/")
		t := linked(url, store.Link{Line: i + 1, Column: 1})
		t.Host = host
		list = append(list, t)
	}
	return list
}

func linked(url string, links ...store.Link) store.Target {
	t := store.Target{URL: url}
	for i := range links {
		t.Kinds |= 1 << links[i].Kind
		t.Occurrences = store.AppendOccurrence(append(t.Occurrences, ','), &links[i])
	}
	t.Occurrences[0] = '['
	t.Occurrences = append(t.Occurrences, ']')
	return t
}

func unfetched(url string, state store.State, reason string) store.Target {
	t := linked(url, store.Link{Line: 1, Column: 1})
	t.State, t.Reason = state, reason
	return t
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func all[T any](t testing.TB, items iter.Seq2[T, error]) []T {
	t.Helper()
	list, err := store.Collect(items)
	must(t, err)
	return list
}

// Equal fails the test unless the values are deeply equal.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

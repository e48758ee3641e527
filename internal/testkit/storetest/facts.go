package storetest

import (
	"testing"

	"github.com/wend/wend/internal/store"
)

func (w *Worker) hasDoubts() bool {
	w.t.Helper()
	found, err := w.HasDoubts(w.t.Context())
	must(w.t, err)
	return found
}

func testPruningRecords(t *testing.T, name string) {
	ctx := t.Context()
	w := Join(t, name, Unlimited)
	w.Start("a/")
	Equal(t, "doubts at first", w.hasDoubts(), false)
	front, note := w.Fetched("a/", "a/plain", "a/held"), store.Note{Text: 1 << 31, Tool: true, Template: true}
	front.Words = []uint32{1, 1 << 31}
	front.Targets[1].Note, front.Targets[1].Template = note, true
	front.Targets[1].Withhold(store.Verdict{State: store.Skipped, Cause: store.Pruned, Reason: "pruned"})
	w.finish(front)
	id, plain, held := w.page("a/").ID, w.page("a/plain").ID, w.page("a/held")
	Equal(t, "doubts", w.hasDoubts(), true)
	Equal(t, "cause", held.Cause, store.Pruned)
	Equal(t, "evidence", all(t, w.Evidence(ctx)), []store.Evidence{{Source: id, Words: front.Words, Links: []store.NotedLink{{Target: held.ID, Note: note}}}})
	edges := all(t, w.Edges(ctx))[0].Targets
	Equal(t, "template edges", []any{edges[0].Template, edges[1].Template, edges[1].Target}, []any{false, true, held.ID})

	w.Apply(store.Batch{
		Admissions: []store.Admission{{ID: held.ID, Host: "a", Round: 3}, {ID: id, Host: "a", Round: 3}},
		Classings:  []store.Classing{{ID: plain, Class: store.Duplicate, Real: id}},
		Lessons:    []store.Lesson{{Key: "k", Value: "old"}, {Key: "j", Value: "1"}, {Key: "k", Value: "new"}},
	})
	lessons := []store.Lesson{{Key: "j", Value: "1"}, {Key: "k", Value: "new"}}
	lease := w.AskAll()
	Equal(t, "lessons", lease.Lessons, lessons)
	Equal(t, "queued", lease.Queued, 2)
	Equal(t, "lessons heard", len(w.AskAll().Lessons), 0)
	held.Judge(store.Verdict{State: store.Pending})
	held.Host, held.Round = "a", 3
	Equal(t, "admitted", w.page("a/held"), held)
	Equal(t, "a fetched page is not admitted", w.page("a/").State, store.OK)
	Equal(t, "classed", []any{w.page("a/plain").Class, w.page("a/plain").Real}, []any{store.Duplicate, id})

	w = w.resume(Unlimited)
	Equal(t, "lessons on resuming", w.AskAll().Lessons, lessons)
	w.Apply(store.Batch{Requeue: []store.ID{id}})
	w.finish(w.Fetched("a/"))
	Equal(t, "evidence after another fetch", len(all(t, w.Evidence(ctx))), 0)
}

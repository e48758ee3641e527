package render

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/internal/rendering"
)

// This file decides when a running application is moved to a route, and not loaded there.

const (
	// mostMisses is how many moves may show something else than a load, before an application gets no more.
	mostMisses = 2
	// mostProofs is how many kinds of move are compared with a load, before the rest are trusted.
	mostProofs = 12
)

// A move is a kind of change of route. A router may reuse a view for routes
// beside each other, and forget to fill it again.
type move struct {
	folder     string // of the new route
	isSideways bool
}

func moveBetween(from, to string) move {
	folderOf := func(url string) string {
		url = strings.TrimSuffix(url, "/")
		return url[:strings.LastIndexByte(url, '/')+1]
	}
	return move{folderOf(to), folderOf(from) == folderOf(to)}
}

// apps remembers which applications can be moved. It is safe for concurrent use.
type apps struct {
	mu    sync.Mutex
	known map[uint64]appFacts
}

type appFacts struct {
	proven     []move // those that have shown what a load does
	misses     int
	titlesVary bool
}

// update changes what is known of an application, and returns it.
func (a *apps) update(app uint64, change func(*appFacts)) appFacts {
	const most = 10_000
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.known == nil || len(a.known) >= most {
		a.known = map[uint64]appFacts{}
	}
	facts := a.known[app]
	change(&facts)
	a.known[app] = facts
	return facts
}

// show moves to a page in place if that can be trusted, and otherwise loads it.
func (t *tab) show(ctx context.Context, job *rendering.Job, known *apps) *rendering.View {
	if !t.canMoveTo(job) || known.update(job.App, func(*appFacts) {}).misses >= mostMisses {
		return t.open(ctx, job, false)
	}
	before, kind := t.last, moveBetween(t.last.URL, job.URL)
	view := t.open(ctx, job, true)
	moved := t.last
	facts := known.update(job.App, func(f *appFacts) { f.titlesVary = f.titlesVary || moved.Title != before.Title })
	trusted := slices.Contains(facts.proven, kind) || len(facts.proven) >= mostProofs && facts.misses == 0
	// What did not change may be left over from the page before, and a failure may come of the move.
	stale := moved.Text == before.Text || facts.titlesVary && moved.Title == before.Title
	failed := slices.ContainsFunc(view.Troubles, func(t rendering.Trouble) bool { return t.Outcome != rendering.Held })
	if view.Fault != "" || trusted && !stale && !failed {
		return view
	}
	view = t.open(ctx, job, false)
	loaded := t.last
	known.update(job.App, func(f *appFacts) {
		switch {
		case view.Fault != "":
		case loaded.Outline != moved.Outline, moved.Text == before.Text && loaded.Text != moved.Text, !f.titlesVary && loaded.Title != moved.Title:
			f.misses++
		case !stale && (loaded.Text == moved.Text || moved.Outline != before.Outline) && !slices.Contains(f.proven, kind):
			f.proven = append(slices.Clip(f.proven), kind)
		}
	})
	return view
}

func (t *tab) canMoveTo(job *rendering.Job) bool {
	from, fromRoute, _ := strings.Cut(t.last.URL, "#")
	to, toRoute, _ := strings.Cut(job.URL, "#")
	switch {
	case job.App == 0 || job.App != t.app || t.moves >= maxMoves || job.URL == t.last.URL:
		return false
	case toRoute != "":
		return from == to
	}
	return fromRoute == "" && t.last.HasRouter
}

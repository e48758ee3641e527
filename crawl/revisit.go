package crawl

import (
	"context"
	"errors"
	"slices"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/visit"
	"github.com/wend/wend/weburl"
)

// This file holds what a run needs to go over a stored crawl without harming it.

// refresh begins a refresh, unless the workers that began the crawl are still at
// it: all that it holds is then as new as a refresh would make it.
func (r *run) refresh(ctx context.Context, others bool) error {
	if others {
		info, err := r.store.Info(ctx)
		if err != nil {
			return err
		}
		workers, err := r.store.Workers(ctx)
		if err != nil {
			return err
		}
		r.joinedFirstCrawl = slices.ContainsFunc(workers, func(w store.Worker) bool { return w.Live && !w.Started.After(info.Started) })
		if r.joinedFirstCrawl {
			return nil
		}
	}
	return r.store.Refresh(ctx)
}

// noteStall ends the crawl's round if all that is left waits for hosts that are
// down while a start's is up. They may never be back, and must not keep the next
// run from revisiting the others.
func (r *run) noteStall(ctx context.Context) error {
	silent, _, _ := r.scheduler.Down()
	isUp := func(start store.Target) bool { return !slices.Contains(silent, start.Host) }
	if len(silent) == 0 || !slices.ContainsFunc(r.rules.Seeds(), isUp) {
		return nil
	}
	return r.store.Commit(ctx, &store.Batch{Stalled: true})
}

// knownPages returns, by host, the starts and the first page that each links to,
// where an earlier run has read them.
func knownPages(ctx context.Context, db store.Reader, rules *policy.Rules) (map[string][]visit.KnownPage, error) {
	const perHost = 3
	found := map[string][]visit.KnownPage{}
	add := func(p *store.Page) {
		u, _ := weburl.Parse(p.URL)
		if graph.IsWeb(u) && p.Traits&store.Followed != 0 && p.Hash != 0 && len(found[p.Host]) < perHost {
			found[p.Host] = append(found[p.Host], visit.KnownPage{URL: u, Fingerprint: p.Fingerprint})
		}
	}
	// An unfinished refresh leaves a redirect pending, so its state does not count.
	redirected := func(url string) (string, bool) {
		p, err := db.Page(ctx, url) // an error ends the chain, and is met again below
		return p.Redirect, err == nil && p.Redirect != ""
	}
	for _, seed := range rules.Seeds() {
		if len(found[seed.Host]) >= perHost {
			continue
		}
		start, err := db.Page(ctx, graph.End(seed.URL, redirected))
		if errors.Is(err, store.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		add(&start)
		linked, err := firstTargets(ctx, db, start.ID)
		if err != nil {
			return nil, err
		}
		for i := range linked {
			if linked[i].Host == start.Host {
				add(&linked[i])
			}
		}
	}
	return found, nil
}

// firstTargets returns the first few other pages that a page's anchors lead to.
func firstTargets(ctx context.Context, db store.Reader, id store.ID) (pages []store.Page, err error) {
	const most = 20
	seen := []store.ID{id}
	for content, err := range db.Contents(ctx, id) {
		if err != nil {
			return nil, err
		}
		for _, link := range content.Links {
			if link.Kind == store.KindAnchor && len(seen) <= most && !slices.Contains(seen, link.Target) {
				seen = append(seen, link.Target)
			}
		}
	}
	for _, target := range seen[1:] {
		p, err := db.PageByID(ctx, target)
		if err != nil {
			return nil, err
		}
		pages = append(pages, p)
	}
	return pages, nil
}

// kept counts the pages that could not be read again, and have their earlier links.
func (r *run) kept(ctx context.Context) (n int, err error) {
	for p, err := range r.store.Pages(ctx, store.Broken, store.Unverified, store.Blocked) {
		if err != nil {
			return 0, err
		}
		if p.Traits&store.Followed != 0 && p.Hash != 0 && p.Cause != store.TooManyLinks && p.Cause != store.Unreadable {
			n++
		}
	}
	return n, nil
}

package crawl

import (
	"context"
	"net/http"
	"slices"

	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// This file holds what a run does before its first request and whenever the
// queue runs dry: the judgements that need the whole graph.

// A review remembers what findMore has done in this run.
type review struct {
	rescope  bool              // pages may have been judged under another scope
	listed   bool              // the folders' documents are seeded
	settled  bool              // the depths were right, and no worker has been seen at work since
	requeued map[store.ID]bool // each page gets one more chance
}

// open seeds the crawl, and on resuming queues again what deserves another try.
func (r *run) open(ctx context.Context, agreed settings.Agreement) error {
	r.review = review{rescope: agreed.Rejudge, requeued: map[store.ID]bool{}}
	b := store.Batch{Seeds: r.seeds()}
	// Until a host answers, a start that once did is the witness.
	if i := slices.IndexFunc(r.starts, func(u weburl.URL) bool { return u.Host() != "" }); i >= 0 && agreed.Resumed {
		if p, err := r.store.Page(ctx, b.Seeds[i].URL); err == nil && (p.State == store.OK || p.State == store.Redirect) {
			r.witness = r.starts[i]
		}
	}
	switch {
	case !agreed.Resumed || agreed.Others:
	case r.config.Refresh:
		if err := r.store.Refresh(ctx); err != nil {
			return err
		}
	default:
		states := []store.State{store.Broken, store.Unverified, store.Blocked}
		if agreed.Rejudge && r.Sitemap {
			states = append(states, store.OK)
		}
		for p, err := range r.store.Pages(ctx, states...) {
			if err != nil {
				return err
			}
			if deservesRetry(&p, agreed.Rejudge) {
				b.Requeue = append(b.Requeue, p.ID)
			}
		}
	}
	return r.store.Commit(ctx, &b)
}

func deservesRetry(p *store.Page, settingsChanged bool) bool {
	const ftpBusy, geminiBusy = 421, 44
	switch start := p.Role&(store.Start|store.Moved) != 0; {
	case p.State == store.Unverified && isCutOff(p.Reason):
		return settingsChanged
	case p.State == store.Unverified:
		return p.Seq == 0 || start || slices.Contains([]int{http.StatusTooManyRequests, http.StatusServiceUnavailable, ftpBusy, geminiBusy}, p.Code)
	case p.State == store.Blocked:
		return start || settingsChanged
	default:
		return start
	}
}

// findMore is called when nothing is queued. It reports whether that may have changed.
func (r *run) findMore(ctx context.Context) (bool, error) {
	if r.review.settled {
		return false, nil
	}
	if !r.review.listed && len(r.local.folders) > 0 {
		r.review.listed = true
		return true, r.seedFolders(ctx)
	}
	if err := r.store.Settle(ctx); err != nil {
		return false, err
	}
	var b store.Batch
	if err := r.reconsider(ctx, &b); err != nil {
		return false, err
	}
	r.review.settled = len(b.Seeds) == 0
	if len(b.Seeds)+len(b.Requeue)+len(b.Rulings)+len(b.Moves) == 0 {
		return true, nil // Settle may have brought pages within MaxDepth
	}
	return true, r.store.Commit(ctx, &b)
}

// seedFolders adds the documents that links have not reached. They come last, so
// that those which links do reach have their depth by then.
func (r *run) seedFolders(ctx context.Context) error {
	var b store.Batch
	for i := range r.local.folders {
		f := &r.local.folders[i]
		documents, err := r.local.documents(ctx, f)
		if err != nil {
			return err
		}
		for _, u := range documents {
			if how, _ := r.treat(u, 0); how != skip {
				seed := queuedAs(u, u)
				seed.Role = store.Listed
				b.Seeds = append(b.Seeds, seed)
			}
		}
		if path := firstFile(f.path, []string{"sitemap.xml"}); r.Sitemap && path != "" {
			b.Seeds = append(b.Seeds, sitemapSeed(fileURL(path)))
		}
	}
	return r.store.Commit(ctx, &b)
}

// reconsider corrects the verdicts that depended on the order of the crawl.
func (r *run) reconsider(ctx context.Context, b *store.Batch) error {
	requeue := func(id store.ID) {
		if !r.review.requeued[id] {
			r.review.requeued[id], b.Requeue = true, append(b.Requeue, id)
		}
	}
	states := []store.State{store.Redirect, store.Unverified}
	// With one start, nothing is judged before its scope has come to rest.
	if r.review.rescope || len(r.moves) > 0 && (len(r.starts) > 1 || r.Sitemap || r.config.Refresh) {
		states = append(states, store.OK, store.Skipped)
	}
	redirects := map[string]*store.Page{}
	for p, err := range r.store.Pages(ctx, states...) {
		if err != nil {
			return err
		}
		u, _ := weburl.Parse(p.URL)
		switch p.State {
		case store.Redirect:
			redirects[p.URL] = &store.Page{ID: p.ID, Redirect: p.Redirect}
			if p.Role&store.Moved != 0 && r.moves[p.URL] == "" {
				requeue(p.ID) // it was fetched before a start was known to lead here
			}
		case store.Unverified:
			if p.Depth <= r.MaxChain && p.Reason == r.traps.chainReason() {
				requeue(p.ID)
			}
		case store.OK:
			if how, _ := r.treat(u, p.Role); how == follow && p.Traits&store.Followed == 0 && r.isDocument(u, p.Role, how, p.MediaType) {
				requeue(p.ID)
			}
		case store.Skipped:
			if how, _ := r.treat(u, p.Role); dependsOnScope(p.Reason) && how != skip && !r.review.requeued[p.ID] {
				r.review.requeued[p.ID], b.Seeds = true, append(b.Seeds, queuedAs(u, u))
			}
		}
	}
	// A loop is walked twice, since a cookie from the first time may end it.
	for _, id := range loopMembers(redirects) {
		if r.review.requeued[id] {
			b.Rulings = append(b.Rulings, store.Ruling{ID: id, Verdict: store.Verdict{State: store.Broken, Cause: store.RedirectLoop, Reason: reasonLoop}})
		}
		requeue(id)
	}
	return nil
}

// loopMembers returns the redirects that lead back to themselves.
func loopMembers(redirects map[string]*store.Page) (members []store.ID) {
	reachedIn, walk := map[*store.Page]int{}, 0
	for _, p := range redirects {
		for walk++; p != nil && reachedIn[p] == 0; p = redirects[p.Redirect] {
			reachedIn[p] = walk
		}
		for ; p != nil && reachedIn[p] == walk; p = redirects[p.Redirect] {
			members, reachedIn[p] = append(members, p.ID), -1
		}
	}
	slices.Sort(members)
	return members
}

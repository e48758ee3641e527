package crawl

import (
	"context"
	"slices"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/prune"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// This file holds what a run does before its first request and whenever the
// queue runs dry: the judgements that need the whole graph.

// A review remembers what findMore has done in this run.
type review struct {
	rescope  bool              // pages may have been judged under another scope
	listed   bool              // the documents of the folders, or of the archive, are seeded
	settled  bool              // the depths were right, and no worker has been seen at work since
	requeued map[store.ID]bool // each page gets one more chance
}

// open seeds the crawl, and on resuming queues again what deserves another try.
func (r *run) open(ctx context.Context, agreed settings.Agreement) error {
	r.review = review{rescope: agreed.Rejudge || agreed.Resumed && r.config.Follow != nil, requeued: map[store.ID]bool{}}
	b := store.Batch{Seeds: r.rules.Seeds()}
	// Until a host answers, a start that once did shows an outage by its silence.
	if i := slices.IndexFunc(r.rules.StartURLs, func(u weburl.URL) bool { return u.Host() != "" }); i >= 0 && agreed.Resumed {
		if p, err := r.store.Page(ctx, b.Seeds[i].URL); err == nil && (p.State == store.OK || p.State == store.Redirect) {
			r.scheduler.SetProbeURL(r.rules.StartURLs[i])
		}
	}
	switch {
	case !agreed.Resumed:
	case r.config.Refresh:
		if err := r.refresh(ctx, agreed.Others); err != nil {
			return err
		}
	case !agreed.Others:
		states := []store.State{store.Broken, store.Unverified, store.Blocked}
		if agreed.Rejudge && r.rules.Sitemap {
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
	if err := r.openArchives(ctx, agreed, &b); err != nil {
		return err
	}
	return r.store.Commit(ctx, &b)
}

func deservesRetry(p *store.Page, settingsChanged bool) bool {
	switch start := p.Role&(store.Start|store.Moved) != 0; {
	case p.State == store.Unverified && p.Cause.IsLimit():
		return settingsChanged
	case p.State == store.Unverified:
		return p.Seq == 0 || start || slices.Contains([]store.Cause{store.NeedsLogin, store.Busy, store.StandIn, store.OwnTrouble}, p.Cause)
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
	if !r.review.listed && len(r.rules.Local.Folders) > 0 {
		r.review.listed = true
		return true, r.seedFolders(ctx)
	}
	if !r.review.listed && r.rules.WholeArchive {
		r.review.listed = true
		return true, r.store.Commit(ctx, &store.Batch{Seeds: r.archivedPages()})
	}
	// Pruning goes by depths only if they are limited. Otherwise they can wait
	// until it has no more rounds to make.
	if r.rules.MaxDepth == nil {
		if admitted, err := r.prune(ctx, true); err != nil || admitted {
			return true, err
		}
	}
	if err := r.store.Settle(ctx); err != nil {
		return false, err
	}
	if r.rules.MaxDepth != nil {
		if admitted, err := r.prune(ctx, true); err != nil || admitted {
			return true, err
		}
	}
	var b store.Batch
	if err := r.reconsider(ctx, &b); err != nil {
		return false, err
	}
	if err := r.renderForAnchors(ctx, &b); err != nil {
		return false, err
	}
	r.review.settled = len(b.Seeds)+len(b.Lessons) == 0
	if b.IsEmpty() {
		return true, nil // Settle may have brought pages within MaxDepth
	}
	return true, r.store.Commit(ctx, &b)
}

// prune classes the pages, and if it may, admits those that are to be fetched next.
func (r *run) prune(ctx context.Context, mayAdmit bool) (admitted bool, err error) {
	b, err := prune.Review(ctx, r.store, r.rules)
	// What an archive holds was never held back, so it has no more to sample.
	if !mayAdmit || r.input != nil {
		b.Admissions = nil
	}
	if err != nil || b.IsEmpty() {
		return false, err
	}
	return len(b.Admissions) > 0, r.store.Commit(ctx, &b)
}

// seedFolders adds the documents that links have not reached. They come last, so
// that those which links do reach have their depth by then.
func (r *run) seedFolders(ctx context.Context) error {
	var b store.Batch
	for i := range r.rules.Local.Folders {
		f := &r.rules.Local.Folders[i]
		documents, err := r.rules.Local.Documents(ctx, f)
		if err != nil {
			return err
		}
		for _, u := range documents {
			if how, _ := r.rules.Treat(u, 0); how != policy.Skip {
				b.Seeds = append(b.Seeds, policy.Seed(u, store.Listed))
			}
		}
		if sitemap, found := f.Sitemap(); found && r.rules.Sitemap {
			b.Seeds = append(b.Seeds, policy.Seed(sitemap, store.Start|store.Sitemap))
		}
	}
	return r.store.Commit(ctx, &b)
}

// reconsider corrects the verdicts that depended on the order of the crawl.
func (r *run) reconsider(ctx context.Context, b *store.Batch) error {
	requeue := func(id store.ID) {
		if !r.review.requeued[id] {
			r.review.requeued[id] = true
			b.Requeue = append(b.Requeue, id)
		}
	}
	states, moves := []store.State{store.Redirect, store.Unverified}, r.scheduler.Moves()
	// With one start, nothing is judged before its scope has come to rest.
	if r.review.rescope || len(moves) > 0 && (len(r.rules.Starts) > 1 || r.rules.Sitemap || r.config.Refresh) {
		states = append(states, store.OK, store.Skipped)
	}
	// A file may have been only confirmed before a page was seen to need it.
	mayLackRequisites := r.output != nil && (r.rules.CheckExternal || r.rules.CheckOwnHost)
	if mayLackRequisites {
		states = append(states, store.OK)
	}
	redirects, ids := map[string]string{}, map[string]store.ID{}
	for p, err := range r.store.Pages(ctx, states...) {
		if err != nil {
			return err
		}
		switch {
		case p.State == store.Redirect:
			redirects[p.URL], ids[p.URL] = p.Redirect, p.ID
			if p.Role&store.Moved != 0 && moves[p.URL] == "" {
				requeue(p.ID) // it was fetched before a start was known to lead here
			}
		case p.Cause == store.OverMaxChain && p.Depth <= r.rules.MaxChain:
			requeue(p.ID)
		case mayLackRequisites && p.Role&store.Requisite != 0 && p.State == store.OK && p.Traits&store.Followed == 0:
			if kept, err := r.store.Captures(ctx, []string{p.URL}); err != nil {
				return err
			} else if kept[p.URL].Code == 0 {
				requeue(p.ID)
			}
		case p.State == store.OK && p.Traits&store.Followed == 0:
			u, _ := weburl.Parse(p.URL)
			if how, _ := r.rules.Treat(u, p.Role); how == policy.Follow && r.rules.IsDocument(u, p.Role, how, p.MediaType) {
				requeue(p.ID)
			}
		case p.Cause.DependsOnScope() && !r.review.requeued[p.ID]:
			u, _ := weburl.Parse(p.URL)
			if how, _ := r.rules.Treat(u, p.Role); how != policy.Skip {
				r.review.requeued[p.ID] = true
				b.Seeds = append(b.Seeds, policy.Seed(u, 0))
			}
		}
	}
	// A loop is walked twice, since a cookie from the first time may end it.
	for _, url := range slices.Sorted(slices.Values(graph.Loops(redirects))) {
		if r.review.requeued[ids[url]] {
			b.Rulings = append(b.Rulings, store.Ruling{ID: ids[url], Verdict: graph.LoopVerdict()})
		}
		requeue(ids[url])
	}
	return nil
}

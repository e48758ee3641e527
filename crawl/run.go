package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/schedule"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/visit"
	"github.com/wend/wend/weburl"
)

const (
	// batchAge is the longest that a result waits to be committed.
	batchAge = 200 * time.Millisecond
	// shutdownGrace is how long the last commit may take once the context has ended.
	shutdownGrace = 10 * time.Second
)

// A run is the loop that stands between the store and the scheduler. All of it
// belongs to the goroutine that called Run.
type run struct {
	config    *Config
	callbacks *callbacks
	rules     *policy.Rules
	store     store.Writer
	scheduler *schedule.Scheduler
	input     *archive.Archive // or nil
	output    *archive.Writer  // or nil

	review            review
	progress          Progress
	fetched, rendered int
	joinedFirstCrawl  bool // in the place of a refresh
}

func (db *DB) runCrawl(ctx context.Context, w store.Writer, cfg *Config, given settings.Settings, starts []weburl.URL) (Stats, error) {
	began := time.Now()
	work, stopWork := context.WithCancel(ctx)
	defer stopWork()
	calls := &callbacks{config: cfg, stopWork: stopWork}
	agreed, rules, err := db.join(ctx, w, calls, given, starts)
	if err != nil {
		return Stats{}, err
	}
	hooks := calls.visitHooks()
	if agreed.Resumed {
		hooks.KnownPages, err = knownPages(ctx, w, rules)
	}
	if err == nil {
		hooks.Archive, err = db.openOutput(ctx, w, cfg, &rules.Settings)
	}
	if err != nil {
		return Stats{}, errors.Join(err, w.End(context.WithoutCancel(ctx)))
	}
	if hooks.Archive != nil {
		defer hooks.Archive.Close()
		w = archivedStore{w, hooks.Archive}
	}
	visits := visit.NewPool(rules, newClient(ctx, cfg, rules), hooks)
	defer visits.Close()
	scheduler := schedule.New(work, rules, visits)
	r := &run{config: cfg, callbacks: calls, rules: rules, store: w, scheduler: scheduler, output: hooks.Archive}
	r.input, _ = cfg.Fetcher.(*archive.Archive)

	// An interrupt does not cut a commit short, or its pages would be fetched twice.
	saving, cancel := withGrace(ctx)
	defer cancel()
	err = r.open(ctx, agreed)
	if err == nil {
		if rules.MaxTime > 0 {
			defer time.AfterFunc(rules.MaxTime, stopWork).Stop()
		}
		err = r.loop(ctx, work, saving)
	}
	stop := Finished
	if ctx.Err() != nil || calls.failure() != nil {
		stop = Interrupted
	} else if work.Err() != nil {
		stop = AtMaxTime
	}
	r.scheduler.Stop()

	// What is finished is kept, and told, even though ctx has ended.
	if err == nil || ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		err = r.commit(saving)
	}
	if err == nil && stop == Finished {
		err = r.noteStall(saving)
	}
	if err == nil && stop == AtMaxTime {
		_, err = r.prune(saving, false) // so that what was fetched has its classes
	}
	if err == nil && r.output != nil {
		err = r.output.End(saving)
	}
	if err = cmp.Or(err, w.End(saving)); err != nil {
		return Stats{}, fmt.Errorf("cannot store the crawl: %w", err)
	}
	stats, err := r.stats(saving, stop)
	if err == nil && agreed.Resumed {
		stats.Kept, err = r.kept(saving)
	}
	stats.JoinedFirstCrawl = r.joinedFirstCrawl
	stats.Resumed, stats.Elapsed = agreed.Resumed, time.Since(began)
	return stats, cmp.Or(calls.failure(), ctx.Err(), err)
}

// join makes this worker a part of the stored crawl, or stores a new one.
func (db *DB) join(ctx context.Context, w store.Writer, calls *callbacks, given settings.Settings, starts []weburl.URL) (
	agreed settings.Agreement, rules *policy.Rules, err error,
) {
	cfg := calls.config
	err = w.Begin(ctx, func(stored store.Plan, others bool) (plan store.Plan, err error) {
		if agreed, err = given.Agree(stored.Settings, others, cfg.Refresh); err != nil {
			return plan, err
		}
		if given.WARC == "" && !db.isShared {
			agreed.WARC = archive.Locate(agreed.WARC, agreed.WARCID, filepath.Dir(db.name))
		}
		if rules, err = policy.New(agreed.Settings, calls.policyOptions()); err != nil {
			return plan, err
		}
		if rules.Render != "" && cfg.Renderer == nil {
			return plan, errors.New("the crawl renders its pages, and has no Renderer")
		}
		if rules.WARC != "" {
			if err := archive.CheckPlace(rules.WARC, rules.WARCID); err != nil {
				return plan, err
			}
		}
		has := hasCredentials(cfg, starts, rules.StartURLs)
		if agreed.Credentials && !has {
			return plan, ErrCredentials
		}
		agreed.Credentials, rules.Credentials = has, has || readsArchiveOfLogin(cfg)
		return agreed.Plan(), nil
	})
	if err == nil {
		keepPasswords(&rules.Passwords, cfg, starts)
	}
	return agreed, rules, err
}

// withGrace returns a context that ends shutdownGrace after ctx does.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, cancel) })
	return later, func() { stop(); cancel() }
}

// loop commits and leases until the crawl has run out of work, or work ends.
// Commits are made under saving, and all else under ctx.
func (r *run) loop(ctx, work, saving context.Context) error {
	tick := time.NewTicker(batchAge)
	defer tick.Stop()
	for work.Err() == nil {
		if err := r.commit(saving); err != nil {
			return err
		}
		idle, err := r.lease(ctx)
		if err != nil {
			return err
		}
		if r.config.OnProgress != nil {
			r.callbacks.onProgress(r.progress)
		}
		if idle {
			r.scheduler.ReleaseHosts()
			if err := r.commit(saving); err != nil {
				return err
			}
			if more, err := r.findMore(ctx); err != nil || !more {
				return err
			}
			continue
		}
		r.review.settled = false
		select {
		case <-r.scheduler.Due():
		case <-tick.C:
		case <-work.Done():
		}
	}
	return nil
}

// commit stores what has been finished, and tells of it.
func (r *run) commit(ctx context.Context) error {
	var results []store.Result
	err := r.scheduler.Commit(func(b *store.Batch) error {
		results = b.Results
		return r.store.Commit(ctx, b)
	})
	if err != nil {
		return err
	}
	for i := range results {
		page := &results[i].Page
		r.progress.Done++
		if page.State == store.Broken || page.State == store.Unverified {
			r.progress.Failed++
		}
		if !page.FetchedAt.IsZero() {
			r.fetched++
		}
		if page.Traits&store.Rendered != 0 {
			r.rendered++
		}
		if r.config.OnPage != nil {
			r.callbacks.onPage(newPage(page))
		}
	}
	return nil
}

// lease gets the scheduler work, and reports whether the whole crawl has none.
func (r *run) lease(ctx context.Context) (idle bool, err error) {
	return r.scheduler.Lease(func(d store.Demand) (store.Lease, error) {
		lease, err := r.store.Lease(ctx, d)
		r.progress.Queued = lease.Queued
		return lease, err
	})
}

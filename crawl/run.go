package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/schedule/frontier"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

const (
	// A batch is committed when it is this large or this old, or sooner if a
	// host would go hungry. At maxBatchBytes, requests wait for the store.
	fullBatch      = 512
	fullBatchBytes = 4 << 20
	maxBatchBytes  = 16 << 20
	batchAge       = 200 * time.Millisecond
	// farewell is how long the last commit may take once the context has ended.
	farewell = 10 * time.Second
)

// A run is one worker's part in a crawl. One goroutine, in loop, talks to the
// store; others, in visitAll, make the requests.
type run struct {
	*rules
	config *Config
	store  store.Writer
	client *fetch.Client
	traps  *traps
	budget *bodyBudget

	work          context.Context // ends when no more requests are to be made
	visitors      sync.WaitGroup
	spareVisitors sync.Pool
	syncNow       chan struct{}
	alarm         *time.Timer // dispatches when a pause has ended

	mu       sync.Mutex
	frontier *frontier.Frontier
	hosts    map[string]*host
	origins  map[originKey]*origin
	parked   map[string]parking
	moves    map[string]string
	delayed  []delayed
	visiting int
	wakeAt   time.Time

	leased      context.Context // ends with work, or when the lease runs out
	endLease    context.CancelFunc
	leasedUntil time.Time
	expiry      *time.Timer

	witness         weburl.URL // on the host that answered last
	witnessIsRemote bool

	batch          store.Batch
	settled        []*frontier.Job // whose results are in the batch
	batchBytes     int
	committing     int // results that have left the batch and whose links are not yet leased
	hungry         bool
	spent, granted int // of MaxPages, by results that are not yet committed

	// Only loop's goroutine uses these.
	progress Progress
	fetched  int
	review   review
}

func runCrawl(ctx context.Context, w store.Writer, cfg *Config, given settings.Settings, starts []weburl.URL) (Stats, error) {
	began := time.Now()
	var agreed settings.Agreement
	var rules *rules
	err := w.Begin(ctx, func(stored store.Plan, others bool) (plan store.Plan, err error) {
		if agreed, err = given.Agree(stored.Settings, others, cfg.Refresh); err != nil {
			return plan, err
		}
		if rules, err = newRules(agreed.Settings, cfg); err != nil {
			return plan, err
		}
		has := hasCredentials(cfg, starts, rules.starts)
		if agreed.Credentials && !has {
			return plan, ErrCredentials
		}
		agreed.Credentials = has
		return agreed.Plan(), nil
	})
	if err != nil {
		return Stats{}, err
	}
	rules.passwords.keepGiven(cfg, starts)
	r := &run{
		rules: rules, config: cfg, store: w, client: newClient(ctx, cfg.Client, rules),
		traps: &traps{Settings: &rules.Settings, counts: map[uint64]int32{}}, budget: newBodyBudget(),
		syncNow: make(chan struct{}, 1), frontier: frontier.New(rules.Concurrency == 1),
		hosts: map[string]*host{}, origins: map[originKey]*origin{}, parked: map[string]parking{}, moves: map[string]string{},
	}
	defer r.client.Close()

	stop, err := Interrupted, r.open(ctx, agreed)
	if err == nil {
		stop, err = r.crawl(ctx)
	}
	// What is finished is kept, and told, even though ctx has ended.
	last, cancel := lingering(ctx)
	defer cancel()
	if err == nil || ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		err = r.commit(last)
	}
	if endErr := w.End(last); err != nil || endErr != nil {
		return Stats{}, fmt.Errorf("cannot store the crawl: %w", cmp.Or(err, endErr))
	}
	stats, err := r.stats(last, stop)
	stats.Resumed, stats.Elapsed = agreed.Resumed, time.Since(began)
	return stats, cmp.Or(ctx.Err(), err)
}

// lingering returns a context that ends some time after ctx does.
func lingering(ctx context.Context) (context.Context, context.CancelFunc) {
	last, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(farewell, cancel) })
	return last, func() { stop(); cancel() }
}

// crawl runs the loop, and returns once every request has ended and every host
// is leaving.
func (r *run) crawl(ctx context.Context) (Stop, error) {
	work, stop := context.WithCancel(ctx)
	defer stop()
	if limit := r.config.MaxTime; limit > 0 {
		defer time.AfterFunc(limit, stop).Stop()
	}
	r.work = work
	r.renewLease(time.Time{})
	r.alarm = time.AfterFunc(time.Hour, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.wakeAt = time.Time{}
		if r.dispatch(false); r.wantsSync() {
			r.wakeSync()
		}
	})
	defer r.alarm.Stop()

	err := r.loop(ctx)
	why := Finished
	if ctx.Err() != nil {
		why = Interrupted
	} else if work.Err() != nil {
		why = AtMaxTime
	}
	r.mu.Lock()
	stop()
	r.renewLease(time.Time{})
	r.mu.Unlock()
	r.visitors.Wait()
	r.leaveAll()
	return why, err
}

func (r *run) leaveAll() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, h := range r.hosts {
		r.leave(h)
	}
}

func (r *run) loop(ctx context.Context) error {
	// An interrupt does not cut a commit short, or its pages would be fetched twice.
	committing, cancel := lingering(ctx)
	defer cancel()
	tick := time.NewTicker(batchAge)
	defer tick.Stop()
	for r.work.Err() == nil {
		if err := r.commit(committing); err != nil {
			return err
		}
		idle, err := r.lease(ctx)
		if err != nil {
			return err
		}
		if r.config.OnProgress != nil {
			r.config.OnProgress(r.progress)
		}
		if idle {
			r.leaveAll()
			if err := r.commit(committing); err != nil {
				return err
			}
			if more, err := r.findMore(ctx); err != nil || !more {
				return err
			}
			continue
		}
		r.review.settled = false
		select {
		case <-r.syncNow:
		case <-tick.C:
		case <-r.work.Done():
		}
	}
	return nil
}

// wantsSync reports whether loop should go to the store without waiting for its tick.
func (r *run) wantsSync() bool {
	results := len(r.batch.Results)
	stalled := r.visiting == 0 && (results > 0 || len(r.hosts) > r.frontier.Size())
	unfunded := r.MaxPages > 0 && r.spent >= r.granted && results > 0
	return r.hungry || stalled || unfunded || results >= fullBatch || r.batchBytes >= fullBatchBytes
}

func (r *run) wakeSync() {
	select {
	case r.syncNow <- struct{}{}:
	default:
	}
}

// commit stores the batch, while requests go on into the next.
func (r *run) commit(ctx context.Context) error {
	r.mu.Lock()
	r.storeHosts(time.Now())
	batch, jobs := r.batch, r.settled
	r.batch, r.settled, r.batchBytes, r.hungry = store.Batch{}, nil, 0, false
	r.committing += len(jobs)
	r.mu.Unlock()
	if len(batch.Results)+len(batch.Seeds)+len(batch.Hosts)+len(batch.Release) == 0 {
		return nil
	}
	if err := r.store.Commit(ctx, &batch); err != nil {
		return err
	}

	r.mu.Lock()
	for _, job := range jobs {
		if job.Host.Forget(job.ID); job.Paid {
			r.spent--
			r.granted--
		}
	}
	r.mu.Unlock()
	for i := range batch.Results {
		page := &batch.Results[i].Page
		if r.progress.Done++; page.State == store.Broken || page.State == store.Unverified {
			r.progress.Failed++
		}
		if !page.FetchedAt.IsZero() {
			r.fetched++
		}
		if r.config.OnPage != nil {
			r.config.OnPage(newPage(page))
		}
	}
	return nil
}

// lease asks the store for work and starts it. It reports whether the whole
// crawl has run out of work.
func (r *run) lease(ctx context.Context) (idle bool, err error) {
	r.mu.Lock()
	asked := time.Now()
	demand := r.demand(asked)
	r.mu.Unlock()
	lease, err := r.store.Lease(ctx, demand)
	if err != nil {
		return false, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.accept(demand, lease, asked)
	r.committing = 0
	if lease.Idle && r.visiting == 0 && len(r.batch.Results)+len(r.batch.Seeds) == 0 {
		return true, nil
	}
	r.dispatch(false)
	// The budget was demanded before this work was known.
	underfunded := r.MaxPages > 0 && len(lease.Queues) > 0 && lease.Budget == demand.Budget && r.spent >= r.granted
	if r.wantsSync() || underfunded {
		r.wakeSync()
	}
	return false, nil
}

package crawl

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/wend/wend/internal/schedule/frontier"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// This file starts visits and takes their outcomes. All but visitAll is called
// with the run's lock held.

// A delayed job waits to be tried again.
type delayed struct {
	job *frontier.Job
	due time.Time
}

// dispatch starts as many visits as may start now, less one that it returns if
// the caller can make it itself.
func (r *run) dispatch(keepOne bool) (kept *visit) {
	now := time.Now()
	wake := r.resumeDelayed(now)
	for r.visiting < r.Concurrency && r.mayRequest(now) {
		job, when := r.frontier.Next(now, r.MaxPages == 0 || r.spent < r.granted)
		if job == nil {
			wake = earliest(wake, when)
			break
		}
		v := r.prepare(job, now)
		if v == nil {
			continue
		}
		if r.visiting++; keepOne && kept == nil {
			kept = v
		} else {
			r.visitors.Go(func() { r.visitAll(v) })
		}
	}
	if !wake.IsZero() && !wake.Equal(r.wakeAt) {
		r.wakeAt = wake
		r.alarm.Reset(wake.Sub(now))
	}
	return kept
}

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func (r *run) mayRequest(now time.Time) bool {
	switch {
	case r.leased.Err() != nil, !r.leasedUntil.IsZero() && now.After(r.leasedUntil):
		return false
	case r.isExact():
		// The next URL is known only once the last page's links are in the queue.
		return len(r.batch.Results)+r.committing == 0
	}
	return r.batchBytes < maxBatchBytes
}

func (r *run) isExact() bool { return r.Concurrency == 1 }

// resumeDelayed queues the jobs that are due, and returns when the next one is.
func (r *run) resumeDelayed(now time.Time) (next time.Time) {
	r.delayed = slices.DeleteFunc(r.delayed, func(d delayed) bool {
		if d.due.After(now) && !d.job.Host.Removed() {
			next = earliest(next, d.due)
			return false
		}
		r.putBack(d.job)
		return true
	})
	return next
}

func (r *run) putBack(job *frontier.Job) {
	if job.Host.Removed() {
		r.refund(job)
	} else {
		r.frontier.PutBack(job)
	}
}

func (r *run) refund(job *frontier.Job) {
	if job.Paid {
		job.Paid = false
		r.spent--
	}
}

// prepare returns the visit that a job needs next, or settles a job that needs none.
func (r *run) prepare(job *frontier.Job, now time.Time) *visit {
	h := r.hosts[job.Host.Name]
	v := &visit{job: job, host: h, ctx: r.leased}
	if outcome := r.screen(v, now); outcome != nil {
		r.frontier.Finish(job)
		r.settle(h, job, new(newResult(job, *outcome)))
		return nil
	}
	if !job.Paid && !job.Fetched {
		job.Paid = true
		r.spent++
	}
	switch v.errand {
	case seekSitemap:
		v.guess, v.origin.guesses = v.origin.guesses[0], v.origin.guesses[1:]
		fallthrough
	case readRobots:
		r.frontier.HoldBack(job.Host, true)
	}
	v.witness = r.witnessFor(h, v.url)
	h.Started(now)
	return v
}

// screen fills in a visit, and returns a verdict if no request is needed for one.
func (r *run) screen(v *visit, now time.Time) *verdict {
	job, first := v.job, !v.job.Begun
	job.Begun = true
	var err error
	if v.url, err = weburl.Parse(job.URL); err != nil {
		return &verdict{store.Broken, "invalid URL"}
	}
	// The scope may have moved, or the settings changed, since the URL was queued.
	var reason string
	if v.how, reason = r.treat(v.url, job.Role); v.how == skip {
		return &verdict{store.Skipped, reason}
	}
	if first && v.how == follow && job.Role&store.Start == 0 {
		if reason := r.traps.check(v.url, job.Depth); reason != "" {
			return &verdict{store.Unverified, reason}
		}
	}
	switch {
	case v.how == confirm && r.config.Vouch != nil && !isLocal(v.url) && r.config.Vouch(job.URL):
		return &verdict{state: store.OK}
	case v.host.refusals >= maxRefusals:
		return &verdict{store.Unverified, "the host keeps saying that it is busy"}
	case r.documents[v.url] != nil:
		return nil
	}
	v.origin = r.originOf(v.url)
	if v.errand = r.errandFor(v, now); v.origin == nil || v.errand == readRobots || r.IgnoreRobots {
		return nil
	}
	if outcome := v.origin.robotsVerdict(v.url); outcome != nil {
		return outcome
	}
	v.host.obey(v.origin.file.rules.Delay)
	return nil
}

// visitAll makes a visit, and then others for as long as one is ready at once.
func (r *run) visitAll(v *visit) {
	w, _ := r.spareVisitors.Get().(*visitor)
	if w == nil {
		w = &visitor{run: r}
	}
	defer r.spareVisitors.Put(w)
	for v != nil {
		w.perform(v)
		r.mu.Lock()
		r.complete(v, time.Now())
		v = r.dispatch(true)
		if r.wantsSync() {
			r.wakeSync()
		}
		r.mu.Unlock()
	}
}

// complete takes the outcome of a visit.
func (r *run) complete(v *visit, now time.Time) {
	job, h := v.job, v.host
	r.visiting--
	r.noteAnswer(v, now)
	if v.learned != nil {
		v.origin.file = v.learned
		if delay := v.learned.rules.Delay; !r.IgnoreRobots && delay <= maxWait {
			h.obey(delay)
			h.Rest(now, h.Delay)
		}
	}
	r.batch.Seeds = append(r.batch.Seeds, v.seeds...)
	// While robots.txt is awaited, and in an exact order, nothing may overtake.
	if v.errand != noErrand || r.isExact() {
		h.Rest(now, v.backoff)
		v.backoff = 0
	}
	if v.errand != noErrand {
		r.frontier.HoldBack(job.Host, false)
	}
	r.frontier.Finish(job)
	switch {
	case v.next == done:
		r.settle(h, job, &v.result)
	case v.next == outage:
		r.refund(job)
		r.park(h, now)
	case v.backoff > 0:
		r.delayed = append(r.delayed, delayed{job, now.Add(v.backoff)})
	default:
		r.putBack(job)
	}
}

// settle adds a job's result to the batch.
func (r *run) settle(h *host, job *frontier.Job, result *store.Result) {
	if h.lost || result.Page.FetchedAt.IsZero() {
		r.refund(job)
	}
	if h.lost {
		return
	}
	if page := &result.Page; page.Redirect != "" && result.Targets[0].Role&store.Moved != 0 {
		r.batch.Moves = append(r.batch.Moves, store.Move{From: page.URL, To: page.Redirect})
	}
	r.batch.Results, r.settled = append(r.batch.Results, *result), append(r.settled, job)
	const overhead = 200 // of a result or a target
	r.batchBytes += overhead + len(result.Anchors)
	for i := range result.Targets {
		r.batchBytes += overhead + len(result.Targets[i].Occurrences)
	}
	// A host's queue is refilled before it runs dry, if the store is known to have more.
	if queued := h.Queued(); queued == 0 || h.hasMore && queued <= r.window()/2 || r.Order == settings.DepthFirst {
		r.hungry = r.hungry || h.hasMore || len(result.Targets) > 0
	}
}

// noteAnswer updates what is known of a visit's host.
func (r *run) noteAnswer(v *visit, now time.Time) {
	h := v.host
	if !v.busy {
		h.Ended(now, v.took)
	} else if v.pause <= maxWait {
		h.Refused(now, v.pause)
	} else {
		h.Refused(now, 0)
	}
	if v.answerer.IsZero() || isLocal(v.url) {
		return
	}
	switch {
	case !v.busy:
		h.refusals = 0
	case v.pause > maxWait:
		h.refusals += maxRefusals/3 + 1
	case v.next == done:
		h.refusals++
	}
	if name := v.url.Scheme(); !h.hasAnswered(name) {
		h.answered = strings.TrimSpace(h.answered + " " + name)
		h.changed = true
	}
	if h.witness.IsZero() {
		h.witness = v.answerer
	}
	// Loopback answers even when the network is down.
	if !h.onLoopback || !r.witnessIsRemote {
		r.witness, r.witnessIsRemote = h.witness, !h.onLoopback
	}
}

// witnessFor returns a URL whose silence shows that a failure at u is an
// outage: the same server if that has answered before, or else another.
func (r *run) witnessFor(h *host, u weburl.URL) weburl.URL {
	switch {
	case isLocal(u):
		return weburl.URL{}
	case h.witness.Scheme() == u.Scheme():
		return h.witness
	case h.hasAnswered(u.Scheme()):
		return u
	}
	return r.witness
}

// renewLease lets requests go on until a time, or for ever if that is zero.
// Those in flight are cut off then.
func (r *run) renewLease(until time.Time) {
	if r.expiry != nil && !r.expiry.Stop() || r.leased == nil {
		r.leased, r.endLease = context.WithCancel(r.work)
	}
	if r.leasedUntil, r.expiry = until, nil; !until.IsZero() {
		r.expiry = time.AfterFunc(time.Until(until), r.endLease)
	}
}

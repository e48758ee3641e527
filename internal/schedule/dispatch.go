package schedule

import (
	"context"
	"slices"
	"time"

	"github.com/wend/wend/internal/schedule/frontier"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/visit"
	"github.com/wend/wend/weburl"
)

// A task is a visit, and what the scheduler needs to take its outcome. Only the
// Visit is handed out.
type task struct {
	visit.Visit
	ctx    context.Context // of the lease under which it began
	job    *frontier.Job
	host   *host
	origin *origin // nil if the protocol has no robots.txt
	lender *host   // another whose turn it has taken
}

// A delayed job waits to be tried again.
type delayed struct {
	job *frontier.Job
	due time.Time
}

// dispatch starts as many visits as may start now, less one that it returns if
// the caller can make it itself.
func (s *Scheduler) dispatch(keepOne bool) (kept *task) {
	now := time.Now()
	wake := s.resumeDelayed(now)
	for s.visiting < s.rules.Concurrency && s.mayRequest(now) {
		job, when := s.frontier.Next(now, !s.budget.isSpent())
		if job == nil {
			wake = earliest(wake, when)
			break
		}
		t := s.prepare(job, now)
		if t == nil {
			continue
		}
		s.visiting++
		if keepOne && kept == nil {
			kept = t
		} else {
			s.visitors.Go(func() { s.performAll(t) })
		}
	}
	s.alarm.set(wake, now)
	return kept
}

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func (s *Scheduler) mayRequest(now time.Time) bool {
	switch {
	case !s.lease.isValid(now):
		return false
	case s.isExact():
		// The next URL is known only once the last page's links are in the queue.
		return len(s.outbox.batch.Results)+s.outbox.committing == 0
	}
	return s.outbox.bytes < maxBatchBytes
}

// isExact reports whether URLs are fetched in the very order of their ranks.
func (s *Scheduler) isExact() bool { return s.rules.Concurrency == 1 }

func (s *Scheduler) isDepthFirst() bool { return s.rules.Order == settings.DepthFirst }

// resumeDelayed queues the jobs that are due, and returns when the next one is.
func (s *Scheduler) resumeDelayed(now time.Time) (next time.Time) {
	s.delayed = slices.DeleteFunc(s.delayed, func(d delayed) bool {
		if d.due.After(now) && !d.job.Host.Removed() {
			next = earliest(next, d.due)
			return false
		}
		s.putBack(d.job)
		return true
	})
	return next
}

func (s *Scheduler) putBack(job *frontier.Job) {
	if job.Host.Removed() {
		s.budget.refund(job)
	} else {
		s.frontier.PutBack(job)
	}
}

// prepare returns the task that a job needs next, or settles a job that needs none.
func (s *Scheduler) prepare(job *frontier.Job, now time.Time) *task {
	t := &task{Visit: visit.Visit{Job: job.Job, Host: job.Host.Name}, ctx: s.lease.ctx, job: job, host: s.hosts[job.Host.Name]}
	if verdict := s.screen(t, now); verdict.State != store.Pending {
		s.frontier.Finish(job)
		t.Settle(verdict)
		s.settle(t)
		return nil
	}
	if wait := s.borrowTurn(t, now); wait > 0 {
		t.host.Rest(now, wait)
		s.frontier.Finish(job)
		s.putBack(job)
		return nil
	}
	s.budget.charge(job)
	if t.Purpose != visit.ForPage {
		s.frontier.HoldBack(job.Host, true)
	}
	t.Paced = t.host.Delay > 0
	t.IsOutage = func(ctx context.Context) bool { return s.isOutage(ctx, t) }
	if s.rules.Render != "" {
		t.Turns = turns{s, t.host}
	}
	t.host.Started(now)
	return t
}

// screen fills in a task. It returns a verdict that needs no request, or the zero one.
func (s *Scheduler) screen(t *task, now time.Time) (verdict store.Verdict) {
	first := !t.job.Begun
	t.job.Begun = true
	var err error
	if t.URL, err = weburl.Parse(t.Job.URL); err != nil {
		return store.Verdict{State: store.Broken, Cause: store.InvalidURL, Reason: "invalid URL"}
	}
	t.How, verdict = s.rules.Screen(t.URL, &t.Job.Entry, first)
	_, isGiven := s.rules.Document(t.URL)
	switch {
	case verdict.State != store.Pending, isGiven:
		return verdict
	case t.host.refusals >= maxRefusals:
		return store.Verdict{State: store.Unverified, Cause: store.Busy, Reason: "the host keeps saying that it is busy"}
	}
	return s.consultRobots(t, now)
}

// performAll performs a task, and then others for as long as one is ready at
// once. It is called without the lock.
func (s *Scheduler) performAll(t *task) {
	for t != nil {
		s.visits.Perform(t.ctx, &t.Visit)
		s.mu.Lock()
		s.complete(t, time.Now())
		t = s.dispatch(true)
		s.signalIfDue()
		s.mu.Unlock()
	}
}

// complete takes the outcome of a visit.
func (s *Scheduler) complete(t *task, now time.Time) {
	job := t.job
	job.Job = t.Job
	s.visiting--
	s.noteAnswer(t, now)
	if t.lender != nil {
		t.lender.Ended(now, t.Took)
		s.frontier.GiveBack(t.lender.Host)
	}
	if t.Robots != nil {
		s.noteRobots(t, now)
	}
	if t.Unasked {
		delete(t.origin.guessed, t.Instead)
	}
	s.outbox.batch.Seeds = append(s.outbox.batch.Seeds, t.Seeds...)
	s.outbox.batch.Lessons = append(s.outbox.batch.Lessons, t.Lessons...)
	// While robots.txt is awaited, and in an exact order, nothing may overtake.
	if t.Purpose != visit.ForPage || s.isExact() {
		t.host.Rest(now, t.Backoff)
		t.Backoff = 0
	}
	if t.Purpose != visit.ForPage {
		s.frontier.HoldBack(job.Host, false)
	}
	s.frontier.Finish(job)
	s.announceTurn()
	switch {
	case t.Next == visit.Done:
		s.settle(t)
	case t.Next == visit.Outage:
		s.budget.refund(job)
		s.park(t.host, now)
	case t.Next == visit.LoggedOut:
		s.budget.refund(job)
		s.parked[t.Host] = parking{times: maxParks, loggedOut: true}
		s.leave(t.host)
	case t.Backoff > 0:
		s.delayed = append(s.delayed, delayed{job, now.Add(t.Backoff)})
	default:
		s.putBack(job)
	}
}

// settle adds a task's result to the batch.
func (s *Scheduler) settle(t *task) {
	h, result := t.host, &t.Result
	if h.lost || result.Page.FetchedAt.IsZero() {
		s.budget.refund(t.job)
	}
	if h.lost {
		return
	}
	s.outbox.add(t.job, result)
	// A host's queue is refilled before it runs dry, if the store is known to have more.
	if queued := h.Queued(); queued == 0 || h.hasMore && queued <= s.window()/2 || s.isDepthFirst() {
		s.outbox.queueIsLow = s.outbox.queueIsLow || h.hasMore || len(result.Targets) > 0
	}
}

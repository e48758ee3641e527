// Package schedule decides when each request is made. It holds one worker's
// hosts, their robots.txt files, the retries and the page budget, and starts the
// visits. It talks to no database: the crawl's loop brings it leases, and takes
// its batches away.
//
// One lock guards all its state. Exported methods take the lock, and the others
// are called with it held, unless they say otherwise.
package schedule

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/schedule/frontier"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/visit"
	"github.com/wend/wend/weburl"
)

// A Scheduler is one worker's part in a crawl. Its methods are for the one
// goroutine that talks to the store.
type Scheduler struct {
	rules    *policy.Rules
	visits   *visit.Pool
	visitors sync.WaitGroup
	due      chan struct{} // see Due

	mu        sync.Mutex
	frontier  *frontier.Frontier
	hosts     map[string]*host
	origins   map[originKey]*origin
	parked    map[string]parking
	moves     map[string]string
	delayed   []delayed
	visiting  int
	alarm     alarm
	lease     lease
	budget    pageBudget
	lastHeard *probeTarget // of the network
	outbox    outbox
	strangers map[string]*stranger
	turnEnded chan struct{} // closed when a slot is freed; nil if nobody waits for that
}

// New returns a scheduler that has no hosts yet. Its visits end when ctx does.
func New(ctx context.Context, rules *policy.Rules, visits *visit.Pool) *Scheduler {
	s := &Scheduler{
		rules: rules, visits: visits, due: make(chan struct{}, 1),
		hosts: map[string]*host{}, origins: map[originKey]*origin{}, parked: map[string]parking{}, moves: map[string]string{},
		budget: pageBudget{limited: rules.MaxPages > 0},
	}
	s.frontier = frontier.New(s.isExact())
	s.lease.work, s.lease.stopWork = context.WithCancel(ctx)
	s.lease.renew(time.Time{})
	s.alarm.timer = time.AfterFunc(time.Hour, s.ring)
	return s
}

// Due signals that the store is needed now: a batch is full, or a queue is low.
func (s *Scheduler) Due() <-chan struct{} { return s.due }

// Stop cuts off the requests in flight and waits for their visits. Every host is
// then released with the next batch.
func (s *Scheduler) Stop() {
	s.mu.Lock()
	s.lease.stopWork()
	s.lease.renew(time.Time{})
	s.alarm.timer.Stop()
	s.mu.Unlock()
	s.visitors.Wait()
	s.ReleaseHosts()
}

// ReleaseHosts stops every host's requests. Each is released with the first
// batch after those in flight have ended.
func (s *Scheduler) ReleaseHosts() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.hosts {
		s.leave(h)
	}
}

// SetProbeURL names a URL that answered in an earlier run. Until a host answers
// in this one, its silence is what shows an outage.
func (s *Scheduler) SetProbeURL(u weburl.URL) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastHeard = s.newProbeTarget(u)
}

// Moves returns the redirects of starts that are known, by their source.
func (s *Scheduler) Moves() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.moves)
}

// Down returns the hosts that are left alone now for having stopped answering,
// those on which the login was lost, and whether any host ever was left alone.
func (s *Scheduler) Down() (silent, loggedOut []string, ever bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range slices.Sorted(slices.Values(s.parkedHosts(time.Now()))) {
		if s.parked[name].loggedOut {
			loggedOut = append(loggedOut, name)
		} else {
			silent = append(silent, name)
		}
	}
	return silent, loggedOut, len(s.parked) > 0
}

// Lease says what the worker can use to ask, which is called without the lock,
// and starts the work that it is given. It reports whether the whole crawl has
// run out of work.
func (s *Scheduler) Lease(ask func(store.Demand) (store.Lease, error)) (idle bool, err error) {
	s.mu.Lock()
	asked := time.Now()
	demand := s.demand(asked)
	s.mu.Unlock()
	given, err := ask(demand)
	if err != nil {
		return false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.accept(demand, given, asked)
	s.outbox.committing = 0
	if given.Idle && s.visiting == 0 && len(s.outbox.batch.Results)+len(s.outbox.batch.Seeds) == 0 {
		return true, nil
	}
	s.dispatch(false)
	// The budget was demanded before this work was known.
	if len(given.Queues) > 0 && given.Budget == demand.Budget && s.budget.isSpent() {
		s.signal()
	}
	s.signalIfDue()
	return false, nil
}

// signalIfDue tells the loop to go to the store, if that cannot wait for its tick.
func (s *Scheduler) signalIfDue() {
	results := len(s.outbox.batch.Results)
	stalled := s.visiting == 0 && (results > 0 || len(s.hosts) > s.frontier.Size())
	if stalled || s.budget.isSpent() && results > 0 || s.outbox.queueIsLow || s.outbox.isFull() {
		s.signal()
	}
}

func (s *Scheduler) signal() {
	select {
	case s.due <- struct{}{}:
	default:
	}
}

// An alarm dispatches when a pause has ended.
type alarm struct {
	timer *time.Timer
	at    time.Time
}

func (a *alarm) set(at, now time.Time) {
	if !at.IsZero() && !at.Equal(a.at) {
		a.at = at
		a.timer.Reset(at.Sub(now))
	}
}

// ring is called by the alarm, without the lock.
func (s *Scheduler) ring() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.alarm.at = time.Time{}
	s.dispatch(false)
	s.signalIfDue()
}

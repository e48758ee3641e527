package schedule

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/schedule/frontier"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

const (
	maxHosts = 4096
	// maxQueued is about how many pending URLs are in memory, on all hosts.
	maxQueued = 1 << 16
	maxWindow = 1024
	// idleLease is how long a host with nothing to do is kept.
	idleLease = 2 * time.Second
)

// A host is one that this worker holds.
type host struct {
	*frontier.Host
	lending
	onLoopback  bool
	answered    string       // as in store.Host
	probeTarget *probeTarget // nil until it answers
	refusals    int
	changed     bool // since it was last stored
	hasMore     bool // the store filled the last window
	asked       int  // the size of that window
	idleSince   time.Time
	lost        bool
}

func (h *host) hasAnswered(scheme string) bool {
	return h.answered == scheme || slices.Contains(strings.Fields(h.answered), scheme)
}

// obey applies a Crawl-delay, which also means one request at a time.
func (h *host) obey(crawlDelay time.Duration) {
	if crawlDelay > 0 {
		h.Delay, h.Slots = max(h.Delay, crawlDelay), 1
	}
}

func (s *Scheduler) paceFor(in guard.Range) frontier.Pace {
	return frontier.Pace{Slots: s.rules.PerHost, Delay: s.rules.Delay, Adaptive: !s.rules.FixedPace && in != guard.Loopback}
}

func (s *Scheduler) addHost(stored store.Host, now time.Time) *host {
	u, _ := weburl.Parse("http://" + stored.Name)
	in, _ := guard.LiteralRange(u.Hostname())
	pace := s.paceFor(in)
	if stored.Name == policy.LocalQueue {
		pace = frontier.Pace{Slots: 2 * runtime.GOMAXPROCS(0)}
	}
	pace.Rest(now, stored.Pause)
	h := &host{Host: s.frontier.AddHost(stored.Name, pace), onLoopback: in == guard.Loopback, answered: stored.Answered}
	if last := s.lastHeard; last != nil && last.host.Name == stored.Name {
		h.Rest(now, last.host.Pause(now))
		s.lastHeard = &probeTarget{url: last.url, host: h}
	}
	s.hosts[stored.Name] = h
	return h
}

// window is how many URLs of one host are kept in memory.
func (s *Scheduler) window() int {
	if s.isDepthFirst() {
		return 2 * min(s.rules.PerHost, s.rules.Concurrency) // each commit brings a new front
	}
	return max(min(maxQueued/max(len(s.hosts), 1), maxWindow), 4*s.rules.PerHost)
}

// leave stops a host's requests. It is released once those in flight have ended.
func (s *Scheduler) leave(h *host) {
	if !h.Removed() {
		for _, job := range s.frontier.Remove(h.Host) {
			s.budget.refund(job)
		}
	}
}

// storeHosts adds to the batch what must be remembered of hosts, and releases
// those that are leaving or have long been idle.
func (s *Scheduler) storeHosts(now time.Time) {
	crowded := len(s.hosts) >= maxHosts/2
	for name, h := range s.hosts {
		switch {
		case h.Held() > 0:
			h.idleSince = time.Time{}
		case h.idleSince.IsZero():
			h.idleSince = now
		case crowded || now.Sub(h.idleSince) > idleLease:
			s.leave(h)
		}
		released := h.Removed() && h.Busy() == 0
		if name != policy.LocalQueue && (h.changed || released || h.Pause(now) > time.Second) {
			s.outbox.batch.Hosts = append(s.outbox.batch.Hosts, store.Host{Name: name, Answered: h.answered, Pause: h.Pause(now)})
			h.changed = false
		}
		if released {
			s.outbox.batch.Release = append(s.outbox.batch.Release, name)
			delete(s.hosts, name)
		}
	}
}

// demand says what this worker can use now.
func (s *Scheduler) demand(now time.Time) store.Demand {
	window := s.window()
	d := store.Demand{Parked: s.parkedHosts(now), NewWindow: window}
	d.NewHosts = min(maxHosts-len(s.hosts), 256)
	if !s.isDepthFirst() {
		d.NewWindow = min(window, max(maxQueued/maxHosts, 4*s.rules.PerHost))
	}
	for name, h := range s.hosts {
		h.asked = 0
		if !h.Removed() && (h.Queued() <= window/2 || s.isDepthFirst()) {
			w := store.Window{Host: name, Have: h.Held(), Want: window - h.Queued()}
			if s.isDepthFirst() {
				w.Want = window
			}
			d.Windows, h.asked = append(d.Windows, w), w.Have+w.Want
		}
	}
	if s.budget.limited {
		d.Budget = s.budget.spent + min(s.frontier.Queued(), 8*s.rules.Concurrency)
		s.budget.granted = min(s.budget.granted, d.Budget)
	}
	return d
}

// accept takes the answer to a demand that was made at the time asked.
func (s *Scheduler) accept(d store.Demand, lease store.Lease, asked time.Time) {
	now := time.Now()
	for _, name := range lease.Lost {
		if h := s.hosts[name]; h != nil {
			h.lost = true
			s.leave(h)
			delete(s.hosts, name)
		}
	}
	s.rules.Learn(lease.Lessons...)
	if len(lease.Moves) > 0 {
		for _, m := range lease.Moves {
			s.moves[m.From] = m.To
		}
		s.rules.MoveScope(s.moves)
	}
	for _, w := range d.Windows {
		if h := s.hosts[w.Host]; h != nil {
			h.hasMore = false
		}
	}
	window := s.window()
	for _, q := range lease.Queues {
		h := s.hosts[q.Host.Name]
		if h == nil {
			h = s.addHost(q.Host, now)
			h.asked = d.NewWindow
		}
		if !h.Removed() {
			h.hasMore = len(q.Entries) >= h.asked
			s.frontier.Add(h.Host, q.Entries, window)
		}
	}
	s.shed(lease.Surplus)
	s.budget.granted = lease.Budget
	if lease.Valid == 0 {
		s.lease.renew(time.Time{})
	} else {
		s.lease.renew(asked.Add(lease.Valid))
	}
}

// shed lets other workers have some hosts. Those already leaving count.
func (s *Scheduler) shed(surplus int) {
	surplus -= len(s.hosts) - s.frontier.Size()
	if surplus <= 0 {
		return
	}
	hosts := slices.SortedFunc(maps.Values(s.hosts), func(a, b *host) int { return a.Busy() - b.Busy() })
	for _, h := range hosts {
		if surplus > 0 && !h.Removed() && h.Queued() > 0 {
			s.leave(h)
			surplus--
		}
	}
}

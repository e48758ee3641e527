package crawl

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/schedule/frontier"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// This file takes hosts from the store and gives them back. It is called with
// the run's lock held.

const (
	maxHosts = 4096
	// maxQueued is about how many pending URLs are in memory, on all hosts.
	maxQueued = 1 << 16
	maxWindow = 1024
	// idleLease is how long a host with nothing to do is kept.
	idleLease = 2 * time.Second
	// maxRefusals is how many URLs in a row a host may be too busy for.
	maxRefusals = 10
	// A host that is down is left alone for parkTime, and after maxParks for good.
	parkTime = 30 * time.Second
	maxParks = 3
)

// A host is one that this worker holds.
type host struct {
	*frontier.Host
	onLoopback bool
	answered   string     // as in store.Host
	witness    weburl.URL // the first URL that answered
	refusals   int
	changed    bool // since it was last stored
	hasMore    bool // the store filled the last window
	asked      int  // the size of that window
	idleSince  time.Time
	lost       bool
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

// A parking keeps a host that is down from being leased.
type parking struct {
	until time.Time
	times int
}

func (r *run) addHost(stored store.Host, now time.Time) *host {
	pace := frontier.Pace{Slots: r.PerHost, Delay: r.Delay}
	u, _ := weburl.Parse("http://" + stored.Name)
	in, _ := literalRange(u.Hostname())
	if stored.Name == localHost {
		pace = frontier.Pace{Slots: 2 * runtime.GOMAXPROCS(0)}
	} else {
		pace.Adaptive = !r.FixedPace && in != guard.Loopback
	}
	pace.Rest(now, stored.Pause)
	h := &host{Host: r.frontier.AddHost(stored.Name, pace), onLoopback: in == guard.Loopback, answered: stored.Answered}
	r.hosts[stored.Name] = h
	return h
}

// window is how many URLs of one host are kept in memory.
func (r *run) window() int {
	if r.Order == settings.DepthFirst {
		return 2 * min(r.PerHost, r.Concurrency) // each commit brings a new front
	}
	return max(min(maxQueued/max(len(r.hosts), 1), maxWindow), 4*r.PerHost)
}

// leave stops a host's requests. It is released once those in flight have ended.
func (r *run) leave(h *host) {
	if !h.Removed() {
		for _, job := range r.frontier.Remove(h.Host) {
			r.refund(job)
		}
	}
}

func (r *run) park(h *host, now time.Time) {
	if !h.Removed() {
		r.parked[h.Name] = parking{now.Add(parkTime), r.parked[h.Name].times + 1}
		r.leave(h)
	}
}

func (r *run) parkedHosts(now time.Time) (names []string) {
	for name, p := range r.parked {
		if p.times >= maxParks || now.Before(p.until) {
			names = append(names, name)
		}
	}
	return names
}

// storeHosts adds to the batch what must be remembered of hosts, and releases
// those that are leaving or have long been idle.
func (r *run) storeHosts(now time.Time) {
	crowded := len(r.hosts) >= maxHosts/2
	for name, h := range r.hosts {
		switch {
		case h.Held() > 0:
			h.idleSince = time.Time{}
		case h.idleSince.IsZero():
			h.idleSince = now
		case crowded || now.Sub(h.idleSince) > idleLease:
			r.leave(h)
		}
		released := h.Removed() && h.Busy() == 0
		if name != localHost && (h.changed || released || h.Pause(now) > time.Second) {
			r.batch.Hosts = append(r.batch.Hosts, store.Host{Name: name, Answered: h.answered, Pause: h.Pause(now)})
			h.changed = false
		}
		if released {
			r.batch.Release = append(r.batch.Release, name)
			delete(r.hosts, name)
		}
	}
}

// demand says what this worker can use now.
func (r *run) demand(now time.Time) store.Demand {
	window := r.window()
	d := store.Demand{Parked: r.parkedHosts(now), NewWindow: window}
	if d.NewHosts = min(maxHosts-len(r.hosts), 256); r.Order != settings.DepthFirst {
		d.NewWindow = min(window, max(maxQueued/maxHosts, 4*r.PerHost))
	}
	for name, h := range r.hosts {
		h.asked = 0
		if !h.Removed() && (h.Queued() <= window/2 || r.Order == settings.DepthFirst) {
			w := store.Window{Host: name, Have: h.Held(), Want: window - h.Queued()}
			if r.Order == settings.DepthFirst {
				w.Want = window
			}
			d.Windows, h.asked = append(d.Windows, w), w.Have+w.Want
		}
	}
	if r.MaxPages > 0 {
		d.Budget = r.spent + min(r.frontier.Queued(), 8*r.Concurrency)
		r.granted = min(r.granted, d.Budget)
	}
	return d
}

// accept takes the answer to a demand that was made at the time asked.
func (r *run) accept(d store.Demand, lease store.Lease, asked time.Time) {
	now := time.Now()
	for _, name := range lease.Lost {
		if h := r.hosts[name]; h != nil {
			h.lost = true
			r.leave(h)
			delete(r.hosts, name)
		}
	}
	if len(lease.Moves) > 0 {
		for _, m := range lease.Moves {
			r.moves[m.From] = m.To
		}
		r.moveScope(r.moves)
	}
	for _, w := range d.Windows {
		if h := r.hosts[w.Host]; h != nil {
			h.hasMore = false
		}
	}
	window := r.window()
	for _, q := range lease.Queues {
		h := r.hosts[q.Host.Name]
		if h == nil {
			h = r.addHost(q.Host, now)
			h.asked = d.NewWindow
		}
		if !h.Removed() {
			h.hasMore = len(q.Entries) >= h.asked
			r.frontier.Add(h.Host, q.Entries, window)
		}
	}
	r.shed(lease.Surplus)
	r.granted, r.progress.Queued = lease.Budget, lease.Queued
	if lease.Valid == 0 {
		r.renewLease(time.Time{})
	} else {
		r.renewLease(asked.Add(lease.Valid))
	}
}

// shed lets other workers have some hosts. Those already leaving count.
func (r *run) shed(surplus int) {
	if surplus -= len(r.hosts) - r.frontier.Size(); surplus <= 0 {
		return
	}
	hosts := slices.SortedFunc(maps.Values(r.hosts), func(a, b *host) int { return a.Busy() - b.Busy() })
	for _, h := range hosts {
		if surplus > 0 && !h.Removed() && h.Queued() > 0 {
			r.leave(h)
			surplus--
		}
	}
}

package schedule

import (
	"context"
	"time"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/schedule/frontier"
	"github.com/wend/wend/weburl"
)

// probePoll is how often a visit looks whether a probe has ended, or may begin.
const probePoll = 5 * time.Millisecond

// A witness is a server that has answered before. If it is silent too, a failure
// is an outage. All the failures that wait for it share one probe.
type witness struct {
	url      weburl.URL
	host     *host // whose pace the probes keep
	probing  bool
	heardAt  time.Time // when it last answered anything
	silentAt time.Time // when the last probe that got no answer began
}

// newWitness makes one of a server that is not held.
func (s *Scheduler) newWitness(u weburl.URL) *witness {
	stranger := &frontier.Host{Name: u.Host(), Pace: frontier.Pace{Slots: 1, Delay: s.rules.Delay}}
	return &witness{url: u, host: &host{Host: stranger, onLoopback: true}}
}

// noteWitness records that a host has answered at u.
func (s *Scheduler) noteWitness(h *host, u weburl.URL, now time.Time) {
	if h.witness == nil {
		h.witness = &witness{url: u, host: h}
	}
	h.witness.heardAt = now
	// Loopback answers even when the network is down.
	if !h.onLoopback || s.lastHeard == nil || s.lastHeard.host.onLoopback {
		s.lastHeard = h.witness
	}
}

// witnessFor returns the server whose silence shows that a task's failure is an
// outage: its own if that has answered, or else another. What answered only in
// an earlier run may have gone for good, and is waited for only if it has a start.
func (s *Scheduler) witnessFor(t *task) *witness {
	h := t.host
	switch {
	case graph.IsLocal(t.URL):
		return nil
	case h.witness != nil && h.witness.url.Scheme() == t.URL.Scheme():
		return h.witness
	case h.hasAnswered(t.URL.Scheme()) && (s.rules.IsOwn(t.URL) || s.lastHeard == nil):
		return &witness{url: t.URL, host: h}
	}
	return s.lastHeard
}

// isOutage reports whether a task's witness is silent too. A probe takes its turn
// like any request, and none is made if the witness answers one meanwhile. It is
// called without the lock, by the task's visit.
func (s *Scheduler) isOutage(ctx context.Context, t *task) bool {
	failedAt := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	t.host.Rest(failedAt, t.host.Delay)
	for w := s.witnessFor(t); w != nil && ctx.Err() == nil; {
		now, own := time.Now(), w.host == t.host
		switch {
		case w.heardAt.After(failedAt):
			return false
		case w.silentAt.After(failedAt):
			return true
		case !w.probing && w.host.Pause(now) == 0 && (own || s.frontier.Borrow(w.host.Host)):
			s.probe(ctx, w, own)
		default:
			wait := max(probePoll, w.host.Pause(now)/2)
			s.mu.Unlock()
			select {
			case <-ctx.Done():
			case <-time.After(wait):
			}
			s.mu.Lock()
		}
	}
	return false
}

// probe asks a witness, in a slot of its host's that the caller has or has
// borrowed. Another host's server is only connected to, which shows enough of the network.
func (s *Scheduler) probe(ctx context.Context, w *witness, own bool) {
	began := time.Now()
	w.probing = true
	w.host.Started(began)
	s.mu.Unlock()
	silent := func() bool {
		defer s.mu.Lock()
		return s.visits.IsSilent(ctx, w.url, own)
	}()
	now := time.Now()
	w.probing = false
	w.host.Rest(now, w.host.Delay)
	switch {
	case ctx.Err() != nil:
	case silent:
		w.silentAt = began
	default:
		w.heardAt = now
	}
	if !own {
		s.frontier.GiveBack(w.host.Host)
		s.dispatch(false)
	}
}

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

// A probeTarget is a server that has answered before. If it is silent too, a failure
// is an outage. All the failures that wait for it share one probe.
type probeTarget struct {
	url      weburl.URL
	host     *host // whose pace the probes keep
	probing  bool
	heardAt  time.Time // when it last answered anything
	silentAt time.Time // when the last probe that got no answer began
}

// newProbeTarget makes one of a server that is not held.
func (s *Scheduler) newProbeTarget(u weburl.URL) *probeTarget {
	stranger := &frontier.Host{Name: u.Host(), Pace: frontier.Pace{Slots: 1, Delay: s.rules.Delay}}
	return &probeTarget{url: u, host: &host{Host: stranger, onLoopback: true}}
}

// noteProbeTarget records that a host has answered at u.
func (s *Scheduler) noteProbeTarget(h *host, u weburl.URL, now time.Time) {
	if h.probeTarget == nil {
		h.probeTarget = &probeTarget{url: u, host: h}
	}
	h.probeTarget.heardAt = now
	// Loopback answers even when the network is down.
	if !h.onLoopback || s.lastHeard == nil || s.lastHeard.host.onLoopback {
		s.lastHeard = h.probeTarget
	}
}

// probeTargetFor returns the server whose silence shows that a task's failure is an
// outage: its own if that has answered, or else another. What answered only in
// an earlier run may have gone for good, and is waited for only if it has a start.
func (s *Scheduler) probeTargetFor(t *task) *probeTarget {
	h := t.host
	switch {
	case graph.IsLocal(t.URL):
		return nil
	case h.probeTarget != nil && h.probeTarget.url.Scheme() == t.URL.Scheme():
		return h.probeTarget
	case h.hasAnswered(t.URL.Scheme()) && (s.rules.IsOwn(t.URL) || s.lastHeard == nil):
		return &probeTarget{url: t.URL, host: h}
	}
	return s.lastHeard
}

// isOutage reports whether a task's probe target is silent too. A probe takes its turn
// like any request, and none is made if the target answers one meanwhile. It is
// called without the lock, by the task's visit.
func (s *Scheduler) isOutage(ctx context.Context, t *task) bool {
	failedAt := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	t.host.Rest(failedAt, t.host.Delay)
	for target := s.probeTargetFor(t); target != nil && ctx.Err() == nil; {
		now, own := time.Now(), target.host == t.host
		switch {
		case target.heardAt.After(failedAt):
			return false
		case target.silentAt.After(failedAt):
			return true
		case !target.probing && target.host.Pause(now) == 0 && (own || s.frontier.Borrow(target.host.Host)):
			s.probe(ctx, target, own)
		default:
			wait := max(probePoll, target.host.Pause(now)/2)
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

// probe asks a target, in a slot of its host's that the caller has or has
// borrowed. Another host's server is only connected to, which shows enough of the network.
func (s *Scheduler) probe(ctx context.Context, target *probeTarget, own bool) {
	began := time.Now()
	target.probing = true
	target.host.Started(began)
	s.mu.Unlock()
	silent := func() bool {
		defer s.mu.Lock()
		return s.visits.IsSilent(ctx, target.url, own)
	}()
	now := time.Now()
	target.probing = false
	target.host.Rest(now, target.host.Delay)
	switch {
	case ctx.Err() != nil:
	case silent:
		target.silentAt = began
	default:
		target.heardAt = now
	}
	if !own {
		s.frontier.GiveBack(target.host.Host)
		s.dispatch(false)
	}
}

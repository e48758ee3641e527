package schedule

import (
	"context"
	"time"

	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/schedule/frontier"
	"github.com/wend/wend/internal/visit"
	"github.com/wend/wend/weburl"
)

// This file paces the requests that a rendered page makes. A visit that renders
// lends its own slot to them, so they never wait for a slot that waits for them.

// lending counts a host's slots that visits have lent, and those of them in use.
type lending struct{ lent, used int }

// A stranger is a host that pages load from, and that this worker does not hold.
type stranger struct {
	frontier.Pace
	busy int
}

// turns are one visit's visit.Turns. Their methods take the lock.
type turns struct {
	*Scheduler
	own *host
}

func (t turns) Lend() (takeBack func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.own.lent++
	t.announceTurn()
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		// The slot is no longer offered, and is free once the requests that use one have ended.
		t.own.lent--
		for t.own.used > t.own.lent {
			_ = t.awaitTurn(context.Background(), 0) // those requests have timeouts
		}
	}
}

func (t turns) Take(ctx context.Context, u weburl.URL, crawlDelay time.Duration) (func(visit.Answer), error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for {
		now := time.Now()
		pace, takeSlot := t.slotOn(u)
		pace.Delay = max(pace.Delay, crawlDelay)
		pause := pace.Pause(now)
		if pause == 0 {
			if free := takeSlot(); free != nil {
				pace.Started(now)
				return func(a visit.Answer) { t.endTurn(pace, free, a) }, nil
			}
		}
		if err := t.awaitTurn(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// slotOn returns the pace of a URL's host, and a way to take one of its slots. That
// returns how to free the slot, or nil if there is none.
func (t turns) slotOn(u weburl.URL) (*frontier.Pace, func() (free func())) {
	h := t.hosts[u.Host()]
	if u.Host() == t.own.Name {
		h = t.own
	}
	if h != nil && (h == t.own || !h.Removed()) {
		return &h.Pace, func() func() {
			if h.used < h.lent {
				h.used++
				return func() { h.used-- }
			}
			if !h.Removed() && t.frontier.Borrow(h.Host) {
				return func() { t.frontier.GiveBack(h.Host) }
			}
			return nil
		}
	}
	s := t.strangerAt(u)
	return &s.Pace, func() func() {
		if s.busy >= s.Slots {
			return nil
		}
		s.busy++
		return func() { s.busy-- }
	}
}

func (s *Scheduler) strangerAt(u weburl.URL) *stranger {
	if s.strangers == nil || len(s.strangers) >= maxHosts {
		s.strangers = map[string]*stranger{}
	}
	if s.strangers[u.Host()] == nil {
		in, _ := guard.LiteralRange(u.Hostname())
		s.strangers[u.Host()] = &stranger{Pace: s.paceFor(in)}
	}
	return s.strangers[u.Host()]
}

// endTurn is called without the lock.
func (s *Scheduler) endTurn(pace *frontier.Pace, free func(), a visit.Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	notePace(pace, a, time.Now())
	free()
	s.announceTurn()
	s.dispatch(false)
}

// awaitTurn lets go of the lock until a slot is freed, or a pause that is not zero has ended.
func (s *Scheduler) awaitTurn(ctx context.Context, pause time.Duration) error {
	if s.turnEnded == nil {
		s.turnEnded = make(chan struct{})
	}
	ended := s.turnEnded
	s.mu.Unlock()
	defer s.mu.Lock()
	var rested <-chan time.Time
	if pause > 0 {
		rested = time.After(pause)
	}
	select {
	case <-ended:
	case <-rested:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (s *Scheduler) announceTurn() {
	if s.turnEnded != nil {
		close(s.turnEnded)
		s.turnEnded = nil
	}
}

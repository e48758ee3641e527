package schedule

import (
	"strings"
	"time"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/schedule/frontier"
	"github.com/wend/wend/internal/visit"
)

const (
	// maxRefusals is how many URLs in a row a host may be too busy for.
	maxRefusals = 10
	// A host that is down is left alone for parkTime, and after maxParks for good.
	parkTime = 30 * time.Second
	maxParks = 3
)

// A parking keeps a host that is down from being leased.
type parking struct {
	until     time.Time
	times     int
	loggedOut bool // it is up, but the crawl has lost its login there
}

// noteAnswer updates what is known of a task's host.
func (s *Scheduler) noteAnswer(t *task, now time.Time) {
	h := t.host
	notePace(&h.Pace, t.Answer, now)
	if t.Answered.IsZero() || graph.IsLocal(t.URL) {
		return
	}
	switch {
	case !t.Busy:
		h.refusals = 0
	case t.RetryAfter > visit.MaxWait:
		h.refusals += maxRefusals/3 + 1
	case t.Next == visit.Done:
		h.refusals++
	}
	if name := t.URL.Scheme(); !h.hasAnswered(name) {
		h.answered = strings.TrimSpace(h.answered + " " + name)
		h.changed = true
	}
	s.noteProbeTarget(h, t.Answered, now)
}

func (s *Scheduler) park(h *host, now time.Time) {
	if !h.Removed() {
		s.parked[h.Name] = parking{until: now.Add(parkTime), times: s.parked[h.Name].times + 1}
		s.leave(h)
	}
}

func (s *Scheduler) parkedHosts(now time.Time) (names []string) {
	for name, p := range s.parked {
		if p.times >= maxParks || now.Before(p.until) {
			names = append(names, name)
		}
	}
	return names
}

func notePace(p *frontier.Pace, a visit.Answer, now time.Time) {
	switch {
	case !a.Busy:
		p.Ended(now, a.Took)
	case a.RetryAfter <= visit.MaxWait:
		p.Refused(now, a.RetryAfter)
	default:
		p.Refused(now, 0)
	}
}

package crawl

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/wend/wend/internal/store"
)

// maxReasons bounds Stats.Withheld, since servers choose some of its keys.
const maxReasons = 100

// stats reads how the crawl stands. A stop of Finished means that the queue ran dry.
func (r *run) stats(ctx context.Context, stop Stop) (Stats, error) {
	info, err := r.store.Info(ctx)
	if err != nil {
		return Stats{}, err
	}
	s := Stats{Stop: stop, Fetched: r.fetched, Links: info.Links, Pages: map[State]int{}, Withheld: map[string]int{}}
	for state, n := range info.States {
		s.Pages[State(store.State(state).String())] = n
	}
	s.Down = r.parkedHosts(time.Now())
	slices.Sort(s.Down)
	switch {
	case stop != Finished || s.Pages[Pending] == 0:
	case r.MaxPages > 0 && info.Fetched >= r.MaxPages:
		s.Stop = AtMaxPages
	case len(s.Down) > 0 || r.MaxDepth == nil && len(r.parked) > 0:
		s.Stop = Unreachable
	case r.MaxDepth != nil: // or else another worker has queued them since, and sees to them
		s.Stop = AtMaxDepth
	}
	if s.Pages[Unverified]+s.Pages[Blocked] > 0 {
		for p, err := range r.store.Pages(ctx, store.Unverified, store.Blocked) {
			if err != nil {
				return s, err
			}
			if s.Withheld[p.Reason] > 0 || len(s.Withheld) < maxReasons || isCutOff(p.Reason) {
				s.Withheld[p.Reason]++
			}
		}
	}
	for _, seed := range r.seeds() {
		p, err := r.store.Page(ctx, seed.URL)
		for hop := 0; err == nil && p.State == store.Redirect && hop <= maxRedirects; hop++ {
			p, err = r.store.Page(ctx, p.Redirect)
		}
		if err == nil {
			s.Starts = append(s.Starts, newPage(&p))
		} else if !errors.Is(err, store.ErrNotFound) { // as after an early interrupt
			return s, err
		}
	}
	return s, nil
}

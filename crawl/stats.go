package crawl

import (
	"context"
	"errors"
	"slices"

	"github.com/wend/wend/internal/graph"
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
	s := Stats{Stop: stop, Fetched: r.fetched, Links: info.Links, Pages: map[State]int{}, Withheld: map[string]int{}, CutOff: map[string]int{}}
	for state, n := range info.States {
		s.Pages[State(store.State(state).String())] = n
	}
	down, everDown := r.scheduler.Down()
	s.Down = slices.Sorted(slices.Values(down))
	switch {
	case stop != Finished || s.Pages[Pending] == 0:
	case r.rules.MaxPages > 0 && info.Fetched >= r.rules.MaxPages:
		s.Stop = AtMaxPages
	case len(s.Down) > 0 || r.rules.MaxDepth == nil && everDown:
		s.Stop = Unreachable
	case r.rules.MaxDepth != nil: // or else another worker has queued them since, and sees to them
		s.Stop = AtMaxDepth
	}
	if s.Pages[Unverified]+s.Pages[Blocked] > 0 {
		for p, err := range r.store.Pages(ctx, store.Unverified, store.Blocked) {
			if err != nil {
				return s, err
			}
			if s.Withheld[p.Reason] > 0 || len(s.Withheld) < maxReasons || p.Cause.IsLimit() {
				s.Withheld[p.Reason]++
			}
			if p.Cause.IsLimit() {
				s.CutOff[p.Reason]++
			}
		}
	}
	for _, seed := range r.rules.Seeds() {
		p, err := r.endOfRedirects(ctx, seed.URL)
		if errors.Is(err, store.ErrNotFound) { // as after an early interrupt
			continue
		}
		if err != nil {
			return s, err
		}
		s.Starts = append(s.Starts, newPage(&p))
		if p.Cause.IsRobots() {
			s.HeldByRobots = append(s.HeldByRobots, p.URL)
		}
	}
	return s, nil
}

func (r *run) endOfRedirects(ctx context.Context, url string) (store.Page, error) {
	end := graph.End(url, func(url string) (string, bool) {
		p, err := r.store.Page(ctx, url) // an error ends the chain, and is met again below
		return p.Redirect, err == nil && p.State == store.Redirect
	})
	return r.store.Page(ctx, end)
}

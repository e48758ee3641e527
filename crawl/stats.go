package crawl

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// maxReasons bounds Stats.Withheld, since servers choose some of its keys.
const maxReasons = 100

// stats reads how the crawl stands. A stop of Finished means that the queue ran dry.
func (r *run) stats(ctx context.Context, stop Stop) (Stats, error) {
	info, err := r.store.Info(ctx)
	if err != nil {
		return Stats{}, err
	}
	s := Stats{Stop: stop, Fetched: r.fetched, Rendered: r.rendered, Links: info.Links, Pages: map[State]int{}, Withheld: map[string]int{}, CutOff: map[string]int{}}
	for state, n := range info.States {
		s.Pages[State(store.State(state).String())] = n
	}
	if r.output != nil {
		s.WARCFiles = r.output.Written()
	}
	if r.input != nil {
		s.Damage = r.input.Damage()
	}
	var everDown bool
	s.Down, s.LoggedOut, everDown = r.scheduler.Down()
	switch {
	case stop != Finished || s.Pages[Pending] == 0:
	case len(s.LoggedOut) > 0:
		s.Stop = LoginLost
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
	if s.Pages[Skipped] > 0 {
		if err := r.countSkipped(ctx, &s); err != nil {
			return s, err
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

// countSkipped fills in what was pruned, left as an action, or held back from scripts.
func (r *run) countSkipped(ctx context.Context, s *Stats) error {
	type key struct {
		cause         store.Cause
		host, pattern string
	}
	patterns := map[key]Pattern{}
	for p, err := range r.store.Pages(ctx, store.Skipped) {
		if err != nil {
			return err
		}
		if p.Cause == store.HeldBack {
			if s.HeldBack == nil {
				s.HeldBack = map[string]int{}
			}
			s.HeldBack[strings.TrimPrefix(p.Reason, policy.HeldBackPrefix)]++
		}
		if p.Cause == store.Pruned || p.Cause == store.Action {
			u, _ := weburl.Parse(p.URL)
			k := key{p.Cause, u.Host(), shape.Pattern(u)}
			patterns[k] = Pattern{Pattern: k.pattern, Example: cmp.Or(patterns[k].Example, p.URL), Count: patterns[k].Count + 1}
		}
	}
	for k, pattern := range patterns {
		if k.cause == store.Pruned {
			s.Pruned = append(s.Pruned, pattern)
		} else {
			s.Actions = append(s.Actions, pattern)
		}
	}
	largestFirst := func(a, b Pattern) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Example, b.Example)) }
	slices.SortFunc(s.Pruned, largestFirst)
	slices.SortFunc(s.Actions, largestFirst)
	return nil
}

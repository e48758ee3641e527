// Package layout places pages on a plane, from their links alone.
//
// Links become affinities, which t-SNE turns into positions, from a coarse
// version of the graph down to the pages. Crowded places are then spread until
// every page has room, and pages swap places to be nearer to their partners.
package layout

import (
	"context"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
)

// Options adjusts a layout. The zero value is ready to use.
type Options struct {
	// Weights has a positive number for each link, as [graph.Graph] does, or is nil.
	Weights []float32
	// Plain means that the graph is no site, so that a dead end is a node like any other.
	Plain bool
	// From holds earlier positions, by page, which the layout stays close to.
	From map[int32]plane.Point
	// Progress, if set, is told the share of the work that is done.
	Progress func(done float64)
}

// A Layout gives each page a place, about one unit or more from all others.
type Layout struct {
	Points []plane.Point
	// Affinity says how strongly pages belong together.
	Affinity graph.Weighted
	// Unlinked lists the pages without any link, which share an island.
	Unlinked []int32
}

// Place lays out one or more pages on all cores. The result depends only on its
// arguments. The only error is the context's.
func Place(ctx context.Context, links graph.Links, options Options) (*Layout, error) {
	report := options.Progress
	if report == nil {
		report = func(float64) {}
	}
	l := new(Layout)
	l.Affinity, l.Unlinked = affinities(links, options)
	var err error
	if len(options.From) > 0 {
		l.Points, err = revise(ctx, l.Affinity, options.From, report)
	} else {
		l.Points, err = create(ctx, l.Affinity, report)
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}

func create(ctx context.Context, edges graph.Weighted, report func(done float64)) ([]plane.Point, error) {
	points, err := embed(ctx, edges, report)
	if err != nil {
		return nil, err
	}
	frame(points)
	alignToScreen(points)
	if err := spread(ctx, points, len(points)); err != nil {
		return nil, err
	}
	if err := separate(ctx, points); err != nil {
		return nil, err
	}
	separateIslands(edges, points)
	return points, polish(ctx, edges, points, func(int32) bool { return true })
}

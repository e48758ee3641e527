package graph

import (
	"context"
	"iter"
	"slices"

	"github.com/wend/wend/internal/store"
)

// Clicks finds how far pages are from the starts for a reader. A stored depth counts
// from sitemaps too, which put every page that they list at 1. Add the pages to a
// zero Clicks, and then call Corrections.
type Clicks struct {
	nodes                []clickNode
	hasSitemap, hasStart bool
}

type clickNode struct {
	id                 store.ID
	depth              int32
	isStart, redirects bool
}

// Add takes in a page.
func (c *Clicks) Add(p *store.Page) {
	isStart := p.Role&store.Start != 0 && p.Role&store.Sitemap == 0
	c.hasSitemap = c.hasSitemap || p.Role&store.Sitemap != 0
	c.hasStart = c.hasStart || isStart && p.Redirect == "" || IsStart(p) && p.Role&store.Moved != 0
	c.nodes = append(c.nodes, clickNode{p.ID, int32(p.Depth), isStart, p.Redirect != ""})
}

// Corrections returns the pages whose stored depth is not their distance in clicks, with
// that distance. It is [store.Unlinked] for a page to which only a sitemap leads. A crawl
// that began at sitemaps alone keeps its depths.
func (c *Clicks) Corrections(ctx context.Context, db store.Reader) ([]store.Node, error) {
	nodes := c.nodes
	c.nodes = nil
	if !c.hasSitemap || !c.hasStart {
		return nil, nil
	}
	targets, err := targetsByPage(ctx, db)
	if err != nil {
		return nil, err
	}
	wrong, unreached, err := store.LeastDepths(func(yield func(store.Node, error) bool) {
		for _, n := range nodes {
			node := store.Node{ID: n.id, Depth: int(n.depth), Redirects: n.redirects}
			if n.isStart {
				node.Role = store.Start
			}
			if !yield(node, nil) {
				return
			}
		}
	}, targets)
	if err != nil {
		return nil, err
	}
	changed := slices.Collect(wrong)
	for _, id := range unreached {
		changed = append(changed, store.Node{ID: id, Depth: store.Unlinked})
	}
	return changed, nil
}

// targetsByPage reads the links that a reader can follow or that a page loads.
func targetsByPage(ctx context.Context, db store.Reader) (func([]store.ID) iter.Seq2[store.Edges, error], error) {
	targets := map[store.ID][]store.ID{}
	for edges, err := range db.Edges(ctx) {
		if err != nil {
			return nil, err
		}
		ids := make([]store.ID, 0, len(edges.Targets))
		for _, e := range edges.Targets {
			if e.Kinds != 1<<store.KindMeta {
				ids = append(ids, e.Target)
			}
		}
		targets[edges.Source] = ids
	}
	return func(sources []store.ID) iter.Seq2[store.Edges, error] {
		return func(yield func(store.Edges, error) bool) {
			var edges store.Edges
			for _, edges.Source = range sources {
				edges.Targets = edges.Targets[:0]
				for _, id := range targets[edges.Source] {
					edges.Targets = append(edges.Targets, store.Edge{Target: id})
				}
				if !yield(edges, nil) {
					return
				}
			}
		}
	}, nil
}

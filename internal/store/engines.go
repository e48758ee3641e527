package store

import (
	"context"
	"iter"
	"slices"
)

// This file holds the small things that the engines share.

// RefetchRank plus its Seq is the rank of a page that is fetched again. That
// puts it ahead of all others, where a spent MaxPages cannot hold it up. Every
// other rank is above half of RefetchRank.
const RefetchRank int64 = -1 << 62

// SeedDepth is the depth that a target has as one of a batch's Seeds.
func (t *Target) SeedDepth() int {
	if t.Role&Start != 0 {
		return 0
	}
	return Unlinked
}

// Queues reports whether a target that is met at a depth joins the queue.
func (p *Plan) Queues(t *Target, depth int) bool {
	return t.State == Pending && (depth <= p.MaxDepth || t.Role&Requisite != 0)
}

// Pack returns the edge as one number, as it is stored.
func (e Edge) Pack() int64 {
	n := int64(e.Target)<<4 | int64(e.Kinds)
	if e.Template {
		return -n
	}
	return n
}

// UnpackEdge reverses Edge.Pack.
func UnpackEdge(packed int64) Edge {
	n := max(packed, -packed)
	return Edge{Target: ID(n >> 4), Kinds: Kinds(n & 15), Template: packed < 0}
}

// Edge returns the edge to a target that has been given an ID.
func (t *Target) Edge(id ID) Edge { return Edge{Target: id, Kinds: t.Kinds, Template: t.Template} }

// Collect returns all the items, or the first error.
func Collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

// FirstPage returns the first of the pages, or ErrNotFound.
func FirstPage(pages iter.Seq2[Page, error]) (Page, error) {
	for p, err := range pages {
		return p, err
	}
	return Page{}, ErrNotFound
}

// ContentsOf yields what any number of pages hold, and nothing if there are none.
func ContentsOf(ctx context.Context, db Reader, ids []ID) iter.Seq2[Content, error] {
	return func(yield func(Content, error) bool) {
		for some := range slices.Chunk(ids, 1024) {
			for content, err := range db.Contents(ctx, some...) {
				if !yield(content, err) || err != nil {
					return
				}
			}
		}
	}
}

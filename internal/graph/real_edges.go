package graph

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/wend/wend/internal/store"
)

// Clickable are the kinds of link by which a person gets from page to page.
const Clickable = store.Kinds(1<<store.KindAnchor | 1<<store.KindRedirect)

// Edges yields the edges that count, each source once. If the crawl [Folding.Folds],
// each leads to its target's [Folding.Real], and trails and the edges of machinery
// and redirects are left out. A real page to which no other links keeps the edges
// from machinery, as if from that machinery's real page, so that the posts of a
// paged archive are no islands.
func (f *Folding) Edges(ctx context.Context, db store.Reader) iter.Seq2[store.Edges, error] {
	if !f.Folds() {
		return db.Edges(ctx)
	}
	return func(yield func(store.Edges, error) bool) {
		adopted, err := f.adoptIslands(ctx, db)
		if err != nil {
			yield(store.Edges{}, err)
			return
		}
		var targets []store.Edge
		for edges, err := range db.Edges(ctx) {
			if err != nil {
				yield(edges, err)
				return
			}
			if !f.isSource(edges.Source) {
				continue
			}
			targets = merge(append(f.fold(targets[:0], edges), adopted[edges.Source]...))
			delete(adopted, edges.Source)
			if !yield(store.Edges{Source: edges.Source, Targets: targets}, nil) {
				return
			}
		}
		for source, targets := range adopted {
			if !yield(store.Edges{Source: source, Targets: targets}, nil) {
				return
			}
		}
	}
}

// isSource reports whether a page's links count as its own.
func (f *Folding) isSource(id store.ID) bool { return !f.IsMachinery(id) && f.next.get(id) == 0 }

// fold appends a page's edges as they count, less those that lead back to it.
func (f *Folding) fold(dst []store.Edge, edges store.Edges) []store.Edge {
	self := f.end(edges.Source)
	for _, e := range edges.Targets {
		if e.Template && f.IsTrail(edges.Source, e.Target) {
			continue
		}
		e.Target = f.Real(e.Target)
		if e.Target != 0 && e.Target != self {
			dst = append(dst, e)
		}
	}
	return dst
}

// merge makes one edge of all that have the same target.
func merge(edges []store.Edge) []store.Edge {
	slices.SortFunc(edges, func(a, b store.Edge) int { return cmp.Compare(a.Target, b.Target) })
	merged := edges[:0]
	for _, e := range edges {
		if len(merged) == 0 || merged[len(merged)-1].Target != e.Target {
			merged = append(merged, e)
			continue
		}
		last := &merged[len(merged)-1]
		last.Kinds, last.Template = last.Kinds|e.Kinds, last.Template && e.Template
	}
	return merged
}

// adoptIslands returns the edges that real pages take over from their variants.
func (f *Folding) adoptIslands(ctx context.Context, db store.Reader) (map[store.ID][]store.Edge, error) {
	if !f.hasVariants {
		return nil, nil
	}
	err := f.eachClick(ctx, db, f.isSource, func(_ store.ID, e store.Edge) { *f.marks.at(e.Target) |= linked })
	if err != nil {
		return nil, err
	}
	isVariant := func(id store.ID) bool { return f.IsMachinery(id) && f.has(f.end(id), document) }
	adopted := map[store.ID][]store.Edge{}
	err = f.eachClick(ctx, db, isVariant, func(source store.ID, e store.Edge) {
		if f.has(e.Target, document) && !f.has(e.Target, linked) {
			adopted[f.end(source)] = append(adopted[f.end(source)], e)
		}
	})
	for source, edges := range adopted {
		adopted[source] = merge(edges)
	}
	return adopted, err
}

// eachClick visits the folded, clickable edges of the sources that are wanted.
func (f *Folding) eachClick(ctx context.Context, db store.Reader, wanted func(store.ID) bool, visit func(source store.ID, e store.Edge)) error {
	var targets []store.Edge
	for edges, err := range db.Edges(ctx) {
		if err != nil {
			return err
		}
		if !wanted(edges.Source) {
			continue
		}
		targets = f.fold(targets[:0], edges)
		for _, e := range targets {
			if e.Kinds&Clickable != 0 {
				visit(edges.Source, e)
			}
		}
	}
	return nil
}

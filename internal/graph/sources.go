package graph

import (
	"context"
	"slices"

	"github.com/wend/wend/internal/store"
)

// Sources returns the pages that link to a page, in no order. It reads every edge.
func Sources(ctx context.Context, db store.Reader, target store.ID) (sources []store.ID, err error) {
	for edges, err := range db.Edges(ctx) {
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(edges.Targets, func(e store.Edge) bool { return e.Target == target }) {
			sources = append(sources, edges.Source)
		}
	}
	return sources, nil
}

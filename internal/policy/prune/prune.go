// Package prune tells a web site's real pages from its machinery, and decides
// which of the links that were held back are worth a request.
//
// A crawl calls [Review] whenever its queue runs dry, and fetches what that admits
// in a further round. A review depends on nothing but the stored graph. So the
// outcome is the same whatever the order of the requests, after a kill, and
// whichever worker makes it.
package prune

import (
	"context"

	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
)

// Review returns the classes that have changed, the pages to admit, and lessons.
// It reads no graph if the crawl has met nothing doubtful.
func Review(ctx context.Context, db store.Writer, rules *policy.Rules) (store.Batch, error) {
	if !rules.Prune {
		return store.Batch{}, nil
	}
	doubts, err := db.HasDoubts(ctx)
	if err != nil || !doubts && !rules.HidesMissingPages() && !rules.FetchAll {
		return store.Batch{}, err
	}
	s, err := readSite(ctx, db, rules, doubts)
	if err != nil {
		return store.Batch{}, err
	}
	if err := s.classify(ctx, db); err != nil {
		return store.Batch{}, err
	}
	s.admit()
	s.trustPatterns()
	for _, n := range s.nodes {
		if n.Classing != n.stored {
			s.batch.Classings = append(s.batch.Classings, n.Classing)
		}
	}
	return s.batch, nil
}

// teach adds a lesson to the batch, unless the crawl knows it.
func (s *site) teach(lesson store.Lesson) {
	if s.rules.Lesson(lesson.Key) != lesson.Value {
		s.batch.Lessons = append(s.batch.Lessons, lesson)
	}
}

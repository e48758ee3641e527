package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/prose"
)

type rankRow struct {
	Rank    int     `json:"rank"`
	URL     string  `json:"url"`
	Score   float64 `json:"score"`
	Inlinks int     `json:"inlinks"`
	Title   string  `json:"title,omitempty"`
}

func (r rankRow) cells() []string {
	return []string{strconv.Itoa(r.Rank), fmt.Sprintf("%.4f%%", 100*r.Score), prose.Number(r.Inlinks), r.URL, r.Title}
}

// Top lists the real pages that work by PageRank, over the anchors and redirects
// that join two different pages.
func (r Report) Top(ctx context.Context) (int, error) {
	var ranked []node
	var folding graph.Folding
	count := node(0)
	g, err := readNodes(ctx, r.DB, func(p *store.Page) error {
		folding.Add(p)
		if p.State == store.OK && !graph.IsSoftMissing(p.Class) {
			ranked = append(ranked, count)
		}
		count++
		return nil
	})
	if err != nil {
		return 0, err
	}
	if err := folding.Resolve(ctx, r.DB); err != nil {
		return 0, err
	}
	inlinks := make([]int32, count)
	err = g.readArcs(folding.Edges(ctx, r.DB), func(source node, a arc) bool {
		if a.kinds()&clickable == 0 || a.target() == source || folding.IsSoftMissing(g.ids[a.target()]) {
			return false
		}
		inlinks[a.target()]++
		return true
	})
	if err != nil {
		return 0, err
	}
	scores, err := pageRank(ctx, g.arcs)
	if err != nil {
		return 0, err
	}
	// Style sheets, images and machinery are not pages.
	isApart := func(n node) bool { return inlinks[n] == 0 && len(g.arcs[n]) == 0 }
	ranked = slices.DeleteFunc(ranked, isApart)
	if folding.Folds() {
		rescale(scores, isApart)
	}
	slices.SortFunc(ranked, func(a, b node) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })

	t := r.table(">RANK", ">SCORE", ">INLINKS", "URL", "TITLE")
	for i, n := range ranked {
		p, err := r.DB.PageByID(ctx, g.ids[n])
		if err != nil {
			return 0, err
		}
		if !t.add(rankRow{i + 1, p.URL, scores[n], int(inlinks[n]), p.Title}) {
			break
		}
	}
	return t.close()
}

// rescale gives the scores that the graph would have without the nodes that have
// no arcs, so that they do not depend on how much machinery was sampled.
func rescale(scores []float64, isApart func(node) bool) {
	total := 0.0
	for n, score := range scores {
		if !isApart(node(n)) {
			total += score
		}
	}
	for n := range scores {
		scores[n] /= total
	}
}

// pageRank returns scores that add up to 1. A node without arcs shares its
// score among all.
func pageRank(ctx context.Context, arcs [][]arc) ([]float64, error) {
	const damping, tolerance, mostRounds = 0.85, 1e-7, 120 // 2 × 0.85^120 is below the tolerance
	size := float64(len(arcs))
	scores, next := make([]float64, len(arcs)), make([]float64, len(arcs))
	for n := range scores {
		scores[n] = 1 / size
	}
	for range mostRounds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		clear(next)
		stranded := 0.0
		for n, out := range arcs {
			if len(out) == 0 {
				stranded += scores[n]
				continue
			}
			share := scores[n] / float64(len(out))
			for _, a := range out {
				next[a.target()] += share
			}
		}
		change := 0.0
		for n := range next {
			next[n] = (1-damping)/size + damping*(next[n]+stranded/size)
			change += math.Abs(next[n] - scores[n])
		}
		scores, next = next, scores
		if change < tolerance {
			break
		}
	}
	return scores, nil
}

package prune

import (
	"cmp"
	"slices"

	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/shape"
)

func (n *node) isInSeriesWith(other *node) bool { return n.series != 0 && n.series == other.series }

// followSeries follows each row of listing pages for as long as it lists real
// pages that no row has listed before.
func (a *admitter) followSeries() {
	var rows [][]*node // of the pages whose links were held, the plainest row first
	index := map[uint64]int{}
	for _, n := range a.pages {
		if !slices.ContainsFunc(n.doc.links, func(l link) bool { return n.isInSeriesWith(l.to) }) {
			continue
		}
		if _, known := index[n.series]; !known {
			index[n.series] = len(rows)
			rows = append(rows, nil)
		}
		rows[index[n.series]] = append(rows[index[n.series]], n)
	}
	listed := map[*node]bool{}
	for _, row := range rows {
		slices.SortFunc(row, func(a, b *node) int { return cmp.Compare(a.number, b.number) })
		a.followRow(row, listed)
	}
}

func (a *admitter) followRow(row []*node, listed map[*node]bool) {
	step, lastUseful := 1<<30, -1
	for _, n := range row {
		useful := n.isReal()
		for _, l := range n.doc.links {
			to := a.end(l.to)
			switch apart := int(l.to.number - n.number); {
			case n.isInSeriesWith(l.to) && apart != 0:
				step = min(step, max(apart, -apart))
			case to.isReal() && !listed[to] && !l.Template:
				listed[to], useful = true, true
			}
		}
		if useful {
			lastUseful = int(n.number)
			a.reveals[n] = true
		}
	}
	highest := int(row[0].number) + littlePatience*step
	if lastUseful >= 0 {
		// Going ahead by a quarter keeps the number of rounds low, and wastes little at the end.
		highest = lastUseful + max(patience*step, (lastUseful-int(row[0].number))/4)
	}
	for _, n := range row {
		for _, l := range n.doc.links {
			if n.isInSeriesWith(l.to) && int(l.to.number) <= highest {
				a.admitted[l.to] = true
			}
		}
	}
	if lastUseful >= 0 {
		series, _ := shape.Series(row[0].doc.url)
		a.teach(policy.SeriesLesson(series, highest))
	}
}

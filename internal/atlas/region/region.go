// Package region divides a laid-out site into groups of pages that link to each
// other and lie together.
package region

import (
	"cmp"
	"slices"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/parallel"
)

const (
	linkReach       = 8   // a link of this length counts half
	neighbourReach  = 2.5 // pages this near are tied even without a link
	neighbourWeight = 0.015
	neighbours      = 6

	minPagesToDivide = 60 // pages in a region that gets districts
)

// A Partition puts each page in one of Count groups, numbered from the largest.
type Partition struct {
	Of    []int32
	Count int
}

// Members lists the pages of each group.
func (p Partition) Members() [][]int32 { return graph.Members(p.Of, p.Count) }

// Find returns a site's regions, and a function that divides them into districts.
// A small region is a single district. Unlinked pages, which have nothing to be
// divided by, are kept together. Pages that have a region in earlier stay in it.
func Find(affinity graph.Weighted, points []plane.Point, unlinked []int32, earlier map[int32]int32) (regions Partition, districts func() Partition) {
	near := nearest(points)
	ties := tie(affinity, points, near)
	regions.Of, regions.Count = leiden(ties, resolution(len(points)))
	for _, page := range unlinked {
		regions.Of[page] = regions.Of[unlinked[0]]
	}
	regions.Count = graph.Renumber(regions.Of)
	regions.mergeDependants(affinity)
	regions.absorbEnclaves(near)
	regions.mergeSmall(ties, min(len(points)/4, max(3, int(plane.Sqrt(float32(len(points)))/6))))
	if len(earlier) > 0 {
		regions.keep(earlier)
	}
	regions.sort()
	return regions, func() Partition { return divide(regions, ties) }
}

// tie joins pages by their affinity, less the farther apart they are, and by being near.
func tie(affinity graph.Weighted, points []plane.Point, near [][neighbours]int32) graph.Weighted {
	// Most pages are near each other both ways, so only the others need an index.
	var oneWay graph.Links
	oneWay.Grow(len(near), len(near))
	for page, others := range near {
		oneWay.Append(slices.DeleteFunc(others[:], func(other int32) bool { return slices.Contains(near[other][:], int32(page)) }))
	}
	onlyTo, tally := oneWay.Reverse(), graph.NewTally(len(points))
	return graph.FromRows(len(points), func(yield func(int, []graph.Edge) bool) {
		for page, p := range points {
			for _, e := range affinity.Of(page) {
				if d := p.Sub(points[e.To]).Square() / (linkReach * linkReach); d < 25 {
					tally.Add(e.To, e.Weight/(1+d))
				}
			}
			for _, other := range near[page] {
				if oneWay.Has(page, int(other)) {
					tally.Add(other, neighbourWeight)
				} else if int(other) != page {
					tally.Add(other, 2*neighbourWeight)
				}
			}
			for _, other := range onlyTo.Of(page) {
				tally.Add(other, neighbourWeight)
			}
			if !yield(page, tally.Take()) {
				return
			}
		}
	})
}

// resolution is higher for sites of some hundred pages, whose chapters
// modularity would lump together, and lower for those too small to have parts.
func resolution(pages int) float64 {
	n := float32(pages)
	return float64(0.3 + 0.7*plane.Smoothstep(10, 25, n) + 0.6*plane.Smoothstep(60, 300, n)*(1-plane.Smoothstep(500, 1300, n)))
}

// nearest lists each page's closest neighbours, padded with the page itself.
func nearest(points []plane.Point) [][neighbours]int32 {
	var index plane.Index
	index.Reset(points, neighbourReach)
	near := make([][neighbours]int32, len(points))
	parallel.Chunks(len(points), 1024, func(from, to int) {
		for page := from; page < to; page++ {
			var distances [neighbours]float32
			for k := range neighbours {
				near[page][k], distances[k] = int32(page), neighbourReach*neighbourReach
			}
			for _, list := range index.Near(points[page]) {
				for _, other := range list {
					d := points[page].Sub(points[other]).Square()
					if k, _ := slices.BinarySearch(distances[:], d); k < neighbours && int(other) != page {
						copy(distances[k+1:], distances[k:])
						copy(near[page][k+1:], near[page][k:])
						near[page][k], distances[k] = other, d
					}
				}
			}
		}
	})
	return near
}

// merge joins each group to the one that it has most weight to, if shouldMerge says so.
func (p *Partition) merge(edges graph.Weighted, shouldMerge func(members []int32, inner, outer float32) bool) {
	into := identity(p.Count)
	tally := graph.NewTally(p.Count)
	root := func(g int32) int32 {
		for into[g] != g {
			g, into[g] = into[g], into[into[g]]
		}
		return g
	}
	for g, members := range p.Members() {
		var inner float32
		for _, page := range members {
			for _, e := range edges.Of(int(page)) {
				if other := p.Of[e.To]; int(other) == g {
					inner += e.Weight
				} else {
					tally.Add(other, e.Weight)
				}
			}
		}
		if outer := tally.Take(); len(outer) > 0 {
			most := slices.MaxFunc(outer, func(a, b graph.Edge) int { return cmp.Compare(a.Weight, b.Weight) })
			if shouldMerge(members, inner, most.Weight) {
				into[root(int32(g))] = root(most.To)
			}
		}
	}
	for page, g := range p.Of {
		p.Of[page] = root(g)
	}
	p.Count = graph.Renumber(p.Of)
}

// mergeDependants dissolves groups that only proximity made, such as slices of one
// large directory: they have more links to another group than inside.
func (p *Partition) mergeDependants(affinity graph.Weighted) {
	p.merge(affinity, func(_ []int32, inner, outer float32) bool { return outer > 1.3*inner })
}

func (p *Partition) mergeSmall(ties graph.Weighted, least int) {
	p.merge(ties, func(members []int32, _, _ float32) bool { return len(members) < least })
}

// absorbEnclaves moves a page that is surrounded by another group into that group, so
// that its region matches the colour drawn around it.
func (p *Partition) absorbEnclaves(near [][neighbours]int32) {
	tally := graph.NewTally(p.Count)
	for range 2 {
		for page, others := range near {
			for _, other := range others {
				tally.Add(p.Of[other], 1)
			}
			for _, votes := range tally.Take() {
				if votes.Weight >= neighbours-1 {
					p.Of[page] = votes.To
				}
			}
		}
	}
	p.Count = graph.Renumber(p.Of)
}

// sort numbers the groups from the largest.
func (p *Partition) sort() {
	members := p.Members()
	slices.SortStableFunc(members, func(a, b []int32) int { return cmp.Compare(len(b), len(a)) })
	for g, pages := range members {
		for _, page := range pages {
			p.Of[page] = int32(g)
		}
	}
}

// divide looks for communities inside each large region.
func divide(regions Partition, ties graph.Weighted) Partition {
	members := regions.Members()
	local := make([]int32, len(regions.Of))
	parts := make([]Partition, regions.Count)
	for _, pages := range members {
		for k, page := range pages {
			local[page] = int32(k)
		}
	}
	parallel.Each(regions.Count, func(g int) {
		pages := members[g]
		parts[g] = Partition{make([]int32, len(pages)), 1}
		if len(pages) < minPagesToDivide {
			return
		}
		inner := graph.NewWeighted(len(pages), func(add func(a, b int32, weight float32)) {
			for _, page := range pages {
				for _, e := range ties.Of(int(page)) {
					if page < e.To && int(regions.Of[e.To]) == g {
						add(local[page], local[e.To], e.Weight)
					}
				}
			}
		})
		parts[g].Of, parts[g].Count = leiden(inner, 1)
	})
	districts := Partition{Of: make([]int32, len(regions.Of))}
	for g, pages := range members {
		for k, page := range pages {
			districts.Of[page] = int32(districts.Count) + parts[g].Of[k]
		}
		districts.Count += parts[g].Count
	}
	districts.sort()
	return districts
}

package region

import "github.com/wend/wend/internal/atlas/graph"

// keep replaces a partition by an earlier one, which has a group for most pages. A new
// page joins the earlier group that has most of its present one. Where most of
// a present group is new, those pages stay a group of their own.
func (p *Partition) keep(earlier map[int32]int32) {
	// A group goes by one of its pages, so that no number exceeds theirs.
	leader := map[int32]int32{}
	for page, group := range earlier {
		leader[group] = max(leader[group], page)
	}
	tally := graph.NewTally(len(p.Of))
	for _, pages := range p.Members() {
		var fresh []int32
		for _, page := range pages {
			if group, isKnown := earlier[page]; isKnown {
				p.Of[page] = leader[group]
				tally.Add(leader[group], 1)
			} else {
				fresh = append(fresh, page)
			}
		}
		var home graph.Edge
		for _, votes := range tally.Take() {
			if votes.Weight > home.Weight {
				home = votes
			}
		}
		if 2*len(fresh) > len(pages) {
			home.To = fresh[0]
		}
		for _, page := range fresh {
			p.Of[page] = home.To
		}
	}
	p.Count = graph.Renumber(p.Of)
}

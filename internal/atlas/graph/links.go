package graph

import (
	"iter"
	"slices"
)

// Links holds a sorted list of distinct targets for each of a number of pages,
// packed into one array. The zero value has no pages.
type Links struct {
	ends    []int
	targets []int32
}

// Grow makes room for more pages and links, so that Append need not copy.
func (l *Links) Grow(pages, links int) {
	l.ends, l.targets = slices.Grow(l.ends, pages), slices.Grow(l.targets, links)
}

// Append adds the next page, dropping repeats and links to itself.
func (l *Links) Append(targets []int32) {
	page := int32(l.Pages())
	from := len(l.targets)
	l.targets = append(l.targets, targets...)
	added := l.targets[from:]
	slices.Sort(added)
	added = slices.DeleteFunc(slices.Compact(added), func(t int32) bool { return t == page })
	l.targets = l.targets[:from+len(added)]
	l.ends = append(l.ends, len(l.targets))
}

// Pages returns the number of pages.
func (l Links) Pages() int { return len(l.ends) }

// Count returns the number of links.
func (l Links) Count() int { return len(l.targets) }

// Of returns a page's targets, which the caller must not change.
func (l Links) Of(page int) []int32 {
	if page == 0 {
		return l.targets[:l.ends[0]]
	}
	return l.targets[l.ends[page-1]:l.ends[page]]
}

// Has reports whether one page links to another.
func (l Links) Has(from, to int) bool {
	_, found := slices.BinarySearch(l.Of(from), int32(to))
	return found
}

// Index returns the number of a link that exists, among all links in order.
func (l Links) Index(from, to int) int {
	targets := l.Of(from)
	at, _ := slices.BinarySearch(targets, int32(to))
	return l.ends[from] - len(targets) + at
}

// Reverse returns each page's sources.
func (l Links) Reverse() Links {
	r := Links{make([]int, l.Pages()), make([]int32, l.Count())}
	for _, t := range l.targets {
		r.ends[t]++
	}
	total := 0
	for page, count := range r.ends {
		r.ends[page] = total
		total += count
	}
	for page := range l.Pages() {
		for _, t := range l.Of(page) {
			r.targets[r.ends[t]] = int32(page)
			r.ends[t]++
		}
	}
	return r
}

// A Direction says which way the links between two pages run.
type Direction uint8

// The directions, as the page sees them.
const (
	Out Direction = 1 << iota
	In
	Both = Out | In
)

// Partners yields each page that a page links to or is linked from, with the
// direction. The targets and sources must both be sorted.
func Partners(targets, sources []int32) iter.Seq2[int32, Direction] {
	return func(yield func(int32, Direction) bool) {
		for len(targets) > 0 || len(sources) > 0 {
			isTarget := len(sources) == 0 || len(targets) > 0 && targets[0] <= sources[0]
			isSource := len(targets) == 0 || len(sources) > 0 && sources[0] <= targets[0]
			var other int32
			var direction Direction
			if isTarget {
				other = targets[0]
				direction = Out
				targets = targets[1:]
			}
			if isSource {
				other = sources[0]
				direction |= In
				sources = sources[1:]
			}
			if !yield(other, direction) {
				return
			}
		}
	}
}

package naming

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wend/wend/internal/atlas/graph"
)

// Shares of a region's weight.
const (
	honestShare = 0.6  // a name that describes less says that there are others
	secondShare = 0.22 // what a second subject must add to a name that is honest without it
	minorShare  = 0.1  // what a subject must add to a name that is not
	parentShare = 0.8  // what lies within the parent of a mixed region
)

const (
	others = "others" // ends a name that leaves out much

	longestPair = 64 // characters in two subjects
	longestList = 44 // characters in those that come before a third, or before the others
)

// A blend is a name of one or more subjects, while it is being put together.
type blend struct {
	*Namer
	pages     []int32
	options   []candidate
	taken     map[string]bool // the subjects of all regions, in lower case
	total     float32
	described []float32 // how well the subjects describe each page, from 0 to 1
	subjects  []string
}

// describe names a region whose best subject is first. If that leaves out much, the
// name is that of a parent, lists more subjects, or admits that there are others.
func (n *Namer) describe(pages []int32, first *candidate, options []candidate, taken map[string]bool) (main, also string) {
	b := &blend{Namer: n, pages: pages, options: options, taken: taken, total: n.total(pages), described: make([]float32, len(pages))}
	b.add(first)
	if second := b.next(secondShare); second != nil && b.gain(second) > 0.4*b.share() {
		b.add(second)
	}
	parent := b.parent(first)
	if len(b.subjects) == 1 && parent != nil {
		if main, also, ok := b.under(parent, first); ok {
			return main, also
		}
	}
	for b.isPartial() && len(b.subjects) < 3 {
		c := b.next(minorShare)
		if c == nil {
			break
		}
		// Two subjects may stand before the others, if they are short.
		completes := b.share()+b.gain(c) >= honestShare
		if !completes && (len(b.subjects) == 2 || b.length()+utf8.RuneCountInString(c.text) > longestList) {
			break
		}
		b.add(c)
	}
	subjects := b.subjects
	if b.isPartial() {
		if b.length() > longestList {
			subjects = subjects[:1]
		}
		subjects = append(subjects, others)
	}
	if last := len(subjects) - 1; last > 0 {
		return strings.Join(subjects[:last], ", "), subjects[last]
	}
	return subjects[0], ""
}

// fit returns how well a subject describes a page, from 0 to 1. A hub that is one of
// many, or is linked mostly with pages elsewhere, is only a member.
func (c *candidate) fit(page int32) float32 {
	if !c.isHub {
		return c.covers(page)
	}
	if c.isPeer {
		return 0
	}
	return min(1, c.covers(page)/hubWeights[graph.Out]) * min(1, c.hit/c.size/0.35)
}

func (b *blend) add(c *candidate) {
	for k, page := range b.pages {
		b.described[k] = max(b.described[k], c.fit(page))
	}
	b.subjects = append(b.subjects, c.text)
	b.taken[strings.ToLower(c.text)] = true
}

// share returns how much of the region the subjects describe.
func (b *blend) share() (share float32) {
	for k, page := range b.pages {
		share += b.described[k] * b.weight(page)
	}
	return share / b.total
}

// isPartial reports whether the subjects leave out much of the region, and more than
// a page or two, such as its own menu.
func (b *blend) isPartial() bool {
	left := 0
	for _, fit := range b.described {
		if fit < 1 {
			left++
		}
	}
	return left > 2 && b.share() < honestShare
}

// gain returns what a subject would add to the share.
func (b *blend) gain(c *candidate) (gain float32) {
	for k, page := range b.pages {
		gain += max(0, c.fit(page)-b.described[k]) * b.weight(page)
	}
	return gain / b.total
}

func (b *blend) length() int { return utf8.RuneCountInString(strings.Join(b.subjects, "")) }

// next returns the free subject that adds most, if that is more than least. It must
// be mostly new, and lie largely in the region.
func (b *blend) next(least float32) (best *candidate) {
	for k := range b.options {
		c := &b.options[k]
		if b.taken[strings.ToLower(c.text)] || c.hit < 0.4*c.size || b.length()+utf8.RuneCountInString(c.text) > longestPair {
			continue
		}
		gain := b.gain(c)
		if worth := gain * c.confidence; worth > least && gain*b.total > 0.7*c.hit && gain*b.total >= 3 {
			best, least = c, worth
		}
	}
	return best
}

// parent returns the best match among the larger things that hold nearly all of the
// region, or nil. It is a folder, or the subject of another region.
func (b *blend) parent(own *candidate) (best *candidate) {
	for k := range b.options {
		c := &b.options[k]
		known := c.folder != "" || b.taken[strings.ToLower(c.text)]
		if known && c.hit > parentShare*b.total && c.size > 1.5*b.total && c.score > 0.2 && c.text != own.text && (best == nil || c.score > best.score) {
			best = c
		}
	}
	return best
}

// under names a region of one subject as a part of its parent, if that says more.
func (b *blend) under(parent, own *candidate) (main, also string, ok bool) {
	mixed := b.isPartial()
	if key := strings.ToLower(parent.text); mixed && !b.taken[key] && parent.hit > 0.2*parent.size {
		b.taken[key] = true
		return parent.text, "", true
	}
	if b.share() < minorShare {
		return numberedName(parent.text, b.taken), "", true
	}
	if own.folder != "" || own.score > 0.5 || own.size == 0 || strings.Contains(own.text, ": ") || len(parent.text)+len(own.text) >= 56 {
		return "", "", false
	}
	if mixed {
		also = others
	}
	return parent.text + ": " + own.text, also, true
}

// afterTopPage names a region for which no subject is left.
func (n *Namer) afterTopPage(pages []int32, taken map[string]bool) (main, also string) {
	top := slices.MaxFunc(pages, func(a, b int32) int { return cmp.Compare(len(n.in.Of(int(a))), len(n.in.Of(int(b)))) })
	if len(pages) > 1 {
		also = others
	}
	return numberedName(n.Labels[top], taken), also
}

// numberedName takes a name, with a number if it is in use.
func numberedName(text string, taken map[string]bool) string {
	name := text
	for number := 2; taken[strings.ToLower(name)]; number++ {
		name = fmt.Sprintf("%s (%d)", text, number)
	}
	taken[strings.ToLower(name)] = true
	return name
}

package naming

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wend/wend/internal/atlas/graph"
)

const keptOfEachKind = 10

// A candidate is a possible name, and the set of pages that it describes.
type candidate struct {
	text      string
	url       string  // of the folder, if it is one
	folder    string  // the end of that URL
	hit, size float32 // the set's weight inside the group, and in all
	trust     float32 // how good a name it is when the set matches
	score     float32
	covers    func(page int32) float32
}

// A match is a set of pages before it has been given a name.
type match[Key cmp.Ordered] struct {
	key       Key
	hit, size float32
}

// f1 is the harmonic mean of precision and recall, for a group of some total weight.
func f1(hit, size, total float32) float32 { return 2 * hit / (size + total) }

func bestMatches[Key cmp.Ordered](hits map[Key]float32, total float32, size func(Key) float32) []match[Key] {
	better := func(a, b match[Key]) int {
		return cmp.Or(cmp.Compare(f1(b.hit, b.size, total), f1(a.hit, a.size, total)), cmp.Compare(b.key, a.key))
	}
	var best []match[Key]
	for key, hit := range hits {
		if m := (match[Key]{key, hit, size(key)}); len(best) < keptOfEachKind || better(m, best[len(best)-1]) < 0 {
			at, _ := slices.BinarySearchFunc(best, m, better)
			best = slices.Insert(best, at, m)[:min(len(best)+1, keptOfEachKind)]
		}
	}
	return best
}

// candidates returns the likeliest names for a group of pages.
func (n *Namer) candidates(pages []int32) []candidate {
	total := n.total(pages)
	all := slices.Concat(n.folderCandidates(pages, total), n.headCandidates(pages, total), n.wordCandidates(pages, total))
	for k := range all {
		c := &all[k]
		if strings.HasSuffix(c.text, "…") {
			c.trust *= 0.8
		} else if isVague(c.text) {
			c.trust *= 0.5
		}
		c.score = c.trust * f1(c.hit, c.size, total)
	}
	// Odds and ends gather around the start, and nothing describes them better than the site's name.
	if k := slices.IndexFunc(pages, func(page int32) bool { return n.pages[page].Start }); k >= 0 {
		site := n.sites[origin(n.pages[pages[k]].URL)]
		all = append(all, candidate{text: shorten(site, longestLabel), score: 0.36, covers: func(int32) float32 { return 1 }})
	}
	return all
}

func oneIf(condition bool) float32 {
	if condition {
		return 1
	}
	return 0
}

// headship says how far a page's links make another its head. Being linked to
// says more than linking does, as any list of links shows.
var headship = [...]float32{graph.Out: 0.65, graph.In: 0.4, graph.Both: 1}

// heads calls visit for a page and each of its partners, with how far that is its head.
func (n *Namer) heads(page int32, visit func(head int32, tie float32)) {
	visit(page, 1)
	for other, direction := range graph.Partners(n.out.Of(int(page)), n.in.Of(int(page))) {
		visit(other, headship[direction])
	}
}

// tie says how far one page is the head of another.
func (n *Namer) tie(head, page int32) float32 {
	if head == page {
		return 1
	}
	var direction graph.Direction
	if n.out.Has(int(page), int(head)) {
		direction |= graph.Out
	}
	if n.in.Has(int(page), int(head)) {
		direction |= graph.In
	}
	return headship[direction]
}

// headCandidates finds pages that are linked with the group and little else, as
// a chapter's table of contents is.
func (n *Namer) headCandidates(pages []int32, total float32) (found []candidate) {
	hits := map[int32]float32{}
	var depth float32
	for _, page := range pages {
		weight := n.weight(page)
		n.heads(page, func(other int32, tie float32) { hits[other] += tie * weight })
		depth += float32(n.pages[page].Depth) * weight / total
	}
	matches := bestMatches(hits, total, func(head int32) float32 { return n.reach[head] })
	for _, m := range matches {
		if n.pages[m.key].Title == "" && len(n.out.Of(int(m.key))) == 0 {
			continue // a download
		}
		c := candidate{text: n.subject(m.key), hit: m.hit, size: m.size, trust: 1,
			covers: func(page int32) float32 { return n.tie(m.key, page) }}
		if _, inside := slices.BinarySearch(pages, m.key); !inside {
			c.trust *= 0.85
		}
		if float32(n.pages[m.key].Depth) > depth-0.25 { // a head is nearer to the start than its pages
			c.trust *= 0.9
		}
		if len(n.out.Of(int(m.key))) == 0 || n.rivals(m, matches, total) >= 4 {
			c.trust *= 0.5
		}
		found = append(found, c)
	}
	return found
}

// rivals counts the pages that head a group about as well as one does. Where a
// sidebar links every page with all others, they are many, and none is a head.
func (n *Namer) rivals(m match[int32], others []match[int32], total float32) (count int) {
	for _, o := range others {
		if o.key != m.key && n.pages[o.key].Depth <= n.pages[m.key].Depth && f1(o.hit, o.size, total) > 0.85*f1(m.hit, m.size, total) {
			count++
		}
	}
	return count
}

// wordsOf returns the distinct words, and pairs of them, in a page's label that
// could name a subject.
func (n *Namer) wordsOf(page int32) []string {
	if n.pages[page].Title == "" || strings.HasSuffix(n.Labels[page], "…") {
		return nil
	}
	words := strings.FieldsFunc(n.Labels[page], func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
	words = slices.DeleteFunc(words, func(word string) bool {
		first, _ := utf8.DecodeRuneInString(word)
		return !unicode.IsLetter(first) || len(word) < 3 || len(word) < 5 && word != strings.ToUpper(word)
	})
	for k := range max(len(words)-1, 0) {
		if pair := words[k] + " " + words[k+1]; strings.Contains(n.Labels[page], pair) {
			words = append(words, pair)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func (n *Namer) wordCandidates(pages []int32, total float32) (found []candidate) {
	hits := map[string]float32{}
	for _, page := range pages {
		for _, word := range n.wordsOf(page) {
			hits[word] += n.weight(page)
		}
	}
	for _, m := range bestMatches(hits, total, func(word string) float32 { return n.words[word] }) {
		if m.hit >= 3 {
			found = append(found, candidate{text: m.key, hit: m.hit, size: m.size, trust: 0.62 + 0.08*oneIf(strings.Contains(m.key, " ")),
				covers: func(page int32) float32 { return oneIf(strings.Contains(n.Labels[page], m.key)) }})
		}
	}
	return found
}

package naming

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wend/wend/internal/atlas/graph"
)

const maxCandidatesPerKind = 10

// A candidate is a possible name, and the set of pages that it describes.
type candidate struct {
	text       string
	url        string  // of the folder, if it is one
	folder     string  // the end of that URL
	hit, size  float32 // the set's weight inside the group, and in all
	confidence float32 // how good a name it is when the set matches
	score      float32
	isHub      bool
	isPeer     bool // one of several hubs of the same pages
	covers     func(page int32) float32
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
		if m := (match[Key]{key, hit, size(key)}); len(best) < maxCandidatesPerKind || better(m, best[len(best)-1]) < 0 {
			at, _ := slices.BinarySearchFunc(best, m, better)
			best = slices.Insert(best, at, m)[:min(len(best)+1, maxCandidatesPerKind)]
		}
	}
	return best
}

// candidates returns the likeliest names for a group of pages.
func (n *Namer) candidates(pages []int32) []candidate {
	total := n.total(pages)
	all := slices.Concat(n.folderCandidates(pages, total), n.hubCandidates(pages, total), n.wordCandidates(pages, total))
	for k := range all {
		c := &all[k]
		if strings.HasSuffix(c.text, "…") {
			c.confidence *= 0.8
		} else if isVague(c.text) {
			c.confidence *= 0.5
		}
		c.score = c.confidence * f1(c.hit, c.size, total)
	}
	// Miscellaneous pages cluster around the start page, and the site's name describes them best.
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

// A hub is a page that a group is organized around, such as a chapter's table of
// contents. hubWeights weigh the evidence that a link gives for one. A link to the
// hub counts more than a link from it, since any list page links to many others.
var hubWeights = [...]float32{graph.Out: 0.65, graph.In: 0.4, graph.Both: 1}

// eachHub calls visit for a page and each page linked with it, with that page's
// weight as its hub.
func (n *Namer) eachHub(page int32, visit func(hub int32, hubWeight float32)) {
	visit(page, 1)
	for other, direction := range graph.Partners(n.out.Of(int(page)), n.in.Of(int(page))) {
		visit(other, hubWeights[direction])
	}
}

// hubWeight returns the weight of one page as the hub of another.
func (n *Namer) hubWeight(hub, page int32) float32 {
	if hub == page {
		return 1
	}
	var direction graph.Direction
	if n.out.Has(int(page), int(hub)) {
		direction |= graph.Out
	}
	if n.in.Has(int(page), int(hub)) {
		direction |= graph.In
	}
	return hubWeights[direction]
}

// hubCandidates finds pages that are linked with the group and little else, as
// a chapter's table of contents is.
func (n *Namer) hubCandidates(pages []int32, total float32) (found []candidate) {
	hits := map[int32]float32{}
	var depth float32
	for _, page := range pages {
		weight := n.weight(page)
		n.eachHub(page, func(other int32, hubWeight float32) { hits[other] += hubWeight * weight })
		depth += float32(n.pages[page].Depth) * weight / total
	}
	matches := bestMatches(hits, total, func(hub int32) float32 {
		// A file has no tables of contents. Its best known node names a group best, so
		// links to elsewhere count little against it.
		if _, inside := slices.BinarySearch(pages, hub); n.fromFile && inside {
			return hits[hub] + (n.reach[hub]-hits[hub])/8
		}
		return n.reach[hub]
	})
	for _, m := range matches {
		if n.pages[m.key].Title == "" && n.isDeadEnd(m.key) {
			continue // a download
		}
		c := candidate{text: n.subject(m.key), hit: m.hit, size: m.size, confidence: 1, isHub: true,
			covers: func(page int32) float32 { return n.hubWeight(m.key, page) }}
		if _, inside := slices.BinarySearch(pages, m.key); !inside {
			c.confidence *= 0.85
		}
		if !n.fromFile && float32(n.pages[m.key].Depth) > depth-0.25 { // A hub is nearer to the start than its pages
			c.confidence *= 0.9
		}
		isCommon := n.countSimilarHubs(m, matches, total) >= 4
		c.isPeer = isCommon && m.hit > total/2
		if n.isDeadEnd(m.key) || isCommon {
			c.confidence *= 0.5
		}
		found = append(found, c)
	}
	return found
}

// countSimilarHubs counts the other pages that are about as good a hub for a group as m.
// Where a sidebar links every page with all others, there are many, and none is a hub.
func (n *Namer) countSimilarHubs(m match[int32], others []match[int32], total float32) (count int) {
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
	if n.hasURLs && n.pages[page].Title == "" || strings.HasSuffix(n.Labels[page], "…") {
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
			found = append(found, candidate{text: m.key, hit: m.hit, size: m.size, confidence: 0.62 + 0.08*oneIf(strings.Contains(m.key, " ")),
				covers: func(page int32) float32 { return oneIf(strings.Contains(n.Labels[page], m.key)) }})
		}
	}
	return found
}

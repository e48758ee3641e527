package prune

import (
	"slices"
	"strings"
	"unicode"

	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/internal/visit/maintext"
	"github.com/wend/wend/weburl"
)

const (
	// leastNews is how many words that no likelier page has make a page real. A
	// phrase counts for less, as one new word makes three.
	leastNews, phrasesPerWord = 3, 3
	// They must also be more than a trifle of it, or an old version would do.
	leastShareOfNews = 0.2
)

var monthAndYear = patterns.Lazy(`(?i)\b(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*\.? (?:\d\d?,? )?(?:19|2[01])\d\d|(?:19|2[01])\d\d[-/][01]?\d)\b`)

// findViews finds the machinery that does not mark itself: histories, filters,
// calendars and the like. Such a page has next to no words of its own, and a URL
// or a title that says that it is a view of something else.
func (s *site) findViews() {
	if !slices.ContainsFunc(s.pages, (*node).mayBeView) {
		return
	}
	boilerplate, titles := s.boilerplate(), s.viewTitles()
	known := map[uint32]struct{}{}
	for word, isKnown := range s.others.words {
		if isKnown {
			known[word] = struct{}{}
		}
	}
	for _, n := range s.pages {
		if n.mayBeView() && !hasNews(n.doc.words, known, boilerplate[n.kind]) {
			n.Class = s.viewClass(n, titles, len(boilerplate[n.kind]) > 0)
		}
		for _, word := range n.doc.words {
			known[word] = struct{}{}
		}
	}
}

func (n *node) mayBeView() bool {
	return n.isReal() && (n.signs != 0 || n.isBesideSubject()) && n.doc.words != nil && !n.isStart && !n.doc.ownLink
}

// isBesideSubject reports whether a path is its subject's in another folder, as
// "/stats/main.c" is for "/tree/main.c".
func (n *node) isBesideSubject() bool {
	return n.subject != nil && n.signs&shape.Query == 0 && n.base == n.subject.base
}

// isNearCopy reports whether a page has most of its subject's words, as an
// untranslated one does that says so in a banner.
func (n *node) isNearCopy() bool {
	shared := 0
	for _, word := range n.subject.doc.words {
		if _, found := slices.BinarySearch(n.doc.words, word); found {
			shared++
		}
	}
	return 2*shared >= len(n.subject.doc.words)
}

// viewClass classes a page that has nothing new.
func (s *site) viewClass(n *node, titles map[string]int, isOneOfMany bool) store.Class {
	switch subject := n.subject; {
	case n.signs == shape.Hashed && subject == nil && shape.HasShortID(n.doc.url): // a listing may have shown all its text
	case n.signs&(shape.Hashed|shape.Dated) != 0, !n.byAuthor && n.signs&shape.Query != 0 && monthAndYear().MatchString(n.doc.title):
		return store.NothingNew
	case subject == nil && n.signs&shape.Viewed != 0 && !n.byAuthor && isOneOfMany:
		return store.Variant
	case subject == nil || n.byAuthor || namesAPage(n.doc.url, subject.doc.url):
	case n.signs&^shape.Viewed == 0 && n.doc.fingerprint == subject.doc.fingerprint: // a copy at a path of its own
	case n.signs == 0 && n.isNearCopy():
	case n.isBesideSubject():
		return store.Variant
	case addedTitle(n) == "" || titles[addedTitle(n)] > 1:
		return store.Variant
	}
	return store.RealPage
}

func hasNews(hashes []uint32, known map[uint32]struct{}, boilerplate map[uint32]bool) bool {
	if len(hashes) == store.MaxWords {
		// Another page with these words has kept the lowest, but may have lost the rest.
		hashes = hashes[:store.MaxWords/2]
	}
	own, words, phrases := 0, 0, 0
	for _, hash := range hashes {
		if boilerplate[hash] {
			continue
		}
		own++
		switch _, isKnown := known[hash]; {
		case isKnown:
		case maintext.IsPhrase(hash):
			phrases++
		default:
			words++
		}
	}
	return words+phrases/phrasesPerWord >= leastNews && float64(words+phrases) >= leastShareOfNews*float64(own)
}

// boilerplate returns for each kind of URL the words that most of its pages have.
func (s *site) boilerplate() map[*kind]map[uint32]bool {
	const samples = 12
	byKind := map[*kind][]*node{}
	for _, n := range s.pages {
		if (n.signs != 0 || n.isBesideSubject()) && n.doc.words != nil && len(byKind[n.kind]) < samples && n.Class != store.Duplicate {
			byKind[n.kind] = append(byKind[n.kind], n)
		}
	}
	common := map[*kind]map[uint32]bool{}
	for k, pages := range byKind {
		counts := map[uint32]int{}
		common[k] = map[uint32]bool{}
		for _, n := range pages {
			for _, word := range n.doc.words {
				counts[word]++
				if counts[word] >= 2 && 2*counts[word] > len(pages) {
					common[k][word] = true
				}
			}
		}
	}
	return common
}

// viewTitles counts for each addedTitle the subjects that have a view with it.
func (s *site) viewTitles() map[string]int {
	type view struct {
		added   string
		subject *node
	}
	seen, counts := map[view]bool{}, map[string]int{}
	for _, n := range s.pages {
		if n.signs == 0 || n.subject == nil {
			continue
		}
		if v := (view{addedTitle(n), n.subject}); !seen[v] {
			seen[v] = true
			counts[v.added]++
		}
	}
	return counts
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// addedTitle returns the words of a page's title that neither its subject's title
// nor its own URL has, such as "history of". A number of its own is kept, as it
// may be all that names the page.
func addedTitle(n *node) string {
	isNumber := func(word string) bool { return strings.Trim(word, "0123456789") == "" }
	inURL := slices.DeleteFunc(words(weburl.Unescape(n.doc.url.RequestTarget())), isNumber)
	old := slices.Concat(words(n.subject.doc.title), words(weburl.Unescape(n.subject.doc.url.RequestTarget())), inURL)
	return strings.Join(slices.DeleteFunc(words(n.doc.title), func(word string) bool { return slices.Contains(old, word) }), " ")
}

// namesAPage reports whether a URL is its subject's with a parameter that picks
// another page, as "/?id=7" is for "/" or for "/?id=6".
func namesAPage(u, subject weburl.URL) bool {
	picks := func(u weburl.URL) []shape.Param {
		return slices.DeleteFunc(slices.Collect(shape.Params(u)), func(p shape.Param) bool { return !p.Identifies() })
	}
	own, subjects := picks(u), picks(subject)
	return u.Path() == subject.Path() && len(own) > 0 && (len(subjects) == 0 || !slices.Contains(own, subjects[0]))
}

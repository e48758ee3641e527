package prune

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// leastNews is how many words that no likelier page has make a page real.
const leastNews = 3

var monthAndYear = regexp.MustCompile(`(?i)\b(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*\.? (?:\d\d?,? )?(?:19|2[01])\d\d|(?:19|2[01])\d\d[-/][01]?\d)\b`)

// findViews finds the machinery that does not mark itself: histories, filters,
// calendars and the like. Such a page has next to no words of its own, and a URL
// or a title that says that it is a view of something else.
func (s *site) findViews() {
	if !slices.ContainsFunc(s.pages, func(n *node) bool { return n.signs != 0 && n.isReal() }) {
		return
	}
	boilerplate, titles := s.boilerplate(), s.viewTitles()
	known := map[uint32]struct{}{}
	for _, n := range s.pages {
		if n.isReal() && n.signs != 0 && n.doc.words != nil && !n.isStart && !n.doc.ownLink && countNews(n.doc.words, known, boilerplate[n.kind]) < leastNews {
			n.Class = s.viewClass(n, titles)
		}
		for _, word := range n.doc.words {
			known[word] = struct{}{}
		}
	}
}

// viewClass classes a page that has nothing new.
func (s *site) viewClass(n *node, titles map[string]int) store.Class {
	switch subject := n.doc.subject; {
	case n.signs&(shape.Hashed|shape.Dated) != 0, !n.byAuthor && n.signs&shape.Query != 0 && monthAndYear.MatchString(n.doc.title):
		return store.NothingNew
	case subject == nil || n.byAuthor || namesAPage(n.doc.url, subject.doc.url):
	case n.signs == shape.Viewed && n.doc.fingerprint == subject.doc.fingerprint: // a copy at a path of its own
	case addedTitle(n) == "" || titles[addedTitle(n)] > 1:
		return store.Variant
	}
	return store.RealPage
}

func countNews(words []uint32, known map[uint32]struct{}, boilerplate map[uint32]bool) (news int) {
	if len(words) == store.MaxWords {
		// Another page with these words has kept the lowest, but may have lost the rest.
		words = words[:store.MaxWords/2]
	}
	for _, word := range words {
		if _, isKnown := known[word]; !isKnown && !boilerplate[word] {
			news++
		}
	}
	return news
}

// boilerplate returns for each kind of URL the words that most of its pages have.
func (s *site) boilerplate() map[*kind]map[uint32]bool {
	const samples = 12
	byKind := map[*kind][]*node{}
	for _, n := range s.pages {
		if n.signs != 0 && n.doc.words != nil && len(byKind[n.kind]) < samples && n.Class != store.Duplicate {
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
		if n.signs == 0 || n.doc.subject == nil {
			continue
		}
		if v := (view{addedTitle(n), n.doc.subject}); !seen[v] {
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
// nor its own URL has, such as "history of".
func addedTitle(n *node) string {
	old := slices.Concat(words(n.doc.subject.doc.title), words(weburl.Unescape(n.doc.url.RequestTarget())))
	return strings.Join(slices.DeleteFunc(words(n.doc.title), func(word string) bool { return slices.Contains(old, word) }), " ")
}

// namesAPage reports whether a URL is its subject's with a parameter that picks a
// page, as "/?id=7" is for "/".
func namesAPage(u, subject weburl.URL) bool {
	picks := func(u weburl.URL) bool {
		return slices.ContainsFunc(slices.Collect(shape.Params(u)), shape.Param.Identifies)
	}
	return u.Path() == subject.Path() && picks(u) && !picks(subject)
}

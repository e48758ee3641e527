package prune

import (
	"path"
	"slices"
	"strings"

	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/visit/maintext"
	"github.com/wend/wend/weburl"
)

// A redirect is a node that redirects, with its URL and its target's.
type redirect struct {
	*node
	url weburl.URL
	to  string
}

// findings are the pages of one kind that answer as its made-up URL does.
type findings struct {
	answer  *policy.MissingPage
	pages   int
	matches []*node
}

// standsOut reports whether a match means that a page is missing, though the site
// does not say so. A site may instead ignore the part of the URL that was made up.
func (s *site) standsOut(n *node, f *findings) bool {
	const many = 5
	switch {
	case !mayNameAPage(n.doc.url):
		return false
	case len(f.matches) == f.pages, len(f.matches) >= many && 2*len(f.matches) > f.pages:
		return false // that is how the site's pages look
	}
	return len(f.matches) > 1 || n.doc.url.String() != f.answer.Beside || n.doc.fingerprint == s.pages[0].doc.fingerprint
}

// findMissing finds the pages that answer as a made-up URL of their kind does.
func (s *site) findMissing() {
	byKind := map[string]*findings{}
	of := func(u weburl.URL, static bool) *findings {
		key := policy.MissingKind(u, static)
		if byKind[key] == nil {
			byKind[key] = &findings{answer: s.rules.MissingPage(key)}
		}
		return byKind[key]
	}
	for _, n := range s.pages {
		f := of(n.doc.url, n.doc.traits&store.Static != 0)
		if f.answer == nil || f.answer.Fingerprint == 0 || n.isStart || n.doc.isFeed || n.doc.canonical != 0 {
			continue
		}
		f.pages++
		switch differ := n.differenceFrom(f.answer); {
		case n.signs&shape.Paged != 0 && differ < leastNews:
			n.Class = store.NothingNew // a listing that goes on past its end
		case differ == 0 && (!isIndex(n.doc.url) || f.answer.SaysSo || f.answer.TitleSaysSo):
			f.matches = append(f.matches, n)
		}
	}
	for _, f := range byKind {
		for _, n := range f.matches {
			if f.answer.SaysSo || f.answer.TitleSaysSo || s.standsOut(n, f) {
				n.Class = store.Soft404
			}
		}
	}
	for _, r := range s.redirects {
		to, err := weburl.Parse(r.to)
		if answer := of(r.url, false).answer; err == nil && answer != nil && answer.Location == r.to && s.rules.IsFrontPage(to) &&
			!r.isStart && mayNameAPage(r.url) && !isIndex(r.url) && r.url.Path()+"/" != to.Path() {
			r.Class = store.RedirectsToFront
		}
	}
}

// mayNameAPage is false for a URL whose query only sorts, filters or sets something.
func mayNameAPage(u weburl.URL) bool {
	return !u.HasQuery() || slices.ContainsFunc(slices.Collect(shape.Params(u)), shape.Param.Identifies)
}

// isIndex reports whether a URL may be another name of the front page.
func isIndex(u weburl.URL) bool {
	name, _, _ := strings.Cut(path.Base(u.Path()), ".")
	return !u.HasQuery() && slices.Contains([]string{"/", "index", "default", "home"}, strings.ToLower(name))
}

// differenceFrom counts the words that only one of the page and the made-up one
// has, leaving out those of their URLs.
func (n *node) differenceFrom(missing *policy.MissingPage) (count int) {
	if n.doc.fingerprint == missing.Fingerprint || missing.TitleSaysSo && saysMissingToo(n.doc.url, n.doc.title, missing) {
		return 0
	}
	a, b := n.doc.words, missing.Words
	if len(a) == 0 || len(b) == 0 {
		return store.MaxWords
	}
	// A full sketch says nothing of the words above its last.
	highest := ^uint32(0)
	for _, sketch := range [][]uint32{a, b} {
		if len(sketch) == store.MaxWords {
			highest = min(highest, sketch[len(sketch)-1])
		}
	}
	masked := maintext.AppendWords(nil, []byte(bothNames(n.doc.url, missing)))
	for _, pair := range [][2][]uint32{{a, b}, {b, a}} {
		for _, word := range pair[0] {
			if _, shared := slices.BinarySearch(pair[1], word); !shared && !maintext.IsPhrase(word) && word <= highest && !slices.Contains(masked, word) {
				count++
			}
		}
	}
	return count
}

func bothNames(u weburl.URL, missing *policy.MissingPage) string {
	return weburl.Unescape(u.String() + " " + missing.URL)
}

// saysMissingToo reports whether a page has the made-up one's title, but for the words of their URLs.
func saysMissingToo(u weburl.URL, title string, missing *policy.MissingPage) bool {
	ignored := words(bothNames(u, missing))
	rest := func(text string) []string {
		return slices.DeleteFunc(words(text), func(word string) bool { return slices.Contains(ignored, word) })
	}
	return slices.Equal(rest(title), rest(missing.Title))
}

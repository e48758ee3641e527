package prune

import (
	"context"
	"slices"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
)

// templatePages is on how many pages a link's text must stand to be a template's.
const templatePages = 3

// classify gives each page its class. The surest signs come first, and a page
// keeps the first class that it gets.
func (s *site) classify(ctx context.Context, db store.Reader) error {
	s.findMissing()
	s.followCanonicals()
	s.findSubjects()
	formEverywhere := len(s.pages) > 0 && s.pages[0].doc.traits&store.LoginForm != 0
	for _, n := range s.pages {
		switch {
		case n.isStart || !n.isReal():
		case n.doc.isFeed:
			n.Class = store.Feed
		case n.doc.traits&store.LoginForm != 0 && n.signs != 0 && !formEverywhere:
			n.Class = store.LoginPage
		}
	}
	if err := s.findAuthorsLinks(ctx, db); err != nil {
		return err
	}
	s.applyNoIndex()
	s.findDuplicates()
	s.findViews()
	s.findSources()
	s.fold()
	return nil
}

// followCanonicals believes a page that names a working one as its canonical,
// unless the site names one page on all, as a misconfigured one does.
func (s *site) followCanonicals() {
	const mostTitles = 10
	titles := map[*node]map[string]bool{}
	named := func(n *node) *node {
		if target := s.byURL[n.doc.canonical]; target != nil && s.end(target).doc != nil && s.end(target) != n {
			return s.end(target)
		}
		return nil
	}
	for _, n := range s.pages {
		if target := named(n); target != nil && len(titles[target]) <= mostTitles {
			if titles[target] == nil {
				titles[target] = map[string]bool{}
			}
			titles[target][n.doc.title] = true
		}
	}
	for _, n := range s.pages {
		target := named(n)
		switch {
		case target == nil || !n.isReal() || !target.isReal() && target.Class != store.CanonicalElsewhere || named(target) == n:
		case n.doc.title == target.doc.title || len(titles[target]) <= mostTitles && (n.signs != 0 || !s.rules.IsFrontPage(target.doc.url)):
			// A start's links are checked whatever it says, unless they are the same anyway.
			if !n.isStart || n.doc.fingerprint == target.doc.fingerprint {
				n.Class, n.subject = store.CanonicalElsewhere, target
			}
		}
	}
}

// findSubjects takes a page whose URL repeats the name of one that links to it for
// a possible view of that one.
func (s *site) findSubjects() {
	for _, n := range s.pages {
		for _, l := range n.doc.links {
			closer := l.to.subject == nil || l.to.base == n.base && l.to.base != l.to.subject.base
			if l.Tool && closer && n.subject != l.to {
				l.to.subject = n
			}
		}
	}
}

// templateTexts returns a test for whether a link's text leads to several URLs
// from several pages, or to many from one.
func (s *site) templateTexts() func(from *node, note store.Note) bool {
	type text struct {
		host string
		hash uint32
	}
	uses := map[text]*[2][]*node{} // some of the sources and some of the targets
	for _, n := range s.pages {
		for _, l := range n.doc.links {
			key := text{n.kind.host, l.Text}
			if uses[key] == nil {
				uses[key] = new([2][]*node)
			}
			for i, end := range [2]*node{n, l.to} {
				if seen := &uses[key][i]; len(*seen) < listLength && !slices.Contains(*seen, end) {
					*seen = append(*seen, end)
				}
			}
		}
	}
	return func(from *node, note store.Note) bool {
		use := uses[text{from.kind.host, note.Text}]
		return min(len(use[0]), len(use[1])) >= templatePages || len(use[1]) == listLength
	}
}

// findAuthorsLinks marks the pages that somebody chose to link to: in the main text
// of a page that may be real, and with a text that few other pages have.
func (s *site) findAuthorsLinks(ctx context.Context, db store.Reader) error {
	isTemplates := s.templateTexts()
	var noindexed [][2]*node // a link from a page that says noindex counts only if the page does
	lonely := map[*node]*node{}
	noted := map[*node]store.Note{}
	bystander := &node{doc: new(document)}
	for edges, err := range db.Edges(ctx) {
		if err != nil {
			return err
		}
		from := s.byID[edges.Source]
		if s.others.counted.has(edges.Source) {
			from = bystander
		}
		if from == nil || from.doc == nil {
			continue
		}
		clear(noted)
		for _, l := range from.doc.links {
			noted[l.to] = l.Note
		}
		for _, e := range edges.Targets {
			to := s.byID[e.Target]
			if to == nil || to == from || from.subject == to {
				continue
			}
			to.linkedByPage = to.linkedByPage || e.Kinds.Has(store.KindAnchor)
			if e.Template {
				continue
			}
			to.inlinks++
			if to.doc == nil && to.signs == 0 && to.redirect == 0 {
				lonely[to] = from
			}
			note, isNoted := noted[to]
			switch {
			case !from.isReal() || !e.Kinds.Has(store.KindAnchor) || isNoted && isTemplates(from, note):
			case from.isNoIndex() && !from.isStart:
				noindexed = append(noindexed, [2]*node{from, s.end(to)})
			default:
				s.end(to).byAuthor = true
			}
		}
	}
	for to, from := range lonely {
		from.doc.ownLink = from.doc.ownLink || to.inlinks == 1 && !to.isDownload
	}
	s.spreadAuthorship(noindexed)
	return nil
}

// spreadAuthorship follows authors' links through pages that say noindex, as
// those of a section of drafts do.
func (s *site) spreadAuthorship(links [][2]*node) {
	targets := map[*node][]*node{}
	for _, l := range links {
		targets[l[0]] = append(targets[l[0]], l[1])
	}
	var queue []*node
	for _, n := range s.pages {
		n.kind.indexable = n.kind.indexable || n.isReal() && !n.isNoIndex()
		// A link on most pages is a template's, even where no main text could be told.
		n.byAuthor = n.byAuthor && (n.inlinks < 4*templatePages || 2*int(n.inlinks) < len(s.pages)+s.others.total)
		if n.byAuthor && targets[n] != nil {
			queue = append(queue, n)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, to := range targets[queue[0]] {
			if !to.byAuthor && queue[0].outweighsNoIndex() {
				to.byAuthor = true
				queue = append(queue, to)
			}
		}
	}
}

// outweighsNoIndex reports whether a page is real even if it says noindex, as a
// draft or a fresh edit may.
func (n *node) outweighsNoIndex() bool {
	return n.isStart || n.byAuthor && (n.signs == 0 || n.kind.indexable)
}

// applyNoIndex takes noindex for a sign of machinery, except on a host whose real
// pages say it too, as those of a staging site do.
func (s *site) applyNoIndex() {
	type count struct{ noindex, all int }
	counts := map[string]*count{}
	var hosts []string
	for _, n := range s.pages {
		if counts[n.kind.host] == nil {
			counts[n.kind.host] = &count{all: s.others.byHost[n.kind.host]}
			hosts = append(hosts, n.kind.host)
		}
		if c := counts[n.kind.host]; n.isReal() && !n.doc.isFeed && (n.isStart || n.byAuthor || !n.isNoIndex()) {
			c.all++
			if n.isNoIndex() {
				c.noindex++
			}
		}
	}
	ignored := func(host string) bool { return counts[host].noindex*10 >= counts[host].all*9 }
	for _, host := range hosts {
		s.teach(policy.NoIndexLesson(host, ignored(host)))
	}
	for _, n := range s.pages {
		if n.isReal() && n.isNoIndex() && !ignored(n.kind.host) && !n.outweighsNoIndex() {
			n.Class = store.NoIndexPage
		}
	}
}

// findDuplicates folds copies into the likeliest real one. A copy at a plain path
// of its own stays a page, as an untranslated one does.
func (s *site) findDuplicates() {
	first := map[uint64]*node{}
	for _, n := range s.pages {
		original := first[n.doc.digest]
		if n.signs&shape.Doubled != 0 { // its relative links lead elsewhere
			original = first[n.doc.fingerprint]
		}
		switch {
		case !n.isReal() || n.doc.digest == 0 || n.doc.traits&store.Shell != 0:
		case original == nil:
			first[n.doc.digest], first[n.doc.fingerprint] = n, n
		case n.signs&^shape.Viewed != 0 && !n.isStart && original.kind.host == n.kind.host:
			n.Class, n.subject = store.Duplicate, original
		}
	}
}

// findSources folds the text files that a template offers for each page, such as
// its source or its JSON.
func (s *site) findSources() {
	for _, n := range s.nodes {
		isView := n.signs&shape.Viewed != 0 && (n.subject != nil || n.signs&shape.Hashed != 0)
		if n.isDownload && n.isText && !n.isStart && (isView || n.subject != nil && !n.byAuthor) {
			n.Class = store.Variant
		}
	}
}

// fold gives each piece of machinery the real page that its subjects lead to.
func (s *site) fold() {
	// A later page of a listing belongs where the first does.
	first := map[uint64]*node{}
	for _, n := range s.pages {
		if other := first[n.series]; n.series != 0 && (other == nil || n.number < other.number) {
			first[n.series] = n
		}
	}
	next := func(n *node) (*node, bool) {
		subject := n.subject
		if subject == nil && n.doc != nil && slices.ContainsFunc(n.doc.links, func(l link) bool { return n.isInSeriesWith(l.to) }) {
			subject = first[n.series]
		}
		return subject, subject != nil && !n.isReal()
	}
	for _, n := range s.nodes {
		if n.Class == store.RealPage || n.Class == store.Soft404 || n.Class == store.LoginPage {
			continue
		}
		if end := graph.End(n, next); end.isReal() {
			n.Real = end.ID
		}
	}
}

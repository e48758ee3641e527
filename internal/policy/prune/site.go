package prune

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"unique"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// A site is the part of a crawl that is on the web, for the length of one review.
type site struct {
	rules     *policy.Rules
	nodes     []*node // by URL
	pages     []*node // those that have a document, the likeliest to be real first
	redirects []redirect
	byID      map[store.ID]*node
	byURL     map[uint64]*node // by hash
	others    bystanders
	round     int // the next one
	batch     store.Batch
}

// A node is a URL. Most are never fetched, so it keeps no URL's text.
type node struct {
	store.Classing
	stored  store.Classing
	kind    *kind
	subject *node     // the page that it may be a view of
	doc     *document // nil unless its links were read

	hash, redirect uint64 // of its URL, and of where that leads
	series         uint64 // of shape.Series, or 0
	family         uint32 // of its path and first parameter
	base           uint32 // of its last segment
	number         int32  // in its series
	round          int32
	inlinks        int32 // from main texts
	state          store.State
	signs          shape.Signs

	isStart, tooDeep   bool
	isHeld, isPruned   bool // a review may admit it; pruning is why it was skipped
	isDownload, isText bool
	linkedByPage       bool // some page links to it, besides those it makes itself
	byAuthor           bool // a real page has a link to it that no template made
}

// A kind is the URLs of one pattern on one host.
type kind struct {
	host, pattern, params string
	real, judged          int
	indexable             bool // one of its pages does not say noindex
}

// A document is what a review needs of a page whose links were read.
type document struct {
	url                 weburl.URL
	title               string
	canonical           uint64 // hash, if it names another URL of its host
	fingerprint, digest uint64
	traits              store.Traits
	isFeed              bool

	words   []uint32
	links   []link
	ownLink bool // its main text has a link that no other has, to no known page
}

// A link is one that was noted.
type link struct {
	to *node
	store.Note
}

func readSite(ctx context.Context, db store.Writer, rules *policy.Rules, hasDoubts bool) (*site, error) {
	s := &site{rules: rules, byID: map[store.ID]*node{}, byURL: map[uint64]*node{}, round: 1}
	if err := s.others.survey(ctx, db, hasDoubts); err != nil {
		return nil, err
	}
	kinds := map[[2]string]*kind{}
	for p, err := range db.Pages(ctx) {
		if err != nil {
			return nil, err
		}
		u, err := weburl.Parse(p.URL)
		switch {
		case err != nil || !graph.IsWeb(u):
		case s.others.count(u, &p, rules):
			if k := kinds[[2]string{u.Host(), shape.Pattern(u)}]; k != nil {
				k.real, k.judged, k.indexable = k.real+1, k.judged+1, true
			}
		default:
			s.add(u, &p, kinds)
		}
	}
	for e, err := range db.Evidence(ctx) {
		if err != nil {
			return nil, err
		}
		if s.others.counted.has(e.Source) {
			s.others.noteWords(e.Words)
		}
		if n := s.byID[e.Source]; n != nil && n.doc != nil {
			n.doc.words = e.Words
			for _, l := range e.Links {
				if to := s.byID[l.Target]; to != nil {
					n.doc.links = append(n.doc.links, link{to, l.Note})
				}
			}
		}
	}
	slices.SortStableFunc(s.pages, likelierReal)
	return s, nil
}

func (s *site) add(u weburl.URL, p *store.Page, kinds map[[2]string]*kind) {
	n := &node{
		Classing: store.Classing{ID: p.ID}, stored: store.Classing{ID: p.ID, Class: p.Class, Real: p.Real},
		hash: xxh3.HashString(p.URL), round: int32(p.Round), state: p.State, signs: shape.SignsOf(u),
		isStart:  p.Role&(store.Start|store.Moved|store.Sitemap) != 0,
		tooDeep:  s.rules.MaxDepth != nil && p.Depth > *s.rules.MaxDepth,
		isPruned: p.Cause == store.Pruned,
		// A form's action or a nofollow link may have been the first to name a held URL.
		isHeld: p.Round == 0 && (p.Cause == store.Pruned || p.Cause == store.NeverRequested || p.Cause == store.NoFollow),
	}
	if p.Traits&store.Static != 0 {
		n.signs &= shape.Viewed
	}
	key := [2]string{unique.Make(u.Host()).Value(), shape.Pattern(u)}
	if kinds[key] == nil {
		kinds[key] = &kind{host: key[0], pattern: key[1], params: shape.ParamNames(u)}
	}
	n.kind = kinds[key]
	if series, number := shape.Series(u); series != "" {
		n.series, n.number = xxh3.HashString(series), int32(min(number, 1<<30))
	}
	firstParam, _, _ := strings.Cut(p.URL, "&")
	n.family = uint32(xxh3.HashString(firstParam))
	n.base = uint32(xxh3.HashString(path.Base(u.Path())))
	if p.State == store.Redirect {
		n.redirect = xxh3.HashString(p.Redirect)
	}
	isPage, isFeed := format.Is(p.MediaType, format.WebPage), policy.IsFeed(p.MediaType)
	n.isDownload = p.State == store.OK && !isPage && !isFeed
	n.isText = strings.HasPrefix(p.MediaType, "text/") || strings.HasSuffix(p.MediaType, "json")
	if (isPage || isFeed) && p.Traits&store.Followed != 0 && (p.State == store.OK || p.State == store.Unverified || p.State == store.Pending) {
		n.doc = &document{url: u, title: p.Title, fingerprint: p.Fingerprint, digest: p.Digest, traits: p.Traits, isFeed: isFeed}
		if policy.NamesAnother(u, p.Canonical) {
			n.doc.canonical = xxh3.HashString(p.Canonical)
		}
		s.pages = append(s.pages, n)
	} else if p.State == store.Redirect {
		s.redirects = append(s.redirects, redirect{n, u, p.Redirect})
	}
	s.round = max(s.round, p.Round+1)
	s.nodes = append(s.nodes, n)
	s.byID[p.ID], s.byURL[n.hash] = n, n
}

// likelierReal puts starts first, then plain URLs, and then the shorter.
func likelierReal(a, b *node) int {
	doubt := func(n *node) (score int) {
		for i, against := range []bool{n.signs != 0, n.signs&^shape.Query != 0, n.doc.traits&store.NoIndex != 0, n.doc.canonical != 0, !n.isStart} {
			if against {
				score |= 1 << i
			}
		}
		return score
	}
	params := func(n *node) int { return strings.Count(n.doc.url.Query(), "=") }
	return cmp.Or(doubt(a)-doubt(b), params(a)-params(b), len(a.doc.url.String())-len(b.doc.url.String()))
}

// end returns where a node's redirects lead.
func (s *site) end(n *node) *node {
	if n.redirect == 0 {
		return n
	}
	return graph.End(n, func(n *node) (*node, bool) {
		next := s.byURL[n.redirect]
		return next, next != nil
	})
}

func (n *node) isReal() bool { return n.doc != nil && n.Class == store.RealPage }

func (n *node) isNoIndex() bool { return n.doc.traits&store.NoIndex != 0 }

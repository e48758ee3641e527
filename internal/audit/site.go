package audit

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/visit/maintext"
)

// A page is what an audit needs of a URL.
type page struct {
	url, title string
	*rarities
	text   uint64 // a hash of the main text; 0 if there is none
	size   int64
	took   time.Duration
	depth  int32
	traits store.Traits
	state  store.State
	class  store.Class

	isSitemap  bool
	isWebPage  bool // it is HTML, and has been read
	refreshes  bool // it only sends its reader on
	lacksFacts bool
}

// rarities are what most pages lack. Those share one empty value.
type rarities struct {
	canonical    string // unless it names itself
	translations store.Translations
	redirect     string
	failure      string // why it gives an error
}

// A certificate is the one that a host showed last.
type certificate struct {
	seen, end time.Time
	first     int // the page nearest to a start
}

type site struct {
	pages        []page // by URL
	byID         map[store.ID]int32
	certificates map[string]certificate // by origin
}

func readSite(ctx context.Context, db store.Reader) (*site, error) {
	info, err := db.Info(ctx)
	if err != nil {
		return nil, err
	}
	total := 0
	for _, n := range info.States {
		total += n
	}
	s := &site{pages: make([]page, 0, total), byID: make(map[store.ID]int32, total), certificates: map[string]certificate{}}
	none, noText := &rarities{}, maintext.Fingerprint("", nil)
	var clicks graph.Clicks
	for stored, err := range db.Pages(ctx) {
		if err != nil {
			return nil, err
		}
		p := page{
			url: stored.URL, title: strings.TrimSpace(stored.Title), rarities: none, size: stored.Size, took: stored.ResponseTime,
			depth: int32(stored.Depth), traits: stored.Traits, state: stored.State, class: stored.Class, isSitemap: stored.Role&store.Sitemap != 0,
			isWebPage: stored.State == store.OK && format.Is(stored.MediaType, format.WebPage) && stored.Traits&store.HasAnchors != 0,
		}
		if stored.Fingerprint == 0 {
			p.text, p.lacksFacts = stored.Hash, true
		} else if text := maintext.WithoutTitle(stored.Fingerprint, stored.Title); text != noText {
			p.text = text
		}
		if r := raritiesOf(&stored); r != *none {
			p.rarities = &r
		}
		s.byID[stored.ID] = int32(len(s.pages))
		s.pages = append(s.pages, p)
		s.noteCertificate(&stored)
		clicks.Add(&stored)
	}
	corrections, err := clicks.Corrections(ctx, db)
	for _, n := range corrections {
		s.pages[s.byID[n.ID]].depth = int32(n.Depth)
	}
	return s, err
}

func raritiesOf(p *store.Page) rarities {
	r := rarities{translations: p.Translations}
	if p.Canonical != p.URL {
		r.canonical = p.Canonical
	}
	switch {
	case graph.IsSoftMissing(p.Class):
		r.failure = p.Class.String()
	case p.State == store.Broken:
		r.failure = p.Reason
	case p.State == store.Redirect:
		r.redirect = p.Redirect
	}
	return r
}

// noteCertificate takes in the page that was added last.
func (s *site) noteCertificate(p *store.Page) {
	if p.CertificateEnd == 0 || p.Traits&store.Followed == 0 && !graph.IsStart(p) {
		return // another's certificate is not the user's to renew
	}
	host, last := graph.OriginOf(p.URL), len(s.pages)-1
	c, known := s.certificates[host]
	if !known || s.pages[last].depth < s.pages[c.first].depth {
		c.first = last
	}
	if !known || p.FetchedAt.After(c.seen) {
		c.seen, c.end = p.FetchedAt, time.Unix(p.CertificateEnd, 0)
	}
	s.certificates[host] = c
}

// find returns the page at a URL, or nil.
func (s *site) find(url string) *page {
	i, found := slices.BinarySearchFunc(s.pages, url, func(p page, url string) int { return strings.Compare(p.url, url) })
	if !found {
		return nil
	}
	return &s.pages[i]
}

func (s *site) redirected(p *page) (*page, bool) {
	if p.redirect == "" {
		return nil, false
	}
	next := s.find(p.redirect)
	return next, next != nil
}

// end returns the page at which a URL's redirects end, or nil if the crawl does not hold the URL.
func (s *site) end(url string) *page {
	if p := s.find(url); p != nil {
		return graph.End(p, s.redirected)
	}
	return nil
}

// audited yields the site's own pages. Pruning has classed some as machinery for
// the very tags and copies that an audit is about, and those are among them.
func (s *site) audited() iter.Seq[*page] {
	return func(yield func(*page) bool) {
		for i := range s.pages {
			p := &s.pages[i]
			counts := p.class == store.RealPage || p.class == store.Duplicate || p.class == store.CanonicalElsewhere && p.traits&store.NoIndex == 0
			if counts && p.isWebPage && p.traits&store.Followed != 0 && !p.refreshes && !yield(p) {
				return
			}
		}
	}
}

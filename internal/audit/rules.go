package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/dustin/go-humanize"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/prose"
)

// The limits past which something is a finding.
const (
	slowResponse = time.Second
	largeHTML    = 1 << 20
	deepClicks   = 4
	endingWithin = 30 * 24 * time.Hour

	longestChain = 20 // of canonicals, that is followed to its end
)

// readLinks finds what the links show: pages that only send their readers on,
// noindex pages in sitemaps, and what may be mixed content.
func (a *auditor) readLinks(ctx context.Context, db store.Reader) error {
	listedIn := map[*page]string{}
	for edges, err := range db.Edges(ctx) {
		if err != nil {
			return err
		}
		source := &a.pages[a.byID[edges.Source]]
		isSecure := source.state == store.OK && source.class == store.RealPage && strings.HasPrefix(source.url, "https:")
		for _, e := range edges.Targets {
			isLoaded, sendsOn := isSecure && e.Kinds.Has(store.KindEmbed), e.Kinds.Has(store.KindRedirect)
			if !isLoaded && !sendsOn && !source.isSitemap {
				continue
			}
			i, found := a.byID[e.Target]
			if !found {
				return errors.New("the database is damaged: a link leads to a page that it does not hold")
			}
			target := &a.pages[i]
			source.refreshes = source.refreshes || sendsOn && target != source
			if isLoaded && a.insecureStep(target) != nil {
				a.insecure[edges.Source] = append(a.insecure[edges.Source], e.Target)
			}
			// Of several sitemaps the first is named, in whichever order they are read.
			if end := graph.End(target, a.redirected); source.isSitemap && source.state == store.OK && end.traits&store.NoIndex != 0 &&
				(listedIn[end] == "" || source.url < listedIn[end]) {
				listedIn[end] = source.url
			}
		}
	}
	for p, sitemap := range listedIn {
		a.add(noIndexInSitemap, p, "", "says noindex, and is listed in "+sitemap)
	}
	return nil
}

// insecureStep returns the first URL over http in a page's chain of redirects, or nil.
func (s *site) insecureStep(p *page) *page {
	for step := range graph.Chain(p, s.redirected) {
		if strings.HasPrefix(step.url, "http:") {
			return step
		}
	}
	return nil
}

// findMixedContent reports the insecure parts that a browser loads. It does not
// load those of a social card, whose properties have a prefix, as og:image has.
func (a *auditor) findMixedContent(ctx context.Context, db store.Reader) error {
	for content, err := range store.ContentsOf(ctx, db, slices.Sorted(maps.Keys(a.insecure))) {
		if err != nil {
			return err
		}
		loaded := map[store.ID]bool{}
		for _, link := range content.Links {
			loaded[link.Target] = loaded[link.Target] || link.Kind == store.KindEmbed && !strings.Contains(link.Rel, ":")
		}
		for _, id := range a.insecure[content.Source] {
			if !loaded[id] {
				continue
			}
			target := &a.pages[a.byID[id]]
			detail := "loads " + target.url
			if step := a.insecureStep(target); step != target {
				detail += ", which redirects to " + step.url
			}
			a.add(mixedContent, &a.pages[a.byID[content.Source]], target.url, detail)
		}
	}
	return nil
}

// judgeAlone finds what needs no other page.
func (a *auditor) judgeAlone(p *page) {
	if a.namesAnother(p) {
		return // its canonical stands for it
	}
	if p.title == "" {
		a.add(missingTitle, p, "", "has no title")
	}
	if p.took > slowResponse {
		a.add(slow, p, "", fmt.Sprintf("took %.1f seconds to begin its answer", p.took.Seconds()))
	}
	if p.size > largeHTML {
		a.add(large, p, "", "has "+humanize.IBytes(uint64(p.size))+" of HTML")
	}
	if p.depth > deepClicks && p.depth != store.Unlinked {
		a.add(deep, p, "", unique.Make("is "+prose.Count(int(p.depth), "click")+" from the start").Value())
	}
}

// namesAnother reports whether a page's canonical is another page. A file's
// canonical is most often the address at which that same file is published.
func (s *site) namesAnother(p *page) bool {
	if p.canonical == "" || s.end(p.canonical) == p {
		return false
	}
	if strings.HasPrefix(p.url, "file:") && !strings.HasPrefix(p.canonical, "file:") {
		return p.depth > 0 && stemOf(p.url) != stemOf(p.canonical)
	}
	return true
}

// stemOf returns "a" for each of /a, /a/, /a.html and /a/index.htm.
func stemOf(url string) string {
	for _, ending := range []string{".html", ".htm", ".xhtml", ".php", "/index"} {
		url = strings.TrimSuffix(url, ending)
	}
	return path.Base(url)
}

func (a *auditor) judgeCanonical(p *page) {
	end := a.end(p.canonical)
	switch {
	case p.canonical == "" || end == nil:
	case end.failure != "":
		a.add(canonicalFails, p, p.canonical, fmt.Sprintf("its canonical %s gives an error (%s)", p.canonical, end.failure))
	case end != p && a.namesAnother(end):
		a.followCanonicals(p, end)
	case end.url != p.canonical:
		a.add(canonicalRedirects, p, p.canonical, fmt.Sprintf("its canonical %s redirects to %s", p.canonical, end.url))
	case end != p && end.traits&store.NoIndex != 0 && p.traits&store.NoIndex == 0:
		a.add(canonicalHidden, p, p.canonical, "its canonical "+p.canonical+" says noindex")
	}
}

// followCanonicals reports a page whose canonical, next, names yet another.
func (a *auditor) followCanonicals(p, next *page) {
	passed, urls := []*page{p}, []string{p.canonical}
	for next != nil && !slices.Contains(passed, next) && a.namesAnother(next) && len(passed) < longestChain {
		passed, urls = append(passed, next), append(urls, next.canonical)
		next = a.end(next.canonical)
	}
	way := strings.Join(urls, " -> ")
	if at := slices.Index(passed, next); at >= 0 {
		first := slices.MinFunc(passed[at:], func(a, b *page) int { return strings.Compare(a.url, b.url) })
		a.add(canonicalLoop, p, first.url, "its canonicals go round in a loop: "+way)
		return
	}
	a.add(canonicalChain, p, urls[len(urls)-1], "its canonical names yet another: "+way)
}

func (a *auditor) judgeTranslations(p *page) {
	if p.translations == "" || a.namesAnother(p) {
		return
	}
	judged := map[*page]bool{p: true, nil: true}
	for t := range p.translations.All() {
		other := a.end(t.URL)
		switch {
		case judged[other]:
		case other.failure != "":
			a.add(translationFails, p, t.URL, fmt.Sprintf("its %s version %s gives an error (%s)", t.Language, t.URL, other.failure))
		case other.isWebPage && !other.lacksFacts && !a.leadsBack(other, p):
			a.add(translationOneWay, p, t.URL, fmt.Sprintf("its %s version %s has no hreflang link back", t.Language, t.URL))
		}
		judged[other] = true
	}
}

// leadsBack reports whether one page names another as a translation.
func (s *site) leadsBack(from, to *page) bool {
	if strings.Contains(string(from.translations), "\t"+to.url+"\n") {
		return true
	}
	for t := range from.translations.All() {
		if t.URL == to.canonical || s.end(t.URL) == to {
			return true
		}
	}
	return false
}

// findCopies finds the pages that share a main text, or on one host a title.
// Pages that search engines are told to leave out are no copies, and neither are
// files with one published address, nor a page's translations.
func (a *auditor) findCopies() {
	var pages []*page
	published := map[string]bool{}
	for p := range a.audited() {
		if p.traits&(store.NoIndex|store.Shell) == 0 && !a.namesAnother(p) && (p.canonical == "" || !published[p.canonical]) {
			pages, published[p.canonical] = append(pages, p), true
		}
	}
	type hostTitle struct{ origin, title string }
	for _, same := range sharing(pages, func(p *page) (hostTitle, bool) { return hostTitle{graph.OriginOf(p.url), p.title}, p.title != "" }) {
		a.addCopies(duplicateTitle, same, "shares the title “"+same[0].title+"” with ")
	}
	for _, same := range sharing(pages, func(p *page) (uint64, bool) { return p.text, p.text != 0 }) {
		a.addCopies(duplicateContent, same, "has the same main text as ")
	}
}

// sharing returns the groups of two or more pages that have one key.
func sharing[Key comparable](pages []*page, keyOf func(*page) (Key, bool)) map[Key][]*page {
	first, groups := make(map[Key]*page, len(pages)), map[Key][]*page{}
	for _, p := range pages {
		switch key, hasKey := keyOf(p); {
		case !hasKey:
		case first[key] == nil:
			first[key] = p
		case groups[key] == nil:
			groups[key] = []*page{first[key], p}
		default:
			groups[key] = append(groups[key], p)
		}
	}
	return groups
}

// addCopies gives each page of a group a finding that names the others.
func (a *auditor) addCopies(c cause, group []*page, lead string) {
	first := group[0]
	group = slices.DeleteFunc(group, func(p *page) bool { return p != first && a.leadsBack(p, first) })
	if len(group) < 2 {
		return
	}
	more := ""
	if len(group) > 2 {
		more = " and " + prose.Count(len(group)-2, "more page")
	}
	a.add(c, group[0], group[0].url, lead+group[1].url+more)
	shared := lead + group[0].url + more
	for _, p := range group[1:] {
		a.add(c, p, group[0].url, shared)
	}
}

func (a *auditor) findCertificates() {
	for _, c := range a.certificates {
		left, date := c.end.Sub(c.seen), c.end.UTC().Format(time.DateOnly)
		switch p := &a.pages[c.first]; {
		case left < 0:
			a.add(certificateEnding, p, "", "its host's certificate expired on "+date)
		case left < endingWithin:
			days := prose.Count(int(left.Round(24*time.Hour).Hours()/24), "day")
			a.add(certificateEnding, p, "", fmt.Sprintf("its host's certificate expires on %s, %s after the crawl", date, days))
		}
	}
}

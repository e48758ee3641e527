package visit

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/rendering"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// A shown page is what the browser made of a document. Its URLs are the browser's.
type shown struct {
	*rendering.View
	place     place
	asked, at weburl.URL
	live      *links.Document
	verdict   store.Verdict // unless it is ok
	fallsBack bool          // see store.FallsBack

	added   []links.Link      // that the served document lacks
	failed  map[string]string // why scripts and styles did not load, by the served document's reference
	gains   bool              // one of them leads to another page
	madeAll bool              // scripts made its text
}

// isScriptOrStyle reports whether a link loads code. What a running application has
// loaded depends on the routes that it showed before, so only failures are recorded.
func isScriptOrStyle(l *links.Link, u weburl.URL) bool {
	byName := format.ByName(u.Path())
	return l.Kind != links.Anchor && (byName == format.JavaScript || byName == format.CSS || strings.Contains(l.Rel, "pre") || l.Rel == "stylesheet")
}

// isAPIReference reports whether a page is Swagger UI's, whose "#/tag/operation" links are places on it.
func (p *shown) isAPIReference() bool {
	return slices.ContainsFunc(p.Anchors, func(id string) bool { return strings.HasPrefix(id, "operations-tag-") })
}

// compare works out what the page's scripts have added to the served document.
func (p *shown) compare(static *links.Document, isApp bool) {
	type key struct {
		url  weburl.URL
		kind links.Kind
	}
	served, pages := map[key]string{}, map[weburl.URL]bool{p.asked.WithoutFragment(): true}
	for _, l := range static.Links {
		u, _ := static.Base.Resolve(l.Ref)
		served[key{u, l.Kind}], pages[u.WithoutFragment()] = l.Ref, true
	}
	isReference := p.isAPIReference()
	for _, l := range p.live.Links {
		u, err := p.live.Base.Resolve(l.Ref)
		if _, had := served[key{u, l.Kind}]; had || isScriptOrStyle(&l, u) || u.Scheme() == "blob" {
			continue
		}
		l.Line, l.Column = 0, 0
		if err == nil {
			u = p.aim(u, isReference)
			l.Ref = p.place.reference(u)
		}
		isNew := !pages[u.WithoutFragment()] || graph.RouteOf(u) != ""
		p.added, p.gains = append(p.added, l), p.gains || l.Kind == links.Anchor && isNew && graph.IsWeb(u)
	}
	p.madeAll = p.HTML != "" && (isApp || p.gains)
	p.failed = map[string]string{}
	for _, l := range p.troubleLinks() {
		u, _ := weburl.Parse(l.Ref)
		if ref, had := served[key{u, l.Kind}]; had && l.Rel == rendering.RelFailed {
			p.failed[ref] = l.Text
		} else if !had || l.Kind != links.Redirect {
			l.Ref = p.place.reference(u)
			p.added = append(p.added, l)
		}
	}
}

// aim spells a link within the page so that its route and its anchor can be told apart.
func (p *shown) aim(u weburl.URL, isReference bool) weburl.URL {
	if u.WithoutFragment() != p.at.WithoutFragment() {
		return u
	}
	fragment := u.Fragment()
	isRoute := strings.HasPrefix(strings.TrimPrefix(fragment, "!"), "/")
	route, query, _ := strings.Cut(fragment, "?")
	switch id := slices.IndexFunc(strings.Split(query, "&"), func(p string) bool { return strings.HasPrefix(p, "id=") }); {
	case isRoute && isReference:
		fragment = ""
	case isRoute && p.IDParameter && id >= 0:
		fragment = route + "#?" + strings.Split(query, "&")[id]
	case !isRoute && graph.RouteOf(p.asked) != "":
		fragment = graph.RouteOf(p.asked) + "#" + fragment
	}
	if !isRoute { // it is on this page, wherever the page has moved
		u = p.asked
	}
	return graph.WithRoute(u, fragment)
}

// troubleLinks returns a link for each request that went wrong, in an order that does not depend on timing.
func (p *shown) troubleLinks() (found []links.Link) {
	for _, t := range p.Troubles {
		u, err := weburl.Parse(t.URL)
		l := links.Link{Kind: links.Embed, Text: t.Reason, NoFetch: true, Template: true}
		switch {
		case err != nil:
			continue
		case t.Outcome == rendering.Redirected:
			l = links.Link{Kind: links.Redirect}
		case t.Outcome == rendering.Held:
			l.Rel, u = rendering.RelHeld, u.WithoutQuery().WithoutFragment() // a query may differ each time
		case t.Kind == rendering.Data || t.Outcome == rendering.Doubtful:
			l.Rel = rendering.RelData
		default:
			l.Rel, l.NoFetch = rendering.RelFailed, false
		}
		l.Ref = u.String()
		found = append(found, l)
	}
	slices.SortFunc(found, func(a, b links.Link) int {
		return cmp.Or(strings.Compare(a.Ref, b.Ref), strings.Compare(a.Text, b.Text))
	})
	return slices.Compact(found)
}

// lacksSomething reports whether a script or data may be missing from the page through no fault of its own.
func (p *shown) lacksSomething() bool {
	return slices.ContainsFunc(p.Troubles, func(t rendering.Trouble) bool {
		mayFill := t.Kind == rendering.Script || t.Kind == rendering.Data && (t.Method == http.MethodGet || p.isOwn(t.URL))
		return mayFill && (t.Outcome == rendering.Held || t.Outcome == rendering.Doubtful || t.Kind == rendering.Data && t.Outcome == rendering.Failed)
	})
}

func (p *shown) isOwn(url string) bool {
	u, _ := weburl.Parse(url)
	return u.Hostname() == p.asked.Hostname()
}

func (p *shown) traits() store.Traits {
	traits := store.Rendered
	if p.lacksSomething() {
		traits |= store.Incomplete
	}
	if p.fallsBack {
		traits |= store.FallsBack
	}
	return traits
}

// addTo makes the served document hold what the browser showed. Its own links keep their lines.
func (p *shown) addTo(doc *links.Document) {
	for i := range doc.Links {
		l := &doc.Links[i]
		if reason := p.failed[l.Ref]; reason != "" && l.Kind == links.Embed {
			l.Rel, l.Text = rendering.RelFailed, reason
		}
	}
	doc.Links, doc.Anchors = append(doc.Links, p.added...), append(doc.Anchors, p.Anchors...)
	doc.Truncated = doc.Truncated || p.live.Truncated
	if !p.madeAll {
		return
	}
	live := p.live
	doc.Title, doc.Language, doc.NoIndex, doc.PasswordField = live.Title, live.Language, live.NoIndex, live.PasswordField
	doc.Text = append(doc.Text[:0], live.Text...)
	doc.Shell = live.Shell && !slices.ContainsFunc(p.added, func(l links.Link) bool { return l.Kind != links.Embed })
	doc.Translations = nil
	for _, t := range live.Translations {
		if u, err := live.Base.Resolve(t.Ref); err == nil && graph.RouteOf(p.asked) == "" {
			doc.Translations = append(doc.Translations, links.Translation{Language: t.Language, Ref: p.place.reference(u)})
		}
	}
	// A shell names one canonical for all its routes.
	if canonical, err := live.Base.Resolve(live.Canonical); err == nil && live.Canonical != "" && live.Canonical != doc.Canonical && graph.RouteOf(p.asked) == "" {
		doc.Canonical = p.place.reference(canonical)
	} else if doc.Shell || countAnchors(doc)-countAnchors(&links.Document{Links: p.added}) <= fewLinks || graph.RouteOf(p.asked) != "" {
		doc.Canonical = ""
	}
}

package visit

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/rendering"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/internal/visit/maintext"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// This file tells a dead route, for which the server answers as for any other. It
// shows what a made-up route beside it shows.

// The last segments of made-up routes.
const (
	madeUpName   = "wendnosuchpage"
	madeUpNumber = "987654321"
)

// maxParents is how far up a route's path a fallback is looked for.
const maxParents = 4

// A route is an application's address, taken apart at its last segment.
type route struct {
	before, name, after string // as in "https://a/#/guide/", "setup" and ".html"
	inFragment          bool
}

// routeOf reports false for the top of a site, or of a page's routes.
func routeOf(u weburl.URL) (r route, ok bool) {
	whole, top := u.WithoutFragment().WithoutQuery().String(), len(u.Scheme()+"://"+u.Host()+"/")
	if fragment := graph.RouteOf(u); fragment != "" {
		fragment, _, _ = strings.Cut(fragment, "?")
		page := u.WithoutFragment().String() + "#"
		whole, top, r.inFragment = page+fragment, len(page)+strings.IndexByte(fragment, '/')+1, true
	}
	trimmed := strings.TrimRight(whole, "/")
	if len(trimmed) <= top {
		return r, false
	}
	r.before = trimmed[:strings.LastIndexByte(trimmed, '/')+1]
	r.name = trimmed[len(r.before):]
	if extension := path.Ext(r.name); extension == ".html" || extension == ".md" {
		r.name = strings.TrimSuffix(r.name, extension)
	}
	r.after = whole[len(r.before)+len(r.name):]
	return r, true
}

// madeUp returns a route beside this one that nobody has made.
func (r route) madeUp() route {
	if strings.Trim(r.name, "0123456789") == "" {
		r.name = madeUpNumber
	} else {
		r.name = madeUpName
	}
	return r
}

func (r route) String() string { return r.before + r.name + r.after }

// parent returns the address above the route.
func (r route) parent() string {
	u, _ := weburl.Parse(r.before)
	if _, isRoute := routeOf(u); !isRoute || !r.inFragment {
		return graph.WithRoute(u, graph.RouteOf(u)).String()
	}
	return strings.TrimSuffix(r.before, "/")
}

// A look is what a route shows its reader. The zero value stands for an address
// that is no route of the application, or that could not be shown.
type look struct {
	text, targets string
	movedTo       string // the route that a script has put in its place, if any
	known         bool
}

func (p *shown) look() look {
	l := look{text: string(p.live.Text), known: p.verdict.Cause == store.NoCause}
	var targets strings.Builder
	for _, link := range p.live.Links {
		if !link.Template && (link.Kind == links.Anchor || link.Kind == links.Embed) {
			targets.WriteString(link.Ref + " ")
		}
	}
	l.targets = targets.String()
	from, _ := routeOf(p.asked)
	if to, _ := routeOf(p.at); to.before+to.name != from.before+from.name {
		l.movedTo = "/" + to.String()
	}
	return l
}

// resembles reports whether a look is that of a made-up route. Either may name its
// route, but quoted says whether its text does.
func (l look) resembles(madeUp look, r route) (does, quoted bool) {
	name := r.madeUp().name
	as := func(text, spelled string) string { return strings.ReplaceAll(text, name, spelled) }
	does = l.known && madeUp.known && as(madeUp.movedTo, r.name) == l.movedTo && as(madeUp.targets, r.name) == l.targets &&
		maintext.Fingerprint("", []byte(as(madeUp.text, weburl.Unescape(r.name)))) == maintext.Fingerprint("", []byte(l.text))
	return does, strings.Contains(madeUp.text, name)
}

var numbers = patterns.Lazy(`[0-9][0-9a-f-]*`)

// lookAt renders another address of the application, or returns what it showed before.
// Of addresses that differ only in numbers, one stands for all if alike is set.
func (s *session) lookAt(ctx context.Context, address string, alike bool) look {
	u, err := weburl.Parse(address)
	if err != nil {
		return look{}
	}
	key := strings.TrimPrefix(address, u.Scheme()+"://"+u.Host())
	if alike {
		key = numbers().ReplaceAllLiteralString(key, "0")
	}
	return s.looks.get(ctx, fmt.Sprint(s.set, s.place.root, key), func() (look, int) {
		var l look
		if document, same := s.shellAt(ctx, u); same {
			if page, err := s.show(ctx, u, document, false); err == nil {
				l = page.look()
			}
		}
		if ctx.Err() != nil {
			return look{}, -1
		}
		return l, len(l.text) + len(l.targets)
	})
}

// shellAt returns what is served at an address, and whether that is the page's own application.
func (s *session) shellAt(ctx context.Context, u weburl.URL) (document rendering.Response, same bool) {
	outside, _ := s.rules.Remapped(s.place.outside(u.WithoutFragment()))
	if outside == s.page.WithoutFragment() {
		return s.document, true
	}
	if file, isRoute := s.rules.Local.AppFor(outside); isRoute {
		outside = file
	}
	if !s.rules.MayRequest(outside) {
		return document, false
	}
	l := s.retrieve(ctx, outside, rendering.Request{Kind: rendering.Data, Method: http.MethodGet, Header: http.Header{}}, false)
	if l.response == nil || l.response.Code != http.StatusOK {
		return document, false
	}
	doc, _ := links.Parse(l.response.Body, u, "text/html") // reading HTML never fails
	return *l.response, bytes.Equal(l.response.Body, s.document.Body) || doc.Shell && scriptSet(l.response.Body, doc.Base) == s.set
}

// judgeRoute gives a route its verdict. One that was reached in place is loaded
// before anything is held against it.
func (s *session) judgeRoute(ctx context.Context, page *shown) (*shown, error) {
	r, isRoute := routeOf(page.asked)
	if !isRoute || !s.isApp && !r.inFragment || !page.mayBeDead(r) {
		return page, nil
	}
	s.suspect(ctx, page, r)
	if page.InPlace && (page.verdict.Cause != store.NoCause || page.fallsBack) {
		loaded, err := s.show(ctx, page.asked, s.document, false)
		if err != nil {
			return nil, err
		}
		return s.judgeRoute(ctx, loaded)
	}
	return page, ctx.Err()
}

// mayBeDead rules out a page that has another explanation for whatever it shows.
func (p *shown) mayBeDead(r route) bool {
	explains := func(t rendering.Trouble) bool {
		isWanted := t.Kind == rendering.Script || t.Kind == rendering.Data
		return t.Outcome == rendering.Redirected || t.Kind == rendering.Script && t.Outcome != rendering.Held ||
			t.Outcome == rendering.Held && isWanted && (p.isOwn(t.URL) || r.isIn(t))
	}
	return p.verdict.Cause == store.NoCause && !p.live.PasswordField && !p.isAPIReference() && !slices.ContainsFunc(p.Troubles, explains)
}

// isIn reports whether a request names the route.
func (r route) isIn(t rendering.Trouble) bool {
	u, _ := weburl.Parse(t.URL)
	isSeparator := func(c rune) bool { return strings.ContainsRune(`/?&=.":,{}[] \`, c) }
	text := u.RequestTarget() + " " + t.Body
	return slices.Contains(strings.FieldsFunc(text, isSeparator), r.name) || strings.Contains(r.name, ".") && strings.Contains(text, r.name)
}

// suspect looks for the signs of a dead route, and sets the page's verdict.
func (s *session) suspect(ctx context.Context, page *shown, r route) {
	l := page.look()
	const short = 600 // the most text of a page that only says that something is missing
	saysSo := len(strings.Join(strings.Fields(l.text), " ")) < short && policy.SpeaksOfMissing(page.live.Title+" "+l.text)
	failure := page.dataFailure(r)
	same, quoted := l.resembles(s.lookAt(ctx, r.madeUp().String(), true), r)
	named := failure != nil && r.isIn(*failure)
	dead := store.Verdict{State: store.Broken, Cause: store.DeadRoute, Reason: "dead route: it shows what a made-up route does"}
	if named {
		dead.Reason = "dead route: its data is missing (" + failure.Reason + ")"
	}
	switch {
	case failure != nil && failure.Outcome != rendering.Missing && (named || same):
		page.verdict = store.Verdict{State: store.Unverified, Cause: store.Unsettled, Reason: "its data could not be loaded: " + failure.Reason}
	case named && (same || saysSo || page.live.Shell), same && saysSo && (l.movedTo != "" || !s.isFront(r)):
		page.verdict = dead
	case !same || quoted || page.lacksSomething() || s.isFront(r):
	case !s.fallsBack(ctx, l, r), s.isApp && l.movedTo != "", graph.IsLocal(s.page) && !r.inFragment && !page.HasRouter:
		page.verdict = dead
	default:
		// The fragments of a page that is whole without scripts are places on it, such as slides.
		page.fallsBack = s.isApp
	}
}

// isFront reports whether a route is where its application begins.
func (s *session) isFront(r route) bool {
	return s.isStart && !r.inFragment || slices.Contains([]string{"index", "home", "README"}, r.name)
}

// dataFailure returns the failed request for data that most likely is the route's own, or nil.
func (p *shown) dataFailure(r route) (found *rendering.Trouble) {
	rank := func(t *rendering.Trouble) string {
		return fmt.Sprint(r.isIn(*t), t.Outcome != rendering.Missing, t.URL)
	}
	for i := range p.Troubles {
		t := &p.Troubles[i]
		if t.Kind == rendering.Data && t.Outcome != rendering.Held && (found == nil || rank(t) > rank(found)) {
			found = t
		}
	}
	return found
}

// fallsBack reports whether a look is that of a living page above the route. An
// application may show that for a missing route, but also for its first tab.
func (s *session) fallsBack(ctx context.Context, l look, r route) bool {
	for range maxParents {
		above := s.lookAt(ctx, r.parent(), false)
		above.movedTo = l.movedTo
		if same, _ := l.resembles(above, r); !same {
			return false
		}
		u, _ := weburl.Parse(r.parent())
		next, isRoute := routeOf(u)
		if !isRoute || next.inFragment != r.inFragment {
			return true
		}
		if same, _ := l.resembles(s.lookAt(ctx, next.madeUp().String(), true), r); !same {
			return true
		}
		r = next
	}
	return false
}

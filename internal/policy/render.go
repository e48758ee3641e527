package policy

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/weburl"
)

// RouteTarget is Target for a link that keeps its fragment. If the crawl renders,
// a route of a page that it follows is a page of its own.
func (r *Rules) RouteTarget(from *Source, link weburl.URL) store.Target {
	t, route := r.Target(from, link.WithoutFragment()), graph.RouteOf(link)
	if route == "" || r.Render == "" || t.State != store.Pending {
		return t
	}
	page, _ := weburl.Parse(t.URL) // it was queued, so it is valid
	if how, _ := r.Treat(page, 0); !graph.IsWeb(page) && !graph.IsLocal(page) || how != Follow && page != from.URL.WithoutFragment() {
		return t
	}
	u := graph.WithRoute(page, route)
	t.URL = u.String()
	if t.Spelling != "" {
		t.Spelling += "#" + route
	}
	if how, verdict := r.Treat(u, 0); how == Skip {
		t.Withhold(verdict)
	}
	return t
}

// routeAction is actionOf for a route, whose script would make the request.
func (r *Rules) routeAction(u weburl.URL) store.Verdict {
	asPath, err := u.Resolve("/" + strings.TrimLeft(graph.RouteOf(u), "!/"))
	if err != nil || !r.isLoggedIn(u) {
		return store.Verdict{}
	}
	return r.actionOf(asPath)
}

// HeldBackPrefix starts the reason of a URL that a script was not allowed to request.
const HeldBackPrefix = "held back from a script: "

// mutation matches the body of a GraphQL request that changes something.
var mutation = patterns.Lazy(`(?:^|"query"\s*:\s*")(?:\s|\\[nrt])*mutation\b`)

// A ScriptRequest is what a page's script asks for.
type ScriptRequest struct {
	Page, URL    weburl.URL
	Method, Body string
	Header       http.Header
}

// Hold says why a script's request may not be sent, or returns "". Bare says that
// it must go without the user's login. robots.txt and the rules for addresses apply later.
func (r *Rules) Hold(q *ScriptRequest) (reason string, bare bool) {
	isRead := q.Method == http.MethodGet || q.Method == http.MethodHead
	overridden := q.Header.Get("X-HTTP-Method-Override")+q.Header.Get("X-HTTP-Method")+q.Header.Get("X-Method-Override") != ""
	switch {
	case !isRead && q.Method != http.MethodPost || overridden:
		return "a request that would change something", false
	case !isRead && (!r.IsOwn(q.Page) || !isSameSite(q.Page, q.URL)):
		return "a POST to another site", false
	case !r.MayRequest(q.URL) || !isRead && !r.AllowActions && mutation().MatchString(q.Body):
		return "a request that acts (--allow-actions)", false
	case r.exclude.Matches(q.URL.String()):
		return "excluded", false
	case !r.IsOwn(q.URL) && r.Offline:
		return "another host (--offline)", false
	case !r.IsOwn(q.URL) && r.isExample(q.URL):
		return "a name reserved for examples", false
	}
	// A stranger's page must not read or act in the user's name.
	return "", (!isRead && !r.AllowActions || !r.IsOwn(q.Page)) && r.isLoggedIn(q.URL)
}

// isSameSite takes another port for another service, as graph.OwnHosts does.
func isSameSite(a, b weburl.URL) bool {
	port := func(u weburl.URL) string { return strings.TrimPrefix(u.Host(), u.Hostname()) }
	return graph.IsWeb(b) && domainOf(a.Hostname()) == domainOf(b.Hostname()) && port(a) == port(b)
}

// ScriptsLesson says whether a set of scripts adds links to the pages that have it.
func ScriptsLesson(set uint64, addLinks bool) store.Lesson {
	return store.Lesson{Key: scriptsLesson + strconv.FormatUint(set, 16), Value: strconv.FormatBool(addLinks)}
}

// ScriptsAddLinks returns what a ScriptsLesson has said, if any has.
func (r *Rules) ScriptsAddLinks(set uint64) (do, known bool) {
	do, err := strconv.ParseBool(r.Lesson(scriptsLesson + strconv.FormatUint(set, 16)))
	return do, err == nil
}

// RenderLesson says that a page is to be rendered, since it lacks an anchor.
func RenderLesson(url string) store.Lesson { return store.Lesson{Key: renderLesson + url, Value: yes} }

// MustRender reports whether there is a RenderLesson for a page.
func (r *Rules) MustRender(url string) bool { return r.Lesson(renderLesson+url) != "" }

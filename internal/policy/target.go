package policy

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/doi"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// LocalQueue is the host under which local files are queued.
const LocalQueue = "file"

// StoredStart checks a start, and returns it without what must not be stored.
func StoredStart(u weburl.URL, documents map[weburl.URL][]byte) (weburl.URL, error) {
	if _, given := documents[u]; given {
		return u.WithoutPassword(), nil
	}
	u = u.WithoutFragment()
	switch {
	case u.IsZero():
		return u, errors.New("a start is the zero URL")
	case !isFetched(u):
		return u, fmt.Errorf("cannot start from %s: %s: URLs are not crawled", u.Redacted(), u.Scheme())
	case graph.IsLocal(u):
		return folder.Start(u)
	case graph.IsWeb(u):
		// The site's own links name no user, and must lead to the same pages.
		return u.WithoutCredentials(), nil
	}
	return u.WithoutPassword(), nil
}

func isFetched(u weburl.URL) bool {
	return graph.IsWeb(u) || fetch.Retrievable(u) && u.Scheme() != "data" && u.Scheme() != "mailto"
}

// Seeds returns the pages at which the crawl begins.
func (r *Rules) Seeds() []store.Target {
	seeds := make([]store.Target, len(r.StartURLs))
	for i, u := range r.StartURLs {
		route := graph.RouteOf(u)
		u = r.Local.FrontPage(u.WithoutFragment())
		seeds[i] = queuedAs(graph.WithRoute(r.withoutDropped(graph.Identity(u)), route), graph.WithRoute(u, route))
		seeds[i].Role = store.Start
	}
	return seeds
}

// Seed returns the target that queues a URL which no link gave.
func Seed(u weburl.URL, role store.Role) store.Target {
	t := queuedAs(graph.Identity(u), u.WithoutFragment().WithoutPassword())
	t.Role = role
	return t
}

func queuedAs(u, spelled weburl.URL) store.Target {
	t := store.Target{URL: u.String(), Host: u.Host()}
	if graph.IsLocal(u) {
		t.Host = LocalQueue
	} else if t.Host == "" {
		t.Host = u.Scheme()
	}
	if spelled != u {
		t.Spelling = spelled.String()
	}
	return t
}

// A Source is a page whose links are being judged.
type Source struct {
	URL   weburl.URL
	Built bool       // it is what a browser loads, not Markdown or a list
	Role  store.Role // given to its targets
}

// Target judges a resolved link that has no fragment.
func (r *Rules) Target(from *Source, link weburl.URL) store.Target {
	spelled, remapped := r.Remapped(r.Passwords.take(doi.Resolved(link)))
	if from.Built && graph.IsLocal(spelled) && (remapped || graph.IsLocal(from.URL)) && !r.isLocalRoute(spelled) {
		spelled = r.Passwords.take(r.Local.Rewritten(spelled))
	}
	if !isFetched(spelled) {
		return unfetchedTarget(spelled)
	}
	if r.Query == settings.QueryStrip && graph.IsWeb(spelled) {
		spelled = spelled.WithoutQuery()
	}
	u := scheme.Normalize(spelled)
	sent := u
	switch {
	case graph.IsWeb(u) && strings.HasPrefix(u.Path(), "/cdn-cgi/l/email-protection"): // Cloudflare's script makes it a mailto: link
		return hostsTarget(u)
	case graph.IsWeb(u):
		u, spelled = r.withoutSession(r.withoutDropped(u), spelled)
	case graph.IsLocal(u) && !graph.IsLocal(from.URL) && !remapped && r.options.Documents[from.URL] == nil:
		return forbiddenTarget(u, "remote content cannot lead to a local file")
	case graph.IsLocal(u) && r.Local.IsServedByHost(u):
		return hostsTarget(u)
	case graph.IsLocal(u):
		u = r.Local.File(u, from.Built)
		spelled = u
	case guard.ForeignPort(from.URL, u):
		return forbiddenTarget(u, fmt.Sprintf("port %d belongs to another service", scheme.Port(u)))
	}
	t := queuedAs(u, spelled)
	if how, verdict := r.treat(u, sent, from.Role); how == Skip {
		t.Withhold(verdict)
	} else {
		t.Role = from.Role
	}
	return t
}

// isLocalRoute reports whether a local URL is a page of its own, though an application's file answers it.
func (r *Rules) isLocalRoute(u weburl.URL) (is bool) {
	if r.Render != "" {
		_, is = r.Local.AppFor(u)
	}
	return is
}

func forbiddenTarget(u weburl.URL, reason string) store.Target {
	return store.Target{URL: u.String(), State: store.Blocked, Cause: store.ForbiddenLink, Reason: reason}
}

func hostsTarget(u weburl.URL) store.Target {
	return store.Target{URL: u.String(), State: store.Skipped, Cause: store.NothingToRetrieve, Reason: "a service of the site's host"}
}

func unfetchedTarget(u weburl.URL) store.Target {
	t := store.Target{URL: abbreviate(scheme.Normalize(u).String())}
	if fault := mailtoFault(u); fault != "" {
		t.Withhold(store.Verdict{State: store.Broken, Cause: store.InvalidURL, Reason: fault})
	} else {
		t.Withhold(store.Verdict{State: store.Skipped, Cause: store.NothingToRetrieve, Reason: "nothing to retrieve"})
	}
	return t
}

// mailtoFault returns what is wrong with the syntax of a mailto URL, or "".
func mailtoFault(u weburl.URL) string {
	if u.Scheme() != "mailto" {
		return ""
	}
	resp, err := new(fetch.Client).Send(context.Background(), fetch.Request{URL: u, Head: true}) // needs no network
	if err != nil {
		return ErrorReason(err)
	}
	defer resp.Body.Close()
	if resp.Status != fetch.OK {
		return ResponseReason(resp)
	}
	return ""
}

// InvalidTarget records a reference that is no URL.
func InvalidTarget(ref string, err error) store.Target {
	reason := "invalid URL"
	if e, ok := errors.AsType[*weburl.Error](err); ok {
		reason += ": " + e.Message()
	}
	url := abbreviate(store.Text(weburl.Redact(strings.TrimSpace(ref))))
	return store.Target{URL: url, State: store.Broken, Cause: store.InvalidURL, Reason: store.Text(reason)}
}

// abbreviate keeps the likes of an inline image from filling the table of URLs.
func abbreviate(url string) string {
	const longest, kept = 1000, 100
	if len(url) <= longest {
		return url
	}
	return fmt.Sprintf("%s...%016x", strings.ToValidUTF8(url[:kept], ""), xxh3.HashString(url))
}

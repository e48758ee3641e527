package crawl

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// Reasons for skipping that depend on the URL and the settings alone.
const (
	reasonOutOfScope  = "out of scope"
	reasonExcluded    = "excluded"
	reasonNotIncluded = "not included"
	reasonScheme      = "scheme not chosen"
)

func dependsOnScope(reason string) bool {
	return reason == reasonOutOfScope || reason == reasonExcluded || reason == reasonNotIncluded || reason == reasonScheme
}

// localHost is the queue of local files.
const localHost = "file"

// A treatment is what a crawl does with a URL.
type treatment uint8

const (
	skip    treatment = iota
	confirm           // fetch it, but record none of its links
	follow
)

// rules decide what becomes of each URL. They are safe for concurrent use.
type rules struct {
	settings.Settings
	starts           []weburl.URL // as spelled
	include, exclude []*regexp.Regexp
	remaps           []Remap
	documents        map[weburl.URL][]byte
	local            *localSites
	passwords        passwords
	scope            atomic.Pointer[scope]
}

func newRules(s settings.Settings, cfg *Config) (*rules, error) {
	r := &rules{Settings: s, documents: map[weburl.URL][]byte{}}
	var errs []error
	parse := func(text string) weburl.URL {
		u, err := weburl.Parse(text)
		errs = append(errs, err)
		return u
	}
	compile := func(texts []string) (patterns []*regexp.Regexp) {
		for _, text := range texts {
			p, err := regexp.Compile(text)
			patterns, errs = append(patterns, p), append(errs, err)
		}
		return patterns
	}
	r.include, r.exclude = compile(s.Include), compile(s.Exclude)
	for _, start := range s.Starts {
		r.starts = append(r.starts, parse(start))
	}
	for _, m := range s.Remap {
		r.remaps = append(r.remaps, newRemap(parse(m[0]), parse(m[1])))
	}
	for u, body := range cfg.Documents {
		r.documents[identity(u)] = body
	}
	if err := errors.Join(errs...); err != nil {
		return nil, fmt.Errorf("the stored settings are damaged: %w", err)
	}
	r.local = newLocalSites(r.starts, s.Root, cfg.SkipFile)
	r.moveScope(nil)
	return r, nil
}

// moveScope applies all the redirects of starts that are known.
func (r *rules) moveScope(moves map[string]string) {
	starts := make([]weburl.URL, len(r.starts))
	for i, u := range r.starts {
		starts[i] = identity(u)
	}
	r.scope.Store(newScope(r.Scope, starts, moves))
}

// identity is the graph's key for a URL.
func identity(u weburl.URL) weburl.URL {
	return scheme.Normalize(u.WithoutFragment().WithoutPassword())
}

func isLocal(u weburl.URL) bool { return strings.HasPrefix(u.String(), "file:") }

func isWeb(u weburl.URL) bool {
	return strings.HasPrefix(u.String(), "http:") || strings.HasPrefix(u.String(), "https:")
}

// storedStart checks a start, and returns it without what must not be stored.
func storedStart(u weburl.URL, documents map[weburl.URL][]byte) (weburl.URL, error) {
	if _, given := documents[u]; given {
		return u.WithoutPassword(), nil
	}
	switch u = u.WithoutFragment(); {
	case u.IsZero():
		return u, errors.New("a start is the zero URL")
	case !isFetched(u):
		return u, fmt.Errorf("cannot start from %s: %s: URLs are not crawled", u.Redacted(), u.Scheme())
	case isLocal(u):
		return localStart(u)
	case isWeb(u):
		// The site's own links name no user, and must lead to the same pages.
		return u.WithoutCredentials(), nil
	}
	return u.WithoutPassword(), nil
}

func isFetched(u weburl.URL) bool {
	return isWeb(u) || fetch.Retrievable(u) && u.Scheme() != "data" && u.Scheme() != "mailto"
}

// seeds are the pages at which the crawl begins.
func (r *rules) seeds() []store.Target {
	seeds := make([]store.Target, len(r.starts))
	for i, u := range r.starts {
		seeds[i] = pendingTarget(r.local.frontPage(u))
		seeds[i].Role = store.Start
	}
	return seeds
}

func pendingTarget(spelled weburl.URL) store.Target {
	return queuedAs(identity(spelled), spelled)
}

func queuedAs(u, spelled weburl.URL) store.Target {
	t := store.Target{URL: u.String(), Host: u.Host()}
	if isLocal(u) {
		t.Host = localHost
	} else if t.Host == "" {
		t.Host = u.Scheme()
	}
	if spelled != u {
		t.Spelling = spelled.String()
	}
	return t
}

// treat says what is done with a normalized URL, and why if it is skipped.
func (r *rules) treat(u weburl.URL, role store.Role) (treatment, string) {
	matches := func(p *regexp.Regexp) bool { return p.MatchString(u.String()) }
	switch {
	case role&store.Start != 0:
		return follow, ""
	case slices.ContainsFunc(r.exclude, matches):
		return skip, reasonExcluded
	case r.Schemes != nil && !slices.Contains(r.Schemes, u.Scheme()):
		return skip, reasonScheme
	case role&(store.Moved|store.Sitemap) != 0:
		return follow, ""
	case r.include != nil && !slices.ContainsFunc(r.include, matches):
		return skip, reasonNotIncluded
	case r.Query == settings.QuerySkip && u.HasQuery():
		return skip, "has a query"
	case isLocal(u) && r.local.contains(u):
		return follow, ""
	case isLocal(u):
		return confirm, ""
	}
	switch s := r.scope.Load(); {
	case s.contains(u):
		return follow, ""
	case r.CheckExternal, r.CheckOwnHost && s.ownHosts[u.Hostname()]:
		return confirm, ""
	}
	return skip, reasonOutOfScope
}

// A source is a page whose links are being judged.
type source struct {
	url   weburl.URL
	built bool       // it is what a browser loads, not Markdown or a list
	role  store.Role // given to its targets
}

// target judges a resolved link that has no fragment.
func (r *rules) target(from *source, link weburl.URL) store.Target {
	spelled, remapped := r.remap(r.passwords.take(link))
	if !isFetched(spelled) {
		return unfetchedTarget(spelled)
	}
	if r.Query == settings.QueryStrip && isWeb(spelled) {
		spelled = spelled.WithoutQuery()
	}
	u := scheme.Normalize(spelled)
	switch {
	case isWeb(u):
	case isLocal(u) && !isLocal(from.url) && !remapped && r.documents[from.url] == nil:
		return store.Target{URL: u.String(), State: store.Blocked, Reason: "remote content cannot lead to a local file"}
	case isLocal(u):
		u = r.local.file(u.WithoutQuery(), from.built)
		spelled = u
	case guard.ForeignPort(from.url, u):
		return store.Target{URL: u.String(), State: store.Blocked, Reason: fmt.Sprintf("port %d belongs to another service", scheme.Port(u))}
	}
	t := queuedAs(u, spelled)
	if how, reason := r.treat(u, from.role); how == skip {
		t.Host, t.State, t.Reason = "", store.Skipped, reason
	} else {
		t.Role = from.role
	}
	return t
}

func unfetchedTarget(u weburl.URL) store.Target {
	t := store.Target{URL: abbreviate(scheme.Normalize(u).String()), State: store.Skipped, Reason: "nothing to retrieve"}
	if u.Scheme() == "mailto" {
		// This only checks the syntax.
		resp, err := new(fetch.Client).Send(context.Background(), fetch.Request{URL: u, Head: true})
		if err != nil {
			t.State, t.Reason = store.Broken, errorReason(err)
		} else if resp.Body.Close(); resp.Status != fetch.OK {
			t.State, t.Reason = store.Broken, responseReason(resp)
		}
	}
	return t
}

// invalidTarget records a reference that is no URL.
func invalidTarget(ref string, err error) store.Target {
	reason := "invalid URL"
	if e, ok := errors.AsType[*weburl.Error](err); ok {
		reason += ": " + e.Message()
	}
	return store.Target{URL: abbreviate(store.Text(weburl.Redact(strings.TrimSpace(ref)))), State: store.Broken, Reason: store.Text(reason)}
}

// abbreviate keeps the likes of an inline image from filling the table of URLs.
func abbreviate(url string) string {
	const longest, kept = 1000, 100
	if len(url) <= longest {
		return url
	}
	return fmt.Sprintf("%s...%016x", strings.ToValidUTF8(url[:kept], ""), xxh3.HashString(url))
}

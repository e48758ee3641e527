package policy

import (
	"cmp"
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy/robots"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/weburl"
)

// A scope knows which remote URLs are followed. It is immutable.
type scope struct {
	kind    string
	folders map[server][]string // of the starts, where their redirects have led
	sites   map[string]bool     // those starts' host names, or their domains
	own     graph.OwnHosts
}

// A server is a host and port under a protocol, whether secured or not.
type server struct{ protocol, host string }

// newScope takes normalized starts, and their redirects by source.
func newScope(kind string, starts []weburl.URL, moves map[string]string) *scope {
	s := &scope{kind: kind, folders: map[server][]string{}, sites: map[string]bool{}, own: graph.OwnHosts{}}
	next := func(u weburl.URL) (weburl.URL, bool) {
		to, err := weburl.Parse(moves[u.String()])
		return to, err == nil
	}
	for _, u := range starts {
		if graph.IsLocal(u) {
			continue
		}
		for u = range graph.Chain(u, next) {
			s.own.Add(u)
		}
		at := serverOf(u)
		s.folders[at] = append(s.folders[at], folderOf(u))
		s.sites[s.siteOf(u.Hostname())] = true
	}
	return s
}

func (s *scope) contains(u weburl.URL) bool {
	switch s.kind {
	case settings.ScopeAll:
		return true
	case settings.ScopeHost, settings.ScopeDomain:
		return s.sites[s.siteOf(u.Hostname())]
	}
	at := serverOf(u)
	path := scopedPath(at, u)
	for _, prefix := range s.folders[at] {
		// A folder's name without its slash counts, since it redirects there.
		if strings.HasPrefix(path, prefix) || path == strings.TrimSuffix(prefix, "/") {
			return true
		}
	}
	return false
}

func (s *scope) siteOf(hostname string) string {
	if s.kind != settings.ScopeDomain {
		return hostname
	}
	return domainOf(hostname)
}

// domainOf returns a host's registrable domain, or the host if it has none.
func domainOf(hostname string) string {
	if _, err := netip.ParseAddr(strings.Trim(hostname, "[]")); err == nil {
		return hostname
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(strings.TrimSuffix(hostname, ".")); err == nil {
		return domain
	}
	return hostname
}

func serverOf(u weburl.URL) server {
	protocol := u.Scheme()
	switch protocol {
	case "https", "ftps", "gophers":
		protocol = protocol[:len(protocol)-1]
	case "nntp":
		protocol = "news"
	}
	return server{protocol, u.Host()}
}

// SameProtocol reports whether two URLs are of one protocol, whether secured or not.
func SameProtocol(a, b weburl.URL) bool { return serverOf(a).protocol == serverOf(b).protocol }

// RobotsAllow reports whether the rules of a robots.txt let a URL be fetched.
func RobotsAllow(rules *robots.Rules, u weburl.URL) bool {
	at := serverOf(u)
	// Gopher's files name selectors, though some put the item type first.
	return rules.Allows(cmp.Or(u.RequestTarget(), "/")) && (at.protocol != "gopher" || rules.Allows("/"+scopedPath(at, u)))
}

// scopedPath is the path, or for Gopher the selector without its item type and
// without the slash that servers put before it or not as they please.
func scopedPath(at server, u weburl.URL) string {
	path := u.Path()
	if at.protocol == "gopher" {
		return strings.TrimPrefix(path[min(len(path), len("/1")):], "/")
	}
	return path
}

func folderOf(u weburl.URL) string {
	at := serverOf(u)
	path := scopedPath(at, u)
	switch {
	case at.protocol == "news":
		return "" // articles are named apart from their groups
	case at.protocol == "gopher" && strings.HasPrefix(u.Path(), "/1") && path != "":
		return strings.TrimSuffix(path, "/") + "/"
	}
	return path[:strings.LastIndexByte(path, '/')+1]
}

// Package graph answers the questions that every reader and writer of a crawl's
// graph must answer alike: which URLs are one, where a redirect ends, and which
// hosts are one's own.
package graph

import (
	"strings"

	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// Identity returns the graph's key for a URL.
func Identity(u weburl.URL) weburl.URL {
	return scheme.Normalize(u.WithoutFragment().WithoutPassword())
}

// IsLocal reports whether a URL names a file on this machine.
func IsLocal(u weburl.URL) bool { return strings.HasPrefix(u.String(), "file:") }

// IsWeb reports whether a URL's scheme is http or https.
func IsWeb(u weburl.URL) bool {
	return strings.HasPrefix(u.String(), "http:") || strings.HasPrefix(u.String(), "https:")
}

// OriginOf returns a stored URL up to and with the slash that starts its path, or "".
func OriginOf(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	if host, _, found := strings.Cut(rest, "/"); found {
		return url[:len(scheme)+len("://")+len(host)+1]
	}
	return ""
}

// HostOf returns the host and port of a stored URL, or "". It spares a report the parsing of each.
func HostOf(url string) string {
	_, rest, _ := strings.Cut(url, ":")
	authority, found := strings.CutPrefix(rest, "//")
	if !found {
		return ""
	}
	if end := strings.IndexAny(authority, "/?"); end >= 0 {
		authority = authority[:end]
	}
	return authority[strings.LastIndexByte(authority, '@')+1:]
}

// OwnHosts are the hosts that the user answers for: those of the starts, and of
// each URL that a start redirects to. A host is a name and a port, so another
// service on the same machine is not one's own; a scheme's default port counts
// as none, so http and https are one host.
type OwnHosts map[string]bool

// Add makes a URL's host one's own.
func (h OwnHosts) Add(u weburl.URL) { h[u.Host()] = true }

// Has reports whether a URL is a local file, or is on one of the hosts.
func (h OwnHosts) Has(u weburl.URL) bool { return IsLocal(u) || u.Host() != "" && h[u.Host()] }

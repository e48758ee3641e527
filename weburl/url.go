// Package weburl parses, resolves and edits URLs exactly as a browser does, by
// the WHATWG URL Standard (https://url.spec.whatwg.org).
//
// Start with [Parse], and use [URL.Resolve] for the links in a document. A
// [URL] is immutable: the With methods return a new one. Accessors return a
// part as it is written, still escaped; [Unescape] decodes it.
//
// The standard is defined on Unicode text. Bytes that are not UTF-8 are
// percent-encoded as they are, so that nothing is lost.
package weburl

import (
	"strings"

	"github.com/wend/wend/internal/text/ascii"
)

// A URL is a valid absolute URL. Two URLs are == when their strings are, so a
// URL can be a map key. The zero value is no URL, and all its parts are empty.
type URL struct {
	// Four machine words is the most that the compiler keeps in registers, so
	// the boundaries that a short scan can find are not stored.
	s  string
	at offsets
}

// offsets locates the parts of a serialized URL:
//
//	https://user:pass@example.org:8080/a/b?query#fragment
//	                  ^host           ^path^pathEnd
//	                                            ^queryEnd
//
// host is 0 when there is no authority.
type offsets struct{ host, path, pathEnd, queryEnd uint32 }

// String returns the URL in full, password included.
func (u URL) String() string { return u.s }

// IsZero reports whether u is the zero value.
func (u URL) IsZero() bool { return u.s == "" }

// Scheme returns the scheme, in lower case and without its colon.
func (u URL) Scheme() string {
	for i := 0; i < len(u.s); i++ {
		if u.s[i] == ':' {
			return u.s[:i]
		}
	}
	return ""
}

// authorityStart returns the offset after "://". The URL must have a host.
func (u URL) authorityStart() int { return len(u.Scheme()) + len("://") }

// userinfo returns the credentials without their "@".
func (u URL) userinfo() string {
	if u.at.host == 0 || u.s[u.at.host-1] != '@' {
		return ""
	}
	return u.s[u.authorityStart() : u.at.host-1]
}

// Username returns the user name, escaped.
func (u URL) Username() string {
	name, _, _ := strings.Cut(u.userinfo(), ":")
	return name
}

// Password returns the password, escaped.
func (u URL) Password() string {
	_, password, _ := strings.Cut(u.userinfo(), ":")
	return password
}

// HasHost reports whether the URL has an authority, even an empty one:
// file:///a has, and mailto:a@b has not.
func (u URL) HasHost() bool { return u.at.host != 0 }

// Host returns the host name and, if one is written, a colon and the port.
func (u URL) Host() string {
	if u.at.host == 0 {
		return ""
	}
	return u.s[u.at.host:u.at.path]
}

// Hostname returns the host without the port. An IPv6 address is in brackets.
func (u URL) Hostname() string {
	name, _ := splitPort(u.Host())
	return name
}

// Port returns the port, and whether one is written. The default port of ftp,
// http, https, ws and wss is never written.
func (u URL) Port() (int, bool) {
	_, digits := splitPort(u.Host())
	port := 0
	for i := range len(digits) {
		port = port*10 + int(digits[i]-'0')
	}
	return port, digits != ""
}

func splitPort(host string) (name, port string) {
	i := len(host)
	for i > 0 && ascii.IsDigit(host[i-1]) {
		i--
	}
	if i > 0 && host[i-1] == ':' {
		return host[:i-1], host[i:]
	}
	return host, ""
}

// Path returns the path, escaped.
func (u URL) Path() string { return u.s[u.at.path:u.at.pathEnd] }

// HasOpaquePath reports whether the path is one string and not a list of
// segments, as in mailto:a@b. Only a fragment resolves against such a URL.
func (u URL) HasOpaquePath() bool {
	return u.at.host == 0 && u.s != "" && !strings.HasPrefix(u.Path(), "/")
}

// HasQuery reports whether the URL has a query, even an empty one.
func (u URL) HasQuery() bool { return u.at.queryEnd > u.at.pathEnd }

// Query returns the query, escaped and without its "?".
func (u URL) Query() string {
	if !u.HasQuery() {
		return ""
	}
	return u.s[u.at.pathEnd+1 : u.at.queryEnd]
}

// HasFragment reports whether the URL has a fragment, even an empty one.
func (u URL) HasFragment() bool { return int(u.at.queryEnd) < len(u.s) }

// Fragment returns the fragment, escaped and without its "#".
func (u URL) Fragment() string {
	if !u.HasFragment() {
		return ""
	}
	return u.s[u.at.queryEnd+1:]
}

// RequestTarget returns the path and the query, as an HTTP request has them.
func (u URL) RequestTarget() string { return u.s[u.at.path:u.at.queryEnd] }

// Origin returns the URL's web origin, such as "https://example.org:8443", or
// "null" for a scheme whose origin is opaque.
func (u URL) Origin() string {
	scheme := u.Scheme()
	if scheme == "blob" {
		inner, err := Parse(u.Path())
		if err == nil && (inner.Scheme() == "http" || inner.Scheme() == "https") {
			return inner.Origin()
		}
	}
	if kindOf(scheme) != network {
		return "null"
	}
	return scheme + "://" + u.Host()
}

// WithoutFragment returns u with no fragment. It does not allocate.
func (u URL) WithoutFragment() URL { return URL{u.s[:u.at.queryEnd], u.at} }

// WithoutQuery returns u with no query.
func (u URL) WithoutQuery() URL {
	if !u.HasQuery() {
		return u
	}
	u.s = u.s[:u.at.pathEnd] + u.s[u.at.queryEnd:]
	u.at.queryEnd = u.at.pathEnd
	return u
}

// WithoutCredentials returns u with no user name and no password.
func (u URL) WithoutCredentials() URL {
	if u.userinfo() == "" {
		return u
	}
	return u.withUserinfo("", "")
}

// WithoutPassword returns u with no password.
func (u URL) WithoutPassword() URL {
	if u.Password() == "" {
		return u
	}
	return u.withUserinfo(u.Username(), "")
}

// passwordMask is what net/url prints for a password, too.
const passwordMask = "xxxxx"

// Redacted is like [URL.String], but replaces a password with "xxxxx".
func (u URL) Redacted() string {
	if u.Password() == "" {
		return u.s
	}
	return u.withUserinfo(u.Username(), passwordMask).s
}

// withUserinfo replaces the credentials with ones that are already escaped.
func (u URL) withUserinfo(name, password string) URL {
	if password != "" {
		name += ":" + password
	}
	if name != "" {
		name += "@"
	}
	start := u.authorityStart()
	shift := uint32(start+len(name)) - u.at.host
	return URL{
		u.s[:start] + name + u.s[u.at.host:],
		offsets{u.at.host + shift, u.at.path + shift, u.at.pathEnd + shift, u.at.queryEnd + shift},
	}
}

// A kind is how the standard treats a scheme.
type kind uint8

const (
	ordinary kind = iota // not one of the standard's special schemes
	network              // special, with a default port
	file                 // special, with drive letters
)

func kindOf(scheme string) kind {
	switch {
	case defaultPort(scheme) >= 0:
		return network
	case scheme == "file":
		return file
	}
	return ordinary
}

// defaultPort returns the port that the standard leaves out, or -1.
func defaultPort(scheme string) int {
	switch scheme {
	case "http", "ws":
		return 80
	case "https", "wss":
		return 443
	case "ftp":
		return 21
	}
	return -1
}

package weburl

import (
	"errors"
	"fmt"
	"strings"
)

// The With methods are the standard's setters (§6.1). Where a browser would
// silently ignore a value they also return an error, beside the URL that the
// browser would be left with.

var errZero = errors.New("the zero URL has no parts to set")

func (u URL) cannotSet(part, reason string) (URL, error) {
	return u, fmt.Errorf("cannot set the %s of %q: %s", part, u.Redacted(), reason)
}

// editor returns a parser for a new value of one of u's parts.
func (u URL) editor(value string) *parser {
	return &parser{given: value, in: dropTabsAndNewlines(value), kind: kindOf(u.Scheme())}
}

// reparse makes a URL of a serialization with one part replaced.
func (u URL) reparse(s string) (URL, error) {
	if u.IsZero() {
		return u, errZero
	}
	v, err := Parse(s)
	if err != nil {
		return u, err
	}
	return v, nil
}

// WithScheme returns u with another scheme. The standard forbids a change
// between its special schemes (ftp, file, http, https, ws, wss) and the others.
func (u URL) WithScheme(scheme string) (URL, error) {
	p := u.editor(scheme)
	n := schemeLength(p.in + ":")
	if n == 0 {
		p.fail(codeSchemeInvalid, 0)
		return u.cannotSet("scheme", p.err.Message())
	}
	scheme = strings.ToLower(p.in[:n])
	_, hasPort := u.Port()
	switch to := kindOf(scheme); {
	case (to == ordinary) != (p.kind == ordinary):
		return u.cannotSet("scheme", "ftp, file, http, https, ws and wss change only into one another")
	case to == file && (hasPort || u.userinfo() != ""):
		return u.cannotSet("scheme", "a file URL has no port or credentials")
	case to == network && u.Host() == "":
		return u.cannotSet("scheme", scheme+" needs a host")
	}
	return u.reparse(scheme + u.s[len(u.Scheme()):])
}

const needsNetworkHost = "it needs a host, and a scheme other than file"

func (u URL) hasNetworkHost() bool { return u.Host() != "" && u.Scheme() != "file" }

// WithUsername returns u with another user name, escaped as needed. As in all
// With methods, a "%" is left alone: pass plain text through [Escape] first.
func (u URL) WithUsername(name string) (URL, error) {
	if !u.hasNetworkHost() {
		return u.cannotSet("user", needsNetworkHost)
	}
	return u.reparse(u.withUserinfo(escape(name, userinfoSet), u.Password()).s)
}

// WithPassword returns u with another password, escaped as needed.
func (u URL) WithPassword(password string) (URL, error) {
	if !u.hasNetworkHost() {
		return u.cannotSet("password", needsNetworkHost)
	}
	return u.reparse(u.withUserinfo(u.Username(), escape(password, userinfoSet)).s)
}

// WithHost returns u with another host name and, if host has one, port. When
// only the port is bad, the URL returned with the error has the new host name.
func (u URL) WithHost(host string) (URL, error) { return u.withHost(host, true) }

// WithHostname returns u with another host name, and the same port.
func (u URL) WithHostname(name string) (URL, error) { return u.withHost(name, false) }

func (u URL) withHost(value string, portAllowed bool) (URL, error) {
	if u.HasOpaquePath() {
		return u.cannotSet("host", "its path is opaque")
	}
	p := u.editor(value)
	end := p.segmentEnd(0)
	nameEnd := end
	if p.kind != file {
		nameEnd = p.hostEnd(0, end)
	}
	oldPort := u.Host()[len(u.Hostname()):]
	switch {
	case nameEnd < end && !portAllowed:
		return u.cannotSet("host", "a host name has no port, and an IPv6 address needs brackets")
	case nameEnd == 0 && (p.kind == network || end > 0 || oldPort != "" || u.userinfo() != ""):
		return u.cannotSet("host", "it cannot be empty")
	case nameEnd > 0:
		ok := p.host(0, nameEnd)
		if !ok {
			return u.cannotSet("host", p.err.Message())
		}
	}
	front := u.s[:u.at.host]
	if !u.HasHost() {
		front = u.Scheme() + "://"
	}
	v, err := u.reparse(front + string(p.out) + oldPort + u.s[u.at.path:])
	if err != nil || nameEnd+1 >= end {
		return v, err
	}
	return v.WithPort(p.in[nameEnd+1:])
}

// WithPort returns u with the port that the leading digits of port give, or
// with none if port is empty.
func (u URL) WithPort(port string) (URL, error) {
	if !u.hasNetworkHost() {
		return u.cannotSet("port", needsNetworkHost)
	}
	p := u.editor(port)
	digits := len(p.in) - len(strings.TrimLeft(p.in, "0123456789"))
	if digits == 0 && port != "" {
		return u.cannotSet("port", descriptions[codePortInvalid])
	}
	ok := p.port(0, digits, u.Scheme())
	if !ok {
		return u.cannotSet("port", descriptions[p.err.Code])
	}
	return u.reparse(u.s[:u.at.host] + u.Hostname() + string(p.out) + u.s[u.at.path:])
}

var pathEndEscaper = strings.NewReplacer("?", "%3F", "#", "%23")

// WithPath returns u with another path, escaped as needed and with its dot
// segments resolved. An opaque path cannot be set.
func (u URL) WithPath(path string) (URL, error) {
	switch {
	case u.IsZero():
		return u, errZero
	case u.HasOpaquePath():
		return u.cannotSet("path", "it is opaque")
	}
	p := u.editor(pathEndEscaper.Replace(path))
	p.inheritAuthority(u)
	if p.in == "" && !u.HasHost() {
		p.in = "/"
	}
	p.tail(p.path(0))
	return u.reparse(string(p.out) + u.s[u.at.pathEnd:])
}

// WithQuery returns u with another query, escaped as needed. One leading "?"
// is dropped, so "?" gives an empty query; "" gives none.
func (u URL) WithQuery(query string) URL {
	if query == "" || u.IsZero() {
		return u.WithoutQuery()
	}
	query = escape(dropTabsAndNewlines(strings.TrimPrefix(query, "?")), kindOf(u.Scheme()).querySet())
	u.s = u.s[:u.at.pathEnd] + "?" + query + u.s[u.at.queryEnd:]
	u.at.queryEnd = u.at.pathEnd + 1 + uint32(len(query))
	return u
}

// WithFragment returns u with another fragment, escaped as needed. One leading
// "#" is dropped, so "#" gives an empty fragment; "" gives none.
func (u URL) WithFragment(fragment string) URL {
	u = u.WithoutFragment()
	if fragment != "" && !u.IsZero() {
		u.s += "#" + escape(dropTabsAndNewlines(strings.TrimPrefix(fragment, "#")), fragmentSet)
	}
	return u
}

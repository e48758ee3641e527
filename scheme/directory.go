package scheme

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wend/wend/weburl"
)

// Finger is a finger URL: //host/user, or the form of 1994, //user@host.
type Finger struct {
	Host    string
	Port    int
	User    string // empty asks who is logged in
	Verbose bool   // "/W": the long form of the answer
}

// ReadFinger reads a finger URL. If it has both forms, the path wins.
func ReadFinger(u weburl.URL) (Finger, error) {
	s, err := readServer(u, "finger")
	if err != nil {
		return Finger{}, err
	}
	v := Finger{Host: s.host, Port: s.port, User: cmp.Or(weburl.Unescape(escapedTarget(u)), s.user)}
	v.User, v.Verbose = splitFingerRequest(v.User)
	return v, nil
}

func splitFingerRequest(request string) (user string, verbose bool) {
	if word, rest, _ := strings.Cut(request, " "); word == "/W" || word == "/w" {
		return strings.TrimLeft(rest, " "), true
	}
	return request, false
}

// URL builds the URL, in the form //host/user.
func (v Finger) URL() (weburl.URL, error) {
	request := v.User
	if v.Verbose && request == "" {
		request = "/W"
	} else if v.Verbose {
		request = "/W " + request
	}
	if user, _ := splitFingerRequest(request); user != v.User {
		return weburl.URL{}, fmt.Errorf("%q is not a user name", v.User)
	}
	return server{host: v.Host, port: v.Port}.url("finger", requestPath(request))
}

func normalizeFinger(s urlParts) urlParts {
	if s.path == "/" && s.query == "" && s.password == "" {
		s.path, s.user = "/"+s.user, ""
	}
	return normalizeRequestLine(s)
}

// requestPath writes a request line, in which no character is reserved.
func requestPath(request string) string { return "/" + escapeOpaque(request, plainInPath) }

func normalizeRequestLine(s urlParts) urlParts {
	s.path, s.query = requestPath(weburl.Unescape(s.path[1:]+s.query)), ""
	return s
}

// Whois is a whois URL: //host/query.
type Whois struct {
	Host  string
	Port  int
	Query string
}

// ReadWhois reads a whois URL.
func ReadWhois(u weburl.URL) (Whois, error) {
	s, err := readServer(u, "whois")
	if err != nil {
		return Whois{}, err
	}
	return Whois{s.host, s.port, weburl.Unescape(escapedTarget(u))}, nil
}

// URL builds the URL.
func (v Whois) URL() (weburl.URL, error) {
	return server{host: v.Host, port: v.Port}.url("whois", requestPath(v.Query))
}

// LDAP is an ldap URL (RFC 4516). A field that the URL omits is empty.
type LDAP struct {
	Host       string // empty for the client's own server, and then Port is 0
	Port       int
	DN         string
	Attributes []string // none means all user attributes
	Scope      string   // "base", "one" or "sub"; empty means "base"
	Filter     string   // empty means "(objectClass=*)"
	Extensions []string // "type" or "type=value", after a "!" if critical
}

// ReadLDAP reads an ldap URL.
func ReadLDAP(u weburl.URL) (LDAP, error) {
	s, err := readOptionalServer(u, "ldap")
	if err != nil {
		return LDAP{}, err
	}
	if !u.HasHost() {
		return LDAP{}, errors.New(`"ldap:" is followed by "//"`)
	}
	var parts [5]string
	if strings.Count(u.RequestTarget(), "?") >= len(parts) {
		return LDAP{}, errors.New(`an ldap URL has at most four "?"`)
	}
	copy(parts[:], strings.Split(escapedTarget(u), "?"))
	v := LDAP{
		Host: s.host, Port: s.port, DN: weburl.Unescape(parts[0]), Attributes: splitList(parts[1], ","),
		Scope: lowerASCII(parts[2]), Filter: weburl.Unescape(parts[3]), Extensions: splitList(parts[4], ","),
	}
	if err := checkScope(v.Scope); err != nil {
		return LDAP{}, err
	}
	return v, nil
}

func checkScope(scope string) error {
	if scope != "" && scope != "base" && scope != "one" && scope != "sub" {
		return fmt.Errorf("the scope %q is not base, one or sub", scope)
	}
	return nil
}

// URL builds the URL.
func (v LDAP) URL() (weburl.URL, error) {
	if err := checkScope(v.Scope); err != nil {
		return weburl.URL{}, err
	}
	if slices.Contains(v.Attributes, "") || slices.Contains(v.Extensions, "") {
		return weburl.URL{}, errEmptyItem
	}
	const plainInItem = "!$&'()*+=:@;"
	target := strings.TrimRight(strings.Join([]string{
		"/" + escapeOpaque(v.DN, plainInPath), joinList(v.Attributes, ",", plainInItem), v.Scope,
		escape(v.Filter, plainInPath), joinList(v.Extensions, ",", plainInItem),
	}, "?"), "?")
	if v.Host == "" && v.Port == 0 {
		return parseBuilt("ldap://", target)
	}
	return server{host: v.Host, port: v.Port}.url("ldap", target)
}

// normalizeLDAP drops the fields that only repeat a default.
func normalizeLDAP(s urlParts) urlParts {
	parts := strings.Split(s.query, "?")
	if len(parts) > 5 {
		return s
	}
	if len(parts) > 2 && checkScope(lowerASCII(parts[2])) == nil {
		parts[2] = strings.TrimSuffix(lowerASCII(parts[2]), "base")
	}
	if len(parts) > 3 && strings.EqualFold(parts[3], "(objectClass=*)") {
		parts[3] = ""
	}
	s.query = strings.TrimRight(strings.Join(parts, "?"), "?")
	return s
}

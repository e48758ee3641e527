package scheme

import (
	"strings"

	"github.com/wend/wend/internal/text/ascii"
	"github.com/wend/wend/weburl"
)

// Normalize returns the canonical form of the resource that u names. It is
// idempotent, and keeps the credentials and the fragment.
//
// For every scheme, escapes are put in upper case, those of letters, digits
// and "-._~" are decoded, and a space becomes "%20". For a known scheme the
// host is put in lower case and Punycode, the default port is dropped, an empty
// path becomes "/", and the scheme's own equivalences apply. Nothing is done
// that could name another resource: "%2F" is not "/", and the order of a query
// is kept. An http, https or file URL that is already normal costs no
// allocation.
func Normalize(u weburl.URL) weburl.URL {
	s := u.WithoutFragment().String()
	if strings.HasPrefix(s, "https:") || strings.HasPrefix(s, "http:") || strings.HasPrefix(s, "file:") {
		if strings.IndexByte(s, '%') < 0 || s[0] == 'h' && normalEscapes(s, isUnreserved) == s {
			return u
		}
	}
	return normalizeParts(u)
}

// A urlParts holds a URL's parts, still escaped, for a scheme to normalize.
type urlParts struct {
	scheme, user, password, host string
	path, query                  string // the query keeps its "?"
}

func normalizeParts(u weburl.URL) weburl.URL {
	given := urlParts{u.Scheme(), u.Username(), u.Password(), u.Host(), u.Path(), rawQuery(u)}
	s := given
	s.user, s.password = normalEscapes(s.user, isUnreserved), normalEscapes(s.password, isUnreserved)
	s.query = normalEscapes(s.query, isUnreserved)
	switch s.scheme {
	case "file":
		s.path = normalEscapes(s.path, isPlainInFileName)
	case "data":
		s.path, s.query = normalizeData(given.path, given.query)
	default:
		s.path = normalEscapes(s.path, isUnreserved)
	}
	known := lookup(s.scheme)
	if known.port != 0 && s.host != "" {
		s.host = normalServer(u, known.port)
		if s.path == "" {
			s.path = "/"
		}
	}
	if known.normalize != nil && (s.host != "" || known.port == 0) {
		s = known.normalize(s)
	}
	if s == given {
		return u
	}
	return s.replace(u)
}

func normalServer(u weburl.URL, defaultPort int) string {
	name, ok := normalHost(u.Hostname())
	if !ok {
		name = u.Hostname()
	}
	if Port(u) == defaultPort {
		return name
	}
	if name == u.Hostname() {
		return u.Host()
	}
	return name + u.Host()[len(u.Hostname()):]
}

// replace returns u with the parts in s, or u itself in the rare case that the new
// path would parse as another, as a file named "C|" would.
func (s urlParts) replace(u weburl.URL) weburl.URL {
	front := s.scheme + ":"
	switch {
	case s.user != "" || s.password != "":
		front += "//" + s.user + ":" + s.password + "@" + s.host
	case u.HasHost():
		front += "//" + s.host
	case strings.HasPrefix(s.path, "//"):
		front += "/."
	}
	fragment := u.String()[len(u.WithoutFragment().String()):]
	v, err := weburl.Parse(front + s.path + s.query + fragment)
	if err != nil || v.Path() != s.path {
		return u
	}
	return v
}

// normalEscapes decodes the escapes of plain bytes, puts the others in upper
// case and escapes spaces. It allocates only if that changes s.
func normalEscapes(s string, plain func(byte) bool) string {
	var out []byte
	copied := 0
	for i := 0; i < len(s); i++ {
		if s[i] == ' ' {
			out = append(append(out, s[copied:i]...), "%20"...)
			copied = i + 1
		}
		if s[i] != '%' || !ascii.HasEscape(s[i:]) {
			continue
		}
		c := ascii.HexValue(s[i+1])<<4 | ascii.HexValue(s[i+2])
		// A digit decoded after a stray "%" could complete a new escape.
		decode := plain(c) && (!ascii.IsHex(c) || !endsInStrayPercent(s[:i]))
		if decode || s[i+1] >= 'a' || s[i+2] >= 'a' {
			out = append(out, s[copied:i]...)
			if decode {
				out = append(out, c)
			} else {
				out = append(out, '%', upperHex[c>>4], upperHex[c&15])
			}
			copied = i + 3
		}
		i += 2
	}
	if out == nil {
		return s
	}
	return string(append(out, s[copied:]...))
}

func endsInStrayPercent(s string) bool {
	n := len(s)
	return n >= 1 && s[n-1] == '%' || n >= 2 && s[n-2] == '%' && ascii.IsHex(s[n-1])
}

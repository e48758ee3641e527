package scheme

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/weburl"
)

// A Field is a name and a value, in a list whose order is kept.
type Field struct{ Name, Value string }

var (
	errNoHost    = errors.New("the host is missing")
	errEmptyItem = errors.New("a list cannot hold an empty item")
)

func checkScheme(u weburl.URL, names ...string) error {
	if !slices.Contains(names, u.Scheme()) {
		return fmt.Errorf("the scheme is %q, not %s", u.Scheme(), strings.Join(names, " or "))
	}
	return nil
}

// server is the part of the common syntax between "//" and "/", decoded.
type server struct {
	user, password, host string
	port                 int
}

// readServer reads the server of a URL that must have one of the schemes.
func readServer(u weburl.URL, names ...string) (server, error) {
	if err := checkScheme(u, names...); err != nil {
		return server{}, err
	}
	host, ok := normalHost(u.Hostname())
	switch port := Port(u); {
	case u.Hostname() == "":
		return server{}, errNoHost
	case !ok:
		return server{}, fmt.Errorf("%q is not a host name", u.Hostname())
	case port == 0:
		return server{}, errors.New("no service can listen on port 0")
	default:
		return server{weburl.Unescape(u.Username()), weburl.Unescape(u.Password()), host, port}, nil
	}
}

// readOptionalServer is readServer for schemes whose client may choose one.
func readOptionalServer(u weburl.URL, names ...string) (server, error) {
	s, err := readServer(u, names...)
	if errors.Is(err, errNoHost) {
		err = nil
	}
	return s, err
}

// normalHost decodes and maps a host that the URL Standard left opaque. Unlike
// the standard it does not read a name such as "80" as an IPv4 address.
func normalHost(host string) (string, bool) {
	if strings.HasPrefix(host, "[") {
		return host, true
	}
	decoded := weburl.Unescape(host)
	if !strings.ContainsFunc(decoded, func(r rune) bool { return r > '~' || !isUnreserved(byte(r)) }) {
		return strings.ToLower(decoded), true
	}
	ascii, err := weburl.DomainToASCII(host)
	return ascii, err == nil
}

// url builds a URL from a target: a path and query, already escaped.
func (s server) url(scheme, target string) (weburl.URL, error) {
	host := s.host
	if ip := net.ParseIP(strings.Trim(host, "[]")); ip != nil && strings.Contains(host, ":") {
		host, _ = weburl.DomainToASCII("[" + strings.Trim(host, "[]") + "]")
	} else if host != "" {
		var ok bool
		host, ok = normalHost(weburl.Escape(host))
		if !ok {
			return weburl.URL{}, fmt.Errorf("%q is not a host name", s.host)
		}
	}
	switch {
	case host == "":
		return weburl.URL{}, errNoHost
	case s.port < 0 || s.port > 65535:
		return weburl.URL{}, fmt.Errorf("port %d is out of range", s.port)
	case s.port != 0 && s.port != DefaultPort(scheme):
		host += ":" + strconv.Itoa(s.port)
	}
	login := weburl.Escape(s.user) + ":" + weburl.Escape(s.password) + "@"
	return parseBuilt(scheme+"://"+login+host, target)
}

// parseBuilt joins the two halves of a URL, and refuses a target that parsing
// would shorten.
func parseBuilt(front, target string) (weburl.URL, error) {
	u, err := weburl.Parse(front + target)
	if err == nil && weburl.Unescape(u.RequestTarget()) != weburl.Unescape(target) {
		return weburl.URL{}, fmt.Errorf(`%q cannot be written in a URL, where "." and ".." are steps`, target)
	}
	return u, err
}

// escapedTarget returns u's path, less its first slash, and its query: most
// older schemes give "?" no meaning, or their own. Only the escapes that can
// hide a delimiter are left.
func escapedTarget(u weburl.URL) string {
	target := u.RequestTarget()
	if !u.HasOpaquePath() {
		target = strings.TrimPrefix(target, "/")
	}
	return normalEscapes(target, isUnreserved)
}

// rawQuery returns u's query with its "?".
func rawQuery(u weburl.URL) string { return u.RequestTarget()[len(u.Path()):] }

func isUnreserved(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c == '-' || c == '.' || c == '_' || c == '~'
}

// Reserved characters that a field can hold unescaped, where its scheme does
// not use them as delimiters.
const (
	plainInName = "$&'()*+,=:@"
	plainInPath = plainInName + "!;/"
)

const upperHex = "0123456789ABCDEF"

// escape percent-encodes all but the unreserved characters and those in plain.
func escape(s, plain string) string {
	var out []byte
	copied := 0
	for i := range len(s) {
		if c := s[i]; !isUnreserved(c) && strings.IndexByte(plain, c) < 0 {
			out = append(append(out, s[copied:i]...), '%', upperHex[c>>4], upperHex[c&15])
			copied = i + 1
		}
	}
	if out == nil {
		return s
	}
	return string(out) + s[copied:]
}

// escapeOpaque escapes a name in which "/" equals "%2F". It escapes a slash
// beside each dot segment, which parsing would otherwise remove.
func escapeOpaque(name, plain string) string {
	s := escape(name, plain)
	if !strings.Contains(s, "/.") && !strings.HasPrefix(s, ".") {
		return s
	}
	var b strings.Builder
	segments := strings.Split(s, "/")
	for i, segment := range segments {
		if i > 0 && (isDots(segments[i-1]) || isDots(segment)) {
			b.WriteString("%2F")
		} else if i > 0 {
			b.WriteByte('/')
		}
		b.WriteString(segment)
	}
	return b.String()
}

func isDots(segment string) bool { return segment == "." || segment == ".." }

// splitList splits on a raw separator and decodes each item. It skips empty ones.
func splitList(s, separator string) (items []string) {
	for item := range strings.SplitSeq(s, separator) {
		if item != "" {
			items = append(items, weburl.Unescape(item))
		}
	}
	return items
}

func joinList(items []string, separator, plain string) string {
	escaped := make([]string, len(items))
	for i, item := range items {
		escaped[i] = escape(item, plain)
	}
	return strings.Join(escaped, separator)
}

func secureName(scheme string, secure bool) string {
	if secure {
		return scheme + "s"
	}
	return scheme
}

package scheme

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/wend/wend/weburl"
)

// News is a news or nntp URL (RFC 5538). It names a group, the groups that
// match a pattern, or an article, by MessageID or by Group and Article.
type News struct {
	NNTP           bool // the scheme is nntp, which needs a Host
	User, Password string
	Host           string // empty for the client's own server, and then Port is 0
	Port           int
	Group          string // a name, or a pattern with "*" or "?"
	Article        int64  // the number in Group, from 1
	MessageID      string // without angle brackets
}

// ReadNews reads a news or nntp URL. An "@" marks a message identifier, and a
// server with nothing after it stands for the pattern "*".
func ReadNews(u weburl.URL) (News, error) {
	s, err := readOptionalServer(u, "news", "nntp")
	if err != nil {
		return News{}, err
	}
	v := News{NNTP: u.Scheme() == "nntp", User: s.user, Password: s.password, Host: s.host, Port: s.port}
	target := escapedTarget(u)
	switch name := weburl.Unescape(target); {
	case v.Host == "" && v.NNTP:
		return News{}, errNoHost
	case v.Host == "" && name == "":
		return News{}, errors.New("the group or message identifier is missing")
	case name == "":
		v.Group = "*"
	case strings.Contains(name, "@"):
		v.MessageID = strings.TrimRight(strings.TrimLeft(name, "<"), ">")
	default:
		group, number, _ := strings.Cut(target, "/")
		v.Group = weburl.Unescape(group)
		if group == "" {
			return News{}, errors.New("the group is missing")
		}
		if number != "" {
			n, err := strconv.ParseUint(number, 10, 63)
			if err != nil || n == 0 || len(number) > 16 {
				return News{}, fmt.Errorf("%q is not an article number", number)
			}
			v.Article = int64(n)
		}
	}
	return v, nil
}

// IsPattern reports whether Group is a pattern and not one group's name.
func (v News) IsPattern() bool { return strings.ContainsAny(v.Group, "*?") }

// URL builds the URL.
func (v News) URL() (weburl.URL, error) {
	switch {
	case (v.Group == "") == (v.MessageID == ""):
		return weburl.URL{}, errors.New("a news URL has either a group or a message identifier")
	case strings.Contains(v.Group+v.MessageID, "@") != (v.MessageID != ""):
		return weburl.URL{}, errors.New(`a message identifier has an "@", and a group has none`)
	case strings.HasPrefix(v.MessageID, "<") || strings.HasSuffix(v.MessageID, ">"):
		return weburl.URL{}, errors.New("a message identifier is given without its angle brackets")
	case v.Article < 0 || v.Article >= 1e16 || v.Article > 0 && v.Group == "":
		return weburl.URL{}, errors.New("an article number has 1 to 16 digits, and needs a group")
	}
	target := escape(v.Group+v.MessageID, plainInName+"!")
	if v.Article > 0 {
		target += "/" + strconv.FormatInt(v.Article, 10)
	}
	s := server{v.User, v.Password, v.Host, v.Port}
	switch {
	case v.NNTP:
		return s.url("nntp", "/"+target)
	case s == server{}:
		return weburl.Parse("news:" + target)
	}
	return s.url("news", "/"+target)
}

func normalizeNews(s urlParts) urlParts {
	if s.scheme == "news" && s.path == "/" && s.query == "" {
		s.path = "/*"
	}
	return s
}

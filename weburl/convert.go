package weburl

import (
	"net/url"
	"strings"

	"github.com/wend/wend/internal/text/ascii"
)

// AppendText implements [encoding.TextAppender]. The text is [URL.String].
func (u URL) AppendText(b []byte) ([]byte, error) { return append(b, u.s...), nil }

// MarshalText implements [encoding.TextMarshaler]. The text is [URL.String].
func (u URL) MarshalText() ([]byte, error) { return u.AppendText(nil) }

// UnmarshalText implements [encoding.TextUnmarshaler] with [Parse]. Empty text
// gives the zero URL, and an error leaves u as it was.
func (u *URL) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*u = URL{}
		return nil
	}
	v, err := Parse(string(text))
	if err == nil {
		*u = v
	}
	return err
}

// FromNetURL converts an absolute URL from package net/url.
func FromNetURL(u *url.URL) (URL, error) { return Parse(u.String()) }

// NetURL converts u for package net/url. It names the same resource, but may
// print with more escapes, such as "%7C" for "|" and "%25" for a stray "%", and
// without an empty fragment.
func (u URL) NetURL() *url.URL {
	if u.IsZero() {
		return &url.URL{}
	}
	v := &url.URL{
		Scheme:      u.Scheme(),
		Host:        Unescape(u.Host()),
		RawQuery:    u.Query(),
		ForceQuery:  u.HasQuery() && u.Query() == "",
		Fragment:    Unescape(u.Fragment()),
		RawFragment: escapeStrictly(u.Fragment()),
	}
	if name := Unescape(u.Username()); u.Password() != "" {
		v.User = url.UserPassword(name, Unescape(u.Password()))
	} else if name != "" {
		v.User = url.User(name)
	}
	if u.Host() == "" && (u.HasOpaquePath() || u.Path() == "" || !u.HasHost() && strings.HasPrefix(u.Path(), "//")) {
		v.Opaque = u.s[len(v.Scheme)+1 : u.at.pathEnd]
		return v
	}
	v.Path = Unescape(u.Path())
	v.RawPath = escapeStrictly(u.Path())
	v.OmitHost = !u.HasHost()
	return v
}

// escapeStrictly escapes what RFC 3986 forbids. Given one such byte net/url
// would escape the decoded text afresh, which turns "%2F" into "/".
func escapeStrictly(s string) string {
	var out []byte
	for i := range len(s) {
		if c := s[i]; classes[c]&notPlainUnit != 0 && c != '[' && c != ']' && !ascii.HasEscape(s[i:]) {
			out = appendEscaped(out, s[i:i+1], componentSet)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

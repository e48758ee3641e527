package scheme

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wend/wend/weburl"
)

// HTTP is an http or https URL. Its path and query stay escaped, because only
// the server knows which of their characters are delimiters.
type HTTP struct {
	Secure         bool
	User, Password string
	Host           string
	Port           int
	Path           string
	Query          string // without the "?"
	HasQuery       bool   // true for an empty query too
}

// ReadHTTP reads an http or https URL.
func ReadHTTP(u weburl.URL) (HTTP, error) {
	s, err := readServer(u, "http", "https")
	if err != nil {
		return HTTP{}, err
	}
	return HTTP{u.Scheme() == "https", s.user, s.password, s.host, s.port, u.Path(), u.Query(), u.HasQuery()}, nil
}

// PathArgument returns what follows a "$" in the path, decoded. Some servers of
// the 1990s passed it to a script; today it is just part of the path.
func (v HTTP) PathArgument() string {
	_, argument, _ := strings.Cut(v.Path, "$")
	return weburl.Unescape(argument)
}

// URL builds the URL, escaping what the path and the query still need.
func (v HTTP) URL() (weburl.URL, error) {
	u, err := server{v.User, v.Password, v.Host, v.Port}.url(secureName("http", v.Secure), "/")
	if err != nil {
		return u, err
	}
	if v.HasQuery || v.Query != "" {
		u = u.WithQuery("?" + v.Query)
	}
	return u.WithPath(v.Path)
}

// Gemini is a gemini URL.
type Gemini struct {
	Host  string
	Port  int
	Path  string // escaped, as the server is sent it
	Input string // the query: the answer to a prompt
}

// ReadGemini reads a gemini URL, which cannot hold credentials.
func ReadGemini(u weburl.URL) (Gemini, error) {
	s, err := readServer(u, "gemini")
	if err != nil {
		return Gemini{}, err
	}
	if s.user != "" || s.password != "" {
		return Gemini{}, errors.New("a gemini URL cannot hold a user name or password")
	}
	return Gemini{s.host, s.port, "/" + strings.TrimPrefix(u.Path(), "/"), weburl.Unescape(u.Query())}, nil
}

// URL builds the URL.
func (v Gemini) URL() (weburl.URL, error) {
	u, err := server{host: v.Host, port: v.Port}.url("gemini", "/")
	if err != nil {
		return u, err
	}
	return u.WithQuery(escape(v.Input, "")).WithPath("/" + strings.TrimPrefix(v.Path, "/"))
}

// File is a file URL (RFC 8089). For a path that this system can open, use
// [weburl.URL.FilePath].
type File struct {
	Host string // empty for this machine
	Path string // absolute, with forward slashes
}

// ReadFile reads a file URL.
func ReadFile(u weburl.URL) (File, error) {
	if err := checkScheme(u, "file"); err != nil {
		return File{}, err
	}
	path := weburl.Unescape(u.Path())
	if strings.Count(path, "/") != strings.Count(u.Path(), "/") {
		return File{}, errors.New("a file name cannot hold an escaped slash")
	}
	return File{u.Host(), path}, nil
}

// URL builds the URL.
func (v File) URL() (weburl.URL, error) {
	if !strings.HasPrefix(v.Path, "/") {
		return weburl.URL{}, fmt.Errorf("%q is not an absolute path", v.Path)
	}
	host := v.Host
	if host != "" {
		var err error
		if host, err = weburl.DomainToASCII(host); err != nil {
			return weburl.URL{}, err
		}
	}
	return parseBuilt("file://"+host, escape(v.Path, plainInPath))
}

// isPlainInFileName reports whether c means the same escaped or not. A file
// system gives no meaning to the characters that URLs reserve.
func isPlainInFileName(c byte) bool {
	return isUnreserved(c) || strings.IndexByte(plainInName+"!;[]|", c) >= 0
}

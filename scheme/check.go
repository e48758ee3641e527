package scheme

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/text/ascii"
	"github.com/wend/wend/weburl"
)

// A Warning is a likely mistake in a URL that is valid by the URL Standard.
type Warning struct {
	Code    string // stable
	Message string // for people; it never holds the password
}

// Check returns what is doubtful about u, each kind once. The codes are:
//
//	password              the URL holds one
//	host-looks-like-port  as in telnet://23/
//	host-looks-like-user  as in ftp://anonymous/
//	missing-host          the scheme needs one
//	missing-scheme        a host or a drive letter was read as the scheme
//	bad-escape            a "%" starts no escape
//	control-character     a request would hold CR, LF or NUL
//	ignored-path          a terminal session has no path
//	unknown-gopher-type   often a selector without its type
//	obsolete-form         the message gives today's spelling
//	malformed             the scheme's own grammar is broken, so [Read] fails
func Check(u weburl.URL) []Warning {
	var c checker
	if u.Password() != "" {
		c.add("password", "the URL holds a password, which logs and histories will keep")
	}
	c.checkHost(u.Hostname())
	c.checkSchemeName(u)
	for rest := u.String(); strings.Contains(rest, "%"); rest = rest[1:] {
		rest = rest[strings.IndexByte(rest, '%'):]
		if !ascii.HasEscape(rest) {
			c.add("bad-escape", `a "%%" is not followed by two hexadecimal digits; a percent sign is written "%%25"`)
			break
		}
	}
	switch view, err := Read(u); {
	case errors.Is(err, errNoHost):
		c.add("missing-host", "%s needs a host, as in %[1]s://example.org/", u.Scheme())
	case err != nil:
		c.add("malformed", "%v", err)
	default:
		c.checkView(u, view)
	}
	return c
}

// CheckSpelling returns the warnings about ref that disappear once it is
// resolved against base, which may be zero. They are the validation errors of
// [weburl.URL.Validate], except those that [Check] reports, and one more:
//
//	dot-segment  a "." or ".." was removed from a gopher selector
func CheckSpelling(base weburl.URL, ref string) []Warning {
	u, validationErrors, err := base.Validate(ref)
	if err != nil {
		return nil
	}
	var c checker
	for _, invalid := range validationErrors {
		switch {
		case invalid.Code == "invalid-URL-unit" && strings.HasPrefix(ref[invalid.Offset:], "%"):
		// Outside the web's own schemes, a user name is ordinary.
		case invalid.Code == "invalid-credentials" && (u.Password() != "" || !strings.HasPrefix(u.Scheme(), "http")):
		default:
			c.add(invalid.Code, "%v", invalid)
		}
	}
	if checkScheme(u, "gopher", "gophers") == nil && strings.Contains(ref, "://") {
		path, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(ref), "#", "?"), "?")
		if slices.ContainsFunc(strings.Split(path, "/"), func(s string) bool { return isDots(weburl.Unescape(s)) }) {
			c.add("dot-segment", `a "." or ".." was removed from the selector; to keep it, write the slashes beside it as "%%2F"`)
		}
	}
	return c
}

type checker []Warning

func (c *checker) add(code, format string, args ...any) {
	*c = append(*c, Warning{code, fmt.Sprintf(format, args...)})
}

// obsolete reports an old form, with the spelling that the view builds.
func (c *checker) obsolete(form string, modern View) {
	if u, err := modern.URL(); err == nil {
		c.add("obsolete-form", "%s is obsolete; today's spelling is %s", form, u.Redacted())
	}
}

func (c *checker) checkHost(host string) {
	number := host
	// The standard reads http://80/ as the address 0.0.0.80.
	if strings.HasPrefix(host, "0.0.") {
		if address, err := netip.ParseAddr(host); err == nil && address.Is4() {
			b := address.As4()
			number = strconv.Itoa(int(b[2])<<8 | int(b[3]))
		}
	}
	if number != "" && number[0]-'0' < 10 {
		if port, err := strconv.ParseUint(number, 10, 16); err == nil && port > 0 {
			c.add("host-looks-like-port", "the host %s looks like port %d, which needs a host and a colon before it", host, port)
		}
	}
	switch strings.ToLower(host) {
	case "anonymous", "guest", "root", "admin", "nobody", "user", "username":
		c.add("host-looks-like-user", `the host %s looks like a user name, which needs "@" and a host after it`, host)
	}
}

func (c *checker) checkSchemeName(u weburl.URL) {
	name := u.Scheme()
	port, _, _ := strings.Cut(u.Path(), "/")
	switch {
	case name == "z3950" || name == "z39.50":
		c.add("obsolete-form", "%s: never became a scheme; write z39.50r: to retrieve a record or z39.50s: to open a session", name)
	case len(name) == 1 && !u.HasHost() && (strings.HasPrefix(u.Path(), "/") || strings.HasPrefix(u.Path(), `\`)):
		c.add("missing-scheme", "the drive letter was read as the scheme; a file is written file:///%s:/...", strings.ToUpper(name))
	case (name == "localhost" || strings.Contains(name, ".")) && port != "" && strings.Trim(port, "0123456789") == "":
		c.add("missing-scheme", `%s was read as the scheme; put one such as "https://" before it`, name)
	}
}

func (c *checker) checkView(u weburl.URL, view View) {
	switch v := view.(type) {
	case nil, HTTP, Gemini, File, Mailto, Data, MessagePart, LDAP, WAIS, Z3950:
		return
	case FTP:
		if v.Literal != "" && v.Mode == FTPTenex {
			c.add("obsolete-form", `the suffix "!tenex" is obsolete, and has no spelling today`)
		} else if v.Literal != "" {
			c.obsolete(fmt.Sprintf("the suffix %q", v.Literal[len(v.File):]), v)
		}
	case Gopher:
		if v.TypeName() == "" {
			c.add("unknown-gopher-type", "%q is not a gopher item type; a path starts with one, such as 0 for text or 1 for a menu", []byte{v.Type})
		}
		if isOldSearch(weburl.Unescape(strings.TrimPrefix(u.Path(), "/")), weburl.Unescape(rawQuery(u))) {
			c.obsolete(`a search after "?"`, v)
		}
	case Finger:
		if u.Username() != "" {
			c.obsolete("finger://user@host", v)
		}
	case Prospero:
		if name, _, _ := strings.Cut(u.RequestTarget(), ";"); strings.Contains(name, "%00") {
			c.obsolete(`a version after "%00"`, v)
		}
		c.checkLine(v.Name + v.Version)
		return
	case Terminal:
		if escapedTarget(u) != "" {
			c.add("ignored-path", "%s names a session, so its path is ignored", v.Scheme)
		}
	}
	c.checkLine(weburl.Unescape(u.WithoutFragment().String()))
}

func (c *checker) checkLine(request string) {
	if strings.ContainsAny(request, "\r\n\x00") {
		c.add("control-character", "the request would hold a line break or NUL, so it cannot be sent")
	}
}

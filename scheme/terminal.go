package scheme

import (
	"cmp"
	"fmt"

	"github.com/wend/wend/weburl"
)

// Terminal is a telnet (RFC 4248), tn3270 (RFC 6270) or rlogin URL. It names a
// session, not a document.
type Terminal struct {
	Scheme         string // in building, empty means telnet
	User, Password string // for telnet and tn3270, only advice to the person
	Host           string
	Port           int
}

// ReadTerminal reads a telnet, tn3270 or rlogin URL, and ignores any path.
func ReadTerminal(u weburl.URL) (Terminal, error) {
	s, err := readServer(u, "telnet", "tn3270", "rlogin")
	if err != nil {
		return Terminal{}, err
	}
	return Terminal{u.Scheme(), s.user, s.password, s.host, s.port}, nil
}

// URL builds the URL.
func (v Terminal) URL() (weburl.URL, error) {
	switch name := cmp.Or(v.Scheme, "telnet"); name {
	case "telnet", "tn3270", "rlogin":
		return server{v.User, v.Password, v.Host, v.Port}.url(name, "")
	}
	return weburl.URL{}, fmt.Errorf("the scheme is %q, not telnet, tn3270 or rlogin", v.Scheme)
}

func normalizeTerminal(s urlParts) urlParts {
	if s.path == "/" {
		s.path = ""
	}
	return s
}

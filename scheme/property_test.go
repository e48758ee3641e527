package scheme

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/urltest"
	"github.com/wend/wend/weburl"
)

// meaning returns a view without the differences that name no other resource.
func meaning(view View) View {
	decodeUnreserved := func(s string) string { return normalEscapes(s, isUnreserved) }
	switch v := view.(type) {
	case HTTP:
		v.Path, v.Query = decodeUnreserved(v.Path), decodeUnreserved(v.Query)
		return v
	case Gemini:
		v.Path = decodeUnreserved(v.Path)
		return v
	case LDAP:
		if v.Scope == "base" {
			v.Scope = ""
		}
		if strings.EqualFold(v.Filter, "(objectClass=*)") {
			v.Filter = ""
		}
		return v
	case Mailto:
		v.To = slices.Clone(v.To)
		for i, address := range v.To {
			at := strings.LastIndexByte(address, '@') + 1
			v.To[i] = address[:at] + weburl.Unescape(normalMailDomain(weburl.Escape(address[at:])))
		}
		return v
	}
	return view
}

// checkURL asserts all that holds for any URL, and reports whether it has a view.
func checkURL(t *testing.T, text string) bool {
	t.Helper()
	u, err := weburl.Parse(text)
	if err != nil {
		return false
	}
	Check(u)
	CheckSpelling(weburl.URL{}, text)
	normal := Normalize(u)
	if again := Normalize(normal); again != normal {
		t.Fatalf("%q normalizes to %q, and then to %q", u, normal, again)
	}
	if slow := normalizeParts(u); slow != normal {
		t.Fatalf("%q normalizes to %q by the fast path, and to %q without it", u, normal, slow)
	}
	view, err := Read(u)
	if err != nil || view == nil {
		return false
	}
	if got, err := Read(normal); !reflect.DeepEqual(meaning(got), meaning(view)) {
		t.Fatalf("%q means %#v, but its normal form %q means %#v, %v", u, view, normal, got, err)
	}
	if v, ok := view.(FTP); ok && v.Mode != FTPTenex {
		v.Literal = "" // it is built with ";type="
		view = v
	}
	return checkBuild(t, view)
}

// checkBuild asserts that a view reads back from the URL that it builds, if any.
func checkBuild(t *testing.T, view View) bool {
	t.Helper()
	u, err := view.URL()
	if err != nil {
		return false
	}
	if got, err := Read(u); !reflect.DeepEqual(got, view) {
		t.Fatalf("%#v builds %q, which reads as %#v, %v", view, u, got, err)
	}
	return true
}

func TestURLProperties(t *testing.T) {
	g := urltest.New()
	for _, name := range urltest.Schemes() {
		t.Run(name, func(t *testing.T) {
			views := 0
			for range 2000 {
				if checkURL(t, g.URL(name)) {
					views++
				}
			}
			if lookup(name).view != nil && views < 10 {
				t.Errorf("only %d URLs could be read and built", views)
			}
		})
	}
}

// Whatever bytes a field holds, building either keeps them or fails.
func TestBuildThenRead(t *testing.T) {
	g := urltest.New()
	text := func() string { return g.Text() }
	flip := func() bool { return g.IntN(2) == 0 }
	maybe := func() string { return g.OneOf("", text()) }
	host := func() string { return g.OneOf("example.org", "[::1]", "192.0.2.1", "xn--bcher-kva.example") }
	port := func() int { return []int{21, 70, 80, 443, 65535}[g.IntN(5)] }
	list := func() (items []string) {
		for range g.IntN(3) {
			items = append(items, text())
		}
		return items
	}
	for name, view := range map[string]func() View{
		"http": func() View {
			return HTTP{flip(), maybe(), maybe(), host(), port(), "/a" + weburl.Escape(text()), escape(text(), ""), true}
		},
		"gemini": func() View { return Gemini{host(), port(), "/a" + weburl.Escape(text()), maybe()} },
		"file":   func() View { return File{g.OneOf("", "server"), "/" + text()} },
		"ftp": func() View {
			return FTP{flip(), maybe(), maybe(), host(), port(), list(), text(), FTPMode(g.OneOf("", "text", "binary", "directory")), ""}
		},
		"gopher": func() View { return Gopher{flip(), host(), port(), (text() + "1")[0] | 1, text(), maybe(), maybe()} },
		"mailto": func() View {
			return Mailto{[]string{text() + "@example.org"}, map[string]string{lowerASCII(text()): text()}, maybe()}
		},
		"group":    func() View { return News{flip(), maybe(), maybe(), host(), port(), text(), g.Int64N(3), ""} },
		"article":  func() View { return News{MessageID: text() + "@" + text()} },
		"terminal": func() View { return Terminal{g.OneOf("telnet", "tn3270", "rlogin"), maybe(), maybe(), host(), port()} },
		"finger":   func() View { return Finger{host(), port(), text(), flip()} },
		"whois":    func() View { return Whois{host(), port(), text()} },
		"wais":     func() View { return WAIS{host(), port(), text(), maybe(), maybe(), maybe()} },
		"prospero": func() View { return Prospero{host(), port(), text(), maybe(), []Field{{text(), text()}}} },
		"z39.50":   func() View { return Z3950{flip(), host(), port(), list(), maybe(), maybe(), list()} },
		"ldap":     func() View { return LDAP{host(), port(), text(), list(), g.OneOf("", "base", "sub"), maybe(), list()} },
		"mid":      func() View { return MessagePart{maybe(), maybe()} },
		"data": func() View {
			return Data{"text/html", []Field{{g.OneOf("charset", lowerASCII(text())), text()}}, flip(), []byte(text())}
		},
	} {
		t.Run(name, func(t *testing.T) {
			g = urltest.New()
			built := 0
			for range 1500 {
				if checkBuild(t, view()) {
					built++
				}
			}
			if built < 150 {
				t.Errorf("only %d views could be built", built)
			}
		})
	}
}

func FuzzURL(f *testing.F) {
	g := urltest.New()
	for _, name := range urltest.Schemes() {
		f.Add(g.URL(name))
	}
	f.Fuzz(func(t *testing.T, text string) { checkURL(t, text) })
}

func FuzzFromGopherItem(f *testing.F) {
	for _, selector := range []string{"/a b?c", "URL:http://example.org/", "ftp:example.org@/pub/", "GET /a", "guest"} {
		f.Add(byte('h'), selector, "example.org", 70)
		f.Add(byte('8'), selector, "::1", 0)
	}
	f.Fuzz(func(t *testing.T, typ byte, selector, host string, port int) {
		u, err := FromGopherItem(typ, selector, host, port)
		if again, _ := weburl.Parse(u.String()); err == nil && (again != u || u.IsZero()) {
			t.Fatalf("%c%q on %q, port %d, gives %#v", typ, selector, host, port, u)
		}
	})
}

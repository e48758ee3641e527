package scheme

import (
	"strings"
	"testing"

	"github.com/wend/wend/weburl"
)

func TestNormalize(t *testing.T) {
	for input, want := range map[string]string{
		"http://example.org/%7e%2f%c3%a9?%41=%2b#%7e":  "http://example.org/~%2F%C3%A9?A=%2B#%7e",
		"http://example.org/%21!%2a*?":                 "http://example.org/%21!%2A*?",
		"http://example.org/%%34%31":                   "http://example.org/%%341",
		"file:///c%3a/a%2Bb%2f":                        "file:///c:/a+b%2F",
		"ftps://EXAMPLE.org:990/a;TYPE=I":              "ftps://example.org/a;type=i",
		"ftp://example.org/a!text":                     "ftp://example.org/a!text",
		"gopher://Bücher.example:70/1":                 "gopher://xn--bcher-kva.example/",
		"gopher://example.org/7find?a b":               "gopher://example.org/7find%09a%20b",
		"gopher://example.org/0a%2F..%2Fb?":            "gopher://example.org/0a%2F..%2Fb%3F",
		"gemini://example.org:1965":                    "gemini://example.org/",
		"mailto:A b@EXAMPLE.org?Subject=Hi":            "mailto:A%20b@example.org?subject=Hi",
		"news://example.org:119":                       "news://example.org/*",
		"telnet://ann@example.org:23/":                 "telnet://ann@example.org",
		"finger://ann@example.org":                     "finger://example.org/ann",
		"whois://example.org/a%2Fb":                    "whois://example.org/a/b",
		"prospero://example.org/a%003":                 "prospero://example.org/a;OBJECT-VERSION=3",
		"ldap://example.org/o=A??BASE?(objectclass=*)": "ldap://example.org/o=A",
		"data:text/%70lain,%61 b":                      "data:text/%70lain,a%20b",
		"unknown://HOST:70/%7e":                        "unknown://HOST:70/~",
	} {
		if got := Normalize(weburl.MustParse(input)).String(); got != want {
			t.Errorf("Normalize(%q) = %q, want %q", input, got, want)
		}
	}
}

func TestNormalURLsCostNothing(t *testing.T) {
	for _, input := range []string{
		"https://example.org/a.html?b#c", "http://example.org/a%20b%2F", "file:///srv/a%20b.html", "file:///C:/a",
	} {
		u := weburl.MustParse(input)
		if got := testing.AllocsPerRun(100, func() { Normalize(u) }); got != 0 {
			t.Errorf("Normalize(%q) allocates %v times", input, got)
		}
	}
}

func TestWarningCodes(t *testing.T) {
	for input, want := range map[string]string{
		"https://example.org/a%20b":      "",
		"ftp://anonymous@example.org/":   "",
		"http://0.0.0.0:8080/":           "",
		"tel:911":                        "",
		"gopher://example.org/0a%2F..":   "",
		"gopher://example.org/0what?":    "",
		"ftp://example.org/a%21text":     "",
		"telnet://example.org/":          "",
		"mailto:a@b.example?body=%0D%0A": "",
		"http://ann:secret@example.org/": "password",
		"http://ann@example.org/":        "invalid-credentials",
		"scheme://80/":                   "host-looks-like-port",
		"http://80/":                     "host-looks-like-port",
		"http://8080/":                   "IPv4-out-of-range-part host-looks-like-port",
		"ftp://anonymous/":               "host-looks-like-user",
		"gopher:///1/x":                  "missing-host",
		"nntp:comp.lang.c":               "missing-host",
		"localhost:8080/a":               "missing-scheme",
		"C:/a":                           "missing-scheme",
		"http://example.org/%20%":        "bad-escape",
		"http://example.org/a b":         "invalid-URL-unit",
		"finger://example.org/a%0D%0Ab":  "control-character",
		"gopher://example.org/0%0A":      "control-character",
		"wais://example.org/a":           "",
		"telnet://example.org/a":         "ignored-path",
		"gopher://example.org/about":     "unknown-gopher-type",
		"gopher://example.org/0a/../1b":  "dot-segment",
		"ftp://example.org/a!tenex":      "obsolete-form",
		"z3950://example.org/books":      "obsolete-form",
		"mailto:ann":                     "malformed",
		"data:;base64,a":                 "malformed",
	} {
		var codes []string
		for _, w := range append(CheckSpelling(weburl.URL{}, input), Check(weburl.MustParse(input))...) {
			codes = append(codes, w.Code)
		}
		if got := strings.Join(codes, " "); got != want {
			t.Errorf("%s: got %q, want %q", input, got, want)
		}
	}
}

func TestObsoleteFormsGiveTodaysSpelling(t *testing.T) {
	for input, want := range map[string]string{
		"ftp://ann:secret@example.org/a!bin": "ftp://ann:xxxxx@example.org/a;type=i",
		"gopher://example.org/7find?a":       "gopher://example.org/7find%09a",
		"finger://ann@example.org":           "finger://example.org/ann",
		"prospero://example.org/a%003":       "prospero://example.org/a;OBJECT-VERSION=3",
	} {
		warnings := Check(weburl.MustParse(input))
		if n := len(warnings); n == 0 || warnings[n-1].Code != "obsolete-form" || !strings.HasSuffix(warnings[n-1].Message, " "+want) {
			t.Errorf("%s: got %v, want %s", input, warnings, want)
		}
	}
}

func TestFromGopherItem(t *testing.T) {
	for _, c := range []struct {
		typ      byte
		selector string
		port     int
		want     string
	}{
		{'1', "", 70, "gopher://example.org/"},
		{'0', "/a b/../c?#%", 7070, "gopher://example.org:7070/0/a%20b%2F..%2Fc%3F%23%25"},
		{'8', "guest", 23, "telnet://guest@example.org"},
		{'T', "", 0, "tn3270://example.org"},
		{'1', "ftp:ftp.example.org@/pub/info/", 70, "ftp://ftp.example.org/pub/info/"},
		{'h', "URL:https://example.com/", 70, "https://example.com/"},
		{'h', "GET /a?b", 80, "http://example.org/a?b"},
		{'i', "", 70, ""},
	} {
		u, err := FromGopherItem(c.typ, c.selector, "example.org", c.port)
		if u.String() != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%c%s: got %q, %v, want %q", c.typ, c.selector, u, err, c.want)
		}
	}
}

func BenchmarkResolveAndNormalize(b *testing.B) {
	page := weburl.MustParse("https://example.org/api/java.base/java/util/Map.html")
	refs := []string{"../../java/lang/Object.html#equals(java.lang.Object)", "#get", "List.html", "/search?q=a%20b"}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		u, _ := page.Resolve(refs[i%len(refs)])
		Normalize(u)
	}
}

// Work that grew with the square of the length would take minutes on these.
func TestLongURLs(t *testing.T) {
	for front, piece := range map[string]string{
		"mailto:?": "a=b&body=c&", "mailto:": "a@b,", "ftp://example.org/": "a/", "prospero://example.org/a": ";b=c",
	} {
		if !checkURL(t, front+strings.Repeat(piece, 256<<10/len(piece))) {
			t.Errorf("%s%s... cannot be read and built", front, piece)
		}
	}
}

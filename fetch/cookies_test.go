package fetch

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

// header returns the Cookie field for u, when the user gives none.
func (j *cookieJar) header(u weburl.URL) string {
	return new(httpRequest).reconcileCookies(j.matching(u, time.Now()))
}

func TestCookieRules(t *testing.T) {
	const www = "https://www.example.co.uk"
	for _, tt := range []struct{ from, set, to, want string }{
		{www, `a={"x": 1, "é"}`, www, `a={"x": 1, "é"}`},
		{www, "nameless", www, "nameless"},
		{www, "a=1\na=2\nb=3", www, "a=2; b=3"},
		{www, "a=1\nb=2; Path=/docs", www + "/docs/x", "b=2; a=1"},
		{www, "a=1; Path=/docs", www + "/docsx", ""},
		{www + "/docs/page", "a=1", www + "/docs", "a=1"},
		{www + "/docs/page", "a=1", www, ""},
		{www, "a=1", "https://sub.www.example.co.uk", ""},
		{www, "a=1; Domain=.Example.co.uk", "http://cdn.example.co.uk:8080", "a=1"},
		{www, "a=1; Domain=co.uk", www, ""},
		{www, "a=1; Domain=cdn.example.co.uk", "https://cdn.example.co.uk", ""},
		{"http://10.0.0.1", "a=1; Domain=0.1", "http://10.0.0.1", ""},
		{"http://[::1]", "a=1", "http://[::1]", "a=1"},
		{www, "a=1; Secure", "http://www.example.co.uk", ""},
		{"http://www.example.co.uk", "a=1; Secure", www, ""},
		{"http://localhost", "a=1; Secure", "http://localhost", "a=1"},
		{www, "a=1\na=; Max-Age=0", www, ""},
		{www, "a=1\na=; Expires=Thu, 01 Jan 1970 00:00:00 GMT", www, ""},
		{www, "a=1\na=; expires=Thursday, 01-Jan-70 00:00:01 GMT", www, ""},
		{www, "a=1; Max-Age=99999999999999; Expires=Thu, 01 Jan 1970 00:00:00 GMT", www, "a=1"},
		{www, "a=1; Path = /other", www, ""},
		{www, "a=1; Path=/other; path=", www, "a=1"},
		{www, "a=1;\tDomain = example.co.uk ", "https://cdn.example.co.uk", "a=1"},
		{www, "a=1; secure = no", "http://www.example.co.uk", ""},
		{www, "a=1; Max-Age = 00", www, ""},
		{www, "a=1; Max-Age=-99999999999999999999", www, ""},
		{www, "a=1; Max-Age=soon; Expires = 1 Jan 2020 0:0:0", www, ""},
		{www, "a=1; Expires=yesterday", www, "a=1"},
		{www, "=value", www, "value"},
		{www, "a=\x00\nb=" + strings.Repeat("x", maxCookieBytes), www, ""},
	} {
		var jar cookieJar
		jar.store(weburl.MustParse(tt.from), strings.Split(tt.set, "\n"), nil, time.Now())
		if got := jar.header(weburl.MustParse(tt.to)); got != tt.want {
			t.Errorf("%.70q from %s: %s gets %q, want %q", tt.set, tt.from, tt.to, got, tt.want)
		}
	}
}

func TestCookieDates(t *testing.T) {
	for text, want := range map[string]string{
		"Thu, 01-Jan-70 00:00:01 GMT":         "1970-01-01 00:00:01",
		"Thursday, 01-Jan-1970 00:00:00 GMT":  "1970-01-01 00:00:00",
		"Wed, 1 Jan 69 1:2:3":                 "2069-01-01 01:02:03",
		"Sun Nov  6 08:49:37 1994":            "1994-11-06 08:49:37",
		`"2020 SEPTEMBER 3rd 10:00:00 +0200"`: "2020-09-03 10:00:00",
		"31 Feb 2020 00:00:00":                "",
		"1 Jan 1600 00:00:00":                 "",
		"1 Jan 2020 00:60:00":                 "",
		"1 Jan 2020":                          "",
		"0":                                   "",
	} {
		if date, ok := parseCookieDate(text); ok != (want != "") || ok && date.Format(time.DateTime) != want {
			t.Errorf("%s: %v, %v; want %q", text, date, ok, want)
		}
	}
}

func TestCookieJarIsBounded(t *testing.T) {
	var jar cookieJar
	var lines []string
	for i := range 2 * maxSiteCookies {
		lines = append(lines, fmt.Sprintf("c%d=%s", i, strings.Repeat("x", 4000)))
	}
	for site := range 20 {
		u := weburl.MustParse(fmt.Sprintf("http://site%d.test", site))
		jar.store(u, lines, nil, time.Now())
		if got := strings.Count(jar.header(u), "="); got != maxSiteCookies || jar.bytes > maxJarBytes {
			t.Fatalf("%d cookies for the site, %d bytes in all", got, jar.bytes)
		}
	}
}

func TestCookieFromARedirect(t *testing.T) {
	s := serveRaw(t, testservers.Send("HTTP/1.1 302 Found\r\nLocation: /\r\nSet-Cookie: id=\"a b\"\r\nContent-Length: 0\r\n\r\n"), testservers.Send(okReply))
	wantBody(t, closing(t, &Client{Header: func(weburl.URL) http.Header { return http.Header{"Cookie": {"mine=1"}} }}), s.url, "ok")
	if got := s.request(1); !strings.HasSuffix(got, "zstd\r\nCookie: mine=1; id=\"a b\"\r\n\r\n") {
		t.Errorf("sent %q", got)
	}
}

func FuzzCookie(f *testing.F) {
	f.Add("a=1; Domain=example.org; Path=/a; Max-Age=5; Secure")
	f.Add("=; Domain=org; Expires=Thu, 01 Jan 1970 00:00:00 GMT")
	from := weburl.MustParse("https://www.example.org/a/b")
	f.Fuzz(func(t *testing.T, line string) {
		var jar cookieJar
		jar.store(from, []string{line}, nil, time.Now())
		if back := jar.header(from); !httpguts.ValidHeaderFieldValue(back) {
			t.Errorf("%q cannot be sent", back)
		}
		if leaked := jar.header(weburl.MustParse("https://other.org/a/b")); leaked != "" {
			t.Errorf("another site gets %q", leaked)
		}
	})
}

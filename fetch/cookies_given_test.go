package fetch

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/wend/wend/weburl"
)

// exchangeCookies returns the Cookie fields that c sends with req, and has it
// store the answer's.
func exchangeCookies(t *testing.T, c *Client, req Request, set ...string) string {
	t.Helper()
	wire, err := c.newHTTPRequest(req, route{}, false)
	if err != nil {
		t.Fatal(err)
	}
	c.jar().store(req.URL, set, wire.userCookies, time.Now())
	var values []string
	for _, f := range wire.fields {
		if f.Name == "Cookie" {
			values = append(values, "["+f.Value+"]")
		}
	}
	return strings.Join(values, "")
}

func TestGivenCookies(t *testing.T) {
	c := &Client{Cookies: []*http.Cookie{
		nil,
		{Name: "host", Value: "old", Domain: "a.co.uk"},
		{Name: "host", Value: "1", Domain: "A.co.uk"},
		{Name: "wide", Value: "x y", Quoted: true, Domain: ".a.co.uk"},
		{Name: "safe", Domain: "a.co.uk", Path: "/p", Secure: true},
		{Name: "suffix", Domain: ".co.uk"},
		{Name: "nowhere"},
		{Name: "bad", Value: "\n", Domain: "b.co.uk"},
		{Name: "expired", Domain: "b.co.uk", Expires: time.Unix(1, 0)},
	}}
	for url, want := range map[string]string{
		"http://a.co.uk:81/p": `[host=1; wide="x y"]`,
		"https://a.co.uk/p/q": `[safe=; host=1; wide="x y"]`,
		"http://www.a.co.uk":  `[wide="x y"]`,
		"http://b.co.uk":      "",
		"http://aa.co.uk":     "",
	} {
		req := Request{URL: weburl.MustParse(url)}
		if got := exchangeCookies(t, c, req, "later=1; Path=/"); strings.ReplaceAll(got, "; later=1", "") != want {
			t.Errorf("%s gets %s, want %s", url, got, want)
		}
		clone := c.Clone()
		if got := exchangeCookies(t, clone, req); got != want || c.HasCookies(req.URL.Hostname()) != (want != "") {
			t.Errorf("from a clone, %s gets %s, want %s", url, got, want)
		}
		clone = c.Clone()
		clone.NoCookies = true
		if got := exchangeCookies(t, clone, req); got != "" || clone.HasCookies(req.URL.Hostname()) {
			t.Errorf("with NoCookies, %s gets %s", url, got)
		}
	}
}

func TestServersReplaceTheUsersCookies(t *testing.T) {
	header := "a=user;b=user"
	c := &Client{
		Header:  func(weburl.URL) http.Header { return http.Header{"Cookie": {header}} },
		Cookies: []*http.Cookie{{Name: "a", Value: "file", Domain: "a.test"}},
	}
	req := Request{URL: weburl.MustParse("http://a.test/")}
	for _, step := range []struct{ set, want string }{
		{"a=; Max-Age=0; Path=/elsewhere", "[a=user;b=user]"},
		{"a=server", "[b=user; a=server]"},
		{"a=; Max-Age=0", "[b=user]"},
		{"b=; Max-Age=0", ""},
		{"b=again", "[b=again]"},
	} {
		exchangeCookies(t, c, req, step.set)
		if got := exchangeCookies(t, c, req); got != step.want {
			t.Errorf("after %q: %s, want %s", step.set, got, step.want)
		}
	}
	header = "a=renewed"
	if got := exchangeCookies(t, c, req); got != "[a=renewed; b=again]" {
		t.Errorf("with a new value in the header: %s", got)
	}
	req.Header = &http.Header{"Cookie": {"b=own"}}
	if got := exchangeCookies(t, c, req); got != "[b=own; b=again]" {
		t.Errorf("with a request's own cookie: %s", got)
	}
}

func TestALoginIsNeverCrowdedOut(t *testing.T) {
	c := &Client{Cookies: []*http.Cookie{{Name: "sid", Value: "1", Domain: "site0.test"}}}
	home := Request{URL: weburl.MustParse("http://site0.test/")}
	exchangeCookies(t, c, home, "sid=2")
	var flood []string
	for i := range maxSiteCookies + 1 {
		flood = append(flood, fmt.Sprintf("c%d=%s", i, strings.Repeat("x", 4000)))
	}
	for site := range 100 {
		exchangeCookies(t, c, Request{URL: weburl.MustParse(fmt.Sprintf("http://site%d.test/", site))}, flood...)
	}
	if got := exchangeCookies(t, c, home); !strings.HasPrefix(got, "[sid=2") || c.jar().bytes > maxJarBytes {
		t.Errorf("sent %.20s, with %d bytes in the jar", got, c.jar().bytes)
	}
}

package crawl_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/weburl"
)

func guarded(user, password, html string) handler {
	return func(w http.ResponseWriter, r *http.Request) {
		if u, p, _ := r.BasicAuth(); u != user || p != password {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, html)
	}
}

func (s session) expectNotStored(secrets ...string) {
	s.Helper()
	file, err := os.ReadFile(s.path)
	if err != nil {
		s.Fatal(err)
	}
	for _, secret := range secrets {
		if bytes.Contains(file, []byte(secret)) {
			s.Errorf("the database holds %s", secret)
		}
	}
}

func TestPasswordsAreUsedButNeverStored(t *testing.T) {
	site := newSite(t, routes{"/a": guarded("me", "s3cret", ""), "/b": guarded("you", "h1dden", "")})
	host := strings.TrimPrefix(site.URL, "http://")
	other := "http://you:h1dden@" + host + "/b"
	site.set("/", guarded("me", "s3cret", linksTo(site.URL+"/a")+`<a href="`+other+`">`+other+`</a>`))
	s := newSession(t, site.URL)
	s.run(crawl.Config{}, "http://me:s3cret@"+host+"/")
	s.expect("/ ok", "/a ok", "http://you@"+host+"/b ok")
	s.expectNotStored("s3cret", "h1dden")
	if _, err := s.try(t.Context(), crawl.Config{}); !errors.Is(err, crawl.ErrCredentials) {
		t.Errorf("resuming without the password: %v", err)
	}
	s.run(crawl.Config{Client: &fetch.Client{Login: func(weburl.URL) (string, string, bool) { return "me", "s3cret", true }}})
}

func TestAPasswordGoesFromHTTPToHTTPSAndNeverBack(t *testing.T) {
	site := newSite(t, routes{"/": linksTo("http://a.test/plain", "https://a.test/secure"), "*": guarded("me", "s3cret", "")})
	secure := httptest.NewTLSServer(site)
	defer secure.Close()
	client := site.network(nil)
	client.TLS = &tls.Config{InsecureSkipVerify: true}
	dialPlain := client.Dial
	client.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if strings.HasSuffix(address, ":443") {
			return new(net.Dialer).DialContext(ctx, network, secure.Listener.Addr().String())
		}
		return dialPlain(ctx, network, address)
	}
	for name, plain := range map[string]string{"http": "ok", "https": "broken 401"} {
		s := newSession(t, "")
		s.run(crawl.Config{Client: client}, name+"://me:s3cret@a.test/")
		s.expect(name+"://a.test/ ok", "https://a.test/secure ok", "http://a.test/plain "+plain)
	}
}

func TestALinkCannotReplaceTheUsersLogin(t *testing.T) {
	site := newSite(t, routes{"/": linksTo("//:other@a.test/a", "/b", "//me:other@a.test/c"), "*": guarded("me", "s3cret", "")})
	client := site.network(nil)
	client.Login = func(weburl.URL) (string, string, bool) { return "me", "s3cret", true }
	s := newSession(t, "http://a.test")
	s.run(crawl.Config{Client: client}, "/")
	s.expect("/ ok", "/a ok", "/b ok", "http://me@a.test/c ok")
}

func TestPasswordsOfRemapsAndDocuments(t *testing.T) {
	site := newSite(t, routes{"*": guarded("me", "s3cret", "")})
	start := weburl.MustParse("http://you:h1dden@a.test/draft.html")
	cfg := crawl.Config{
		Client: site.network(nil), CheckExternal: true,
		Documents: map[weburl.URL][]byte{start: []byte(linksTo("http://live.test/a"))},
		Remap:     []crawl.Remap{{From: weburl.MustParse("http://live.test/"), To: weburl.MustParse("http://me:s3cret@staging.test/")}},
	}
	s := newSession(t, "")
	s.run(cfg, start.String())
	s.expect("http://you@a.test/draft.html ok", "http://me@staging.test/a ok")
	s.expectNotStored("s3cret", "h1dden")
	if _, err := s.try(t.Context(), crawl.Config{Client: cfg.Client}); !errors.Is(err, crawl.ErrCredentials) {
		t.Errorf("resuming without the passwords: %v", err)
	}
}

func TestSafety(t *testing.T) {
	site := newSite(t, routes{"*": "", "/": linksTo(
		"//public.test/p", "//loop.test/p", "//lan.test/p", "//link.test/p", "file:///etc/passwd", "gopher://public.test:25/0x")})
	client := site.network(map[string]string{"loop.test": "127.0.0.1", "lan.test": "10.0.0.1", "link.test": "169.254.0.1"})
	for _, c := range []struct {
		start           string
		allow           bool
		loop, lan, link string
	}{
		{"http://public.test/", false, "blocked --allow-private", "blocked", "blocked"},
		{"http://loop.test/", false, "ok", "blocked", "blocked"},
		{"http://lan.test/", false, "blocked", "ok", "blocked"},
		{"http://public.test/", true, "ok", "ok", "ok"},
	} {
		s := newSession(t, "")
		s.run(crawl.Config{Client: client, Scope: crawl.ScopeAll, AllowPrivate: c.allow}, c.start)
		s.expect(c.start+" ok", "http://public.test/p ok", "http://loop.test/p "+c.loop, "http://lan.test/p "+c.lan,
			"http://link.test/p "+c.link, "file:///etc/passwd blocked local file", "gopher://public.test:25/0x blocked port 25")
	}
}

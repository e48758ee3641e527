package fetch

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

func redirectReply(location string) testservers.Act {
	return testservers.Send("HTTP/1.1 302 Found\r\nContent-Length: 0\r\nLocation: " + location + "\r\n\r\n")
}

func TestRedirectKeepsTheFragment(t *testing.T) {
	for location, want := range map[string]string{"/b": "/b#mine", "/b#theirs": "/b#theirs"} {
		s := serveRaw(t, redirectReply(location), testservers.Send(okReply))
		if resp, _ := mustRead(t, closing(t, new(Client)), requestFor(s.url+"/a#mine")); resp.URL.String() != s.url+want {
			t.Errorf("%s leads to %s, want %s", location, resp.URL, want)
		}
	}
}

func TestRedirectKeepsALoginForItsOriginOnly(t *testing.T) {
	other := serveRaw(t, testservers.Send(okReply))
	home := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case password != "s3cret":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/":
			http.Redirect(w, r, "http://"+r.Host+"/absolute", http.StatusFound)
		default:
			http.Redirect(w, r, other.url, http.StatusFound)
		}
	}))
	defer home.Close()
	wantBody(t, closing(t, new(Client)), strings.Replace(home.URL, "//", "//ann:s3cret@", 1), "ok")
	if got := other.request(0); strings.Contains(got, "Authorization") {
		t.Errorf("another origin got %q", got)
	}
}

func TestRedirectsEnd(t *testing.T) {
	c := closing(t, new(Client))
	wantReason(t, drain(t.Context(), c, serveRaw(t, redirectReply("/")).url), ErrProtocol, "redirect loop")
	wantReason(t, drain(t.Context(), c, serveRaw(t, redirectReply("deeper/")).url), ErrProtocol, "more than 20 redirects")
	wantReason(t, drain(t.Context(), c, serveRaw(t, redirectReply("file:///")).url), ErrForbiddenAddress, "refused a redirect to a file: URL")
}

func TestWhereARedirectMayLead(t *testing.T) {
	from := weburl.MustParse("gemini://example.org:1000/")
	for to, allowed := range map[string]bool{
		"https://example.org:25/": true, "ftp://example.org/": true, "gopher://example.org:7070/": true,
		"gemini://example.org:1000/b": true, "ftps://example.org:21/": true,
		"gopher://example.org:25/": false, "gopher://example.org:6379/": false, "gemini://other.org:1000/": false,
		"file:///etc/passwd": false, "data:,x": false, "mailto:a@example.org": false, "cid:a@b": false,
		"telnet://example.org/": false, "rlogin://example.org/": false, "tn3270://example.org/": false,
	} {
		if err := checkRedirect(from, weburl.MustParse(to)); (err == nil) != allowed || err != nil && !errors.Is(err, ErrForbiddenAddress) {
			t.Errorf("%s: %v", to, err)
		}
	}
}

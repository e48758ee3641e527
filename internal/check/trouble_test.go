package check

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/weburl"
)

func serveHTML(t *testing.T, serve http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		serve(w, r)
	}))
	t.Cleanup(server.Close)
	return server
}

// brokenIn checks a site, and returns the result and its broken URLs.
func brokenIn(t *testing.T, start, database string) (result *Result, broken []string) {
	t.Helper()
	job := Job{
		Inputs: []weburl.URL{weburl.MustParse(start)}, Dir: t.TempDir(), Database: database,
		Config: crawl.Config{CheckExternal: true, IgnoreRobots: true, PerHost: 1, Retries: new(0)},
	}
	result, _, err := job.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range result.Problems {
		if p.Verdict == Broken {
			broken = append(broken, p.URL)
		}
	}
	return result, broken
}

func TestASiteWithItsLoginInTheURLPasses(t *testing.T) {
	site := serveHTML(t, func(w http.ResponseWriter, r *http.Request) {
		if _, _, given := r.BasicAuth(); !given {
			w.Header().Set("WWW-Authenticate", `Basic realm="site"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `<a href="/">home</a>`)
	})
	if result, _ := brokenIn(t, strings.Replace(site.URL, "//", "//me:pw@", 1), ""); result.Failed(true) {
		t.Errorf("the check failed: %+v", result.Problems)
	}
}

func TestTheLinksBeforeAPageBrokeOffAreChecked(t *testing.T) {
	site := serveHTML(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			fmt.Fprint(w, `<a href="/cut">cut</a>`)
		case "/cut":
			w.Header().Set("Content-Length", "999")
			fmt.Fprint(w, `<a href="/gone">early</a>`)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	})
	if _, broken := brokenIn(t, site.URL, ""); !slices.Contains(broken, site.URL+"/cut") || !slices.Contains(broken, site.URL+"/gone") {
		t.Errorf("got %v, want the page and its early link", broken)
	}
}

func TestAHostThatDiesInTheFirstCheckDoesNotFreezeTheNext(t *testing.T) {
	var other *httptest.Server
	other = serveHTML(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Connection", "close")
		other.Listener.Close()
	})
	var gone atomic.Bool
	site := serveHTML(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			fmt.Fprintf(w, `<a href="/a">a</a><a href="%s/1">1</a><a href="%[1]s/2">2</a>`, other.URL)
		} else if gone.Load() {
			w.WriteHeader(http.StatusNotFound)
		}
	})
	database := filepath.Join(t.TempDir(), "site.db")
	if result, _ := brokenIn(t, site.URL, database); result.Summary.Pending == 0 {
		t.Fatal("the host's death left nothing pending")
	}
	gone.Store(true)
	if _, broken := brokenIn(t, site.URL, database); !slices.Contains(broken, site.URL+"/a") {
		t.Errorf("got %v, want the site's new 404", broken)
	}
}

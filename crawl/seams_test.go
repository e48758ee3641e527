package crawl_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/weburl"
)

// bodies gathers what OnBody is given, by path.
type bodies struct {
	mu     sync.Mutex
	byPath map[string]string
}

func (b *bodies) keep(r *fetch.Response) error {
	content, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byPath == nil {
		b.byPath = map[string]string{}
	}
	b.byPath[r.URL.Path()] = string(content)
	return nil
}

func TestFollowNarrowsTheScopeUntilItWidens(t *testing.T) {
	site := newSite(t, routes{"/": linksTo("/a", "/b", "http://other.test/"), "/a": "a", "/b": linksTo("/c"), "/c": "c"})
	s := newSession(t, site.URL)
	s.run(crawl.Config{Follow: func(u weburl.URL) bool {
		if u.Hostname() == "other.test" {
			t.Error("Follow was asked about a URL outside the scope")
		}
		return u.Path() != "/b"
	}}, "/")
	s.expect("/ ok", "/a ok", "/b skipped not followed", "http://other.test/ skipped out of scope")
	s.run(crawl.Config{Follow: func(weburl.URL) bool { return true }}, "/")
	s.expectSome("/b ok", "/c ok")
}

func TestWantedBodiesCostOneRequest(t *testing.T) {
	front := linksTo("/a.png", "/b.zip", "/c.pdf", "/d")
	site := newSite(t, routes{
		"/": front, "/a.png": typed("image/png", "A"), "/b.zip": typed("application/zip", "B"),
		"/c.pdf": typed("application/pdf", "C"), "/d": typed("image/gif", "D"),
	})
	var got bodies
	s := newSession(t, site.URL)
	s.run(crawl.Config{OnBody: got.keep, Download: func(u weburl.URL, mediaType string) bool {
		return strings.HasPrefix(mediaType, "image/") || strings.HasSuffix(u.Path(), ".pdf")
	}}, "/")
	same(t, "bodies", got.byPath, map[string]string{"/": front, "/a.png": "A", "/c.pdf": "C", "/d": "D"})
	same(t, "requests", sorted(site.drain()), []string{"/", "/a.png", "/c.pdf", "/d", "/robots.txt", "HEAD /b.zip"})
}

func TestBodiesStreamPastMaxBody(t *testing.T) {
	large := strings.Repeat("0123456789abcdef", 1<<16)
	site := newSite(t, routes{"/": linksTo("/file.bin", "/page"), "/file.bin": typed("application/octet-stream", large), "/page": large})
	var got bodies
	s := newSession(t, site.URL)
	s.run(crawl.Config{MaxBody: 1000, OnBody: got.keep, Download: func(weburl.URL, string) bool { return true }}, "/")
	same(t, "whole", []bool{got.byPath["/file.bin"] == large, got.byPath["/page"] == large}, []bool{true, true})
	same(t, "size", s.pages()["/file.bin"].Size, int64(len(large)))
	s.expect("/ ok", "/file.bin ok", "/page unverified larger than")
}

func TestATransferThatFailsInOnBodyIsThePagesFailure(t *testing.T) {
	site := newSite(t, routes{"/": linksTo("/cut.zip"), "/cut.zip": func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "100")
		typed("application/zip", "half")(w, r)
	}})
	s := newSession(t, site.URL)
	s.run(crawl.Config{Retries: new(0), OnBody: new(bodies).keep, Download: func(weburl.URL, string) bool { return true }}, "/")
	s.expect("/ ok", "/cut.zip broken cut short")
}

type fetcherFunc func(fetch.Request) (*fetch.Response, error)

func (f fetcherFunc) Send(_ context.Context, req fetch.Request) (*fetch.Response, error) {
	return f(req)
}

func TestAFetcherAnswersInPlaceOfTheNetwork(t *testing.T) {
	client := &fetch.Client{
		LookupHost: func(context.Context, string) ([]netip.Addr, error) {
			t.Error("a name was looked up")
			return nil, errors.ErrUnsupported
		},
	}
	s := newSession(t, "http://a.test")
	s.run(crawl.Config{Client: client, Retries: new(0), Fetcher: fetcherFunc(func(req fetch.Request) (*fetch.Response, error) {
		switch req.URL.Path() {
		case "/":
			return &fetch.Response{Status: fetch.OK, MediaType: "text/html", Body: io.NopCloser(strings.NewReader(linksTo("/gone", "/down")))}, nil
		case "/down":
			return nil, fetch.ErrUnreachable
		}
		return &fetch.Response{Status: fetch.NotFound, Code: 404}, nil
	})}, "/")
	s.expect("/ ok", "/gone broken 404", "/down broken unreachable")
}

func TestACallbackThatFailsEndsTheRunAndTheCrawlResumes(t *testing.T) {
	errStop := errors.New("stop")
	for name, configure := range map[string]func(*crawl.Config, func() error){
		"OnBody's error": func(c *crawl.Config, fail func() error) { c.OnBody = func(*fetch.Response) error { return fail() } },
		"OnBody": func(c *crawl.Config, fail func() error) {
			c.OnBody = func(*fetch.Response) error { raise(fail); return nil }
		},
		"Follow": func(c *crawl.Config, fail func() error) { c.Follow = func(weburl.URL) bool { return raise(fail) } },
		"Download": func(c *crawl.Config, fail func() error) {
			c.Download = func(weburl.URL, string) bool { return raise(fail) }
		},
		"OnPage": func(c *crawl.Config, fail func() error) { c.OnPage = func(crawl.Page) { raise(fail) } },
		"Fetcher": func(c *crawl.Config, fail func() error) {
			client := new(fetch.Client)
			t.Cleanup(func() { client.Close() })
			c.Fetcher = fetcherFunc(func(req fetch.Request) (*fetch.Response, error) {
				raise(fail)
				return client.Send(t.Context(), req)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			site := newSite(t, routes{"/": linksTo("/a", "/b.png"), "/a": linksTo("/c", "/d.png"), "/c": linksTo("/e"), "/e": "e", "*": typed("image/png", "")})
			var cfg crawl.Config
			var calls atomic.Int32
			configure(&cfg, func() error {
				if calls.Add(1) == 2 {
					return errStop
				}
				return nil
			})
			s := newSession(t, site.URL)
			stats, err := s.try(t.Context(), cfg, "/")
			if !errors.Is(err, errStop) || stats.Stop != crawl.Interrupted {
				t.Fatalf("the run ended with %q and %v", stats.Stop, err)
			}
			s.run(cfg, "/")
			s.expect("/ ok", "/a ok", "/b.png ok", "/c ok", "/d.png ok", "/e ok")
		})
	}
}

// raise panics with fail's error, or returns true.
func raise(fail func() error) bool {
	if err := fail(); err != nil {
		panic(err)
	}
	return true
}

func TestLookups(t *testing.T) {
	site := newSite(t, routes{"/": linksTo("/b", "/~a", "/~a#x"), "/b": linksTo("/%7Ea"), "/~a": "<title>A</title>"})
	s := newSession(t, site.URL)
	s.run(crawl.Config{}, "/")
	db := s.snapshot()
	defer db.Close()
	if p, err := db.Page(t.Context(), site.URL+"/%7ea#top"); err != nil || p.Title != "A" {
		t.Errorf("got %+v and %v", p, err)
	}
	if _, err := db.Page(t.Context(), site.URL+"/none"); !errors.Is(err, crawl.ErrNotFound) {
		t.Errorf("an unknown page gives %v", err)
	}
	in, err := db.Inlinks(t.Context(), site.URL+"/~a")
	var got []string
	for _, l := range in {
		got = append(got, fmt.Sprint(strings.TrimPrefix(l.Source, site.URL), ":", l.Line, "#", l.Fragment))
	}
	same(t, "links in", fmt.Sprint(got, err), "[/:2# /:3#x /b:1#] <nil>")
}

func TestATemporaryDatabaseIsRemoved(t *testing.T) {
	db, err := crawl.OpenTemporary(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	stats, err := db.Run(t.Context(), crawl.Config{}, weburl.MustParse(newSite(t, routes{"/": "a"}).URL))
	same(t, "the run", fmt.Sprint(stats.Fetched, err, db.Close()), "1 <nil> <nil>")
	if _, err := os.Stat(filepath.Dir(db.Name())); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("its folder is still there: %v", err)
	}
}

package crawl_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/weburl"
)

func TestMain(m *testing.M) {
	if database := os.Getenv(childDatabase); database != "" {
		os.Exit(crawlAsChild(database))
	}
	goleak.VerifyTestMain(m)
}

// routes maps a request target to its HTML or its handler. "*" takes the rest.
type routes map[string]any

type handler = func(http.ResponseWriter, *http.Request)

type site struct {
	*httptest.Server
	mu       sync.Mutex
	routes   routes
	requests []string // "HEAD /a", or for GET the target alone
}

func newSite(t *testing.T, r routes) *site {
	s := &site{routes: r}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, strings.TrimPrefix(r.Method+" "+r.RequestURI, "GET "))
	route, ok := s.routes[r.RequestURI]
	if !ok && r.RequestURI != "/robots.txt" {
		route = s.routes["*"]
	}
	s.mu.Unlock()
	w.Header().Set("Content-Type", "text/html")
	switch route := route.(type) {
	case string:
		_, _ = io.WriteString(w, route)
	case handler:
		route(w, r)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func (s *site) set(target string, route any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes[target] = route
}

// drain returns the requests since the last call.
func (s *site) drain() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func linksTo(refs ...string) string {
	var html strings.Builder
	for _, ref := range refs {
		fmt.Fprintf(&html, "<a href=\"%s\">link</a>\n", ref)
	}
	return html.String()
}

func answer(code int, headers ...string) handler {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(code)
	}
}

func redirect(to string) handler { return answer(http.StatusFound, "Location", to) }

func typed(mediaType, body string) handler {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		_, _ = io.WriteString(w, body)
	}
}

// network returns a client for which the named hosts have the given addresses,
// and every address leads to the site. Nothing but loopback is connected to.
func (s *site) network(addresses map[string]string) *fetch.Client {
	return &fetch.Client{
		Proxy: func(weburl.URL) (weburl.URL, error) { return weburl.URL{}, nil },
		LookupHost: func(_ context.Context, host string) ([]netip.Addr, error) {
			if address, ok := addresses[host]; ok {
				return []netip.Addr{netip.MustParseAddr(address)}, nil
			}
			return []netip.Addr{netip.MustParseAddr("192.0.2.1")}, nil
		},
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, s.Listener.Addr().String())
		},
	}
}

// A session is a database, whose URLs are shown without a prefix.
type session struct {
	*testing.T
	path, prefix string
}

func newSession(t *testing.T, prefix string) session {
	return session{t, filepath.Join(t.TempDir(), "crawl.db"), prefix}
}

func (s session) try(ctx context.Context, cfg crawl.Config, starts ...string) (crawl.Stats, error) {
	var urls []weburl.URL
	for _, start := range starts {
		if strings.HasPrefix(start, "/") {
			start = s.prefix + start
		}
		urls = append(urls, weburl.MustParse(start))
	}
	db, err := crawl.Open(ctx, s.path)
	if err != nil {
		return crawl.Stats{}, err
	}
	defer db.Close()
	return db.Run(ctx, cfg, urls...)
}

func (s session) run(cfg crawl.Config, starts ...string) crawl.Stats {
	s.Helper()
	stats, err := s.try(s.Context(), cfg, starts...)
	if err != nil {
		s.Fatal(err)
	}
	return stats
}

func (s session) snapshot() *crawl.DB {
	s.Helper()
	db, err := crawl.OpenSnapshot(s.Context(), s.path)
	if err != nil {
		s.Fatal(err)
	}
	return db
}

func (s session) pages() map[string]crawl.Page {
	s.Helper()
	db := s.snapshot()
	defer db.Close()
	pages := map[string]crawl.Page{}
	for p, err := range db.Pages(s.Context()) {
		if err != nil {
			s.Fatal(err)
		}
		pages[strings.TrimPrefix(p.URL, s.prefix)] = p
	}
	return pages
}

func (s session) links(path string) []crawl.Link {
	s.Helper()
	db := s.snapshot()
	defer db.Close()
	found, err := db.Links(s.Context(), s.prefix+path)
	if err != nil {
		s.Fatal(err)
	}
	return found
}

// expect compares every page with a line of "URL state", and then any part of its reason.
func (s session) expect(lines ...string) {
	s.Helper()
	pages := s.pages()
	s.expectSome(lines...)
	for _, line := range lines {
		delete(pages, strings.Fields(line)[0])
	}
	for url, p := range pages {
		s.Errorf("unexpected page %s: %s %s", url, p.State, p.Reason)
	}
}

func (s session) expectSome(lines ...string) {
	s.Helper()
	pages := s.pages()
	for _, line := range lines {
		want := append(strings.SplitN(line, " ", 3), "")
		if p := pages[want[0]]; string(p.State) != want[1] || !strings.Contains(p.Reason, want[2]) {
			s.Errorf("got %s %q (%s), want %s", want[0], p.State, p.Reason, line)
		}
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if g, w := fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want); g != w {
		t.Errorf("%s:\n got %s\nwant %s", what, g, w)
	}
}

func sorted(s []string) []string { return slices.Sorted(slices.Values(s)) }

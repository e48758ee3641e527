package crawl_test

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/testkit/pgtest"
)

// troubles are answers that say nothing of a page's links.
var troubles = map[string]any{
	"400":      answer(http.StatusBadRequest),
	"401":      answer(http.StatusUnauthorized),
	"403":      answer(http.StatusForbidden),
	"407":      answer(http.StatusProxyAuthRequired),
	"429":      answer(http.StatusTooManyRequests, "Retry-After", "3600"),
	"500":      answer(http.StatusInternalServerError),
	"502":      answer(http.StatusBadGateway),
	"503":      answer(http.StatusServiceUnavailable, "Retry-After", "3600"),
	"hang-up":  raw(func(net.Conn) {}),
	"not HTTP": raw(func(c net.Conn) { _, _ = io.WriteString(c, "SSH-2.0\r\n\r\n") }),
	"cut short": raw(func(c net.Conn) {
		_, _ = io.WriteString(c, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 999\r\n\r\n<p>Half")
	}),
	"too large": strings.Repeat("<p>Warning: no database", 500),
}

// standIns say nothing either, where a site gives them for all its pages.
var standIns = map[string]any{
	"a notice":           "<title>Back soon</title>We are moving furniture.",
	"an empty page":      "",
	"a redirect":         func(w http.ResponseWriter, r *http.Request) { redirect("/closed?from="+r.URL.Path)(w, r) },
	"404 for everything": answer(http.StatusNotFound),
}

func refreshing() crawl.Config {
	return crawl.Config{Refresh: true, Retries: new(0), MaxBody: 8 << 10}
}

// sections has a front page, three sections, and two pages in each.
func sections() routes {
	r := routes{"/": linksTo("/0", "/1", "/2")}
	for i := range 3 {
		r[fmt.Sprint("/", i)] = linksTo(fmt.Sprint("/", i, "-a"), fmt.Sprint("/", i, "-b"))
		r[fmt.Sprint("/", i, "-a")], r[fmt.Sprint("/", i, "-b")] = fmt.Sprint("page a of ", i), fmt.Sprint("page b of ", i)
	}
	return r
}

func (s *site) serve(r routes) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes = r
}

// described has every page and its links.
func (s session) described() map[string]string {
	all := map[string]string{}
	for path, p := range s.pages() {
		all[path] = fmt.Sprint(p.State, p.Code, p.Depth, p.Title, p.Size, p.Redirect, s.links(path))
	}
	return all
}

func (s session) expectKept(paths []string) {
	s.Helper()
	pages := s.pages()
	for _, path := range paths {
		if _, kept := pages[path]; !kept {
			s.Errorf("%s is lost", path)
		}
	}
}

func TestARefreshKeepsTheGraphWhileTheWholeSiteIsInTrouble(t *testing.T) {
	all := maps.Clone(troubles)
	maps.Copy(all, standIns)
	for name, trouble := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := newSite(t, sections())
			s := newSession(t, site.URL)
			s.run(refreshing(), "/")
			before := s.described()
			site.serve(routes{"*": trouble, "/closed": "Closed"})
			stats := s.run(refreshing(), "/")
			s.expectKept(slices.Collect(maps.Keys(before)))
			if stats.Kept < 4 {
				t.Errorf("%d pages are said to be kept, want the four with links at least", stats.Kept)
			}
			site.serve(sections())
			same(t, "kept in good health", s.run(refreshing(), "/").Kept, 0)
			same(t, "graph", s.described(), before)
		})
	}
}

func TestARefreshKeepsTheGraphBehindRobotsTxt(t *testing.T) {
	for name, robots := range map[string]any{"503": troubles["503"], "hang-up": troubles["hang-up"], "Disallow": "User-agent: *\nDisallow: /"} {
		t.Run(name, func(t *testing.T) {
			site := newSite(t, sections())
			s := newSession(t, site.URL)
			s.run(refreshing(), "/")
			site.set("/robots.txt", robots)
			s.run(refreshing(), "/")
			s.expectKept(slices.Collect(maps.Keys(sections())))
		})
	}
}

func TestARefreshDropsWhatNothingLinksToAnyMore(t *testing.T) {
	for name, change := range map[string]any{
		"no links": "page a of 1", "404": answer(http.StatusNotFound), "410": answer(http.StatusGone),
		"sent to the front": redirect("/"), "the front page in its place": sections()["/"],
	} {
		t.Run(name, func(t *testing.T) {
			site := newSite(t, sections())
			s := newSession(t, site.URL)
			s.run(refreshing(), "/")
			site.set("/0", change)
			same(t, "kept", s.run(refreshing(), "/").Kept, 0)
			same(t, "pages", slices.Sorted(maps.Keys(s.pages())), []string{"/", "/0", "/1", "/1-a", "/1-b", "/2", "/2-a", "/2-b"})
		})
	}
}

// randomSite links each page to a few others. Some of those are missing, and some redirect.
func randomSite(random *rand.Rand) routes {
	const size = 24
	r := routes{}
	anyPage := func() string { return fmt.Sprint("/p", random.IntN(size)) }
	for i := -1; i < size; i++ {
		path, kind := fmt.Sprint("/p", i), random.IntN(10)
		if i < 0 {
			path, kind = "/", 9
		}
		switch kind {
		case 0:
		case 1:
			r[path] = answer(http.StatusMovedPermanently, "Location", "/")
		default:
			var targets []string
			for range 1 + random.IntN(3) {
				targets = append(targets, anyPage())
			}
			r[path] = fmt.Sprintf("<title>%s</title>%s", path, linksTo(targets...))
		}
	}
	return r
}

func TestRefreshesUnderRandomFaultsLoseNothing(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			refreshUnderRandomFaults(t, seed, "")
		})
	}
}

func TestRefreshesUnderRandomFaultsLoseNothingInPostgreSQL(t *testing.T) {
	server := pgtest.Start(t)
	for seed := range uint64(4) {
		refreshUnderRandomFaults(t, 100+seed, server.NewCrawl())
	}
}

func refreshUnderRandomFaults(t *testing.T, seed uint64, database string) {
	random := rand.New(rand.NewPCG(seed, 14))
	healthy := randomSite(random)
	site := newSite(t, healthy)
	s := newSession(t, site.URL)
	s.path = cmp.Or(database, s.path)
	s.run(refreshing(), "/")
	live := slices.Collect(maps.Keys(s.pages()))

	kinds := slices.Sorted(maps.Keys(troubles))
	for range 2 {
		faulty, share := maps.Clone(healthy), random.Float64()
		for _, path := range append(slices.Sorted(maps.Keys(healthy)), "/robots.txt") {
			if random.Float64() < share*0.8 {
				faulty[path] = troubles[kinds[random.IntN(len(kinds))]]
			}
		}
		site.serve(faulty)
		s.run(refreshing(), "/")
		s.expectKept(live)
	}

	changed := randomSite(random)
	for _, now := range []routes{healthy, changed} {
		site.serve(now)
		s.run(refreshing(), "/")
		fresh := newSession(t, site.URL)
		fresh.run(refreshing(), "/")
		same(t, "the graph beside a fresh crawl's", s.described(), fresh.described())
	}
}

func TestAHostThatHasGoneForGoodFreezesNothing(t *testing.T) {
	for name, next := range map[string]crawl.Config{"refresh": refreshing(), "resume": {}} {
		t.Run(name, func(t *testing.T) {
			var served atomic.Int32
			var other *site
			other = newSite(t, routes{"*": func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Connection", "close")
				if served.Add(1) == 13 {
					other.Listener.Close()
				}
			}})
			refs := []string{"/a"}
			for i := range 10 {
				refs = append(refs, fmt.Sprint(other.URL, "/", i))
			}
			site := newSite(t, routes{"/": linksTo(refs...), "/a": "a"})
			s := newSession(t, site.URL)
			cfg := refreshing()
			cfg.CheckExternal, cfg.PerHost = true, 1
			s.run(cfg, "/")
			same(t, "as it dies", s.run(cfg, "/").Down, []string{other.Listener.Addr().String()})

			site.set("/a", nil)
			next.Retries, next.CheckExternal = new(0), true
			same(t, "on the next run", s.run(next, "/").Stop, crawl.Finished)
			s.expectSome(other.URL + "/9 broken refused")
			if next.Refresh {
				s.expectSome("/a broken 404")
			}
		})
	}
}

func TestARefreshBesideAnotherWorker(t *testing.T) {
	asked, answered := make(chan struct{}), make(chan struct{})
	slow := func(w http.ResponseWriter, _ *http.Request) {
		select {
		case asked <- struct{}{}:
			<-answered
		case <-time.After(100 * time.Millisecond):
		}
		w.WriteHeader(http.StatusNotFound)
	}
	site := newSite(t, routes{"/": "<title>first</title>", "/slow": slow})
	s := session{t, pgtest.Start(t).NewCrawl(), site.URL}
	besideWorker := func() crawl.Stats {
		done := make(chan error)
		go func() {
			_, err := s.try(t.Context(), crawl.Config{}, "/", "/slow")
			done <- err
		}()
		<-asked
		var once sync.Once
		stats := s.run(crawl.Config{Refresh: true, OnProgress: func(crawl.Progress) { once.Do(func() { answered <- struct{}{} }) }})
		same(t, "the other worker's error", <-done, nil)
		return stats
	}
	same(t, "joined the first crawl", besideWorker().JoinedFirstCrawl, true)
	site.set("/", "<title>second</title>")
	same(t, "joined a later run", besideWorker().JoinedFirstCrawl, false)
	same(t, "title", s.pages()["/"].Title, "second")
}

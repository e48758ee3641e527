package crawl_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wend/wend/crawl"
)

func manyLinks(format string, n int) string {
	refs := make([]string, n)
	for i := range refs {
		refs[i] = fmt.Sprintf(format, i)
	}
	return linksTo(refs...)
}

func TestRobots(t *testing.T) {
	site := newSite(t, routes{
		"/robots.txt": redirect("/rules"), "/rules": "User-agent: *\nDisallow: /\nUser-agent: wend\nDisallow: /no",
		"/": linksTo("/no", "/hop"), "/hop": redirect("/no2"), "*": "",
	})
	s := newSession(t, site.URL)
	s.run(crawl.Config{}, "/")
	s.expect("/ ok", "/hop redirect", "/no blocked robots.txt", "/no2 blocked robots.txt")
	same(t, "requests", site.drain(), []string{"/robots.txt", "/rules", "/", "/hop"})
	s.run(crawl.Config{IgnoreRobots: true}, "/")
	s.expectSome("/no ok", "/no2 ok")
}

func TestUnavailableRobotsIsTriedAgainOnResume(t *testing.T) {
	site := newSite(t, routes{"/robots.txt": answer(500), "/": ""})
	s := newSession(t, site.URL)
	s.run(crawl.Config{Retries: new(1)}, "/")
	s.expect("/ unverified robots.txt: 500")
	same(t, "requests", site.drain(), []string{"/robots.txt", "/robots.txt"})
	site.set("/robots.txt", "Crawl-delay: 9\nUser-agent: *\nCrawl-delay: 3600")
	s.run(crawl.Config{}, "/")
	s.expect("/ unverified Crawl-delay")
	site.set("/robots.txt", nil)
	s.run(crawl.Config{}, "/")
	s.expect("/ ok")
}

// gaps records when requests arrive. Load can only make a gap longer.
type gaps struct {
	mu       sync.Mutex
	last     time.Time
	shortest time.Duration
}

func (g *gaps) watch(then handler) handler {
	return func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		if gap := time.Since(g.last); g.shortest == 0 || gap < g.shortest {
			g.shortest = gap
		}
		g.last = time.Now()
		g.mu.Unlock()
		then(w, r)
	}
}

func TestPauses(t *testing.T) {
	const pause = 50 * time.Millisecond
	for robots, delay := range map[string]time.Duration{"": pause, "User-agent: *\nCrawl-delay: 0.05": 0} {
		var g gaps
		site := newSite(t, routes{"/robots.txt": g.watch(typed("text/plain", robots)), "*": g.watch(typed("text/html", manyLinks("/%d", 4)))})
		newSession(t, site.URL).run(crawl.Config{Delay: delay}, "/")
		if g.shortest < pause {
			t.Errorf("with %q and a delay of %v, requests came %v apart", robots, delay, g.shortest)
		}
	}
}

func TestRetryAfterIsWaitedFor(t *testing.T) {
	var g gaps
	var asked atomic.Int32
	site := newSite(t, routes{"/": g.watch(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			answer(429, "Retry-After", "1")(w, r)
		}
	})})
	s := newSession(t, site.URL)
	s.run(crawl.Config{}, "/")
	s.expect("/ ok")
	same(t, "waited a second", g.shortest >= time.Second, true)
}

func TestAHostThatStaysBusyIsLeftUnverified(t *testing.T) {
	site := newSite(t, routes{"/": manyLinks("/%d", 50), "*": answer(429, "Retry-After", "86400")})
	s := newSession(t, site.URL)
	same(t, "unverified", s.run(crawl.Config{PerHost: 1}, "/").Pages[crawl.Unverified], 50)
	same(t, "requests", len(site.drain()), 5)
	site.set("*", "")
	same(t, "ok on resuming", s.run(crawl.Config{}, "/").Pages[crawl.OK], 51)
}

func TestRetries(t *testing.T) {
	site := newSite(t, routes{"/": linksTo("/500", "/404"), "/500": answer(500)})
	s := newSession(t, site.URL)
	stats := s.run(crawl.Config{IgnoreRobots: true, MaxPages: 3}, "/")
	same(t, "requests", sorted(site.drain()), strings.Fields("/ /404 /500 /500 /500"))
	same(t, "fetches", stats.Fetched, 3)
	s.expect("/ ok", "/404 broken 404 Not Found", "/500 broken 500")
}

func TestLimitsOnRequestsInFlight(t *testing.T) {
	var mu sync.Mutex
	open, most := map[string]int{}, map[string]int{}
	count := func(host string, change int) {
		mu.Lock()
		defer mu.Unlock()
		for _, key := range []string{host, "all"} {
			open[key] += change
			most[key] = max(most[key], open[key])
		}
	}
	site := newSite(t, routes{"*": func(w http.ResponseWriter, r *http.Request) {
		count(r.Host, 1)
		time.Sleep(5 * time.Millisecond)
		count(r.Host, -1)
		fmt.Fprint(w, manyLinks("/%d", 20), manyLinks("//h%d.test/", 4))
	}})
	newSession(t, "").run(crawl.Config{Client: site.network(nil), Scope: crawl.ScopeAll, Concurrency: 7, PerHost: 3}, "http://h0.test/")
	for host, n := range most {
		if n > 7 || n > 3 && host != "all" || n < 2 && host == "all" {
			t.Errorf("%d requests at once on %s", n, host)
		}
	}
}

func TestOneSlowHostHoldsUpNoOther(t *testing.T) {
	fastDone := make(chan struct{})
	var fast atomic.Int32
	site := newSite(t, routes{"/": manyLinks("//slow.test/%d", 30) + manyLinks("/%d", 30), "*": func(_ http.ResponseWriter, r *http.Request) {
		if r.Host == "slow.test" {
			select {
			case <-fastDone:
			case <-r.Context().Done():
			}
		} else if fast.Add(1) == 30 {
			close(fastDone)
		}
	}})
	cfg := crawl.Config{Client: site.network(nil), Scope: crawl.ScopeAll, Concurrency: 4, IgnoreRobots: true, Timeout: 10 * time.Second}
	same(t, "ok", newSession(t, "").run(cfg, "http://fast.test/").Pages[crawl.OK], 61)
}

package crawl_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/testkit/testservers"
)

func raw(act testservers.Act) handler {
	return func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(20 * time.Second))
			act(conn)
		}
	}
}

func TestFaultsAreRecordedAndTheCrawlGoesOn(t *testing.T) {
	const head = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
	var member bytes.Buffer
	zip := gzip.NewWriter(&member)
	_, _ = zip.Write(bytes.Repeat([]byte(" "), 1<<20))
	zip.Close()
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()

	faults := routes{
		"/endless": raw(testservers.Flood(head+"\r\n"+linksTo("/before-the-cut"), strings.Repeat("<p>more", 1000))),
		"/headers": raw(testservers.Flood(head, "X-More: yes\r\n")),
		"/drip":    raw(testservers.Drip(head+"\r\n", "x")),
		"/silent":  raw(testservers.Silence),
		"/bomb":    raw(testservers.Send(head + "Content-Encoding: gzip\r\n\r\n" + strings.Repeat(member.String(), 1024))),
		"/short":   raw(testservers.Send(head + "Content-Length: 100\r\n\r\n<p>")),
		"/garbage": raw(testservers.Send("\x00\x01 not HTTP\r\n\r\n")),
		"/hang-up": raw(func(net.Conn) {}),
	}
	refs := []string{untrusted.URL, "/fine"}
	for path := range faults {
		refs = append(refs, path)
	}
	faults["/"], faults["*"] = linksTo(refs...), ""
	site := newSite(t, faults)
	s := newSession(t, site.URL)
	s.run(crawl.Config{Scope: crawl.ScopeHost, Timeout: 3 * time.Second, MaxBody: 5 << 20, Retries: new(1)}, "/")
	s.expect("/ ok", "/fine ok", "/before-the-cut ok",
		"/endless unverified larger than 5 MiB (--max-body)", "/bomb unverified --max-body", "/headers broken head",
		"/drip broken timed out", "/silent broken timed out", "/short broken cut short", "/garbage broken HTTP",
		"/hang-up broken closed", untrusted.URL+"/ broken certificate")
}

func TestTheLargestSizes(t *testing.T) {
	head := fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n", math.MaxInt64)
	site := newSite(t, routes{"/": linksTo("/huge"), "/huge": raw(testservers.Send(head + strings.Repeat(" ", 1<<20)))})
	for _, limit := range []int64{0, math.MaxInt64} {
		s := newSession(t, site.URL)
		s.run(crawl.Config{MaxBody: limit, Retries: new(0)}, "/")
		s.expect("/ ok", "/huge broken cut short")
	}
}

func TestLargeDocumentsTakeTurnsForMemory(t *testing.T) {
	page := strings.Repeat(" ", 5<<20) + linksTo("/end")
	site := newSite(t, routes{"/": manyLinks("/%d", 6), "/end": "", "*": page})
	stats := newSession(t, site.URL).run(crawl.Config{PerHost: 6}, "/")
	same(t, "pages and links", []int{stats.Pages[crawl.OK], stats.Links}, []int{8, 12})
}

func TestAPageWithVeryManyLinks(t *testing.T) {
	const n = 200_000
	site := newSite(t, routes{"/": manyLinks("/target#%d", n-1) + linksTo("/last"), "*": ""})
	s := newSession(t, site.URL)
	same(t, "links", s.run(crawl.Config{}, "/").Links, n)
	s.expect("/ ok", "/target ok", "/last ok")
}

func TestEndlessSitesEnd(t *testing.T) {
	next := func(format string) handler {
		return func(w http.ResponseWriter, r *http.Request) {
			n, _ := strconv.Atoi(r.RequestURI[strings.LastIndexAny(r.RequestURI, "/=")+1:])
			fmt.Fprint(w, linksTo(fmt.Sprintf(format, n+1)))
		}
	}
	for name, c := range map[string]struct {
		route         any
		limit, raised crawl.Config
		flag          string
	}{
		"repeating segments": {linksTo("a/"), crawl.Config{}, crawl.Config{MaxRepeats: 6}, "--max-repeats"},
		"one page anywhere":  {manyLinks("p%d/", 6), crawl.Config{MaxRepeats: 1}, crawl.Config{MaxRepeats: 2}, "--max-repeats"},
		"longer URLs": {func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, linksTo(r.RequestURI+strings.Repeat("x", 500)))
		}, crawl.Config{}, crawl.Config{MaxURLLength: 6000}, "--max-url-length"},
		"queries":    {next("/cal?month=%d"), crawl.Config{MaxVariants: 20}, crawl.Config{MaxVariants: 30}, "--max-variants"},
		"parameters": {next("/cal;month=%d"), crawl.Config{MaxVariants: 20}, crawl.Config{MaxVariants: 30}, "--max-variants"},
		"a calendar": {next("/cal/%d"), crawl.Config{MaxChain: 20}, crawl.Config{MaxChain: 30}, "--max-chain"},
	} {
		t.Run(name, func(t *testing.T) {
			site := newSite(t, routes{"*": c.route})
			s := newSession(t, site.URL)
			c.limit.MaxPages = 5000
			stats := s.run(c.limit, "/")
			same(t, "stop", stats.Stop, crawl.Finished)
			if !strings.Contains(fmt.Sprint(stats.Withheld), c.flag) {
				t.Errorf("the cuts %v do not name %s", stats.Withheld, c.flag)
			}
			same(t, "fetches on running again", s.run(c.limit, "/").Fetched, 0)
			c.raised.MaxPages = stats.Fetched + 100
			same(t, "a higher limit goes on", s.run(c.raised, "/").Fetched > 0, true)
		})
	}
}

func TestADeepSearchDoesNotMakeAChain(t *testing.T) {
	site := newSite(t, routes{"/": linksTo("/1", "/hub"), "/hub": linksTo("/3", "/4"),
		"/1": linksTo("/2"), "/2": linksTo("/3"), "/3": linksTo("/4"), "/4": ""})
	s := newSession(t, site.URL)
	same(t, "ok", s.run(crawl.Config{Order: crawl.DepthFirst, Concurrency: 1, MaxChain: 2}, "/").Pages[crawl.OK], 6)
}

func TestPagesStayPendingWhileTheNetworkIsDown(t *testing.T) {
	var down atomic.Bool
	var served atomic.Int32
	site := newSite(t, routes{"/": manyLinks("/%d", 40), "/robots.txt": func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			raw(func(net.Conn) {})(w, r)
		}
	}, "*": func(w http.ResponseWriter, r *http.Request) {
		if served.Add(1) == 10 || down.Load() {
			down.Store(true)
			raw(func(net.Conn) {})(w, r)
		} else {
			fmt.Fprint(w, linksTo("//never-reached.test/"))
		}
	}})
	client := site.network(nil)
	dial := client.Dial
	client.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if down.Load() {
			return nil, errors.New("network is unreachable")
		}
		return dial(ctx, network, address)
	}
	s := newSession(t, "http://a.test")
	cfg := crawl.Config{Client: client, Scope: crawl.ScopeAll, Concurrency: 1, Retries: new(0)}
	for range 2 {
		stats := s.run(cfg, "/")
		same(t, "stop, hosts and pages", []any{stats.Stop, stats.Down[0], stats.Pages[crawl.Broken]}, []any{crawl.Unreachable, "a.test", 0})
	}
	down.Store(false)
	stats := s.run(cfg, "/")
	same(t, "stop and pages", []any{stats.Stop, stats.Pages[crawl.Broken]}, []any{crawl.Finished, 0})
}

func TestADeadHostIsBrokenWhileOthersAnswer(t *testing.T) {
	dead := closedURL(t)
	site := newSite(t, routes{"/": linksTo(dead+"/a", dead+"/b")})
	s := newSession(t, site.URL)
	s.run(crawl.Config{CheckExternal: true, Retries: new(0)}, "/")
	s.expect("/ ok", dead+"/a broken refused", dead+"/b broken refused")
}

func TestMaxTimeAndInterruptsLeaveRequestsPending(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	site := newSite(t, routes{"/": linksTo("/slow"), "/slow": func(_ http.ResponseWriter, r *http.Request) {
		interrupt()
		<-r.Context().Done()
	}})
	s := newSession(t, site.URL)
	stats, err := s.try(ctx, crawl.Config{}, "/")
	same(t, "an interrupt", []any{stats.Stop, errors.Is(err, context.Canceled)}, []any{crawl.Interrupted, true})
	same(t, "a time limit", s.run(crawl.Config{MaxTime: 100 * time.Millisecond}, "/").Stop, crawl.AtMaxTime)
	s.expect("/ ok", "/slow pending")
}

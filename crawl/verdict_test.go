package crawl_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/testkit/testenv"
	"github.com/wend/wend/weburl"
)

func stall(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func closedURL(t *testing.T) string { return "http://" + testenv.FreeAddress(t) }

func TestAHEADThatFailsIsFollowedByAGET(t *testing.T) {
	onHead := func(fault handler) handler {
		return func(w http.ResponseWriter, r *http.Request) {
			if w.Header().Set("Content-Type", "image/png"); r.Method == http.MethodHead {
				fault(w, r)
			}
		}
	}
	site := newSite(t, routes{"/": linksTo("/stalls.png", "/drops.png"), "/stalls.png": onHead(stall), "/drops.png": onHead(raw(func(net.Conn) {}))})
	s := newSession(t, site.URL)
	s.run(crawl.Config{Timeout: 3 * time.Second, Retries: new(0)}, "/")
	s.expect("/ ok", "/stalls.png ok", "/drops.png ok")
}

func TestARobotsTxtWithoutAnAnswerBreaksNoLink(t *testing.T) {
	dropping := newSite(t, routes{"/robots.txt": raw(func(net.Conn) {}), "/": "page"})
	stalling := newSite(t, routes{"/robots.txt": stall, "/": "page"})
	moved := newSite(t, routes{"/robots.txt": redirect(closedURL(t) + "/robots.txt"), "/": "page"})
	dead := closedURL(t)
	site := newSite(t, routes{"/": linksTo(dropping.URL, stalling.URL, moved.URL, dead)})
	s := newSession(t, site.URL)
	s.run(crawl.Config{CheckExternal: true, Timeout: 2 * time.Second, Retries: new(0)}, "/")
	s.expect("/ ok", dropping.URL+"/ unverified robots.txt", stalling.URL+"/ unverified robots.txt", moved.URL+"/ unverified robots.txt", dead+"/ broken refused")
}

func TestAnotherHostsBotWallIsUnverified(t *testing.T) {
	walls := routes{"/400": answer(400), "/405": answer(405), "/406": answer(406), "/404": answer(404)}
	other := newSite(t, walls)
	site := newSite(t, routes{"/": linksTo(other.URL+"/400", other.URL+"/405", other.URL+"/406", other.URL+"/404", "/400"), "/400": answer(400)})
	s := newSession(t, site.URL)
	s.run(crawl.Config{CheckExternal: true}, "/")
	s.expect("/ ok", "/400 broken", other.URL+"/400 unverified", other.URL+"/405 unverified", other.URL+"/406 unverified", other.URL+"/404 broken")
}

func TestAFailingProxyBreaksNoLink(t *testing.T) {
	wantsLogin := newSite(t, routes{"*": answer(http.StatusProxyAuthRequired)})
	for name, proxy := range map[string]string{"down": closedURL(t), "407": wantsLogin.URL} {
		t.Run(name, func(t *testing.T) {
			client := &fetch.Client{Proxy: func(weburl.URL) (weburl.URL, error) { return weburl.MustParse(proxy), nil }}
			s := newSession(t, "")
			s.run(crawl.Config{Client: client, Retries: new(0)}, "http://a.test/", "https://a.test/")
			s.expect("http://a.test/ unverified", "https://a.test/ unverified")
		})
	}
}

func TestALackOfDescriptorsIsWaitedOut(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its sockets have other error codes")
	}
	site := newSite(t, routes{"/": "page"})
	client, dials := site.network(nil), new(atomic.Int32)
	dial := client.Dial
	client.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if dials.Add(1) <= 2 {
			return nil, &net.OpError{Op: "dial", Err: os.NewSyscallError("socket", syscall.EMFILE)}
		}
		return dial(ctx, network, address)
	}
	s := newSession(t, "http://a.test")
	s.run(crawl.Config{Client: client, Retries: new(0)}, "/")
	s.expect("/ ok")
}

func TestAPageThatBreaksOffKeepsItsEarlyLinks(t *testing.T) {
	site := newSite(t, routes{"/": linksTo("/drips", "/cut"),
		"/drips": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, linksTo("/early"), `<a href="/hal`)
			w.(http.Flusher).Flush()
			stall(w, r)
		},
		"/cut": raw(func(c net.Conn) {
			_, _ = io.WriteString(c, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 999\r\n\r\n"+linksTo("/before"))
		})})
	s := newSession(t, site.URL)
	s.run(crawl.Config{Timeout: 2 * time.Second, Retries: new(0)}, "/")
	s.expect("/ ok", "/drips broken timed out", "/early broken 404", "/cut broken", "/before broken 404")
}

// The server sees a request after the crawl has sent it, and answers before the
// crawl sees that, so no pause that it measures is shorter than the crawl's own.
func TestRepeatsRedirectsOfRobotsTxtAndProbesKeepTheDelay(t *testing.T) {
	const delay = 150 * time.Millisecond
	var dropped atomic.Bool
	dead := strings.Split(closedURL(t), ":")[2]
	alias := newSite(t, routes{"/": "page"})
	inner := &site{routes: routes{
		"/robots.txt": redirect("/rules.txt"), "/rules.txt": "",
		"/": linksTo("/a", "/never", alias.URL, "http://127.0.0.1:"+dead+"/1", "http://localhost:"+dead+"/2"), "/never": raw(func(net.Conn) {}),
		"/a": func(w http.ResponseWriter, r *http.Request) {
			if !dropped.Swap(true) {
				raw(func(net.Conn) {})(w, r)
			}
		},
	}}
	var mu sync.Mutex
	var times []time.Time
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		times = append(times, time.Now())
		mu.Unlock()
		inner.ServeHTTP(w, r)
	}))
	defer server.Close()
	alias.set("/robots.txt", redirect(server.URL+"/rules.txt"))
	s := newSession(t, server.URL)
	s.run(crawl.Config{CheckExternal: true, Delay: delay, PerHost: 1, Retries: new(0), FetchAll: true}, "/")
	s.expectSome("/a ok", alias.URL+"/ ok", "/never broken", "http://127.0.0.1:"+dead+"/1 broken")
	requests := inner.drain()
	same(t, "requests for /a", len(slices.DeleteFunc(slices.Clone(requests), func(r string) bool { return r != "/a" })), 2)
	mu.Lock()
	defer mu.Unlock()
	for i := 1; i < len(times); i++ {
		if pause := times[i].Sub(times[i-1]); pause < delay {
			t.Errorf("%s came %v after %s", requests[i], pause, requests[i-1])
		}
	}
}

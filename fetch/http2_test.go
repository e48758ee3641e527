package fetch

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

func TestHTTP2SendsTheSameRequest(t *testing.T) {
	server, c, _ := serveHTTP2(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "br")
		testservers.Say(w, compress(t, "br", fmt.Sprint(r.Proto, " ", r.Host, " ", r.RequestURI, " ", r.Header)))
	})
	c.Header = func(weburl.URL) http.Header {
		return http.Header{"Host": {"named.test"}, "User-Agent": nil, "Accept-Encoding": {"br"}, "Connection": {"keep-alive, TE"}}
	}
	const want = "HTTP/2.0 named.test %s map[Accept:[" + htmlFirst + "] Accept-Encoding:[br]]"
	wantBody(t, c, server.URL+"//a|b/%7e[c]?q={x}#frag", fmt.Sprintf(want, "//a|b/%7e[c]?q={x}"))
	wantBody(t, c, server.URL+"/?", fmt.Sprintf(want, "/?"))
}

func TestHTTP2SharesAConnection(t *testing.T) {
	const requests = 20
	var arrived sync.WaitGroup
	arrived.Add(requests)
	server, c, connections := serveHTTP2(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/together" {
			arrived.Done()
			arrived.Wait()
		}
		testservers.Say(w, "ok")
	})
	if resp, _ := mustRead(t, c, Request{URL: weburl.MustParse(server.URL), Head: true}); resp.Proto != "HTTP/2" || resp.Size != 2 || resp.Message != "OK" {
		t.Errorf("%+v", resp)
	}
	var running sync.WaitGroup
	for range requests {
		running.Go(func() {
			if err := drain(t.Context(), c, server.URL+"/together"); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	if got := connections.Load(); got != 1 {
		t.Errorf("%d connections, want 1", got)
	}
	server.CloseClientConnections()
	wantBody(t, c, server.URL, "ok")
}

func TestHTTP2UnderLoad(t *testing.T) {
	server, c, _ := serveHTTP2(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "7") {
			w.Header().Set("Connection", "close") // which sends GOAWAY
		}
		testservers.Say(w, r.URL.Path)
	})
	var running sync.WaitGroup
	for worker := range 8 {
		running.Go(func() {
			for i := range 25 {
				path := fmt.Sprintf("/%d/%d", worker, i)
				if _, body, err := readWhole(t.Context(), c, requestFor(server.URL+path)); err != nil || body != path {
					t.Errorf("%s: %q, %v", path, body, err)
				}
			}
		})
	}
	running.Wait()
}

func TestHTTP2Faults(t *testing.T) {
	server, c, _ := serveHTTP2(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/silence":
			<-r.Context().Done()
		case "/stall":
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		case "/reset":
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		case "/short":
			w.Header().Set("Content-Length", "9")
		case "/headers":
			for range 300 {
				w.Header().Add("X", strings.Repeat("y", 1000))
			}
		}
		testservers.Say(w, "ok")
	})
	wantReason(t, drain(t.Context(), c, server.URL+"/reset"), ErrTruncated, "HTTP/2 stream reset with code 2")
	wantReason(t, drain(t.Context(), c, server.URL+"/short"), ErrTruncated, "transfer cut short")
	wantReason(t, drain(t.Context(), c, server.URL+"/headers"), ErrProtocol, "invalid HTTP/2 response")
	wantBody(t, c, server.URL, "ok")

	c.Timeout = 100 * time.Millisecond
	wantReason(t, drain(t.Context(), c, server.URL+"/silence"), ErrTimeout, "timed out")
	wantReason(t, drain(t.Context(), c, server.URL+"/stall"), ErrTimeout, "timed out")
}

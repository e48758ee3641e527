package fetch

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

const okReply = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

// A rawServer answers HTTP/1 requests with exact bytes, and keeps theirs.
type rawServer struct {
	address, url string
	connections  atomic.Int32

	mu       sync.Mutex
	requests []string
}

// serveRaw answers the nth request with the nth act, and later ones with the last.
func serveRaw(t *testing.T, acts ...testservers.Act) *rawServer {
	s := new(rawServer)
	s.address = testservers.Mock(t, func(conn net.Conn) {
		s.connections.Add(1)
		for r := bufio.NewReader(conn); ; {
			var request string
			for !strings.HasSuffix(request, "\r\n\r\n") {
				line, err := r.ReadString('\n')
				if err != nil {
					return
				}
				request += line
			}
			if _, rest, ok := strings.Cut(request, "\r\nContent-Length: "); ok {
				digits, _, _ := strings.Cut(rest, "\r\n")
				length, _ := strconv.ParseInt(digits, 10, 64)
				body, _ := io.ReadAll(io.LimitReader(r, length))
				request += string(body)
			}
			s.mu.Lock()
			act := acts[min(len(s.requests), len(acts)-1)]
			s.requests = append(s.requests, request)
			s.mu.Unlock()
			act(conn)
		}
	})
	s.url = "http://" + s.address
	return s
}

// request returns the nth request, with "HOST" for the server's address.
func (s *rawServer) request(n int) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n >= len(s.requests) {
		return "(no request)"
	}
	return strings.ReplaceAll(s.requests[n], s.address, "HOST")
}

func sendAndHangUp(text string) testservers.Act {
	return func(conn net.Conn) {
		testservers.Say(conn, text)
		conn.Close()
	}
}

// serveHTTP2 returns a server, a client that trusts it, and the number of its connections.
func serveHTTP2(t testing.TB, handler http.HandlerFunc) (*httptest.Server, *Client, *atomic.Int32) {
	cert := testservers.NewCertificate(t)
	connections := new(atomic.Int32)
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2 = true
	server.TLS = cert.Server
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, closing(t, &Client{TLS: cert.Client}), connections
}

func closing(t testing.TB, c *Client) *Client {
	t.Cleanup(func() { c.Close() })
	return c
}

// readWhole follows a request and returns the first error, be it the body's.
func readWhole(ctx context.Context, c *Client, req Request) (*Response, string, error) {
	resp, err := c.Follow(ctx, req)
	if err != nil {
		return nil, "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return resp, string(body), err
}

func requestFor(url string) Request { return Request{URL: weburl.MustParse(url)} }

func mustRead(t *testing.T, c *Client, req Request) (*Response, string) {
	t.Helper()
	resp, body, err := readWhole(t.Context(), c, req)
	if err != nil {
		t.Fatal(err)
	}
	return resp, body
}

func wantBody(t *testing.T, c *Client, url, want string) {
	t.Helper()
	if resp, body := mustRead(t, c, requestFor(url)); resp.Status != OK || body != want {
		t.Errorf("%s: %v, body %.200q; want %.200q", url, resp.Status, body, want)
	}
}

// wantReason checks an error's kind, and the short text that a crawl stores.
func wantReason(t *testing.T, err, kind error, text string) {
	t.Helper()
	if e, ok := errors.AsType[*Error](err); !ok || !errors.Is(err, kind) || e.Err.Error() != text {
		t.Errorf("error %v, want %q of the kind %q", err, text, kind)
	}
}

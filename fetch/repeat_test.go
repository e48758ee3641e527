package fetch

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"github.com/wend/wend/internal/testkit/testservers"
)

// repeatsOf sends a request with Once until it has an outcome, and counts the repeats.
func repeatsOf(t *testing.T, c *Client, req Request) (repeats int, body string, err error) {
	t.Helper()
	req.Once = true
	for ; repeats < 10; repeats++ {
		if _, body, err = readWhole(t.Context(), c, req); !errors.Is(err, ErrRepeat) {
			return repeats, body, err
		}
	}
	t.Fatal("the repeats do not end")
	return 0, "", nil
}

func wantRepeats(t *testing.T, c *Client, req Request, want int, wantBody string) {
	t.Helper()
	if repeats, body, err := repeatsOf(t, c, req); repeats != want || body != wantBody || err != nil {
		t.Errorf("%s: %d repeats, body %q, error %v; want %d and %q", req.URL, repeats, body, err, want, wantBody)
	}
}

func TestRepeatAvoidsKeptConnections(t *testing.T) {
	ok := testservers.Send(okReply)
	s := serveRaw(t, ok, testservers.HangUp, ok, testservers.HangUp)
	c := closing(t, new(Client))
	fatal := requestFor(s.url + "/fatal")
	fatal.Once = true
	for _, want := range []error{ErrRepeat, ErrTruncated} {
		wantBody(t, c, s.url, "ok") // This leaves a connection in the pool.
		if _, err := c.Send(t.Context(), fatal); !errors.Is(err, want) {
			t.Errorf("error %v, want %v", err, want)
		}
	}
	if got := s.request(4); got != "(no request)" {
		t.Errorf("a fifth request: %q", got)
	}
}

func TestOncePassesOverAClosedConnection(t *testing.T) {
	s := serveRaw(t, sendAndHangUp(okReply))
	c := closing(t, new(Client))
	req := requestFor(s.url)
	wantRepeats(t, c, req, 0, "ok")
	way := routeTo(req.URL, Request{}.URL)
	conn, _ := c.pool.take(way)
	for tries := 0; isQuiet(socketOf(conn)) && tries < 1000; tries++ {
		time.Sleep(5 * time.Millisecond)
	}
	c.pool.put(way, conn)
	wantRepeats(t, c, req, 0, "ok")
	live := serveRaw(t, testservers.Send(okReply))
	for range 2 {
		wantRepeats(t, c, requestFor(live.url), 0, "ok")
	}
	if got := live.connections.Load(); got != 1 {
		t.Errorf("%d connections to a server that keeps them", got)
	}
}

func TestOnceWithAUselessRange(t *testing.T) {
	s := serveRaw(t, testservers.Send("HTTP/1.1 416 No\r\nContent-Length: 0\r\n\r\n"), testservers.Send(okReply))
	req := requestFor(s.url)
	req.Offset = 9
	wantRepeats(t, closing(t, new(Client)), req, 1, "ok")
}

// serveBrokenHTTP2 answers "ok" over HTTP/1.1, and calls fail for a request over HTTP/2.
func serveBrokenHTTP2(t *testing.T, fail func(f *http2.Framer, stream uint32) error) (string, *Client, *atomic.Int32) {
	cert := testservers.NewCertificate(t)
	cert.Server.NextProtos = []string{"h2", "http/1.1"}
	failures := new(atomic.Int32)
	address := testservers.Mock(t, func(raw net.Conn) {
		conn := tls.Server(raw, cert.Server)
		if _, err := io.ReadFull(conn, make([]byte, len(http2.ClientPreface))); err != nil {
			return
		}
		if conn.ConnectionState().NegotiatedProtocol != "h2" {
			testservers.Say(conn, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\nok")
			testservers.Silence(conn)
			return
		}
		framer := http2.NewFramer(conn, conn)
		for err := framer.WriteSettings(); err == nil; {
			var frame http2.Frame
			frame, err = framer.ReadFrame()
			if headers, ok := frame.(*http2.HeadersFrame); ok && err == nil {
				failures.Add(1)
				err = fail(framer, headers.StreamID)
			}
		}
	})
	return "https://" + address, closing(t, &Client{TLS: cert.Client}), failures
}

func TestHTTP2FallsBack(t *testing.T) {
	reset := func(code http2.ErrCode) func(*http2.Framer, uint32) error {
		return func(f *http2.Framer, stream uint32) error { return f.WriteRSTStream(stream, code) }
	}
	for name, tt := range map[string]struct {
		fail        func(*http2.Framer, uint32) error
		repeatsPost bool
	}{
		"HTTP/1.1 required": {reset(http2.ErrCodeHTTP11Required), true},
		"refused":           {reset(http2.ErrCodeRefusedStream), true},
		"protocol error":    {reset(http2.ErrCodeProtocol), false},
		"hang-up":           {func(*http2.Framer, uint32) error { return io.EOF }, false},
		"GOAWAY":            {func(f *http2.Framer, _ uint32) error { return f.WriteGoAway(0, http2.ErrCodeHTTP11Required, nil) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			url, c, failures := serveBrokenHTTP2(t, tt.fail)
			wantRepeats(t, c, requestFor(url), 1, "ok")
			wantRepeats(t, c, requestFor(url+"/next"), 0, "ok")
			if got := failures.Load(); got != 1 {
				t.Errorf("%d requests over HTTP/2", got)
			}
			post := requestFor(url)
			post.Method = http.MethodPost
			if _, _, err := readWhole(t.Context(), closing(t, c.Clone()), post); (err == nil) != tt.repeatsPost {
				t.Errorf("POST: %v", err)
			}
		})
	}
}

func challengeReply(offers string) testservers.Act {
	return testservers.Send("HTTP/1.1 401 Who?\r\nWWW-Authenticate: " + offers + "\r\nContent-Length: 2\r\n\r\nno")
}

func TestDigestLogin(t *testing.T) {
	ok := testservers.Send(okReply)
	challenge := func(nonce, more string) testservers.Act {
		return challengeReply(fmt.Sprintf(`Digest realm="r", qop="auth", nonce=%q%s`, nonce, more))
	}
	s := serveRaw(t, challenge("one", ""), ok, ok, challenge("two", ", stale=true"),
		testservers.Send("HTTP/1.1 200 OK\r\nAuthentication-Info: nextnonce=\"three\"\r\nContent-Length: 2\r\n\r\nok"),
		challengeReply("Basic realm=r"), ok)
	c := closing(t, new(Client))
	req := requestFor("http://ann:pw@" + s.address + "/a?b")
	for _, repeats := range []int{1, 0, 1, 1} {
		wantRepeats(t, c, req, repeats, "ok")
	}
	for n, want := range []string{"Basic ", `nonce="one", uri="/a?b"`, "nc=00000002", "nc=00000003", `nonce="two"`, `nonce="three"`, "Basic "} {
		if got := s.request(n); !strings.Contains(got, want) {
			t.Errorf("request %d lacks %s: %q", n, want, got)
		}
	}

	wrong, stale := serveRaw(t, challenge("n", "")), serveRaw(t, challenge("n", ", stale=true"))
	wantRepeats(t, c, requestFor("http://ann:pw@"+wrong.address), 1, "no")
	wantRepeats(t, c, requestFor("http://ann:pw@"+stale.address), maxChallenges, "no")
	wantRepeats(t, c, requestFor(wrong.url), 0, "no")
	if got := wrong.request(2); strings.Contains(got, "Authorization") {
		t.Errorf("a URL without a login is sent one: %q", got)
	}
	own := requestFor("http://ann:pw@" + wrong.address)
	own.Header = &http.Header{"Authorization": {"Bearer x"}}
	wantRepeats(t, c, own, 0, "no")
}

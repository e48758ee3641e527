package fetch

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

// terseClient leaves out the default header fields, so that tests can state whole requests.
func terseClient(t *testing.T) *Client {
	return closing(t, &Client{Header: func(weburl.URL) http.Header {
		return http.Header{"User-Agent": nil, "Accept": nil, "Accept-Encoding": nil}
	}})
}

func postTo(url, body string) Request {
	return Request{URL: weburl.MustParse(url), Method: http.MethodPost, Body: body}
}

func wantRequest(t *testing.T, s *rawServer, n int, want string) {
	t.Helper()
	if got := s.request(n); got != want {
		t.Errorf("request %d is %.300q, want %.300q", n, got, want)
	}
}

func TestRequestsAreComparable(t *testing.T) {
	req := postTo("http://example.org/", "a")
	req.Header = &http.Header{"A": {"b"}}
	if seen := map[any]bool{req: true}; !seen[req] || seen[Request{}] {
		t.Error("a request does not work as a map's key")
	}
}

func TestMethodHeaderAndBodyBytes(t *testing.T) {
	const rest = " / HTTP/1.1\r\nHost: HOST\r\n"
	large := strings.Repeat("0123456789", uploadChunk)
	wrongLength := &http.Header{"content-length": {"1"}, "Transfer-Encoding": {"chunked"}}
	for _, tt := range []struct {
		req  Request
		want string
	}{
		{Request{Method: "POST", Body: "é\x00\r\n"}, "POST" + rest + "Content-Length: 5\r\n\r\né\x00\r\n"},
		{Request{Method: "post", Offset: 5}, "POST" + rest + "Content-Length: 0\r\n\r\n"},
		{Request{Method: "PUT", Body: large}, "PUT" + rest + "Content-Length: 327680\r\n\r\n" + large},
		{Request{Method: "DELETE"}, "DELETE" + rest + "\r\n"},
		{Request{Method: "head"}, "HEAD" + rest + "\r\n"},
		{Request{Method: "Purge"}, "Purge" + rest + "\r\n"},
		{Request{Header: new(http.Header)}, "GET" + rest + "\r\n"},
		{Request{Header: &http.Header{"Accept": {"a/b"}, "X": {"1", "2"}}}, "GET" + rest + "Accept: a/b\r\nX: 1\r\nX: 2\r\n\r\n"},
		{Request{Header: wrongLength}, "GET" + rest + "\r\n"},
		{Request{Method: "POST", Header: wrongLength, Body: "abc"}, "POST" + rest + "Content-Length: 3\r\n\r\nabc"},
		{Request{Method: "POST", Header: &http.Header{"Content-Length": nil}, Body: "a"}, "POST" + rest + "Content-Length: 1\r\n\r\na"},
	} {
		s := serveRaw(t, testservers.Send(okReply))
		tt.req.URL = weburl.MustParse(s.url)
		mustRead(t, terseClient(t), tt.req)
		wantRequest(t, s, 0, tt.want)
	}
}

func TestInvalidRequestsAreNotSent(t *testing.T) {
	s := serveRaw(t, testservers.Send(okReply))
	for text, req := range map[string]Request{
		`the method "GET /\r\n" holds a character that cannot be sent`: {Method: "GET /\r\n"},
		`the header "X" holds a character that cannot be sent`:         {Header: &http.Header{"X": {"a\r\nY: b"}}},
		`the header "X Y" holds a character that cannot be sent`:       {Header: &http.Header{"X Y": {"a"}}},
		"a GET request cannot have a body":                             {Body: "a"},
		"a HEAD request cannot have a body":                            {Head: true, Body: "a"},
		"a Head request cannot have the method POST":                   {Head: true, Method: "POST"},
	} {
		req.URL = weburl.MustParse(s.url)
		_, err := terseClient(t).Send(t.Context(), req)
		wantReason(t, err, ErrInvalidURL, text)
	}
	_, err := terseClient(t).Send(t.Context(), Request{URL: weburl.MustParse(s.url), Method: "CONNECT"})
	wantReason(t, err, ErrUnsupported, "the method CONNECT is not supported")
	for _, url := range []string{"ftp://" + s.address, "gopher://" + s.address, "gemini://" + s.address, "data:,a", "file:///"} {
		req := postTo(url, "a")
		_, err := terseClient(t).Send(t.Context(), req)
		wantReason(t, err, ErrUnsupported, req.URL.Scheme()+": URLs do not support the method POST")
	}
	if n := s.connections.Load(); n != 0 {
		t.Errorf("%d connections", n)
	}
}

func TestMethodHEADWorksInOtherSchemes(t *testing.T) {
	resp, body := mustRead(t, new(Client), Request{URL: weburl.MustParse("data:,abc"), Method: "HEAD"})
	if resp.Size != 3 || body != "" {
		t.Errorf("size %d, body %q", resp.Size, body)
	}
}

func TestHeaderSurvivesARefusedRange(t *testing.T) {
	s := serveRaw(t, testservers.Send("HTTP/1.1 416 No\r\nContent-Length: 0\r\n\r\n"), testservers.Send(okReply))
	mustRead(t, terseClient(t), Request{URL: weburl.MustParse(s.url), Offset: 9, Header: &http.Header{"X": {"1"}}})
	wantRequest(t, s, 1, "GET / HTTP/1.1\r\nHost: HOST\r\nX: 1\r\n\r\n")
}

func TestPostThroughAProxy(t *testing.T) {
	s := serveRaw(t, testservers.Send(okReply))
	c := terseClient(t)
	c.Proxy = fixedProxy(s.url)
	mustRead(t, c, postTo("http://site.test/a", "abc"))
	wantRequest(t, s, 0, "POST http://site.test/a HTTP/1.1\r\nHost: site.test\r\nContent-Length: 3\r\n\r\nabc")
}

func echoRequest(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s %s %d %s", r.Proto, r.Method, r.Header.Get("X"), r.ContentLength, body)
}

func TestPostOverHTTP2(t *testing.T) {
	for _, name := range []string{"direct", "tunnel"} {
		t.Run(name, func(t *testing.T) {
			server, c, _ := serveHTTP2(t, echoRequest)
			c.Timeout = time.Minute
			if name == "tunnel" {
				c.Proxy = fixedProxy("http://ann:s3cret@" + testservers.Tinyproxy(t))
			}
			for _, body := range []string{"", "abc", strings.Repeat("x", 2<<20)} {
				req := postTo(server.URL, body)
				req.Header = &http.Header{"X": {"y"}, "Content-Length": {"1"}}
				_, got := mustRead(t, c, req)
				if want := fmt.Sprintf("HTTP/2.0 POST y %d %s", len(body), body); got != want {
					t.Errorf("got %.60q, want %.60q", got, want)
				}
			}
		})
	}
}

func TestOnlyIdempotentMethodsAreRepeated(t *testing.T) {
	for method, repeated := range map[string]bool{"PUT": true, "DELETE": true, "POST": false, "PATCH": false, "PURGE": false} {
		for _, fault := range []testservers.Act{testservers.HangUp, sendAndHangUp("HTTP/1.1 408 Timeout\r\n\r\n")} {
			s := serveRaw(t, testservers.Send(okReply), fault, testservers.Send(okReply))
			c := terseClient(t)
			wantBody(t, c, s.url, "ok")
			_, body, _ := readWhole(t.Context(), c, Request{URL: weburl.MustParse(s.url), Method: method, Body: "a"})
			if (body == "ok") != repeated || (s.request(2) == s.request(1)) != repeated {
				t.Errorf("%s: the answer is %q, after %q and %q", method, body, s.request(1), s.request(2))
			}
		}
	}
}

func TestPostAvoidsStaleConnections(t *testing.T) {
	s := serveRaw(t, sendAndHangUp(okReply))
	c := terseClient(t)
	for range 5 {
		mustRead(t, c, postTo(s.url, "a"))
	}
	if c.pool.idleCount != 1 {
		t.Errorf("%d idle connections, want 1", c.pool.idleCount)
	}
}

func TestPostIsNotRepeatedOverHTTP2(t *testing.T) {
	for name, refuse := range map[string]func(*http2.Framer, uint32) error{
		"GOAWAY":         func(f *http2.Framer, _ uint32) error { return f.WriteGoAway(0, http2.ErrCodeNo, nil) },
		"REFUSED_STREAM": func(f *http2.Framer, id uint32) error { return f.WriteRSTStream(id, http2.ErrCodeRefusedStream) },
	} {
		cert := testservers.NewCertificate(t)
		cert.Server.NextProtos = []string{"h2"}
		var requests atomic.Int32
		// The server answers its first request, which fills the pool, and refuses all others.
		address := testservers.Mock(t, func(conn net.Conn) {
			conn = tls.Server(conn, cert.Server)
			_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
			framer := http2.NewFramer(conn, conn)
			for err := framer.WriteSettings(); err == nil; {
				var frame http2.Frame
				frame, err = framer.ReadFrame()
				headers, ok := frame.(*http2.HeadersFrame)
				if !ok {
					continue
				}
				n := requests.Add(1)
				if n > 1 {
					err = refuse(framer, headers.StreamID)
					continue
				}
				const status200 = 0x88 // in HPACK's static table
				err = framer.WriteHeaders(http2.HeadersFrameParam{
					StreamID: headers.StreamID, BlockFragment: []byte{status200}, EndHeaders: true, EndStream: true,
				})
			}
		})
		c := closing(t, &Client{TLS: cert.Client})
		wantBody(t, c, "https://"+address, "")
		_, err := c.Send(t.Context(), postTo("https://"+address, ""))
		if err == nil || requests.Load() != 2 {
			t.Errorf("%s: %d requests, want 2; error %v", name, requests.Load(), err)
		}
	}
}

func TestRefusalOfALargeBodyIsAResponse(t *testing.T) {
	address := testservers.Mock(t, func(conn net.Conn) {
		_, _ = bufio.NewReader(conn).ReadString('\n')
		testservers.Say(conn, "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
	})
	c := terseClient(t)
	resp, _ := mustRead(t, c, postTo("http://"+address, strings.Repeat("x", 32<<20)))
	if resp.Code != 413 || c.pool.idleCount != 0 {
		t.Errorf("code %d, with %d idle connections", resp.Code, c.pool.idleCount)
	}
}

func TestRedirectsChangeMethodsAsBrowsersDo(t *testing.T) {
	const asGet = "GET /b HTTP/1.1\r\nHost: HOST\r\nX: 1\r\n\r\n"
	kept := func(method string) string {
		return method + " /b HTTP/1.1\r\nHost: HOST\r\nX: 1\r\ncontent-type: a/b\r\nContent-Length: 3\r\n\r\nabc"
	}
	for _, tt := range []struct {
		method string
		code   int
		want   string
	}{
		{"POST", 300, "(no request)"},
		{"POST", 301, asGet}, {"post", 302, asGet}, {"POST", 303, asGet}, {"POST", 307, kept("POST")}, {"POST", 308, kept("POST")},
		{"PUT", 301, kept("PUT")}, {"PUT", 302, kept("PUT")}, {"PUT", 303, asGet},
		{"HEAD", 303, "HEAD /b HTTP/1.1\r\nHost: HOST\r\nX: 1\r\ncontent-type: a/b\r\n\r\n"},
	} {
		redirect := fmt.Sprintf("HTTP/1.1 %d Moved\r\nContent-Length: 0\r\nLocation: /b\r\n\r\n", tt.code)
		s := serveRaw(t, testservers.Send(redirect), testservers.Send(okReply))
		header := http.Header{"X": {"1"}, "content-type": {"a/b"}}
		req := Request{URL: weburl.MustParse(s.url), Method: tt.method, Header: &header}
		if tt.method != "HEAD" {
			req.Body = "abc"
		}
		mustRead(t, terseClient(t), req)
		wantRequest(t, s, 1, tt.want)
		if len(header) != 2 {
			t.Errorf("the caller's header became %v", header)
		}
	}
}

func TestRedirectToAnotherOriginDropsCredentials(t *testing.T) {
	other := serveRaw(t, testservers.Send(okReply))
	home := httptest.NewServer(http.RedirectHandler(other.url, http.StatusTemporaryRedirect))
	defer home.Close()
	req := postTo(home.URL, "abc")
	req.Header = &http.Header{
		"authorization": {"Bearer s3cret"}, "Proxy-Authorization": {"s3cret"}, "Cookie": {"id=s3cret"}, "X-Api-Key": {"s3cret"},
		"Host": {"home.test"}, "Accept-Language": {"cy"}, "Content-Type": {"a/b"},
	}
	mustRead(t, terseClient(t), req)
	wantRequest(t, other, 0, "POST / HTTP/1.1\r\nHost: HOST\r\nAccept-Language: cy\r\nContent-Type: a/b\r\nContent-Length: 3\r\n\r\nabc")
}

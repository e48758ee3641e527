package fetch

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/internal/wire/http1"
	"github.com/wend/wend/weburl"
)

func TestHTTPRequestBytes(t *testing.T) {
	const (
		start      = " HTTP/1.1\r\nHost: HOST\r\nUser-Agent: test\r\nAccept: " + htmlFirst + "\r\n"
		compressed = start + "Accept-Encoding: gzip, deflate, br, zstd\r\n"
		identity   = start + "Accept-Encoding: identity\r\n"
		date       = "Mon, 02 Jan 2006 15:04:05 GMT"
	)
	netrc := func(weburl.URL) (string, string, bool) { return "ann", "filed", true }
	for _, tt := range []struct {
		name, url string
		req       Request
		header    http.Header
		login     func(weburl.URL) (string, string, bool)
		want      string
	}{
		{name: "plain", url: "HOST", want: "GET /" + compressed},
		{name: "target untouched", url: "HOST//a|b/%7e%zz/[c] é?q={x}|%2f#frag", want: "GET //a|b/%7e%zz/[c]%20%C3%A9?q={x}|%2f" + compressed},
		{name: "empty query", url: "HOST/?", want: "GET /?" + compressed},
		{name: "head", url: "HOST", req: Request{Head: true, Offset: 5}, want: "HEAD /" + compressed},
		{name: "uncompressed", url: "HOST", req: Request{Uncompressed: true}, want: "GET /" + identity},
		{name: "conditional", url: "HOST", req: Request{ETag: `"a"`, LastModified: date},
			want: "GET /" + compressed + "If-None-Match: \"a\"\r\nIf-Modified-Since: " + date + "\r\n"},
		{name: "range", url: "HOST", req: Request{Offset: 7, ETag: `"a"`, LastModified: date},
			want: "GET /" + identity + "Range: bytes=7-\r\nIf-Range: \"a\"\r\n"},
		{name: "range with a weak tag", url: "HOST", req: Request{Offset: 7, ETag: `W/"a"`, LastModified: date},
			want: "GET /" + identity + "Range: bytes=7-\r\nIf-Range: " + date + "\r\n"},
		{name: "login in the URL", url: "ann:p%40ss@HOST", login: netrc, want: "GET /" + compressed + "Authorization: Basic YW5uOnBAc3M=\r\n"},
		{name: "login on file", url: "ann@HOST", login: netrc, want: "GET /" + compressed + "Authorization: Basic YW5uOmZpbGVk\r\n"},
		{name: "another user", url: "bob@HOST", login: netrc, want: "GET /" + compressed + "Authorization: Basic Ym9iOg==\r\n"},
		{name: "headers", url: "HOST", header: http.Header{"Accept-Encoding": nil, "accept": {"a/b"}, "X-Two": {"1", ""}},
			want: "GET / HTTP/1.1\r\nHost: HOST\r\nUser-Agent: test\r\nX-Two: 1\r\nX-Two: \r\naccept: a/b\r\n"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := serveRaw(t, testservers.Send(okReply))
			c := closing(t, &Client{UserAgent: "test", Login: tt.login, Header: func(weburl.URL) http.Header { return tt.header }})
			tt.req.URL = weburl.MustParse("http://" + strings.Replace(tt.url, "HOST", s.address, 1))
			mustRead(t, c, tt.req)
			if got := s.request(0); got != tt.want+"\r\n" {
				t.Errorf("sent %q\nwant %q", got, tt.want+"\r\n")
			}
		})
	}
}

func TestHTTPHeaderCannotAddALine(t *testing.T) {
	s := serveRaw(t, testservers.Send(okReply))
	_, err := new(Client).Send(t.Context(), Request{URL: weburl.MustParse(s.url), ETag: "a\r\nX: y"})
	wantReason(t, err, ErrInvalidURL, `the header "If-None-Match" holds a character that cannot be sent`)
	if s.connections.Load() != 0 {
		t.Error("it connected")
	}
}

func TestHTTPResponseFields(t *testing.T) {
	for head, want := range map[string]string{
		"200 Fine\r\nContent-Type: Text/HTML; x; Charset=\"ISO-8859-1\"": "ok 200 Fine text/html iso-8859-1",
		"204\r\nContent-Type: nonsense":                                  "ok 204 No Content",
		"301 Moved\r\nLocation: ../b c#f":                                "redirect 301 Moved /b%20c#f permanent",
		"307 T\r\nLocation: /caf\xe9":                                    "redirect 307 T /caf%E9",
		"302 Found":                                                      "refused 302 Found",
		"304 Same":                                                       "not modified 304 Same",
		"401 Who":                                                        "denied 401 Who",
		"410 Gone":                                                       "not found 410 Gone",
		"429 Slow\r\nRetry-After: 120":                                   "busy 429 Slow 2m0s",
		"429 Slow\r\nRetry-After: NaN":                                   "busy 429 Slow",
		"500 Oops":                                                       "failed 500 Oops",
		"999 Bots":                                                       "refused 999 Bots",
		"503 Down\r\nDate: Mon, 02 Jan 2006 15:04:05 GMT\r\nRetry-After: Mon, 02 Jan 2006 15:04:35 GMT": "busy 503 Down 30s",
	} {
		s := serveRaw(t, testservers.Send("HTTP/1.1 "+head+"\r\nContent-Length: 0\r\n\r\n"))
		r, err := closing(t, new(Client)).Do(t.Context(), weburl.MustParse(s.url+"/a/"))
		if err != nil {
			t.Fatal(err)
		}
		r.Body.Close()
		got := fmt.Sprintln(r.Status, r.Code, r.Message, r.MediaType, r.Charset, strings.TrimPrefix(r.Location.String(), s.url))
		if r.Permanent {
			got += "permanent"
		}
		if r.RetryAfter != 0 {
			got += r.RetryAfter.String()
		}
		got = strings.Join(strings.Fields(got), " ")
		if got != want {
			t.Errorf("%q gives %q, want %q", head, got, want)
		}
	}
}

func TestHTTPRanges(t *testing.T) {
	const whole = "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nabcdef"
	partial := func(fields, body string) string {
		return fmt.Sprintf("HTTP/1.1 206 Partial\r\n%s\r\nContent-Length: %d\r\n\r\n%s", fields, len(body), body)
	}
	past := func(size string) string {
		return "HTTP/1.1 416 No\r\nContent-Range: bytes */" + size + "\r\nContent-Length: 1\r\n\r\n!"
	}
	for name, tt := range map[string]struct {
		reply  string
		offset int64
		body   string
	}{
		"honoured":         {partial("Content-Range: bytes 4-5/6", "ef"), 4, "ef"},
		"earlier":          {partial("Content-Range: bytes 2-5/6", "cdef"), 2, "cdef"},
		"nothing is left":  {past("4"), 4, ""},
		"ignored":          {whole, 0, "abcdef"},
		"later":            {partial("Content-Range: bytes 5-5/6", "f"), 0, "abcdef"},
		"not to the end":   {partial("Content-Range: bytes 4-4/6", "e"), 0, "abcdef"},
		"wrong length":     {partial("Content-Range: bytes 4-5/6", "e"), 0, "abcdef"},
		"no Content-Range": {partial("X: y", "ef"), 0, "abcdef"},
		"changed":          {partial("Content-Range: bytes 4-5/6\r\nETag: \"new\"", "XY"), 0, "abcdef"},
		"compressed":       {partial("Content-Range: bytes 4-5/6\r\nContent-Encoding: gzip", "XY"), 0, "abcdef"},
		"shrunk":           {past("3"), 0, "abcdef"},
	} {
		s := serveRaw(t, testservers.Send(tt.reply), testservers.Send(whole))
		resp, body := mustRead(t, closing(t, new(Client)), Request{URL: weburl.MustParse(s.url), Offset: 4, ETag: `"old"`})
		if resp.Status != OK || resp.Offset != tt.offset || body != tt.body || resp.Size != int64(len(body)) {
			t.Errorf("%s: %v, %d bytes %q at %d; want %q at %d", name, resp.Status, resp.Size, body, resp.Offset, tt.body, tt.offset)
		}
	}
}

func TestHTTPConnectionReuse(t *testing.T) {
	const chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n"
	ok := testservers.Send(okReply)
	for name, tt := range map[string]struct {
		acts        []testservers.Act
		connections int32
	}{
		"kept":              {[]testservers.Act{ok}, 1},
		"chunked":           {[]testservers.Act{testservers.Send(chunked)}, 1},
		"told to close":     {[]testservers.Act{testservers.Send("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\nok")}, 3},
		"HTTP/1.0":          {[]testservers.Act{sendAndHangUp("HTTP/1.0 200 OK\r\n\r\nok")}, 3},
		"closed while idle": {[]testservers.Act{sendAndHangUp(okReply)}, 3},
		"closed on request": {[]testservers.Act{ok, testservers.HangUp, ok}, 2},
		"408 as a farewell": {[]testservers.Act{ok, sendAndHangUp("HTTP/1.1 408 Idle\r\n\r\n"), ok}, 2},
		"bytes to spare":    {[]testservers.Act{testservers.Send(okReply + "HTTP/1.1 404 Stray\r\n\r\n"), ok}, 2},
	} {
		s := serveRaw(t, tt.acts...)
		c := closing(t, new(Client))
		for range 3 {
			wantBody(t, c, s.url, "ok")
		}
		if got := s.connections.Load(); got != tt.connections {
			t.Errorf("%s: %d connections, want %d", name, got, tt.connections)
		}
	}
}

func TestHTTPBodyClosedEarly(t *testing.T) {
	for name, tt := range map[string]struct {
		first       testservers.Act
		connections int32
	}{
		"short":   {testservers.Send("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nshort"), 1},
		"endless": {testservers.Flood("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", "1\r\nx\r\n"), 2},
		"stalled": {testservers.Send("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nsh"), 2},
	} {
		s := serveRaw(t, tt.first, testservers.Send(okReply))
		c := closing(t, new(Client))
		resp, err := c.Do(t.Context(), weburl.MustParse(s.url))
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		if _, err := resp.Body.Read(make([]byte, 1)); err == nil || errors.Is(err, io.EOF) {
			t.Errorf("%s: a read after Close gives %v", name, err)
		}
		wantBody(t, c, s.url, "ok")
		if got := s.connections.Load(); got != tt.connections {
			t.Errorf("%s: %d connections, want %d", name, got, tt.connections)
		}
	}
}

func TestIdleConnectionsAreBounded(t *testing.T) {
	var pool connPool
	defer pool.close()
	oldest, peer := net.Pipe()
	pool.put(route{port: -1}, oldest)
	pool.idle[route{port: -1}][0].since = time.Now().Add(-time.Second)
	for port := range maxIdleConns {
		conn, _ := net.Pipe()
		pool.put(route{port: port}, conn)
	}
	if _, err := peer.Read(make([]byte, 1)); !errors.Is(err, io.EOF) || pool.idleCount != maxIdleConns {
		t.Errorf("%d idle connections; the oldest gives %v", pool.idleCount, err)
	}
	pool.idle[route{port: 0}][0].since = time.Now().Add(-2 * maxIdleTime)
	pool.sweep()
	conn, _ := pool.take(route{port: 0})
	if conn != nil || pool.idleCount != maxIdleConns-1 {
		t.Errorf("%d idle connections after a sweep", pool.idleCount)
	}
}

func FuzzHTTPResponseFields(f *testing.F) {
	f.Add("text/html; charset=utf-8", "/caf\xe9", "120", "bytes 4-5/6")
	f.Add(";", "//[", "1e999", "bytes */4")
	f.Fuzz(func(t *testing.T, contentType, location, wait, contentRange string) {
		header := http.Header{"Content-Type": {contentType}, "Location": {location}, "Retry-After": {wait}, "Content-Range": {contentRange}}
		for _, code := range []int{206, 302, 416} {
			resp, err := newHTTPResponse(weburl.MustParse("http://example.org/"), http1.Head{Code: code, Header: header, Length: -1})
			if err != nil {
				continue
			}
			applyContentRange(resp, Request{Offset: 4})
			if resp.RetryAfter < 0 || resp.Offset < 0 || resp.Offset > 4 || resp.Size < -1 || resp.Status == Redirect && resp.Location.IsZero() {
				t.Errorf("%+v", resp)
			}
		}
	})
}

const htmlFirst = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"

func TestAcceptFor(t *testing.T) {
	post := requestFor("http://a.test/")
	post.Method = http.MethodPost
	for req, want := range map[Request]string{
		requestFor("http://a.test/a.pdf"): htmlFirst,
		requestFor("http://a.test/a.png"): "image/*,text/html;q=0.9,*/*;q=0.8",
		post:                              "*/*",
	} {
		if got := acceptFor(req); got != want {
			t.Errorf("%s %s: %s", req.method(), req.URL, got)
		}
	}
}

func TestHTTP09OnlyOnTheDefaultPort(t *testing.T) {
	const page = "<p>No status line.</p>"
	c := new(fakeNetwork).client(t, serveRaw(t, sendAndHangUp(page)).address)
	wantBody(t, c, "http://public.test", page)
	wantReason(t, drain(t.Context(), c, "http://public.test:81"), ErrProtocol, "the reply is not HTTP")
}

package http1

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

const (
	ok      = "HTTP/1.1 200 OK\r\n"
	chunked = ok + "Transfer-Encoding: chunked\r\n\r\n"
)

type outcome struct {
	head     Head
	body     string
	err      error
	reusable bool
}

func read(src io.Reader, method string) (o outcome) {
	var r Reader
	r.Reset(src)
	o.head, o.err = r.ReadHead(method)
	if o.err != nil {
		return o
	}
	body, err := io.ReadAll(&r)
	return outcome{o.head, string(body), err, r.Reusable()}
}

var replies = []struct {
	reply, body string
	err         error
	reusable    bool
}{
	{ok + "Content-Length: 2\r\n\r\nab", "ab", nil, true},
	{ok + "content-length: 2, 2\r\nContent-Length:2\r\n\r\nab", "ab", nil, true},
	{ok + "Content-Length: 2\r\n\r\nabc", "ab", nil, false},
	{ok + "Connection: TE, Close\r\nContent-Length: 2\r\n\r\nab", "ab", nil, false},
	{ok + "\r\nto the end", "to the end", nil, false},
	{"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nab", "ab", nil, false},
	{"HTTP/1.0 200 OK\r\nConnection: keep-alive\r\nContent-Length: 2\r\n\r\nab", "ab", nil, true},
	{"\r\n\nHTTP/1.1  200\nnot a field\nContent-Length : 2\n\nab", "ab", nil, true},
	{"HTTP/1.1 103 Early\r\nContent-Length: 9\r\n\r\n" + ok + "Content-Length: 2\r\n\r\nab", "ab", nil, true},
	{"HTTP/1.1 101 Switching\r\n\r\n", "", nil, false},
	{"HTTP/1.1 204 None\r\n\r\n", "", nil, true},
	{"HTTP/1.1 304 Same\r\nContent-Length: 9\r\n\r\n", "", nil, true},
	{ok + "X: " + strings.Repeat("y", 2*bufferSize) + "\r\nContent-Length: 2\r\n\r\nab", "ab", nil, true},
	{chunked + "1;ext=\"x\"\r\na\r\nA \nbcdefghijk\n000\r\nTrailer: x\r\n\r\n", "abcdefghijk", nil, true},
	{ok + "Content-Length: 1\r\nTransfer-Encoding: Chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n", "ab", nil, true},
	{chunked + "2\r\nab\r\n0\r\n", "ab", nil, false},
	{ok + "Content-Length: -1\r\n\r\nab", "ab", nil, false},
	{ok + "Content-Length: 1;\r\n\r\nab", "ab", nil, false},
	{ok + "Content-Length:\r\n\r\nab", "ab", nil, false},
	{ok + "Content-Length: 99999999999999999999\r\n\r\nab", "ab", nil, false},
	{ok + "Transfer-Encoding: binary\r\nContent-Length: 2\r\n\r\nab", "ab", nil, true},
	{ok + "Transfer-Encoding: gzip, chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n", "ab", nil, true},
	{"HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n", "ab", nil, false},
	{"HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n<p>", "<p>", nil, false},
	{"HTTP/1.1 302 Found\r\nLocation: /a\r\n", "", nil, false},
	{"HTTP/1.1 404 Not Found\r\nContent-Length: 9\r\nX: hal", "", nil, false},
	{ok + "Content-Length: 0\r\n", "", nil, false},

	{"", "", io.EOF, false},
	{"HTT", "", io.ErrUnexpectedEOF, false},
	{"<html>", "", ErrNotHTTP, false},
	{"12345HTTP/1.1 200 OK\r\n\r\n", "", ErrNotHTTP, false},
	{"HTTP/1.1 20", "", io.ErrUnexpectedEOF, false},
	{"HTTP/1.1 100 Continue\r\n", "", io.ErrUnexpectedEOF, false},
	{"HTTP/1.1 302 Found\r\nLocation: /hal", "", io.ErrUnexpectedEOF, false},
	{ok + "Content-Type: text/html\r\n", "", io.ErrUnexpectedEOF, false},
	{ok + "Content-Length: 1, 2\r\n\r\nab", "", ErrContentLength, false},
	{ok + "Content-Length: 3\r\n\r\nab", "ab", io.ErrUnexpectedEOF, false},
	{chunked + "3\r\nab", "ab", io.ErrUnexpectedEOF, false},
	{chunked + "1\r\nab\r\n", "a", ErrChunk, false},
	{chunked + "-1\r\n", "", ErrChunk, false},
	{chunked + "ffffffffffffffff\r\n", "", ErrChunk, false},
}

func TestReplies(t *testing.T) {
	for _, tt := range replies {
		got := read(strings.NewReader(tt.reply), http.MethodGet)
		if got.body != tt.body || !errors.Is(got.err, tt.err) || got.reusable != tt.reusable {
			t.Errorf("%.80q: body %q, error %v, reusable %v", tt.reply, got.body, got.err, got.reusable)
		}
	}
}

func TestSloppyStatusLines(t *testing.T) {
	for line, want := range map[string]string{
		"http/1.1 200 OK":          "HTTP/1.1|200|OK",
		"HTTP/1.1 404.3 Not Found": "HTTP/1.1|404|Not Found",
		"HTTP/1.1\t404\tNo":        "HTTP/1.1|404|No",
		"HTTP/1.1 200OK":           "HTTP/1.1|200|OK",
		" \tHTTP/1.1 200 OK":       "HTTP/1.1|200|OK",
		"\ufeffHTTP/1.1 200 OK":    "HTTP/1.1|200|OK",
		"HTTP/1.1 OK":              "HTTP/1.1|200|OK",
		"HTTP/1.1":                 "HTTP/1.1|200|",
		"HTTP 410 Gone":            "HTTP|410|Gone",
		"HTTP/1.1 2000 Odd":        "HTTP/1.1|2000|Odd",
		"ICY 200 OK":               "ICY|200|OK",
	} {
		got := read(iotest.OneByteReader(strings.NewReader(line+"\r\n\r\nab")), http.MethodGet)
		if parts := fmt.Sprintf("%s|%d|%s", got.head.Proto, got.head.Code, got.head.Reason); parts != want || got.body != "ab" {
			t.Errorf("%q: %s, body %q, error %v; want %s", line, parts, got.body, got.err, want)
		}
	}
}

func TestHead(t *testing.T) {
	const lines = "x-a: 1\r\nB: one\r\n\t two\r\nX-A:2 \r\nContent-Length: 7\r\n\r\n"
	got := read(strings.NewReader("HTTP/1.1 404 Not  Here \r\n"+lines), http.MethodHead)
	want := Head{"HTTP/1.1", 404, "Not  Here", http.Header{"X-A": {"1", "2"}, "B": {"one two"}, "Content-Length": {"7"}}, lines, 7, nil}
	if !reflect.DeepEqual(got, outcome{head: want, reusable: true}) {
		t.Errorf("got %+v", got)
	}
}

func TestAppendRequest(t *testing.T) {
	got := AppendRequest(nil, "GET", "/a|b", []Field{{"Host", "h"}, {"x", ""}})
	if want := "GET /a|b HTTP/1.1\r\nHost: h\r\nx: \r\n\r\n"; string(got) != want {
		t.Errorf("got %q", got)
	}
}

// FuzzReader checks that the result does not depend on how the bytes arrive,
// and that it is net/http's wherever both accept the reply.
func FuzzReader(f *testing.F) {
	for _, tt := range replies {
		if len(tt.reply) < 1000 {
			f.Add(tt.reply)
		}
	}
	f.Fuzz(func(t *testing.T, reply string) {
		got := read(strings.NewReader(reply), http.MethodGet)
		slow := read(iotest.DataErrReader(iotest.OneByteReader(strings.NewReader(reply))), http.MethodGet)
		slow.reusable = got.reusable
		if !reflect.DeepEqual(got, slow) {
			t.Fatalf("at once %+v\nbyte by byte %+v", got, slow)
		}
		peer, err := http.ReadResponse(bufio.NewReader(strings.NewReader(reply)), nil)
		if err != nil || peer.StatusCode < 200 {
			return
		}
		body, err := io.ReadAll(peer.Body)
		if err != nil || readsLikeABrowser(peer, reply) {
			return
		}
		if got.err != nil || got.head.Code != peer.StatusCode || got.body != string(body) {
			t.Fatalf("got %+v\nnet/http %d %q", got, peer.StatusCode, body)
		}
		for name, values := range peer.Header {
			trimmed := func(a, b string) bool { return fmt.Sprint(strings.Fields(a)) == fmt.Sprint(strings.Fields(b)) }
			// net/http rewrites these two.
			if name != "Content-Length" && name != "Cache-Control" && !slices.EqualFunc(got.head.Header[name], values, trimmed) {
				t.Errorf("%s is %q, and for net/http %q", name, got.head.Header[name], values)
			}
		}
	})
}

// readsLikeABrowser reports the replies on which the two differ on purpose:
// net/http keeps spaces in a field's name, reads a body after a 205, and ignores
// Transfer-Encoding before HTTP/1.1.
func readsLikeABrowser(peer *http.Response, reply string) bool {
	for name := range peer.Header {
		if strings.Contains(name, " ") {
			return true
		}
	}
	return peer.StatusCode == http.StatusResetContent || !peer.ProtoAtLeast(1, 1) && strings.Contains(strings.ToLower(reply), "transfer-encoding")
}

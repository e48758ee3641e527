package fetch

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

// drain reads a response to its end without keeping it.
func drain(ctx context.Context, c *Client, url string) error {
	resp, err := c.Get(ctx, weburl.MustParse(url))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	return err
}

func TestHTTPFaults(t *testing.T) {
	const (
		start    = "HTTP/1.1 200 OK\r\n"
		chunked  = start + "Transfer-Encoding: chunked\r\n\r\n"
		tooLarge = "response header is larger than 256 KiB"
		cutShort = "transfer cut short"
	)
	for name, tt := range map[string]struct {
		act  testservers.Act
		kind error
		text string
	}{
		"endless headers":         {testservers.Flood(start, "X: y\r\n"), ErrProtocol, tooLarge},
		"endless header":          {testservers.Flood(start+"X: ", "y"), ErrProtocol, tooLarge},
		"endless blank lines":     {testservers.Flood("", "\r\n"), ErrProtocol, tooLarge},
		"endless interim replies": {testservers.Flood("", "HTTP/1.1 100 Continue\r\n\r\n"), ErrProtocol, tooLarge},
		"endless trailer":         {testservers.Flood(chunked+"0\r\n", "X: y\r\n"), ErrProtocol, tooLarge},
		"endless chunk line":      {testservers.Flood(chunked+"1;", "x"), ErrProtocol, "invalid chunked encoding"},
		"not HTTP":                {testservers.Send("220 FTP ready\r\n"), ErrProtocol, "the reply is not HTTP"},
		"two lengths":             {testservers.Send(start + "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab"), ErrProtocol, "invalid Content-Length"},
		"bad Location":            {testservers.Send("HTTP/1.1 302 F\r\nLocation: http://[\r\n\r\n"), ErrProtocol, "redirect to an invalid URL"},
		"no answer":               {testservers.HangUp, ErrTruncated, "connection closed without an answer"},
		"header cut short":        {sendAndHangUp(start + "X: y"), ErrTruncated, cutShort},
		"body cut short":          {sendAndHangUp(start + "Content-Length: 9\r\n\r\nabc"), ErrTruncated, cutShort},
		"last chunk missing":      {sendAndHangUp(chunked + "2\r\nab\r\n"), ErrTruncated, cutShort},
		"silence":                 {testservers.Silence, ErrTimeout, "timed out"},
		"silence in the body":     {testservers.Send(start + "Content-Length: 9\r\n\r\nabc"), ErrTimeout, "timed out"},
	} {
		t.Run(name, func(t *testing.T) {
			c := closing(t, new(Client))
			if errors.Is(tt.kind, ErrTimeout) {
				c.Timeout = 100 * time.Millisecond
			}
			wantReason(t, drain(t.Context(), c, serveRaw(t, tt.act).url), tt.kind, tt.text)
		})
	}
}

func TestDeadlineEndsAnEndlessResponse(t *testing.T) {
	for name, act := range map[string]testservers.Act{
		"dripping header":    testservers.Drip("HTTP/1.1 200 OK\r\nX: ", "y"),
		"dripping body":      testservers.Drip("HTTP/1.1 200 OK\r\n\r\n", "x"),
		"endless body":       testservers.Flood("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", "1\r\nx\r\n"),
		"endless empty gzip": testservers.Flood("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n", compress(t, "gzip", "")),
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			defer cancel()
			wantReason(t, drain(ctx, closing(t, &Client{Timeout: time.Minute}), serveRaw(t, act).url), ErrTimeout, "timed out")
		})
	}
}

func TestTimeoutLimitsSilenceOnly(t *testing.T) {
	t.Parallel()
	const timeout, pieces = time.Second, 30
	slow := func(w http.ResponseWriter, _ *http.Request) {
		for range pieces {
			testservers.Say(w, "x")
			w.(http.Flusher).Flush()
			time.Sleep(timeout / 25)
		}
	}
	for _, protocol := range []string{"http/1.1", "h2"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			server, c, _ := serveHTTP2(t, slow)
			c.Timeout = timeout
			c.TLS.NextProtos = []string{protocol}
			wantBody(t, c, server.URL, strings.Repeat("x", pieces))
		})
	}
}

func TestCancelInterruptsARead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	resp, err := closing(t, new(Client)).Get(ctx, weburl.MustParse(serveRaw(t, testservers.Send("HTTP/1.1 200 OK\r\n\r\n")).url))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	time.AfterFunc(10*time.Millisecond, cancel)
	_, err = io.ReadAll(resp.Body)
	wantReason(t, err, context.Canceled, "canceled")
}

func TestTLSFaults(t *testing.T) {
	server, trusting, _ := serveHTTP2(t, func(http.ResponseWriter, *http.Request) {})
	wantReason(t, drain(t.Context(), &Client{TLS: testservers.NewCertificate(t).Client}, server.URL), ErrTLS, "certificate signed by unknown authority")

	later := trusting.TLS.Clone()
	later.Time = func() time.Time { return time.Now().AddDate(1, 0, 0) }
	wantReason(t, drain(t.Context(), &Client{TLS: later}, server.URL), ErrTLS, "certificate has expired or is not yet valid")

	trusting.LookupHost = func(context.Context, string) ([]netip.Addr, error) { return loopbackAddrs()[:1], nil }
	wantReason(t, drain(t.Context(), trusting, strings.Replace(server.URL, "127.0.0.1", "other.test", 1)), ErrTLS, "certificate is for another host")

	plain := testservers.Mock(t, func(conn net.Conn) {
		testservers.Say(conn, "HTTP/1.1 400 Bad Request\r\n\r\n")
		testservers.Silence(conn)
	})
	wantReason(t, drain(t.Context(), trusting, "https://"+plain), ErrTLS, "the reply is not TLS")

	err := drain(t.Context(), &Client{Timeout: 100 * time.Millisecond}, "https://"+testservers.Mock(t, testservers.Silence))
	if !errors.Is(err, ErrTimeout) {
		t.Errorf("a silent handshake gives %v", err)
	}
}

func TestErrorsMaskPasswords(t *testing.T) {
	s := serveRaw(t, testservers.HangUp)
	if err := drain(t.Context(), new(Client), "http://ann:s3cret@"+s.address); err == nil || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("error %v", err)
	}
}

func TestUnsupportedSchemes(t *testing.T) {
	for url, text := range map[string]string{
		"ldap://example.org/o=x": "ldap: URLs cannot be retrieved",
		"x-new:thing":            "x-new: URLs cannot be retrieved",
		"cid:a@example.org":      "cid: URLs need the message that they refer to",
	} {
		wantReason(t, drain(t.Context(), new(Client), url), ErrUnsupported, text)
		if Retrievable(weburl.MustParse(url)) {
			t.Errorf("%s is said to be retrievable", url)
		}
	}
}

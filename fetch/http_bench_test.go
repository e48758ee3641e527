package fetch

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

// servePage answers as nginx does, with a page of a documentation site's mean
// size. It allocates nothing for a request.
func servePage(t testing.TB) string {
	const size = 26 << 10
	reply := fmt.Appendf(nil, "HTTP/1.1 200 OK\r\nServer: nginx/1.22.1\r\nDate: Mon, 02 Jan 2006 15:04:05 GMT\r\n"+
		"Content-Type: text/html\r\nContent-Length: %d\r\nLast-Modified: Mon, 02 Jan 2006 15:04:05 GMT\r\n"+
		"Connection: keep-alive\r\nETag: \"43b940e5-6800\"\r\nAccept-Ranges: bytes\r\n\r\n%s", size, strings.Repeat("x", size))
	return "http://" + testservers.Mock(t, func(conn net.Conn) {
		for request := make([]byte, 4096); ; {
			n, err := conn.Read(request)
			if err == nil && bytes.HasSuffix(request[:n], []byte("\r\n\r\n")) {
				_, err = conn.Write(reply)
			}
			if err != nil {
				return
			}
		}
	}) + "/api/java.base/java/lang/String.html"
}

// pageGetter returns a function that gets a page as a crawl does.
func pageGetter(t testing.TB) func() {
	c := closing(t, &Client{Timeout: time.Minute})
	u := weburl.MustParse(servePage(t))
	var page bytes.Buffer
	return func() {
		resp, err := c.Do(t.Context(), u)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		page.Reset()
		if _, err := page.ReadFrom(resp.Body); err != nil {
			t.Fatal(err)
		}
	}
}

func TestHTTPAllocations(t *testing.T) {
	if got := testing.AllocsPerRun(200, pageGetter(t)); got > 14 {
		t.Errorf("%v allocations for a page", got)
	}
}

// BenchmarkHTTPPage includes the server's work, which "socket" shows alone.
func BenchmarkHTTPPage(b *testing.B) {
	b.Run("wend", func(b *testing.B) {
		b.ReportAllocs()
		for get := pageGetter(b); b.Loop(); {
			get()
		}
	})
	b.Run("net-http", func(b *testing.B) {
		b.ReportAllocs()
		transport := &http.Transport{ReadBufferSize: 64 << 10}
		defer transport.CloseIdleConnections()
		req, _ := http.NewRequestWithContext(b.Context(), http.MethodGet, servePage(b), nil)
		for page := new(bytes.Buffer); b.Loop(); page.Reset() {
			resp, err := transport.RoundTrip(req)
			if err != nil {
				b.Fatal(err)
			}
			if _, err := page.ReadFrom(resp.Body); err != nil {
				b.Fatal(err)
			}
			resp.Body.Close()
		}
	})
	b.Run("socket", func(b *testing.B) {
		conn, err := new(net.Dialer).DialContext(b.Context(), "tcp", weburl.MustParse(servePage(b)).Host())
		if err != nil {
			b.Fatal(err)
		}
		defer conn.Close()
		for reply := make([]byte, 64<<10); b.Loop(); {
			testservers.Say(conn, "GET / HTTP/1.1\r\n\r\n")
			if _, err := io.ReadAtLeast(conn, reply, 26<<10); err != nil {
				b.Fatal(err)
			}
		}
	})
}

package fetch

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

func fixedProxy(url string) func(weburl.URL) (weburl.URL, error) {
	return func(weburl.URL) (weburl.URL, error) { return weburl.Parse(url) }
}

func TestProxyVariables(t *testing.T) {
	const p = "http://p/"
	for _, tt := range []struct{ environ, url, want string }{
		{"http_proxy=p:3128", "http://a", "http://p:3128/"},
		{"http_proxy=p", "http://127.0.0.1", p},
		{"http_proxy=p", "https://a", ""},
		{"HTTPS_PROXY=p", "https://a", p},
		{"http_proxy=p|HTTP_PROXY=q", "http://a", p},
		{"HTTP_PROXY=q|http_proxy=p", "http://a", p},
		{"HTTP_PROXY=p|REQUEST_METHOD=GET", "http://a", ""},
		{"ALL_PROXY=socks5://p", "https://a", "socks5://p"},
		{"all_proxy=p", "gopher://a", ""},
		{"wais_proxy=p", "wais://a/db", p},
		{"ldap_proxy=p", "ldap://a/", p},
		{"z39_50r_proxy=p", "z39.50r://a/db", p},
		{"news_proxy=p|no_proxy=a", "news:comp.lang.go", p},
		{"no_proxy=p", "no://a", ""},
		{"http_proxy=p|no_proxy=*", "http://a", ""},
		{"http_proxy=p|NO_PROXY=x, .Example.org", "http://www.example.org", ""},
		{"http_proxy=p|no_proxy=example.org", "http://badexample.org", p},
		{"http_proxy=p|no_proxy=a:80", "http://a", ""},
		{"http_proxy=p|no_proxy=a:81", "http://a", p},
		{"http_proxy=p|no_proxy=10.0.0.0/8", "http://10.1.2.3", ""},
		{"http_proxy=p|no_proxy=2.3", "http://10.1.2.3", p},
		{"http_proxy=p|no_proxy=::1", "http://[::1]", ""},
	} {
		got, err := readProxyEnvironment(strings.Split(tt.environ, "|")).proxyFor(weburl.MustParse(tt.url))
		if err != nil || got.String() != tt.want {
			t.Errorf("%s with %s: %q, %v; want %q", tt.url, tt.environ, got, err, tt.want)
		}
	}
}

func TestBadProxyVariables(t *testing.T) {
	for value, text := range map[string]string{
		"http://ann:s3cret@[": "the variable http_proxy is not a URL",
		"socks4://p":          "a proxy must be http, https or socks5, not socks4",
	} {
		t.Setenv("http_proxy", value)
		wantReason(t, drain(t.Context(), new(fakeNetwork).client(t, ""), "http://public.test"), ErrUnreachable, text)
	}
}

func TestGatewayRequestBytes(t *testing.T) {
	const fields = "\r\nUser-Agent: test\r\nAccept: " + htmlFirst + "\r\nAccept-Encoding: gzip, deflate, br, zstd\r\n"
	const proxyLogin = "Proxy-Authorization: Basic YW5uOnBAc3M=\r\n\r\n"
	for url, want := range map[string]string{
		"http://a.test/x|y?#frag":      "GET http://a.test/x|y? HTTP/1.1\r\nHost: a.test" + fields,
		"wais://a.test:9110/demo?ship": "GET wais://a.test:9110/demo?ship HTTP/1.1\r\nHost: a.test:9110" + fields,
		"ftp://bob:pw@a.test/f":        "GET ftp://a.test/f HTTP/1.1\r\nHost: a.test" + fields + "Authorization: Basic Ym9iOnB3\r\n",
		"x-new:a b":                    "GET x-new:a%20b HTTP/1.1\r\nHost: HOST" + fields,
	} {
		s := serveRaw(t, testservers.Send(okReply))
		wantBody(t, closing(t, &Client{UserAgent: "test", Proxy: fixedProxy("http://ann:p%40ss@" + s.address)}), url, "ok")
		if got := s.request(0); got != want+proxyLogin {
			t.Errorf("sent %q\nwant %q", got, want+proxyLogin)
		}
	}
}

func TestTunnelRequestBytes(t *testing.T) {
	s := serveRaw(t, testservers.Send("HTTP/1.1 403 Not there\r\n\r\n"))
	err := drain(t.Context(), &Client{Proxy: fixedProxy("http://ann:pw@" + s.address)}, "https://bob:secret@a.test/private")
	wantReason(t, err, ErrUnreachable, "proxy: 403 Not there")
	if got, want := s.request(0), "CONNECT a.test:443 HTTP/1.1\r\nHost: a.test:443\r\nProxy-Authorization: Basic YW5uOnB3\r\n\r\n"; got != want {
		t.Errorf("sent %q\nwant %q", got, want)
	}
}

func TestSOCKSBytes(t *testing.T) {
	address := testservers.Mock(t, func(conn net.Conn) {
		for _, turn := range [][2]string{
			{"\x05\x02\x00\x02", "\x05\x02"},
			{"\x01\x03ann\x02pw", "\x01\x00"},
			{"\x05\x01\x00\x03\x06a.test\x00\x50", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"},
			{"GET / HTTP/1.1\r\nHost: a.test\r\n", okReply},
		} {
			got := make([]byte, len(turn[0]))
			if _, err := io.ReadFull(conn, got); err != nil || string(got) != turn[0] {
				t.Errorf("sent %q, %v; want %q", got, err, turn[0])
				return
			}
			testservers.Say(conn, turn[1])
		}
		testservers.Silence(conn)
	})
	wantBody(t, closing(t, &Client{Proxy: fixedProxy("socks5h://ann:pw@" + address)}), "http://a.test/", "ok")
}

func TestTinyproxy(t *testing.T) {
	proxy := testservers.Tinyproxy(t)
	plain := serveRaw(t, testservers.Send(okReply))
	secure, c, _ := serveHTTP2(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Proto, r.Header["Proxy-Authorization"])
	})
	c.Proxy = fixedProxy("http://ann:s3cret@" + proxy)
	for range 2 {
		wantBody(t, c, plain.url, "ok")
		wantBody(t, c, secure.URL, "HTTP/2.0[]")
	}
	if got := plain.request(1); !strings.Contains(got, "tinyproxy") {
		t.Errorf("this did not come through the proxy: %q", got)
	}

	stranger := closing(t, &Client{Proxy: fixedProxy("http://" + proxy)})
	if resp, _ := mustRead(t, stranger, requestFor(plain.url)); resp.Status != Denied || resp.Code != 407 {
		t.Errorf("without a login: %v, %d", resp.Status, resp.Code)
	}
	wantReason(t, drain(t.Context(), stranger, secure.URL), ErrUnreachable, "proxy: 407 Proxy Authentication Required")
}

func FuzzNoProxy(f *testing.F) {
	f.Add("*.example.org:80, [::1],10.0.0.0/8")
	f.Fuzz(func(t *testing.T, list string) {
		env := proxyEnvironment{"no": list}
		if env.bypasses(weburl.MustParse("http://a.test/")) && !strings.Contains(strings.ToLower(list), "test") && !strings.Contains(list, "*") {
			t.Errorf("%q covers a.test", list)
		}
	})
}

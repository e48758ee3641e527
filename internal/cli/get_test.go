package cli

import (
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

// A getSite is the server of the get scripts. The query steers its /file:
// "version" says which it is, "cut" after how many bytes the first "times"
// answers end, and "ranges=no" and "etag=no" take those abilities away.
type getSite struct {
	mu   sync.Mutex
	hits map[string]int
	log  strings.Builder
}

func (s *getSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.hits[r.RequestURI]++
	hit, logged := s.hits[r.RequestURI], s.log.String()
	fmt.Fprintln(&s.log, strings.TrimSpace(r.URL.Path+" "+r.Header.Get("Range")))
	if r.URL.Path == "/log" {
		s.log.Reset()
	}
	s.mu.Unlock()

	query := r.URL.Query()
	number := func(name string) int {
		n, _ := strconv.Atoi(query.Get(name))
		return n
	}
	failing := !query.Has("times") || hit <= number("times")
	switch r.URL.Path {
	case "/log":
		fmt.Fprint(w, logged)
	case "/echo":
		user, password, _ := r.BasicAuth()
		fmt.Fprintf(w, "%s %s token=%s login=%s:%s agent=%s\n", r.Proto, r.RequestURI, r.Header.Get("X-Token"), user, password, r.UserAgent())
	case "/redirect":
		http.Redirect(w, r, query.Get("to"), http.StatusFound)
	case "/status":
		if failing {
			w.Header().Set("Retry-After", query.Get("wait"))
			w.WriteHeader(number("code"))
		}
		fmt.Fprintln(w, "answer", hit)
	case "/silent":
		<-r.Context().Done()
	case "/zipped":
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		fmt.Fprintln(zipped, "unzipped")
		zipped.Close()
	case "/file":
		if query.Get("ranges") == "no" {
			r.Header.Del("Range")
		}
		if query.Get("etag") != "no" {
			w.Header().Set("ETag", strconv.Quote(query.Get("version")))
		}
		if query.Has("cut") && failing {
			w = cutWriter{w, number("cut")}
		}
		var content strings.Builder
		for line := range 2000 {
			fmt.Fprintf(&content, "%4s %4d\n", query.Get("version"), line)
		}
		modified, _ := time.Parse("2006", query.Get("year"))
		http.ServeContent(w, r, "", modified, strings.NewReader(content.String()))
	default:
		fmt.Fprintln(w, "page", r.URL.Path)
	}
}

// A cutWriter hangs up within its first write.
type cutWriter struct {
	http.ResponseWriter
	after int
}

func (w cutWriter) Write(p []byte) (int, error) {
	fmt.Fprintf(w.ResponseWriter, "%s", p[:min(w.after, len(p))])
	w.ResponseWriter.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

func TestGetScripts(t *testing.T) {
	cert := testservers.NewCertificate(t)
	runScripts(t, "get", func(env *testscript.Env) error {
		site := &getSite{hits: map[string]int{}}
		for _, name := range []string{"SITE", "OTHER", "SECURE"} {
			server := httptest.NewUnstartedServer(site)
			server.Config.ErrorLog = log.New(io.Discard, "", 0)
			if name == "SECURE" {
				server.TLS, server.EnableHTTP2 = cert.Server, true
				server.StartTLS()
			} else {
				server.Start()
			}
			env.Defer(server.Close)
			env.Setenv(name, server.URL)
			env.Setenv(name+"_HOST", server.Listener.Addr().String())
		}
		env.Setenv("CERT", cert.File)
		return nil
	})
}

func TestRemoteName(t *testing.T) {
	for url, want := range map[string]string{
		"http://h/a/caf%C3%A9%20b.txt?q=1#f": "café b.txt",
		"http://h/caf%E9":                    "café",
		"http://h/docs/":                     "index.html",
		"http://h/..%2F..%5Cx":               ".._.._x",
		"http://h/a%0A%1B%E2%80%AEb":         "a___b",
		"ftp://h/pub/f.txt;type=a":           "f.txt",
		"ftp://h/pub/":                       "index",
		"gopher://h/0readme":                 "readme",
		"gopher://h/9..":                     "_..",
		"gopher://h/9/dir/f.zip":             "f.zip",
		"data:text/plain,a/b":                "data",
	} {
		if got := remoteName(weburl.MustParse(url)); got != want {
			t.Errorf("%s is named %q, want %q", url, got, want)
		}
	}
}

func TestSecretsGoToStartsOnly(t *testing.T) {
	f := clientFlags{headers: []string{"X-Token: t"}, user: "ann:pw", noNetrc: true}
	client, err := f.client([]weburl.URL{weburl.MustParse("http://a.test/"), weburl.MustParse("https://b.test/")})
	if err != nil {
		t.Fatal(err)
	}
	for url, want := range map[string]bool{
		"http://a.test/x": true, "https://a.test/": true, "https://b.test/x": true,
		"http://b.test/": false, "http://b.test:443/": false, "http://a.test:443/": false,
		"http://a.test:8080/": false, "http://sub.a.test/": false, "ftp://a.test/": false,
	} {
		u := weburl.MustParse(url)
		if _, _, login := client.Login(u); login != want || (len(client.Header(u)) > 0) != want {
			t.Errorf("%s: login %v, header %v", url, login, client.Header(u))
		}
	}
}

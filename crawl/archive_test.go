package crawl_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/internal/testkit/warctest"
	"github.com/wend/wend/weburl"
)

func (s session) warc() string { return filepath.Join(filepath.Dir(s.path), "site.warc.gz") }

func (s session) records() []warctest.Record {
	return warctest.Read(s, filepath.Join(filepath.Dir(s.path), "site*.warc.gz"))
}

func (s session) archived() (urls []string) {
	for _, url := range slices.Sorted(maps.Keys(warctest.Bodies(s, s.records()))) {
		if !strings.HasSuffix(url, "robots.txt") {
			urls = append(urls, strings.TrimPrefix(url, s.prefix))
		}
	}
	return urls
}

// expectSameFromArchive crawls the session's archive, and compares the graphs.
func (s session) expectSameFromArchive(cfg crawl.Config) {
	s.Helper()
	start, _ := weburl.FromFilePath(s.warc())
	again := newSession(s.T, s.prefix)
	again.run(cfg, start.String())
	got, want := again.graph(), s.graph()
	same(s, "pages", len(got), len(want))
	for i := range min(len(got), len(want)) {
		same(s, "page", got[i], want[i])
	}
}

func gzipped(text string) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	w.Close()
	return packed.Bytes()
}

func TestAnArchiveHoldsWhatPagesNeedAndGivesTheSameGraph(t *testing.T) {
	cdn := newSite(t, routes{
		"/s.css": typed("text/css", "@font-face{src:url(f.woff2)}"), "/f.woff2": typed("font/woff2", "font"), "/moved.png": redirect("/i.png"),
		"/i.png": typed("image/png", "png"), "/page": "<h1 id=top>", "/file.zip": typed("application/zip", "zip"),
	})
	site := newSite(t, routes{
		"/robots.txt": typed("text/plain", "User-agent: *\nDisallow: /docs/private\nCrawl-delay: 0.001"),
		"/docs/": fmt.Sprintf(`<link rel=stylesheet href="%s/s.css"><img src="%[1]s/moved.png"><script type=module>import "/app.js?v=1"</script>`, cdn.URL) +
			linksTo("packed", "gone", "old", "private", "big.zip", "/outside", cdn.URL+"/page#top", cdn.URL+"/file.zip", closedURL(t)),
		"/app.js?v=1": typed("application/javascript", `import {a} from "./a.js"; import("./lazy.js")`),
		"/a.js":       typed("text/javascript", ""), "/lazy.js": typed("text/javascript", ""), "/outside": "",
		"/docs/old": redirect("/docs/packed"), "/docs/big.zip": typed("application/zip", strings.Repeat("0123456789", 300_000)),
		"/docs/packed": func(w http.ResponseWriter, r *http.Request) {
			same(t, "codings", r.Header.Get("Accept-Encoding"), "gzip, deflate, br")
			w.Header().Set("Content-Encoding", "gzip")
			w.(http.Flusher).Flush()
			_, _ = w.Write(gzipped("<title>Packed</title>"))
		},
	})
	for _, external := range []bool{false, true} {
		s := newSession(t, site.URL)
		s.run(crawl.Config{WARC: s.warc(), MaxBody: 1000, CheckExternal: external, Retries: new(0), Prune: true}, "/docs/")
		want := []string{"/a.js", "/app.js?v=1", "/docs/", "/docs/big.zip", "/docs/gone", "/docs/old", "/docs/packed", "/lazy.js",
			cdn.URL + "/f.woff2", cdn.URL + "/i.png", cdn.URL + "/moved.png", cdn.URL + "/s.css"}
		if external { // they are read for their anchors
			want = append(want, "/outside", cdn.URL+"/page")
		}
		same(t, "archived", sorted(s.archived()), sorted(want))
		bodies := warctest.Bodies(t, s.records())
		same(t, "size", len(bodies[site.URL+"/docs/big.zip"].Payload()), 3_000_000)
		same(t, "coded body", bodies[site.URL+"/docs/packed"].Payload(), gzipped("<title>Packed</title>"))
		site.drain()
		s.expectSameFromArchive(crawl.Config{Prune: true})
		same(t, "requests for the archive", site.drain(), nil)
	}
}

func TestAnArchiveOfOtherProtocols(t *testing.T) {
	root := testservers.Tree(t, map[string]string{"a.txt": "text\n", "sub/b.bin": "\x00\x01", "index.gmi": "=> a.txt\n=> gone\n=> sub/\n"})
	cert := testservers.NewCertificate(t)
	small := testservers.Pygopherd(t, root, cert)
	for _, start := range []string{"ftp://ann:s3cret@" + testservers.Pyftpdlib(t, root, "") + "/", "gopher://" + small + "/", "gemini://" + small + "/index.gmi"} {
		s := newSession(t, "")
		s.run(crawl.Config{WARC: s.warc(), Client: &fetch.Client{TLS: cert.Client}}, start)
		var payloads []string
		for _, r := range warctest.Bodies(t, s.records()) {
			payloads = append(payloads, strings.ReplaceAll(string(r.Payload()), "\r", ""))
			if strings.Contains(r.URL, "s3cret") {
				t.Errorf("%s has the password", r.URL)
			}
		}
		if !slices.Contains(payloads, "text\n") || !slices.Contains(payloads, "\x00\x01") {
			t.Errorf("%s: the archive holds %q", start, payloads)
		}
		s.expectSameFromArchive(crawl.Config{})
	}
}

func TestSecretsStayOutOfAnArchive(t *testing.T) {
	site := newSite(t, routes{"*": func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "SECRET-from-server"})
		w.Header().Set("X-Echo", "saw "+r.Header.Get("X-Api-Key"))
		w.Header().Set("X-Csrf-Token", "SECRET-from-server")
		w.Header().Set("Location", "//bob:SECRET-of-bob@127.0.0.1/")
		w.Header().Set("X-Kept", "yes")
		fmt.Fprint(w, linksTo("/next"))
	}})
	client := loggedIn("SECRET-cookie")
	client.Header = func(weburl.URL) http.Header {
		return http.Header{"X-Api-Key": {"SECRET-key"}, "Accept": {"SECRET/type"}}
	}
	s := newSession(t, site.URL)
	s.run(crawl.Config{WARC: strings.TrimSuffix(s.warc(), ".gz"), Client: client}, strings.Replace(site.URL, "//", "//ann:SECRET-password@", 1))
	same(t, "records", len(warctest.Bodies(t, warctest.Read(t, strings.TrimSuffix(s.warc(), ".gz")))), 3)
	content, _ := os.ReadFile(strings.TrimSuffix(s.warc(), ".gz"))
	for _, word := range []string{"SECRET", "Authorization", "Cookie", "X-Api-Key", "ann"} {
		if bytes.Contains(content, []byte(word+":")) || word == "SECRET" && bytes.Contains(content, []byte(word)) {
			t.Errorf("the archive holds %q:\n%s", word, content)
		}
	}
	same(t, "other fields", bytes.Count(content, []byte("X-Kept: yes")), 2)
}

func TestARefreshAddsRevisitsAndNoTrouble(t *testing.T) {
	validated := func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader("validated"))
	}
	site := newSite(t, routes{"/": linksTo("/same", "/validated", "/changes", "/fails"), "/same": "same", "/validated": validated, "/changes": "old", "/fails": "good"})
	s := newSession(t, site.URL)
	s.run(crawl.Config{WARC: s.warc()}, "/")
	before := len(s.records())
	s.run(crawl.Config{}, "/")
	same(t, "records after a run with nothing to do", len(s.records()), before)

	site.set("/changes", "new")
	site.set("/fails", answer(http.StatusInternalServerError))
	s.run(crawl.Config{Refresh: true, Retries: new(0)}, "/") // the crawl keeps its archive
	var added []string
	for _, r := range s.records()[before:] {
		if r.Type != "request" && r.URL != "" {
			added = append(added, fmt.Sprint(strings.TrimPrefix(r.URL, site.URL), " ", r.Type, " ", filepath.Base(r.Get("WARC-Profile"))))
		}
	}
	same(t, "added", sorted(added), []string{"/ revisit identical-payload-digest", "/changes response .", "/same revisit identical-payload-digest", "/validated revisit server-not-modified"})
}

func TestACrawlThatGainsAnArchiveIsFetchedAgain(t *testing.T) {
	site := newSite(t, routes{"/": linksTo("/a"), "/a": func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader("a"))
	}})
	for _, refresh := range []bool{false, true} {
		s := newSession(t, site.URL)
		s.run(crawl.Config{}, "/")
		s.run(crawl.Config{WARC: s.warc(), Refresh: refresh})
		same(t, "archived", s.archived(), []string{"/", "/a"})
	}
}

func TestRequisitesAreKeptPastMaxDepth(t *testing.T) {
	site := newSite(t, routes{"/": `<link rel=stylesheet href=s.css><a href=a>a</a>`, "/s.css": typed("text/css", "p{background:url(i.png)}"), "*": "fine"})
	s := newSession(t, site.URL)
	s.run(crawl.Config{WARC: s.warc(), MaxDepth: new(0)}, "/")
	s.expect("/ ok", "/a pending", "/s.css ok", "/i.png ok")
	s.expectSameFromArchive(crawl.Config{})
}

func TestLargeAndCutBodies(t *testing.T) {
	mebibyte := bytes.Repeat([]byte("x"), 1<<20)
	stream := func(n int, pause time.Duration) handler {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "video/mp4")
			for i := 0; i < n && r.Context().Err() == nil; i++ {
				_, _ = w.Write(mebibyte)
				time.Sleep(pause)
			}
		}
	}
	site := newSite(t, routes{
		"/": linksTo("/slow", "/endless", "/cut.zip", "/long"), "/slow": stream(8, 400*time.Millisecond), "/endless": stream(100, 0),
		"/long": linksTo("/") + strings.Repeat("<p>", 10_000),
		"/cut.zip": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/zip")
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "a part")
		},
	})
	s := newSession(t, site.URL)
	s.run(crawl.Config{WARC: s.warc(), MaxBody: 1000, MaxDownload: 10 << 20, Timeout: 3 * time.Second}, "/")
	s.expect("/ ok", "/slow ok", "/endless unverified larger than 10 MiB (--max-download)", "/cut.zip broken cut short", "/long unverified --max-body")
	var got []string
	for url, r := range warctest.Bodies(t, s.records()) {
		got = append(got, fmt.Sprint(strings.TrimPrefix(url, site.URL), " ", len(r.Payload()), " ", r.Get("WARC-Truncated")))
	}
	same(t, "bodies", sorted(got)[1:], []string{"/cut.zip 6 disconnect", "/endless 10485760 length", "/long 30021 ", "/robots.txt 0 ", "/slow 8388608 "})
	start, _ := weburl.FromFilePath(s.warc())
	again := newSession(t, site.URL)
	again.run(crawl.Config{}, start.String())
	again.expect("/ ok", "/slow ok", "/endless unverified --max-download", "/cut.zip broken cut short", "/long unverified --max-body")
}

func TestArchiveFilesRollOverAndAreGuarded(t *testing.T) {
	site := newSite(t, routes{"/": linksTo("/0", "/1", "/2", "/3", "/4", "/5", "/6", "/7", "/8", "/9"), "*": "fine"})
	s := newSession(t, site.URL)
	cfg := crawl.Config{WARC: s.warc(), WARCSize: 3000, MaxPages: 8}
	files := s.run(cfg, "/").WARCFiles
	for _, path := range files {
		if info, err := os.Stat(path); err != nil || info.Size() > 3000 || len(files) < 3 {
			t.Fatalf("%s, one of %d: %v, %v", path, len(files), info, err)
		}
	}
	fails := func(s session, want string) {
		t.Helper()
		if _, err := s.try(t.Context(), cfg, "/"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	cfg.MaxPages = 0
	fails(newSession(t, site.URL), "is not this crawl's archive")
	last := files[len(files)-1]
	content, _ := os.ReadFile(last)
	same(t, "cutting", os.WriteFile(last, content[:len(content)-1], 0o600), nil)
	fails(s, "an older copy, or was cut short")
	same(t, "removing", os.Remove(last), nil)
	fails(s, "lacks "+last)
	same(t, "tearing", os.WriteFile(last, append(content, "\x1f\x8btorn"...), 0o600), nil)
	s.run(cfg, "/")
	same(t, "archived", len(s.archived()), 11)
	s.expectSameFromArchive(crawl.Config{})
}

func TestConcurrentVisitsKeepTheirOwnBodies(t *testing.T) {
	body := func(n int) string {
		return strings.Repeat(linksTo(fmt.Sprint("/", (2*n+1)%500), fmt.Sprint("/", (2*n+2)%500)), 1+n%40)
	}
	site := newSite(t, routes{"*": func(w http.ResponseWriter, r *http.Request) {
		n, _ := numberIn(r.RequestURI, "/", 500)
		fmt.Fprint(w, body(n))
	}})
	s := newSession(t, site.URL)
	s.run(crawl.Config{WARC: s.warc(), PerHost: 64}, "/0")
	bodies := warctest.Bodies(t, s.records())
	for n := range 500 {
		same(t, "body", string(bodies[fmt.Sprint(site.URL, "/", n)].Payload()), body(n))
	}
}

//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/wend/wend/internal/testkit/testenv"
	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/internal/testkit/warctest"
)

// summary describes a document by its heading, the colour of that, and its picture.
const summary = `((d) => [d.querySelector("h1").textContent, d.defaultView.getComputedStyle(d.querySelector("h1")).color, d.images[0].naturalWidth].join())`

// archiveApplication archives a site that needs its scripts, its data and another host.
func archiveApplication(t *testing.T, dir string) (start string) {
	serve := func(files map[string]string) *httptest.Server {
		return httptest.NewServer(http.FileServer(http.Dir(testservers.Tree(t, files))))
	}
	cdn := serve(map[string]string{"s.css": "h1 { color: rgb(0, 128, 0) }", "i.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="77" height="77"><circle cx="38" cy="38" r="30"/></svg>`})
	defer cdn.Close()
	site := serve(map[string]string{
		"index.html": fmt.Sprintf(`<!doctype html><title>Kilns</title><link rel=stylesheet href="%s/s.css"><h1>As served</h1><img src="%[1]s/i.svg"><script type=module src="/app.js"></script>`, cdn.URL),
		"app.js":     `import {load} from "./load.js"; load().then(data => document.querySelector("h1").textContent = data.title)`,
		"load.js":    `fetch("/", {method: "POST", body: "csrf_token=SECRET-token"}); export const load = async () => (await fetch("/data.json")).json()`, "data.json": `{"title": "From the data"}`,
	})
	defer site.Close()
	runIn(t, dir, "crawl", site.URL, "--db", "site.db", "--warc", "site.warc.gz", "--render")
	runIn(t, dir, "crawl", site.URL, "--db", "site.db", "--refresh", "--render")
	for _, r := range warctest.Read(t, filepath.Join(dir, "site.warc.gz")) {
		if r.Type == "request" && bytes.Contains(r.Block, []byte("SECRET")) {
			t.Errorf("the archive holds %s", r.Block)
		}
	}
	return site.URL + "/"
}

// expectInBrowser opens a URL, and waits for an expression to have a value.
func expectInBrowser(t *testing.T, url, expression, want string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")),
		chromedp.NoSandbox, // which root cannot have
		chromedp.DisableGPU, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stop := context.WithTimeout(context.Background(), 2*time.Minute)
	defer stop()
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	defer stop()
	ctx, stop = chromedp.NewContext(ctx)
	defer stop()
	must(t, chromedp.Do(ctx, chromedp.Navigate(url)))
	for {
		got, err := chromedp.Run(ctx, chromedp.Evaluate[string](expression))
		if got == want {
			return
		}
		time.Sleep(100 * time.Millisecond)
		if ctx.Err() != nil {
			t.Fatalf("%s shows %q (%v), want %q", url, got, err, want)
		}
	}
}

func TestReplayWebPageShowsTheArchive(t *testing.T) {
	program := os.Getenv("WEND_REPLAYWEBPAGE")
	if program == "" {
		testenv.Missing(t, "needs WEND_REPLAYWEBPAGE, a folder with ui.js and sw.js of the npm package replaywebpage")
	}
	testenv.Program(t, "chromium")
	dir := t.TempDir()
	start := archiveApplication(t, dir)
	runIn(t, dir, "export", "site.db", "-o", "site.wacz")
	mux := http.NewServeMux()
	mux.Handle("/files/", http.StripPrefix("/files/", http.FileServer(http.Dir(dir))))
	mux.Handle("/replay/", http.StripPrefix("/replay/", http.FileServer(http.Dir(program))))
	mux.HandleFunc("/replay/{$}", func(w http.ResponseWriter, _ *http.Request) { // until the service worker answers for it
		fmt.Fprint(w, "<!doctype html><script>setTimeout(() => location.reload(), 200)</script>")
	})
	mux.HandleFunc("/{name}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><script src="/replay/ui.js"></script><replay-web-page source="/files/%s" url="%s" embed="replayonly" style="height: 90vh"></replay-web-page>`,
			html.EscapeString(r.PathValue("name")), start)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	// The page is in a frame within a frame, each behind shadow roots.
	const replayed = `(function find(root) {
		for (const e of root.querySelectorAll("*")) {
			if (e.src?.includes("mp_/")) return e.contentDocument;
			const inner = e.shadowRoot ?? e.contentDocument, found = inner && find(inner);
			if (found) return found;
		}
	})(document)`
	for _, name := range []string{"site.warc.gz", "site.wacz"} {
		expectInBrowser(t, server.URL+"/"+name, summary+"("+replayed+")", "From the data,rgb(0, 128, 0),77")
	}
	runIn(t, dir, "export", "site.db", "--format", "mirror", "-o", "copy")
	expectInBrowser(t, "file://"+filepath.Join(dir, "copy", "index.html"), summary+"(document)", "As served,rgb(0, 128, 0),77")
}

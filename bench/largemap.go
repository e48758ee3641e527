package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// largeMap maps a million pages, and counts what Chromium loads for the first view
// from a server that compresses nothing.
func (b *bench) largeMap() error {
	defer b.remove("site.db*")
	defer b.remove("large")
	site := &syntheticSite{pages: 1_000_000, hosts: 20}
	if err := site.start(); err != nil {
		return err
	}
	_, err := b.once(b.crawlJob(site.startURL(), "--scope", "all"))
	site.stop()
	if err := errors.Join(err, b.expectPages("site.db", site.pages)); err != nil {
		return err
	}
	c, err := b.once(job{args: []string{b.wend, "map", "site.db", "-o", "large/"}})
	if err != nil {
		return err
	}
	folder := filepath.Join(b.dir, "large")
	var files, size int64
	err = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(path)
		if err == nil && !info.IsDir() {
			files, size = files+1, size+info.Size()
		}
		return err
	})
	if err != nil {
		return err
	}
	requests, loaded, err := b.firstView(folder)
	header("Wall", "CPU", "Memory", "Files", "Their size", "First view: requests", "Loaded")
	row("%v | %d | %.0f MB | %d | %.1f MB", c, files, float64(size)/1e6, requests, float64(loaded)/1e6)
	return err
}

func (b *bench) firstView(folder string) (requests, loaded int64, err error) {
	var asked, sent atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, err := fs.ReadFile(os.DirFS(folder), r.URL.Path[1:])
		if err != nil {
			http.NotFound(w, r)
			return
		}
		asked.Add(1)
		sent.Add(int64(len(content)))
		if strings.HasSuffix(r.URL.Path, ".js") {
			w.Header().Set("Content-Type", "text/javascript")
		}
		_, _ = w.Write(content) // a failure shows in the page
	}))
	defer server.Close()
	page, err := b.output("chromium-headless-shell", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--window-size=1280,800", "--virtual-time-budget=120000", "--dump-dom", server.URL+"/index.html")
	if err == nil && !strings.Contains(page, `<p id="status" role="status" hidden`) {
		err = fmt.Errorf("the map in %s did not open", folder)
	}
	return asked.Load(), sent.Load(), err
}

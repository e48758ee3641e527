package graph_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/store/engine"
	"github.com/wend/wend/internal/testkit/storetest"
	"github.com/wend/wend/weburl"
)

func crawlAndLoad(t *testing.T, start string) *graph.Graph {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	name := filepath.Join(t.TempDir(), "site.db")
	u, err := weburl.Parse(start)
	must(err)
	db, err := crawl.Open(t.Context(), name)
	must(err)
	_, err = db.Run(t.Context(), crawl.Config{Prune: true}, u)
	must(err)
	must(db.Close())
	reader, err := engine.OpenReader(t.Context(), name)
	must(err)
	defer reader.Close()
	g, err := graph.Load(t.Context(), reader)
	must(err)
	return g
}

func TestLoadKeepsWhatAPersonCanVisit(t *testing.T) {
	mux := http.NewServeMux()
	for path, target := range map[string]string{"/{$}": "/home", "/old": "/older", "/older": "/a"} {
		mux.Handle(path, http.RedirectHandler(target, http.StatusFound))
	}
	for path, body := range map[string]string{
		"/home":    `<html><a href=old>1</a><a href=a>2</a><a href=gone>3</a><a href=home#top>4</a><a href=tel:1>5</a><img src=logo><img src=lost>`,
		"/a":       `<html><a href=/>1</a><a href=refresh>2</a><a href=notes>3</a>`,
		"/refresh": `<html><meta http-equiv=refresh content="0; url=home">`,
		"/notes":   "Plain text.",
		"/logo":    "GIF89a",
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
	}
	server := httptest.NewServer(mux)
	defer server.Close()

	g := crawlAndLoad(t, server.URL)
	path := func(page int32) string { return strings.TrimPrefix(g.Pages[page].URL, server.URL) }
	var got []string
	for page, p := range g.Pages {
		line := fmt.Sprint(path(int32(page)), " ", p.State, " start=", p.Start)
		for _, target := range g.Links.Of(page) {
			line += " " + path(target)
		}
		got = append(got, line)
	}
	want := []string{
		"/a ok start=false /home /notes /refresh",
		"/gone broken start=false",
		"/home ok start=true /a /gone",
		"/notes ok start=false",
		"/refresh ok start=false /home",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestLoadFoldsMachinery(t *testing.T) {
	db := storetest.Site(t,
		"index duplicate=home : a", "home : a1 old lost away ^talk ^edit rss home2",
		"a : index gone", "a1 variant=a : trash", "old : >a1", "home2 nothing-new=home : post", "post",
		"lost soft-404", "away redirects-to-the-front-page : >home", "talk broken dead-tool=talk", "edit pruned", "rss feed",
		"gone broken", "trash broken")
	g, err := graph.Load(t.Context(), db)
	storetest.Equal(t, "error", err, nil)
	var got []string
	for page, p := range g.Pages {
		line := fmt.Sprint(p.URL, " start=", p.Start)
		for _, target := range g.Links.Of(page) {
			line += " " + g.Pages[target].URL
		}
		got = append(got, strings.ReplaceAll(line, storetest.Origin, ""))
	}
	storetest.Equal(t, "places", got, []string{"a start=false gone home", "gone start=false", "home start=true a post", "post start=false"})
}

func TestOneFeedLeavesAManualItsTemplateLinks(t *testing.T) {
	const pages = 30
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var n int
		if _, err := fmt.Sscanf(r.URL.Path, "/p%d.html", &n); err == nil {
			fmt.Fprintf(w, `<html><title>Page %d</title><link rel=alternate type=application/rss+xml href=feed.xml>
<nav><a href=p0.html>Up</a></nav><main>Text %[1]d. <a href=p%d.html>Next</a></main>`, n, (n+1)%pages)
		} else if r.URL.Path == "/feed.xml" {
			w.Header().Set("Content-Type", "application/rss+xml")
			fmt.Fprint(w, `<?xml version="1.0"?><rss version="2.0"><channel><title>News</title></channel></rss>`)
		} else {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()

	g := crawlAndLoad(t, server.URL+"/p0.html")
	if up := len(g.Links.Reverse().Of(0)); len(g.Pages) != pages || up != pages-1 {
		t.Errorf("%d of %d pages link up", up, len(g.Pages))
	}
}

package crawl_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/weburl"
)

type cannedReply struct {
	mediaType, body string
	header          http.Header
}

// cannedWeb answers in place of the network, with an empty page unless it has another.
type cannedWeb map[string]cannedReply

func (c cannedWeb) Send(_ context.Context, req fetch.Request) (*fetch.Response, error) {
	reply := c[req.URL.String()]
	return &fetch.Response{
		Status: fetch.OK, Code: http.StatusOK, MediaType: cmp.Or(reply.mediaType, "text/html"), Header: reply.header,
		Size: int64(len(reply.body)), Body: io.NopCloser(strings.NewReader(reply.body)),
	}, nil
}

type storedPage struct {
	crawl.Page
	Canonical string // of the start only
}

// crawl returns the pages that a crawl from http://own.test/ stores, by URL.
func (c cannedWeb) crawl(t *testing.T, cfg crawl.Config) map[string]storedPage {
	t.Helper()
	db, err := crawl.OpenTemporary(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	cfg.Fetcher, cfg.Concurrency = c, 4
	if _, err := db.Run(t.Context(), cfg, weburl.MustParse("http://own.test/")); err != nil {
		t.Fatal(err)
	}
	pages := map[string]storedPage{}
	for p, err := range db.Pages(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		pages[p.URL] = storedPage{Page: p}
	}
	facts, err := db.Facts(t.Context(), "http://own.test/")
	if err != nil {
		t.Fatal(err)
	}
	pages["http://own.test/"] = storedPage{pages["http://own.test/"].Page, facts.Canonical}
	return pages
}

func TestHeadersSpeakForAPage(t *testing.T) {
	header := http.Header{"Link": {"</real>; rel=canonical"}, "X-Robots-Tag": {"wend: nofollow"}}
	pages := cannedWeb{"http://own.test/": {body: linksTo("/next"), header: header}}.crawl(t, crawl.Config{NoFollow: true})
	same(t, "canonical", pages["http://own.test/"].Canonical, "http://own.test/real")
	same(t, "reason", pages["http://own.test/next"].Reason, "nofollow")
}

func TestExampleNamesAreSkipped(t *testing.T) {
	urls := []string{"http://example.com/", "http://a.example.org./", "http://b.invalid/", "http://own.test:81/", "http://myexample.com/", "http://localhost/"}
	web := cannedWeb{"http://own.test/": {body: linksTo(urls...)}}
	remap := []crawl.Remap{{From: weburl.MustParse("http://example.com/docs/"), To: weburl.MustParse("http://b.invalid/")}}
	for want, cfg := range map[string]crawl.Config{
		"sssooo": {SkipExamples: true}, "osoooo": {SkipExamples: true, Remap: remap}, "oooooo": {SkipExamples: true, AllowPrivate: true},
	} {
		cfg.CheckExternal = true
		pages, got := web.crawl(t, cfg), ""
		for _, url := range urls {
			got += fmt.Sprint(pages[url].State)[:1]
		}
		same(t, "the initials of the states", got, want)
	}
}

func TestSitemapsAreReadByTheirContent(t *testing.T) {
	const entry = "<url><loc>http://own.test/Yahoo!</loc></url></urlset>"
	for _, sitemap := range []cannedReply{
		{mediaType: "text/plain", body: "\ufeffhttp://own.test/Yahoo!\r\n"},
		{mediaType: "text/html", body: "<urlset>" + entry},
		{mediaType: "application/x-xml", body: "<?xml version='1.0'?><!--" + strings.Repeat(" ", 33<<20) + "--><urlset>" + entry},
	} {
		web := cannedWeb{"http://own.test/robots.txt": {body: "Sitemap: http://own.test/map"}, "http://own.test/map": sitemap}
		same(t, sitemap.mediaType, web.crawl(t, crawl.Config{Sitemap: true})["http://own.test/Yahoo!"].State, crawl.OK)
	}
}

func TestALongBaseIsNotStoredWithEveryLink(t *testing.T) {
	body := `<base href="/` + strings.Repeat("a", 20_000) + `/">`
	for i := range 2000 {
		body += fmt.Sprintf("<a href=%d>", i)
	}
	pages := cannedWeb{"http://own.test/": {body: body + linksTo("/short")}}.crawl(t, crawl.Config{})
	same(t, "states", []crawl.State{pages["http://own.test/"].State, pages["http://own.test/short"].State}, []crawl.State{crawl.Unverified, crawl.OK})
	if len(pages) > 200 {
		t.Errorf("%d URLs are stored", len(pages))
	}
}

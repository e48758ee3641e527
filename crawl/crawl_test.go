package crawl_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

func tree() routes {
	return routes{
		"/": linksTo("/a", "/b"), "/a": linksTo("/a1", "/a2", "/"), "/b": linksTo("/b1", "/a"),
		"/a1": linksTo("/deep"), "/a2": "", "/b1": "", "/deep": "",
	}
}

func TestOrder(t *testing.T) {
	for order, want := range map[crawl.Order]string{
		crawl.BreadthFirst: "/robots.txt / /a /b /a1 /a2 /b1 /deep",
		crawl.DepthFirst:   "/robots.txt / /a /a1 /deep /a2 /b /b1",
	} {
		site := newSite(t, tree())
		s := newSession(t, site.URL)
		s.run(crawl.Config{Order: order, Concurrency: 1}, "/")
		same(t, "requests", site.drain(), strings.Fields(want))
		for seq, path := range strings.Fields(want)[1:] {
			same(t, "seq of "+path, s.pages()[path].Seq, seq+1)
		}
	}
}

func TestOrderAcrossHosts(t *testing.T) {
	site := newSite(t, routes{
		"/": linksTo("//b.test/1", "/2", "//b.test/3"), "/1": linksTo("//a.test/4", "/5"), "/2": linksTo("//c.test/6"), "*": "",
	})
	for order, want := range map[crawl.Order]string{crawl.BreadthFirst: "/ /1 /2 /3 /4 /5 /6", crawl.DepthFirst: "/ /1 /4 /5 /2 /6 /3"} {
		cfg := crawl.Config{Order: order, Concurrency: 1, Scope: crawl.ScopeAll, IgnoreRobots: true, Client: site.network(nil)}
		newSession(t, "http://a.test").run(cfg, "/")
		same(t, string(order), site.drain(), strings.Fields(want))
	}
}

func TestLimitsLeavePagesPendingUntilRaised(t *testing.T) {
	site := newSite(t, tree())
	s := newSession(t, site.URL)
	stats := s.run(crawl.Config{MaxDepth: new(0)}, "/")
	same(t, "stop", stats.Stop, crawl.AtMaxDepth)
	s.expect("/ ok", "/a pending", "/b pending")

	stats = s.run(crawl.Config{MaxPages: 4}, "/")
	same(t, "stop and fetches", []any{stats.Stop, stats.Fetched, stats.Pages[crawl.OK]}, []any{crawl.AtMaxPages, 3, 4})
	same(t, "fetches under the stored limit", s.run(crawl.Config{}).Fetched, 0)

	stats = s.run(crawl.Config{MaxPages: 100})
	same(t, "stop and fetches", []any{stats.Stop, stats.Fetched}, []any{crawl.Finished, 3})
	site.drain()
	stats = s.run(crawl.Config{}, "/")
	same(t, "a finished crawl", []any{stats.Resumed, stats.Links, site.drain()}, []any{true, 8, []string{}})
}

func TestDepthIsTheLeastWhateverTheOrder(t *testing.T) {
	site := newSite(t, routes{
		"/": linksTo("/long", "/short"), "/long": linksTo("/longer"), "/longer": linksTo("/goal"),
		"/short": redirect("/moved"), "/moved": linksTo("/goal"), "/goal": linksTo("/beyond"), "/beyond": linksTo("/far"),
	})
	s := newSession(t, site.URL)
	s.run(crawl.Config{Order: crawl.DepthFirst, Concurrency: 1, MaxDepth: new(3)}, "/")
	s.expectSome("/beyond ok", "/far pending")
	same(t, "depth", s.pages()["/goal"].Depth, 2)
}

func TestScopes(t *testing.T) {
	site := newSite(t, routes{"*": "", "/docs/index.html": linksTo(
		"a", "/docs2", "/other", "http://www.a.test:8080/docs/port", "http://cdn.a.test/sub", "http://b.test/far")})
	for scope, want := range map[crawl.Scope]string{
		crawl.ScopePrefix: "/docs/a /docs/index.html",
		crawl.ScopeHost:   "/docs/a /docs/index.html /docs/port /docs2 /other",
		crawl.ScopeDomain: "/docs/a /docs/index.html /docs/port /docs2 /other /sub",
		crawl.ScopeAll:    "/docs/a /docs/index.html /docs/port /docs2 /far /other /sub",
	} {
		newSession(t, "http://www.a.test").run(crawl.Config{Scope: scope, IgnoreRobots: true, Client: site.network(nil)}, "/docs/index.html")
		same(t, string(scope), sorted(site.drain()), strings.Fields(want))
	}
}

func TestRedirectOfAStartMovesItsScope(t *testing.T) {
	site := newSite(t, routes{
		"/old/": redirect("/hop"), "/hop": redirect("/new/"), "/new/": linksTo("a", "/old/b"),
		"/two/": linksTo("/new/early") + `<meta http-equiv=refresh content="0; url=/elsewhere/">`, "*": "",
	})
	s := newSession(t, site.URL)
	stats := s.run(crawl.Config{Concurrency: 1}, "/two/", "/old/")
	s.expect("/old/ redirect", "/hop redirect", "/new/ ok", "/new/a ok", "/old/b skipped out of scope",
		"/two/ ok", "/new/early ok", "/elsewhere/ skipped")
	same(t, "where the start led", stats.Starts[1].URL, site.URL+"/new/")
}

func TestExternalLinksAreTriedButNotFollowed(t *testing.T) {
	site := newSite(t, routes{
		"/in/": linksTo("/out", "//b.test/page", "//b.test/wall", "wall"), "/out": linksTo("/no"), "/page": linksTo("/no"),
		"/wall": answer(403), "/in/wall": answer(403),
	})
	s := newSession(t, "http://a.test")
	s.run(crawl.Config{Client: site.network(nil), CheckOwnHost: true}, "/in/")
	s.expect("/in/ ok", "/out ok", "/in/wall broken 403", "http://b.test/page skipped", "http://b.test/wall skipped")
	s.run(crawl.Config{Client: site.network(nil), CheckExternal: true}, "/in/")
	s.expect("/in/ ok", "/out ok", "/in/wall broken 403", "http://b.test/page ok", "http://b.test/wall unverified 403")
}

func TestNarrowing(t *testing.T) {
	site := newSite(t, routes{"*": "", "/": linksTo("/a?x=1", "/a?x=2", "/b", "/c") + `<a rel=nofollow href=/d></a><form action=/e></form>`})
	patterns := []*regexp.Regexp{regexp.MustCompile(`/[bc]$`)}
	for want, cfg := range map[string]crawl.Config{
		"/ /a?x=1 /a?x=2 /b /c /d": {},
		"/ /b /c /d":               {Query: crawl.QuerySkip},
		"/ /a /b /c /d":            {Query: crawl.QueryStrip},
		"/ /a?x=1 /a?x=2 /b /c":    {NoFollow: true},
		"/ /b /c":                  {Include: patterns},
		"/ /a?x=1 /a?x=2 /d":       {Exclude: patterns},
		"/":                        {Schemes: []string{"HTTPS"}},
	} {
		cfg.IgnoreRobots = true
		newSession(t, site.URL).run(cfg, "/")
		same(t, fmt.Sprintf("%+v", cfg), sorted(site.drain()), strings.Fields(want))
	}
}

func TestLinksAndSpelling(t *testing.T) {
	site := newSite(t, routes{"/%7eme?sig=%2f": "", "/": "<title>Home</title>\n" +
		`<a href="/%7eme?sig=%2f#é b">one</a> <img src="/~me?sig=%2F" alt=two>` + "\n" +
		`<a href="#top">up</a> <a href="tel:123">call</a> <a href="http://a:b@[x">bad</a> <a href="mailto:a@b.test">mail</a>`})
	s := newSession(t, site.URL)
	s.run(crawl.Config{}, "/")
	same(t, "requests", site.drain(), []string{"/robots.txt", "/", "/%7eme?sig=%2f"})
	s.expect("/ ok", "/~me?sig=%2F ok", "tel:123 skipped", "http://a:xxxxx@[x broken invalid URL", "mailto:a@b.test skipped")
	same(t, "links", s.links("/")[:3], []crawl.Link{
		{Target: site.URL + "/~me?sig=%2F", Fragment: "%C3%A9%20b", Kind: links.Anchor, Text: "one", Line: 2, Column: 10},
		{Target: site.URL + "/~me?sig=%2F", Kind: links.Embed, Text: "two", Line: 2, Column: 48},
		{Target: site.URL + "/", Fragment: "top", Kind: links.Anchor, Text: "up", Line: 3, Column: 10},
	})
	same(t, "title", s.pages()["/"].Title, "Home")
}

func TestOnlyDocumentsAreDownloaded(t *testing.T) {
	site := newSite(t, routes{
		"/":      linksTo("/a.png", "/b.png", "/File:c.png", "/notes.txt", "/bare"),
		"/a.png": typed("image/png", "png"), "/File:c.png": linksTo("/found"), "/notes.txt": typed("text/plain", "http://b.test/"),
		"/b.png": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "image/png")
			if r.Method == http.MethodHead {
				w.WriteHeader(http.StatusNotFound)
			}
		},
		"/bare": func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["Content-Type"] = nil
			fmt.Fprint(w, "<!doctype html>", linksTo("/sniffed"))
		},
	})
	s := newSession(t, site.URL)
	s.run(crawl.Config{IgnoreRobots: true, Concurrency: 1}, "/")
	same(t, "requests", strings.Join(site.drain(), ", "),
		"/, HEAD /a.png, HEAD /b.png, /b.png, HEAD /File:c.png, /File:c.png, /notes.txt, /bare, /found, /sniffed")
	s.expectSome("/b.png ok")
	same(t, "size", s.pages()["/a.png"].Size, 3)
}

func TestRedirectLoopsAndChains(t *testing.T) {
	site := newSite(t, routes{
		"/": linksTo("/self", "/into", "/gate", "/chain"), "/self": redirect("/self"),
		"/into": redirect("/ping"), "/ping": redirect("/pong"), "/pong": redirect("/ping"),
		"/login": answer(302, "Location", "/gate", "Set-Cookie", "in=1"),
		"/gate": func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Cookie") == "" {
				redirect("/login")(w, r)
			}
		},
		"*": func(w http.ResponseWriter, r *http.Request) { redirect(r.URL.Path+"x")(w, r) },
	})
	s := newSession(t, site.URL)
	s.run(crawl.Config{}, "/")
	s.expectSome("/self broken redirect loop", "/into redirect", "/ping broken redirect loop", "/pong broken redirect loop",
		"/gate ok", "/chain"+strings.Repeat("x", 20)+" broken more than 20 redirects")
}

func TestSitemaps(t *testing.T) {
	named, guessed, none := newSite(t, routes{"*": ""}), newSite(t, routes{"*": ""}), newSite(t, routes{"/docs/": ""})
	urlset := func(url string) string { return "<urlset><url><loc>" + url + "</loc></url></urlset>" }
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	fmt.Fprint(zip, urlset(named.URL+"/docs/hidden"))
	zip.Close()
	named.set("/robots.txt", "Sitemap: "+named.URL+"/index.xml")
	named.set("/index.xml", typed("text/xml", "<sitemapindex><sitemap><loc>"+named.URL+"/part</loc></sitemap></sitemapindex>"))
	named.set("/part", typed("application/octet-stream", packed.String()))
	guessed.set("/sitemap.xml", typed("application/xml", urlset(guessed.URL+"/docs/hidden")))
	for site, want := range map[*site][]string{
		named:   {"/docs/ ok", "/index.xml ok", "/part ok", "/docs/hidden ok"},
		guessed: {"/docs/ ok", "/sitemap.xml ok", "/docs/hidden ok"},
		none:    {"/docs/ ok"},
	} {
		s := newSession(t, site.URL)
		s.run(crawl.Config{}, "/docs/")
		s.run(crawl.Config{Sitemap: true}, "/docs/")
		s.expect(want...)
	}
}

func TestRefresh(t *testing.T) {
	unchanged := 0
	site := newSite(t, routes{"/": linksTo("/same", "/gone", "/flaky"), "/flaky": linksTo("/kept"), "*": ""})
	site.set("/same", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		if r.Header.Get("If-None-Match") == `"1"` {
			unchanged++
			w.WriteHeader(http.StatusNotModified)
			return
		}
		fmt.Fprint(w, "<title>Same</title>", linksTo("/child"))
	})
	s := newSession(t, site.URL)
	s.run(crawl.Config{}, "/")
	site.set("/", linksTo("/same", "/new", "/flaky"))
	site.set("/child", nil)
	site.set("/flaky", answer(500))
	s.run(crawl.Config{Refresh: true, Retries: new(0)}, "/")
	s.expect("/ ok", "/same ok", "/child broken 404", "/new ok", "/flaky broken 500", "/kept ok")
	same(t, "the unchanged page", []any{unchanged, s.pages()["/same"].Title, s.pages()["/same"].Code}, []any{1, "Same", 200})
}

func TestAnotherCrawlIsRefused(t *testing.T) {
	site := newSite(t, tree())
	s := newSession(t, site.URL)
	s.run(crawl.Config{}, "/")
	before, _ := os.ReadFile(s.path)
	for want, try := range map[string]func() (crawl.Stats, error){
		"started from " + site.URL:            func() (crawl.Stats, error) { return s.try(t.Context(), crawl.Config{}, "/a") },
		"scope is prefix there and host here": func() (crawl.Stats, error) { return s.try(t.Context(), crawl.Config{Scope: crawl.ScopeHost}) },
	} {
		if _, err := try(); !errors.Is(err, crawl.ErrOtherCrawl) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	after, _ := os.ReadFile(s.path)
	same(t, "the file is untouched", bytes.Equal(before, after), true)
}

func TestBadConfigurations(t *testing.T) {
	s := newSession(t, "")
	for want, cfg := range map[string]crawl.Config{
		"must be one of":    {Scope: "wide"},
		"negative":          {Retries: new(-1)},
		"not a folder":      {Root: s.path + "x"},
		"a start is needed": {},
	} {
		if _, err := s.try(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := s.try(t.Context(), crawl.Config{}, "tel:123"); err == nil {
		t.Error("a tel: URL was taken as a start")
	}
}

func TestAWiderScopeLeavesWhatIsNeverFetched(t *testing.T) {
	site := newSite(t, routes{"*": "", "/docs/": linksTo("/page") + `<form action="/form"></form><a rel="nofollow" href="/shunned">a</a>`})
	s := newSession(t, site.URL)
	s.run(crawl.Config{NoFollow: true}, "/docs/")
	s.run(crawl.Config{NoFollow: true, CheckExternal: true}, "/docs/")
	s.expect("/docs/ ok", "/page ok", "/form skipped form action", "/shunned skipped nofollow")
}

func TestARedirectToItselfIsRemappedToo(t *testing.T) {
	live := newSite(t, routes{"*": ""})
	staging := newSite(t, routes{"/": redirect(live.URL + "/")})
	s := newSession(t, staging.URL)
	s.run(crawl.Config{Remap: []crawl.Remap{{From: weburl.MustParse(live.URL), To: weburl.MustParse(staging.URL)}}}, "/")
	s.expect("/ broken redirect loop")
	same(t, "requests to the live site", live.drain(), nil)
}

package crawl_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/testkit/pgtest"
)

// An app answers with a page's HTML, or with "" for a 404.
type app func(r *http.Request) string

func newApp(t *testing.T, a app) *site {
	return newSite(t, routes{"*": func(w http.ResponseWriter, r *http.Request) {
		if page := a(r); page != "" {
			typed("text/html", page)(w, r)
		} else {
			w.WriteHeader(http.StatusNotFound)
		}
	}})
}

// link takes pairs of a URL and a text.
func link(pairs ...any) (html string) {
	for pair := range slices.Chunk(pairs, 2) {
		html += fmt.Sprintf("<li><a href=\"%v\">%v</a>\n", pair[0], pair[1])
	}
	return html
}

func page(title, nav, main string) string {
	return fmt.Sprintf("<title>%s - Site</title><nav>%s</nav><main><h1>%s</h1>%s</main>", title, nav, title, main)
}

const noindex = `<meta name=robots content=noindex>`

// numberIn returns the number after a prefix, if it is below a limit.
func numberIn(s, prefix string, limit int) (int, bool) {
	digits, found := strings.CutPrefix(s, prefix)
	n, err := strconv.Atoi(digits)
	return n, found && err == nil && n >= 0 && n < limit
}

func repeat(n int, item func(i int) string) (html string) {
	for i := range n {
		html += item(i)
	}
	return html
}

// realPages returns the pages that work and are no machinery.
func (s session) realPages() (urls []string) {
	pages, db := s.pages(), s.snapshot()
	defer db.Close()
	for url, p := range pages {
		if facts, err := db.Facts(s.Context(), p.URL); err != nil {
			s.Fatal(err)
		} else if facts.Real && p.MediaType == "text/html" {
			urls = append(urls, url)
		}
	}
	return sorted(urls)
}

func (s session) facts(path string) crawl.Facts {
	s.Helper()
	db := s.snapshot()
	defer db.Close()
	facts, err := db.Facts(s.Context(), s.prefix+path)
	if err != nil {
		s.Fatal(err)
	}
	return facts
}

func TestPruningLosesNoPage(t *testing.T) {
	const size = 120
	byID := func(index func(i int) string, body func(n int) string) app {
		return func(r *http.Request) string {
			if n, ok := numberIn(r.RequestURI, "/?id=", size); ok {
				return body(n)
			} else if r.RequestURI == "/" {
				return page("Items", "", repeat(size, index))
			}
			return ""
		}
	}
	first := func(i int) string { return strings.Repeat(link("/?id=0", "next"), max(1-i, 0)) }
	for name, c := range map[string]struct {
		app  app
		want int
	}{
		"a list of ids": {byID(func(i int) string { return link(fmt.Sprint("/?id=", i), "more") },
			func(n int) string { return page("Items", "", fmt.Sprint("Item ", n)) }), size + 1},
		"a chain of ids": {byID(first,
			func(n int) string {
				return page(fmt.Sprint("Item ", n), link(fmt.Sprint("/?id=", (n+1)%size), "next"), "Text")
			}), size + 1},
		"a chain of page numbers": {func(r *http.Request) string {
			if n, ok := numberIn(r.RequestURI, "/?page=", size); ok || r.RequestURI == "/" {
				return page(fmt.Sprint("Part ", r.URL.Query().Get("page")), "", link(fmt.Sprint("/?page=", (n+1)%size), "next"))
			}
			return ""
		}, size + 1},
		"a tree of titles and links": {func(r *http.Request) string {
			if depth := strings.Count(r.URL.Path, "/"); strings.Trim(r.URL.Path, "/012") == "" && depth <= 4 {
				return page("Page "+r.URL.Path, "", strings.Repeat(link("0/", "child", "1/", "child", "2/", "child"), min(4-depth, 1)))
			}
			return ""
		}, 1 + 3 + 9 + 27},
		"three copies of each page": {func(r *http.Request) string {
			if r.RequestURI == "/" {
				return page("Home", "", link("/en/p0", "start"))
			}
			n, ok := numberIn(r.URL.Path[min(3, len(r.URL.Path)):], "/p", 40)
			if !ok {
				return ""
			}
			name := fmt.Sprint("p", n)
			return page(name, link("/en/"+name, "English", "/fr/"+name, "Français", "/de/"+name, "Deutsch"), link(fmt.Sprint("p", (n+1)%40), "next"))
		}, 1 + 3*40},
		"a staging site": {func(r *http.Request) string {
			if n, ok := numberIn(r.RequestURI, "/p", size); ok || r.RequestURI == "/" {
				return noindex + page(r.RequestURI, link(fmt.Sprint("/p", (n+1)%size), "next", "/p0", "first"), "Text")
			}
			return ""
		}, size + 1},
		"one canonical on every page": {func(r *http.Request) string {
			if n, ok := numberIn(r.RequestURI, "/p", 30); ok || r.RequestURI == "/" {
				return `<link rel=canonical href=/>` + page(r.RequestURI, "", link(fmt.Sprint("/p", (n+1)%30), "next"))
			}
			return ""
		}, 31},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, newApp(t, c.app).URL)
			s.run(crawl.Config{Prune: true}, "/")
			same(t, "real pages", len(s.realPages()), c.want)
		})
	}
}

func TestAPagedArchiveIsFollowedToItsEnd(t *testing.T) {
	const listings = 500
	for _, prefix := range []string{"/archive?page=", "/archive/page/"} {
		site := newApp(t, func(r *http.Request) string {
			if n, ok := numberIn(r.RequestURI, "/post/", listings); ok {
				return page(fmt.Sprint("Post ", n), "", "Text")
			}
			// The listing goes on for ever, with nothing on it.
			if n, ok := numberIn(r.RequestURI, prefix, 1<<30); ok {
				return noindex + page("Archive", link(fmt.Sprint(prefix, n+1), "older"), strings.Repeat(link(fmt.Sprint("/post/", n), "A post"), min(max(listings-n, 0), 1)))
			}
			return strings.Repeat(page("Home", link(prefix+"0", "Archive"), "Welcome"), max(2-len(r.RequestURI), 0))
		})
		s := newSession(t, site.URL)
		stats := s.run(crawl.Config{Prune: true}, "/")
		same(t, "real pages", len(s.realPages()), listings+1)
		if stats.Fetched > 2*listings+listings/3 {
			t.Errorf("%s: %d requests", prefix, stats.Fetched)
		}
	}
}

// wiki has 60 articles, each with tools, and a calendar and filters that never end.
// One author links to an old version that is gone.
func wiki(r *http.Request) string {
	const articles = 60
	query := r.URL.Query()
	furniture := link("/", "Home", "/calendar?month=2020-01", "Calendar", "/shop", "Shop")
	n, isArticle := numberIn(r.URL.Path, "/wiki/Article_", articles)
	title := fmt.Sprint("Article ", n)
	switch {
	case r.RequestURI == "/":
		return page("Home", furniture, link("/wiki/Article_0", "Begin"))
	case r.URL.Path == "/calendar":
		month, err := time.Parse("2006-01", query.Get("month"))
		if err != nil {
			return ""
		}
		other := func(months int) string { return month.AddDate(0, months, 0).Format("/calendar?month=2006-01") }
		return page(month.Format("January 2006"), furniture, "No events"+link(other(-1), "Earlier", other(1), "Later"))
	case r.URL.Path == "/shop":
		return page("Shop", furniture, "All our goods"+repeat(8, func(i int) string {
			return link(fmt.Sprintf("/shop?%sf%d=on", strings.TrimPrefix(r.URL.RawQuery+"&", "&"), i), fmt.Sprint("Filter ", string(rune('a'+i))))
		}))
	case !isArticle || query.Get("rev") == "gone":
		return ""
	case query.Get("action") == "history":
		return page("History of "+title, furniture, "These are the versions"+repeat(30, func(i int) string { return link(fmt.Sprint("?rev=", i), i) }))
	case query.Get("action") == "edit":
		return noindex + page("Edit "+title, furniture, "<textarea></textarea>")
	}
	text := fmt.Sprintf("Words%d about%d nothing%d much%d", n, n, n, n) + link(fmt.Sprint("/wiki/Article_", (n+1)%articles), "Next", fmt.Sprint("/wiki/Article_", n*7%articles), "Also")
	if n == 41 {
		text += link("/wiki/Article_3?rev=gone", "what it once said")
	}
	path := r.URL.Path
	return page(title, furniture+link(path+"?action=history", "History", path+"?action=edit", "Edit", path+"?print=1", "Print", "/talk/"+path[len("/wiki/"):], "Talk"), text)
}

// classes returns each page's state and class, without the host.
func (s session) classes() []string {
	var lines []string
	for url, p := range s.pages() {
		facts := crawl.Facts{}
		if p.State != crawl.Skipped {
			facts = s.facts(url)
		}
		lines = append(lines, fmt.Sprint(url, " ", p.State, " ", p.Depth, " ", facts.Machinery))
	}
	return sorted(lines)
}

func TestMachineryIsSampledAndLeft(t *testing.T) {
	site := newApp(t, wiki)
	s := newSession(t, site.URL)
	stats := s.run(crawl.Config{Prune: true}, "/")
	articles := slices.DeleteFunc(s.realPages(), func(url string) bool { return !strings.HasPrefix(url, "/wiki/") })
	same(t, "articles", len(articles), 60)
	if requests := len(site.drain()); stats.Stop != crawl.Finished || requests > 200 || len(s.realPages()) > 70 {
		t.Errorf("%s after %d requests, with the real pages %v", stats.Stop, requests, s.realPages())
	}
	s.expectSome("/wiki/Article_3?rev=gone broken 404")
	left, classes := map[string]int{}, map[string]string{}
	for _, p := range stats.Pruned {
		left[p.Pattern] = p.Count
	}
	for url, p := range s.pages() {
		if facts := s.facts(url); p.Seq != 0 && facts.Machinery != "" {
			classes[strings.Trim(url[strings.LastIndexAny(url, "/?"):], "/?_=-0123456789")] = facts.Machinery
		}
	}
	for _, pattern := range []string{"/wiki/*?action=history", "/wiki/*?action=edit", "/wiki/*?print=*", "/talk/*"} {
		if left[pattern] < 45 {
			t.Errorf("%s is not among the patterns left: %v", pattern, stats.Pruned)
		}
	}
	maps.DeleteFunc(classes, func(kind, _ string) bool { return strings.HasPrefix(kind, "f") })
	same(t, "classes", classes, map[string]string{
		"action=edit": "noindex", "action=history": "variant", "print": "duplicate", "rev": "duplicate", "month": "nothing new", "Article": "dead tool",
	})

	stats = s.run(crawl.Config{Prune: true, FetchAll: true, MaxPages: 600}, "/")
	same(t, "without pruning", []any{stats.Stop, len(stats.Pruned)}, []any{crawl.AtMaxPages, 0})
}

func TestPruningGivesOneGraphHoweverItIsRun(t *testing.T) {
	site := newApp(t, wiki)
	cfg := crawl.Config{Prune: true, Concurrency: 1}
	reference := newSession(t, site.URL)
	reference.run(cfg, "/")
	want := reference.classes()
	cfg.Concurrency, cfg.PerHost = 16, 16

	t.Run("refreshed", func(t *testing.T) {
		reference.run(crawl.Config{Prune: true, Refresh: true}, "/")
		same(t, "graph", reference.classes(), want)
	})
	t.Run("interrupted", func(t *testing.T) {
		s := newSession(t, site.URL)
		for range 100 {
			ctx, cancel := context.WithCancel(t.Context())
			interrupted := cfg
			interrupted.OnProgress = func(p crawl.Progress) {
				if p.Done > 9 {
					cancel()
				}
			}
			_, err := s.try(ctx, interrupted, "/")
			cancel()
			if err == nil {
				break
			}
		}
		same(t, "graph", s.classes(), want)
	})
	t.Run("by three workers", func(t *testing.T) {
		s := session{t, pgtest.Start(t).URL(), site.URL}
		var workers sync.WaitGroup
		for range 3 {
			workers.Go(func() {
				if _, err := s.try(t.Context(), cfg, "/"); err != nil {
					t.Error(err)
				}
			})
		}
		workers.Wait()
		same(t, "graph", s.classes(), want)
	})
}

func TestSoft404s(t *testing.T) {
	front := page("Home", "", link("/a/one", "one", "/a/lost", "lost", "/b/one", "one", "/b/lost", "lost", "/c/7/slug", "any", "/c/8/slug", "any other"))
	site := newSite(t, routes{"/": front, "/a/one": page("One", "", "Text"), "/b/one": page("Other", "", "More"), "*": func(w http.ResponseWriter, r *http.Request) {
		switch segments := strings.Split(r.URL.Path, "/"); segments[1] {
		case "a":
			typed("text/html", page(segments[2], "", "There is no such page as "+r.URL.Path))(w, r)
		case "b":
			redirect("/")(w, r)
		case "c": // the slug makes no difference
			typed("text/html", page("Thread", "", "Thread"+strings.Repeat("x", int(segments[2][0]-'0'))))(w, r)
		}
	}})
	s := newSession(t, site.URL)
	s.run(crawl.Config{Prune: true}, "/")
	same(t, "real pages", s.realPages(), []string{"/", "/a/one", "/b/one", "/c/7/slug", "/c/8/slug"})
	same(t, "classes", []string{s.facts("/a/lost").Machinery, s.facts("/b/lost").Machinery}, []string{"soft 404", "redirects to the front page"})
}

func TestFacts(t *testing.T) {
	var clock int
	site := newSite(t, routes{
		"/":  `<html lang=cy><link rel=canonical href="/"><nav><a href=/a rel="Next">a</a></nav><main><a href=/b>b</a></main>`,
		"/a": answer(http.StatusOK, "X-Robots-Tag", "otherbot: none"),
		"/b": func(w http.ResponseWriter, r *http.Request) {
			clock++
			w.Header().Set("X-Robots-Tag", "nofollow, NOINDEX")
			typed("text/html", fmt.Sprintf("Made at 12:00:%02d", clock))(w, r)
		},
	})
	s := newSession(t, site.URL)
	s.run(crawl.Config{}, "/")
	front, before := s.facts("/"), s.facts("/b")
	same(t, "the front page", []any{front.Real, front.Language, front.Canonical, front.NoIndex, front.ResponseTime > 0}, []any{true, "cy", site.URL + "/", false, true})
	same(t, "noindex", []bool{s.facts("/a").NoIndex, before.NoIndex, before.Real}, []bool{false, true, true})
	found := s.links("/")
	same(t, "links", []any{found[1].Rel, found[1].Template, found[2].Template}, []any{"next", true, false})
	s.run(crawl.Config{Refresh: true}, "/")
	same(t, "the fingerprint an hour later", s.facts("/b").Fingerprint, before.Fingerprint)
}

func TestALargeSitesPlainPagesStillCountInItsReview(t *testing.T) {
	const size = 21_000
	last := fmt.Sprint("/z/", size-1) // these sort after those that a review keeps whole
	article := func(name string) string { return page(name, "", "An article that is named "+name) }
	site := newApp(t, func(r *http.Request) string {
		n, isArticle := numberIn(r.URL.Path, "/z/", size)
		switch {
		case r.URL.Path == "/":
			return page("Front", "", link("/zz/copied?ref=1", "a copy", "/zz/copied", "its original", "/zz/alias", "an alias", "/z/x", "gone", "/zz/author", "by an author")+
				repeat(size, func(i int) string { return link(fmt.Sprint("/z/", i), i) }))
		case r.URL.Path == "/zz/alias":
			return `<link rel=canonical href="` + last + `">` + article(fmt.Sprint("number", size-1))
		case r.URL.Path == "/zz/author":
			return page("Author", "", link("/zz/draft", "my draft"))
		case r.URL.Path == "/zz/draft":
			return noindex + article("draft")
		case r.URL.Path == "/zz/copied":
			return article("copied")
		case isArticle:
			return article(fmt.Sprint("number", n))
		}
		return page("Not found", "", "Sorry")
	})
	s := newSession(t, site.URL)
	s.run(crawl.Config{Prune: true}, "/")
	db := s.snapshot()
	defer db.Close()
	for path, want := range map[string]string{
		"/zz/copied?ref=1": "/zz/copied", "/zz/alias": last, "/z/x": "none", "/zz/draft": "itself", "/z/9999": "itself",
	} {
		facts, err := db.Facts(t.Context(), site.URL+path)
		got := cmp.Or(strings.TrimPrefix(facts.RealURL, site.URL), "none")
		if facts.Real {
			got = "itself"
		}
		same(t, "the real page of "+path, []any{got, err}, []any{want, nil})
	}
}

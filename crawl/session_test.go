package crawl_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
)

func loggedIn(value string) *fetch.Client {
	return &fetch.Client{Cookies: []*http.Cookie{{Name: "login", Value: value, Domain: "127.0.0.1", Path: "/"}}}
}

func TestActionsAreNeverRequested(t *testing.T) {
	front := link("/logout", "Bye", "/w?do=revert&sectok=abc", "Revert", "/hop", "Hop", "/w?go=away", "Sign out", "/w?do=edit&sectok=", "Edit")
	site := newSite(t, routes{"/": front, "/hop": redirect("/account/sign-out"), "*": "fine"})
	s := newSession(t, site.URL)
	stats := s.run(crawl.Config{Client: loggedIn("1")}, "/")
	s.expect("/ ok", "/hop redirect", "/w?do=edit&sectok= ok", "/logout skipped logs out", "/account/sign-out skipped logs out",
		"/w?go=away skipped logs out", "/w?do=revert&sectok=abc skipped token")
	same(t, "requests", slices.Compact(sorted(site.drain())), []string{"/", "/hop", "/robots.txt", "/w?do=edit&sectok="})
	same(t, "patterns", len(stats.Actions), 4)
	s.run(crawl.Config{Client: loggedIn("1"), AllowActions: true}, "/")
	s.expectSome("/logout ok", "/w?do=revert&sectok=abc ok", "/w?go=away ok")
}

func TestALostLoginLeavesPagesPending(t *testing.T) {
	form := page("Log in", "", "<form><input type=password></form>")
	for name, refuse := range map[string]handler{
		"a redirect":          redirect("/enter"),
		"a 403":               answer(http.StatusForbidden),
		"a form in its place": typed("text/html", form),
		"the public version":  typed("text/html", page("Public", "", "Nothing to see")),
	} {
		for _, logout := range []string{link("/logout", "Log out"), ""} {
			if logout == "" && name == "the public version" {
				continue // nothing shows it
			}
			t.Run(name, func(t *testing.T) {
				const size = 30
				var served atomic.Int32
				site := newSite(t, routes{"/enter": form, "*": func(w http.ResponseWriter, r *http.Request) {
					n, _ := numberIn(r.RequestURI, "/p", size)
					if cookie, err := r.Cookie("login"); err != nil || cookie.Value == "old" && served.Add(1) > 10 {
						refuse(w, r)
						return
					}
					typed("text/html", page("Private", logout, link(fmt.Sprint("/p", (n+1)%size), "next", fmt.Sprint("/p", n*3%size), "also")))(w, r)
				}})
				s := newSession(t, site.URL)
				expectOnly := func(states ...crawl.State) {
					for url, p := range s.pages() {
						if url != "/logout" && (!slices.Contains(states, p.State) || p.State == crawl.OK && p.Title != "Private - Site") {
							t.Errorf("%s is %s, with the title %q", url, p.State, p.Title)
						}
					}
				}
				stats := s.run(crawl.Config{Client: loggedIn("old")}, "/")
				same(t, "the end", []any{stats.Stop, stats.LoggedOut}, []any{crawl.LoginLost, []string{site.Listener.Addr().String()}})
				expectOnly(crawl.OK, crawl.Pending)
				same(t, "with new cookies", s.run(crawl.Config{Client: loggedIn("new")}, "/").Pages[crawl.OK], size+1)
				expectOnly(crawl.OK)
			})
		}
	}
}

func TestARefusalIsNoLostLogin(t *testing.T) {
	site := newSite(t, routes{
		"/": link("/logout", "Log out", "/admin", "a", "/gone", "b", "/print", "c", "/other", "d"), "/print": "No furniture",
		"/admin": answer(http.StatusForbidden), "/other": redirect("/other/login"),
	})
	s := newSession(t, site.URL)
	same(t, "the end", s.run(crawl.Config{Client: loggedIn("1")}, "/").Stop, crawl.Finished)
	s.expectSome("/admin broken 403", "/gone broken 404", "/print ok", "/other unverified asks for a login")
}

func TestSessionIDsAreDropped(t *testing.T) {
	const size = 12
	for name, form := range map[string]string{
		"a parameter": "/p%d?x=1&s=%s", "a named one": "/p%d?PHPSESSID=%s", "after a semicolon": "/p%d;jsessionid=%s", "a segment": "/s/%[2]s/p%[1]d",
	} {
		t.Run(name, func(t *testing.T) {
			site := newApp(t, func(r *http.Request) string {
				var n int
				_, _ = fmt.Sscanf(r.URL.Path[strings.LastIndexByte(r.URL.Path, '/'):], "/p%d", &n)
				id := "9a8" + rand.Text() + "7b6c5"
				return page(fmt.Sprint("Page ", n), "", link(fmt.Sprintf(form, (n+1)%size, id), "next", fmt.Sprintf(form, (n+5)%size, id), "later"))
			})
			s := newSession(t, site.URL)
			s.run(crawl.Config{Prune: true, MaxPages: 100}, "/")
			same(t, "pages", len(s.pages()), size+1)
			s.expectSome(strings.NewReplacer("&s=X", "", "?PHPSESSID=X", "", ";jsessionid=X", "", "X/", "").Replace(fmt.Sprintf(form, 3, "X")) + " ok")
		})
	}
}

func TestAValueThatStaysIsNoSessionID(t *testing.T) {
	const version = "?h=0e90e4d87cd47f7d265df3b83f070e0f278fee60"
	s := newSession(t, newSite(t, routes{"/": link("/a"+version, "a", "/b"+version, "b"), "/a" + version: "A", "/b" + version: "B"}).URL)
	s.run(crawl.Config{Prune: true}, "/")
	s.expect("/ ok", "/a"+version+" ok", "/b"+version+" ok")
}

func TestDropParams(t *testing.T) {
	site := newSite(t, routes{"/": linksTo("/a?REF=x&id=1", "/a?id=1&ref=y", "/b?ref=z"), "*": "fine"})
	s := newSession(t, site.URL)
	s.run(crawl.Config{DropParams: []string{"ref"}}, "/")
	s.expect("/ ok", "/a?id=1 ok", "/b ok")
	same(t, "requests", sorted(site.drain()), []string{"/", "/a?REF=x&id=1", "/b?ref=z", "/robots.txt"})
}

func TestALinkThatSetsAFilterLeavesLaterPagesAlone(t *testing.T) {
	var sessions atomic.Int32
	var filtered atomic.Value
	filtered.Store("")
	site := newSite(t, routes{"*": func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie("session")
		if err != nil {
			cookie = &http.Cookie{Name: "session", Value: fmt.Sprint(sessions.Add(1))}
		}
		http.SetCookie(w, cookie)
		switch {
		case r.URL.Path == "/":
			typed("text/html", link("/hide-all", "Hide", "/list", "List"))(w, r)
		case r.URL.Path == "/hide-all":
			filtered.Store(cookie.Value)
			redirect("/")(w, r)
		case r.URL.Path == "/list" && filtered.Load() != cookie.Value:
			typed("text/html", link("/item", "Item"))(w, r)
		case r.URL.Path != "/list":
			w.WriteHeader(http.StatusNotFound)
		}
	}})
	s := newSession(t, site.URL)
	s.run(crawl.Config{Prune: true, Concurrency: 1}, "/")
	s.expectSome("/item broken")
}

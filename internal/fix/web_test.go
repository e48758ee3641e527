package fix

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/testkit/testenv"
	"github.com/wend/wend/weburl"
)

// rottenWeb stands in for https://kilns.org/ and https://doi.org/.
func rottenWeb(t *testing.T) crawl.Config {
	const permanent, temporary = http.StatusMovedPermanently, http.StatusFound
	redirects := map[string]struct {
		code int
		to   string
	}{
		"/a": {permanent, "/b"}, "/b": {http.StatusPermanentRedirect, "/new_(1),x?p=1&q=2"}, "/soon": {temporary, "/new"}, "/then": {permanent, "/soon"},
		"/deep/page": {permanent, "/"}, "/members": {permanent, "/form"}, "/paper": {permanent, "/login?next=1"}, "/lost": {permanent, "/sorry"},
		"/docs/v1/x": {permanent, "/docs/"}, "/ends": {permanent, "/dead"}, "/10.1000/1": {permanent, "/new"},
		"/english": {permanent, "/en/"},
	}
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if redirect, found := redirects[r.URL.Path]; found {
			http.Redirect(w, r, redirect.to, redirect.code)
		} else if strings.HasPrefix(r.URL.Path, "/item") {
			http.Redirect(w, r, "/shop", permanent)
		} else if strings.HasPrefix(r.URL.Path, "/dead") || r.URL.Path == "/robots.txt" {
			http.NotFound(w, r)
		} else {
			fmt.Fprint(w, "<!doctype html><p id=part>", map[string]string{"/form": "<input type=password>", "/sorry": "<title>Page not found</title>"}[r.URL.Path])
		}
	}))
	t.Cleanup(s.Close)
	to := weburl.MustParse(s.URL + "/")
	return crawl.Config{CheckExternal: true, Remap: []crawl.Remap{{From: weburl.MustParse("https://kilns.org/"), To: to}, {From: weburl.MustParse("https://doi.org/"), To: to}}}
}

func TestARedirectIsWrittenForItsPlace(t *testing.T) {
	const old, plain = "https://kilns.org/a#part", "https://kilns.org/new_(1),x?p=1&q=2#part"
	escaped := strings.ReplaceAll(plain, "&", "&amp;")
	files := map[string][2]string{
		"a.html": {`<a href=@>a</a> <pre>` + old + `</pre>`, escaped}, "a.md": {"[a](@) <@>\n\n    " + old, plain}, "a.rst": {"`a <@>`_", plain},
		"a.txt": {"See @.", plain}, "a.csv": {"a,url\n1,@\n2,\"@\"", strings.ReplaceAll(plain, ",", "%2C")}, "b.csv": {"a;url\n1;@", plain},
		"a.bib": {"@book{a, url = {@}}", plain}, "a.ris": {"TY  - BOOK\nUR  - @\nER  - ", plain}, "a.mrk": {"=LDR  00000nam\n=856  40$u@$zNote", plain},
		"a.marcxml": {`<record xmlns="http://www.loc.gov/MARC21/slim"><datafield tag="856"><subfield code="u">@</subfield></datafield></record>`, escaped},
		"a.rss":     {`<rss><channel><item><link>@</link></item></channel></rss>`, escaped}, "a.adoc": {"@[a]", plain},
		"a.eml": {"From: a@example.org\nSubject: a\n\n@\n", old},
	}
	dir := t.TempDir()
	fill := func(text, ref string) string {
		return strings.NewReplacer("@book", "@book", "a@example", "a@example", "@", ref).Replace(text)
	}
	for name, c := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(fill(c[0], old)), 0o600))
	}
	_, repairs := planFor(t, dir, rottenWeb(t), nil)
	applySure(t, dir, repairs)
	for name, c := range files {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != fill(c[0], c[1]) {
			t.Errorf("%s is %s", name, got)
		}
	}
}

func TestNoRecordIsMadeWorse(t *testing.T) {
	want := map[string]string{
		"https://kilns.org/then": "temporary", "https://kilns.org/deep/page": "front page", "https://kilns.org/members": "login", "https://kilns.org/paper": "login",
		"https://kilns.org/lost": "missing", "https://kilns.org/docs/v1/x": "more general", "https://kilns.org/ends": "404", "https://doi.org/10.1000/1": "permanent address",
		"https://kilns.org/english": "front page",
	}
	for i := range 10 {
		want[fmt.Sprint("https://kilns.org/item", i)] = "more general"
	}
	dir, list := t.TempDir(), "https://kilns.org/soon\n"
	for url := range want {
		list += url + "\n"
	}
	must(t, os.WriteFile(filepath.Join(dir, "a.txt"), []byte(list), 0o600))
	_, repairs := planFor(t, dir, rottenWeb(t), nil)
	for _, r := range repairs {
		if r.Sure || want[r.Old] == "" || !strings.Contains(r.Why, want[r.Old]) {
			t.Errorf("%s becomes %q, since %s", r.Old, r.New, r.Why)
		}
	}
	if len(repairs) != len(want) {
		t.Errorf("%d repairs", len(repairs))
	}
}

func TestWayback(t *testing.T) {
	var asked []string
	archive := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		url, when := r.FormValue("url"), r.FormValue("timestamp")
		asked = append(asked, strings.TrimSpace(strings.TrimPrefix(url, "https://kilns.org/")+" "+when))
		status := map[string]string{"https://kilns.org/dead?a=1&b": "200", "https://kilns.org/dead2": "404"}[url]
		switch {
		case len(asked) == 1 || strings.HasSuffix(url, "4"):
			w.WriteHeader(http.StatusTooManyRequests)
		case status == "":
			fmt.Fprint(w, `{"archived_snapshots":{}}`)
		default:
			fmt.Fprintf(w, `{"archived_snapshots":{"closest":{"available":true,"url":"http://web.archive.org/web/%s/%s","status":%q}}}`, when, url, status)
		}
	}))
	defer archive.Close()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a.txt"), []byte("https://kilns.org/dead?a=1&b#x\n"), 0o600))
	runGit(t, dir, nil, "init", "-q")
	runGit(t, dir, nil, "add", ".")
	runGit(t, dir, nil, "commit", "-qm", "first", "--date", "2014-05-06T12:00:00Z")
	must(t, os.WriteFile(filepath.Join(dir, "b.txt"), []byte("https://kilns.org/deadb https://kilns.org/dead2 https://kilns.org/deadc4 https://kilns.org/deadd\n"), 0o600))
	_, repairs := planFor(t, dir, rottenWeb(t), &Wayback{Client: new(fetch.Client), API: weburl.MustParse(archive.URL), Pause: time.Millisecond})
	var got []string
	for _, r := range repairs {
		_, why, _ := strings.Cut(r.Why, "the Internet Archive ")
		got = append(got, strings.TrimSpace(r.New+" "+why))
	}
	const refused = "could not be asked: 429 Too Many Requests"
	if want := "https://web.archive.org/web/20140506/https://kilns.org/dead?a=1&b#x has a copy|has no copy|has no copy|" + refused + "|" + refused; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
	if want := "dead2|dead2|dead?a=1&b 20140506|deadb|deadc4|deadc4|deadc4"; strings.Join(asked, "|") != want {
		t.Errorf("asked for %q", asked)
	}
}

func TestASilentServersCopyIsOnlyOffered(t *testing.T) {
	archive := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"archived_snapshots":{"closest":{"available":true,"url":"https://web.archive.org/web/1/a","status":"200"}}}`)
	}))
	defer archive.Close()
	down := "http://" + testenv.FreeAddress(t)
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a.txt"), []byte("https://kilns.org/a\n"), 0o600))
	cfg := crawl.Config{CheckExternal: true, Retries: new(0), Remap: []crawl.Remap{{From: weburl.MustParse("https://kilns.org/"), To: weburl.MustParse(down)}}}
	_, repairs := planFor(t, dir, cfg, &Wayback{Client: new(fetch.Client), API: weburl.MustParse(archive.URL)})
	if len(repairs) != 1 || repairs[0].Sure || !repairs[0].CanBeMade() {
		t.Errorf("got %+v", repairs)
	}
}

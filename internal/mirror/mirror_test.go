package mirror

import (
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/weburl"
)

func pagesAt(refs ...string) (pages []*page) {
	base := weburl.MustParse("http://a.test/docs/")
	for _, ref := range refs {
		ref, mediaType, _ := strings.Cut(ref, " ")
		if u, err := base.Resolve(ref); err == nil {
			pages = append(pages, &page{url: u, mediaType: map[bool]string{true: format.HTML, false: mediaType}[mediaType == ""]})
		}
	}
	return pages
}

func TestNames(t *testing.T) {
	cases := [][2]string{
		{"start.html", "index.html"}, {"index.html", "index-#.html"}, {"a", "a.html"}, {"a/", "a/index.html"}, {"doc", "doc-#.html"}, {"doc.html", "doc.html"},
		{"A/b.html", "A-#/b.html"}, {"q?x=1", "q-x_1-#.html"}, {"nul.txt text/plain", "_nul-#.txt"}, {"..%2F..%2Fx.html", "_._.._x-#.html"},
		{".git/config text/plain", "_git-#/config.txt"}, {"evil.html text/plain", "evil.html.txt"}, {"a.py text/plain", "a.py"}, {"css.php text/css", "css.php.css"},
		{"caf%C3%A9.html", "café.html"}, {"cafe%CC%81.html", "cafe\u0301-#.html"}, {"f.png/x.html", "f.png/x.html"}, {"f.png image/png", "f-#.png"},
		{"/up.css text/css", "_elsewhere/a.test/up.css"}, {"//cdn.test:81/f.js text/javascript", "_elsewhere/cdn.test_81/f.js"},
		{"gopher://g.test/1/news " + format.GopherMenu, "_elsewhere/g.test/news/index.html"},
	}
	var refs []string
	for _, c := range cases {
		refs = append(refs, c[0])
	}
	pages := pagesAt(refs...)
	assignNames(pages, pages[0])
	for i, c := range cases {
		if got := regexp.MustCompile(`-[0-9a-f]{8}\b`).ReplaceAllString(pages[i].name, "-#"); got != c[1] {
			t.Errorf("%s is named %q, want %q", c[0], got, c[1])
		}
	}
}

func FuzzNames(f *testing.F) {
	f.Add("a\nA/b\n%2e%2e%2f\ncon.\n" + strings.Repeat("é/", 200) + "\n" + strings.Repeat("é", 300) + "\nPROGRA~1")
	f.Fuzz(func(t *testing.T, refs string) {
		pages := pagesAt(append([]string{"./"}, strings.Split(refs, "\n")...)...)
		assignNames(pages, pages[0])
		kinds := map[string]string{}
		for _, p := range pages {
			if !fs.ValidPath(p.name) || !filepath.IsLocal(p.name) || len(p.name) > 240 || strings.ContainsAny(p.name, `<>:"\|?*`) || strings.Contains("/"+p.name, "/.") {
				t.Fatalf("%s is named %q", p.url, p.name)
			}
			for at, kind := p.name, "file"; at != "."; at, kind = path.Dir(at), path.Dir(at) {
				if was := kinds[strings.ToUpper(at)]; was == "file" || was != "" && was != kind {
					t.Fatalf("%q clashes", p.name)
				}
				kinds[strings.ToUpper(at)] = kind
			}
		}
	})
}

var tagCases = map[string]string{
	`<script src=a.js integrity="sha-1" CrossOrigin></script>`:                   `<script src=a.js></script>`,
	"<link\n  crossorigin = 'x'href=a title=\"integrity=1 >\" data-integrity=1>": "<link\n  href=a title=\"integrity=1 >\" data-integrity=1>",
	`<noscript><img src=a crossorigin/></noscript>`:                              `<noscript><img src=a /></noscript>`,
	`<BASE target=_top href='/x/'><a href=x integrity>`:                          `<BASE target=_top href='a%20b.html'><a href=x>`,
	`<!-- <a integrity> --><script>"<a integrity>"</script> integrity`:           `<!-- <a integrity> --><script>"<a integrity>"</script> integrity`,
}

func TestTagEdits(t *testing.T) {
	for page, want := range tagCases {
		if got := string(splice([]byte(page), tagEdits([]byte(page), "a b.html"))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", page, got, want)
		}
	}
}

func TestTagEditsInUTF16(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		enc := unicode.UTF16(order, unicode.UseBOM)
		page, _ := enc.NewEncoder().Bytes([]byte("\u3c3c<base href=/ crossorigin>"))
		if got, _ := enc.NewDecoder().Bytes(splice(page, tagEditsInAnyEncoding(page, "a"))); string(got) != "\u3c3c<base href=a>" {
			t.Errorf("got %q", got)
		}
	}
}

func FuzzTagEdits(f *testing.F) {
	for page := range tagCases {
		f.Add(page)
	}
	removable := regexp.MustCompile(`(?i)^[\s/]*(integrity|crossorigin)`)
	f.Fuzz(func(t *testing.T, page string) {
		for _, e := range tagEdits([]byte(page), "a.html") {
			if e.with == nil && !removable.MatchString(page[e.start:e.end]) {
				t.Errorf("it removes %q", page[e.start:e.end])
			}
		}
	})
}

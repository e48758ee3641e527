package hosting

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
)

func TestRules(t *testing.T) {
	for _, c := range []struct {
		file, content string
		want          map[string]string // by request; a file answers those under /here
	}{
		{"public/_redirects", "\ufeff# notes\r\n/old /new\r\n/news/* /blog/:splat 302 # why\r\n/news/late /never\r\n" +
			"/d/:year/:slug /:slug-:year.html 308\n/shop id=:id /item/:id\n/here/a /b\n/here/b /c 301!\n/shut /404.html 410\n" +
			"/geo /de 302 Country=de\n/caf%C3%A9 https://a.test:8/x\nhttps://b.test/* /c\n/bad\n/img/*.png /p/:splat\n/dir /dir/ 301!\n", map[string]string{
			"/old": "301 /new", "/old/": "301 /new", "/old/x": "", "/Old": "", "/news": "302 /blog/", "/news/late": "302 /blog/late",
			"/news/a%3Fb/c/": "302 /blog/a%3Fb/c/", "/newsy": "", "/d/2020/x": "308 /x-2020.html", "/d/2020": "", "/shop?id=7": "301 /item/7",
			"/shop": "", "/here/a": "", "/here/b": "301 /c", "/shut": "410 /404.html", "/geo": "", "/caf%c3%a9": "301 https://a.test:8/x",
			"/bad": "", "/img/a/b.png": "301 /p/a/b", "/dir": "301 /dir/", "/dir/": "",
		}},
		{"public/_redirects", "/* /index.html 200", map[string]string{"/": "200 /index.html", "/a/b": "200 /index.html", "/here": ""}},
		{"netlify.toml", "[build]\npublish='public/'\n[[redirects]]\nfrom='/here/*'\nto='/b/:splat'\nforce=true\n", map[string]string{"/here/a": "301 /b/a"}},
		{"netlify.toml", "[build]\npublish='other'\n[[redirects]]\nfrom='/a'\nto='/b'\n", map[string]string{"/a": ""}},
		{"vercel.json", `{"redirects": [{"source": "/here/:path*", "destination": "/b/:path*", "permanent": false},
			{"source": "/p/:id(\\d+)", "destination": "/post/:id"}], "rewrites": [{"source": "/app/(.*)", "destination": "/$1.html"}]}`,
			map[string]string{"/here/a/b": "307 /b/a/b", "/here": "307 /b/", "/p/12": "301 /post/12", "/p/x": "", "/app/x": "200 /x.html"}},
		{"firebase.json", `{"hosting": {"public": "public", "redirects": [{"source": "/a/*", "destination": "/b", "type": 302}],
			"rewrites": [{"source": "**", "destination": "/index.html"}]}}`,
			map[string]string{"/a/x": "302 /b", "/a/x/y": "200 /index.html", "/here": ""}},
		{"public/.htaccess", "Redirect 301 /old /new\nRedirectPermanent /d/ /e/\nRedirect gone /shut\nRedirectMatch \"^/(.*)\\.php$\" /$1.html\n",
			map[string]string{"/old": "301 /new", "/old/a": "301 /new/a", "/older": "", "/d/a": "301 /e/a", "/shut": "410", "/a/b.php": "302 /a/b.html"}},
	} {
		rules := Read(filepath.Join(testservers.Tree(t, map[string]string{c.file: c.content}), "public"))
		for request, want := range c.want {
			path, query, _ := strings.Cut(request, "?")
			var a Action
			if rules != nil {
				a = rules.Find(path, query, func() bool { return strings.HasPrefix(path, "/here") })
			}
			if got := strings.TrimSpace(strings.TrimPrefix(fmt.Sprint(a.Status, " ", a.To), "0")); got != want {
				t.Errorf("%s: %s gives %q, want %q", c.file, request, got, want)
			}
		}
	}
}

func FuzzRules(f *testing.F) {
	f.Add("/a/:b/* c=:d /:b/:splat/:d 302!\nRedirectMatch (.*) /$1", "/a/b/c", "c=1")
	f.Add(`{"redirects":[{"source":"/:a*/(x)/:b(y)/**","destination":"/:a*"}]}`, "/a/x/y", "")
	f.Fuzz(func(t *testing.T, content, path, query string) {
		var rules Rules
		rules.readRedirects([]byte(content))
		rules.readHtaccess([]byte(content))
		rules.readVercel([]byte(content), func(string) bool { return true })
		if a := rules.Find(path, query, func() bool { return false }); a.Status != 0 && (a.Status < 200 || a.File == "") {
			t.Errorf("got %+v", a)
		}
	})
}

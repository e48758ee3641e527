package crawl_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

type files = map[string]string

func newFolder(t *testing.T, content files) (session, string) {
	dir := testservers.Tree(t, content)
	u, err := weburl.FromFilePath(dir)
	if err != nil {
		t.Fatal(err)
	}
	return newSession(t, u.String()), dir
}

func TestAFolderIsASite(t *testing.T) {
	s, _ := newFolder(t, files{
		"site/index.html": linksTo("/about", "sub", "sub/?v=1", "empty/", "../outside.html", "/../about.html", "notes.txt", "//b.test/"),
		"site/about.html": `<base href="/sub/">` + linksTo("a b.html"), "site/sub/index.html": linksTo("/"), "site/sub/a b.html": "",
		"site/empty/a.png": "", "site/notes.txt": "http://c.test/", "site/orphan.html": linksTo("gone.html"),
		"outside.html": linksTo("unread.html"),
	})
	s.run(crawl.Config{}, "/site")
	s.expect("/site/index.html ok", "/site/about.html ok", "/site/sub/index.html ok", "/site/sub/a%20b.html ok",
		"/site/empty/index.html broken no such file", "/outside.html ok", "/site/notes.txt ok", "https://b.test/ skipped",
		"/site/orphan.html ok", "/site/gone.html broken")
	pages := s.pages()
	same(t, "depths", []int{pages["/site/index.html"].Depth, pages["/site/sub/a%20b.html"].Depth, pages["/site/orphan.html"].Depth}, []int{0, 2, -1})
}

func TestASourceFolder(t *testing.T) {
	s, _ := newFolder(t, files{
		"a.md": "[code](src) [docs](docs/) [x](vendor/x.md)", "list.txt": "http://b.test/", "src/main.go": "",
		"docs/README.md": "[top](/a.md)", "vendor/x.md": "[unread](y.md)", "vendor/z.md": "",
	})
	s.run(crawl.Config{SkipFile: func(path string, dir bool) bool { return dir && filepath.Base(path) == "vendor" }}, "/")
	s.expect("/ ok", "/a.md ok", "/list.txt ok", "http://b.test/ skipped", "/src/ ok", "/docs/README.md ok", "/vendor/x.md ok")
}

func TestAFileIsReadAlone(t *testing.T) {
	s, _ := newFolder(t, files{".git/HEAD": "", "docs/a.md": "[b](b.md) [c](/c.md) [d](d.md)", "docs/b.md": "[unread](e.md)", "c.md": ""})
	s.run(crawl.Config{}, "/docs/a.md")
	s.expect("/docs/a.md ok", "/docs/b.md ok", "/c.md ok", "/docs/d.md broken")
}

func TestSymbolicLinksAreFollowedLoopsAside(t *testing.T) {
	s, dir := newFolder(t, files{"site/index.html": linksTo("loop/loop/index.html", "self"), "shared/a.html": ""})
	for name, target := range (files{"loop": ".", "linked": "../shared", "self": "self", "linked/back": "../site"}) {
		if err := os.Symlink(filepath.FromSlash(target), filepath.Join(dir, "site", name)); err != nil {
			t.Skip(err)
		}
	}
	s.run(crawl.Config{}, "/site/")
	s.expect("/site/index.html ok", "/site/linked/a.html ok", "/site/self broken")
}

func TestRemapReadsAFolderAsDeployed(t *testing.T) {
	s, _ := newFolder(t, files{"index.html": linksTo("https://a.test/docs/a", "/docs/b.html", "/blog/", "https://a.test/docs"), "a.html": ""})
	s.run(crawl.Config{Remap: []crawl.Remap{{From: weburl.MustParse("https://a.test/docs"), To: weburl.MustParse(s.prefix)}}}, "/")
	s.expect("/index.html ok", "/a.html ok", "/b.html broken", "https://a.test/blog/ skipped")
}

func TestDocumentsAtHandAndVouchedURLs(t *testing.T) {
	s, _ := newFolder(t, files{"a.html": ""})
	cfg := crawl.Config{
		Documents:     map[weburl.URL][]byte{weburl.MustParse(s.prefix + "/-"): []byte(linksTo("a.html", "http://b.test/"))},
		CheckExternal: true, Vouch: func(url string) bool { return strings.Contains(url, "b.test") },
		Client: newSite(t, nil).network(nil),
	}
	s.run(cfg, "/-")
	s.expect("/- ok", "/a.html ok", "http://b.test/ ok")
}

package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCrawlScripts(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("../../examples/site")))
	mux.HandleFunc("/robots.txt", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "User-agent: *\nDisallow: /private/") })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	runScripts(t, "crawl", func(env *testscript.Env) error {
		env.Setenv("SITE", server.URL)
		return nil
	})
}

func TestResolveInput(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("site.test", 0o755); err != nil {
		t.Fatal(err)
	}
	for arg, want := range map[string]string{
		"example.org": "https://example.org/", "example.org/a.md": "https://example.org/a.md", "localhost:8080": "https://localhost:8080/",
		"[::1]:81/a": "https://[::1]:81/a", "news:comp.lang.go": "news:comp.lang.go", "HTTP://a.test": "http://a.test/",
		"site.test": "/site.test/", "site.test/gone.html": "", "README.md": "", "docs/a.html": "", "old.db": "", "./a.org": "", "": "",
	} {
		u, err := resolveInput(arg)
		if (err != nil) != (want == "") || !strings.HasSuffix(u.String(), want) {
			t.Errorf("resolveInput(%q) = %s, %v; want %q", arg, u, err, want)
		}
	}
}

func TestByteSize(t *testing.T) {
	for text, want := range map[string]byteSize{"100": 100, "2kB": 2000, "2KiB": 2048, "1.5M": 3 << 19, "1 GB": 1e9, "7b": 7} {
		var got byteSize
		if err := got.Set(text); err != nil || got != want {
			t.Errorf("%s is %d (%v), want %d", text, got, err, want)
		}
	}
}

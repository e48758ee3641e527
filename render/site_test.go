package render_test

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/testkit/testenv"
	"github.com/wend/wend/render"
	"github.com/wend/wend/weburl"
)

// browser is shared, since starting one costs more than most tests do.
var browser render.Browser

func TestMain(m *testing.M) {
	defer browser.Close()
	m.Run()
}

func needBrowser(t *testing.T) {
	t.Helper()
	if _, err := render.Find(""); err != nil {
		testenv.Missing(t, "%v", err)
	}
}

// A site serves files by path. "*" answers any other path without an extension,
// and a file that is only a number is that status.
type site struct {
	*httptest.Server
	mu   sync.Mutex
	seen []string // as in "POST /api cookie"
}

func serve(t *testing.T, files map[string]string) *site {
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.seen = append(s.seen, strings.TrimSpace(r.Method+" "+r.URL.Path+" "+r.Header.Get("Cookie")+r.Header.Get("Authorization")))
		s.mu.Unlock()
		content, found := files[r.URL.Path]
		if !found && path.Ext(r.URL.Path) == "" {
			content, found = files["*"]
		}
		switch {
		case !found:
			http.NotFound(w, r)
		case content == "500":
			w.WriteHeader(http.StatusInternalServerError)
		default:
			w.Header().Set("Content-Type", cmp.Or(mime.TypeByExtension(path.Ext(r.URL.Path)), "text/html"))
			_, _ = io.WriteString(w, content)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

func checkWith(t *testing.T, start string, cfg crawl.Config) *check.Result {
	t.Helper()
	needBrowser(t)
	u, err := weburl.Parse(start)
	if err != nil {
		t.Fatal(err)
	}
	cfg.Prune, cfg.Retries = true, new(0)
	if cfg.Renderer == nil {
		cfg.Renderer = &browser
	}
	result, _, err := check.Job{Inputs: []weburl.URL{u}, Dir: t.TempDir(), Config: cfg}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// wantProblems compares a result with the start of each problem's verdict and reason, by its URL after the prefix.
func wantProblems(t *testing.T, r *check.Result, prefix string, want map[string]string) {
	t.Helper()
	want = maps.Clone(want)
	for _, p := range r.Problems {
		url, got := strings.TrimPrefix(p.URL, prefix), fmt.Sprintf("%s: %s", p.Verdict, p.Reason)
		if wanted, ok := want[url]; !ok || !strings.HasPrefix(got, wanted) {
			t.Errorf("%s is %s; want %q", url, got, wanted)
		}
		delete(want, url)
	}
	for url, wanted := range want {
		t.Errorf("%s is not reported; want %s", url, wanted)
	}
}

// script is a page that is only a script, in which link adds links.
func script(code string) string {
	return `<!doctype html><title>t</title><body><main></main><script>
const link = (...all) => all.forEach((href) => document.querySelector("main").insertAdjacentHTML("beforeend", '<p><a href="' + href + '">a link</a>'));
` + code + `</script>`
}

func anchors(hrefs ...string) (html string) {
	for _, href := range hrefs {
		html += fmt.Sprintf(`<p><a href=%q>a link with a text that is long enough for a page</a>`, href)
	}
	return html
}

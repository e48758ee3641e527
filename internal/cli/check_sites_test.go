package cli

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/check/write"
	"github.com/wend/wend/internal/testkit/storetest"
	"github.com/wend/wend/internal/testkit/testenv"
)

// serveManual serves the documentation that a Debian package has put in
// /usr/share/doc, and returns its folder and the URL of its front page.
func serveManual(t *testing.T, debian, below string) (folder, front string) {
	t.Helper()
	folder = "/usr/share/doc/" + below
	if _, err := os.Stat(folder + "/index.html"); err != nil {
		testenv.Missing(t, "needs Debian's package %s", debian)
	}
	// http.FileServer would redirect every index.html.
	files := http.FileServer(http.Dir(folder))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := os.Stat(folder + r.URL.Path); err == nil && strings.HasSuffix(r.URL.Path, "/index.html") {
			r.URL.Path = strings.TrimSuffix(r.URL.Path, "index.html")
		}
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return folder, server.URL + "/index.html"
}

func mustSucceed(t *testing.T, args ...string) (stdout string) {
	t.Helper()
	stdout, stderr, status := runInProcess(t, args...)
	if status != 0 {
		t.Fatalf("%q exits %d: %s", args, status, stderr)
	}
	return stdout
}

type breakage struct{ targets, targetLinks, anchorLinks int }

func breakageOf(r *check.Result) (b breakage) {
	for _, p := range r.Problems {
		if p.Verdict == check.Broken && p.Kind == check.KindAnchor {
			b.anchorLinks += len(p.Sources)
		} else if p.Verdict == check.Broken {
			b.targets, b.targetLinks = b.targets+1, b.targetLinks+len(p.Sources)
		}
	}
	return b
}

// The counts are those of Debian 12's packages.
func TestCheckRealManuals(t *testing.T) {
	for _, c := range []struct {
		debian, below  string
		served, folder breakage // a folder's orphans are read too
		orphans        int
		inView         []string
	}{
		{"python3.11-doc", "python3.11/html", breakage{1, 1451, 4}, breakage{1, 1451, 4}, 4, []string{"changelog.html", "#index-19"}},
		// A missing folder, linked 6,954 times, must not bury the typos.
		{"sqlite3-doc", "sqlite3", breakage{426, 6958, 36}, breakage{434, 6967, 36}, 9, []string{
			"for 423 ", "section_3_2", "c3ref/value_encoding.html", "did you mean #2022_05_06?", "did you mean https://www.sqlite.org/src/",
		}},
	} {
		t.Run(c.debian, func(t *testing.T) {
			folder, front := serveManual(t, c.debian, c.below)
			db := filepath.Join(t.TempDir(), "folder.db")
			for want, args := range map[*breakage][]string{&c.served: {front}, &c.folder: {folder, "--db", db}} {
				result, status := checkAsJSON(t, append(args, "--offline")...)
				storetest.Equal(t, args[0], breakageOf(&result), *want)
				var text strings.Builder
				if err := (write.Writer{Format: "text", Dir: folder}).Write(&text, &result); err != nil {
					t.Fatal(err)
				}
				if lines := strings.Count(text.String(), "\n"); lines > 60 || status != exitNo {
					t.Errorf("%s: status %d, and %d lines", args[0], status, lines)
				}
				for _, finding := range c.inView {
					if !strings.Contains(text.String(), finding) {
						t.Errorf("%s: the report lacks %q", args[0], finding)
					}
				}
			}
			storetest.Equal(t, "orphans", strings.Count(mustSucceed(t, "report", db, "orphans", "--json"), "\n"), c.orphans)
		})
	}
}

func TestNetworkxReadsTheGraph(t *testing.T) {
	const python = "/usr/bin/python3"
	if exec.CommandContext(t.Context(), python, "-c", "import networkx").Run() != nil {
		testenv.Missing(t, "needs Debian's package python3-networkx")
	}
	folder, front := serveManual(t, "postgresql-doc-15", "postgresql-doc-15/html")
	site := filepath.Join(t.TempDir(), "site")
	mustSucceed(t, "crawl", front, "--db", site+".db")
	for _, extension := range []string{".graphml", ".gexf", ".csv"} {
		mustSucceed(t, "export", site+".db", "-o", site+extension)
	}
	out, err := exec.CommandContext(t.Context(), python, "testdata/compare_graph.py", folder, site).CombinedOutput()
	t.Logf("%s", out)
	if err != nil {
		t.Error(err)
	}
}

// The crawl waits for the second page while the first is asked about.
func TestReportDuringACrawl(t *testing.T) {
	db := filepath.Join(t.TempDir(), "site.db")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/second" {
			awaitReport(t, db)
		}
		_, _ = w.Write([]byte(`<html><a href="/second">On</a>`))
	}))
	defer server.Close()
	mustSucceed(t, "crawl", server.URL, "--db", db, "--ignore-robots")
	if got := mustSucceed(t, "report", db, "--json"); !strings.Contains(got, `"finished":true,"urls":2,"fetched":2`) {
		t.Errorf("after the crawl: %s", got)
	}
}

// awaitReport waits for the first page to be committed.
func awaitReport(t *testing.T, db string) {
	var stdout, stderr string
	for range 400 {
		stdout, stderr, _ = runInProcess(t, "report", db, "outlinks", "/", "--json")
		if strings.Contains(stdout, `"state":"pending"`) && strings.Contains(stderr, "unfinished, with 1 URL pending") {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Errorf("during the crawl: %s%s", stdout, stderr)
}

//go:build linux

package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wend/wend/internal/testkit/pgtest"
	"github.com/wend/wend/internal/testkit/testenv"
	"github.com/wend/wend/internal/testkit/warctest"
)

const manual = "/usr/share/doc/postgresql-doc-15/html"

// serveManual serves PostgreSQL's, and calls onRequest for each request.
func serveManual(t *testing.T, onRequest func()) string {
	if _, err := os.Stat(manual); err != nil {
		testenv.Missing(t, "needs Debian's postgresql-doc-15")
	}
	files := http.FileServer(http.Dir(manual))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		onRequest()
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

// expectArchived checks that each fetched page has one record, and that no other URL has any.
func expectArchived(t *testing.T, driver, database, pattern string) map[string]warctest.Record {
	bodies := warctest.Bodies(t, warctest.Read(t, pattern))
	db, err := sql.Open(driver, database)
	must(t, err)
	defer db.Close()
	rows, err := db.QueryContext(t.Context(), "SELECT url FROM pages WHERE code > 0")
	must(t, err)
	fetched := map[string]bool{}
	for rows.Next() {
		var url string
		must(t, rows.Scan(&url))
		fetched[url] = true
		if bodies[url].Type == "" {
			t.Errorf("%s is not in the archive", url)
		}
	}
	must(t, rows.Err())
	for url := range bodies {
		if !fetched[url] && !strings.HasSuffix(url, "/robots.txt") {
			t.Errorf("%s is in the archive, and not in the graph", url)
		}
	}
	return bodies
}

func expectManual(t *testing.T, start, dir string) {
	files := 0
	for url, r := range expectArchived(t, "sqlite", filepath.Join(dir, "site.db"), filepath.Join(dir, "site*.warc.gz")) {
		if content, err := os.ReadFile(filepath.Join(manual, strings.TrimPrefix(url, start))); err == nil && !strings.HasSuffix(url, "/index.html") {
			files++
			if !bytes.Equal(r.Payload(), content) {
				t.Errorf("%s differs from its file", url)
			}
		}
	}
	if files < 1100 {
		t.Errorf("the archive has only %d of the manual's files", files)
	}
}

func TestAnArchiveSurvivesAHundredKills(t *testing.T) {
	t.Parallel()
	var countdown atomic.Int64
	due := make(chan struct{}, 1)
	start := serveManual(t, func() {
		if countdown.Add(-1) == 0 {
			due <- struct{}{}
		}
	})
	dir, random := t.TempDir(), rand.New(rand.NewPCG(3, 4))
	database, args := filepath.Join(dir, "site.db"), []string{start, "--warc", filepath.Join(dir, "site.warc.gz"), "--warc-size", "300KB"}
	for runs, kills := 0, 0; kills < 100; runs++ {
		if runs == 1000 {
			t.Fatalf("only %d kills came in time", kills)
		}
		// The limit leaves work for every kill, and has each run end in a commit for one to hit.
		countdown.Store(1 + random.Int64N(4))
		worker := startWorker(t, "a", database, append(args, "--max-pages", fmt.Sprint(4*(runs+1)))...)
		wait := time.Second
		if runs%10 == 0 { // while it starts, or mends the last kill's work
			wait = time.Duration(random.IntN(80)) * time.Millisecond
		}
		select {
		case <-due:
			// On a quick machine, the more runs end first, the sooner the kills come.
			time.Sleep(time.Duration(random.IntN(10_000/(1+(runs-kills)/20))) * time.Microsecond)
		case <-time.After(wait):
		}
		_ = worker.Process.Kill() // it may just have ended
		_ = worker.Wait()
		if status := worker.ProcessState.ExitCode(); status > 0 {
			t.Fatalf("after %d kills: %s", kills, worker.Stderr)
		} else if status < 0 {
			kills++
		}
		countdown.Store(-1)
		select {
		case <-due:
		default:
		}
	}
	finish(t, startWorker(t, "a", database, args...))
	expectManual(t, start, dir)

	replayed := filepath.Join(t.TempDir(), "replayed.db")
	finish(t, startWorker(t, "a", replayed, filepath.Join(dir, "site.warc.gz")))
	compare(t, graph(t, "sqlite", replayed), graph(t, "sqlite", database))
}

func TestAnArchiveSurvivesAFullDisk(t *testing.T) {
	t.Parallel()
	start, dir := serveManual(t, func() {}), t.TempDir()
	args := []string{"crawl", start, "--db", "site.db", "--warc", "site.warc.gz"}
	for _, blocks := range []string{"4000", "6000", "8000"} { // of 512 bytes
		cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", "ulimit -f " + blocks + `; exec wend "$@"`, "sh"}, args...)...)
		cmd.Dir = dir
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "make room") {
			t.Fatalf("with %s blocks: %s", blocks, out)
		}
	}
	runIn(t, dir, args...)
	expectManual(t, start, dir)
}

func runIn(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "wend", args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
}

func TestWorkersWriteTheirOwnFiles(t *testing.T) {
	t.Parallel()
	database, s, dir := pgtest.Start(t).URL(), newSite(t), t.TempDir()
	s.locked(func() { s.latency = 50 * time.Millisecond })
	args := s.crawlArgs("--warc", filepath.Join(dir, "site.warc.gz"))
	a, b, killed := startWorker(t, "a", database, args...), startWorker(t, "b", database, args...), startWorker(t, "killed", database, args...)
	s.await("all to work", time.Minute, func() bool { return min(s.requests["a"], s.requests["b"], s.requests["killed"]) > 10 })
	must(t, killed.Process.Kill())
	finish(t, a, b, startWorker(t, "again", database, args...))
	if files, _ := filepath.Glob(filepath.Join(dir, "*")); len(files) < 3 || len(files) > 4 {
		t.Errorf("the files are %q", files)
	}
	expectArchived(t, "pgx", database, filepath.Join(dir, "site*.warc.gz"))
	runIn(t, dir, "export", database, "-o", "site.wacz")
}

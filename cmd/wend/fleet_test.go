//go:build unix

package main

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wend/wend/internal/testkit/pgtest"
)

// TestMain puts this binary on the path as wend.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"wend": main}) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const concurrency = 12

// startWorker starts a crawl process, which is killed if it runs for too long.
func startWorker(t *testing.T, name, database string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "wend", append([]string{"crawl", "--db", database, "--user-agent", name}, args...)...)
	cmd.Stderr = new(bytes.Buffer)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // for a test that fails early
	return cmd
}

func finish(t *testing.T, workers ...*exec.Cmd) {
	t.Helper()
	for _, cmd := range workers {
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%v: %v\n%s", cmd.Args, err, cmd.Stderr)
		}
	}
}

func (s *site) crawlArgs(more ...string) []string {
	return append(more, s.urls[0]+"/0", "--scope", "host", "--per-host", fmt.Sprint(perHost), "--concurrency", fmt.Sprint(concurrency))
}

func TestFleetSurvivesFailures(t *testing.T) {
	t.Parallel()
	server, s := pgtest.Start(t), newSite(t)
	database, want := server.URL(), graphOfOne(t, s)

	s.locked(func() { s.latency = 400 * time.Millisecond }) // so that no host is finished before the failures
	killed, frozen := startWorker(t, "killed", database, s.crawlArgs()...), startWorker(t, "frozen", database, s.crawlArgs()...)
	s.await("the crawl to begin", time.Minute, func() bool { return s.requests["killed"]+s.requests["frozen"] > 0 })
	steady := startWorker(t, "steady", database)
	s.await("the hosts to spread", time.Minute, func() bool {
		return min(s.hostsOf("killed"), s.hostsOf("frozen"), s.hostsOf("steady")) >= siteHosts/4
	})

	// One freezes with all its requests open, and the late answers must not be stored.
	s.locked(func() { s.stalled = "frozen" })
	s.await("requests to gather", 20*time.Second, func() bool { return s.waiting == concurrency })
	must(t, frozen.Process.Signal(syscall.SIGSTOP))
	_, err := syscall.Wait4(frozen.Process.Pid, nil, syscall.WUNTRACED, nil)
	must(t, err)
	s.locked(func() { s.stalled, s.latency = "", 100*time.Millisecond })
	close(s.proceed)
	must(t, killed.Process.Kill())
	failed := time.Now()

	server.Crash()
	time.Sleep(time.Second)
	server.Recover()

	s.await("a takeover", 30*time.Second-time.Since(failed), func() bool { return s.hostsOf("killed")+s.hostsOf("frozen") == 0 })
	t.Logf("all hosts were taken over after %v", time.Since(failed))
	must(t, frozen.Process.Signal(syscall.SIGCONT))
	s.await("the frozen worker to work again", time.Minute, func() bool { return s.hostsOf("frozen") > 0 })
	finish(t, frozen, steady)
	compare(t, graph(t, "pgx", database), want)
}

func TestFleetKeepsToMaxDepth(t *testing.T) {
	t.Parallel()
	database, s := pgtest.Start(t).URL(), newSite(t)
	want := graphOfOne(t, s, "--max-depth", "5")
	runFleet(t, s, database, "--max-depth", "5")
	compare(t, graph(t, "pgx", database), want)
}

func TestFleetKeepsToMaxPages(t *testing.T) {
	t.Parallel()
	database, s := pgtest.Start(t).URL(), newSite(t)
	runFleet(t, s, database, "--max-pages", "333", "--ignore-robots", "--exclude", "loop")
	s.locked(func() {
		if total := s.requests["a"] + s.requests["b"] + s.requests["c"]; total != 333 {
			t.Errorf("%d requests, by worker %v", total, s.requests)
		}
	})
}

func runFleet(t *testing.T, s *site, database string, args ...string) {
	s.locked(func() { s.latency = 20 * time.Millisecond })
	args = s.crawlArgs(args...)
	finish(t, startWorker(t, "a", database, args...), startWorker(t, "b", database, args...), startWorker(t, "c", database, args...))
}

// graphOfOne crawls the site with one process, into SQLite.
func graphOfOne(t *testing.T, s *site, args ...string) []string {
	file := filepath.Join(t.TempDir(), "one.db")
	finish(t, startWorker(t, "one", file, s.crawlArgs(args...)...))
	rows := graph(t, "sqlite", file)
	if len(rows) < sitePages {
		t.Fatalf("the graph is only %q", rows)
	}
	return rows
}

// graph returns the sorted rows of the three views, less what depends on timing.
func graph(t *testing.T, driver, name string) (lines []string) {
	db, err := sql.Open(driver, name)
	must(t, err)
	defer db.Close()
	for view, columns := range map[string]string{
		"pages": "url, state, code, reason, media_type, size, title, depth, redirect",
		"links": "source, target, fragment, kind, text, line, col",
		"edges": "source, target",
		"(SELECT min(seq) AS low, max(seq) AS high, count(DISTINCT seq) AS n FROM pages) seqs": "low, high, n",
	} {
		rows, err := db.QueryContext(t.Context(), "SELECT concat_ws(' ', "+columns+") FROM "+view)
		must(t, err)
		for rows.Next() {
			var line string
			must(t, rows.Scan(&line))
			lines = append(lines, line)
		}
		must(t, rows.Err())
	}
	slices.Sort(lines)
	return lines
}

func compare(t *testing.T, got, want []string) {
	t.Helper()
	only := func(in, notIn []string) string {
		in = slices.DeleteFunc(slices.Clone(in), func(line string) bool {
			_, found := slices.BinarySearch(notIn, line)
			return found
		})
		return strings.Join(in[:min(len(in), 10)], "\n")
	}
	if !slices.Equal(got, want) {
		t.Errorf("the fleet has %d rows and one worker %d\nonly the fleet's:\n%s\nonly the one's:\n%s",
			len(got), len(want), only(got, want), only(want, got))
	}
}

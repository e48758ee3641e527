//go:build linux

package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wend/wend/internal/testkit/testenv"
	"github.com/wend/wend/render"
)

// processesUsing returns those whose command line names a folder.
func processesUsing(folder string) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		command, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline"))
		if pid, err := strconv.Atoi(entry.Name()); err == nil && bytes.Contains(command, []byte("--user-data-dir="+folder)) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestRenderingSurvivesKills(t *testing.T) {
	if _, err := render.Find(""); err != nil {
		testenv.Missing(t, "%v", err)
	}
	asked := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/data/"))
		switch {
		case r.URL.Path == "/":
			fmt.Fprint(w, `<!DOCTYPE html><main></main><script>(onhashchange = async () =>
				document.querySelector("main").innerHTML = await (await fetch("/data/" + (location.hash.slice(2) || 0))).text())()</script>`)
		case err != nil || n >= 60:
			http.NotFound(w, r)
		default:
			select {
			case asked <- struct{}{}:
			default:
			}
			fmt.Fprintf(w, `Page %d <a href="#/%d">left</a> <a href="#/%d">right</a>`, n, min(2*n+1, 60), min(2*n+2, 60))
		}
	}))
	defer server.Close()
	awaitPages := func(n int) {
		for range n {
			select {
			case <-asked:
			case <-time.After(time.Minute):
				t.Fatal("the crawl does not go on")
			}
		}
	}
	dir, temporary := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	whole, resumed := filepath.Join(dir, "whole.db"), filepath.Join(dir, "resumed.db")
	finish(t, startWorker(t, "a", whole, server.URL, "--render"))

	killed := startWorker(t, "a", resumed, server.URL, "--render")
	awaitPages(10)
	browser := processesUsing(temporary)
	if len(browser) == 0 {
		t.Fatal("no browser is running")
	}
	group, err := syscall.Getpgid(browser[0])
	must(t, err)
	must(t, syscall.Kill(-group, syscall.SIGKILL))
	awaitPages(10)
	must(t, killed.Process.Kill())
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		files, _ := os.ReadDir(temporary)
		if len(files)+len(processesUsing(temporary)) == 0 {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("left behind: %v and processes %v", files, processesUsing(temporary))
		}
	}
	finish(t, startWorker(t, "a", resumed))
	want := graph(t, "sqlite", whole)
	if len(want) < 120 {
		t.Fatalf("the graph is too small: %q", want)
	}
	compare(t, graph(t, "sqlite", resumed), want)
}

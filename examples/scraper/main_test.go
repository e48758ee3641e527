package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

func TestTheScraperSurvivesAKill(t *testing.T) {
	const pages, killAt = 60, 40
	dir := t.TempDir()
	program := filepath.Join(dir, "scraper")
	if out, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	reached := make(chan struct{})
	var stalled atomic.Bool
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.URL.Path[1:])
		if n == killAt && !stalled.Swap(true) {
			close(reached)
			<-r.Context().Done()
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, "<title>T%d</title><h1>H%d</h1><a href=/%d>next</a>", n, n, (n+1)%pages)
	}))
	defer site.Close()

	var out bytes.Buffer
	scraper := func() *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, site.URL+"/0", filepath.Join(dir, "site.db"))
		cmd.Stdout = &out
		return cmd
	}
	first := scraper()
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	<-reached
	_ = first.Process.Kill()
	_ = first.Wait() // it was killed
	if err := scraper().Run(); err != nil {
		t.Fatal(err)
	}

	got := strings.Fields(out.String())
	for n := range pages {
		if want := fmt.Sprintf(`{"heading":"H%d","title":"T%d","url":"%s/%d"}`, n, n, site.URL, n); !slices.Contains(got, want) {
			t.Errorf("there is no record %s", want)
		}
	}
	if len(got) > pages+2 {
		t.Errorf("%d records for %d pages: it began again", len(got), pages)
	}
}

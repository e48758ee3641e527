package crawl_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/weburl"
)

const childDatabase, childStart = "WEND_TEST_CHILD_DATABASE", "WEND_TEST_CHILD_START"

// crawlAsChild is what the test binary does as the process that gets killed.
func crawlAsChild(database string) int {
	db, err := crawl.Open(context.Background(), database)
	if err == nil {
		_, err = db.Run(context.Background(), crawl.Config{}, weburl.MustParse(os.Getenv(childStart)))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// graph describes all of a crawl that does not depend on time.
func (s session) graph() []string {
	db := s.snapshot()
	defer db.Close()
	var lines []string
	var seqs []int
	for p, err := range db.Pages(s.Context()) {
		found, linksErr := db.Links(s.Context(), p.URL)
		if err != nil || linksErr != nil {
			s.Fatal(err, linksErr)
		}
		if p.Seq > 0 {
			seqs = append(seqs, p.Seq)
		}
		p.Seq, p.FetchedAt = min(p.Seq, 1), time.Time{}
		lines = append(lines, fmt.Sprint(p, found))
	}
	slices.Sort(seqs)
	for i, seq := range seqs {
		if seq != i+1 {
			s.Fatalf("fetch %d has the seq %d", i+1, seq)
		}
	}
	return lines
}

func TestAKilledCrawlResumesToTheSameGraph(t *testing.T) {
	const pages = 400
	var countdown atomic.Int64
	due := make(chan struct{}, 1)
	site := newSite(t, routes{"*": func(w http.ResponseWriter, r *http.Request) {
		if countdown.Add(-1) == 0 {
			due <- struct{}{}
		}
		n, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/"))
		switch {
		case n%17 == 5:
			redirect(fmt.Sprint("/", n+1))(w, r)
		case n%19 == 7:
			w.WriteHeader(http.StatusNotFound)
		default:
			fmt.Fprintf(w, "<title>%d</title>", n)
			for _, to := range []int{n + 1, n + 2, n * 7 % 23, n + 3} {
				fmt.Fprint(w, linksTo(fmt.Sprintf("/%d#from%d", to%pages, n)))
			}
		}
	}})
	undisturbed := newSession(t, site.URL)
	undisturbed.run(crawl.Config{}, "/0")

	killed, random := newSession(t, site.URL), rand.New(rand.NewPCG(1, 2))
	kills := 0
	for finished := false; !finished; kills++ {
		if kills > 2*pages {
			t.Fatal("the crawl makes no progress")
		}
		child := exec.CommandContext(t.Context(), os.Args[0])
		child.Env = append(os.Environ(), childDatabase+"="+killed.path, childStart+"="+site.URL+"/0", "GORACE=atexit_sleep_ms=0")
		child.Stderr = os.Stderr
		countdown.Store(1 + random.Int64N(30))
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		var exit error
		ended := make(chan struct{})
		go func() { exit = child.Wait(); close(ended) }()
		// The first kills come by the clock, while the database is being made.
		early := time.After(time.Minute)
		if kills < 12 {
			early = time.After(time.Duration(2*kills) * time.Millisecond)
		}
		select {
		case <-ended:
			finished = true
			if exit != nil {
				t.Fatalf("after %d kills: %v", kills, exit)
			}
			continue
		case <-early:
		case <-due:
			time.Sleep(time.Duration(random.IntN(1000)) * time.Microsecond)
		}
		_ = child.Process.Kill() // it may just have ended
		<-ended
		countdown.Store(-1)
		select {
		case <-due:
		default:
		}
	}
	if kills < 20 {
		t.Errorf("only %d kills", kills)
	}
	got, want := killed.graph(), undisturbed.graph()
	same(t, "pages", len(got), len(want))
	for i := range min(len(got), len(want)) {
		same(t, "page", got[i], want[i])
	}
}

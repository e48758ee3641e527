//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"
)

const (
	siteHosts = 40
	sitePages = 50 // on each host
	perHost   = 2
)

// A site is many hosts that link to each other. It tells workers apart by their
// User-Agent, and fails the test if a host has more than perHost requests at
// once, or two workers.
type site struct {
	t    *testing.T
	urls []string

	mu      sync.Mutex
	latency time.Duration
	hosts   [siteHosts]struct {
		open   int
		worker string // of the latest request
	}
	requests map[string]int // by worker
	stalled  string         // the worker whose requests wait for proceed
	waiting  int
	proceed  chan struct{}
}

func newSite(t *testing.T) *site {
	s := &site{t: t, urls: make([]string, siteHosts), requests: map[string]int{}, proceed: make(chan struct{})}
	for host := range siteHosts {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, host) }))
		t.Cleanup(server.Close)
		s.locked(func() { s.urls[host] = server.URL })
	}
	return s
}

func (s *site) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// await polls until done, which is called with the lock held, returns true.
func (s *site) await(what string, limit time.Duration, done func() bool) {
	s.t.Helper()
	deadline := time.Now().Add(limit)
	for ok := false; !ok; time.Sleep(10 * time.Millisecond) {
		s.locked(func() { ok = done() })
		if !ok && time.Now().After(deadline) {
			s.t.Fatalf("waited %v for %s", limit, what)
		}
	}
}

// hostsOf counts the hosts whose latest request came from a worker.
func (s *site) hostsOf(worker string) (n int) {
	for _, h := range s.hosts {
		if h.worker == worker {
			n++
		}
	}
	return n
}

func (s *site) serve(w http.ResponseWriter, r *http.Request, host int) {
	worker, h := r.UserAgent(), &s.hosts[host]
	var answer <-chan time.Time
	var proceed <-chan struct{}
	s.locked(func() {
		if h.open >= perHost || h.open > 0 && h.worker != worker {
			s.t.Errorf("host %d has %d requests from %s, and gets one from %s", host, h.open, h.worker, worker)
		}
		h.open, h.worker = h.open+1, worker
		if r.URL.Path != "/987654321" { // the made-up URL is no page
			s.requests[worker]++
		}
		if worker == s.stalled {
			s.waiting++
			proceed = s.proceed
		} else {
			answer = time.After(s.latency)
		}
	})
	select {
	case <-answer:
		s.page(w, r, host)
	case <-proceed:
		if r.URL.Path == "/robots.txt" { // which is not stored, and may be used later
			s.page(w, r, host)
		} else {
			fmt.Fprint(w, `<html><a href="/late">This page must never be stored.</a>`)
		}
	case <-r.Context().Done():
	}
	s.locked(func() { h.open-- }) // before the buffered answer is sent
}

func (s *site) page(w http.ResponseWriter, r *http.Request, host int) {
	var page int
	switch _, err := fmt.Sscanf(r.URL.Path, "/%d", &page); {
	case r.URL.Path == "/robots.txt":
		fmt.Fprint(w, "User-agent: *\nDisallow: /private\n")
	case r.URL.Path == "/moved":
		http.Redirect(w, r, s.urls[(host+1)%siteHosts]+"/7", http.StatusMovedPermanently)
	case r.URL.Path == "/loop":
		http.Redirect(w, r, s.urls[host^1]+"/loop", http.StatusFound)
	case err != nil:
		http.NotFound(w, r)
	default:
		random := rand.New(rand.NewPCG(uint64(host), uint64(page)))
		fmt.Fprintf(w, "<html><title>Page %d of host %d</title>\n", page, host)
		for _, link := range []string{
			fmt.Sprint((3*page + 1) % sitePages), fmt.Sprint((3*page + 2) % sitePages), fmt.Sprint((3*page + 3) % sitePages),
			s.urls[(host+1)%siteHosts] + "/0",
			fmt.Sprintf("%s/%d#part", s.urls[random.IntN(siteHosts)], random.IntN(sitePages)),
			[]string{"/moved", "/loop", "/missing", "/private", "tel:123"}[page%5],
		} {
			fmt.Fprintf(w, "<a href=%q>link</a>\n", link)
		}
	}
}

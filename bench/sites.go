package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A site is one of Debian's documentation packages.
type site struct{ name, debian, folder string }

var jdk = site{"jdk", "openjdk-17-doc", "/usr/share/doc/openjdk-17-jre-headless/api"}

// chooseManuals returns the sites named in a comma-separated list, or all five if it is empty.
func chooseManuals(list string) ([]site, error) {
	all := []site{
		jdk,
		{"linux", "linux-doc-6.1", "/usr/share/doc/linux-doc-6.1/html"},
		{"python", "python3.11-doc", "/usr/share/doc/python3.11/html"},
		{"postgres", "postgresql-doc-15", "/usr/share/doc/postgresql-doc-15/html"},
		{"sqlite", "sqlite3-doc", "/usr/share/doc/sqlite3"},
	}
	if list == "" {
		return all, nil
	}
	var chosen []site
	for name := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(all, func(s site) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("no site is called %q (see -help)", name)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func (s site) installed() error {
	if _, err := os.Stat(filepath.Join(s.folder, "index.html")); err != nil {
		return fmt.Errorf("the %s site needs Debian's %s: %w", s.name, s.debian, err)
	}
	return nil
}

// withSite serves a site while use runs.
func (b *bench) withSite(s site, secure bool, use func(url string) error) error {
	if err := s.installed(); err != nil {
		return err
	}
	server, err := b.nginx(s.folder, secure)
	if err != nil {
		return err
	}
	defer server.stop()
	if secure {
		return use("https://" + server.address + "/")
	}
	return use("http://" + server.address + "/")
}

func (b *bench) crawlJob(url string, flags ...string) job {
	return job{args: append([]string{b.wend, "crawl", url, "--db", "site.db"}, flags...), fresh: "site.db*"}
}

func (b *bench) sites() error {
	headerBesideWget2()
	for _, s := range b.manuals {
		if err := b.withSite(s, false, func(url string) error { return b.besideWget2(s, url) }); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) http2() error {
	headerBesideWget2()
	return b.withSite(jdk, true, func(url string) error { return b.besideWget2(jdk, url) })
}

func headerBesideWget2() {
	header("Site", "URLs", "wend wall", "CPU", "Memory", "wget2 wall", "CPU", "Memory", "Its best threads", "wend / wget2")
}

func (b *bench) besideWget2(s site, url string) error {
	const serverError = 8 // wget2's status when a link is broken
	jobs := []job{b.crawlJob(url, "--per-host", "8", "--insecure")}
	threads := []int{2, 4, 8, 16}
	for _, n := range threads {
		args := []string{"wget2", "-r", "-l", "0", "-q", "--spider", "--robots=off", "--no-check-certificate", "--no-ocsp", fmt.Sprint("--max-threads=", n), url}
		jobs = append(jobs, job{args: args, allowed: []int{serverError}})
	}
	if _, err := b.once(jobs[0]); err != nil { // fills the page cache
		return err
	}
	costs, err := b.compare(b.runs, jobs...)
	if err != nil {
		return err
	}
	best := slices.MinFunc(costs[1:], func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	fetched, err := b.output("sqlite3", "site.db", "SELECT count(seq) FROM pages")
	row("%s | %s | %v | %v | %d | %.2f", s.name, fetched, costs[0], best, threads[slices.Index(costs[1:], best)], costs[0].wallRatio(best))
	return err
}

func (b *bench) colly() error {
	peer := filepath.Join(b.dir, "colly")
	if err := b.build(".", "./colly", peer); err != nil {
		return err
	}
	return b.withSite(jdk, false, func(url string) error {
		return b.besidePeer("colly", b.crawlJob(url, "--per-host", "8"), job{args: []string{peer, url}})
	})
}

func (b *bench) scraper() error {
	ours, peer := filepath.Join(b.dir, "scraper"), filepath.Join(b.dir, "colly-scraper")
	if err := errors.Join(b.build("../examples/scraper", ".", ours), b.build(".", "./colly/scraper", peer)); err != nil {
		return err
	}
	into := func(file string, args ...string) []string {
		return append([]string{"sh", "-c", `exec "$@" > ` + file, "sh"}, args...)
	}
	err := b.withSite(jdk, false, func(url string) error {
		return b.besidePeer("colly", job{args: into("ours", ours, url, "site.db"), fresh: "site.db*"}, job{args: into("theirs", peer, url)})
	})
	if err != nil {
		return err
	}
	count, err := b.output("sh", "-c", "sort -o ours ours && sort theirs | cmp - ours >&2 && wc -l < ours")
	if err != nil {
		return fmt.Errorf("the records differ: %w", err)
	}
	fmt.Printf("\nBoth wrote the same %s records.\n", count)
	return nil
}

func (b *bench) check() error {
	if err := jdk.installed(); err != nil {
		return err
	}
	return b.besidePeer("lychee",
		job{args: []string{b.wend, "check", "--offline", jdk.folder}, allowed: []int{1}},
		job{args: []string{"lychee", "--offline", "--include-fragments", "--no-progress", "--root-dir", jdk.folder, "--extensions", "html", jdk.folder}, allowed: []int{2}})
}

// besidePeer prints wend's cost beside that of a much slower peer.
func (b *bench) besidePeer(name string, wend, peer job) error {
	costs, err := b.compare(b.slowRuns(), wend, peer)
	if err != nil {
		return err
	}
	header("wend wall", "CPU", "Memory", name+" wall", "CPU", "Memory", name+" / wend")
	row("%v | %v | %.1f", costs[0], costs[1], costs[1].wallRatio(costs[0]))
	return nil
}

// sfdpGraph is the graph that wend maps: the good HTML pages and the anchors between them.
const sfdpGraph = `.output graph.dot
CREATE TEMP TABLE nodes AS SELECT url, seq FROM pages WHERE state = 'ok' AND media_type = 'text/html';
CREATE INDEX temp.by_url ON nodes (url);
SELECT 'graph {';
SELECT DISTINCT min(a.seq, b.seq) || ' -- ' || max(a.seq, b.seq)
FROM links CROSS JOIN nodes a ON a.url = source CROSS JOIN nodes b ON b.url = target WHERE kind = 'anchor' AND a.seq != b.seq;
SELECT '}';
`

func (b *bench) mapSite() error {
	err := b.withSite(jdk, false, func(url string) error {
		_, err := b.once(b.crawlJob(url))
		return err
	})
	if err == nil {
		err = os.WriteFile(filepath.Join(b.dir, "graph.sql"), []byte(sfdpGraph), 0o600)
	}
	if err == nil {
		_, err = b.output("sqlite3", "site.db", ".read graph.sql")
	}
	if err != nil {
		return err
	}
	costs, err := b.compare(b.slowRuns(),
		job{args: []string{"sfdp", "-Nshape=point", "-Goverlap=true", "-Gsplines=none", "-Tplain", "graph.dot"}},
		job{args: []string{b.wend, "map", "site.db", "-o", "map.csv"}},
		job{args: []string{b.wend, "map", "site.db", "-o", "map.html"}})
	if err != nil {
		return err
	}
	page, err := os.Stat(filepath.Join(b.dir, "map.html"))
	if err != nil {
		return err
	}
	header("Job", "Wall", "CPU", "Memory", "sfdp / this")
	for i, name := range []string{"sfdp's layout", "wend's layout (.csv)", fmt.Sprintf("wend's page (%.1f MB)", float64(page.Size())/1e6)} {
		row("%s | %v | %.1f", name, costs[i], costs[0].wallRatio(costs[i]))
	}
	return nil
}

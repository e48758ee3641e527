// Command bench measures wend beside its peers, on loopback, and prints Markdown
// tables. It runs on Linux.
//
//	go -C bench run . [-runs N] [-sites LIST] [-repos FOLDER] [-apps FOLDER] [NAME...]
//
// Every figure is the median of the runs, in which the programs take turns.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"time"
)

type benchmark struct {
	name, title string
	run         func(*bench) error
}

func benchmarks() []benchmark {
	return []benchmark{
		{"sites", "Crawling documentation sites", (*bench).sites},
		{"release", "Today's wend beside the first release", (*bench).release},
		{"colly", "Crawling the jdk site beside colly", (*bench).colly},
		{"scraper", "Scraping the jdk site beside colly", (*bench).scraper},
		{"http2", "Crawling the jdk site over HTTPS with HTTP/2", (*bench).http2},
		{"hosts", "200 hosts that answer after 50 ms", (*bench).hosts},
		{"scale", "A made-up site of 20 hosts and 25 links a page", (*bench).scale},
		{"million", "Crawling a million pages, beside the first release", (*bench).million},
		{"huge", "Crawling ten million pages (run only if named; needs 20 GB of disk)", (*bench).huge},
		{"faults", "Hostile servers", (*bench).faults},
		{"check", "Checking the jdk folder, with anchors", (*bench).check},
		{"sources", "Checking documentation repositories (needs -repos)", (*bench).sources},
		{"fix", "Fixing a repository of 2,000 pages and 10,000 commits", (*bench).fix},
		{"render", "Rendering, beside a Playwright crawler (needs -apps)", (*bench).render},
		{"download", "Downloading 1 GB", (*bench).download},
		{"archive", "Archiving, beside wget", (*bench).archive},
		{"map", "Mapping the jdk site", (*bench).mapSite},
		{"largemap", "Mapping a million pages", (*bench).largeMap},
		{"fleet", "Workers sharing a crawl in PostgreSQL", (*bench).fleet},
	}
}

// A bench is what the benchmarks share.
type bench struct {
	ctx  context.Context
	runs int
	dir  string // scratch space, in which every program runs
	wend string

	manuals []site   // the sites that -sites chose
	apps    string   // the folder that -apps names
	repos   []string // the git repositories in the folder that -repos names
}

func main() {
	runs := flag.Int("runs", 5, "how often each program is run")
	sites := flag.String("sites", "", "limit sites and release to these, separated by commas: jdk, linux, python, postgres, sqlite")
	repos := flag.String("repos", "", "a `folder` that holds clones of documentation repositories")
	apps := flag.String("apps", "", "a `folder` that render/build.sh has written")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: go -C bench run . [-runs N] [-sites LIST] [-repos FOLDER] [-apps FOLDER] [NAME...]")
		for _, b := range benchmarks() {
			fmt.Fprintf(os.Stderr, "  %-9s %s\n", b.name, b.title)
		}
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(max(*runs, 1), *sites, *repos, *apps, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(runs int, sites, repoFolder, apps string, names []string) error {
	manuals, err := chooseManuals(sites)
	if err != nil {
		return err
	}
	repos, err := findRepos(repoFolder)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !slices.ContainsFunc(benchmarks(), func(b benchmark) bool { return b.name == name }) {
			return fmt.Errorf("no benchmark is called %q (see -help)", name)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, 2*time.Hour)
	defer cancel()
	dir, err := os.MkdirTemp("", "wend-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := &bench{ctx: ctx, runs: runs, dir: dir, wend: filepath.Join(dir, "wend"), manuals: manuals, repos: repos, apps: apps}
	// Servers that drop their privileges must still be able to read it.
	if err := errors.Join(os.Chmod(dir, 0o755), b.build("..", "./cmd/wend", b.wend)); err != nil {
		return err
	}
	var errs []error
	for _, each := range benchmarks() {
		if len(names) == 0 && each.name != "huge" || slices.Contains(names, each.name) {
			fmt.Printf("\n## %s\n\n", each.title)
			if err := each.run(b); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", each.name, err))
			}
		}
	}
	return errors.Join(errs...)
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

func (b *bench) hosts() error {
	header("--concurrency", "--delay", "Pages", "Wall", "CPU", "Memory", "Requests a second", "The limits allow", "Share")
	for _, c := range []struct {
		concurrency, pages int
		delay              time.Duration
	}{{64, 20_000, 0}, {400, 100_000, 0}, {400, 20_000, 150 * time.Millisecond}} {
		site := &syntheticSite{pages: c.pages, hosts: 200, latency: 50 * time.Millisecond}
		if err := site.start(); err != nil {
			return err
		}
		costs, err := b.compare(1, b.crawlJob(site.startURL(), "--scope", "all", "--concurrency", fmt.Sprint(c.concurrency), "--delay", c.delay.String()))
		site.stop()
		if err = errors.Join(err, b.expectPages("site.db", c.pages)); err != nil {
			return err
		}
		const perHost = 4
		allowed := float64(min(c.concurrency, perHost*site.hosts)) / site.latency.Seconds()
		if c.delay > 0 {
			allowed = min(allowed, float64(site.hosts)/(c.delay+site.latency).Seconds())
		}
		rate := float64(c.pages+site.hosts) / costs[0].wall.Seconds() // with each robots.txt
		row("%d | %v | %d | %v | %.0f | %.0f | %.0f%%", c.concurrency, c.delay, c.pages, costs[0], rate, allowed, 100*rate/allowed)
	}
	return nil
}

func (b *bench) scale() error {
	defer b.remove("site.db*")
	var names []string
	var costs [2][]cost
	for i, pages := range []int{100_000, 1_000_000} {
		site := &syntheticSite{pages: pages, hosts: 20}
		if err := site.start(); err != nil {
			return err
		}
		defer site.stop()
		crawl := b.crawlJob(site.startURL(), "--scope", "all")
		wend := func(args ...string) job { return job{args: append([]string{b.wend}, args...)} }
		names = nil
		for _, step := range []struct {
			name string
			job
		}{
			{"crawl the first half", job{args: slices.Concat(crawl.args, []string{"--max-pages", fmt.Sprint(pages / 2)}), fresh: crawl.fresh}},
			{"resume for the second half", job{args: crawl.args}},
			{"crawl again, finished", job{args: crawl.args}},
			{"report", wend("report", "site.db")},
			{"report top", wend("report", "site.db", "top")},
			{"export csv", wend("export", "site.db", "--format", "csv")},
			{"export graphml", wend("export", "site.db", "--format", "graphml")},
		} {
			c, err := b.once(step.job)
			if err != nil {
				return err
			}
			names = append(names, step.name)
			costs[i] = append(costs[i], c)
		}
		if err := b.expectPages("site.db", pages); err != nil {
			return err
		}
	}
	header("Job", "100,000 pages: wall", "CPU", "Memory", "1,000,000 pages: wall", "CPU", "Memory", "Ratio")
	for i, name := range names {
		row("%s | %v | %v | %.1f", name, costs[0][i], costs[1][i], costs[1][i].wallRatio(costs[0][i]))
	}
	return nil
}

// crawlSynthetic has each binary crawl a made-up site once, in turn.
func (b *bench) crawlSynthetic(pages int, binaries ...string) (costs []cost, err error) {
	defer b.remove("site.db*")
	site := &syntheticSite{pages: pages, hosts: 20}
	if err := site.start(); err != nil {
		return nil, err
	}
	defer site.stop()
	for _, binary := range binaries {
		crawl := b.crawlJob(site.startURL(), "--scope", "all")
		crawl.args[0] = binary
		c, err := b.once(crawl)
		if err := errors.Join(err, b.expectPages("site.db", pages)); err != nil {
			return nil, err
		}
		costs = append(costs, c)
	}
	return costs, nil
}

func (b *bench) million() error {
	old, err := b.buildRelease()
	if err != nil {
		return err
	}
	header("Pages", "Today: wall", "CPU", "Memory", "Release: wall", "CPU", "Memory", "Today / release", "Today / its 100,000")
	var small cost
	for _, pages := range []int{100_000, 1_000_000} {
		costs, err := b.crawlSynthetic(pages, b.wend, old)
		if err != nil {
			return err
		}
		small = cmp.Or(small, costs[0])
		row("%d | %v | %v | %.2f | %.1f", pages, costs[0], costs[1], costs[0].wallRatio(costs[1]), costs[0].wallRatio(small))
	}
	return nil
}

func (b *bench) huge() error {
	header("Pages", "Wall", "CPU", "Memory", "Pages a second", "Share of the first rate")
	var first float64
	for _, pages := range []int{100_000, 10_000_000} {
		costs, err := b.crawlSynthetic(pages, b.wend)
		if err != nil {
			return err
		}
		rate := float64(pages) / costs[0].wall.Seconds()
		first = cmp.Or(first, rate)
		row("%d | %v | %.0f | %.2f", pages, costs[0], rate, rate/first)
	}
	return nil
}

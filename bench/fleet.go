package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

const inVirtualEnv = "WEND_BENCH_HAS_SERVER"

// fleet runs itself again under Debian's pg_virtualenv, which makes a server
// and removes it.
func (b *bench) fleet() error {
	if os.Getenv(inVirtualEnv) == "" {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		cmd := b.command("pg_virtualenv", "-t", "-o", "fsync=on", self, "fleet")
		cmd.Dir = ""
		cmd.Env = append(cmd.Env, inVirtualEnv+"=1")
		cmd.Stdout = os.Stdout
		cmd.Stderr = os.Stderr
		return cmd.Run()
	}
	header("Pages", "Reply after", "Workers", "--concurrency", "Wall", "Pages a second", "Server CPU a page", "Log a page", "Disk a page")
	var walls []time.Duration
	for _, c := range []struct {
		pages, workers, concurrency int
		latency                     time.Duration
	}{{20_000, 1, 16, 50 * time.Millisecond}, {20_000, 4, 16, 50 * time.Millisecond}, {200_000, 2, 64, 0}} {
		wall, used, err := b.shareCrawl(&syntheticSite{pages: c.pages, hosts: 40, latency: c.latency}, c.workers, c.concurrency)
		if err != nil {
			return err
		}
		pages := float64(c.pages)
		walls = append(walls, wall)
		row("%d | %v | %d | %d | %.1f s | %.0f | %.2f ms | %.1f kB | %.1f kB", c.pages, c.latency, c.workers, c.concurrency,
			wall.Seconds(), pages/wall.Seconds(), 1e3*used.cpuSeconds/pages, used.logBytes/1e3/pages, used.diskBytes/1e3/pages)
	}
	fmt.Printf("\nFour workers are %.2f times as fast as one.\n", walls[0].Seconds()/walls[1].Seconds())
	return nil
}

func (b *bench) shareCrawl(site *syntheticSite, workers, concurrency int) (time.Duration, serverUse, error) {
	before, err := b.serverUse()
	if err == nil {
		err = site.start()
	}
	if err != nil {
		return 0, before, err
	}
	defer site.stop()
	schema := fmt.Sprint("crawl_by_", workers)
	began := time.Now()
	errs := make([]error, workers)
	var running sync.WaitGroup
	for i := range workers {
		running.Go(func() {
			_, errs[i] = b.output(b.wend, "crawl", site.startURL(), "--scope", "all", "--concurrency", fmt.Sprint(concurrency),
				"--db", "postgres://?search_path="+schema)
		})
	}
	running.Wait()
	wall := time.Since(began)
	after, err := b.serverUse()
	used := serverUse{after.cpuSeconds - before.cpuSeconds, after.logBytes - before.logBytes, after.diskBytes - before.diskBytes}
	return wall, used, errors.Join(append(errs, err, b.expectPages("postgres://?options=-csearch_path%3D"+schema, site.pages))...)
}

// serverUse is what PostgreSQL has used so far.
type serverUse struct{ cpuSeconds, logBytes, diskBytes float64 }

func (b *bench) serverUse() (use serverUse, err error) {
	out, err := b.output("psql", "-At", "-F", " ", "-c", `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1),
		pg_current_wal_lsn() - '0/0', pg_database_size(current_database())`)
	if err != nil {
		return use, err
	}
	var server string
	if _, err := fmt.Sscan(out, &server, &use.logBytes, &use.diskBytes); err != nil {
		return use, err
	}
	processes, err := os.ReadDir("/proc")
	for _, p := range processes {
		// See proc_pid_stat(5). A process's times include those of its ended children.
		const parent, firstTime, ticksPerSecond = 1, 11, 100
		stat, _ := os.ReadFile("/proc/" + p.Name() + "/stat")
		_, rest, _ := strings.Cut(string(stat), "(postgres) ")
		if fields := strings.Fields(rest); len(fields) > firstTime+4 && (p.Name() == server || fields[parent] == server) {
			for _, field := range fields[firstTime : firstTime+4] {
				ticks, _ := strconv.ParseFloat(field, 64)
				use.cpuSeconds += ticks / ticksPerSecond
			}
		}
	}
	return use, err
}

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// firstRelease is the commit that today's binary is compared with.
const firstRelease = "34e5920"

// release crawls each chosen manual with both binaries. It checks and maps jdk,
// or the first chosen site if jdk is left out.
func (b *bench) release() error {
	old, err := b.buildRelease()
	if err != nil {
		return err
	}
	// Each binary has its own database, since the release cannot read a later format.
	compare := func(name string, newJob func(wend, database string) job) error {
		jobs := []job{newJob(b.wend, "today.db"), newJob(old, "release.db")}
		if _, err := b.compare(1, jobs...); err != nil { // This fills the page cache.
			return err
		}
		costs, err := b.compare(b.runs, jobs...)
		if err != nil {
			return err
		}
		today, release := costs[0], costs[1]
		row("%s | %v | %v | %.2f | %.2f | %.2f", name, today, release,
			today.wallRatio(release), today.cpu.Seconds()/release.cpu.Seconds(), today.megabytes/release.megabytes)
		return nil
	}

	header("Job", "Today: wall", "CPU", "Memory", "Release: wall", "CPU", "Memory", "Today / release: wall", "CPU", "Memory")
	for i, s := range b.manuals {
		err := b.withSite(s, false, func(url string) error {
			return compare("crawl "+s.name, func(wend, database string) job {
				return job{args: []string{wend, "crawl", url, "--db", database, "--per-host", "8"}, fresh: database + "*"}
			})
		})
		if err != nil {
			return err
		}
		if err := b.expectSamePages("today.db", "release.db"); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		if i != max(slices.Index(b.manuals, jdk), 0) {
			continue
		}
		err = compare("check "+s.name, func(wend, _ string) job {
			return job{args: []string{wend, "check", "--offline", s.folder}, allowed: []int{1}}
		})
		if err != nil {
			return err
		}
		err = compare("map "+s.name, func(wend, database string) job {
			return job{args: []string{wend, "map", database, "-o", "map.html"}, fresh: "map.html"}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// buildRelease builds the first release from the repository's history, and
// returns the binary's path.
func (b *bench) buildRelease() (string, error) {
	repository, err := filepath.Abs("..")
	if err != nil {
		return "", err
	}
	archive := filepath.Join(b.dir, "release.tar")
	if _, err := b.output("git", "-C", repository, "archive", "--prefix=release/", "-o", archive, firstRelease); err != nil {
		return "", fmt.Errorf("the clone must hold commit %s: %w", firstRelease, err)
	}
	defer os.Remove(archive)
	if _, err := b.output("tar", "-xf", archive); err != nil {
		return "", err
	}
	binary := filepath.Join(b.dir, "wend-release")
	return binary, b.build(filepath.Join(b.dir, "release"), "./cmd/wend", binary)
}

// expectSamePages fails unless two crawls hold equally many good pages.
func (b *bench) expectSamePages(database, reference string) error {
	count, err := b.output("sqlite3", reference, "SELECT count(*) FROM pages WHERE state = 'ok'")
	if err != nil {
		return err
	}
	want, err := strconv.Atoi(count)
	if err != nil {
		return err
	}
	return b.expectPages(database, want)
}

package main

import (
	"os"
	"path/filepath"
)

func (b *bench) archive() error {
	manuals, err := chooseManuals("postgres,jdk")
	if err != nil {
		return err
	}
	header("Site", "wend wall", "CPU", "Memory", "Archive", "wget wall", "CPU", "Memory", "Archive", "CPU, wend / wget", "Size, wend / wget")
	for _, s := range manuals {
		if err := b.withSite(s, false, func(url string) error { return b.besideWget(s.name, url, b.slowRuns()) }); err != nil {
			return err
		}
	}
	large := site{name: "postgres and 2 GB", folder: filepath.Join(b.dir, "files")}
	defer os.RemoveAll(large.folder)
	if err := os.CopyFS(filepath.Join(large.folder, "manual"), os.DirFS(manuals[0].folder)); err != nil {
		return err
	}
	if err := writeRandomFile(filepath.Join(large.folder, "big.bin"), 2e9); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(large.folder, "index.html"), []byte(`<a href="manual/index.html">Manual</a> <a href="big.bin">Download</a>`), 0o644); err != nil {
		return err
	}
	return b.withSite(large, false, func(url string) error { return b.besideWget(large.name, url, 1) })
}

func (b *bench) besideWget(name, url string, runs int) error {
	const serverError = 8 // wget's status when a link is broken
	defer b.remove("site*")
	defer b.remove("wget*")
	wend := b.crawlJob(url, "--warc", "site.warc.gz")
	wend.fresh = "site*"
	wget := job{args: []string{"wget", "-q", "-r", "-l", "inf", "-np", "-p", "-nd", "--delete-after", "--warc-file=wget", url}, fresh: "wget*", allowed: []int{serverError}}
	costs, err := b.compare(runs, wend, wget)
	if err != nil {
		return err
	}
	ours, theirs := b.megabytesOf("site*.warc.gz"), b.megabytesOf("wget.warc.gz")
	row("%s | %v | %.1f MB | %v | %.1f MB | %.2f | %.2f", name, costs[0], ours, costs[1], theirs,
		costs[0].cpu.Seconds()/costs[1].cpu.Seconds(), ours/theirs)
	return nil
}

func (b *bench) megabytesOf(pattern string) (sum float64) {
	paths, _ := filepath.Glob(filepath.Join(b.dir, pattern)) // the patterns are valid
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			sum += float64(info.Size()) / 1e6
		}
	}
	return sum
}

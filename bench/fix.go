package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// fix times fix beside check in a made-up repository with a long history.
func (b *bench) fix() error {
	const pages, folders, commits = 2000, 40, 10_000
	name := func(page int) string { return fmt.Sprintf("part%d/page%d.md", page%folders, page) }
	var stream bytes.Buffer
	put := func(page, version int) {
		text := fmt.Sprintf("# Page %d\n\nVersion %d. %s\n\n", page, version, strings.Repeat(fmt.Sprintf("The kiln holds %d pots. ", page), 80))
		for link := 1; link <= 10; link++ {
			text += fmt.Sprintf("- [More](../%s#page-%d)\n", name((page*7+link*131)%pages), (page*7+link*131)%pages)
		}
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", name(page), len(text), text)
	}
	for commit := range commits {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter A <a@example.org> %d +0000\ndata 0\n", 1_500_000_000+commit)
		for page := 0; commit == 0 && page < pages; page++ {
			put(page, 0)
		}
		put(commit*17%pages, commit)
	}
	repo := filepath.Join(b.dir, "history")
	defer os.RemoveAll(repo)
	git := func(args ...string) error {
		cmd := b.command(append([]string{"git", "-C", repo}, args...)...)
		cmd.Stdin = &stream
		return cmd.Run()
	}
	if err := os.Mkdir(repo, 0o755); err != nil {
		return err
	}
	if _, err := b.output("git", "init", "-qb", "main", repo); err != nil {
		return err
	}
	header("Work tree", "check: wall", "CPU", "Memory", "fix: wall", "CPU", "Memory", "fix / check", "check --changed HEAD: wall")
	for i, c := range []struct {
		what  string
		steps [][]string
	}{
		{"A folder of 50 pages was moved", [][]string{{"fast-import", "--quiet"}, {"gc", "-q"}, {"checkout", "-qf", "main"}, {"mv", "part1", "moved"}}},
		{"The move is committed, and a typo has all commits read", [][]string{{"-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "-qm", "Move"}}},
	} {
		for _, step := range c.steps {
			if err := git(step...); err != nil {
				return fmt.Errorf("git %s: %w", step[0], err)
			}
		}
		if i > 0 {
			if err := os.WriteFile(filepath.Join(repo, "typo.md"), []byte("[a](never.md)"), 0o644); err != nil {
				return err
			}
		}
		run := func(args ...string) job {
			return job{args: append([]string{b.wend}, append(args, "--offline", repo)...), allowed: []int{1}}
		}
		costs, err := b.compare(b.runs, run("check"), run("fix"), run("check", "--changed", "HEAD"))
		if err != nil {
			return err
		}
		row("%s | %v | %v | %.2f | %.2f s", c.what, costs[0], costs[1], costs[1].wallRatio(costs[0]), costs[2].wall.Seconds())
	}
	return nil
}

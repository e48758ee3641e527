package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// findRepos returns the git repositories directly in a folder.
func findRepos(folder string) ([]string, error) {
	if folder == "" {
		return nil, nil
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	repos, _ := filepath.Glob(filepath.Join(folder, "*", ".git")) // a bad pattern finds nothing
	if len(repos) == 0 {
		return nil, fmt.Errorf("%s holds no git repository", folder)
	}
	for i, repo := range repos {
		repos[i] = filepath.Dir(repo)
	}
	return repos, nil
}

// An alarm is a link that a checker calls broken, in one file.
type alarm struct{ file, url string }

// A verdict is what a checker says of a repository.
type verdict struct {
	alarms            map[alarm]bool
	links, notChecked int // from wend only
}

// A checker is wend or its peer.
type checker struct {
	job  func(repo string) job
	read func(report []byte) (verdict, error)
}

func (b *bench) checkers() [2]checker {
	return [2]checker{{
		func(repo string) job {
			return job{args: []string{b.wend, "check", "--offline", "--format", "json", repo}, allowed: []int{1}}
		}, readWendReport,
	}, {
		func(repo string) job {
			return job{args: []string{"lychee", "--offline", "--include-fragments", "--no-progress", "--format", "json", "--root-dir", repo, repo}, allowed: []int{2}}
		}, readLycheeReport,
	}}
}

func readWendReport(text []byte) (verdict, error) {
	var report struct {
		Summary struct {
			Links      int
			NotChecked int `json:"not_checked"`
		}
		Problems []struct {
			URL, Verdict string
			Sources      []struct{ URL string }
		}
	}
	err := json.Unmarshal(text, &report)
	v := verdict{map[alarm]bool{}, report.Summary.Links, report.Summary.NotChecked}
	for _, p := range report.Problems {
		for _, source := range p.Sources {
			if p.Verdict == "broken" {
				v.alarms[alarm{strings.TrimPrefix(unescape(source.URL), "file://"), unescape(p.URL)}] = true
			}
		}
	}
	return v, err
}

func readLycheeReport(text []byte) (verdict, error) {
	var report struct {
		Errors map[string][]struct{ URL string } `json:"error_map"`
	}
	err := json.Unmarshal(text, &report)
	v := verdict{alarms: map[alarm]bool{}}
	for file, errors := range report.Errors {
		for _, e := range errors {
			v.alarms[alarm{file, unescape(e.URL)}] = true
		}
	}
	return v, err
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// judge returns what each checker says of a repository.
func (b *bench) judge(repo string) (verdicts [2]verdict, err error) {
	for i, c := range b.checkers() {
		j := c.job(repo)
		cmd := b.command(j.args...)
		report, err := cmd.Output()
		if err == nil || slices.Contains(j.allowed, cmd.ProcessState.ExitCode()) {
			verdicts[i], err = c.read(report)
		}
		if err != nil {
			return verdicts, fmt.Errorf("%s on %s: %w", j.args[0], repo, err)
		}
	}
	return verdicts, nil
}

// A score counts the work on one repository, or on all. Each pair is wend's and lychee's.
type score struct {
	links, notChecked, planted int
	alarms, found              [2]int
}

func (s *score) add(other score) {
	s.links += other.links
	s.notChecked += other.notChecked
	s.planted += other.planted
	for i := range s.alarms {
		s.alarms[i] += other.alarms[i]
		s.found[i] += other.found[i]
	}
}

func (s score) print(name string) {
	row("%s | %d | %d | %d | %d | %d | %d | %d", name, s.links, s.notChecked, s.alarms[0], s.alarms[1], s.planted, s.found[0], s.found[1])
}

// sources counts each checker's alarms on untouched repositories, and the planted
// faults that it finds. It then times both on the repository with the most links.
func (b *bench) sources() error {
	if len(b.repos) == 0 {
		fmt.Println("Left out, since -repos is not given.")
		return nil
	}
	header("Repository", "Links", "Not checked", "Called broken by wend", "By lychee", "Faults planted", "Found by wend", "By lychee")
	var total score
	largest, mostLinks := "", -1
	for _, repo := range b.repos {
		s, err := b.scoreRepo(repo)
		if err != nil {
			return err
		}
		s.print(filepath.Base(repo))
		total.add(s)
		if s.links > mostLinks {
			largest, mostLinks = repo, s.links
		}
	}
	total.print("All")
	fmt.Printf("\n%s:\n\n", filepath.Base(largest))
	checkers := b.checkers()
	return b.besidePeer("lychee", checkers[0].job(largest), checkers[1].job(largest))
}

func (b *bench) scoreRepo(original string) (score, error) {
	repo := filepath.Join(b.dir, filepath.Base(original))
	defer os.RemoveAll(repo)
	if _, err := b.output("git", "clone", "--quiet", "--shared", original, repo); err != nil {
		return score{}, err
	}
	before, err := b.judge(repo)
	if err != nil {
		return score{}, err
	}
	s := score{links: before[0].links, notChecked: before[0].notChecked, alarms: [2]int{len(before[0].alarms), len(before[1].alarms)}}
	for _, plant := range []func(*pages, *rand.Rand) []fault{plantTypos, removePages, renameHeadings} {
		pages, err := readPages(repo)
		if err != nil {
			return s, err
		}
		faults := plant(pages, rand.New(rand.NewPCG(1, 2)))
		if err := pages.save(); err != nil {
			return s, err
		}
		after, err := b.judge(repo)
		if err != nil {
			return s, err
		}
		s.planted += len(faults)
		for _, f := range faults {
			for i := range after {
				if f.isFound(before[i], after[i]) {
					s.found[i]++
				} else if i == 0 {
					fmt.Fprintf(os.Stderr, "wend missed %s in %s\n", f.what, strings.TrimPrefix(f.file, b.dir))
				}
			}
		}
		if _, err := b.output("git", "-C", repo, "checkout", "--quiet", "."); err != nil {
			return s, err
		}
	}
	return s, nil
}

package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/git"
	"github.com/wend/wend/weburl"
)

// An earlier is the inputs as they were at a commit. They are checked, offline, only
// once something in the work tree needs comparing.
type earlier struct {
	job    Job
	repo   git.Repo
	commit string
	check  func() (*earlierResult, error)
}

type earlierResult struct {
	problems []Problem       // with the work tree's URLs
	external map[string]bool // the URLs that were linked to
	renames  git.History
}

func newEarlier(ctx context.Context, job Job) (*earlier, error) {
	e := &earlier{job: job}
	for _, u := range job.Inputs {
		path, isLocal := LocalPath(u.String())
		repo, found := git.Find(filepath.Clean(path))
		switch _, isStream := job.Config.Documents[u]; {
		case !isLocal || isStream || !found:
			return nil, fmt.Errorf("--changed needs files of a git repository, and %s is none", u.Redacted())
		case e.repo.Top != "" && repo != e.repo:
			return nil, errors.New("--changed needs inputs from one git repository")
		}
		e.repo = repo
	}
	var err error
	if e.commit, err = e.repo.Commit(ctx, job.Changed); err != nil {
		return nil, fmt.Errorf("--changed: %w", err)
	}
	e.check = sync.OnceValues(func() (*earlierResult, error) { return e.run(ctx) })
	return e, nil
}

// hadLinkTo reports whether an external URL was linked to before, and so need not be tried.
func (e *earlier) hadLinkTo(url string) bool {
	before, err := e.check() // apply reports the error
	return err == nil && before.external[url]
}

func (e *earlier) run(ctx context.Context) (*earlierResult, error) {
	before := &earlierResult{external: map[string]bool{}}
	steps, err := e.repo.Since(ctx, e.commit)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		before.renames.Add(step)
	}
	scratch, err := os.MkdirTemp("", "wend-")
	if err != nil {
		return nil, &ScratchError{err}
	}
	defer os.RemoveAll(scratch)
	// A wiki is known by its folder's name, and links may climb out and come back by it.
	top := filepath.Join(scratch, filepath.Base(e.repo.Top))
	err = os.Mkdir(top, 0o700)
	if err == nil {
		err = e.repo.Export(ctx, e.commit, top, func(name string) bool {
			mediaType := format.ByName(name)
			return !format.Is(mediaType, format.Download) || format.Is(mediaType, format.Readable) || mediaType == format.JavaScript
		})
	}
	if err != nil {
		return nil, err
	}
	job := e.jobAt(top, &before.renames)
	if len(job.Inputs) == 0 {
		return before, nil
	}
	job.eachExternal = func(url string) { before.external[url] = true }
	result, _, err := job.Run(ctx)
	if err != nil {
		return nil, err
	}
	today := strings.NewReplacer(folder.FileURL(top).String(), folder.FileURL(e.repo.Top).String())
	for _, p := range result.Problems {
		p.URL = today.Replace(p.URL)
		for i := range p.Sources {
			p.Sources[i].URL = today.Replace(p.Sources[i].URL)
		}
		before.problems = append(before.problems, p)
	}
	return before, nil
}

// jobAt returns the same check for the commit's files, which lie in top.
func (e *earlier) jobAt(top string, renames *git.History) Job {
	there := func(path string) string {
		if former := renames.Former[path]; former != nil {
			path = former[len(former)-1]
		}
		if rest, err := filepath.Rel(e.repo.Top, path); err == nil && filepath.IsLocal(rest) {
			return filepath.Join(top, rest)
		}
		return path
	}
	urlThere := func(u weburl.URL) weburl.URL {
		if path, isLocal := LocalPath(u.String()); isLocal {
			u, _ = folder.Start(folder.FileURL(there(filepath.Clean(path))))
		}
		return u
	}
	now := e.job.Config
	job := Job{Dir: there(e.job.Dir), NoGitignore: true, Config: crawl.Config{
		Generator: now.Generator, ReadDocuments: now.ReadDocuments, MaxBody: now.MaxBody, Query: now.Query, DropParams: now.DropParams,
		Schemes: []string{"file"}, Renderer: now.Renderer, Render: now.Render, Offline: true,
	}}
	if root, err := filepath.Abs(now.Root); now.Root != "" && err == nil && folder.IsFolder(there(root)) {
		job.Config.Root = there(root)
	}
	for _, m := range now.Remap {
		job.Config.Remap = append(job.Config.Remap, crawl.Remap{From: m.From, To: urlThere(m.To)})
	}
	for _, u := range e.job.Inputs {
		path, _ := LocalPath(urlThere(u).String())
		if _, err := os.Stat(path); err == nil {
			job.Inputs = append(job.Inputs, urlThere(u))
		}
	}
	return job
}

// apply sets aside the problems that the commit had too.
func (e *earlier) apply(r *Result) error {
	if len(r.Problems) == 0 {
		return nil
	}
	before, err := e.check()
	if err != nil {
		return fmt.Errorf("--changed: %w", err)
	}
	// Lines shift, so a place is known by its file and its target. A file that has
	// moved takes its broken links along, of which only the last segments stay.
	type place struct {
		file, target string
		kind         Kind
	}
	placeOf := func(p *Problem, file string) place {
		if before.renames.Former[file] != nil {
			return place{file, path.Base(p.URL), p.Kind}
		}
		page, fragment, _ := strings.Cut(p.URL, "#")
		if target, isLocal := LocalPath(page); isLocal && p.Kind == KindAnchor {
			page = before.today(target)
		}
		return place{file, page + "#" + fragment, p.Kind}
	}
	had := map[place]int{}
	for i := range before.problems {
		for _, s := range before.problems[i].Places() {
			file, _ := LocalPath(s.URL)
			had[placeOf(&before.problems[i], before.today(file))]++
		}
	}
	problems := r.Problems
	r.Problems = []Problem{}
	for _, p := range problems {
		fresh := slices.DeleteFunc(slices.Clone(p.Places()), func(s Source) bool {
			file, _ := LocalPath(s.URL)
			had[placeOf(&p, file)]--
			return had[placeOf(&p, file)] >= 0
		})
		switch {
		case len(fresh) == 0:
			r.Known = append(r.Known, p)
			continue
		case len(p.Sources) > 0:
			p.Sources = fresh
		}
		r.Problems = append(r.Problems, p)
	}
	r.Summary.Since = e.job.Changed
	r.inputFailed = r.inputFailed && slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Verdict == Unverified && p.Kind != KindInput })
	r.count()
	return nil
}

func (b *earlierResult) today(path string) string {
	if to := b.renames.Renamed[path]; to != "" {
		return to
	}
	return path
}

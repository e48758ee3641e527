package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/check/gitignore"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
	"github.com/wend/wend/weburl"
)

// A Job is one check.
type Job struct {
	Inputs []weburl.URL // a folder's URL ends in "/"
	Config crawl.Config
	// Dir is the absolute path of the working directory.
	Dir string
	// Database keeps the crawl. If it is empty, a temporary one is used.
	Database string
	Accept   Codes
	// Baseline and Cache may be nil. Cache is given the new good verdicts.
	Baseline *Baseline
	Cache    *Cache
	// NoGitignore reads the files that git ignores too.
	NoGitignore bool
	// OwnFiles are the paths of the reports and the cache. They are not among a
	// checked folder's documents.
	OwnFiles []string
	// Changed names a git commit. The problems that it had too are then known, and the
	// external links that it had are not tried.
	Changed string
	// ListUntried fills in the result's Untried.
	ListUntried bool

	eachExternal func(url string) // is told of each URL that is not local
}

// A ScratchError means that the temporary database could not be made or written.
type ScratchError struct{ Err error }

func (e *ScratchError) Error() string {
	return "cannot keep the crawl in the temporary folder: " + e.Err.Error()
}

func (e *ScratchError) Unwrap() error { return e.Err }

// Run crawls the inputs and judges their links. A temporary database is gone by
// the time it returns.
func (job Job) Run(ctx context.Context) (result *Result, stats crawl.Stats, err error) {
	ignore, err := job.readIgnoreFiles()
	if err != nil {
		return nil, stats, err
	}
	directory := folder.AsFolder(folder.FileURL(job.Dir)).String()
	named := len(job.Inputs)
	job.Inputs = slices.DeleteFunc(slices.Clone(job.Inputs), func(u weburl.URL) bool {
		_, given := job.Config.Documents[u]
		path, err := u.FilePath()
		return err == nil && !given && !folder.IsFolder(path) && ignore.MatchesFile(path, false)
	})
	if len(job.Inputs) == 0 && named > 0 {
		return &Result{Summary: Summary{Directory: directory, Inputs: []string{}}, Problems: []Problem{}}, stats, nil
	}
	cfg := job.Config
	cfg.CheckOwnHost, cfg.SkipExamples = true, true
	cfg.Exclude = slices.Concat(cfg.Exclude, ignore.Exclusions())
	cfg.SkipFile = job.fileFilter(ignore)
	readsArchive := slices.ContainsFunc(job.Inputs, func(u weburl.URL) bool {
		_, isArchive := archive.PathOf(u)
		return isArchive
	})
	if readsArchive && (job.Cache != nil || job.Changed != "") {
		return nil, stats, errors.New("an archive is checked as it is, without --cache and --changed")
	}
	if job.Cache != nil {
		cfg.Vouch = job.Cache.Vouches
	}
	var before *earlier
	if job.Changed != "" {
		if before, err = newEarlier(ctx, job); err != nil {
			return nil, stats, err
		}
		cached := cfg.Vouch
		cfg.Vouch = func(url string) bool { return cached != nil && cached(url) || before.hadLinkTo(url) }
	}
	var db *crawl.DB
	if job.Database == "" {
		db, err = crawl.OpenTemporary(ctx)
		if err != nil {
			err = &ScratchError{err}
		}
	} else {
		cfg.Refresh = !wasCutShort(ctx, job.Database)
		db, err = crawl.Open(ctx, job.Database)
	}
	if err != nil {
		return nil, stats, err
	}
	defer func() { err = cmp.Or(err, db.Close()) }()
	if stats, err = db.Run(ctx, cfg, job.Inputs...); err != nil {
		if job.Database == "" && errors.Is(err, store.ErrNoRoom) {
			err = &ScratchError{err}
		}
		return nil, stats, err
	}
	if readsArchive { // its site stands for it
		if job.Inputs, err = db.Starts(ctx); err != nil {
			return nil, stats, err
		}
	}
	options := Options{
		Directory: directory, Inputs: job.Inputs,
		Generator: cfg.Generator, Accept: job.Accept, Ignore: ignore, Cache: job.Cache, SkipFile: cfg.SkipFile,
		ListUntried: job.ListUntried, eachExternal: job.eachExternal,
	}
	err = engine.Read(ctx, cmp.Or(job.Database, db.Name()), func(r store.Reader) (err error) {
		info, err := r.Info(ctx)
		if err == nil {
			result, err = Judge(ctx, r, options)
		}
		if err == nil {
			result.Settings = info.Plan.Settings
		}
		return err
	})
	if err == nil && job.Baseline != nil {
		job.Baseline.Apply(result)
	}
	if err == nil && before != nil {
		err = before.apply(result)
	}
	return result, stats, err
}

// wasCutShort reports whether a database holds a crawl that was interrupted, and
// so is to be resumed. One that met a limit or a dead host would stay as it is for ever.
func wasCutShort(ctx context.Context, database string) bool {
	var info store.Info
	err := engine.Read(ctx, database, func(db store.Reader) (err error) {
		info, err = db.Info(ctx)
		return err
	})
	// The crawl reports what is wrong with a database that cannot be read.
	return err == nil && info.States[store.Pending] > 0 && !info.Stalled && info.Plan.MaxPages == 0 && info.Plan.MaxDepth == store.Unlinked
}

// folders returns the paths of the inputs that are local folders.
func (job Job) folders() (paths []string) {
	for _, u := range job.Inputs {
		if path, err := u.FilePath(); err == nil && strings.HasSuffix(u.Path(), "/") {
			paths = append(paths, filepath.Clean(path))
		}
	}
	return paths
}

// readIgnoreFiles reads .wendignore in the working directory and in each input folder.
func (job Job) readIgnoreFiles() (*Ignore, error) {
	ignore := &Ignore{Dir: job.Dir}
	for _, dir := range slices.Compact(append([]string{job.Dir}, job.folders()...)) {
		name := filepath.Join(dir, ".wendignore")
		content, err := os.ReadFile(name)
		if err == nil {
			err = ignore.Add(content, dir)
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return ignore, nil
}

// fileFilter returns the crawl's SkipFile.
func (job Job) fileFilter(ignore *Ignore) func(path string, dir bool) bool {
	folders := job.folders()
	// Of nested folders, the innermost is a file's own.
	slices.SortFunc(folders, func(a, b string) int { return len(b) - len(a) })
	var sources []*gitignore.Folder
	for _, dir := range folders {
		sources = append(sources, gitignore.Open(dir))
	}
	var ownFiles []string
	for _, name := range job.OwnFiles {
		if path, err := filepath.Abs(name); err == nil && name != "" {
			ownFiles = append(ownFiles, path)
		}
	}
	return func(path string, dir bool) bool {
		own := slices.IndexFunc(sources, func(s *gitignore.Folder) bool { return s.Holds(path) })
		return slices.Contains(ownFiles, path) || ignore.MatchesFile(path, dir) ||
			!job.NoGitignore && own >= 0 && sources[own].Ignores(path, dir)
	}
}

package cli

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
	"time"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/check/gitignore"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// A checkJob is what check's flags, arguments and files ask for. All of it is
// read before the first request, so that a mistake costs no crawl.
type checkJob struct {
	dir      string // the working directory
	config   crawl.Config
	options  check.Options
	baseline *check.Baseline
}

func (a *app) newCheckJob(ctx context.Context, f *checkFlags, args []string) (*checkJob, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	here, err := folderURL(dir)
	if err != nil {
		return nil, err
	}
	job := &checkJob{dir: dir, options: check.Options{Directory: scheme.Normalize(here).String()}}
	if job.options.Accept, err = check.ParseCodes(strings.Join(f.accept, ",")); err != nil {
		return nil, fmt.Errorf("--accept: %w", err)
	}
	if err := a.readCheckInputs(ctx, f, job, args); err != nil {
		return nil, err
	}
	job.config.CheckOwnHost, job.config.Root = true, f.root
	for _, arg := range f.remaps {
		remap, err := parseRemap(arg)
		if err != nil {
			return nil, fmt.Errorf("--remap: %w", err)
		}
		job.config.Remap = append(job.config.Remap, remap)
	}
	if f.baseline != "" {
		content, err := os.ReadFile(f.baseline)
		if err == nil {
			job.baseline, err = check.ParseBaseline(content)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot use %s as a baseline: %w", f.baseline, pathCause(err))
		}
	}
	if f.cache != "" {
		a.readCheckCache(f, job)
	}
	return job, job.readIgnoreFiles(f)
}

func (a *app) readCheckInputs(ctx context.Context, f *checkFlags, job *checkJob, args []string) (err error) {
	var named, streams []string
	for _, arg := range args {
		switch info, err := os.Stat(arg); {
		case arg == "-" || err == nil && info.Mode()&fs.ModeNamedPipe != 0:
			streams = append(streams, arg)
		case isDatabase(arg):
			return fmt.Errorf("%s is a database: see 'wend report DB broken', or check its site again with --db", weburl.Redact(arg))
		case sameFile(arg, f.output):
			return fmt.Errorf("-o %s would replace an input", f.output)
		default:
			named = append(named, arg)
		}
	}
	if len(streams) == 0 && typed(f.crawl.set, "type") {
		return errors.New("--type is for standard input, as in 'wend check --type csv - < FILE'; a file is read by its name")
	}
	if job.config, job.options.Inputs, err = f.crawl.config(named); err != nil {
		return err
	}
	job.config.Documents = map[weburl.URL][]byte{}
	for _, arg := range slices.Compact(streams) {
		name := "(stdin)" // a stream is named as a file would be
		if arg != "-" {
			name = "(" + strings.ReplaceAll(filepath.Base(arg), ".", "-") + ")"
		}
		content, err := a.readWhole(ctx, arg, f.crawl.values.MaxBody+1)
		if err != nil {
			return cannotRead(name, err)
		}
		if f.streamType != "" {
			name += "." + strings.TrimPrefix(f.streamType, ".")
		}
		u, err := weburl.FromFilePath(filepath.Join(job.dir, name))
		if err != nil {
			return err
		}
		job.config.Documents[u], job.options.Inputs = content, append(job.options.Inputs, u)
	}
	return nil
}

func parseRemap(arg string) (remap crawl.Remap, err error) {
	from, to, _ := strings.Cut(arg, "=")
	if from == "" || to == "" {
		return remap, errors.New("expected FROM=TO, such as https://example.org/=public")
	}
	if remap.From, err = weburl.Parse(from); err != nil {
		return remap, fmt.Errorf("FROM must be a whole URL, such as https://example.org/docs/: %w", err)
	}
	remap.To, err = resolveInput(to)
	return remap, err
}

// readCheckCache goes on without a cache that it cannot use, and leaves the file alone.
func (a *app) readCheckCache(f *checkFlags, job *checkJob) {
	content, err := os.ReadFile(f.cache)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		job.options.Cache, err = check.ParseCache(content, time.Now(), f.cacheAge)
	}
	if err != nil {
		a.warnf("not using %s as a cache: %v", f.cache, pathCause(err))
		return
	}
	job.config.Vouch = job.options.Cache.Vouches
}

// readIgnoreFiles reads .wendignore in the working directory and in each input
// folder, and the folders' .gitignore files.
func (job *checkJob) readIgnoreFiles(f *checkFlags) error {
	var folders []string
	for _, u := range job.options.Inputs {
		if path, err := u.FilePath(); err == nil && strings.HasSuffix(u.Path(), "/") {
			folders = append(folders, filepath.Clean(path))
		}
	}
	ignore := &check.Ignore{Dir: job.dir}
	for _, dir := range append([]string{job.dir}, folders...) {
		name := filepath.Join(dir, ".wendignore")
		content, err := os.ReadFile(name)
		if err == nil {
			err = ignore.Add(content, dir)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", name, pathCause(err))
		}
	}
	job.options.Ignore, job.config.Exclude = ignore, append(job.config.Exclude, ignore.Exclusions()...)

	// Of nested folders, the innermost is a file's own.
	slices.SortFunc(folders, func(a, b string) int { return len(b) - len(a) })
	var sources []*gitignore.Folder
	for _, dir := range folders {
		sources = append(sources, gitignore.Open(dir))
	}
	// A report or cache that is kept in a checked folder is none of its documents.
	report, _ := filepath.Abs(cmp.Or(f.output, "-"))
	cache, _ := filepath.Abs(cmp.Or(f.cache, "-"))
	job.config.SkipFile = func(path string, dir bool) bool {
		own := slices.IndexFunc(sources, func(s *gitignore.Folder) bool { return s.Holds(path) })
		return path == report || path == cache || ignore.MatchesFile(path, dir) ||
			!f.noGitignore && own >= 0 && sources[own].Ignores(path, dir)
	}
	return nil
}

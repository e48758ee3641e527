package cli

import (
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
	"github.com/wend/wend/weburl"
)

// newCheckJob reads what check's flags and arguments name. All of it is read
// before the first request, so that a mistake costs no crawl.
func (a *app) newCheckJob(ctx context.Context, f *checkFlags, args []string) (*check.Job, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	job := &check.Job{Dir: dir, Database: f.crawl.database, NoGitignore: f.noGitignore, OwnFiles: append([]string{f.cache}, f.outputs...)}
	job.Changed, job.ListUntried = f.changed, f.annotate != ""
	if job.Accept, err = check.ParseCodes(strings.Join(f.accept, ",")); err != nil {
		return nil, fmt.Errorf("--accept: %w", err)
	}
	if err := a.readCheckInputs(ctx, f, job, args); err != nil {
		return nil, err
	}
	if f.annotate != "" {
		if err := checkAnnotation(f.annotate, job); err != nil {
			return nil, err
		}
	}
	job.Config.Root, job.Config.Offline = f.root, f.offline
	for _, arg := range f.remaps {
		remap, err := parseRemap(arg)
		if err != nil {
			return nil, fmt.Errorf("--remap: %w", err)
		}
		job.Config.Remap = append(job.Config.Remap, remap)
	}
	if f.baseline != "" {
		content, err := os.ReadFile(f.baseline)
		if err == nil {
			job.Baseline, err = check.ParseBaseline(content)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot use %s as a baseline: %w", f.baseline, pathCause(err))
		}
	}
	if f.cache != "" {
		a.readCheckCache(f, job)
	}
	return job, nil
}

func (a *app) readCheckInputs(ctx context.Context, f *checkFlags, job *check.Job, args []string) (err error) {
	var named, streams []string
	for _, arg := range args {
		switch info, err := os.Stat(arg); {
		case arg == "-" || err == nil && info.Mode()&fs.ModeNamedPipe != 0:
			streams = append(streams, arg)
		case isDatabase(arg):
			return fmt.Errorf("%s is a database: see 'wend report DB broken', or check its site again with --db", weburl.Redact(arg))
		case slices.ContainsFunc(f.outputs, func(output string) bool { return sameFile(arg, output) }):
			return fmt.Errorf("-o %s would replace an input", arg)
		default:
			named = append(named, arg)
		}
	}
	if len(streams) == 0 && typed(f.crawl.set, "type") {
		return errors.New("--type is for standard input, as in 'wend check --type csv - < FILE'; a file is read by its name")
	}
	if job.Config, job.Inputs, err = f.crawl.config(named); err != nil {
		return err
	}
	job.Config.Documents = map[weburl.URL][]byte{}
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
		u, err := weburl.FromFilePath(filepath.Join(job.Dir, name))
		if err != nil {
			return err
		}
		job.Config.Documents[u] = content
		job.Inputs = append(job.Inputs, u)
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
func (a *app) readCheckCache(f *checkFlags, job *check.Job) {
	content, err := os.ReadFile(f.cache)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		job.Cache, err = check.ParseCache(content, time.Now(), f.cacheAge)
	}
	if err != nil {
		a.warnf("not using %s as a cache: %v", f.cache, pathCause(err))
	}
}

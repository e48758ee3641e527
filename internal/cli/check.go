package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/check/write"
	"github.com/wend/wend/internal/fix"
	"github.com/wend/wend/links"
)

// commitsForReports is how far back a report looks for renames. A long history costs more than the check.
const commitsForReports = 1000

type checkFlags struct {
	crawl                   crawlFlags
	writer                  write.Writer
	root, baseline, cache   string
	changed, annotate       string
	wayback                 bool
	streamType              string
	cacheAge                time.Duration
	outputs, accept, remaps []string
	offline, noGitignore    bool
	formatTyped             bool
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check INPUT...",
		Short: "Find broken links in sites, folders and files",
		Long: `Check finds broken links and missing anchors, and names the places that hold them.
An INPUT is a URL, whose site is crawled, a folder, a file, a WARC or WACZ archive, or -
for standard input. Links to other hosts are tried once and not followed.

It passes over what a .wendignore file matches, and in a folder what git ignores.

It exits 1 if a link is broken, an INPUT cannot be read whole, or none holds a link.
What cannot be judged is unverified, and fails only with --strict. Warnings never fail.`,
		Example: `  wend check https://example.org/docs/
  wend check --offline .
  wend check README.md bookmarks.html links.csv
  wend check . --changed HEAD
  wend check catalogue.xlsx --annotate checked.xlsx
  wend check public --remap https://example.org/=public
  wend check . --baseline known.json --cache .wendcache --format github`,
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := a.prepareCheck(cmd, &f, args)
			if err != nil {
				return err
			}
			return a.runCheck(cmd.Context(), &f, job)
		},
	}
	f.register(cmd)
	return cmd
}

func (f *checkFlags) register(cmd *cobra.Command) {
	f.crawl.external = "check"
	flags := cmd.Flags()
	addChoice(cmd, &f.writer.Format, "format", "the report's format", write.Formats()...)
	flags.StringArrayVarP(&f.outputs, "output", "o", nil, "write the report to `FILE`, and its last line to standard error; may be repeated")
	flags.BoolVar(&f.writer.All, "all", false, "list every place, even in a long text or markdown report")
	flags.BoolVar(&f.writer.Strict, "strict", false, "fail on unverified links too")
	flags.BoolVar(&f.offline, "offline", false, "request nothing, except from the hosts of the inputs")
	flags.StringSliceVar(&f.accept, "accept", nil, "count these status `CODES` as working, such as 403,429 or 500-504")
	flags.StringVar(&f.root, "root", "", "resolve local links that start with / against `DIR`")
	flags.StringArrayVar(&f.remaps, "remap", nil, "check links under one URL in a folder or under another URL: `FROM=TO`")
	flags.StringVar(&f.baseline, "baseline", "", "pass over the problems in this earlier JSON report `FILE`")
	flags.StringVar(&f.changed, "changed", "", "report only what has broken since the git commit `REF`, such as HEAD or origin/main")
	flags.StringVar(&f.annotate, "annotate", "", "write the input sheet to `FILE`, with verdict, reason and new_url added")
	flags.BoolVar(&f.wayback, "wayback", false, "replace dead links with copies in the Internet Archive, which is sent their URLs")
	flags.StringVar(&f.cache, "cache", "", "remember in `FILE` which external links work")
	flags.DurationVar(&f.cacheAge, "cache-age", 24*time.Hour, "trust the cache for this `TIME`, such as 12h or 7d")
	flags.Lookup("cache-age").DefValue = "24h"
	flags.StringVar(&f.streamType, "type", "", "read standard input as a file with this `EXTENSION`, such as md or csv")
	flags.BoolVar(&f.noGitignore, "no-gitignore", false, "read the files that git ignores too")
	f.crawl.register(cmd)
	markRivals(flags, "offline", "external")
}

// prepareCheck finds what is wrong with the flags and arguments, before any request.
func (a *app) prepareCheck(cmd *cobra.Command, f *checkFlags, args []string) (*check.Job, error) {
	if len(args) == 0 {
		return nil, fmt.Errorf("name a URL, folder or file to %s, or - for standard input (see 'wend %[1]s --help')", cmd.Name())
	}
	if err := f.reconcile(cmd); err != nil {
		return nil, err
	}
	return a.newCheckJob(cmd.Context(), f, args)
}

// reconcile settles the flags that depend on each other.
func (f *checkFlags) reconcile(cmd *cobra.Command) error {
	given := func(name string) bool { return typed(cmd.Flags(), name) }
	switch {
	case f.offline && given("external") && f.crawl.external == "check":
		return errors.New("--offline and --external check contradict each other")
	case f.offline && f.wayback:
		return errors.New("--offline and --wayback contradict each other")
	case f.changed != "" && f.crawl.database != "":
		return errors.New("--changed tries only some links, so it cannot keep its crawl with --db")
	case given("cache-age") && f.cache == "":
		return errors.New("--cache-age needs --cache FILE")
	case f.cacheAge < 0:
		return errors.New("--cache-age must not be negative")
	case f.streamType != "" && links.Detect("."+f.streamType, nil) == "":
		return unknownType(f.streamType)
	case f.offline:
		f.crawl.external = "skip"
	}
	f.formatTyped = given("format")
	return f.checkOutputs()
}

// checkOutputs finds, before the crawl, a report that has no place of its own.
func (f *checkFlags) checkOutputs() error {
	if len(f.outputs) == 0 && f.annotate != "-" {
		f.outputs = []string{"-"}
	}
	files := append([]string{f.crawl.database, f.cache, f.annotate}, f.outputs...)
	for i, file := range files {
		if slices.ContainsFunc(files[:i], func(other string) bool { return sameName(file, other) }) {
			return errors.New("-o, --db, --annotate and --cache each need a file of their own")
		}
	}
	for _, output := range slices.DeleteFunc(append([]string{f.annotate}, f.outputs...), isStdout) {
		if err := checkOutput(output); err != nil {
			return err
		}
	}
	return nil
}

// formatOf returns the format of one output. A --format that was typed wins over
// the name of a single one; of several, it serves those whose names imply none.
func (f *checkFlags) formatOf(output string) string {
	if f.formatTyped && len(f.outputs) == 1 {
		return f.writer.Format
	}
	byExtension := map[string]string{".json": "json", ".csv": "csv", ".md": "markdown", ".xml": "junit", ".sarif": "sarif"}
	return cmp.Or(byExtension[strings.ToLower(filepath.Ext(output))], f.writer.Format)
}

func (a *app) runCheck(ctx context.Context, f *checkFlags, job *check.Job) error {
	result, stats, err := a.check(ctx, f, job)
	if err == nil && len(result.Problems) > 0 && f.givesReplacements() {
		var planner *fix.Planner
		if planner, err = a.newPlanner(ctx, f, job, commitsForReports); err == nil {
			_, err = planner.Plan(result)
			planner.Close()
		}
	}
	if err == nil {
		err = a.writeCheck(f, job, result)
	}
	if err = cmp.Or(err, stopped(&stats)); err == nil && result.Failed(f.writer.Strict) {
		return answerNo(nil)
	}
	return err
}

// givesReplacements reports whether an output has room for them.
func (f *checkFlags) givesReplacements() bool {
	return f.annotate != "" || slices.ContainsFunc(f.outputs, func(output string) bool { return f.formatOf(output) == "json" || f.formatOf(output) == "sarif" })
}

// stopped answers no if a check could not end.
func stopped(stats *crawl.Stats) error {
	if stats.Stop == crawl.Unreachable || stats.Stop == crawl.LoginLost {
		return unreached(stats)
	}
	return nil
}

func (a *app) check(ctx context.Context, f *checkFlags, job *check.Job) (*check.Result, crawl.Stats, error) {
	clearProgress := a.showProgress(&job.Config)
	result, stats, err := job.Run(ctx)
	clearProgress()
	closeBrowser(&job.Config)
	a.warnAll(stats.Damage)
	if err != nil {
		if ctx.Err() != nil && f.crawl.database != "" {
			a.warnf("interrupted, with no report; run the same command to resume")
		} else if ctx.Err() != nil {
			a.warnf("interrupted, with no report; --db FILE lets a check resume")
		}
		if _, ok := errors.AsType[*check.ScratchError](err); ok {
			return nil, stats, fmt.Errorf("%w; set TMPDIR to a folder with room, or name a file with --db", err)
		}
	}
	return result, stats, withAdvice(err)
}

func (a *app) writeCheck(f *checkFlags, job *check.Job, result *check.Result) error {
	var errs []error // one report that cannot be written does not cost the others
	for _, output := range f.outputs {
		w := f.writer
		w.Format, w.Dir, w.Colour = f.formatOf(output), job.Dir, isStdout(output) && useColour(a.stdout)
		if top := os.Getenv("GITHUB_WORKSPACE"); top != "" && slices.Contains([]string{"github", "sarif"}, w.Format) {
			w.Dir = top // GitHub names files from there, wherever the step runs
		}
		errs = append(errs, a.writeResult(output, func(out io.Writer) error { return w.Write(out, result) }))
	}
	if f.annotate != "" {
		errs = append(errs, a.writeResult(f.annotate, func(out io.Writer) error { return writeAnnotated(out, job, result) }))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if !slices.ContainsFunc(f.outputs, isStdout) {
		fmt.Fprintln(a.stderr, write.Sentence(&result.Summary))
	}
	if job.Cache != nil {
		if err := replaceFile(f.cache, job.Cache.Write); err != nil {
			a.warnf("--cache: %v", err)
		}
	}
	return nil
}

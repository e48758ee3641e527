package cli

import (
	"bufio"
	"bytes"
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

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/fix"
	"github.com/wend/wend/internal/git"
	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/weburl"
)

type fixFlags struct {
	checkFlags
	write, interactive bool
}

func (a *app) fixCommand() *cobra.Command {
	var f fixFlags
	cmd := &cobra.Command{
		Use:   "fix INPUT...",
		Short: "Repair broken and redirected links in files",
		Long: `Fix checks files and folders, and prints the repairs that it is sure of as a diff
that "git apply" takes. It changes nothing without --write or --interactive.

It follows files and headings that git shows were renamed, and permanent redirects
that end in a working page. It mends letter case, and "www." without its scheme.
An edit changes the link's own bytes and no others.

It ends with what it mended and what it left, and exits 1 if a broken link is left.`,
		Example: `  git mv docs/old docs/new && wend fix --offline --write .
  wend fix docs | git apply
  wend fix --interactive --wayback catalogue.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := a.prepareCheck(cmd, &f.checkFlags, args)
			if err != nil {
				return err
			}
			if f.interactive && slices.Contains(args, "-") {
				return errors.New("--interactive reads its answers from standard input, so that cannot be an input")
			}
			return a.runFix(cmd.Context(), &f, job)
		},
	}
	cmd.Flags().BoolVarP(&f.write, "write", "w", false, "make the repairs, and print no diff")
	cmd.Flags().BoolVarP(&f.interactive, "interactive", "i", false, "ask about each repair, the uncertain ones too, and make those that you accept")
	f.register(cmd)
	return cmd
}

// newPlanner returns one that the caller closes.
func (a *app) newPlanner(ctx context.Context, f *checkFlags, job *check.Job, maxCommits int) (*fix.Planner, error) {
	api, err := weburl.Parse(cmp.Or(os.Getenv("WEND_WAYBACK_API"), fix.WaybackAPI))
	if err != nil {
		return nil, fmt.Errorf("WEND_WAYBACK_API: %w", err)
	}
	planner := fix.NewPlanner(ctx, job.Inputs, maxCommits)
	planner.Warn = func(err error) { a.warnf("renamed files and headings may be missed: %v", err) }
	if f.wayback {
		client := &fetch.Client{UserAgent: clientUserAgent(), TLS: job.Config.Client.TLS, NoCookies: true}
		planner.Wayback = &fix.Wayback{Client: client, API: api, Pause: time.Second}
	}
	return planner, nil
}

func (a *app) runFix(ctx context.Context, f *fixFlags, job *check.Job) error {
	planner, err := a.newPlanner(ctx, &f.checkFlags, job, 0)
	if err != nil {
		return err
	}
	defer planner.Close()
	result, stats, err := a.check(ctx, &f.checkFlags, job)
	if err != nil {
		return err
	}
	repairs, err := planner.Plan(result)
	if err != nil {
		return err
	}
	// A report takes the diff's place only if it is asked for.
	printsReport := f.formatTyped && slices.ContainsFunc(f.outputs, isStdout)
	if !printsReport {
		f.outputs = slices.DeleteFunc(f.outputs, isStdout)
	}
	if err := a.writeCheck(&f.checkFlags, job, result); err != nil {
		return err
	}
	f.writer.Dir = job.Dir
	chosen := slices.DeleteFunc(slices.Clone(repairs), func(r *fix.Repair) bool { return !r.CanBeMade() || !r.Sure && !f.interactive })
	if f.interactive {
		chosen = a.askAbout(ctx, f, chosen)
	}
	files, writes, summary := fix.Files(chosen), f.write || f.interactive, a.stderr
	if writes && !printsReport {
		summary = a.stdout
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case writes:
		files, err = writeRepairs(files)
	case !printsReport:
		err = a.printDiff(files, job)
	}
	brokenLeft := printRepairs(summary, f.writer, repairs, files, writes)
	if err == nil && (brokenLeft || result.Summary.CutShort > 0) {
		err = answerNo(nil)
	}
	return cmp.Or(err, stopped(&stats))
}

// askAbout returns the repairs that the user accepts. The end of the input declines the rest.
func (a *app) askAbout(ctx context.Context, f *fixFlags, offered []*fix.Repair) (accepted []*fix.Repair) {
	answers, takesSure := bufio.NewScanner(interruptible{ctx, a.stdin}), false
	for i := 0; i < len(offered); i++ {
		r := offered[i]
		if takesSure && r.Sure {
			accepted = append(accepted, r)
			continue
		}
		certainty := ""
		if !r.Sure {
			certainty = "Uncertain: "
		}
		fmt.Fprintf(a.stderr, "%s\n  - %s\n  + %s\n  %s%s\nMend it? [y]es, [n]o, [a]ll that are sure, [q]uit: ",
			f.writer.Place(*r.Source), safetext.Line(weburl.Redact(r.Old)), safetext.Line(r.New), certainty, safetext.Line(r.Why))
		if !answers.Scan() {
			fmt.Fprintln(a.stderr)
			break
		}
		switch strings.ToLower(strings.TrimSpace(answers.Text())) {
		case "y", "yes":
			accepted = append(accepted, r)
		case "n", "no":
		case "a", "all":
			takesSure = true
			if r.Sure {
				accepted = append(accepted, r)
			}
		case "q", "quit":
			return accepted
		default:
			i--
		}
	}
	return accepted
}

// writeRepairs returns the files that it has replaced. One that fails does not cost the others.
func writeRepairs(files []fix.File) (written []fix.File, err error) {
	var errs []error
	for _, file := range files {
		err := replaceFile(file.Path, func(w io.Writer) error {
			if _, err := w.Write(file.New); err != nil {
				return err
			}
			if now, _ := os.ReadFile(file.Path); !bytes.Equal(now, file.Old) {
				return fmt.Errorf("%s has changed since it was read, and is left as it is", file.Path)
			}
			return nil
		})
		if err == nil {
			written = append(written, file)
			continue
		}
		errs = append(errs, err)
		for _, r := range file.Repairs {
			r.Obstacle = "the file could not be replaced"
		}
	}
	return written, errors.Join(errs...)
}

func (a *app) printDiff(files []fix.File, job *check.Job) error {
	for _, file := range files {
		diff := file.Diff(nameInDiff(file.Path, job))
		if isTerminal(a.stdout) {
			diff = []byte(safetext.Lines(strings.ReplaceAll(string(diff), "\r\n", "\n")))
		}
		if _, err := a.stdout.Write(diff); err != nil {
			return err
		}
	}
	return nil
}

// nameInDiff names a file from the working folder. Git takes no path that leads out of
// that, so any other is named from the top of its repository, or from its input.
func nameInDiff(path string, job *check.Job) string {
	repo, _ := git.Find(path)
	tops := []string{job.Dir, repo.Top}
	for _, u := range job.Inputs {
		input, _ := check.LocalPath(u.String())
		tops = append(tops, filepath.Dir(input))
	}
	for _, top := range tops {
		resolved, _ := filepath.EvalSymlinks(top)
		if name, err := filepath.Rel(resolved, path); err == nil && filepath.IsLocal(name) {
			return filepath.ToSlash(name)
		}
	}
	return filepath.Base(path)
}

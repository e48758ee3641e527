package git

import (
	"bufio"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Change is what one commit, the index or the work tree did to one file.
type Change struct {
	From, To string // From is "" for a new file, and To for a deleted one
	Before   string // the hash of what From held
}

// A Step is the changes that were made together.
type Step []Change

// rawDiff has git list changes in the form that readSteps reads.
var rawDiff = []string{"--raw", "-z", "--no-abbrev", "--find-renames=40%", "-l5000", "--no-ext-diff", "--no-textconv", "--ignore-submodules"}

// readSteps reads git's raw format. Any field between changes starts a new step.
func (r Repo) readSteps(from io.Reader) iter.Seq[Step] {
	fields := bufio.NewReader(from)
	next := func() (string, bool) {
		field, err := fields.ReadString(0)
		return strings.TrimSuffix(field, "\x00"), err == nil
	}
	return func(yield func(Step) bool) {
		var step Step
		for field, more := next(); more; field, more = next() {
			// As in ":100644 100644 OLD NEW R098".
			parts := strings.Fields(field)
			if len(parts) != 5 || parts[0][0] != ':' {
				if len(step) > 0 && !yield(step) {
					return
				}
				step = nil
				continue
			}
			name, _ := next()
			c := Change{From: r.path(name), To: r.path(name), Before: parts[2]}
			switch parts[4][0] {
			case 'R':
				name, _ = next()
				c.To = r.path(name)
			case 'A':
				c.From = ""
			case 'D':
				c.To = ""
			}
			step = append(step, c)
		}
		if len(step) > 0 {
			yield(step)
		}
	}
}

// steps runs a command, and calls use with each of its steps until that returns false.
func (r Repo) steps(cmd *exec.Cmd, use func(Step) bool) error {
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return failure(cmd, err)
	}
	for step := range r.readSteps(out) {
		if !use(step) {
			_, _ = cmd.Process.Kill(), cmd.Wait() // the rest is not wanted
			return nil
		}
	}
	return failure(cmd, cmd.Wait())
}

// Log calls use with the steps that led to HEAD, the newest first, until it returns false.
func (r Repo) Log(ctx context.Context, use func(Step) bool) error {
	if _, err := r.Commit(ctx, "HEAD"); errors.Is(err, ErrNoCommit) {
		return nil
	}
	log := func(more ...string) *exec.Cmd {
		return r.command(ctx, slices.Concat([]string{"log", "--format=%h", "--no-notes"}, rawDiff, more, []string{"HEAD", "--"})...)
	}
	used := 0
	err := r.steps(log(), func(step Step) bool { used++; return use(step) })
	if err == nil || ctx.Err() != nil {
		return err
	}
	// A partial clone lacks old contents, and so shows only the renames that changed nothing.
	return r.steps(log("--find-renames=100%"), func(step Step) bool { used--; return used >= 0 || use(step) })
}

// Since returns the steps from a commit to the index and from there to the work
// tree, the newest first. A file that was moved without telling git counts as renamed.
func (r Repo) Since(ctx context.Context, commit string) (steps []Step, err error) {
	collect := func(step Step) bool {
		steps = append(steps, step)
		return true
	}
	diff := append([]string{"diff"}, rawDiff...)
	if err := r.steps(r.command(ctx, diff...), collect); err != nil {
		return nil, err
	}
	if len(steps) > 0 && slices.ContainsFunc(steps[0], func(c Change) bool { return c.To == "" }) {
		steps = nil
		if err := r.withUntracked(ctx, diff, collect); err != nil {
			return nil, err
		}
	}
	return steps, r.steps(r.command(ctx, append(diff, "--cached", commit, "--")...), collect)
}

// withUntracked runs a diff that sees untracked files, by way of a copy of the index.
func (r Repo) withUntracked(ctx context.Context, diff []string, use func(Step) bool) error {
	paths, err := output(r.command(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index", "--git-path", "objects"))
	if err != nil {
		return err
	}
	index, objects, _ := strings.Cut(strings.TrimSpace(paths), "\n")
	scratch, err := os.MkdirTemp("", "wend-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	err = copyIndex(index, filepath.Join(scratch, "index"))
	inScratch := func(args ...string) *exec.Cmd {
		cmd := r.command(ctx, args...)
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(scratch, "index"), "GIT_OBJECT_DIRECTORY="+scratch, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+objects)
		return cmd
	}
	if err == nil {
		_, err = output(inScratch("add", "--intent-to-add", "--ignore-removal", "--ignore-errors", "."))
	}
	if err != nil {
		return err
	}
	return r.steps(inScratch(diff...), use)
}

// copyIndex keeps the index's time, by which git knows the files that may have changed just as it was written.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

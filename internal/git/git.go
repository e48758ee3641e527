// Package git asks the git program about a repository: what was renamed, what a file
// held before, and what a commit's tree was. It changes nothing in the repository.
package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A Repo is a work tree. Paths are absolute, unless they are said to be otherwise.
type Repo struct{ Top string }

// Find returns the repository that holds a path.
func Find(path string) (Repo, bool) {
	for dir := path; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return Repo{dir}, true
		}
		if dir == filepath.Dir(dir) {
			return Repo{}, false
		}
	}
}

func (r Repo) path(name string) string { return filepath.Join(r.Top, filepath.FromSlash(name)) }

// command keeps a repository's settings from running programs or shaping the output.
func (r Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	settings := []string{"-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "diff.relative=false", "-c", "log.showRoot=true", "-c", "core.splitIndex=false"}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Dir, cmd.Stderr = r.Top, new(bytes.Buffer)
	cmd.Env = append(os.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	return cmd
}

// failure gives an error git's own words.
func failure(cmd *exec.Cmd, err error) error {
	if err == nil {
		return nil
	}
	if words, _, _ := strings.Cut(fmt.Sprint(cmd.Stderr), "\n"); words != "" {
		return fmt.Errorf("git: %s", strings.TrimPrefix(words, "fatal: "))
	}
	return fmt.Errorf("git: %w", err)
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	return string(out), failure(cmd, err)
}

// Commit returns the hash of the commit that a name such as "HEAD" or "origin/main" stands for.
func (r Repo) Commit(ctx context.Context, name string) (string, error) {
	cmd := r.command(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	hash, err := output(cmd)
	if cmd.ProcessState.ExitCode() == 1 {
		return "", fmt.Errorf("%w: %s", ErrNoCommit, name)
	}
	return strings.TrimSpace(hash), err
}

// ErrNoCommit means that a name stands for no commit.
var ErrNoCommit = errors.New("git knows no such commit")

// FirstWritten returns when a text was first committed to a file, or the zero time.
func (r Repo) FirstWritten(ctx context.Context, path, text string) time.Time {
	out, _ := output(r.command(ctx, "log", "--follow", "--no-textconv", "--format=%at", "-S"+text, "--", path))
	times := strings.Fields(out)
	if len(times) == 0 {
		return time.Time{}
	}
	seconds, _ := strconv.ParseInt(times[len(times)-1], 10, 64) // git writes a number
	return time.Unix(seconds, 0).UTC()
}

// Blobs reads the contents that files have had. It is for one goroutine.
type Blobs struct {
	cmd     *exec.Cmd
	asks    io.WriteCloser
	answers *bufio.Reader
}

// Blobs starts a reader, which must be closed.
func (r Repo) Blobs(ctx context.Context) (*Blobs, error) {
	cmd := r.command(ctx, "cat-file", "--batch")
	asks, errIn := cmd.StdinPipe()
	answers, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return nil, err
	}
	return &Blobs{cmd, asks, bufio.NewReader(answers)}, failure(cmd, cmd.Start())
}

// maxBlob is the size of the largest content that is read.
const maxBlob = 64 << 20

// Read returns a blob, or nil if the repository lacks it or it is very large.
func (b *Blobs) Read(hash string) ([]byte, error) {
	if _, err := fmt.Fprintln(b.asks, hash); err != nil {
		return nil, fmt.Errorf("git: %w", err)
	}
	line, err := b.answers.ReadString('\n')
	var kind string
	var size int
	if n, _ := fmt.Sscan(line, &hash, &kind, &size); n < 3 || err != nil {
		return nil, err
	}
	if size > maxBlob {
		_, err := b.answers.Discard(size + len("\n"))
		return nil, err
	}
	content := make([]byte, size+len("\n"))
	_, err = io.ReadFull(b.answers, content)
	return content[:size], err
}

// Close ends the reader.
func (b *Blobs) Close() {
	b.asks.Close()
	_ = b.cmd.Wait() // each read has told its own failure
}

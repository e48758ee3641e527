package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/cli/download"
	"github.com/wend/wend/internal/text/safetext"
)

// download retrieves a URL into a file. A retry resumes where the last attempt
// stopped, with or without -C.
func (g *getter) download(ctx context.Context, job getJob) error {
	file, err := download.Open(job.file, job.url, g.flags.resume)
	if err != nil {
		return cannotSave(job.file, err)
	}
	err = g.retry(ctx, func() error {
		err := g.downloadRest(ctx, job, file)
		if errors.Is(err, download.ErrChanged) {
			g.notef("%s: %v; starting over", job.file, err)
			err = g.downloadRest(ctx, job, file)
		}
		return err
	})
	if err == nil {
		err = file.Finish()
	}
	part := file.Close()
	if part != "" && err != nil {
		g.notef("kept %s; go on with -C", part)
	}
	if err == nil && isTerminal(g.stderr) {
		g.notef("saved %s (%s)", job.file, humanize.Bytes(uint64(file.Size())))
	}
	return cannotSave(job.file, err)
}

func (g *getter) downloadRest(ctx context.Context, job getJob, file *download.File) error {
	req := file.Request()
	resp, err := g.open(ctx, req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if err := file.Accept(resp); err != nil {
		return err
	}
	if req.Offset > 0 && resp.Offset == 0 {
		g.notef("%s: the file has changed, or the server cannot resume; starting over", job.file)
	}
	label := filepath.Base(job.file)
	if resp.Offset > 0 {
		label = "rest of " + label
	}
	return g.copyBody(file, resp.Body, label, resp.Size-(file.Size()-resp.Offset))
}

// cannotSave describes a failure of the file system in terms of the user's file.
func cannotSave(name string, err error) error {
	if _, remote := errors.AsType[*fetch.Error](err); remote || err == nil {
		return err
	}
	return cannotWrite(name, err)
}

// copyBody copies a body with a progress bar. Its size is negative if unknown.
func (g *getter) copyBody(out io.Writer, body io.Reader, label string, size int64) error {
	if g.buffer == nil {
		g.buffer = make([]byte, copyBufferSize)
	}
	// A bar would garble the screen of a pager that reads from a pipe.
	if !g.flags.quiet && isTerminal(g.stderr) && os.Getenv("TERM") != "dumb" && (label != "" || isRegularFile(out)) {
		bar := newDownloadBar(g.stderr, label, size)
		defer bar.erase()
		out = io.MultiWriter(out, bar)
	}
	// The wrapper hides ReadFrom, which would use a small buffer of its own.
	_, err := io.CopyBuffer(struct{ io.Writer }{out}, body, g.buffer)
	return err
}

// copyBufferSize keeps system calls few, and still fits a processor's cache.
const copyBufferSize = 256 << 10

func isRegularFile(stream io.Writer) bool {
	f, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode().IsRegular()
}

// A downloadBar counts what is written to it. Trouble with drawing it never
// fails a download.
type downloadBar struct{ bar *progressbar.ProgressBar }

func newDownloadBar(terminal io.Writer, label string, size int64) downloadBar {
	const maxLabel = 24
	if size <= 0 {
		size = -1
	}
	if runes := []rune(label); len(runes) > maxLabel {
		label = string(runes[:maxLabel-1]) + "…"
	}
	return downloadBar{progressbar.NewOptions64(size,
		progressbar.OptionSetWriter(terminal),
		progressbar.OptionSetDescription(safetext.Line(label)),
		progressbar.OptionShowBytes(true),
		progressbar.OptionShowCount(),
		progressbar.OptionFullWidth(),
		progressbar.OptionUseANSICodes(true),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), // or a goroutine would turn it
	)}
}

func (b downloadBar) Write(p []byte) (int, error) {
	_ = b.bar.Add(len(p))
	return len(p), nil
}

func (b downloadBar) erase() { _ = b.bar.Clear() }

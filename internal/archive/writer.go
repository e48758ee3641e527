package archive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/internal/archive/warc"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/store"
)

// settingsKey stands for a URL in the capture of the crawl's settings.
const settingsKey = "urn:wend:settings"

// Options say where and how a crawl is archived.
type Options struct {
	Path string // of the first file; see [CheckName]
	// ID is the archive's, which all its files name.
	ID string
	// FileSize is where a file rolls over, and MaxDownload where a body is cut.
	FileSize, MaxDownload int64
	// Settings are the crawl's, as JSON.
	Settings string
	// Shared says that other workers may write beside this one.
	Shared bool
	// Refresh has an unchanged page add a revisit record.
	Refresh bool
	// Untapped says that a Fetcher answers, whose own requests are not the crawl's.
	Untapped bool
}

// A Writer is one worker's hold on a crawl's archive. Record and Add are safe for
// concurrent use; the rest belongs to the goroutine that commits.
type Writer struct {
	options  Options
	folder   string
	compress bool
	store    store.Writer
	files    []*file // the last is appended to; any others are full, and not yet committed
	written  []string
	isNew    bool
	isLost   bool // the stored files are gone, and the database has yet to be told

	mu     sync.Mutex
	queued []*Entry
}

// CheckName returns the absolute path of an archive to write. A name without a
// WARC extension is given one.
func CheckName(name string) (string, error) {
	switch _, extension := splitName(name); {
	case extension == "" && IsName(name):
		return "", fmt.Errorf("cannot crawl into %s: name a .warc.gz file, and export the crawl as WACZ afterwards", name)
	case extension == "" && (strings.HasSuffix(name, "/") || name == "-"):
		return "", fmt.Errorf("the archive needs a file's name, not %q", name)
	case extension == "":
		name += ".warc.gz"
	}
	return filepath.Abs(name)
}

// NewWriter cuts off what a crash has left uncommitted, and opens a file to append to.
func NewWriter(ctx context.Context, db store.Writer, o Options) (*Writer, error) {
	w := &Writer{options: o, folder: filepath.Dir(o.Path), compress: strings.EqualFold(filepath.Ext(o.Path), ".gz"), store: db}
	settings, err := w.metadata(holdsSettings, settingsKey, "", format.JSON, []byte(o.Settings))
	if err == nil {
		w.Add(settings)
		err = w.recoverFiles(ctx)
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// IsNew reports whether the crawl had archived nothing when the Writer was made.
func (w *Writer) IsNew() bool { return w.isNew }

// Written returns the paths of the files that this run has added to.
func (w *Writer) Written() []string { return w.written }

// End marks the end of a run that has added to the archive. An older copy of the
// database can then tell that run's records from those of a commit that failed.
func (w *Writer) End(ctx context.Context) error {
	if w.written == nil {
		return nil
	}
	e, err := w.metadata(holdsEnd, "", "", format.Text, nil)
	if err != nil {
		return w.explain(err)
	}
	for _, unneeded := range w.queued { // by visits that did not finish
		unneeded.records.Close()
	}
	w.queued = []*Entry{e}
	return w.Commit(ctx, new(store.Batch))
}

// Add queues the entry of a response that is no page's own for the next commit.
func (w *Writer) Add(e *Entry) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queued = append(w.queued, e)
}

// Commit archives a batch, and then commits it. Results that are no longer this
// worker's are taken out of it.
func (w *Writer) Commit(ctx context.Context, b *store.Batch) error {
	w.mu.Lock()
	others := w.queued
	w.queued = nil
	w.mu.Unlock()
	if len(b.Lessons) > 0 {
		lessons, _ := json.Marshal(b.Lessons) // plain data cannot fail
		e, err := w.metadata(holdsLessons, "", "", format.JSON, lessons)
		if err != nil {
			return w.explain(err)
		}
		others = append(others, e)
	}
	if err := w.addOutcomes(b.Results); err != nil {
		return w.explain(err)
	}
	defer func(all []*Entry) {
		for _, e := range all {
			e.records.Close()
		}
	}(entriesOf(others, b.Results))
	for {
		err := w.appendBatch(ctx, b, others)
		if err != nil {
			return errors.Join(err, w.rollBack())
		}
		err = w.store.Commit(ctx, b)
		stale, isStale := errors.AsType[*store.StaleError](err)
		if !isStale {
			if err == nil {
				w.committed()
			}
			return err // If the commit failed, only the database knows how long the files are.
		}
		b.Results = slices.DeleteFunc(slices.Clone(b.Results), func(r store.Result) bool { return slices.Contains(stale.IDs, r.Page.ID) })
		if err := w.rollBack(); err != nil {
			return err
		}
	}
}

func (w *Writer) addOutcomes(results []store.Result) error {
	for i := range results {
		r := &results[i]
		if p := &r.Page; r.Records == nil && p.State != store.Skipped && !strings.HasPrefix(p.URL, "file:") && !strings.Contains(p.URL, "#") {
			e, err := w.outcome(p)
			if err != nil {
				return err
			}
			r.Records = e
		}
		if e, ok := r.Records.(*Entry); ok && r.KeepContent && !e.notModified {
			e.isTrouble = true
		}
	}
	return nil
}

func entriesOf(others []*Entry, results []store.Result) []*Entry {
	entries := slices.Clone(others)
	for i := range results {
		if e, ok := results[i].Records.(*Entry); ok {
			entries = append(entries, e)
		}
	}
	return entries
}

// appendBatch writes and syncs what is new in a batch, and notes that in it.
func (w *Writer) appendBatch(ctx context.Context, b *store.Batch, others []*Entry) error {
	entries := entriesOf(others, b.Results)
	urls := make([]string, len(entries))
	for i, e := range entries {
		urls[i] = e.capture.URL
	}
	known, err := w.store.Captures(ctx, urls)
	if err != nil {
		return err
	}
	b.Captures, b.ArchiveFiles, b.ArchiveLost = nil, nil, w.isLost
	if w.isLost {
		clear(known)
	}
	for i, e := range entries {
		earlier, found := known[e.capture.URL]
		isSame := found && (e.notModified || earlier.Digest == e.capture.Digest && earlier.Code == e.capture.Code && earlier.Location == e.capture.Location)
		isPage := i >= len(others)
		if isSame && isPage && !earlier.IsPage {
			earlier.IsPage = true
			known[earlier.URL], b.Captures = earlier, append(b.Captures, earlier)
		}
		switch {
		case isSame && isPage && w.options.Refresh && e.kind != warc.Metadata:
			if e, err = w.revisit(e, earlier); err != nil {
				return w.explain(err)
			}
		case isSame, found && e.isTrouble, e.notModified, earlier.IsPage && !isPage:
			continue
		}
		capture, err := w.append(ctx, e)
		if err != nil {
			return err
		}
		if capture.URL != "" {
			capture.IsPage = isPage && e.kind != warc.Metadata
			known[capture.URL], b.Captures = capture, append(b.Captures, capture)
		}
	}
	for _, f := range w.files {
		if f.isDirty() {
			if err := f.sync(); err != nil {
				return w.explain(err)
			}
			b.ArchiveFiles = append(b.ArchiveFiles, f.ArchiveFile)
		}
	}
	return nil
}

// append rolls over to a new file first, if the entry would take this one past its size.
func (w *Writer) append(ctx context.Context, e *Entry) (store.Capture, error) {
	f := w.files[len(w.files)-1]
	if f.Length+e.Size() > w.options.FileSize && f.Length > f.infoLength {
		if err := f.finish(); err != nil {
			return store.Capture{}, w.explain(err)
		}
		if err := w.addFile(ctx); err != nil {
			return store.Capture{}, err
		}
		f = w.files[len(w.files)-1]
	}
	capture := e.capture
	capture.File, capture.Position = f.ID, f.Length+capture.Position
	return capture, w.explain(f.append(e.records))
}

// explain names the archive in an error of its disk's.
func (w *Writer) explain(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Op == "open" {
		return fmt.Errorf("cannot write the archive in %s: %w", w.folder, pathErr.Err)
	}
	if err == nil {
		return nil
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("%w: %s: %w", store.ErrNoRoom, w.options.Path, err)
}

// Close lets go of the files. All that was committed is on disk already.
func (w *Writer) Close() {
	w.closeFiles()
	for _, e := range w.queued {
		e.records.Close()
	}
}

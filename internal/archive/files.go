package archive

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/wend/wend/internal/archive/warc"
	"github.com/wend/wend/internal/filelock"
	"github.com/wend/wend/internal/store"
)

// This file holds an archive's files: their names, and what is done to them after a crash.

// fieldPartOf names the archive in a file's first record.
const fieldPartOf = "isPartOf"

// A file is one that this worker holds.
type file struct {
	store.ArchiveFile
	committed  store.ArchiveFile // zero if the database does not know the file
	infoLength int64             // of its first record
	handle     *os.File          // nil once it is full
	buffer     *bufio.Writer
	unlock     func()
}

// partName returns the name of an archive's nth file, from 0.
func partName(first string, n int) string {
	if n == 0 {
		return first
	}
	stem, extension := splitName(first)
	return fmt.Sprintf("%s-%05d%s", stem, n, extension)
}

// laterParts returns the files that are named as an archive's, besides its first.
func laterParts(first string) (paths []string) {
	stem, extension := splitName(filepath.Base(first))
	named, err := regexp.Compile("^" + regexp.QuoteMeta(stem) + `-\d{5,}` + regexp.QuoteMeta(extension) + "$")
	entries, _ := os.ReadDir(filepath.Dir(first)) // opening the first says what is wrong
	for _, entry := range entries {
		if err == nil && named.MatchString(entry.Name()) {
			paths = append(paths, filepath.Join(filepath.Dir(first), entry.Name()))
		}
	}
	return paths
}

func (w *Writer) lock(path string) (unlock func(), err error) {
	if !w.options.Shared { // the database's lock is enough
		return func() {}, nil
	}
	return filelock.Take(path)
}

// recoverFiles gives each file that no live worker holds its committed length, and
// goes on in the last of them.
func (w *Writer) recoverFiles(ctx context.Context) error {
	first := w.options.Path
	stored, err := w.store.ArchiveFiles(ctx)
	if err != nil {
		return err
	}
	w.isNew = len(stored) == 0
	for _, path := range append([]string{first}, laterParts(first)...) {
		f, err := w.recoverFile(ctx, path)
		if err != nil {
			return err
		}
		if f != nil {
			w.closeFiles()
			w.files = []*file{f}
		}
	}
	if len(stored) > 0 && !w.options.Shared {
		switch last := stored[len(stored)-1]; {
		case w.files != nil && w.files[0].ID == last.ID:
		case w.isOwnName(last.Path):
			return fmt.Errorf("the crawl's archive lacks %s; put it back, or name a new archive to fetch every page again", last.Path)
		case w.files == nil && identify(last.Path).file != last.ID:
			w.isNew, w.isLost = true, true
		}
	}
	if w.files == nil {
		return w.addFile(ctx)
	}
	return w.explain(w.files[0].reopen())
}

func (w *Writer) isOwnName(path string) bool {
	stem, _ := splitName(w.options.Path)
	other, _ := splitName(path)
	return other == stem || regexp.MustCompile(`-\d{5,}$`).ReplaceAllString(other, "") == stem
}

// CheckPlace finds that an archive has no folder to go to, or would overwrite another's file.
func CheckPlace(path, id string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > 0 && identify(path).archive != id) {
		return fmt.Errorf("%s is there already, and is not this crawl's archive; remove it, or name another", path)
	}
	return nil
}

// recoverFile returns the file, locked, if it is the archive's and may be appended to.
func (w *Writer) recoverFile(ctx context.Context, path string) (f *file, err error) {
	unlock, err := w.lock(path)
	if errors.Is(err, filelock.ErrBusy) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() {
		if f == nil {
			unlock()
		}
	}()
	id := identify(path)
	info, err := os.Stat(path)
	if err != nil || id.archive != w.options.ID {
		return nil, nil // it is no file of the archive's
	}
	// Only under the lock is the stored length sure to be the last.
	stored, err := w.store.ArchiveFiles(ctx)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(stored, func(f store.ArchiveFile) bool { return f.ID == id.file })
	committed := id.length
	if at >= 0 {
		committed = stored[at].Length
	}
	switch {
	case info.Size() > committed && holdsAWholeRun(ctx, path, committed):
		return nil, fmt.Errorf("%s holds a later run than the database does, which may be an older copy; to go on from it, name a new archive", path)
	case at < 0:
		err = os.Remove(path)
		return nil, w.explain(err)
	case info.Size() < stored[at].Length:
		return nil, shorterError(path, info.Size(), stored[at].Length)
	case info.Size() > stored[at].Length:
		if err := os.Truncate(path, stored[at].Length); err != nil {
			return nil, w.explain(err)
		}
	}
	f = &file{ArchiveFile: stored[at], committed: stored[at], infoLength: id.length, unlock: unlock}
	f.Path = path
	return f, nil
}

// holdsAWholeRun reports whether a run's last records and its end lie beyond an offset.
func holdsAWholeRun(ctx context.Context, path string, offset int64) (found bool) {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	tail := &source{SectionReader: io.NewSectionReader(f, offset, math.MaxInt64-offset)}
	_ = scan(ctx, tail, func(r *record) { found = found || r.offset > 0 && r.header.Get(fieldHolds) == holdsEnd }) // it may well be torn
	return found
}

// Locate returns the file beside a database that is the stored archive under the same
// name, as it is once their folder has been moved or copied. Otherwise it returns path.
func Locate(path, id, folder string) string {
	if beside, err := filepath.Abs(filepath.Join(folder, filepath.Base(path))); err == nil && id != "" && identify(beside).archive == id {
		return beside
	}
	return path
}

func shorterError(path string, size, stored int64) error {
	return fmt.Errorf("%s has %d bytes, and the crawl has written %d: it is an older copy, or was cut short", path, size, stored)
}

// addFile begins a file under the first name that no file of the archive has, or had.
func (w *Writer) addFile(ctx context.Context) error {
	stored, err := w.store.ArchiveFiles(ctx)
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, f := range stored {
		used[filepath.Base(f.Path)] = true
	}
	for _, f := range w.files {
		used[filepath.Base(f.Path)] = true
	}
	for n := 0; ; n++ {
		path := partName(w.options.Path, n)
		if used[filepath.Base(path)] {
			continue
		}
		unlock, err := w.lock(path)
		if errors.Is(err, filelock.ErrBusy) {
			continue
		} else if err != nil {
			return err
		}
		if info, err := os.Stat(path); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
			unlock()
			continue
		}
		f := &file{ArchiveFile: store.ArchiveFile{ID: warc.NewID(), Path: path}, unlock: unlock}
		w.files = append(w.files, f)
		return w.explain(w.begin(f))
	}
}

// begin writes the first record in one call, so that a kill leaves the file empty or known by it.
func (w *Writer) begin(f *file) error {
	content := warc.Fields{
		{Name: "software", Value: "wend"}, {Name: "format", Value: "WARC File Format 1.1"}, {Name: fieldPartOf, Value: w.options.ID},
	}.AppendTo(nil)
	header := warc.Fields{
		{Name: warc.Type, Value: warc.Info}, {Name: warc.RecordID, Value: f.ID}, {Name: warc.Date, Value: warc.FormatDate(time.Now())},
		{Name: warc.Filename, Value: filepath.Base(f.Path)}, {Name: warc.BlockDigest, Value: digestOfText(string(content))},
		{Name: warc.ContentType, Value: warc.FieldsType},
	}
	var record bytes.Buffer
	_ = warc.Write(&record, w.compress, header, bytes.NewReader(content), int64(len(content))) // memory cannot fail
	f.Length, f.infoLength = int64(record.Len()), int64(record.Len())
	if err := os.WriteFile(f.Path, record.Bytes(), 0o666); err != nil { // the umask decides, as for any output
		_ = os.Remove(f.Path) // a part of a record would make it another's
		return err
	}
	if folder, err := os.Open(w.folder); err == nil {
		_ = folder.Sync() // not every system can
		_ = folder.Close()
	}
	return f.reopen()
}

func (f *file) reopen() (err error) {
	if f.handle, err = os.OpenFile(f.Path, os.O_WRONLY, 0); err == nil {
		f.buffer = bufio.NewWriterSize(f.handle, 256<<10)
		_, err = f.handle.Seek(f.Length, io.SeekStart)
	}
	return err
}

func (f *file) isDirty() bool { return f.ArchiveFile != f.committed }

func (f *file) append(records *spool) error {
	f.Length += records.size
	_, err := records.WriteTo(f.buffer)
	return err
}

func (f *file) sync() error {
	if f.handle == nil {
		return nil
	}
	if err := f.buffer.Flush(); err != nil {
		return err
	}
	return f.handle.Sync()
}

// finish syncs a file and closes it, but keeps its lock.
func (f *file) finish() error {
	if f.handle == nil {
		return nil
	}
	err := errors.Join(f.sync(), f.handle.Close())
	f.handle, f.buffer = nil, nil
	return err
}

func (f *file) close() {
	if f.handle != nil {
		_ = f.handle.Close() // what is not synced is not committed either
	}
	f.unlock()
}

func (w *Writer) closeFiles() {
	for _, f := range w.files {
		f.close()
	}
	w.files = nil
}

// committed follows a commit that has succeeded.
func (w *Writer) committed() {
	for i, f := range w.files {
		if f.isDirty() && !slices.Contains(w.written, f.Path) {
			w.written = append(w.written, f.Path)
		}
		f.committed = f.ArchiveFile
		if i < len(w.files)-1 {
			f.close()
		}
	}
	w.files, w.isLost = w.files[len(w.files)-1:], false
}

// rollBack takes back all that was appended since the last commit.
func (w *Writer) rollBack() error {
	var errs []error
	for _, f := range w.files {
		if f.handle != nil {
			_ = f.handle.Close() // its end is cut off
			f.handle = nil
		}
		if f != w.files[0] {
			if err := os.Remove(f.Path); !errors.Is(err, fs.ErrNotExist) {
				errs = append(errs, err)
			}
			f.close()
		}
	}
	f := w.files[0]
	w.files, f.Length = w.files[:1], max(f.committed.Length, f.infoLength)
	return errors.Join(append(errs, os.Truncate(f.Path, f.Length), f.reopen())...)
}

package archive

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
)

// This file finds the bytes of an archive's WARC files.

// maxExpansion bounds how many times larger a file may be once it is unpacked.
const maxExpansion = 200

// ErrNone means that a crawl kept no pages.
var ErrNone = errors.New("the crawl has no archive")

// A source is one WARC file, which may lie within a WACZ file.
type source struct {
	*io.SectionReader
	name string
	// whole is where its last whole record ends, once it has been scanned.
	whole int64
	isOwn bool // wend wrote it
}

// Open indexes WARC and WACZ files. The first file of one of wend's own archives brings
// the others beside it along.
func Open(ctx context.Context, paths ...string) (*Archive, error) {
	var files []store.ArchiveFile
	seen := map[string]bool{}
	for _, first := range paths {
		id := identify(first).archive
		for _, path := range append([]string{first}, laterParts(first)...) {
			if !seen[path] && (path == first || id != "" && identify(path).archive == id) {
				seen[path], files = true, append(files, store.ArchiveFile{Path: path, Length: -1})
			}
		}
	}
	return open(ctx, files)
}

// OfCrawl opens the archive that a crawl has written or read, as far as it is committed.
// A file in the first of the folders, the database's, goes before the stored path. One that
// is at neither place is looked for in all of them.
func OfCrawl(ctx context.Context, db store.Reader, folders ...string) (*Archive, error) {
	info, err := db.Info(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := settings.Parse(info.Plan.Settings)
	if err != nil {
		return nil, err
	}
	if stored.Archives != nil {
		return Open(ctx, stored.Archives...)
	}
	files, err := db.ArchiveFiles(ctx)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, ErrNone
	}
	var moved map[string]string
	for i, f := range files {
		if beside := filepath.Join(folders[0], filepath.Base(f.Path)); identify(beside).file == f.ID {
			files[i].Path = beside
			continue
		}
		if identify(f.Path).file == f.ID {
			continue
		}
		if moved == nil {
			moved = filesByID(append(folders, filepath.Dir(f.Path)))
		}
		if moved[f.ID] == "" {
			return nil, fmt.Errorf("the crawl's archive lacks %s; put it there, or in the working folder", f.Path)
		}
		files[i].Path = moved[f.ID]
	}
	return open(ctx, files)
}

func filesByID(folders []string) map[string]string {
	paths := map[string]string{}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // one that is gone holds no file
		for _, entry := range entries {
			if path := filepath.Join(folder, entry.Name()); IsName(path) {
				paths[identify(path).file] = path
			}
		}
	}
	return paths
}

func open(ctx context.Context, files []store.ArchiveFile) (*Archive, error) {
	a := &Archive{held: map[string]held{}, superseded: map[string]held{}}
	x := indexer{Archive: a, payloads: map[string]place{}}
	for _, f := range files {
		a.paths = append(a.paths, f.Path)
		sources, err := a.openFile(ctx, f)
		for i := 0; err == nil && i < len(sources); i++ {
			err = x.add(ctx, sources[i])
		}
		if err != nil {
			a.Close()
			if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == f.Path {
				err = pathErr.Err
			}
			return nil, fmt.Errorf("cannot read %s: %w", f.Path, err)
		}
	}
	x.resolveRevisits()
	return a, nil
}

// openFile goes by the content, since downloads are often misnamed. The length is -1 for all of it.
func (a *Archive) openFile(ctx context.Context, stored store.ArchiveFile) ([]*source, error) {
	f, err := os.Open(stored.Path)
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, func() { _ = f.Close() }) // it was only read
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	size := info.Size()
	switch {
	case size < stored.Length:
		return nil, shorterError("it", size, stored.Length)
	case stored.Length >= 0:
		size = stored.Length
	}
	magic := make([]byte, 2)
	if _, err := f.ReadAt(magic, 0); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty")
	} else if err != nil {
		return nil, err
	}
	if string(magic) == "PK" {
		return a.openWACZ(ctx, f, size)
	}
	return []*source{{SectionReader: io.NewSectionReader(f, 0, size), name: stored.Path}}, nil
}

func (a *Archive) openWACZ(ctx context.Context, f *os.File, size int64) (sources []*source, err error) {
	zipped, err := zip.NewReader(f, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name in it becomes a path
		return a.salvageWACZ(f, size)
	}
	for _, member := range zipped.File {
		if member.Name == pagesName {
			a.noteFirstPage(member)
		}
		if _, extension := splitName(member.Name); extension == "" {
			continue
		}
		s := &source{name: f.Name() + ": " + member.Name}
		if s.SectionReader, err = a.memberOf(ctx, f, member); err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	if sources == nil {
		return nil, errors.New("it holds no WARC file")
	}
	return sources, nil
}

func (a *Archive) memberOf(ctx context.Context, f *os.File, member *zip.File) (*io.SectionReader, error) {
	if member.Method == zip.Store {
		offset, err := member.DataOffset()
		return io.NewSectionReader(f, offset, int64(member.CompressedSize64)), err
	}
	content, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return a.unpack(ctx, content, int64(member.CompressedSize64))
}

// noteFirstPage takes the first page of a WACZ file's list for its start.
func (a *Archive) noteFirstPage(list *zip.File) {
	content, err := list.Open()
	if err != nil {
		return
	}
	defer content.Close()
	for lines := json.NewDecoder(bufio.NewReader(io.LimitReader(content, maxMetadata))); ; {
		var page struct{ URL string }
		if lines.Decode(&page) != nil {
			return
		}
		if page.URL != "" {
			a.firstPages = slices.Insert(a.firstPages, 0, page.URL)
			return
		}
	}
}

// unpackSolid gives a source that was compressed as a whole an uncompressed copy.
func (a *Archive) unpackSolid(ctx context.Context, s *source) error {
	content, err := gzip.NewReader(io.NewSectionReader(s, 0, s.Size()))
	if err == nil {
		s.SectionReader, err = a.unpack(ctx, content, s.Size())
	}
	return err
}

// unpack copies to a temporary file. Where the content is damaged, the copy ends.
func (a *Archive) unpack(ctx context.Context, content io.Reader, packedSize int64) (*io.SectionReader, error) {
	f, err := newTemporary("")
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, func() { closeTemporary(f) })
	limit := max(maxExpansion*packedSize, 64<<20)
	size, err := io.Copy(interruptible{ctx, f}, io.LimitReader(content, limit))
	if _, isDisk := errors.AsType[*fs.PathError](err); isDisk || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	if size == limit {
		return nil, fmt.Errorf("it expands more than %d times; unpack it yourself if that is right", maxExpansion)
	}
	return io.NewSectionReader(f, 0, size), nil
}

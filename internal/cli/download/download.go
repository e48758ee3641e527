// Package download writes a response to a file, so that a failure loses
// nothing and a resumed transfer never joins two versions of a resource.
//
// The bytes go to NAME.part, and NAME.part.info says where they came from.
// NAME itself is only ever replaced, by [File.Finish].
package download

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/weburl"
)

const (
	// maxOverlap is how many of the saved bytes are requested again and compared.
	// That catches a change where validators are missing or too coarse.
	maxOverlap = 4 << 10

	// maxStem leaves room for the suffixes in a name of 255 bytes.
	maxStem = 240
)

// ErrChanged means that a response does not continue the saved bytes. The next
// [File.Request] is for the whole resource.
var ErrChanged = errors.New("what is there is not the start of the server's file")

// A File is one download. Send its Request, Accept the response and copy the
// rest of the body to it; repeat that after a failure; then Finish, and Close.
type File struct {
	url        weburl.URL
	name, part string
	lock       *flock.Flock

	source   string // the file that holds the first size bytes: part, or at first name
	size     int64
	origin   origin
	modified time.Time // of source when it was opened; zero if origin identifies its version
	out      *os.File
}

// An origin is the version of a resource that a part is the start of.
type origin struct {
	URL          string `json:"url_sha256"` // a URL may hold a secret
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
}

func digest(u weburl.URL) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(u.WithoutCredentials().WithoutFragment().String())))
}

// Open prepares to download u to the named file. With resume it continues from
// an earlier part, or else from the file itself, which another program may
// have left unfinished.
func Open(name string, u weburl.URL, resume bool) (*File, error) {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	if err := checkWritable(name); err != nil {
		return nil, err
	}
	f := &File{url: u, name: name, part: partName(name)}
	f.lock = flock.New(f.part + ".lock")
	// A file system without locks is no reason to refuse, but a missing folder is.
	locked, err := f.lock.TryLock()
	if _, statErr := os.Stat(f.lock.Path()); statErr != nil && err != nil {
		return nil, err
	}
	if !locked && err == nil {
		return nil, errors.New("another download is writing to it")
	}
	if resume {
		f.findStart()
	}
	return f, nil
}

// checkWritable keeps a rename from replacing what could not be written to.
func checkWritable(name string) error {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err == nil {
		return file.Close()
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ETXTBSY) { // a running program can be replaced
		return nil
	}
	return err
}

func partName(name string) string {
	dir, stem := filepath.Split(name)
	if len(stem) > maxStem {
		sum := sha256.Sum256([]byte(stem))
		stem = fmt.Sprintf("%s-%x", strings.ToValidUTF8(stem[:maxStem-9], ""), sum[:4])
	}
	return dir + stem + ".part"
}

func (f *File) infoName() string { return f.part + ".info" }

func (f *File) findStart() {
	for _, source := range []string{f.part, f.name} {
		if info, err := os.Stat(source); err == nil && info.Size() > 0 {
			f.source, f.size, f.modified = source, info.Size(), info.ModTime()
			break
		}
	}
	text, err := os.ReadFile(f.infoName())
	if f.source != f.part || err != nil {
		return
	}
	if err := json.Unmarshal(text, &f.origin); err != nil {
		return
	}
	f.modified = time.Time{}
	// A signed URL differs each time, but then its validators identify the resource.
	if f.origin.URL != digest(f.url) && f.origin.ETag == "" {
		f.size = 0
	}
}

// Request returns the request for what is missing.
func (f *File) Request() fetch.Request {
	req := fetch.Request{URL: f.url, Uncompressed: true}
	if f.size > 1 {
		req.Offset = f.size - min(f.size/2, maxOverlap)
		req.ETag, req.LastModified = f.origin.ETag, f.origin.LastModified
	}
	return req
}

// Accept takes a successful response to [File.Request], and reads the part of
// its body that overlaps the saved bytes.
func (f *File) Accept(resp *fetch.Response) error {
	if resp.Offset == 0 {
		f.size = 0
		if err := f.openPart(os.O_TRUNC); err != nil {
			return err
		}
	} else if err := f.compare(resp); err != nil {
		if errors.Is(err, ErrChanged) {
			f.size = 0
		}
		return err
	}
	f.origin = origin{digest(f.url), resp.ETag, resp.LastModified}
	f.modified = time.Time{}
	text, err := json.Marshal(f.origin)
	if err != nil {
		return err
	}
	return os.WriteFile(f.infoName(), text, 0o666)
}

func (f *File) compare(resp *fetch.Response) error {
	differs := func(a, b string) bool { return a != "" && b != "" && a != b }
	changedAt, _ := http.ParseTime(resp.LastModified)
	if differs(f.origin.ETag, resp.ETag) || differs(f.origin.LastModified, resp.LastModified) ||
		!f.modified.IsZero() && changedAt.After(f.modified) || resp.Offset >= f.size {
		return ErrChanged
	}
	source, err := os.Open(f.source)
	if err != nil {
		return err
	}
	defer source.Close()
	var ours, theirs [maxOverlap]byte
	for at := resp.Offset; at < f.size; at += maxOverlap {
		n := min(f.size-at, maxOverlap)
		if _, err := source.ReadAt(ours[:n], at); err != nil {
			return err
		}
		// A body that ends cleanly is shorter than the saved bytes; one that is cut short has an Error.
		got, err := io.ReadFull(resp.Body, theirs[:n])
		if _, failed := errors.AsType[*fetch.Error](err); failed {
			return err
		}
		if !bytes.Equal(ours[:n], theirs[:got]) {
			return ErrChanged
		}
	}
	return nil
}

// openPart gives the part the permissions of the file that it will replace
// before it holds anything.
func (f *File) openPart(flag int) (err error) {
	if err := f.closePart(); err != nil {
		return err
	}
	if f.out, err = os.OpenFile(f.part, os.O_WRONLY|os.O_CREATE|flag, 0o666); err != nil {
		return err
	}
	if old, err := os.Stat(f.name); err == nil {
		_ = f.out.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	f.source = f.part
	return nil
}

func (f *File) closePart() error {
	out := f.out
	f.out = nil
	if out == nil {
		return nil
	}
	return out.Close()
}

// reopen prepares to append to the saved bytes. If they are in the destination
// file, they are first copied to the part, so that a failure cannot damage that file.
func (f *File) reopen() error {
	if f.source == f.part {
		return f.openPart(os.O_APPEND)
	}
	start, err := os.Open(f.source)
	if err != nil {
		return err
	}
	defer start.Close()
	if err := f.openPart(os.O_TRUNC); err != nil {
		return err
	}
	f.size, err = io.CopyN(f.out, start, f.size)
	return err
}

// Write adds to the download.
func (f *File) Write(p []byte) (int, error) {
	if f.out == nil {
		if err := f.reopen(); err != nil {
			return 0, err
		}
	}
	n, err := f.out.Write(p)
	f.size += int64(n)
	return n, err
}

// Size returns the number of bytes saved so far.
func (f *File) Size() int64 { return f.size }

// Finish puts the complete download in the file's place.
func (f *File) Finish() error {
	if err := f.closePart(); err != nil || f.source != f.part {
		return err
	}
	return os.Rename(f.part, f.name)
}

// Close returns the name of the part if one is left to resume from, and
// removes everything else that the download needed.
func (f *File) Close() (part string) {
	_ = f.closePart() // a later download compares what has reached the disk
	if info, err := os.Stat(f.part); err == nil && info.Size() > 0 {
		part = f.part
	} else {
		os.Remove(f.part)
		os.Remove(f.infoName())
	}
	f.lock.Close()
	os.Remove(f.lock.Path())
	return part
}

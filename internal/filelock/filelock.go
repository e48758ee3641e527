// Package filelock lets one process at a time write to a file.
package filelock

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ErrBusy means that another process holds the lock.
var ErrBusy = errors.New("another wend is writing to it")

// Take takes the right to write to a file. The lock is on another beside it, which
// keeps it apart from SQLite's own locks and from Windows' mandatory ones. The system
// releases it when the process dies, so a file left behind means nothing.
func Take(path string) (unlock func(), err error) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	path += "-lock"
	for range 3 {
		l := flock.New(path)
		locked, err := l.TryLock()
		if e, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), e.Err)
		} else if err != nil {
			return nil, err
		}
		if !locked {
			break
		}
		// The last writer may have removed the file after we opened it.
		held, errHeld := l.Stat()
		named, errNamed := os.Stat(path)
		if errHeld == nil && errNamed == nil && os.SameFile(held, named) {
			return func() {
				removed := os.Remove(path) == nil
				_ = l.Unlock()
				if !removed {
					_ = os.Remove(path) // Windows removes only files that nobody has open.
				}
			}, nil
		}
		_ = l.Unlock()
	}
	return nil, ErrBusy
}

package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// replaceFile gives a file the content that write makes, or leaves it as it was
// if that fails. A device or a pipe is written to directly.
func replaceFile(name string, write func(io.Writer) error) error {
	if isDeviceOrPipe(name) {
		return cannotReplace(name, fillFile(name, os.O_APPEND, write))
	}
	if err := checkOutput(name); err != nil {
		return err
	}
	old, _ := os.Stat(name)
	final := name
	if target, err := filepath.EvalSymlinks(name); err == nil {
		final = target
	}
	draft := filepath.Join(filepath.Dir(final), ".wend-"+rand.Text())
	defer os.Remove(draft)
	err := fillFile(draft, os.O_CREATE|os.O_EXCL, write)
	if err == nil && old != nil {
		keepOwner(draft, old)
		err = os.Chmod(draft, old.Mode())
	}
	if err == nil {
		err = os.Rename(draft, final)
	}
	return cannotReplace(name, err)
}

// cannotReplace leaves alone the errors of whoever makes the content.
func cannotReplace(name string, err error) error {
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return cannotWrite(name, err)
	}
	return err
}

func fillFile(name string, flags int, write func(io.Writer) error) error {
	f, err := os.OpenFile(name, os.O_WRONLY|flags, 0o666)
	if err != nil {
		return err
	}
	if err := write(f); err != nil {
		_ = f.Close() // the first error says more
		return err
	}
	if flags&os.O_EXCL != 0 { // or a power cut after the rename could leave it empty
		_ = f.Sync() // not every file system can
	}
	return f.Close()
}

// writeResult calls write with standard output, or with the file that -o names.
func (a *app) writeResult(output string, write func(io.Writer) error) error {
	if isStdout(output) {
		return write(a.stdout)
	}
	return replaceFile(output, write)
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// isDeviceOrPipe reports whether a file must be written to, not replaced.
func isDeviceOrPipe(name string) bool {
	info, err := os.Stat(name)
	if err != nil || info.IsDir() {
		return false
	}
	return !info.Mode().IsRegular() || name == "/dev/stdout" || name == "/dev/stderr" || strings.HasPrefix(name, "/dev/fd/")
}

// checkOutput finds, before the work is done, that a file has no place to go.
func checkOutput(name string) error {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder", name)
	}
	if _, err := os.Stat(filepath.Dir(name)); err != nil {
		return cannotWrite(name, err)
	}
	return nil
}

// sameName is like sameFile, but the file need not exist yet.
func sameName(a, b string) bool {
	first, _ := filepath.Abs(a)
	second, _ := filepath.Abs(b)
	return a != "" && b != "" && first == second || sameFile(a, b)
}

func cannotRead(name string, err error) error {
	return fmt.Errorf("cannot read %s: %w", name, pathCause(err))
}

func cannotWrite(name string, err error) error {
	return fmt.Errorf("cannot write %s: %w", name, pathCause(err))
}

// pathCause drops the operation and path from an error, for a message that names the file.
func pathCause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func isStdout(output string) bool { return output == "" || output == "-" }

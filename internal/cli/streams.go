package cli

import (
	"context"
	"io"
	"os"
)

const standardInput = "standard input"

// unlessInterrupted returns what call does, or returns as soon as ctx ends. Not
// every system can interrupt the opening or reading of a silent pipe or a
// terminal, so the call is then left to end with the process.
func unlessInterrupted[T any](ctx context.Context, call func() (T, error)) (none T, err error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// An interruptible is a reader that stops waiting when its context ends. The
// buffer of that last read must not be used again.
type interruptible struct {
	ctx    context.Context
	source io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	return unlessInterrupted(r.ctx, func() (int, error) { return r.source.Read(p) })
}

// readWhole reads up to limit bytes of a file or pipe, or for "-" of standard input.
func (a *app) readWhole(ctx context.Context, path string, limit int64) ([]byte, error) {
	return unlessInterrupted(ctx, func() ([]byte, error) {
		source := a.stdin
		if path != "-" {
			file, err := os.Open(path)
			if err != nil {
				return nil, err
			}
			defer file.Close()
			source = file
		}
		return io.ReadAll(io.LimitReader(source, limit))
	})
}

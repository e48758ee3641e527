package visit

import (
	"context"
	"errors"
	"io"
	"time"
	"weak"
)

// Bodies in flight share a budget of three sizes. Each request has a small
// buffer of its own, a few may have a medium one, and one may have a larger one.
// A request waits only for a larger size than it holds, so none can deadlock.
const (
	smallBody    = 256 << 10
	mediumBody   = 4 << 20
	mediumBodies = 6
	// believedSize is the most that is allocated on a server's word alone.
	believedSize = 64 << 20
)

// errNoMemory means that a request ran out of time through waiting for memory.
var errNoMemory = errors.New("timed out waiting for memory")

type bodyBudget struct{ medium, large bodyClass }

// A bodyClass holds a token for each request that may still take its size. The
// token hands on the last user's buffer, unless the collector has taken that.
type bodyClass chan weak.Pointer[[]byte]

func newBodyBudget() *bodyBudget {
	class := func(tokens int) bodyClass {
		c := make(bodyClass, tokens)
		for range tokens {
			c <- weak.Pointer[[]byte]{}
		}
		return c
	}
	return &bodyBudget{medium: class(mediumBodies), large: class(1)}
}

// A body is a buffer for one response at a time.
type body struct {
	bytes  []byte
	small  []byte
	class  bodyClass // of bytes, or nil if that is small
	waited time.Duration
}

// fill reads until the body holds limit bytes or r ends. Size is the length
// that was announced, or -1.
func (b *body) fill(ctx context.Context, budget *bodyBudget, r io.Reader, size, limit int64) error {
	for int64(len(b.bytes)) < limit {
		if len(b.bytes) == cap(b.bytes) {
			if err := b.grow(ctx, budget, size, limit); err != nil {
				return err
			}
		}
		n, err := r.Read(b.bytes[len(b.bytes):min(int64(cap(b.bytes)), limit)])
		b.bytes = b.bytes[:len(b.bytes)+n]
		switch {
		case err == io.EOF:
			return nil
		case err != nil && ctx.Err() != nil && b.waited > time.Second:
			return errNoMemory
		case err != nil:
			return err
		}
	}
	return nil
}

func (b *body) grow(ctx context.Context, budget *bodyBudget, size, limit int64) error {
	held := int64(len(b.bytes))
	if held < smallBody {
		// The announced size is believed only after this much has come.
		b.small = append(make([]byte, 0, min(max(4*held, 64<<10), smallBody)), b.bytes...)
		b.bytes = b.small
		return nil
	}
	wanted := 4 * held
	switch {
	case size >= held:
		wanted = min(size, max(8*held, believedSize)) + 1 // to see its end
	case held < mediumBody:
		wanted = min(wanted, mediumBody)
	default:
		wanted = 8*held + 1
	}
	class := budget.medium
	wanted = min(wanted, limit)
	if wanted > mediumBody {
		class = budget.large
	}
	var larger *[]byte
	if class != b.class {
		began := time.Now()
		select {
		case spare := <-class:
			larger, b.waited = spare.Value(), b.waited+time.Since(began)
		case <-ctx.Done():
			return errNoMemory
		}
	}
	if larger == nil || int64(cap(*larger)) < wanted {
		larger = new(make([]byte, 0, wanted))
	}
	moved := append((*larger)[:0], b.bytes...)
	if class != b.class {
		b.giveBack()
	}
	b.bytes, b.class = moved, class
	return nil
}

func (b *body) giveBack() {
	if b.class != nil {
		b.class <- weak.Make(new(b.bytes))
	}
}

// reset empties the body, and returns what it took from the budget.
func (b *body) reset() {
	b.giveBack()
	*b = body{bytes: b.small[:0], small: b.small}
}

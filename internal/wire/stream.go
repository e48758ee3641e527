package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// Pieces returns a reader of the pieces that next returns, up to and including
// the one that comes with an error. A piece need only last until the next call.
func Pieces(next func() ([]byte, error)) io.Reader { return &pieces{next: next} }

// StartPieces is like [Pieces], but gets the first piece at once and returns
// the error if there is none to be had.
func StartPieces(next func() ([]byte, error)) (io.Reader, error) {
	first, err := next()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return &pieces{next, first, err}, nil
}

type pieces struct {
	next   func() ([]byte, error)
	unread []byte
	err    error
}

func (r *pieces) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.unread, r.err = r.next()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// Sticky returns a reader that repeats r's first error for ever. A bufio.Reader
// reports an error only once, so looking ahead with Peek would otherwise turn
// a timeout into a second wait, or a reset into a clean end.
func Sticky(r io.Reader) io.Reader { return &sticky{r: r} }

type sticky struct {
	r   io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}

// DotReader returns a reader of a block that ends with a lone dot. It undoes
// the doubling of leading dots, and keeps line endings as they are.
func DotReader(r *bufio.Reader) io.Reader {
	atLineStart := true
	return Pieces(func() ([]byte, error) {
		piece, err := r.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, Required(err)
		}
		if atLineStart && piece[0] == '.' {
			piece = piece[1:]
			if string(piece) == "\r\n" || string(piece) == "\n" {
				return nil, io.EOF
			}
		}
		atLineStart = err == nil
		return piece, nil
	})
}

// Exactly returns a reader of r's next n bytes, all of which have to be there.
func Exactly(r io.Reader, n int64) io.Reader { return &exactly{io.LimitedReader{R: r, N: n}} }

type exactly struct{ rest io.LimitedReader }

func (e *exactly) Read(p []byte) (int, error) {
	n, err := e.rest.Read(p)
	if e.rest.N > 0 {
		err = Required(err)
	}
	return n, err
}

// LineFeeds returns a reader that turns each CRLF into LF.
func LineFeeds(r io.Reader) io.Reader {
	buffer := make([]byte, 32<<10)
	held := 0
	return Pieces(func() ([]byte, error) {
		n, err := r.Read(buffer[held:])
		piece := bytes.ReplaceAll(buffer[:held+n], []byte("\r\n"), []byte("\n"))
		held = 0
		if err == nil && bytes.HasSuffix(piece, []byte("\r")) { // Its LF may come with the next read.
			piece = piece[:len(piece)-1]
			buffer[0] = '\r'
			held = 1
		}
		return piece, err
	})
}

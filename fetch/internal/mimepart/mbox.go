package mimepart

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
)

// messages yields each message of an mbox, or else the input as one message.
// A message can be read until the next is asked for.
func messages(r *bufio.Reader) iter.Seq[io.Reader] {
	return func(yield func(io.Reader) bool) {
		skipBlankLines(r)
		if !atSeparator(r) {
			yield(r)
			return
		}
		for atSeparator(r) {
			message := &mboxMessage{r: r, inSeparator: true}
			if !yield(message) {
				return
			}
			if _, err := io.Copy(io.Discard, message); err != nil {
				yield(message) // so that the error is seen
				return
			}
		}
	}
}

func skipBlankLines(r *bufio.Reader) {
	for range maxHeader {
		if next, _ := r.Peek(1); string(next) != "\n" && string(next) != "\r" {
			return
		}
		_, _ = r.ReadByte() // it has been peeked
	}
}

func atSeparator(r *bufio.Reader) bool {
	next, _ := r.Peek(len("From "))
	return string(next) == "From "
}

// An mboxMessage reads from a "From " line up to the blank line before the
// next, and takes one ">" off each quoted "From " line (RFC 4155).
type mboxMessage struct {
	r           *bufio.Reader
	pending     []byte
	inSeparator bool
	midLine     bool
	err         error
}

func (m *mboxMessage) Read(p []byte) (n int, err error) {
	for n < len(p) && (len(m.pending) > 0 || m.err == nil) {
		if len(m.pending) == 0 {
			m.nextLine()
		}
		copied := copy(p[n:], m.pending)
		n, m.pending = n+copied, m.pending[copied:]
	}
	if len(m.pending) > 0 {
		return n, nil
	}
	return n, m.err
}

func (m *mboxMessage) nextLine() {
	line, err := m.r.ReadSlice('\n')
	atStart := !m.midLine
	if m.midLine = errors.Is(err, bufio.ErrBufferFull); !m.midLine {
		m.err = err
	}
	switch {
	case m.inSeparator:
		line, m.inSeparator = nil, m.midLine
	case atStart && isBlank(line):
		line = bytes.Clone(line) // peeking may move the buffer
		if next, err := m.r.Peek(1); len(next) == 0 {
			line, m.err = nil, err
		} else if atSeparator(m.r) {
			line, m.err = nil, io.EOF
		}
	case atStart && len(line) > 0 && line[0] == '>' && bytes.HasPrefix(bytes.TrimLeft(line, ">"), []byte("From ")):
		line = line[1:]
	}
	m.pending = line
}

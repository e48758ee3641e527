package mimepart

import (
	"bufio"
	"bytes"
	"io"
	"iter"

	"github.com/wend/wend/internal/wire"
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
			message := mboxMessage(r)
			if !yield(message) {
				return
			}
			if _, err := io.Copy(io.Discard, message); err != nil {
				yield(message) // Reading it again reports the error.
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
		_, _ = r.ReadByte() // It cannot fail after Peek.
	}
}

func atSeparator(r *bufio.Reader) bool {
	next, _ := r.Peek(len("From "))
	return string(next) == "From "
}

// mboxMessage reads from after a "From " line up to the blank line before the
// next, and takes one ">" off each quoted "From " line (RFC 4155). The standard
// library has no mbox reader.
func mboxMessage(r *bufio.Reader) io.Reader {
	inSeparator, atLineStart := true, true
	return wire.Pieces(func() ([]byte, error) {
		line, err := readLine(r)
		isStart := atLineStart
		atLineStart = bytes.HasSuffix(line, []byte("\n"))
		switch {
		case inSeparator:
			inSeparator = !atLineStart
			return nil, err
		case isStart && isBlank(line):
			line = bytes.Clone(line) // Peeking may move the buffer.
			if _, err := r.Peek(1); err != nil {
				return nil, err
			}
			if atSeparator(r) {
				return nil, io.EOF
			}
		case isStart && bytes.HasPrefix(bytes.TrimLeft(line, ">"), []byte("From ")):
			line = bytes.TrimPrefix(line, []byte(">"))
		}
		return line, err
	})
}

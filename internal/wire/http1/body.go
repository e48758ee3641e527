package http1

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/wire"
)

// maxChunkLine bounds a chunk's size line and a line of the trailer.
const maxChunkLine = 16 << 10

// A state is where in a response's body a Reader stands.
type state uint8

const (
	finished state = iota
	counted
	untilClose
	perhapsChunked // HTTP/1.0 has no chunks, so the header may be all that says so
	beforeChunk
	inChunk
	afterChunk
)

// Read reads the body, without its chunked framing. A body that is cut short
// ends in io.ErrUnexpectedEOF. Bytes that are not buffered yet go straight
// from the connection into p.
func (r *Reader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.read(p)
	}
	return n, r.err
}

func (r *Reader) read(p []byte) (int, error) {
	if r.state == perhapsChunked {
		if err := r.detectChunks(); err != nil {
			return 0, err
		}
	}
	if r.state == beforeChunk || r.state == afterChunk {
		if err := r.nextChunk(); err != nil {
			return 0, err
		}
	}
	switch r.state {
	case finished:
		return 0, io.EOF
	case untilClose:
		return r.take(p)
	}
	n, err := r.take(p[:min(int64(len(p)), r.remaining)])
	r.remaining -= int64(n)
	switch {
	case r.remaining > 0:
		return n, wire.Required(err)
	case r.state == inChunk:
		r.state = afterChunk
		return n, nil
	}
	r.state = finished
	return n, io.EOF
}

func (r *Reader) take(p []byte) (int, error) {
	if r.start == r.end {
		// Small pieces would each cost a system call, and so would the line after a chunk.
		if len(p) >= bufferSize/8 || r.state == counted && int64(len(p)) == r.remaining || len(p) == 0 {
			return r.src.Read(p)
		}
		if err := r.fill(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.buf[r.start:r.end])
	r.start += n
	return n, nil
}

// detectChunks takes a body for chunked if it starts with a chunk's size.
func (r *Reader) detectChunks() error {
	const longestSize = 16
	for {
		data := r.buf[r.start:min(r.end, r.start+longestSize)]
		rest := bytes.TrimLeft(data, "0123456789abcdefABCDEF")
		r.state = untilClose
		if len(rest) > 0 && len(rest) < len(data) && strings.ContainsRune("\r\n;", rune(rest[0])) {
			r.state = beforeChunk
		}
		if len(rest) > 0 || len(data) == longestSize {
			return nil
		}
		if err := r.fill(); err != nil {
			return wire.Required(err)
		}
	}
}

// nextChunk reads up to the next chunk's data, or to the end of the trailer.
func (r *Reader) nextChunk() error {
	if r.state == afterChunk {
		line, err := r.line()
		if err != nil {
			return err
		}
		if len(line) > 0 {
			return ErrChunk
		}
	}
	line, err := r.line()
	if err != nil {
		return err
	}
	digits, _, _ := bytes.Cut(line, []byte(";"))
	size, err := strconv.ParseUint(string(bytes.Trim(digits, " \t")), 16, 63)
	if err != nil {
		return ErrChunk
	}
	if size == 0 {
		return r.skipTrailer()
	}
	r.state = inChunk
	r.remaining = int64(size)
	return nil
}

func (r *Reader) skipTrailer() error {
	for budget := MaxHead; budget > 0; {
		line, err := r.line()
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF): // the last chunk has shown that the body is whole
			r.keepAlive = false
		case err != nil:
			return err
		}
		if len(line) == 0 {
			r.state = finished
			return nil
		}
		budget -= len(line)
	}
	return ErrHeadTooLarge
}

// line returns the next line without its ending. It is valid until the next read.
func (r *Reader) line() ([]byte, error) {
	for {
		data := r.buf[r.start:min(r.end, r.start+maxChunkLine)]
		if i := bytes.IndexByte(data, '\n'); i >= 0 {
			r.start += i + 1
			return bytes.TrimSuffix(data[:i], []byte("\r")), nil
		}
		if len(data) == maxChunkLine {
			return nil, ErrChunk
		}
		if err := r.fill(); err != nil {
			return nil, wire.Required(err)
		}
	}
}

// Finished reports whether the whole response has been consumed.
func (r *Reader) Finished() bool { return r.state == finished }

// Buffered returns the number of bytes that have been received and not consumed.
func (r *Reader) Buffered() int { return r.end - r.start }

// Reusable reports whether the connection is ready for another request.
func (r *Reader) Reusable() bool { return r.Finished() && r.keepAlive && r.Buffered() == 0 }

// Skip discards the rest of the body if that may make the connection reusable
// and takes at most limit bytes beyond those that are buffered. It calls
// beforeWait before it reads from the connection.
func (r *Reader) Skip(limit int, beforeWait func()) {
	buffered := int64(r.Buffered())
	switch {
	case r.Finished(), !r.keepAlive, r.err != nil, r.remaining > buffered+int64(limit):
	case r.state == counted && r.remaining <= buffered:
		r.start += int(r.remaining)
		r.state = finished
		r.remaining = 0
	default:
		beforeWait()
		// A failure leaves the response unfinished, which is all that matters here.
		_, _ = io.CopyN(io.Discard, r, buffered+int64(limit)+1)
	}
}

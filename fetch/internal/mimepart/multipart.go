package mimepart

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// A multipartBody reads one part after another (RFC 2046, section 5.1.1).
// Unlike mime/multipart, it takes CRLF and LF in one body, which is what a
// message has after mail programs and editors have each had a hand in it.
type multipartBody struct {
	r         *bufio.Reader
	delimiter []byte
	pending   bytes.Buffer
	lineEnd   string // held back, since the one before a delimiter belongs to it
	midLine   bool
	last      bool  // the closing delimiter has been read
	err       error // io.EOF at the end of a part
}

func newMultipartBody(r io.Reader, boundary string) *multipartBody {
	return &multipartBody{r: bufio.NewReader(r), delimiter: []byte("--" + boundary)}
}

// next skips to the next part, and reports whether there is one.
func (m *multipartBody) next() (bool, error) {
	if _, err := io.Copy(io.Discard, m); err != nil || m.last {
		if errors.Is(err, io.ErrUnexpectedEOF) { // the closing delimiter is often missing
			err = nil
		}
		return false, err
	}
	m.lineEnd, m.err = "", nil
	return true, nil
}

func (m *multipartBody) Read(p []byte) (int, error) {
	for m.pending.Len() < len(p) && m.err == nil {
		m.readLine()
	}
	if m.pending.Len() == 0 {
		return 0, m.err
	}
	return m.pending.Read(p)
}

func (m *multipartBody) readLine() {
	line, err := m.r.ReadSlice('\n')
	if rest, ok := bytes.CutPrefix(line, m.delimiter); ok && !m.midLine {
		if suffix := string(bytes.TrimSpace(rest)); suffix == "" || suffix == "--" {
			m.last, m.err = suffix == "--", io.EOF
			return
		}
	}
	m.pending.WriteString(m.lineEnd)
	m.lineEnd, m.midLine = "", errors.Is(err, bufio.ErrBufferFull)
	switch {
	case m.midLine: // its last byte may be the start of a line end
		line, m.err = line[:len(line)-1], m.r.UnreadByte()
	case errors.Is(err, io.EOF):
		m.err = io.ErrUnexpectedEOF
	case err != nil:
		m.err = err
	case bytes.HasSuffix(line, []byte("\r\n")):
		m.lineEnd = "\r\n"
	default:
		m.lineEnd = "\n"
	}
	m.pending.Write(line[:len(line)-len(m.lineEnd)])
}

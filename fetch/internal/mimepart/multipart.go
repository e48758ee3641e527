package mimepart

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"mime/multipart"

	"github.com/wend/wend/internal/wire"
)

// newMultipartReader returns a reader of parts whose bodies start with their
// own header. Saved mail is less regular than mime/multipart allows, so the
// delimiter lines are rewritten first, and all other bytes stay as they are:
//
//   - They get CRLF, because editors leave CRLF and LF in one file.
//   - They get an empty header, or one malformed field would hide all later parts.
//   - They get a new boundary, because content may start with the old one.
func newMultipartReader(body io.Reader, boundary string) *multipart.Reader {
	r := bufio.NewReader(body)
	delimiter := []byte("--" + boundary)
	newBoundary := rand.Text()
	inPreamble, atLineStart := true, true
	var lineEnd []byte // It is held back, since the one before a delimiter is not content.
	var piece []byte
	return multipart.NewReader(wire.Pieces(func() ([]byte, error) {
		line, err := readLine(r)
		text := bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
		suffix, isDelimiter := bytes.CutPrefix(bytes.TrimRight(text, " \t\r"), delimiter)
		isDelimiter = isDelimiter && atLineStart && (len(suffix) == 0 || string(suffix) == "--")
		atLineStart = bytes.HasSuffix(line, []byte("\n"))
		if isDelimiter {
			inPreamble = false
			lineEnd = lineEnd[:0]
			return []byte("\r\n--" + newBoundary + string(suffix) + "\r\n\r\n"), err
		}
		piece = append(append(piece[:0], lineEnd...), text...)
		lineEnd = append(lineEnd[:0], line[len(text):]...)
		if inPreamble { // mime/multipart refuses long lines there.
			return nil, err
		}
		return piece, err
	}), newBoundary)
}

// readLine returns a line with its ending, or the next piece of a line that is
// longer than r's buffer. It never splits a CRLF.
func readLine(r *bufio.Reader) ([]byte, error) {
	line, err := r.ReadSlice('\n')
	// The same error may come from below: quotedprintable returns it for an overlong line.
	if errors.Is(err, bufio.ErrBufferFull) && len(line) == r.Size() {
		return line[:len(line)-1], r.UnreadByte()
	}
	return line, err
}

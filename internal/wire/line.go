package wire

import (
	"bufio"
	"errors"
	"io"
	"strings"
)

// MaxLine is the most bytes in a reply line, its ending included.
const MaxLine = 16 << 10

// NewReader returns a reader whose buffer holds one line of the greatest length.
func NewReader(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, MaxLine) }

// ReadLine reads a line that has to be there, and drops its CRLF or LF. A line
// that does not fit r's buffer is a violation.
func ReadLine(r *bufio.Reader) (string, error) {
	line, err := r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		return "", Violationf("a reply line is longer than %d bytes", r.Size())
	}
	if err != nil {
		return "", Required(err)
	}
	return strings.TrimRight(string(line), "\r\n"), nil
}

// CheckFields refuses text that could end a line early and start another command.
func CheckFields(fields ...string) error {
	for _, field := range fields {
		if strings.ContainsAny(field, "\r\n\x00") {
			return Unsendable("a line break or NUL cannot be sent in this protocol")
		}
	}
	return nil
}

// WriteLine sends one line that passes [CheckFields], ended by CRLF.
func WriteLine(w io.Writer, line string) error {
	if err := CheckFields(line); err != nil {
		return err
	}
	_, err := io.WriteString(w, line+"\r\n")
	return err
}

// CutCode splits a status line into the code of so many digits that starts it
// and the rest, which keeps its separator.
func CutCode(line string, digits int) (code int, rest string, ok bool) {
	if len(line) < digits {
		return 0, "", false
	}
	for _, c := range []byte(line[:digits]) {
		if c < '0' || c > '9' {
			return 0, "", false
		}
		code = code*10 + int(c-'0')
	}
	return code, line[digits:], true
}

// HasPrefix reports whether r's unread bytes start with prefix. It waits for
// more input only while what has arrived matches.
func HasPrefix(r *bufio.Reader, prefix string) bool {
	for n := 1; n <= len(prefix); n++ {
		if b, err := r.Peek(n); err != nil || b[n-1] != prefix[n-1] {
			return false
		}
	}
	return true
}

// ReadStatusLine is like [ReadLine] for a line that starts with a number. It
// does not wait for the end of a line that starts otherwise.
func ReadStatusLine(r *bufio.Reader, protocol string) (string, error) {
	first, err := r.Peek(1)
	if err != nil {
		return "", Required(err)
	}
	if first[0] < '0' || first[0] > '9' {
		arrived, _ := r.Peek(r.Buffered())
		line, _, _ := strings.Cut(string(arrived), "\r\n")
		return "", Unexpected(protocol, line)
	}
	return ReadLine(r)
}

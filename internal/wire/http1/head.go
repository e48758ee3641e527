// Package http1 is the client's side of HTTP/1.1 (RFC 9112). It starts no
// goroutine and sends the request target byte for byte. It reads what browsers
// read, and is strict only where the length of a message would be in doubt.
package http1

import (
	"bytes"
	"io"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/wend/wend/internal/wire"
)

const (
	// MaxHead bounds a response's status line and header, together with the
	// interim responses before it. Chromium has the same limit.
	MaxHead = 256 << 10

	// bufferSize lets most pages arrive in one system call.
	bufferSize = 64 << 10
)

// An Error is a reply that breaks the protocol or a limit.
type Error string

func (e Error) Error() string { return string(e) }

// The ways in which a reply can be unreadable.
const (
	ErrNotHTTP          Error = "the reply is not HTTP"
	ErrHeadTooLarge     Error = "response header is larger than 256 KiB"
	ErrContentLength    Error = "invalid Content-Length"
	ErrTransferEncoding Error = "unsupported Transfer-Encoding"
	ErrChunk            Error = "invalid chunked encoding"
)

// A Head is a response without its body.
type Head struct {
	Proto  string // such as "HTTP/1.1"
	Code   int
	Reason string
	Header http.Header
	Length int64 // the declared length of the body, even in answer to HEAD; -1 if none
}

// A Reader reads one response: ReadHead, then Read. Reset prepares it for the
// next, and for the first.
type Reader struct {
	src        io.Reader
	buf        []byte
	start, end int // buf[start:end] has been received and not consumed

	state     state
	remaining int64 // of the body, or of the current chunk
	keepAlive bool
	err       error
}

// Reset forgets everything but the buffer, and reads from src from now on.
func (r *Reader) Reset(src io.Reader) {
	buf := r.buf
	if len(buf) != bufferSize {
		buf = make([]byte, bufferSize)
	}
	*r = Reader{src: src, buf: buf}
}

// ReadHead reads up to the body of the final response to a request made with
// method. It returns io.EOF if the connection ends before the first byte, and
// io.ErrUnexpectedEOF if it ends later.
func (r *Reader) ReadHead(method string) (Head, error) {
	for budget := MaxHead; ; {
		size, err := r.receiveHead(budget)
		if err != nil {
			return Head{}, err
		}
		text := string(r.buf[r.start : r.start+size])
		r.start += size
		budget -= size

		statusLine, fields := cutLine(strings.TrimLeft(text, "\r\n"))
		head, ok := parseStatusLine(statusLine)
		if !ok {
			return Head{}, ErrNotHTTP
		}
		if head.Code < 200 && head.Code != http.StatusSwitchingProtocols {
			continue
		}
		head.Header = parseFields(fields)
		return head, r.frame(&head, method)
	}
}

// receiveHead reads until the buffer starts with a whole head, and returns its size.
func (r *Reader) receiveHead(limit int) (int, error) {
	const magic = "HTTP/"
	blank, scanned := 0, 0
	for {
		data := r.buf[r.start:min(r.end, r.start+limit)]
		for blank < len(data) && (data[blank] == '\r' || data[blank] == '\n') {
			blank++
		}
		// Another protocol's greeting is noticed at once, not at the deadline.
		if n := min(len(data)-blank, len(magic)); string(data[blank:blank+n]) != magic[:n] {
			return 0, ErrNotHTTP
		}
		for scanned = max(scanned, blank); ; {
			i := bytes.IndexByte(data[scanned:], '\n')
			if i < 0 {
				scanned = len(data)
				break
			}
			scanned += i + 1
			if before := data[scanned-3 : scanned-1]; before[1] == '\n' || string(before) == "\n\r" {
				return scanned, nil
			}
		}
		if len(data) == limit {
			return 0, ErrHeadTooLarge
		}
		if err := r.fill(); err != nil {
			if len(data) > 0 {
				err = wire.Required(err)
			}
			return 0, err
		}
	}
}

// fill receives at least one more byte. The buffer grows only when it is full
// of unconsumed bytes, which the callers bound.
func (r *Reader) fill() error {
	if r.start > 0 {
		r.end = copy(r.buf, r.buf[r.start:r.end])
		r.start = 0
	}
	if r.end == len(r.buf) {
		r.buf = append(r.buf, make([]byte, len(r.buf))...)
	}
	n, err := io.ReadAtLeast(r.src, r.buf[r.end:], 1)
	r.end += n
	return err
}

func cutLine(s string) (line, rest string) {
	line, rest, _ = strings.Cut(s, "\n")
	return strings.TrimSuffix(line, "\r"), rest
}

func parseStatusLine(line string) (Head, bool) {
	version, rest, _ := strings.Cut(line, " ")
	digits, reason, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
	code, err := strconv.Atoi(digits)
	if err != nil || len(digits) != 3 || code < 100 {
		return Head{}, false
	}
	return Head{Proto: version, Code: code, Reason: textproto.TrimString(reason)}, true
}

// parseFields skips lines that are not fields, as browsers do. Names and
// values are parts of text, so a header costs few allocations.
func parseFields(text string) http.Header {
	lines := min(strings.Count(text, "\n")-1, 64)
	header := make(http.Header, lines)
	values := make([]string, 0, lines)
	for text != "" {
		var line string
		line, text = cutLine(text)
		if isFolded(text) {
			line, text = unfold(line, text)
		}
		name, value, ok := strings.Cut(line, ":")
		name = textproto.TrimString(name)
		if !ok || !httpguts.ValidHeaderFieldName(name) {
			continue
		}
		name = textproto.CanonicalMIMEHeaderKey(name)
		value = textproto.TrimString(value)
		if earlier := header[name]; earlier != nil {
			header[name] = append(earlier, value)
			continue
		}
		values = append(values, value)
		header[name] = values[len(values)-1 : len(values) : len(values)]
	}
	return header
}

func isFolded(text string) bool { return text != "" && (text[0] == ' ' || text[0] == '\t') }

// unfold joins to line the continuation lines that text starts with (RFC 9112, section 5.2).
func unfold(line, text string) (joined, rest string) {
	parts := []string{textproto.TrimString(line)}
	for isFolded(text) {
		line, text = cutLine(text)
		parts = append(parts, textproto.TrimString(line))
	}
	return strings.Join(parts, " "), text
}

// frame decides how the body ends (RFC 9112, section 6.3).
func (r *Reader) frame(head *Head, method string) error {
	connection := head.Header["Connection"]
	r.keepAlive = (head.Proto == "HTTP/1.1" || httpguts.HeaderValuesContainsToken(connection, "keep-alive")) &&
		!httpguts.HeaderValuesContainsToken(connection, "close") && head.Code != http.StatusSwitchingProtocols

	chunked, codingErr := isChunked(head.Header["Transfer-Encoding"])
	length, lengthErr := contentLength(head.Header["Content-Length"])
	if chunked {
		length, lengthErr = -1, nil
	}
	head.Length = length

	switch {
	case method == http.MethodHead, method == http.MethodConnect && head.Code/100 == 2,
		head.Code < 200, head.Code == http.StatusNoContent, head.Code == http.StatusNotModified:
		r.state = finished
	case codingErr != nil:
		return codingErr
	case lengthErr != nil:
		return lengthErr
	case chunked:
		r.state = beforeChunk
	case length == 0:
		r.state = finished
	case length > 0:
		r.state = counted
		r.remaining = length
	default:
		r.state = untilClose
		r.keepAlive = false
	}
	return nil
}

func isChunked(fields []string) (chunked bool, err error) {
	for _, field := range fields {
		for coding := range strings.SplitSeq(field, ",") {
			switch strings.ToLower(textproto.TrimString(coding)) {
			case "chunked":
				chunked = true
			case "identity", "":
			default:
				return false, ErrTransferEncoding
			}
		}
	}
	return chunked, nil
}

// contentLength accepts a length that is repeated, but not two that differ.
func contentLength(fields []string) (int64, error) {
	length := int64(-1)
	for _, field := range fields {
		for digits := range strings.SplitSeq(field, ",") {
			n, err := strconv.ParseUint(textproto.TrimString(digits), 10, 63)
			if err != nil || length >= 0 && int64(n) != length {
				return -1, ErrContentLength
			}
			length = int64(n)
		}
	}
	return length, nil
}

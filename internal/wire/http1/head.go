// Package http1 is the client's side of HTTP/1.1 (RFC 9112). It starts no
// goroutine and sends the request target byte for byte. It reads what browsers
// read, and is strict only where the length of a message would be in doubt.
package http1

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"errors"
	"io"
	"iter"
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

	// maxJunk is how many stray bytes may come before a status line, as in Chromium.
	maxJunk = 4

	// bufferSize lets most pages arrive in one system call.
	bufferSize = 64 << 10
)

// An Error is a reply that breaks the protocol or a limit.
type Error string

func (e Error) Error() string { return string(e) }

// The ways in which a reply can be unreadable.
const (
	ErrNotHTTP       Error = "the reply is not HTTP"
	ErrHeadTooLarge  Error = "response header is larger than 256 KiB"
	ErrContentLength Error = "invalid Content-Length"
	ErrChunk         Error = "invalid chunked encoding"
)

// A Head is a response without its body.
type Head struct {
	Proto  string // such as "HTTP/1.1"
	Code   int
	Reason string
	Header http.Header
	Lines  string // the header as it was sent; see [Fields]
	Length int64  // the declared length of the body, even in answer to HEAD; -1 if none
	// Certificate is the server's. The caller, which knows the connection, fills it in.
	Certificate *x509.Certificate
}

// A Reader reads one response: ReadHead, then Read. Reset prepares it for the
// next, and for the first.
type Reader struct {
	// AllowHTTP09 takes a reply without a status line for the body of a success.
	// Reset clears it.
	AllowHTTP09 bool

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
// io.ErrUnexpectedEOF if it ends later, unless enough has come: see endAtHangUp.
func (r *Reader) ReadHead(method string) (Head, error) {
	for budget := MaxHead; ; {
		skip, size, err := r.receiveHead(budget)
		if errors.Is(err, ErrNotHTTP) && r.AllowHTTP09 && budget == MaxHead {
			head := Head{Proto: "HTTP/0.9", Code: http.StatusOK, Header: http.Header{}}
			return head, r.frame(&head, method)
		}
		hungUp := errors.Is(err, io.ErrUnexpectedEOF) && size > skip
		if err != nil && !hungUp {
			return Head{}, err
		}
		statusLine, fields := cutLine(string(r.buf[r.start+skip : r.start+size]))
		r.start += size
		budget -= size

		head, ok := parseStatusLine(statusLine)
		if !ok {
			return Head{}, ErrNotHTTP
		}
		if head.Code/100 == 1 && head.Code != http.StatusSwitchingProtocols {
			if hungUp {
				return Head{}, err
			}
			continue
		}
		head.Header, head.Lines = parseFields(fields), fields
		if err := r.frame(&head, method); err != nil || !hungUp {
			return head, err
		}
		return head, r.endAtHangUp(head)
	}
}

// endAtHangUp judges a head that lacks its blank line. Browsers act on such a
// head, but a success must not pass for an empty page, so its body is an error.
func (r *Reader) endAtHangUp(head Head) error {
	r.keepAlive = false
	r.start = r.end // Half a line is worse than none.
	switch {
	case head.Code/100 == 3 && head.Code != http.StatusNotModified && head.Header["Location"] == nil:
		return io.ErrUnexpectedEOF
	case head.Code/100 != 2:
		r.state = finished
	case r.state != finished:
		r.err = io.ErrUnexpectedEOF
	}
	return nil
}

// receiveHead reads until the buffer starts with a whole head, and returns where
// its status line starts and where it ends. If the connection ends first, that is
// at the end of its last whole line.
func (r *Reader) receiveHead(limit int) (skip, size int, err error) {
	for blank, scanned := 0, 0; ; {
		data := r.buf[r.start:min(r.end, r.start+limit)]
		blank = len(data) - len(bytes.TrimLeft(data[blank:], " \t\r\n"))
		junk, found := findStatusLine(data[blank:])
		// Another protocol's greeting is noticed at once, not at the deadline.
		if !found && len(data)-blank >= maxJunk+len("http") {
			return 0, 0, ErrNotHTTP
		}
		for skip = blank + junk; found; {
			scanned = max(scanned, skip)
			i := bytes.IndexByte(data[scanned:], '\n')
			if i < 0 {
				scanned = len(data)
				break
			}
			scanned += i + 1
			size = scanned
			if before := data[size-3 : size-1]; before[1] == '\n' || string(before) == "\n\r" {
				return skip, size, nil
			}
		}
		if len(data) == limit {
			return 0, 0, ErrHeadTooLarge
		}
		unfinished := found || hasPrefixFold([]byte("http"), string(data[blank:]))
		switch err := r.fill(); {
		case err == nil:
		case len(data) == 0:
			return 0, 0, err
		case !unfinished && errors.Is(err, io.EOF):
			return 0, 0, ErrNotHTTP
		default:
			return skip, size, wire.Required(err)
		}
	}
}

// findStatusLine returns how many bytes of data come before a status line.
func findStatusLine(data []byte) (junk int, found bool) {
	for junk := range min(len(data), maxJunk+1) {
		if hasPrefixFold(data[junk:], "http") {
			return junk, true
		}
	}
	return 0, hasPrefixFold(data, "icy ") // SHOUTcast's name for HTTP/1.0
}

func hasPrefixFold(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && strings.EqualFold(string(data[:len(prefix)]), prefix)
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

// parseStatusLine takes the digits after the version for the code, whatever follows
// them. Where there are none, browsers assume a success.
func parseStatusLine(line string) (Head, bool) {
	version, rest := line, ""
	if i := strings.IndexAny(line, " \t"); i >= 0 {
		version, rest = line[:i], textproto.TrimString(line[i:])
	}
	reason := strings.TrimLeft(rest, "0123456789")
	code, err := strconv.Atoi(cmp.Or(rest[:len(rest)-len(reason)], "200"))
	if strings.HasPrefix(reason, ".") { // a substatus of IIS, as in "404.3"
		reason = strings.TrimLeft(reason, ".0123456789")
	}
	return Head{Proto: strings.ToUpper(version), Code: code, Reason: textproto.TrimString(reason)}, err == nil
}

// Fields yields a header's fields in order. It skips other lines, as browsers do.
func Fields(text string) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for rest := text; rest != ""; {
			var line string
			line, rest = cutLine(rest)
			if isFolded(rest) {
				line, rest = unfold(line, rest)
			}
			name, value, ok := strings.Cut(line, ":")
			name = textproto.TrimString(name)
			if ok && httpguts.ValidHeaderFieldName(name) && !yield(Field{name, textproto.TrimString(value)}) {
				return
			}
		}
	}
}

// parseFields keeps names and values as parts of text, so a header costs few allocations.
func parseFields(text string) http.Header {
	lines := min(strings.Count(text, "\n"), 64)
	header := make(http.Header, lines)
	values := make([]string, 0, lines)
	for f := range Fields(text) {
		name, value := textproto.CanonicalMIMEHeaderKey(f.Name), f.Value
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

	// Browsers pass over any other transfer coding.
	chunked := httpguts.HeaderValuesContainsToken(head.Header["Transfer-Encoding"], "chunked")
	length, lengthErr := contentLength(head.Header["Content-Length"])
	if chunked {
		length, lengthErr = -1, nil
	}
	head.Length = length

	switch {
	case method == http.MethodHead, method == http.MethodConnect && head.Code/100 == 2,
		head.Code/100 == 1, head.Code == http.StatusNoContent, head.Code == http.StatusNotModified:
		r.state = finished
	case lengthErr != nil:
		return lengthErr
	case chunked && head.Proto == "HTTP/1.0":
		r.state = perhapsChunked
		r.keepAlive = false
	case chunked:
		r.state = beforeChunk
	case length == 0:
		r.state = finished
	case length > 0:
		r.state = counted
		r.remaining = length
	case head.Code == http.StatusResetContent:
		r.state = finished
		r.keepAlive = false
	default:
		r.state = untilClose
		r.keepAlive = false
	}
	return nil
}

// contentLength accepts a length that is repeated, but not two that differ. Like
// browsers, it passes over one that is no number.
func contentLength(fields []string) (int64, error) {
	length := int64(-1)
	for _, field := range fields {
		for digits := range strings.SplitSeq(field, ",") {
			n, err := strconv.ParseUint(textproto.TrimString(digits), 10, 63)
			if err != nil {
				continue
			}
			if length >= 0 && int64(n) != length {
				return -1, ErrContentLength
			}
			length = int64(n)
		}
	}
	return length, nil
}

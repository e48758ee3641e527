package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"strings"
	"syscall"

	"github.com/wend/wend/weburl"
)

// The kinds of failure, for [errors.Is]. Every [*Error] is of one of them,
// unless the context was canceled, when it is [context.Canceled].
var (
	ErrUnsupported      = errors.New("unsupported scheme")       // or a method that the scheme lacks
	ErrInvalidURL       = errors.New("invalid URL")              // or a method, header or body that cannot be sent
	ErrForbiddenAddress = errors.New("forbidden address")        // Allow said no, or a redirect was unsafe
	ErrUnreachable      = errors.New("host unreachable")         // DNS, connecting, or the proxy failed
	ErrTLS              = errors.New("TLS failure")              // a bad certificate or handshake
	ErrTimeout          = errors.New("timed out")                // Timeout, or the context's deadline
	ErrProtocol         = errors.New("protocol error")           // the reply is unreadable or over a limit
	ErrTruncated        = errors.New("transfer cut short")       // the connection ended too early
	ErrPartialListing   = errors.New("partial listing")          // after its last entry: the server has left others out
	ErrRepeat           = errors.New("request must be repeated") // no failure; see [Request.Once]
)

// These failures say nothing about the URL. An error that is one of them is of
// one of the kinds above as well, most often [ErrUnreachable].
var (
	// ErrProxy means that the proxy is down, is set up wrongly, or will not open
	// a tunnel. Its answer to a plain http request is a [Response], even a 407.
	ErrProxy = errors.New("proxy failure")

	// ErrExhausted means that this machine lacks file descriptors, ports,
	// buffers or memory.
	ErrExhausted = errors.New("out of system resources")

	// ErrIssuerUnavailable is an [ErrTLS]: the server omits an intermediate
	// certificate, and the URL that should have it gives no answer or is forbidden.
	// A browser may have that certificate already.
	ErrIssuerUnavailable = errors.New("intermediate certificate unavailable")
)

// An Error is a failure to get a response, or to read all of its body.
type Error struct {
	URL weburl.URL

	// Err's text is a short reason, such as "connection refused". It holds no
	// URL and no local port, so that failures can be stored and grouped by it.
	Err error
}

// Error returns the URL, with its password masked, and the reason.
func (e *Error) Error() string { return e.URL.Redacted() + ": " + e.Err.Error() }

// Unwrap returns e.Err.
func (e *Error) Unwrap() error { return e.Err }

// A reason is a classified failure.
type reason struct {
	kind  error
	text  string
	cause error // may be nil
}

func (r *reason) Error() string { return r.text }
func (r *reason) Unwrap() error { return r.cause }

func (r *reason) Is(target error) bool {
	return target == r.kind || target == ErrExhausted && shortageIn(r.cause) != nil
}

// shortageIn returns the system's error for what it has run out of, or nil.
func shortageIn(err error) error {
	if err == nil {
		return nil
	}
	lookup, _ := errors.AsType[*net.DNSError](err)
	for _, errno := range shortages() {
		// The resolver keeps only the text of a socket's error.
		if errors.Is(err, errno) || lookup != nil && strings.HasSuffix(lookup.Err, errno.Error()) {
			return errno
		}
	}
	return nil
}

// failure returns an error of a kind, with a text of its own. The format may use %w.
func failure(kind error, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &reason{kind, err.Error(), errors.Unwrap(err)}
}

func newError(ctx context.Context, u weburl.URL, err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		err = e.Err
	}
	return &Error{URL: u, Err: classify(ctx, err)}
}

// classify gives any error a kind and a short text. What it does not
// recognize is taken to come from a reply's parser, and is an ErrProtocol.
func classify(ctx context.Context, err error) error {
	// A context ends a request by closing its connection, so err is only a symptom.
	switch ended := ctx.Err(); {
	case errors.Is(ended, context.DeadlineExceeded):
		return &reason{ErrTimeout, "timed out", ended}
	case ended != nil:
		return &reason{ended, "canceled", context.Cause(ctx)}
	}
	if r, ok := errors.AsType[*reason](err); ok {
		return r
	}
	for _, kind := range []error{
		ErrUnsupported, ErrInvalidURL, ErrForbiddenAddress, ErrUnreachable, ErrTLS, ErrTimeout, ErrProtocol, ErrTruncated,
	} {
		if errors.Is(err, kind) {
			return &reason{kind, shortText(err), err}
		}
	}
	if isTimeout(err) {
		return &reason{ErrTimeout, "timed out", err}
	}
	if text, ok := tlsText(err); ok {
		return &reason{ErrTLS, text, err}
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &reason{ErrTruncated, "transfer cut short", err}
	case errors.Is(err, io.EOF):
		return &reason{ErrTruncated, "connection closed without an answer", err}
	case errors.Is(err, syscall.ECONNREFUSED): // Over UDP, this error comes from a read.
		return &reason{ErrUnreachable, "connection refused", err}
	case isA[*net.OpError](err), isA[*fs.PathError](err):
		return &reason{ErrTruncated, shortText(err), err}
	}
	return &reason{ErrProtocol, err.Error(), err}
}

func isA[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func isTimeout(err error) bool {
	e, ok := errors.AsType[net.Error](err)
	return ok && e.Timeout()
}

// shortText returns err's text without the addresses and paths that the
// standard library puts in front of it.
func shortText(err error) string {
	if e, ok := errors.AsType[*net.DNSError](err); ok {
		if e.IsNotFound {
			return "no such host"
		}
		if shortage := shortageIn(e); shortage != nil {
			return "DNS lookup failed: " + shortage.Error()
		}
		return "DNS lookup failed"
	}
	if e, ok := errors.AsType[*os.SyscallError](err); ok {
		return e.Err.Error()
	}
	if e, ok := errors.AsType[*net.OpError](err); ok && e.Err != nil {
		return shortText(e.Err)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err.Error()
	}
	return err.Error()
}

// tlsText reports whether err comes from TLS, and describes it.
func tlsText(err error) (string, bool) {
	if e, ok := errors.AsType[x509.CertificateInvalidError](err); ok && e.Reason == x509.Expired {
		return "certificate has expired or is not yet valid", true
	}
	switch {
	case isA[x509.UnknownAuthorityError](err):
		return "certificate signed by unknown authority", true
	case isA[x509.HostnameError](err):
		return "certificate is for another host", true
	case isA[tls.RecordHeaderError](err):
		return "the reply is not TLS", true
	}
	if e, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "bad certificate: " + strings.TrimPrefix(e.Err.Error(), "x509: "), true
	}
	// Most errors of crypto/tls have no type, only this prefix.
	if text, ok := strings.CutPrefix(shortText(err), "tls: "); ok {
		return "TLS: " + text, true
	}
	return "", false
}

// A classifiedBody turns the read errors of an adapter's body into Errors.
type classifiedBody struct {
	ctx    context.Context
	url    weburl.URL
	body   io.ReadCloser
	closed bool
}

func (b *classifiedBody) Read(p []byte) (int, error) {
	if b.closed {
		return 0, fs.ErrClosed
	}
	n, err := b.body.Read(p)
	if err != nil && err != io.EOF {
		return n, newError(b.ctx, b.url, err)
	}
	return n, err
}

func (b *classifiedBody) Close() error {
	if b.closed {
		return nil
	}
	b.closed = true
	return b.body.Close()
}

package fetch

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/wend/wend/internal/wire/http1"
)

// The codes with which a stream is reset (RFC 9113, section 7).
const (
	protocolError  = 0x1
	refusedStream  = 0x7
	http11Required = 0xd
)

// roundTripAnyVersion is roundTrip in the version of HTTP that works for a route.
func (c *Client) roundTripAnyVersion(ctx context.Context, way route, req Request, wire httpRequest) (http1.Head, io.ReadCloser, error) {
	chosen := way
	chosen.http1Only = way.secure && (req.plan.http2Err != nil || c.http1Only.get(way))
	head, body, err := c.roundTrip(ctx, chosen, req, wire)
	switch {
	case req.plan.http2Err == nil:
	case err == nil:
		c.http1Only.put(way, true)
	case !isA[*repeatError](err) && !errors.Is(err, ErrUnreachable):
		err = req.plan.http2Err // The server may have no other version, which is not its fault.
	}
	return head, body, err
}

// afterHTTP2Failure asks for a repeat over HTTP/1.1 where that is safe, and else returns err.
func (c *Client) afterHTTP2Failure(ctx context.Context, way route, req Request, err error) error {
	code := resetCode(err)
	if code == http11Required {
		c.http1Only.put(way, true)
	}
	safe := code == http11Required || code == refusedStream || isIdempotent(req.method())
	if !safe || req.plan.http2Err != nil || ctx.Err() != nil || isTimeout(err) {
		return err
	}
	req.plan.http2Err = err
	return &repeatError{"the request failed over HTTP/2", req.plan}
}

// resetCode returns the code of a stream's reset, or 0 if err is none.
func resetCode(err error) uint32 {
	reset, _ := errors.AsType[streamError](err)
	return reset.Code
}

// A sharedConn is an HTTP/2 connection, which carries many requests at once.
// The pool's lock guards users, idleSince and retired.
type sharedConn struct {
	way         route
	conn        net.Conn
	certificate *x509.Certificate
	client      *http.ClientConn
	users       int
	idleSince   time.Time
	retired     bool // it takes no requests, and closes with its last user
}

// firstRoundTripHTTP2 shares a new connection only after its first response.
// Otherwise another request could cause a GOAWAY that fails this one.
func (c *Client) firstRoundTripHTTP2(ctx context.Context, way route, conn net.Conn, req httpRequest) (http1.Head, io.ReadCloser, error) {
	// The connection is read all the time, so each request has a timer of its own for Timeout.
	disableIdleTimeout(conn)
	transport := &http.Transport{
		DialTLSContext:         func(context.Context, string, string) (net.Conn, error) { return conn, nil },
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxResponseHeaderBytes: http1.MaxHead,
		HTTP2:                  &http.HTTP2Config{WriteByteTimeout: c.Timeout, SendPingTimeout: maxIdleTime / 2},
	}
	client, err := transport.NewClientConn(ctx, "https", way.hostname+":"+strconv.Itoa(way.port))
	if err != nil {
		closeTransport(conn)
		return http1.Head{}, nil, err
	}
	shared := &sharedConn{way: way, conn: conn, certificate: way.certificateOn(conn), client: client, users: 1, retired: true}
	head, body, err := c.roundTripHTTP2(ctx, shared, req)
	if err == nil {
		c.pool.share(shared)
	}
	return head, body, err
}

func (s *sharedConn) close() {
	closeTransport(s.conn)
	s.client.Close()
}

func (c *Client) roundTripHTTP2(ctx context.Context, shared *sharedConn, req httpRequest) (http1.Head, io.ReadCloser, error) {
	body := &http2Body{client: c, shared: shared}
	body.ctx, body.cancel = context.WithCancelCause(ctx)
	if c.Timeout > 0 {
		body.watchdog = time.AfterFunc(c.Timeout, func() { body.cancel(os.ErrDeadlineExceeded) })
	}
	request := newHTTP2Request(body.ctx, shared.way, req)
	var upload *http2Upload
	if req.body != "" {
		upload = &http2Upload{content: strings.NewReader(req.body), watchdog: body.watchdog, timeout: c.Timeout}
		request.Body = io.NopCloser(upload)
		request.ContentLength = int64(len(req.body))
	}
	resp, err := shared.client.RoundTrip(request)
	if upload != nil {
		upload.releaseWatchdog()
	}
	if body.watchdog != nil {
		body.watchdog.Stop()
	}
	if err != nil {
		err = body.describeError(err)
		body.Close()
		return http1.Head{}, nil, err
	}
	body.stream = resp.Body
	return http1.Head{Proto: "HTTP/2", Code: resp.StatusCode, Header: resp.Header, Length: resp.ContentLength, Certificate: shared.certificate}, body, nil
}

func newHTTP2Request(ctx context.Context, way route, req httpRequest) *http.Request {
	host := way.hostname
	header := http.Header{"User-Agent": nil} // nil keeps Go's own out
	for _, f := range req.fields {
		switch name := http.CanonicalHeaderKey(f.Name); name {
		case "Host":
			host = f.Value
		case "Connection", "Upgrade": // RFC 9113, section 8.2.2 forbids them.
		case "Content-Length": // net/http writes it.
		default:
			header[name] = append(header[name], f.Value)
		}
	}
	// Only an opaque URL reaches the wire without being escaped anew.
	target := &url.URL{Scheme: "https", Host: host, Opaque: "//" + host + req.target}
	return (&http.Request{Method: req.method, URL: target, Host: host, Header: header}).WithContext(ctx)
}

// An http2Upload is a request's body. Each read restarts the watchdog, so that
// Timeout limits silence and not the whole upload.
type http2Upload struct {
	content io.Reader
	timeout time.Duration

	mu       sync.Mutex
	watchdog *time.Timer // may be nil
}

func (u *http2Upload) Read(p []byte) (int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.watchdog != nil {
		u.watchdog.Reset(u.timeout)
	}
	return u.content.Read(p[:min(len(p), uploadChunk)])
}

// releaseWatchdog leaves the watchdog to the response, which may start before
// the upload has ended.
func (u *http2Upload) releaseWatchdog() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.watchdog = nil
}

// An http2Body is one stream, with a watchdog that runs while it is waited for.
type http2Body struct {
	client   *Client
	shared   *sharedConn
	stream   io.ReadCloser
	ctx      context.Context
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
}

func (b *http2Body) Read(p []byte) (int, error) {
	if b.watchdog != nil {
		b.watchdog.Reset(b.client.Timeout)
		defer b.watchdog.Stop()
	}
	n, err := b.stream.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.describeError(err)
	}
	return n, err
}

// describeError replaces errors whose texts hold stream numbers, so that equal
// failures have equal texts.
func (b *http2Body) describeError(err error) error {
	if b.ctx.Err() != nil {
		return context.Cause(b.ctx)
	}
	if reset, ok := errors.AsType[streamError](err); ok {
		if reset.Code == protocolError {
			return &reason{ErrProtocol, "invalid HTTP/2 response", err}
		}
		return &reason{ErrTruncated, reset.Error(), err}
	}
	if strings.Contains(err.Error(), "GOAWAY") { // net/http does not export its type
		return &reason{ErrTruncated, "HTTP/2 connection ended by the server", err}
	}
	return err
}

// A streamError has the fields into which net/http's own converts itself.
type streamError struct {
	StreamID uint32
	Code     uint32
	Cause    error
}

func (e streamError) Error() string {
	return "HTTP/2 stream reset with code " + strconv.FormatUint(uint64(e.Code), 10)
}

func (b *http2Body) Close() error {
	b.cancel(nil)
	if b.stream != nil {
		b.stream.Close()
	}
	b.client.pool.leave(b.shared)
	return nil
}

package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/wend/wend/internal/wire/http1"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// A body that is closed early is read to its end if that takes no more than
// this, because a new connection would cost more.
const (
	maxSkipBytes = 32 << 10
	maxSkipWait  = 2 * time.Millisecond
)

// uploadChunk is how much of a request's body is written at once. Timeout applies
// to each write, so a slow upload does not fail while it makes progress.
const uploadChunk = 32 << 10

// A route says which requests can share a connection.
type route struct {
	proxy     weburl.URL
	hostname  string // empty if the proxy is given whole URLs
	port      int
	secure    bool
	http1Only bool         // HTTP/2 is not offered
	login     sessionLogin // zero for HTTP
}

func routeTo(u, via weburl.URL) route {
	secure := u.Scheme() == "https"
	if !via.IsZero() && !secure && !isSOCKS(via) {
		return route{proxy: via}
	}
	return route{proxy: via, hostname: u.Hostname(), port: scheme.Port(u), secure: secure}
}

func (r route) isGateway() bool { return r.hostname == "" }

func (r route) hasDefaultPort() bool { return r.secure && r.port == 443 || !r.secure && r.port == 80 }

// certificateOn returns the certificate of the server, never that of a proxy.
func (r route) certificateOn(conn net.Conn) *x509.Certificate {
	if secure, ok := conn.(*tls.Conn); ok && r.secure {
		if chain := secure.ConnectionState().PeerCertificates; len(chain) > 0 {
			return chain[0]
		}
	}
	return nil
}

// roundTrip sends a request, on a pooled connection if there is one. The server
// may have closed that at any time, so a request that fails on it is repeated
// on a new connection. A request that must not be repeated starts on a new one.
func (c *Client) roundTrip(ctx context.Context, way route, req Request, wire httpRequest) (head http1.Head, body io.ReadCloser, err error) {
	var conn net.Conn
	var shared *sharedConn
	if isIdempotent(wire.method) {
		conn, shared = c.pool.takeFor(req, way)
	} else {
		c.pool.closeOne(way) // The new connection takes its place, so they do not pile up.
	}
	switch {
	case shared != nil:
		head, body, err = c.roundTripHTTP2(ctx, shared, wire)
		if resetCode(err) == http11Required {
			return head, nil, c.afterHTTP2Failure(ctx, way, req, err)
		}
	case conn != nil:
		head, body, err = c.roundTripHTTP1(ctx, way, conn, wire, false)
	default:
		return c.firstRoundTrip(ctx, way, req, wire)
	}
	switch {
	case err == nil && head.Code == http.StatusRequestTimeout: // Some servers send 408 as they close an idle connection.
		body.Close()
	case err == nil || ctx.Err() != nil || isTimeout(err):
		return head, body, err
	}
	return http1.Head{}, nil, req.plan.onNewConn()
}

// firstRoundTrip sends a request on a new connection.
func (c *Client) firstRoundTrip(ctx context.Context, way route, req Request, wire httpRequest) (http1.Head, io.ReadCloser, error) {
	conn, err := c.connect(ctx, way)
	if err != nil {
		return http1.Head{}, nil, err
	}
	if secure, ok := conn.(*tls.Conn); ok && secure.ConnectionState().NegotiatedProtocol == "h2" {
		head, body, err := c.firstRoundTripHTTP2(ctx, way, conn, wire)
		if err != nil {
			err = c.afterHTTP2Failure(ctx, way, req, err)
		}
		return head, body, err
	}
	// On other ports, a reply without a status line is more likely another protocol.
	head, body, err := c.roundTripHTTP1(ctx, way, conn, wire, way.hasDefaultPort())
	// A gateway that works answers for a server that does not, but may wait as long.
	if err != nil && way.isGateway() && !isTimeout(err) {
		err = blameProxy(classify(ctx, err))
	}
	return head, body, err
}

func (c *Client) connect(ctx context.Context, way route) (net.Conn, error) {
	dial := func() (net.Conn, error) {
		switch {
		case way.isGateway():
			return c.dialProxy(ctx, way.proxy)
		case way.proxy.IsZero():
			return c.dial(ctx, "tcp", way.hostname, way.port)
		}
		return c.tunnel(ctx, way.proxy, way.hostname, way.port)
	}
	if way.secure {
		return c.dialTLS(ctx, way.hostname, way.http1Only, dial)
	}
	return dial()
}

// An exchange holds the buffers for one HTTP/1 request and its response, so
// that an idle connection needs none.
type exchange struct {
	request []byte
	reader  http1.Reader
}

// write sends the header together with the start of the body, and then the rest.
func (x *exchange) write(conn net.Conn, req httpRequest) error {
	x.request = http1.AppendRequest(x.request[:0], req.method, req.target, req.fields)
	for rest := req.body; ; x.request = x.request[:0] {
		n := min(len(rest), uploadChunk)
		x.request = append(x.request, rest[:n]...)
		rest = rest[n:]
		if _, err := conn.Write(x.request); err != nil || rest == "" {
			return err
		}
	}
}

// roundTripHTTP1 runs wholly on the caller's goroutine.
func (c *Client) roundTripHTTP1(ctx context.Context, way route, conn net.Conn, req httpRequest, allowHTTP09 bool) (http1.Head, io.ReadCloser, error) {
	x, ok := c.exchanges.Get().(*exchange)
	if !ok {
		x = new(exchange)
	}
	x.reader.Reset(conn)
	x.reader.AllowHTTP09 = allowHTTP09
	body := &http1Body{client: c, way: way, conn: conn, exchange: x, keepOpen: closeOnCancel(ctx, conn)}

	var head http1.Head
	err := x.write(conn, req)
	// A server may refuse a body and close the connection before all of it is sent.
	body.unsent = err != nil && req.body != "" && !isTimeout(err)
	if err == nil || body.unsent {
		head, err = x.reader.ReadHead(req.method)
	}
	if err != nil {
		body.release(false)
		return head, nil, err
	}
	head.Certificate = way.certificateOn(conn)
	if x.reader.Finished() {
		body.release(x.reader.Reusable())
		return head, http.NoBody, nil
	}
	return head, body, nil
}

// An http1Body gives its connection back as soon as its end is read.
type http1Body struct {
	client   *Client
	way      route
	conn     net.Conn
	keepOpen func() bool
	exchange *exchange // nil once released
	unsent   bool      // part of the request was not sent, so the connection cannot be reused
	err      error
}

func (b *http1Body) Read(p []byte) (n int, err error) {
	if b.exchange == nil {
		return 0, b.err
	}
	n, b.err = b.exchange.reader.Read(p)
	if b.err != nil {
		b.release(b.exchange.reader.Reusable())
	}
	return n, b.err
}

func (b *http1Body) Close() error {
	if b.exchange == nil {
		return nil
	}
	reader := &b.exchange.reader
	waited := false
	reader.Skip(maxSkipBytes, func() {
		waited = true
		_ = b.conn.SetReadDeadline(time.Now().Add(maxSkipWait)) // if it is closed, the read fails too
	})
	b.err = net.ErrClosed
	b.release(reader.Reusable() && (!waited || b.conn.SetReadDeadline(time.Time{}) == nil))
	return nil
}

func (b *http1Body) release(reusable bool) {
	if b.keepOpen() && reusable && !b.unsent {
		b.client.pool.put(b.way, b.conn)
	} else {
		closeTransport(b.conn)
	}
	b.client.exchanges.Put(b.exchange)
	b.exchange = nil
}

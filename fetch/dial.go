package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/weburl"
)

const (
	// attemptDelay is the head start of each address over the next (RFC 8305, section 5).
	attemptDelay = 250 * time.Millisecond

	// maxAttempts bounds the addresses that are tried for one name.
	maxAttempts = 8
)

// dial is how every protocol connects, over "tcp" or "udp". The hostname is
// spelled as in a URL. The connection's reads and writes are limited by
// c.Timeout; ctx limits only the connecting, unless closeOnCancel is used.
func (c *Client) dial(ctx context.Context, network, hostname string, port int) (net.Conn, error) {
	return c.dialAllowed(ctx, network, hostname, port, c.Allow)
}

func (c *Client) dialAllowed(ctx context.Context, network, hostname string, port int, allow func(netip.Addr) bool) (net.Conn, error) {
	conn, err := c.resolveAndDial(ctx, network, hostname, port, allow)
	if c.madeRoom(err) {
		return c.resolveAndDial(ctx, network, hostname, port, allow)
	}
	return conn, err
}

// madeRoom reports whether err is a shortage that idle connections add to, and
// then closes them. Their ports would stay taken for a while.
func (c *Client) madeRoom(err error) bool {
	if shortageIn(err) == nil || errors.Is(err, errNoLocalAddress) {
		return false
	}
	c.pool.closeUnused()
	return true
}

func (c *Client) resolveAndDial(ctx context.Context, network, hostname string, port int, allow func(netip.Addr) bool) (net.Conn, error) {
	if hostname == "" {
		return nil, failure(ErrInvalidURL, "the URL has no host")
	}
	if port <= 0 || port > 0xffff {
		return nil, failure(ErrInvalidURL, "the URL has no usable port")
	}
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	addrs, err := c.resolve(ctx, networkHost(hostname))
	if err != nil {
		return nil, &reason{ErrUnreachable, shortText(err), err}
	}
	var targets []netip.AddrPort
	for _, addr := range addrs {
		addr = addr.Unmap()
		if allow == nil || allow(addr) {
			targets = append(targets, netip.AddrPortFrom(addr, uint16(port)))
		}
	}
	if len(targets) == 0 {
		return nil, forbidden(addrs[0].Unmap())
	}
	conn, err := c.dialFirst(ctx, network, orderTargets(network, targets))
	switch {
	case err == nil:
		return &idleTimeoutConn{Conn: conn, timeout: c.Timeout}, nil
	case isTimeout(err):
		return nil, &reason{ErrUnreachable, "connection timed out", &reason{ErrTimeout, "timed out", err}}
	}
	return nil, &reason{ErrUnreachable, shortText(err), err}
}

// partOfTimeout returns how long a step may take that must leave time for others.
func (c *Client) partOfTimeout(ctx context.Context, most time.Duration) time.Duration {
	if c.Timeout > 0 {
		most = min(most, c.Timeout/2)
	}
	if deadline, ok := ctx.Deadline(); ok {
		most = min(most, time.Until(deadline)/2)
	}
	return most
}

func forbidden(addr netip.Addr) error {
	return failure(ErrForbiddenAddress, "address %s is not allowed", addr)
}

// networkHost returns a URL's host as DNS and TLS spell it. The URL standard
// leaves the hosts of schemes such as gopher alone, so their international
// names and odd spellings of IPv4 addresses are settled here.
func networkHost(hostname string) string {
	if u, err := weburl.Parse("http://" + hostname + "/"); err == nil && u.Path() == "/" {
		hostname = u.Hostname()
	}
	return strings.Trim(hostname, "[]")
}

func loopbackAddrs() []netip.Addr {
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
}

// resolve returns at least one address, or an error.
func (c *Client) resolve(ctx context.Context, host string) (addrs []netip.Addr, err error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	switch {
	case c.LookupHost != nil:
		addrs, err = c.LookupHost(ctx, host)
	case guard.IsLocalhost(host):
		addrs = loopbackAddrs()
	default:
		addrs, err = net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	}
	if err == nil && len(addrs) == 0 {
		err = &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	return addrs, err
}

// orderTargets puts an address of the other family second, so that a broken
// IPv6 route costs one delay. UDP cannot tell whether an address answers, and
// takes IPv4 where there is a choice.
func orderTargets(network string, targets []netip.AddrPort) []netip.AddrPort {
	firstIs4 := targets[0].Addr().Is4()
	if i := slices.IndexFunc(targets, func(t netip.AddrPort) bool { return t.Addr().Is4() != firstIs4 }); i > 0 {
		targets[1], targets[i] = targets[i], targets[1]
		if network == "udp" && !firstIs4 {
			targets[0], targets[1] = targets[1], targets[0]
		}
	}
	return targets[:min(len(targets), maxAttempts)]
}

// dialFirst returns the first connection that one of the targets accepts, or
// else the error that weighs most.
func (c *Client) dialFirst(ctx context.Context, network string, targets []netip.AddrPort) (winner net.Conn, err error) {
	dial := c.Dial
	if dial == nil {
		// Connections do not idle for long, so keep-alive probes would only cost system calls.
		dial = (&net.Dialer{KeepAlive: -1}).DialContext
	}
	if len(targets) == 1 {
		return dial(ctx, network, targets[0].String())
	}

	type attempt struct {
		conn net.Conn
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	attempts := make(chan attempt)
	for running := 0; running > 0 || len(targets) > 0; {
		var next <-chan time.Time
		if len(targets) > 0 {
			address := targets[0].String()
			go func() {
				conn, err := dial(ctx, network, address)
				attempts <- attempt{conn, err}
			}()
			targets = targets[1:]
			next = time.After(attemptDelay)
			running++
		}
		select {
		case <-next:
		case a := <-attempts:
			running--
			switch {
			case a.err == nil && winner == nil:
				winner = a.conn
				err = nil
				targets = nil
				cancel()
			case a.err == nil:
				a.conn.Close()
			case winner == nil && dialErrorWeight(a.err) > dialErrorWeight(err):
				err = a.err
			}
		}
	}
	return winner, err
}

// dialErrorWeight ranks the errors for a host's addresses. A shortage comes first,
// since the address that it kept from being tried may work. The lack of a local
// address comes last, since that is also how a machine without IPv6 fails.
func dialErrorWeight(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errNoLocalAddress):
		return 1
	case shortageIn(err) == nil:
		return 2
	}
	return 3
}

// closeOnCancel makes the end of ctx close conn, which interrupts its reads and writes.
// keepOpen undoes that, and reports whether conn is still open.
func closeOnCancel(ctx context.Context, conn net.Conn) (keepOpen func() bool) {
	if ctx.Done() == nil {
		return func() bool { return true }
	}
	return context.AfterFunc(ctx, func() { closeTransport(conn) })
}

// closeTransport closes conn without sending TLS's close_notify alert, which can block.
func closeTransport(conn net.Conn) { transportOf(conn).Close() }

// transportOf returns the connection under any layers of TLS.
func transportOf(conn net.Conn) net.Conn {
	for {
		secure, ok := conn.(*tls.Conn)
		if !ok {
			return conn
		}
		conn = secure.NetConn()
	}
}

// disableIdleTimeout stops the client's Timeout from applying to a connection
// that dial made.
func disableIdleTimeout(conn net.Conn) {
	if q, ok := transportOf(conn).(*idleTimeoutConn); ok {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.timeout = 0
		// These fail only on a closed connection, as its next use will.
		_ = q.Conn.SetReadDeadline(q.readDeadline)
		_ = q.Conn.SetWriteDeadline(q.writeDeadline)
	}
}

// An idleTimeoutConn fails a read or write that makes no progress for a time.
// Deadlines that are set on it hold as well.
type idleTimeoutConn struct {
	net.Conn

	mu                          sync.Mutex
	timeout                     time.Duration
	readDeadline, writeDeadline time.Time
}

func (q *idleTimeoutConn) Read(p []byte) (int, error) {
	q.arm(&q.readDeadline, net.Conn.SetReadDeadline)
	return q.Conn.Read(p)
}

func (q *idleTimeoutConn) Write(p []byte) (int, error) {
	q.arm(&q.writeDeadline, net.Conn.SetWriteDeadline)
	return q.Conn.Write(p)
}

func (q *idleTimeoutConn) arm(by *time.Time, set func(net.Conn, time.Time) error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.timeout <= 0 {
		return
	}
	deadline := time.Now().Add(q.timeout)
	if !by.IsZero() && by.Before(deadline) {
		deadline = *by
	}
	_ = set(q.Conn, deadline) // It fails only on a closed connection, as the read or write will.
}

func (q *idleTimeoutConn) SetDeadline(t time.Time) error {
	if err := q.SetReadDeadline(t); err != nil {
		return err
	}
	return q.SetWriteDeadline(t)
}

func (q *idleTimeoutConn) SetReadDeadline(t time.Time) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.readDeadline = t
	return q.Conn.SetReadDeadline(t)
}

func (q *idleTimeoutConn) SetWriteDeadline(t time.Time) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.writeDeadline = t
	return q.Conn.SetWriteDeadline(t)
}

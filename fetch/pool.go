package fetch

import (
	"net"
	"slices"
	"sync"
	"time"
)

const (
	maxIdleConns = 512 // for each version of HTTP
	maxIdleTime  = 30 * time.Second

	// Each version of HTTP may keep one idle connection for this many file descriptors.
	descriptorsPerIdleConn = 8
	ampleDescriptors       = maxIdleConns * descriptorsPerIdleConn
)

// A connPool keeps HTTP connections and sessions between requests. An idle HTTP/1
// connection has no goroutine and no timer of its own.
type connPool struct {
	mu        sync.Mutex
	idle      map[route][]idleConn // oldest first
	idleCount int
	maxIdle   int // zero until capacity is called
	shared    map[route]*sharedConn
	sweeper   *time.Timer // nil when not running
}

type idleConn struct {
	net.Conn
	since time.Time
}

func (p *connPool) capacity() int {
	if p.maxIdle == 0 {
		p.maxIdle = max(descriptorLimit()/descriptorsPerIdleConn, 1)
	}
	return p.maxIdle
}

// takeFor is take for a request. It gives nothing to a repeat that needs a new
// connection. For Once, where a repeat is costly, it passes over connections
// that the server has closed.
func (p *connPool) takeFor(req Request, way route) (net.Conn, *sharedConn) {
	if req.plan.newConn {
		return nil, nil
	}
	for {
		conn, shared := p.take(way)
		if conn == nil || !req.Once {
			return conn, shared
		}
		socket := socketOf(conn)
		if s, ok := conn.(session); ok && !s.settled() || isQuiet(socket) {
			return conn, nil
		}
		socket.Close()
	}
}

// socketOf returns what the dialer gave for a pooled connection.
func socketOf(conn net.Conn) net.Conn {
	if s, ok := conn.(session); ok {
		conn = s.transport()
	}
	conn = transportOf(conn)
	if timed, ok := conn.(*idleTimeoutConn); ok {
		return timed.Conn
	}
	return conn
}

// staysQuiet is isQuiet for a connection that cannot be peeked at. It may consume a byte.
func staysQuiet(conn net.Conn) bool {
	if err := conn.SetReadDeadline(time.Now().Add(time.Millisecond)); err != nil {
		return true
	}
	_, err := conn.Read(make([]byte, 1))
	return isTimeout(err) && conn.SetReadDeadline(time.Time{}) == nil
}

// take returns an HTTP/1 connection, which is then the caller's, or an HTTP/2
// connection, which the caller must leave, or neither.
func (p *connPool) take(way route) (net.Conn, *sharedConn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle[way]) > 0 {
		return p.popIdle(way), nil
	}
	s := p.shared[way]
	if s == nil || s.client.Reserve() != nil {
		return nil, nil
	}
	s.users++
	return nil, s
}

// closeOne closes one of a route's idle HTTP/1 connections, if it has any.
func (p *connPool) closeOne(way route) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle[way]) > 0 {
		closeTransport(p.popIdle(way))
	}
}

// popIdle removes and returns a route's newest idle connection, which must exist.
func (p *connPool) popIdle(way route) net.Conn {
	conns := p.idle[way]
	last := len(conns) - 1
	conn := conns[last].Conn
	conns[last] = idleConn{}
	p.idle[way] = conns[:last]
	p.idleCount--
	return conn
}

// put keeps an HTTP/1 connection, and closes the oldest if the pool is full.
func (p *connPool) put(way route, conn net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle == nil {
		p.idle = map[route][]idleConn{}
	}
	now := time.Now()
	if p.idleCount >= p.capacity() {
		oldest := now
		for _, conns := range p.idle {
			if len(conns) > 0 && conns[0].since.Before(oldest) {
				oldest = conns[0].since
			}
		}
		p.closeIdle(oldest)
	}
	p.idle[way] = append(p.idle[way], idleConn{conn, now})
	p.idleCount++
	p.sweepLater()
}

// share makes an HTTP/2 connection the one that later requests take.
func (p *connPool) share(s *sharedConn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shared == nil {
		p.shared = map[route]*sharedConn{}
	}
	if previous := p.shared[s.way]; previous != nil {
		p.retire(previous)
	}
	if len(p.shared) >= p.capacity() {
		var oldest *sharedConn
		for _, other := range p.shared {
			if other.users == 0 && (oldest == nil || other.idleSince.Before(oldest.idleSince)) {
				oldest = other
			}
		}
		if oldest != nil {
			p.retire(oldest)
		}
	}
	p.shared[s.way] = s
	s.retired = false
	p.sweepLater()
}

func (p *connPool) leave(s *sharedConn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.users--
	s.idleSince = time.Now()
	if s.retired && s.users == 0 {
		s.close()
	}
}

func (p *connPool) retire(s *sharedConn) {
	delete(p.shared, s.way)
	s.retired = true
	if s.users == 0 {
		s.close()
	}
}

// closeIdle closes the HTTP/1 connections that have been idle since at, or longer.
func (p *connPool) closeIdle(at time.Time) {
	for way, conns := range p.idle {
		old := 0
		for ; old < len(conns) && !conns[old].since.After(at); old++ {
			closeTransport(conns[old].Conn)
		}
		p.idleCount -= old
		if old == len(conns) {
			delete(p.idle, way)
		} else if old > 0 {
			p.idle[way] = slices.Delete(conns, 0, old)
		}
	}
}

func (p *connPool) sweepLater() {
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(maxIdleTime/4, p.sweep)
	}
}

func (p *connPool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	cutoff := time.Now().Add(-maxIdleTime)
	p.closeIdle(cutoff)
	for _, s := range p.shared {
		if s.users == 0 && s.idleSince.Before(cutoff) {
			p.retire(s)
		}
	}
	p.stopSweeper()
	if len(p.idle)+len(p.shared) > 0 {
		p.sweepLater()
	}
}

func (p *connPool) stopSweeper() {
	if p.sweeper != nil {
		p.sweeper.Stop()
		p.sweeper = nil
	}
}

// closeUnused closes every connection that no request is using.
func (p *connPool) closeUnused() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closeIdle(time.Now())
	for _, s := range p.shared {
		if s.users == 0 {
			p.retire(s)
		}
	}
}

func (p *connPool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closeIdle(time.Now())
	for _, s := range p.shared {
		p.retire(s)
	}
	p.stopSweeper()
}

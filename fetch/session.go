package fetch

import (
	"context"
	"net"
	"time"

	"github.com/wend/wend/internal/wire"
)

// quitTimeout limits the sending of QUIT, which waits for no answer.
const quitTimeout = 100 * time.Millisecond

// A sessionLogin distinguishes the pooled sessions of one host and port.
type sessionLogin struct{ protocol, user, password string }

// A session is a connection that has logged in, and serves one request after
// another. Between requests it waits in the client's pool, for which it is a
// net.Conn whose Close sends QUIT.
type session interface {
	net.Conn
	transport() net.Conn
	// reusable reports whether the last request has left it in a known state.
	reusable() bool
	// settled reports whether the server has nothing more to say about the last request.
	settled() bool
	// resume makes it ready for the next request, if it can.
	resume() bool
}

// A sessionConn is the connection under a session.
type sessionConn struct {
	net.Conn
	quit func() error
}

func (s *sessionConn) transport() net.Conn { return s.Conn }

func (s *sessionConn) settled() bool { return true }

func (s *sessionConn) Close() error {
	if s.SetWriteDeadline(time.Now().Add(quitTimeout)) == nil {
		_ = s.quit() // The connection is closed whether or not QUIT arrives.
	}
	return s.Conn.Close()
}

// A sessionRequest is one request in a protocol that has sessions.
type sessionRequest[S session] struct {
	way   route
	login func(net.Conn) (S, error)
	send  func(S) (*Response, error)
	// endsSession reports whether a refusal makes the session useless.
	endsSession func(*wire.Refusal) bool
}

// run uses an idle session if there is one. The server may have closed that at
// any time, so a request that fails on it is repeated on a new session.
func (d sessionRequest[S]) run(ctx context.Context, c *Client, req Request) (*Response, error) {
	idle, _ := c.pool.takeFor(req, d.way)
	if idle != nil {
		s := idle.(S)
		keepOpen := closeOnCancel(ctx, s.transport())
		if s.resume() {
			resp, err := d.sendOn(c, s, keepOpen)
			if d.sessionSurvives(err) || ctx.Err() != nil || isTimeout(err) {
				return resp, err
			}
			return nil, req.plan.onNewConn()
		}
		keepOpen()
		s.transport().Close()
	}
	conn, err := c.dial(ctx, "tcp", d.way.hostname, d.way.port)
	if err != nil {
		return nil, err
	}
	keepOpen := closeOnCancel(ctx, conn)
	s, err := d.login(conn)
	if err != nil {
		keepOpen()
		conn.Close()
		return nil, err
	}
	return d.sendOn(c, s, keepOpen)
}

func (d sessionRequest[S]) sendOn(c *Client, s S, keepOpen func() bool) (*Response, error) {
	resp, err := d.send(s)
	return releaseWith(resp, err, func() {
		if keepOpen() && d.sessionSurvives(err) && s.reusable() {
			c.pool.put(d.way, s)
		} else {
			s.transport().Close()
		}
	})
}

// sessionSurvives reports whether a session goes on after a request's outcome.
func (d sessionRequest[S]) sessionSurvives(err error) bool {
	r := wire.Refused(err)
	return err == nil || r != nil && !d.endsSession(r)
}

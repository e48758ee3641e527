package fetch

import (
	"context"
	"net"
	"time"

	"github.com/wend/wend/internal/wire"
)

// farewellWait limits the sending of QUIT, which waits for no answer.
const farewellWait = 100 * time.Millisecond

// A sessionLogin tells apart the sessions that one port has.
type sessionLogin struct{ protocol, user, password string }

// A session is a connection that has logged in, and serves one request after
// another. Between requests it waits in the client's pool, for which it is a
// net.Conn whose Close says goodbye.
type session interface {
	net.Conn
	transport() net.Conn
	// reusable reports whether the last request has left it in a known state.
	reusable() bool
	// resume makes it ready for the next request, if it can.
	resume() bool
}

// A sessionConn is the connection under a session.
type sessionConn struct {
	net.Conn
	quit func() error
}

func (s *sessionConn) transport() net.Conn { return s.Conn }

func (s *sessionConn) Close() error {
	if s.SetWriteDeadline(time.Now().Add(farewellWait)) == nil {
		_ = s.quit() // a courtesy
	}
	return s.Conn.Close()
}

// A dialogue is one request in a protocol that has sessions.
type dialogue[S session] struct {
	way   route
	login func(net.Conn) (S, error)
	ask   func(S) (*Response, error)
	// ends reports whether a refusal makes the session useless.
	ends func(*wire.Refusal) bool
}

// run uses an idle session if there is one. The server may have ended that at
// any time, so its failure counts for nothing.
func (d dialogue[S]) run(ctx context.Context, c *Client) (*Response, error) {
	idle, _ := c.pool.take(d.way)
	if idle != nil {
		s := idle.(S)
		unbind := bind(ctx, s.transport())
		if s.resume() {
			resp, err := d.askIn(c, s, unbind)
			if d.survives(err) || ctx.Err() != nil || isTimeout(err) {
				return resp, err
			}
		} else {
			unbind()
			s.transport().Close()
		}
	}
	conn, err := c.dial(ctx, "tcp", d.way.hostname, d.way.port)
	if err != nil {
		return nil, err
	}
	unbind := bind(ctx, conn)
	s, err := d.login(conn)
	if err != nil {
		unbind()
		conn.Close()
		return nil, err
	}
	return d.askIn(c, s, unbind)
}

func (d dialogue[S]) askIn(c *Client, s S, unbind func() bool) (*Response, error) {
	resp, err := d.ask(s)
	return releaseWith(resp, err, func() {
		if unbind() && d.survives(err) && s.reusable() {
			c.pool.put(d.way, s)
		} else {
			s.transport().Close()
		}
	})
}

// survives reports whether a session goes on after a request's outcome.
func (d dialogue[S]) survives(err error) bool {
	r := wire.Refused(err)
	return err == nil || r != nil && !d.ends(r)
}

package fetch

import (
	"context"
	"net"

	"github.com/wend/wend/internal/wire"
	"github.com/wend/wend/internal/wire/finger"
	"github.com/wend/wend/internal/wire/whois"
	"github.com/wend/wend/scheme"
)

func (c *Client) sendFinger(ctx context.Context, _ Request, v scheme.Finger) (*Response, error) {
	return c.withConn(ctx, "tcp", v.Host, v.Port, func(conn net.Conn) (*Response, error) {
		answer, err := finger.Query(conn, v.User, v.Verbose)
		return refusalToResponse(func(*wire.Refusal) Status { return NotFound })(streamed("text/plain", answer), err)
	})
}

func (c *Client) sendWhois(ctx context.Context, _ Request, v scheme.Whois) (*Response, error) {
	return c.withConn(ctx, "tcp", v.Host, v.Port, func(conn net.Conn) (*Response, error) {
		answer, err := whois.Query(conn, v.Query)
		return streamed("text/plain", answer), err
	})
}

package fetch

import (
	"context"
	"net"

	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// sendTerminal sends nothing, so that no link can log in anywhere.
func (c *Client) sendTerminal(ctx context.Context, _ Request, v scheme.Terminal) (*Response, error) {
	return c.withConn(ctx, "tcp", v.Host, v.Port, func(net.Conn) (*Response, error) { return portOpenResponse(), nil })
}

func portOpenResponse() *Response { return &Response{Status: OK, Message: "the port answers"} }

// Connect opens a connection to the service that a telnet, rlogin or tn3270 URL
// names, for the caller to hold a session on: [Client.Send] only confirms that
// the port answers. Timeout and ctx limit only the connecting, and a URL that
// has a proxy is [ErrUnsupported]. An error is an [*Error].
func (c *Client) Connect(ctx context.Context, u weburl.URL) (net.Conn, error) {
	v, err := scheme.ReadTerminal(u)
	if err != nil {
		return nil, &Error{u, failure(ErrInvalidURL, "%w", err)}
	}
	if via, err := c.proxyFor(u); err != nil {
		return nil, newError(ctx, u, err)
	} else if !via.IsZero() {
		return nil, &Error{u, failure(ErrUnsupported, "a session cannot pass through a gateway")}
	}
	conn, err := c.dial(ctx, "tcp", v.Host, v.Port)
	if err != nil {
		return nil, newError(ctx, u, err)
	}
	return conn.(*idleTimeoutConn).Conn, nil
}

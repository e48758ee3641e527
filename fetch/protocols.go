package fetch

import (
	"context"
	"io"
	"net"
	"strings"

	"github.com/wend/wend/internal/wire"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// protocolAdapter returns the adapter for a scheme that has a wire protocol
// other than HTTP, or nil.
func protocolAdapter(name string) adapter {
	switch name {
	case "ftp", "ftps":
		return withView(scheme.ReadFTP, (*Client).sendFTP)
	case "gopher", "gophers":
		return withView(scheme.ReadGopher, (*Client).sendGopher)
	case "gemini":
		return withView(scheme.ReadGemini, (*Client).sendGemini)
	case "news", "nntp":
		return withView(scheme.ReadNews, (*Client).sendNews)
	case "finger":
		return withView(scheme.ReadFinger, (*Client).sendFinger)
	case "whois":
		return withView(scheme.ReadWhois, (*Client).sendWhois)
	case "wais":
		return withView(scheme.ReadWAIS, (*Client).sendWAIS)
	case "prospero":
		return withView(scheme.ReadProspero, (*Client).sendProspero)
	case "z39.50r", "z39.50s":
		return withView(scheme.ReadZ3950, (*Client).sendZ3950)
	case "telnet", "rlogin", "tn3270":
		return withView(scheme.ReadTerminal, (*Client).sendTerminal)
	}
	return nil
}

// withView makes an adapter of a function that takes the URL's typed view. The
// function may answer a Head request in full, if it has no cheaper way.
func withView[V scheme.View](read func(weburl.URL) (V, error), send func(*Client, context.Context, Request, V) (*Response, error)) adapter {
	return func(c *Client, ctx context.Context, req Request) (*Response, error) {
		view, err := read(req.URL)
		if err != nil {
			return nil, failure(ErrInvalidURL, "%w", err)
		}
		resp, err := send(c, ctx, req, view)
		switch {
		case isA[wire.Unsendable](err):
			return nil, failure(ErrInvalidURL, "%w", err)
		case err == nil && req.Head && resp.Body != nil:
			resp.Body.Close()
			resp.Body = nil
		}
		return resp, err
	}
}

// withConn connects for one request. The connection lasts until the body that
// send returns is closed.
func (c *Client) withConn(ctx context.Context, network, host string, port int, send func(net.Conn) (*Response, error)) (*Response, error) {
	conn, err := c.dial(ctx, network, host, port)
	if err != nil {
		return nil, err
	}
	keepOpen := closeOnCancel(ctx, conn)
	resp, err := send(conn)
	return releaseWith(resp, err, func() {
		keepOpen()
		conn.Close()
	})
}

// releaseWith calls release after resp's body is closed, or now if there is none.
func releaseWith(resp *Response, err error, release func()) (*Response, error) {
	if err != nil || resp.Body == nil {
		release()
		return resp, err
	}
	body := resp.Body
	resp.Body = readCloser{body, closerFunc(func() {
		body.Close()
		release()
	})}
	return resp, nil
}

type closerFunc func()

func (f closerFunc) Close() error {
	f()
	return nil
}

// streamed answers with content of unknown size.
func streamed(mediaType string, content io.Reader) *Response {
	return &Response{Status: OK, MediaType: mediaType, Size: -1, Body: io.NopCloser(content)}
}

// refusalToResponse returns a function that turns a server's refusal into a response.
func refusalToResponse(status func(*wire.Refusal) Status) func(*Response, error) (*Response, error) {
	return func(resp *Response, err error) (*Response, error) {
		if r := wire.Refused(err); r != nil {
			return &Response{Status: status(r), Code: r.Code, Message: r.Text}, nil
		}
		return resp, err
	}
}

// textContains reports whether a refusal's text holds any of the lower-case phrases.
// Several protocols have one code for quite different failures.
func textContains(r *wire.Refusal, phrases ...string) bool {
	text := strings.ToLower(r.Text)
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// redirectTo answers with a redirect, in a protocol that has no status for one.
func redirectTo(view scheme.View, why string) (*Response, error) {
	u, err := view.URL()
	if err != nil {
		return nil, failure(ErrProtocol, "redirect to an invalid URL")
	}
	return &Response{Status: Redirect, Message: why, Location: u}, nil
}

package fetch

import (
	"context"
	"errors"

	"github.com/wend/wend/weburl"
)

// A repeatPlan says how a request differs from its first attempt. Each repeat
// sets a field or counts one up, so their number is bounded.
type repeatPlan struct {
	newConn     bool // a kept connection has failed
	whole       bool // the answer to its Offset was of no use
	explicitTLS bool // an FTP server wants AUTH TLS

	http2Err error // why HTTP/2 failed, if it did

	challenges int            // the 401 responses so far
	digest     *digestSession // from the last of them; nil for Basic
}

// A repeatError is how an adapter asks for another attempt.
type repeatError struct {
	why  string
	plan repeatPlan
}

func (e *repeatError) Error() string { return e.why }

// onNewConn asks for a repeat after a failure on a kept connection.
func (p repeatPlan) onNewConn() error {
	p.newConn = true
	return &repeatError{"the server closed a kept connection", p}
}

// A repeatKey is the part of a request by which its repeat is recognized.
type repeatKey struct {
	url    weburl.URL
	method string
	offset int64
}

// sendAndRepeat repeats a request as its adapter asks, or with Once leaves that
// to the caller and keeps the plan until then.
func (c *Client) sendAndRepeat(ctx context.Context, req Request) (*Response, error) {
	key := repeatKey{req.URL, req.method(), req.Offset}
	req.plan = c.repeats.take(key)
	for {
		resp, err := c.send(ctx, req)
		repeat, ok := errors.AsType[*repeatError](err)
		if !ok {
			return resp, err
		}
		if req.Once {
			c.repeats.put(key, repeat.plan)
			return nil, &reason{ErrRepeat, repeat.why, nil}
		}
		req.plan = repeat.plan
	}
}

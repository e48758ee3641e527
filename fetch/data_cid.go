package fetch

import (
	"context"
	"errors"
	"strings"

	"github.com/wend/wend/fetch/internal/mimepart"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/scheme"
)

func (c *Client) sendData(_ context.Context, req Request) (*Response, error) {
	data, err := scheme.ReadData(req.URL)
	if err != nil {
		return nil, failure(ErrInvalidURL, "%w", err)
	}
	return inMemory(req, data.MediaType, strings.ToLower(data.Charset()), data.Bytes), nil
}

// sendMessagePart serves cid and mid.
func (c *Client) sendMessagePart(ctx context.Context, req Request) (*Response, error) {
	id, err := scheme.ReadMessagePart(req.URL)
	if err != nil {
		return nil, failure(ErrInvalidURL, "%w", err)
	}
	if c.Messages == nil {
		return nil, failure(ErrUnsupported, "%s: URLs need the message that they refer to", req.URL.Scheme())
	}
	messages, err := c.Messages()
	if err != nil {
		return nil, failure(ErrUnreachable, "%w", err)
	}
	part, err := mimepart.Find(contextReader{ctx, messages}, id.MessageID, id.ContentID)
	if err != nil || req.Head {
		messages.Close()
	}
	switch {
	case errors.Is(err, mimepart.ErrNoMessage), errors.Is(err, mimepart.ErrNoPart):
		return &Response{Status: NotFound, Message: err.Error()}, nil
	case err != nil:
		return nil, err
	}
	resp := &Response{Status: OK, Size: -1}
	resp.MediaType, resp.Charset = format.Split(part.ContentType)
	if !req.Head {
		resp.Body = readCloser{part.Body, messages}
	}
	return resp, nil
}

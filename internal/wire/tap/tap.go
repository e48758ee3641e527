// Package tap lets an archive reach HTTP below fetch.Response, which has lost the
// order of the header and the content coding. A context carries it to the client.
package tap

import (
	"context"
	"io"

	"github.com/wend/wend/internal/wire/http1"
)

// An Exchange is a request and the head of its response, less all that is secret.
type Exchange struct {
	Method, Target string
	Request        []http1.Field // only what the client itself chose to send
	RequestBody    string
	Head           http1.Head
	Response       []http1.Field // in the server's order and spelling
}

// A Tap has one of its functions set.
type Tap struct {
	// Record is given each final response. The client reads the body through what it
	// returns. The body has its content coding, but no chunks.
	Record func(x *Exchange, body io.ReadCloser) io.ReadCloser
	// Replay answers in place of the network.
	Replay func() (http1.Head, io.ReadCloser)
}

type key struct{}

// With returns a context whose requests are tapped.
func With(ctx context.Context, t Tap) context.Context { return context.WithValue(ctx, key{}, t) }

// From returns a context's tap, or the zero one.
func From(ctx context.Context) Tap {
	t, _ := ctx.Value(key{}).(Tap)
	return t
}

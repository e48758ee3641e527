package visit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/rendering"
	"github.com/wend/wend/weburl"
)

// Hooks are where a program takes part in visits. The first five mean what the
// fields of crawl.Config do. All but Fail may be nil.
type Hooks struct {
	Fetcher interface {
		Send(context.Context, fetch.Request) (*fetch.Response, error)
	}
	Renderer rendering.Renderer
	Download func(u weburl.URL, mediaType string) bool
	OnBody   func(*fetch.Response) error
	Refresh  bool
	Archive  *archive.Writer
	// KnownPages are by host.
	KnownPages map[string][]KnownPage
	// Fail is given a hook's error or panic. It ends the context of every visit.
	Fail func(error)
}

// PanicError makes an error of a recovered panic, with the stack that raised it.
func PanicError(value any) error {
	if err, ok := value.(error); ok {
		return fmt.Errorf("panic: %w\n\n%s", err, debug.Stack())
	}
	return fmt.Errorf("panic: %v\n\n%s", value, debug.Stack())
}

// answer makes a request, through the program's Fetcher if it has one.
func (p *Pool) answer(ctx context.Context, client *fetch.Client, req fetch.Request) (*fetch.Response, error) {
	if p.hooks.Fetcher == nil || graph.IsLocal(req.URL) {
		return client.Send(ctx, req)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	given, err := p.hooks.Fetcher.Send(ctx, req)
	switch {
	case err != nil:
		return nil, err
	case given == nil || given.Status == 0 || given.Status == fetch.Redirect && given.Location.IsZero():
		err = errors.New("the Fetcher gave a response without a Status, or a redirect without a Location")
		p.hooks.Fail(fmt.Errorf("%s: %w", req.URL.Redacted(), err))
		return nil, err
	}
	resp := *given // which may be shared
	resp.URL = cmp.Or(resp.URL, req.URL)
	if resp.Body == nil {
		resp.Body = http.NoBody
	}
	return &resp, nil
}

// mayWant reports whether the program is likely to want a URL's body. It is also
// asked with the type that the name suggests, so that a program which goes by
// types pays for no HEAD request.
func (p *Pool) mayWant(u weburl.URL) bool {
	if p.hooks.Download == nil {
		return false
	}
	suggested := format.ByName(u.Path())
	return p.hooks.Download(u, "") || suggested != "" && p.hooks.Download(u, suggested)
}

func (p *Pool) wants(u weburl.URL, mediaType string) bool {
	return p.hooks.Download != nil && p.hooks.Download(u, cmp.Or(mediaType, format.Binary))
}

// A download is a body on its way to OnBody. It keeps count of what has passed.
type download struct {
	from  io.Reader
	hash  *xxh3.Hasher
	size  int64
	ended bool  // all of it has passed
	err   error // why the transfer failed
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.from.Read(p)
	_, _ = d.hash.Write(p[:n]) // cannot fail
	d.size += int64(n)
	if err == io.EOF {
		d.ended = true
	} else if err != nil {
		d.err = err
	}
	return n, err
}

// stream gives OnBody a response whose body is the head, which has been read, and then
// the rest. A transfer that fails is the page's failure, whatever OnBody makes of it.
func (w *visitor) stream(resp *fetch.Response, head []byte, rest io.Reader) (*download, error) {
	d := &download{from: io.MultiReader(bytes.NewReader(head), rest), hash: xxh3.New()}
	if w.hooks.OnBody == nil {
		_, err := io.Copy(io.Discard, d)
		return d, err
	}
	lent := *resp
	lent.Body = io.NopCloser(d)
	err := w.hooks.OnBody(&lent)
	d.from = closedReader{} // the buffer will hold another page
	if err != nil && d.err == nil {
		w.hooks.Fail(fmt.Errorf("%s: %w", resp.URL.Redacted(), err))
	}
	return d, cmp.Or(d.err, err)
}

type closedReader struct{}

func (closedReader) Read([]byte) (int, error) {
	return 0, errors.New("the body was read after OnBody had returned")
}

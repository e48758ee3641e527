package archive

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/wire/http1"
	"github.com/wend/wend/internal/wire/tap"
)

const (
	// maxEndlessPage bounds a web page whose size is not announced, as no real one comes near it.
	maxEndlessPage = 256 << 20
	// progressStep is how many bytes count as progress.
	progressStep = 1 << 20
)

var errTooLarge = errors.New("too large for the archive")

// A Recording copies one response's body as it is read. It is for one goroutine.
type Recording struct {
	// OnProgress, if it is set, is called for each mebibyte that arrives.
	OnProgress func()

	writer   *Writer
	began    time.Time
	response *fetch.Response
	exchange *tap.Exchange // nil unless the response came by HTTP
	source   io.ReadCloser
	body     *spool
	limit    int64
	err      error // that ended the body, if only io.EOF
	spoolErr error
}

// Record makes a request by way of send, and records the response. The caller
// closes the Recording, unless there is an error.
func (w *Writer) Record(ctx context.Context, send func(context.Context) (*fetch.Response, error)) (*fetch.Response, *Recording, error) {
	r := &Recording{writer: w, began: time.Now(), limit: w.options.MaxDownload}
	if !w.options.Untapped {
		ctx = tap.With(ctx, tap.Tap{Record: func(x *tap.Exchange, body io.ReadCloser) io.ReadCloser {
			r.exchange, r.source = x, body
			return (*recordedBody)(r)
		}})
	}
	resp, err := send(ctx)
	if err != nil {
		return nil, nil, err
	}
	if r.source == nil {
		r.source, resp.Body = resp.Body, (*recordedBody)(r)
		if graph.IsWeb(resp.URL) {
			r.exchange = impliedExchange(resp)
		}
	}
	r.response, r.body = resp, newSpool(w.folder)
	if resp.Size < 0 && format.Is(resp.MediaType, format.WebPage) {
		r.limit = min(r.limit, maxEndlessPage)
	}
	if resp.Size > r.limit && !format.Is(resp.MediaType, format.WebPage) {
		r.err = errTooLarge
	}
	return resp, r, nil
}

// impliedExchange describes a web response that a program's Fetcher gave.
func impliedExchange(resp *fetch.Response) *tap.Exchange {
	codes := map[fetch.Status]int{fetch.OK: 200, fetch.Redirect: 302, fetch.NotModified: 304, fetch.Denied: 403, fetch.NotFound: 404, fetch.Busy: 429, fetch.Failed: 500}
	x := &tap.Exchange{Head: http1.Head{Code: cmp.Or(resp.Code, codes[resp.Status], http.StatusBadRequest)}}
	header := http.Header{"Content-Type": {format.Join(resp.MediaType, resp.Charset)}}
	maps.Copy(header, resp.Header)
	if resp.Status == fetch.Redirect {
		header.Set("Location", resp.Location.WithoutPassword().String())
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if value != "" && name != "Set-Cookie" && name != "Content-Encoding" {
				x.Response = append(x.Response, http1.Field{Name: name, Value: value})
			}
		}
	}
	return x
}

// recordedBody is the side of a Recording that the response is read through.
type recordedBody Recording

func (r *recordedBody) Read(p []byte) (n int, err error) {
	if r.err != nil {
		return 0, r.err
	}
	n, r.err = r.source.Read(p)
	before := r.body.size
	if before+int64(n) > r.limit {
		n, r.err = int(r.limit-before), errTooLarge
	}
	if _, err := r.body.Write(p[:n]); err != nil {
		r.err, r.spoolErr = err, err
	}
	if r.OnProgress != nil && r.body.size/progressStep > before/progressStep {
		r.OnProgress()
	}
	return n, r.err
}

func (r *recordedBody) Close() error { return r.source.Close() }

// Drain reads what is left of the body, until it is over limit bytes in all, and
// returns why the transfer failed. It must come before the response is closed.
func (r *Recording) Drain(limit int64) error {
	if _, err := io.CopyN(io.Discard, (*recordedBody)(r), min(limit, r.limit, math.MaxInt64-1)-r.body.size+1); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// HasResponse reports whether there is anything to keep. Only HTTP's refusals have bodies.
func (r *Recording) HasResponse() bool {
	return r.exchange != nil || r.response.Status == fetch.OK || r.response.Status == fetch.NotModified
}

// IsWhole reports whether the body has been read to its end.
func (r *Recording) IsWhole() bool { return errors.Is(r.err, io.EOF) }

// ExceededLimit returns the limit that the body was larger than, or 0.
func (r *Recording) ExceededLimit() int64 {
	if errors.Is(r.err, errTooLarge) {
		return r.limit
	}
	return 0
}

// Err returns why the body could not be kept on disk, which is no fault of the page's.
func (r *Recording) Err() error { return r.writer.explain(r.spoolErr) }

// Close lets go of the body.
func (r *Recording) Close() { r.body.recycle() }

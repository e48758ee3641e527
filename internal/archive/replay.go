package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/archive/warc"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/wire/http1"
	"github.com/wend/wend/internal/wire/tap"
	"github.com/wend/wend/weburl"
)

// Send answers as the server did when the archive was made. It takes no notice of
// validators and offsets. Where it has no answer, the error wraps a [*Failure].
func (a *Archive) Send(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
	resp, err := a.send(ctx, req, a.find(req), false)
	return resp, named(req.URL, err)
}

// Body returns the last body that a normalized URL has had, or a part of one, even if
// the URL has gone since.
func (a *Archive) Body(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
	resp, err := a.send(ctx, req, a.lastGood(req.URL.String()), true)
	return resp, named(req.URL, err)
}

func named(u weburl.URL, err error) error {
	if _, named := errors.AsType[*fetch.Error](err); err != nil && !named {
		return &fetch.Error{URL: u, Err: err}
	}
	return err
}

// Follow is like Send, but follows redirects. It gives only what has a body.
func (a *Archive) Follow(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
	for range guard.MaxRedirects + 1 {
		resp, err := a.Send(ctx, req)
		switch {
		case err != nil:
			return nil, err
		case resp.Status == fetch.OK && !a.find(req).hasBody:
			return nil, &fetch.Error{URL: req.URL, Err: notArchived("only confirmed, and not kept in the archive")}
		case resp.Status != fetch.Redirect:
			return resp, nil
		}
		resp.Body.Close()
		req.URL = resp.Location
	}
	return nil, &fetch.Error{URL: req.URL, Err: &Failure{Verdict: graph.LongChainVerdict()}}
}

// HoldsBody reports whether the answer for a URL is a response, and no mere outcome.
func (a *Archive) HoldsBody(u weburl.URL) bool { return a.find(fetch.Request{URL: u}).hasBody }

func (a *Archive) find(req fetch.Request) held {
	u := req.URL
	if graph.IsWeb(u) {
		u = u.WithoutCredentials()
	}
	if req.Method == http.MethodHead {
		req.Method = ""
	}
	return a.held[requestKey(graph.Identity(u).String(), req.Method, req.Body)]
}

// send answers from a record. Unless a part will do, one of a file without links is a failure.
func (a *Archive) send(ctx context.Context, req fetch.Request, h held, partWillDo bool) (*fetch.Response, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if h.worth == worthless {
		return nil, notArchived("not in the archive")
	}
	r, body, err := openRecord(h.place)
	if err != nil {
		return nil, err
	}
	if r.kind == warc.Metadata {
		body.Close()
		return replayOutcome(req.URL, warc.ParseFields(string(r.content)))
	}
	head := r.head
	if r.kind == warc.Revisit {
		body.Close()
		if r, body, err = openRecord(h.payload); err != nil {
			return nil, err
		}
		head = revisitedHead(head, r.head)
	}
	if isCut(r) {
		body.end = cmp.Or(failureIn(r.header), notArchived("cut short in the archive"))
		if mediaType := r.mediaType(); !partWillDo && (head == nil || head.Code/100 == 2) && (r.size == 0 || !format.Is(mediaType, format.Readable) || format.Is(mediaType, format.Download)) {
			body.Close()
			return nil, body.end
		}
	}
	if head == nil {
		resp := &fetch.Response{URL: req.URL, Status: fetch.OK, Code: int(number(r.header, fieldCode, 0)), Size: number(r.header, fieldSize, r.size), Body: body}
		resp.MediaType, resp.Charset = format.Split(r.header.Get(warc.ContentType))
		if r.header.Get(fieldUntyped) != "" || !r.source.isOwn && resp.MediaType == format.Binary {
			resp.MediaType = ""
		}
		return resp, nil
	}
	body.unframe(head, r)
	replay := tap.Tap{Replay: func() (http1.Head, io.ReadCloser) { return *head, body }}
	resp, err := a.client.Send(tap.With(ctx, replay), fetch.Request{URL: req.URL, Uncompressed: req.Uncompressed})
	if err != nil {
		body.Close()
	}
	return resp, err
}

// revisitedHead returns a revisit's own head, with the fields that describe the original's payload.
func revisitedHead(own, original *http1.Head) *http1.Head {
	if own == nil || original == nil {
		return cmp.Or(own, original)
	}
	for _, name := range []string{"Content-Encoding", "Transfer-Encoding", originalPrefix + "Transfer-Encoding"} {
		delete(own.Header, name)
		if values := original.Header[name]; values != nil {
			own.Header[name] = values
		}
	}
	own.Length = original.Length
	return own
}

func replayOutcome(u weburl.URL, fields warc.Fields) (*fetch.Response, error) {
	if failure := failureIn(fields); failure != nil {
		return nil, failure
	}
	code := int(number(fields, fieldCode, 0))
	resp := &fetch.Response{URL: u, Status: fetch.OK, Code: code, Size: number(fields, fieldSize, -1), MediaType: fields.Get(warc.ContentType), Body: http.NoBody}
	if to, err := weburl.Parse(fields.Get("Location")); err == nil {
		resp.Status, resp.Location, resp.Permanent = fetch.Redirect, to, fields.Get("Permanent") != ""
		resp.Message = strings.TrimPrefix(fields.Get("Wend-Reason"), strconv.Itoa(code)+" ")
	}
	return resp, nil
}

// A payload is the body of a replayed response.
type payload struct {
	cursor *cursor // nil once it is closed
	from   io.Reader
	end    *Failure // in the place of io.EOF, if it is cut short
}

func openRecord(p place) (*record, *payload, error) {
	c := cursorAt(p)
	r, err := c.next()
	if err != nil {
		c.close()
		return nil, nil, unreadable(err)
	}
	return r, &payload{cursor: c, from: c.payload}, nil
}

func unreadable(err error) *Failure {
	return &Failure{Verdict: store.Verdict{State: store.Unverified, Cause: store.NotArchived, Reason: "unreadable in the archive: " + err.Error()}}
}

func (p *payload) Read(b []byte) (int, error) {
	if p.cursor == nil {
		return 0, io.ErrClosedPipe
	}
	n, err := p.from.Read(b)
	switch {
	case err != nil && p.end != nil:
		err = p.end
	case err != nil && !errors.Is(err, io.EOF):
		err = unreadable(err)
	}
	return n, err
}

func (p *payload) Close() error {
	if p.cursor != nil {
		p.cursor.close()
		p.cursor = nil
	}
	return nil
}

var chunkStart = regexp.MustCompile(`^[0-9A-Fa-f]{1,16}[ \t]*(;[^\r\n]*)?\r\n`)

// unframe takes the chunks off a payload. Programs that record from a browser store it
// decoded, and leave the header as it was, so the bytes decide.
func (p *payload) unframe(head *http1.Head, r *record) {
	from := p.cursor.payload
	start, _ := from.Peek(256) // reading meets the error again
	chunked := httpguts.HeaderValuesContainsToken(head.Header["Transfer-Encoding"], "chunked")
	if chunked && chunkStart.Match(start) {
		from = bufio.NewReader(httputil.NewChunkedReader(from))
		start, _ = from.Peek(2)
	}
	p.from = from
	if original := head.Header[originalPrefix+"Transfer-Encoding"]; original != nil {
		head.Header["Transfer-Encoding"] = original
	}
	coding := head.Header.Get("Content-Encoding")
	if !r.source.isOwn && strings.Contains(strings.ToLower(coding), "gzip") && !strings.Contains(coding, ",") && !bytes.HasPrefix(start, []byte("\x1f\x8b")) {
		head.Header.Del("Content-Encoding")
	}
	switch {
	case head.Length < 0 || head.Length == r.size:
	case head.Length > r.size && coding == "" && head.Code/100 == 2 && head.Code != http.StatusNoContent:
		p.end = cmp.Or(p.end, notArchived("cut short in the archive"))
	default:
		head.Length = r.size
	}
}

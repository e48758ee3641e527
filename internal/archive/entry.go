package archive

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1" // the digest that WARC tools expect; nothing is trusted for it
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/archive/warc"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/wire/http1"
	"github.com/wend/wend/internal/wire/tap"
	"github.com/wend/wend/weburl"
)

const (
	requestType  = "application/http;msgtype=request"
	responseType = "application/http;msgtype=response"
)

// An Entry is what one response adds to the archive, ready to be appended.
type Entry struct {
	// capture lacks its File, and its Position is within the records. Its URL is
	// empty if the entry is always appended.
	capture store.Capture
	records *spool
	// isTrouble marks what must not take the place of an earlier capture.
	isTrouble bool

	// These make a revisit record in the place of the records.
	kind          string // of the main record
	notModified   bool
	request, head []byte // of HTTP
}

// Size implements store.Records.
func (e *Entry) Size() int64 { return e.records.size }

// A block is a head of HTTP, if any, and a payload.
type block struct {
	ctx     context.Context
	head    []byte
	payload *spool // may be nil
}

func (b block) size() int64 {
	if b.payload == nil {
		return int64(len(b.head))
	}
	return int64(len(b.head)) + b.payload.size
}

func (b block) WriteTo(w io.Writer) (int64, error) {
	_, err := w.Write(b.head)
	if err == nil && b.payload != nil {
		_, err = b.payload.WriteTo(interruptible{b.ctx, w})
	}
	return b.size(), err
}

// An interruptible lets the work on a large body end with the crawl.
type interruptible struct {
	ctx context.Context
	to  io.Writer
}

func (w interruptible) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.to.Write(p)
}

func digestOf(b io.WriterTo) (string, error) {
	sum := sha1.New()
	_, err := b.WriteTo(sum)
	return warc.Digest(sum), err
}

func digestOfText(text string) string {
	digest, _ := digestOf(bytes.NewBufferString(text)) // memory cannot fail
	return digest
}

// requestKey tells a script's requests for one URL apart.
func requestKey(url, method, body string) string {
	if method == "" || method == http.MethodGet {
		return url
	}
	return url + "#" + method + "-" + digestOfText(body)
}

// Entry compresses what has been recorded. Page is the result, or nil if the response
// is no page's own. An error that is not the context's is the disk's.
func (r *Recording) Entry(ctx context.Context, page *store.Page) (*Entry, error) {
	resp := r.response
	target := resp.URL.WithoutFragment().WithoutPassword()
	if graph.IsWeb(target) {
		target = target.WithoutCredentials()
	}
	e := &Entry{
		capture: store.Capture{URL: graph.Identity(target).String(), Target: target.String(), RecordID: warc.NewID(), Date: warc.FormatDate(r.began), Code: resp.Code},
		records: newSpool(r.writer.folder), kind: warc.Resource, notModified: resp.Status == fetch.NotModified,
		isTrouble: !r.IsWhole() || resp.Status == fetch.Busy || resp.Status == fetch.Failed,
	}
	if resp.Status == fetch.Redirect {
		e.capture.Location = resp.Location.WithoutPassword().String()
	}
	var more warc.Fields
	if page != nil {
		if u, err := weburl.Parse(page.URL); err == nil && u.WithoutFragment().String() != e.capture.URL {
			e.capture.URL = u.WithoutFragment().String()
			more.Add(fieldPage, e.capture.URL)
		}
	}
	if !r.IsWhole() {
		more.Add(warc.Truncated, r.whyTruncated())
		if page != nil {
			addVerdict(&more, page)
		}
	}
	if x := r.exchange; x != nil {
		e.kind, e.head, e.request = warc.Response, responseHead(x, r.body.size), requestBlock(x)
		e.capture.URL = requestKey(e.capture.URL, x.Method, x.RequestBody)
		if x.Head.Proto == "HTTP/2" {
			more.Add(warc.Protocol, "h2")
		}
		more.Add(warc.ContentType, responseType)
	} else {
		more.Add(fieldCode, strconv.Itoa(resp.Code))
		more.Add(fieldSize, strconv.FormatInt(resp.Size, 10))
		more.Add(warc.ContentType, cmp.Or(format.Join(resp.MediaType, resp.Charset), format.Binary))
		if resp.MediaType == "" {
			more.Add(fieldUntyped, "true")
		}
	}
	var err error
	e.capture.Digest, err = digestOf(block{ctx, nil, r.body})
	if err == nil && !e.notModified {
		more.Add(warc.PayloadDigest, e.capture.Digest)
		err = r.writer.compose(e, more, block{ctx, e.head, r.body})
	}
	if err != nil {
		e.records.recycle()
		return nil, cmp.Or(ctx.Err(), r.writer.explain(err))
	}
	return e, nil
}

func (r *Recording) whyTruncated() string {
	switch {
	case r.err == nil, errors.Is(r.err, errTooLarge):
		return "length"
	case errors.Is(r.err, fetch.ErrPartialListing):
		return "unspecified"
	}
	return "disconnect"
}

// compose writes an entry's records: its request if it has one, and its main record.
func (w *Writer) compose(e *Entry, more warc.Fields, main block) error {
	write := func(kind, id string, more warc.Fields, b block) error {
		digest, err := digestOf(b)
		if err != nil {
			return err
		}
		header := make(warc.Fields, 0, 5+len(more))
		header.Add(warc.Type, kind)
		header.Add(warc.RecordID, id)
		header.Add(warc.Date, e.capture.Date)
		header.Add(warc.TargetURI, e.capture.Target)
		header.Add(warc.BlockDigest, digest)
		return warc.Write(e.records, w.compress, append(header, more...), b, b.size())
	}
	if e.request != nil {
		more := warc.Fields{{Name: warc.ConcurrentTo, Value: e.capture.RecordID}, {Name: warc.ContentType, Value: requestType}}
		if err := write(warc.Request, warc.NewID(), more, block{head: e.request}); err != nil {
			return err
		}
	}
	e.capture.Position = e.records.size
	if err := write(e.kind, e.capture.RecordID, more, main); err != nil {
		return err
	}
	e.capture.Length = e.records.size - e.capture.Position
	e.records.shrink()
	return nil
}

func requestBlock(x *tap.Exchange) []byte {
	if x.Method == "" {
		return nil
	}
	return append(http1.AppendRequest(nil, x.Method, x.Target, x.Request), x.RequestBody...)
}

// responseHead spells a head in the syntax of HTTP/1, for a stored body of a size. The
// body has no chunks, since tools disagree on whether the payload's digest covers them.
func responseHead(x *tap.Exchange, size int64) []byte {
	proto := "HTTP/1.1"
	if x.Head.Proto == "HTTP/1.0" {
		proto = x.Head.Proto
	}
	fields := make(warc.Fields, 0, len(x.Response))
	for _, f := range x.Response {
		name := http.CanonicalHeaderKey(f.Name)
		if name == "Transfer-Encoding" || name == "Content-Length" && f.Value != strconv.FormatInt(size, 10) {
			f.Name = originalPrefix + f.Name
		}
		fields = append(fields, warc.Field(f))
	}
	head := fmt.Appendf(nil, "%s %03d %s\r\n", proto, x.Head.Code, cmp.Or(x.Head.Reason, http.StatusText(x.Head.Code)))
	return append(fields.AppendTo(head), "\r\n"...)
}

// revisit returns the entry that says that a response is as an earlier one was.
func (w *Writer) revisit(e *Entry, earlier store.Capture) (*Entry, error) {
	again := *e
	again.kind, again.records, again.capture.URL = warc.Revisit, newSpool(w.folder), ""
	more := warc.Fields{{Name: warc.Profile, Value: warc.SamePayload}}
	if e.notModified {
		more[0].Value = warc.NotModified
	}
	more.Add(warc.PayloadDigest, earlier.Digest)
	more.Add(warc.RefersTo, earlier.RecordID)
	more.Add(warc.RefersToURI, earlier.Target)
	more.Add(warc.RefersToDate, earlier.Date)
	if e.head != nil {
		more.Add(warc.ContentType, responseType)
	}
	return &again, w.compose(&again, more, block{head: e.head})
}

// metadata returns the entry of one of wend's own records. Under a key, it is
// appended only if it differs from the last.
func (w *Writer) metadata(holds, key, target, mediaType string, content []byte) (*Entry, error) {
	e := &Entry{
		capture: store.Capture{URL: key, Target: target, RecordID: warc.NewID(), Date: warc.FormatDate(time.Now()), Digest: digestOfText(string(content))},
		records: newSpool(w.folder), kind: warc.Metadata,
	}
	return e, w.compose(e, warc.Fields{{Name: fieldHolds, Value: holds}, {Name: warc.ContentType, Value: mediaType}}, block{head: content})
}

// outcome returns the entry of a page that gave no body to keep, so that a crawl
// of the archive can judge it as this one has.
func (w *Writer) outcome(p *store.Page) (*Entry, error) {
	var fields warc.Fields
	addVerdict(&fields, p)
	fields.Add(fieldCode, strconv.Itoa(p.Code))
	fields.Add(fieldSize, strconv.FormatInt(p.Size, 10))
	fields.Add(warc.ContentType, p.MediaType)
	fields.Add("Location", p.Redirect)
	if p.Traits&store.Permanent != 0 {
		fields.Add("Permanent", "true")
	}
	return w.metadata(holdsOutcome, p.URL, p.URL, warc.FieldsType, fields.AppendTo(nil))
}

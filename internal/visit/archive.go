package visit

import (
	"bytes"
	"context"
	"errors"
	"math"
	"time"
	"unicode/utf8"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/format/jsimport"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
)

// This file holds what a visit does for a crawl that is archived.

// answerAndRecord is answer, with a recording unless the crawl has no archive or the
// response no body. The caller closes that.
func (p *Pool) answerAndRecord(ctx context.Context, client *fetch.Client, req fetch.Request) (*fetch.Response, *archive.Recording, error) {
	if p.hooks.Archive == nil || req.Head || req.Method == "HEAD" {
		resp, err := p.answer(ctx, client, req)
		return resp, nil, err
	}
	return p.hooks.Archive.Record(ctx, func(ctx context.Context) (*fetch.Response, error) { return p.answer(ctx, client, req) })
}

// archives reports whether a visit's body is kept whatever it is.
func (w *visitor) archives(v *Visit) bool { return w.hooks.Archive != nil && v.How == policy.Follow }

// drain reads the rest of a page's response for the archive. It returns why a good one broke off.
func (w *visitor) drain(v *Visit, resp *fetch.Response, wanted bool) error {
	switch {
	case w.recording == nil || v.Next != Done:
		return nil
	case resp.Status != fetch.OK:
		_ = w.recording.Drain(mediumBody) // the verdict stands
		return nil
	case !wanted && v.Result.Page.Hash == 0: // it is only confirmed
		w.dropRecording()
		return nil
	}
	err := w.recording.Drain(math.MaxInt64)
	if err == nil || w.recording.ExceededLimit() > 0 || errors.Is(err, fetch.ErrPartialListing) {
		return nil
	}
	// The client's own reader names the failure.
	if _, named := resp.Body.Read(make([]byte, 1)); errors.As(named, new(*fetch.Error)) {
		err = named
	}
	v.Next, v.Result = Again, store.Result{}
	return err
}

func (w *visitor) dropRecording() {
	if w.recording != nil {
		w.recording.Close()
		w.recording = nil
	}
}

// archivePage gives the recording of a page's own request to its result, if it has one.
func (w *visitor) archivePage(v *Visit) error {
	result, r := &v.Result, w.recording
	if v.Job.waiting != nil {
		result = &v.Job.waiting.result
	}
	switch {
	case r != nil && r.Err() != nil:
		return r.Err()
	case v.Next != Done && v.Job.waiting == nil:
		return nil
	case r != nil && r.HasResponse():
		if limit := r.ExceededLimit(); limit > 0 {
			result.Page.Judge(policy.CutOff(store.OverMaxDownload, "larger than %s", byteCount(limit)))
		}
		entry, err := r.Entry(w.lease, &result.Page)
		if err != nil {
			return err
		}
		v.Job.records = entry
		if r.IsWhole() {
			return nil
		}
	}
	// A refresh must not be told that a body is unchanged which the archive lacks.
	result.Page.ETag, result.Page.LastModified = "", ""
	return nil
}

// archiveBeside keeps a response that is no page's own, if it ends within limit bytes.
func (p *Pool) archiveBeside(ctx context.Context, r *archive.Recording, limit int64) {
	if r == nil || r.Drain(limit) != nil && r.Err() == nil {
		return
	}
	err := r.Err()
	if err == nil && r.IsWhole() && r.HasResponse() {
		var entry *archive.Entry
		if entry, err = r.Entry(context.WithoutCancel(ctx), nil); err == nil {
			p.hooks.Archive.Add(entry)
		}
	}
	if err != nil {
		p.hooks.Fail(err)
	}
}

// addImports adds the modules that a script or a page imports to its links.
func addImports(doc *links.Document, content []byte, mediaType string) {
	line, column, at := 1, 1, 0
	for _, m := range jsimport.In(content, mediaType) {
		if len(doc.Links) >= links.MaxLinks {
			return
		}
		passed := content[at:m.Start]
		if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
			line, column, passed = line+bytes.Count(passed, []byte{'\n'}), 1, passed[last+1:]
		}
		column, at = column+utf8.RuneCount(passed), m.Start
		doc.Links = append(doc.Links, links.Link{Ref: m.Ref, Line: int32(line), Column: int32(column), Kind: links.Embed, Template: true})
	}
}

// A movableDeadline is a context that times out unless it is renewed, so that a large
// download may take as long as it keeps coming.
type movableDeadline struct {
	context.Context
	timer   *time.Timer
	timeout time.Duration
}

func withMovableDeadline(parent context.Context, timeout time.Duration) (*movableDeadline, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	d := &movableDeadline{ctx, time.AfterFunc(timeout, func() { cancel(context.DeadlineExceeded) }), timeout}
	return d, func() {
		d.timer.Stop()
		cancel(nil)
	}
}

func (d *movableDeadline) renew() { d.timer.Reset(d.timeout) }

func (d *movableDeadline) Err() error {
	err := d.Context.Err()
	if err != nil && errors.Is(context.Cause(d.Context), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}

package visit

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

const (
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 8 * time.Second
	// maxRepeats bounds the further tries that are no fault of the URL's.
	maxRepeats = 12
	// connectTime is how long a server has to show that it accepts connections.
	connectTime = 5 * time.Second
)

func backoff(tries int) time.Duration { return min(firstBackoff<<min(tries, 8), maxBackoff) }

// retry asks for another try, if the job has one left.
func (w *visitor) retry(v *Visit) bool {
	if v.Job.Tries >= *w.rules.Retries || v.RetryAfter > MaxWait {
		return false
	}
	if !v.Busy { // or the whole host rests instead
		v.Backoff = backoff(v.Job.Tries)
	}
	v.Job.Tries++
	return true
}

// repeat asks for another try that --retries does not count, if the request must
// be made again in its turn, or this machine lacked the means for it.
func (v *Visit) repeat(err error) bool {
	exhausted := errors.Is(err, fetch.ErrExhausted)
	if !exhausted && !errors.Is(err, fetch.ErrRepeat) || v.Job.Repeats >= maxRepeats {
		return false
	}
	if exhausted {
		v.Backoff = backoff(v.Job.Repeats)
	}
	v.Job.Repeats++
	return true
}

func (w *visitor) failed(ctx context.Context, v *Visit, err error) {
	switch {
	case v.repeat(err), isTransient(err) && w.retry(v):
	case v.Answered.IsZero() && isSilence(err) && v.IsOutage(ctx):
		v.Next = Outage
	case ctx.Err() != nil:
	case v.Purpose == ForRobots:
		if file := w.robotsFailure(ctx, v, err); ctx.Err() == nil {
			v.setRobots(file)
		}
	case w.salvage(v, err):
	case isNotArchived(err) && v.How == policy.Confirm:
		v.Settle(store.Verdict{State: store.Skipped, Cause: store.NotArchived, Reason: policy.ErrorReason(err)})
	default:
		page := v.conclude(errorVerdict(err))
		recorded, isRecorded := errors.AsType[*archive.Failure](err)
		if isRecorded {
			page.Code = recorded.Code
		}
		if page.State == store.Blocked || isRecorded && recorded.Unrequested {
			page.FetchedAt = time.Time{}
		}
	}
}

// salvage concludes a visit whose document broke off, with the links that had arrived.
func (w *visitor) salvage(v *Visit, err error) bool {
	// A link that is cut in two would be another link.
	content := w.body.bytes[:min(len(w.body.bytes), mediumBody)]
	content = content[:bytes.LastIndexAny(content, ">\n")+1]
	if w.reading == nil || len(content) == 0 || v.How != policy.Follow {
		return false
	}
	readAs := w.readsAs(v, w.reading.MediaType, content)
	if readAs == "" {
		return false
	}
	v.conclude(errorVerdict(err)).MediaType = readAs
	v.Result.KeepContent = false
	_ = w.space().document.Parse(content, w.baseOf(v, w.reading, format.Is(readAs, format.Built)), format.Join(readAs, w.reading.Charset)) // it is known to be incomplete
	w.record(v, w.reading, &policy.Source{URL: v.URL, Built: format.Is(readAs, format.Built)}, &w.space().document)
	v.Result.Page.Traits &^= store.HasAnchors
	v.keepIfPartial()
	return true
}

// IsSilent reports whether a server that answered before no longer does. It is
// asked for its robots.txt if u is that and mayRequest is set, which shows more
// than an open port does.
func (p *Pool) IsSilent(ctx context.Context, u weburl.URL, mayRequest bool) bool {
	ctx, cancel := context.WithTimeout(ctx, p.rules.Timeout)
	defer cancel()
	custom := p.hooks.Fetcher != nil
	if !graph.IsWeb(u) || u.Path() != robotsPath || !mayRequest && !custom {
		return !custom && isSilence(p.client.Probe(ctx, u))
	}
	resp, err := p.answer(ctx, p.client, fetch.Request{URL: u})
	if err != nil {
		return isSilence(err)
	}
	resp.Body.Close()
	return false
}

// wasConnected reports whether a request that got no answer had a connection.
func (w *visitor) wasConnected(ctx context.Context, u weburl.URL, err error) bool {
	if isDialFailure(err) || errors.Is(err, fetch.ErrTLS) || errors.Is(err, fetch.ErrForbiddenAddress) {
		return false
	}
	if !isSilence(err) {
		return true
	}
	// A deadline does not say how far the request had come.
	ctx, cancel := context.WithTimeout(ctx, min(connectTime, w.rules.Timeout))
	defer cancel()
	return w.hooks.Fetcher == nil && w.client.Probe(ctx, u) == nil
}

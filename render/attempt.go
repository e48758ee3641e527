package render

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/wend/wend/internal/rendering"
)

// maxRequests bounds the scripts, styles and data that one page may ask for.
const maxRequests = 2000

// blankPicture answers every request for an image. The crawl checks images as
// links, and a failure would make scripts swap them for others.
const blankPicture = `<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>`

// An attempt is one load of a page, or one move to it, with the requests that it makes.
type attempt struct {
	tab    *tab
	job    *rendering.Job
	ctx    context.Context
	abort  context.CancelCauseFunc
	work   sync.WaitGroup
	loaded chan struct{} // closed once the tab holds the page's document
	ended  chan struct{} // signals that a request has

	// The tab's lock guards these.
	served         bool // the document has been
	loading        map[network.RequestID]bool
	serving, begun int
	requests       int
	troubles       []rendering.Trouble
}

func (t *tab) begin(ctx context.Context, abort context.CancelCauseFunc, job *rendering.Job, inPlace bool) *attempt {
	a := &attempt{
		tab: t, job: job, ctx: ctx, abort: abort, served: inPlace,
		loaded: make(chan struct{}), ended: make(chan struct{}, 1), loading: map[network.RequestID]bool{},
	}
	if inPlace {
		close(a.loaded)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.attempt = a
	return a
}

// end waits for the requests of an attempt whose context has ended.
func (t *tab) end(a *attempt) []rendering.Trouble {
	t.mu.Lock()
	t.attempt = nil
	t.mu.Unlock()
	a.work.Wait()
	return a.troubles
}

func (a *attempt) isLoaded() bool {
	select {
	case <-a.loaded:
		return true
	default:
		return false
	}
}

// track follows scripts and styles by the page's own events, which come in order
// with its answers. It is called under the lock.
func (a *attempt) track(event any) {
	switch e := event.(type) {
	case *page.EventFrameNavigated:
		if e.Frame.ParentID == "" && a.served && !a.isLoaded() {
			clear(a.loading)
			close(a.loaded)
		}
	case *network.EventRequestWillBeSent:
		// A worker's script has no loader, and its end is not told here.
		if (e.Type == network.ResourceTypeScript || e.Type == network.ResourceTypeStylesheet) && e.LoaderID != "" {
			a.loading[e.RequestID] = true
			a.begun++
		}
	case *network.EventLoadingFinished:
		delete(a.loading, e.RequestID)
		a.signal()
	case *network.EventLoadingFailed:
		delete(a.loading, e.RequestID)
		a.signal()
	}
}

func (a *attempt) signal() {
	select {
	case a.ended <- struct{}{}:
	default:
	}
}

// awaitQuiet waits until no request is on its way, and returns how many have begun.
func (a *attempt) awaitQuiet() (begun int, err error) {
	for {
		a.tab.mu.Lock()
		quiet, begun := len(a.loading)+a.serving == 0, a.begun
		a.tab.mu.Unlock()
		if quiet {
			return begun, nil
		}
		select {
		case <-a.ended:
		case <-a.ctx.Done():
			return 0, a.ctx.Err()
		}
	}
}

func (a *attempt) begunSoFar() int {
	a.tab.mu.Lock()
	defer a.tab.mu.Unlock()
	return a.begun
}

// intercept decides who answers a request. It is called under the lock.
func (a *attempt) intercept(e *fetch.EventRequestPaused) {
	answer := func(r *rendering.Response) { a.work.Go(func() { a.tab.reply(e, r) }) }
	request, inTop := requestOf(e), e.FrameID == cdp.FrameID(a.tab.target.TargetID)
	switch {
	case request.Kind == rendering.Navigation && inTop && !a.served:
		a.served = true
		answer(&a.job.Document)
	case !a.served: // it is the page before that asks
		answer(nil)
	case request.Kind == rendering.Navigation && !inTop: // a frame is a link, and a page of its own
		answer(&rendering.Response{Code: http.StatusOK, Header: http.Header{"Content-Type": {"text/html"}}})
	case e.ResourceType == network.ResourceTypeImage:
		answer(&rendering.Response{Code: http.StatusOK, Header: http.Header{"Content-Type": {"image/svg+xml"}, "Access-Control-Allow-Origin": {"*"}}, Body: []byte(blankPicture)})
	case request.Method == http.MethodOptions && request.Header.Get("Access-Control-Request-Method") != "":
		answer(allowPreflight(request.Header))
	case request.Kind == rendering.Other && request.Method == http.MethodGet && !isEventStream(request):
		answer(nil) // fonts, media and hints hold no links
	case a.requests >= maxRequests:
		a.abort(fmt.Errorf("it makes more than %d requests", maxRequests))
	default:
		a.requests, a.serving, a.begun = a.requests+1, a.serving+1, a.begun+1
		a.work.Go(func() { a.serve(e, request) })
	}
}

func (a *attempt) serve(e *fetch.EventRequestPaused, request rendering.Request) {
	response, trouble := a.job.Load(a.ctx, request)
	if request.Kind == rendering.Navigation {
		response = &rendering.Response{Code: http.StatusNoContent} // so that the page stays
	}
	a.tab.reply(e, response)
	a.tab.mu.Lock()
	defer a.tab.mu.Unlock()
	if trouble != nil && a.ctx.Err() == nil {
		a.troubles = append(a.troubles, *trouble)
	}
	a.serving--
	a.signal()
}

func requestOf(e *fetch.EventRequestPaused) rendering.Request {
	r := rendering.Request{Kind: rendering.Other, Method: e.Request.Method, URL: e.Request.URL + e.Request.URLFragment, Header: http.Header{}}
	for name, value := range e.Request.Headers {
		r.Header.Set(name, fmt.Sprint(value))
	}
	for _, part := range e.Request.PostDataEntries {
		r.Body += string(part.Bytes)
	}
	name, _, _ := strings.Cut(e.Request.URL, "?")
	switch kind, extension := e.ResourceType, path.Ext(name); {
	case r.Header.Get("Sec-Purpose") != "" || r.Header.Get("Purpose") != "" || isEventStream(r):
	case kind == network.ResourceTypeDocument:
		r.Kind = rendering.Navigation
	case kind == network.ResourceTypeScript, kind == network.ResourceTypeOther && (extension == ".js" || extension == ".mjs"): // a worker's
		r.Kind = rendering.Script
	case kind == network.ResourceTypeStylesheet:
		r.Kind = rendering.Style
	case kind == network.ResourceTypeXHR, kind == network.ResourceTypeFetch:
		r.Kind = rendering.Data
	}
	return r
}

// isEventStream reports whether a request is one that stays open. The browser calls it an XHR.
func isEventStream(r rendering.Request) bool { return r.Header.Get("Accept") == "text/event-stream" }

// allowPreflight lets the request itself come, which the crawl then judges.
func allowPreflight(asked http.Header) *rendering.Response {
	return &rendering.Response{Code: http.StatusNoContent, Header: http.Header{
		"Access-Control-Allow-Origin":      {asked.Get("Origin")},
		"Access-Control-Allow-Methods":     {asked.Get("Access-Control-Request-Method")},
		"Access-Control-Allow-Headers":     {asked.Get("Access-Control-Request-Headers")},
		"Access-Control-Allow-Credentials": {"true"},
	}}
}

// reply answers a request, or refuses it if the response is nil.
func (t *tab) reply(e *fetch.EventRequestPaused, r *rendering.Response) {
	if r != nil {
		params := fetch.FulfillRequestParams{
			RequestID: e.RequestID, ResponseCode: int64(r.Code), ResponsePhrase: "-", Body: r.Body,
		}
		for name, values := range r.Header {
			for _, value := range values {
				params.ResponseHeaders = append(params.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: value})
			}
		}
		if t.target.Call(t.ctx, fetch.FulfillRequest.Method, params, nil) == nil {
			return
		}
	}
	t.send(fetch.FailRequest.Method, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonAborted})
}

package visit

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/rendering"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// fewLinks is the most links with which a page that has scripts is taken to need them.
const fewLinks = 2

// Turns pace the requests that a visit makes besides its own.
type Turns interface {
	// Lend offers the visit's slot on its host to such requests.
	Lend() (takeBack func())
	// Take waits until a URL's host may be asked. End must then be called.
	Take(ctx context.Context, u weburl.URL, crawlDelay time.Duration) (end func(Answer), err error)
}

// mayRender reports whether a document is one that the crawl would show in a browser.
func (w *visitor) mayRender(v *Visit, readAs string) bool {
	if w.rules.Render == "" || !format.Is(readAs, format.WebPage) || v.How != policy.Follow && !w.rules.MustRender(v.Job.URL) {
		return false
	}
	f := w.rules.Local.Of(v.URL)
	return graph.IsWeb(v.URL) || graph.IsLocal(v.URL) && (f == nil || f.Built)
}

// render shows the body in the browser if it needs that, or else returns nil. The
// traits say what was found out.
func (w *visitor) render(v *Visit, resp *fetch.Response, readAs string) (page *shown, traits store.Traits, err error) {
	ctx, g := w.lease, w.newGateway(v)
	at := g.place.inBrowser(graph.WithRoute(w.baseOf(v, resp, true), graph.RouteOf(v.URL)))
	static, _ := links.Parse(w.body.bytes, at, format.Join(readAs, resp.Charset)) // reading HTML never fails
	set := scriptSet(w.body.bytes, static.Base)
	if set != 0 {
		traits = store.Scripted
	}
	isApp := set != 0 && (static.Shell || countAnchors(static) <= fewLinks)
	needed := isApp || w.rules.Render == settings.RenderAlways || w.rules.MustRender(v.Job.URL) || set != 0 && graph.RouteOf(v.URL) != ""
	addLinks, known := w.rules.ScriptsAddLinks(set)
	if !needed && (set == 0 || known && !addLinks) {
		return nil, traits, nil
	}
	w.body.detach()
	defer v.Turns.Lend()()
	if !needed && !known {
		if w.joinSample(ctx, set) {
			defer func() { w.leaveSample(v, set, page) }()
		} else if addLinks, _ := w.rules.ScriptsAddLinks(set); !addLinks {
			return nil, traits, ctx.Err()
		}
	}
	s := &session{gateway: g, static: static, set: set, isApp: isApp, document: forBrowser(resp, w.body.bytes)}
	s.document.Header.Set("Content-Type", format.Join(readAs, resp.Charset))
	page, err = s.show(ctx, at, s.document, true)
	if err == nil {
		page, err = s.judgeRoute(ctx, page)
	}
	if errors.Is(err, rendering.ErrUnavailable) {
		w.hooks.Fail(err)
	}
	if err != nil {
		return nil, traits, err
	}
	page.compare(static, isApp || graph.RouteOf(v.URL) != "")
	return page, traits | page.traits(), nil
}

func countAnchors(doc *links.Document) (n int) {
	for _, l := range doc.Links {
		if target, _ := splitFragment(l.Ref); l.Kind == links.Anchor && target != "" {
			n++
		}
	}
	return n
}

// A session is the rendering of one page, and of the routes that it is compared with.
type session struct {
	*gateway
	static   *links.Document // the page as it was served
	document rendering.Response
	set      uint64
	isApp    bool // the server gave next to nothing but scripts
}

// show renders a document at a URL of the browser's.
func (s *session) show(ctx context.Context, at weburl.URL, document rendering.Response, mayMove bool) (*shown, error) {
	job := &rendering.Job{URL: at.String(), Document: document, Load: s.load, Timeout: s.rules.Timeout, Waited: s.waiting.total}
	if mayMove && (s.isApp || graph.RouteOf(at) != "") {
		job.App = xxh3.HashSeed(document.Body, s.set)
	}
	view, err := s.hooks.Renderer.Render(ctx, job)
	if err != nil {
		return nil, err
	}
	page := &shown{View: view, asked: at, at: at, place: s.place}
	if u, err := weburl.Parse(view.URL); err == nil {
		page.at = u
	}
	page.live, _ = links.Parse([]byte(view.HTML), page.at, format.HTML+"; charset=utf-8") // reading HTML never fails
	if view.Fault != "" {
		page.verdict = store.Verdict{State: store.Unverified, Cause: store.Unsettled, Reason: policy.ShortText(view.Fault)}
	}
	return page, nil
}

// withheldHeaders describe the transfer, or would have the browser leave the page,
// save it, or start another process for it.
var withheldHeaders = []string{
	"Content-Encoding", "Content-Length", "Transfer-Encoding", "Connection", "Content-Disposition", "Refresh", "Link", "Alt-Svc",
	"Cross-Origin-Opener-Policy", "Cross-Origin-Embedder-Policy", "Speculation-Rules", "Accept-Ch", "Critical-Ch", "Www-Authenticate",
}

// forBrowser returns a response as the browser is given it. It keeps the body.
func forBrowser(resp *fetch.Response, body []byte) rendering.Response {
	r := rendering.Response{Code: resp.Code, Header: resp.Header.Clone(), Body: body}
	if r.Header == nil {
		r.Header = http.Header{"Content-Type": {format.Join(resp.MediaType, resp.Charset)}}
	}
	for _, name := range withheldHeaders {
		r.Header.Del(name)
	}
	if r.Code == 0 {
		r.Code = map[fetch.Status]int{fetch.OK: http.StatusOK, fetch.Denied: http.StatusForbidden}[resp.Status]
	}
	if r.Code == 0 {
		r.Code = http.StatusNotFound
	}
	return r
}

// renderedResponse describes a page's live document, for OnBody.
func renderedResponse(resp *fetch.Response, v *Visit, page *shown) (*fetch.Response, []byte) {
	live := *resp
	live.URL, live.MediaType, live.Charset, live.Size = graph.WithRoute(resp.URL, graph.RouteOf(v.URL)), format.HTML, "utf-8", int64(len(page.HTML))
	if graph.IsLocal(v.URL) {
		live.URL = v.URL // not that of the application's file
	}
	return &live, []byte(page.HTML)
}

// detach gives the body a buffer of its own, so that it holds none of the budget while it waits.
func (b *body) detach() {
	if b.class != nil {
		own := bytes.Clone(b.bytes)
		b.giveBack()
		b.bytes, b.class = slices.Clip(own), nil
	}
}

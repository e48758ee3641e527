package visit

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// maxReturns is how often a URL may redirect to itself, as one does that sets a cookie.
const maxReturns = 3

func (w *visitor) fetchPage(ctx context.Context, v *Visit) error {
	if content, given := w.rules.Document(v.URL.WithoutFragment()); given {
		return w.read(ctx, v, &fetch.Response{URL: v.URL, Status: fetch.OK, Size: int64(len(content)), Body: io.NopCloser(bytes.NewReader(content))})
	}
	if resp := w.rules.Local.Answer(v.URL); resp != nil && v.Job.Role&store.Start == 0 {
		return w.judge(ctx, v, resp, false)
	}
	job := &v.Job
	req := fetch.Request{URL: v.URL, Head: !job.HeadTried && headMayDo(v.URL, job.Role)}
	if req.Head && !guard.IsTerminal(v.URL) && (w.archives(v) || w.mayWant(v.URL)) {
		req.Head = false
	}
	if job.Spelling != "" && !w.rules.IsArchived(v.URL) {
		req.URL, _ = weburl.Parse(job.Spelling) // Send reports a zero URL
	}
	if w.rules.Render != "" {
		if app, isRoute := w.rules.Local.AppFor(v.URL); isRoute {
			req.URL = app
		}
	}
	if !graph.IsLocal(v.URL) { // an unchanged file's links may lead to other files now
		req.ETag, req.LastModified = job.ETag, job.LastModified
	}
	mayGet := req.Head && !guard.IsTerminal(v.URL)
	if mayGet { // a server that ignores HEAD must not cost the whole timeout twice
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, w.rules.Timeout/3)
		defer cancel()
	}
	resp, err := w.send(ctx, v, req)
	if err == nil {
		defer resp.Body.Close()
	}
	if mayGet && !w.headSettles(v, resp, err) {
		job.HeadTried = true
		return nil
	}
	if err != nil {
		return err
	}
	if lines := resp.Header["Set-Cookie"]; lines != nil && w.rules.Prune && v.How == policy.Follow && !w.client.NoCookies {
		v.newCookie = w.sites.noteCookies(v.Host, lines)
	}
	wanted := w.archives(v)
	if err := w.judge(ctx, v, resp, req.Head); err != nil {
		return err
	}
	if err := w.drain(v, resp, wanted); err != nil {
		return err
	}
	v.keepIfPartial()
	w.planFollowUps(v, resp)
	return nil
}

func (w *visitor) judge(ctx context.Context, v *Visit, resp *fetch.Response, head bool) error {
	switch resp.Status {
	case fetch.OK, fetch.NeedsInput:
		if !head {
			w.reading = resp
			return w.read(ctx, v, resp)
		}
		v.confirm(resp)
	case fetch.NotModified:
		v.conclude(store.Verdict{State: store.OK}).Code = http.StatusOK
		v.Result.KeepContent = true
	case fetch.Redirect:
		w.redirected(v, resp)
	default:
		temporary := resp.Status == fetch.Busy || resp.Status == fetch.Failed
		if !temporary || !w.retry(v) {
			v.conclude(refusalVerdict(resp, w.rules.IsOwn(v.URL))).Code = resp.Code
		}
	}
	return nil
}

// headSettles reports whether a GET would say no more than a HEAD has. Many
// servers answer HEAD wrongly, so only good news is believed.
func (w *visitor) headSettles(v *Visit, resp *fetch.Response, err error) bool {
	if err != nil {
		return !errors.Is(err, fetch.ErrProtocol) && !isSilence(err) || isDialFailure(err)
	}
	return resp.Status == fetch.NotModified || resp.Status == fetch.OK && w.readsAs(v, resp.MediaType, nil) == "" && !w.wants(v.URL, resp.MediaType)
}

// headMayDo reports whether a URL is unlikely to hold links.
func headMayDo(u weburl.URL, role store.Role) bool {
	switch name := u.Scheme(); {
	case guard.IsTerminal(u):
		return true
	case role&(store.Start|store.Sitemap) != 0:
		return false
	case name == "ftp" || name == "ftps":
		return !strings.HasSuffix(u.Path(), "/") && path.Ext(u.Path()) != "" && links.Detect(u.Path(), nil) == ""
	}
	return graph.IsWeb(u) && format.Is(format.ByName(u.Path()), format.Download)
}

func (w *visitor) redirected(v *Visit, resp *fetch.Response) {
	job := &v.Job
	from := policy.Source{URL: v.URL, Built: true, Role: job.Role & (store.Sitemap | store.Requisite)}
	if from.Role&store.Sitemap == 0 && job.Role&(store.Start|store.Moved) != 0 {
		from.Role = store.Moved
	}
	location := resp.Location.WithoutFragment()
	target := w.rules.RouteTarget(&from, graph.WithRoute(location, graph.RouteOf(v.URL)))
	if target.URL == job.URL && job.Returns < maxReturns {
		spelled, _ := w.rules.Remapped(location.WithoutPassword())
		job.Returns++
		job.Spelling = spelled.String()
		return
	}
	target.Hops, target.Kinds = job.Hops+1, 1<<store.KindRedirect
	link := store.Link{Kind: store.KindRedirect, Fragment: resp.Location.Fragment()}
	target.Occurrences = append(store.AppendOccurrence([]byte{'['}, &link), ']')

	page := v.conclude(store.Verdict{State: store.Redirect, Reason: policy.ResponseReason(resp)})
	page.Code, page.Redirect = resp.Code, target.URL
	if resp.Permanent {
		page.Traits = store.Permanent
	}
	switch {
	case target.URL == job.URL:
		page.Judge(graph.LoopVerdict())
	case job.Hops >= guard.MaxRedirects:
		page.Judge(graph.LongChainVerdict())
		page.Redirect = ""
		return
	}
	v.Result.Targets, v.Result.Links = []store.Target{target}, 1
}

package crawl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/schedule/frontier"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

const (
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 8 * time.Second
	// maxReturns is how often a URL may redirect to itself, as one does that
	// sets a cookie.
	maxReturns = 3
	reasonLoop = "redirect loop"
)

// A visit is one request made for a job, and what came of it. Between its start
// and its end it belongs to one goroutine, which holds no lock.
type visit struct {
	ctx     context.Context // of the lease under which it began
	job     *frontier.Job
	host    *host
	url     weburl.URL // the job's
	how     treatment
	origin  *origin
	errand  errand     // what is requested in the page's place, if anything
	guess   weburl.URL // where seekSitemap looks
	witness weburl.URL // something that has answered, by which to tell an outage

	next     step
	result   store.Result  // if next is done
	backoff  time.Duration // if next is again
	seeds    []store.Target
	learned  *robotsFile
	answerer weburl.URL // what answered, if anything did
	took     time.Duration
	busy     bool // the host said so
	pause    time.Duration
}

// A step is what becomes of a job after a visit.
type step uint8

const (
	again step = iota
	done
	outage // its host or the network is down, and it stays pending
)

// A visitor makes one visit at a time, and keeps its buffers between them.
type visitor struct {
	*run
	body      body
	document  links.Document
	extractor extractor
}

// perform makes the visit's request. If the lease ends, the job is left as it was.
func (w *visitor) perform(v *visit) {
	ctx := v.ctx
	limited, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	defer w.tidy()
	var err error
	switch v.errand {
	case readRobots:
		err = w.readRobots(limited, v)
	case seekSitemap:
		w.seekSitemap(limited, v)
	default:
		err = w.fetchPage(limited, v)
	}
	if err != nil && ctx.Err() == nil {
		w.failed(ctx, v, err)
	}
}

// tidy lets go of the body, and of buffers that one large page has swollen.
func (w *visitor) tidy() {
	if cap(w.document.Links) > manyLinks || cap(w.document.Anchors) > manyLinks {
		w.document, w.extractor = links.Document{}, extractor{}
	}
	w.body.reset()
}

func (w *visitor) send(ctx context.Context, v *visit, req fetch.Request) (*fetch.Response, error) {
	began := time.Now()
	resp, err := w.client.Send(ctx, req)
	v.took = time.Since(began)
	// A page's request may spell its host in another way; an errand may have left it.
	if err == nil && (v.errand == noErrand || req.URL.Host() == v.url.Host()) {
		v.answerer = req.URL
		v.busy, v.pause = resp.Status == fetch.Busy, resp.RetryAfter
	}
	return resp, err
}

// retry schedules another try, if the job has one left.
func (w *visitor) retry(v *visit) bool {
	if v.job.Tries >= *w.Retries || v.pause > maxWait {
		return false
	}
	if !v.busy { // or the whole host rests instead
		v.backoff = min(firstBackoff<<min(v.job.Tries, 8), maxBackoff)
	}
	v.job.Tries++
	return true
}

func (w *visitor) failed(ctx context.Context, v *visit, err error) {
	switch {
	case isTransient(err) && w.retry(v):
	case v.answerer.IsZero() && isSilence(err) && w.isDown(ctx, v.witness):
		v.next = outage
	case ctx.Err() != nil:
	case v.errand == readRobots:
		v.learn(robotsFailure(v, err))
	default:
		v.conclude(errorVerdict(err))
		v.result.KeepContent = v.result.Page.State != store.Blocked
		if v.result.Page.State == store.Blocked {
			v.result.Page.FetchedAt = time.Time{}
		}
	}
}

// isDown reports whether something that answered before no longer does.
func (w *visitor) isDown(ctx context.Context, witness weburl.URL) bool {
	if witness.IsZero() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	if !isWeb(witness) || witness.Path() != robotsPath {
		return isSilence(w.client.Probe(ctx, witness))
	}
	// This is safe to ask for twice, and shows more than an open port does.
	resp, err := w.client.Do(ctx, witness)
	if err != nil {
		return isSilence(err)
	}
	resp.Body.Close()
	return false
}

func newResult(job *frontier.Job, v verdict) store.Result {
	return store.Result{Page: store.Page{
		ID: job.ID, URL: job.URL, Host: job.Host.Name, Depth: job.Depth, Size: -1, State: v.state, Reason: v.reason,
	}}
}

// conclude ends the job as fetched, and returns its page to be filled in.
func (v *visit) conclude(outcome verdict) *store.Page {
	v.next, v.result = done, newResult(v.job, outcome)
	v.result.Page.FetchedAt = time.Now()
	return &v.result.Page
}

func (w *visitor) fetchPage(ctx context.Context, v *visit) error {
	if content, given := w.documents[v.url]; given {
		return w.read(ctx, v, &fetch.Response{Size: int64(len(content)), Body: io.NopCloser(bytes.NewReader(content))})
	}
	if f := w.local.folderOf(v.url); f != nil && f.url == v.url && v.job.Role&store.Start != 0 {
		return w.readFolder(v, f)
	}
	job := v.job
	req := fetch.Request{URL: v.url, Head: !job.HeadTried && headMayDo(v.url, job.Role)}
	if job.Spelling != "" {
		req.URL, _ = weburl.Parse(job.Spelling) // Send reports a zero URL
	}
	if !isLocal(v.url) { // an unchanged file's links may lead to other files now
		req.ETag, req.LastModified = job.ETag, job.LastModified
	}
	resp, err := w.send(ctx, v, req)
	if err == nil {
		defer resp.Body.Close()
	}
	if req.Head && !guard.IsTerminal(v.url) && !headSettles(resp, err) {
		job.HeadTried = true
		return nil
	}
	if err != nil {
		return err
	}
	switch resp.Status {
	case fetch.OK, fetch.NeedsInput:
		if req.Head && !guard.IsTerminal(v.url) && w.readsAs(v, resp.MediaType, nil) != "" {
			job.HeadTried = true
			return nil
		}
		return w.read(ctx, v, resp)
	case fetch.NotModified:
		v.conclude(verdict{state: store.OK}).Code = http.StatusOK
		v.result.KeepContent = true
	case fetch.Redirect:
		w.redirected(v, resp)
	default:
		temporary := resp.Status == fetch.Busy || resp.Status == fetch.Failed
		if !temporary || !w.retry(v) {
			ownHost := isLocal(v.url) || w.scope.Load().ownHosts[v.url.Hostname()]
			v.conclude(refusalVerdict(resp, ownHost)).Code = resp.Code
			v.result.KeepContent = temporary
		}
	}
	return nil
}

// headSettles reports whether a GET would say no more than a HEAD has. Many
// servers answer HEAD wrongly, so only good news is believed.
func headSettles(resp *fetch.Response, err error) bool {
	if err != nil {
		return !errors.Is(err, fetch.ErrProtocol) && !errors.Is(err, fetch.ErrTruncated)
	}
	return resp.Status == fetch.OK || resp.Status == fetch.NotModified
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
	case !isWeb(u):
		return false
	}
	return format.Is(format.ByName(u.Path()), format.Download)
}

func (w *visitor) redirected(v *visit, resp *fetch.Response) {
	job, from := v.job, source{url: v.url, built: true, role: v.job.Role & store.Sitemap}
	if from.role == 0 && job.Role&(store.Start|store.Moved) != 0 {
		from.role = store.Moved
	}
	location := resp.Location.WithoutFragment()
	target := w.target(&from, location)
	if target.URL == job.URL && job.Returns < maxReturns {
		spelled, _ := w.remap(location.WithoutPassword())
		job.Returns, job.Spelling = job.Returns+1, spelled.String()
		return
	}
	target.Hops, target.Kinds = job.Hops+1, 1<<store.KindRedirect
	link := store.Link{Kind: store.KindRedirect, Fragment: resp.Location.Fragment()}
	target.Occurrences = append(store.AppendOccurrence([]byte{'['}, &link), ']')

	page := v.conclude(verdict{store.Redirect, responseReason(resp)})
	page.Code, page.Redirect = resp.Code, target.URL
	if resp.Permanent {
		page.Traits = store.Permanent
	}
	switch {
	case target.URL == job.URL:
		page.State, page.Reason = store.Broken, reasonLoop
	case job.Hops >= maxRedirects:
		page.State, page.Reason, page.Redirect = store.Broken, fmt.Sprintf("more than %d redirects", maxRedirects), ""
		return
	}
	v.result.Targets, v.result.Links = []store.Target{target}, 1
}

// Package visit turns one job into one result: it makes the request, reads the
// body, and judges the answer. It knows nothing of queues or of other visits,
// and takes no lock of the scheduler's.
package visit

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// MaxWait is the longest Retry-After or Crawl-delay that is waited for.
const MaxWait = time.Minute

// A Job is a queued URL, and how far its fetching has come.
type Job struct {
	store.Entry
	Tries      int // requests that failed
	Repeats    int // requests that were made again through no fault of the URL's
	Returns    int // redirects to itself
	HeadTried  bool
	waiting    *waiting
	records    *archive.Entry // of its page, until its follow-ups are done
	robotsHops []weburl.URL   // where robots.txt has redirected to so far
}

// A Purpose says what a visit requests.
type Purpose uint8

// The purposes. The job's own page waits for the other two.
const (
	ForPage Purpose = iota
	ForRobots
	ForSitemap // one whose place is guessed
)

// A Visit is one request for a job, and what came of it. While it is performed
// it belongs to one goroutine.
type Visit struct {
	Job     Job        // a copy, which the visit updates
	Host    string     // the job's queue
	URL     weburl.URL // the job's
	How     policy.Treatment
	Purpose Purpose
	// Instead is what is requested unless the purpose is ForPage.
	Instead weburl.URL
	// Paced means that the host's requests are spaced, so one visit makes only one.
	Paced bool
	// IsOutage reports whether a server that answered before is silent too.
	IsOutage func(context.Context) bool
	// RobotsTxt is the origin's, if it is obeyed.
	RobotsTxt *RobotsFile
	// Turns are given if the crawl renders.
	Turns Turns

	Outcome
}

// An Outcome is what came of a visit.
type Outcome struct {
	Next    Step
	Result  store.Result  // if Next is Done
	Backoff time.Duration // if Next is Again
	Seeds   []store.Target
	Lessons []store.Lesson
	Robots  *RobotsFile // if one was read, or given up
	Unasked bool        // the guessed sitemap is yet to be asked for

	Answered weburl.URL // what answered, if anything did
	Answer

	certificateEnd int64 // as in the page's facts
	newCookie      bool  // the answer set one that the host had not set before
}

// An Answer is how a host has taken a request.
type Answer struct {
	Took       time.Duration
	Busy       bool // the host said so
	RetryAfter time.Duration
}

// A Step is what becomes of a job after a visit.
type Step uint8

// The steps.
const (
	Again Step = iota
	Done
	Outage    // its host or the network is down, and it stays pending
	LoggedOut // the crawl has lost its login on the host, and it stays pending
)

// A Pool performs a crawl's visits, which share its client and a budget of
// memory. It is safe for concurrent use.
type Pool struct {
	rules      *policy.Rules
	client     *fetch.Client
	hooks      Hooks
	anonymous  *fetch.Client // like client, but without cookies
	bare       *fetch.Client // without any of the user's credentials
	sites      sites
	budget     *bodyBudget
	memo       *memo
	spare      sync.Pool // of *visitor
	workspaces sync.Pool

	// These serve rendering.
	samples     samples
	code        cache[loaded] // scripts and styles
	robotsFiles cache[*RobotsFile]
	looks       cache[look]
}

// NewPool returns a pool that judges by the rules, and owns the client.
func NewPool(rules *policy.Rules, client *fetch.Client, hooks Hooks) *Pool {
	anonymous := client.Clone()
	anonymous.Cookies, anonymous.NoCookies = nil, true
	bare := anonymous.Clone()
	bare.Header, bare.Login = nil, nil
	return &Pool{rules: rules, client: client, anonymous: anonymous, bare: bare, hooks: hooks, budget: newBodyBudget(), memo: newMemo()}
}

// Close ends the pool's connections.
func (p *Pool) Close() error {
	return errors.Join(p.client.Close(), p.anonymous.Close(), p.bare.Close())
}

// A visitor makes one visit at a time, and keeps its buffers between them.
type visitor struct {
	*Pool
	lease     context.Context // of the visit, without its request's timeout
	body      body
	reading   *fetch.Response    // whose body that is, if it is a page's own
	recording *archive.Recording // of the visit's own request
	deadline  *movableDeadline   // if the crawl is archived
	borrowed  *workspace
}

// A workspace holds the buffers for reading one document. A visit borrows one only
// once it has a body, so that few are needed, and they stay in the processor's cache.
type workspace struct {
	document  links.Document
	extractor extractor
	words     []uint32
}

// space returns the visit's workspace.
func (w *visitor) space() *workspace {
	if w.borrowed == nil {
		w.borrowed, _ = w.workspaces.Get().(*workspace)
	}
	if w.borrowed == nil {
		w.borrowed = new(workspace)
		w.borrowed.extractor.memo.memo, w.borrowed.document.NoRanges = w.memo, true
	}
	return w.borrowed
}

// Perform makes the visit's request, and fills in its outcome. If ctx ends or a
// hook fails, the job is left to be tried again.
func (p *Pool) Perform(ctx context.Context, v *Visit) {
	w, _ := p.spare.Get().(*visitor)
	if w == nil {
		w = &visitor{Pool: p}
	}
	w.lease = ctx
	defer w.release()
	defer func() {
		if value := recover(); value != nil {
			v.Outcome = Outcome{}
			p.hooks.Fail(PanicError(value))
		}
	}()
	isPage := v.Purpose == ForPage && v.Job.waiting == nil
	if err := w.request(ctx, v); err != nil && ctx.Err() == nil {
		w.failed(ctx, v, err)
	}
	if isPage && p.hooks.Archive != nil {
		if err := w.archivePage(v); err != nil {
			v.Outcome, v.Job.waiting = Outcome{}, nil
			if ctx.Err() == nil {
				p.hooks.Fail(err)
			}
		}
	}
	if v.Next == Done && v.Job.records != nil {
		v.Result.Records, v.Job.records = v.Job.records, nil
	}
}

func (w *visitor) request(ctx context.Context, v *Visit) error {
	if f := w.rules.Local.Of(v.URL); f != nil && f.URL == v.URL && v.Job.Role&store.Start != 0 {
		return w.readFolder(ctx, v, f) // a large one may take longer than the timeout
	}
	var cancel context.CancelFunc
	if w.hooks.Archive != nil {
		w.deadline, cancel = withMovableDeadline(ctx, w.rules.Timeout)
		ctx = w.deadline
	} else {
		ctx, cancel = context.WithTimeout(ctx, w.rules.Timeout)
	}
	defer cancel()
	switch v.Purpose {
	case ForRobots:
		return w.readRobots(ctx, v)
	case ForSitemap:
		w.seekSitemap(ctx, v)
		return nil
	}
	if v.Job.waiting != nil {
		w.followUp(ctx, v)
		return nil
	}
	return w.fetchPage(ctx, v)
}

// release lets go of the body, and of buffers that one large page has swollen.
func (w *visitor) release() {
	if s := w.borrowed; s != nil && max(cap(s.document.Links), cap(s.document.Anchors)) <= keptLinks && cap(s.document.Text) <= mediumBody {
		w.workspaces.Put(s)
	}
	w.body.reset()
	w.dropRecording()
	w.lease, w.reading, w.deadline, w.borrowed = nil, nil, nil, nil
	w.spare.Put(w)
}

func (w *visitor) send(ctx context.Context, v *Visit, req fetch.Request) (*fetch.Response, error) {
	return w.sendWith(ctx, w.client, v, req)
}

func (w *visitor) sendWith(ctx context.Context, client *fetch.Client, v *Visit, req fetch.Request) (*fetch.Response, error) {
	req.Once = v.Paced
	began := time.Now()
	var resp *fetch.Response
	var err error
	if v.Job.waiting != nil { // a follow-up is not kept
		resp, err = w.answer(ctx, client, req)
	} else {
		resp, w.recording, err = w.answerAndRecord(ctx, client, req)
	}
	if w.recording != nil {
		w.recording.OnProgress = w.deadline.renew
	}
	v.Took = time.Since(began)
	// A page's request may spell its host in another way; robots.txt may have left it.
	if err == nil && (v.Purpose == ForPage || req.URL.Host() == v.URL.Host()) {
		v.Answered = req.URL
		if resp.Certificate != nil {
			v.certificateEnd = resp.Certificate.NotAfter.Unix()
		}
		v.Busy, v.RetryAfter = resp.Status == fetch.Busy, resp.RetryAfter
	}
	return resp, err
}

// Settle ends the job with a verdict that needed no request. One that says
// nothing of the page's content keeps what is stored of it.
func (v *Visit) Settle(verdict store.Verdict) {
	v.Next = Done
	v.Result = store.Result{Page: store.Page{ID: v.Job.ID, URL: v.Job.URL, Host: v.Host, Depth: v.Job.Depth, Size: -1}}
	v.Result.Page.Judge(verdict)
	v.Result.KeepContent = keepsContent(verdict, v.Job.Role)
}

// conclude ends the job as fetched, and returns its page to be filled in.
func (v *Visit) conclude(verdict store.Verdict) *store.Page {
	v.Settle(verdict)
	v.Result.Page.FetchedAt = time.Now()
	if !v.Answered.IsZero() {
		v.Result.Page.ResponseTime, v.Result.Page.CertificateEnd = v.Took, v.certificateEnd
	}
	return &v.Result.Page
}

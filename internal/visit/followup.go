package visit

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// A followUp is a request that the crawl makes of its own accord, to learn what a
// page's answer means. It is a visit of the page's job, and so is paced like any.
type followUp struct {
	url       weburl.URL
	anonymous bool // it is sent without cookies
	// judge takes the reply, which is nil if there was none. It may change the
	// waiting result, or the job's next step.
	judge func(w *visitor, v *Visit, r *reply)
}

// A reply is the answer to a follow-up.
type reply struct {
	*fetch.Response
	doc *links.Document // nil unless it is a web page
}

// waiting holds a result back until its follow-ups are done. After a crash the
// page is still pending, so they are never left out.
type waiting struct {
	result    store.Result
	followUps []followUp
}

// planFollowUps is called once a page's own request has given a result.
func (w *visitor) planFollowUps(v *Visit, resp *fetch.Response) {
	if v.Next != Done || !graph.IsWeb(v.URL) || resp.Status == fetch.NotModified || graph.RouteOf(v.URL) != "" || w.rules.ReadsArchive() {
		return
	}
	var doc *links.Document
	if v.Result.Page.Fingerprint != 0 {
		doc = &w.space().document
	}
	planned := w.checkLogin(v, resp, doc)
	// A site that may be in trouble has nothing to teach.
	if doubts := w.checkWholeSite(v, resp); doubts != nil || v.Result.KeepContent {
		planned = append(planned, doubts...)
	} else if w.rules.Prune && v.How == policy.Follow && v.Next == Done {
		planned = slices.Concat(planned, w.renewSession(v, resp), w.checkSessionIDs(v, resp), w.checkMissingPages(v))
	}
	if len(planned) > 0 && v.Next == Done {
		v.Job.waiting = &waiting{v.Result, planned}
		v.Next, v.Result = Again, store.Result{}
	}
}

// mayFollowUp reports whether the rules let the crawl request a URL unasked.
func (w *visitor) mayFollowUp(v *Visit, u weburl.URL) bool {
	return w.rules.MayRequest(u) && (v.RobotsTxt == nil || v.RobotsTxt.Verdict(u).State == store.Pending)
}

func (w *visitor) followUp(ctx context.Context, v *Visit) {
	queue := v.Job.waiting
	next := queue.followUps[0]
	r, err := w.ask(ctx, v, next)
	if errors.Is(ctx.Err(), context.Canceled) || v.repeat(err) {
		return
	}
	v.Next, v.Result = Done, queue.result
	next.judge(w, v, r)
	v.Job.waiting = nil
	if v.Next == Done && len(queue.followUps) > 1 {
		v.Job.waiting = &waiting{v.Result, queue.followUps[1:]}
		v.Next = Again
	}
}

func (w *visitor) ask(ctx context.Context, v *Visit, f followUp) (*reply, error) {
	client, req := w.client, fetch.Request{URL: f.url}
	if f.anonymous {
		client, req.Header = w.anonymous, &http.Header{"Cookie": nil}
	}
	resp, err := w.sendWith(ctx, client, v, req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.Status != fetch.OK || !format.Is(resp.MediaType, format.WebPage) {
		return &reply{Response: resp}, nil
	}
	err = w.body.fill(ctx, w.budget, resp.Body, resp.Size, min(w.rules.MaxBody, mediumBody))
	if err != nil {
		return nil, err
	}
	_ = w.space().document.Parse(w.body.bytes, f.url, format.Join(resp.MediaType, resp.Charset)) // reading HTML never fails
	return &reply{resp, &w.space().document}, nil
}

// urls returns where a reply's links lead, or where it redirects.
func (r *reply) urls() (found []weburl.URL) {
	if r.Status == fetch.Redirect {
		return []weburl.URL{graph.Identity(r.Location)}
	}
	if r.doc == nil {
		return nil
	}
	for _, l := range r.doc.Links {
		if u, err := r.doc.Base.Resolve(l.Ref); err == nil {
			found = append(found, graph.Identity(u))
		}
	}
	return found
}

// learn applies a lesson at once, and has it stored.
func (w *visitor) learn(v *Visit, lesson store.Lesson) {
	w.rules.Learn(lesson)
	v.Lessons = append(v.Lessons, lesson)
}

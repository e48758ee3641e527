package render

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/wend/wend/internal/rendering"
)

// salvageTime is how long a page that has not settled has to give what it holds.
const salvageTime = 2 * time.Second

// A snapshot is what script/page.js reads of a page.
type snapshot struct {
	URL, HTML, Title string
	Anchors          []string
	Outline          string // where its links lead
	Text             int64  // a hash
	Held             []struct{ URL, Reason string }
	Destinations     []string // where it tried to send its reader
	IDParameter      bool
	HasRouter        bool // it listens for moves in its history
	Endless          bool // it went on loading as it was scrolled
	Done             bool // if not, it has more to do, and the rest is empty
}

// open brings a page into the tab, and waits until it has settled.
func (t *tab) open(parent context.Context, job *rendering.Job, inPlace bool) *rendering.View {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	defer context.AfterFunc(t.ctx, func() { cancel(context.Cause(t.ctx)) })()
	a := t.begin(ctx, cancel, job, inPlace)
	a.work.Go(func() { limitTime(ctx, cancel, job) })

	var err error
	if inPlace {
		t.moves++
		err = t.call(ctx, nil, "move", job.URL)
	} else {
		err = t.load(ctx, a)
	}
	t.app, t.last = job.App, snapshot{}
	if err == nil {
		err = t.settle(ctx, a)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	cancel(nil)
	troubles := t.end(a)
	switch {
	case err != nil && t.ctx.Err() == nil && a.isLoaded():
		last, stop := context.WithTimeout(parent, salvageTime)
		defer stop()
		_ = t.call(last, &t.last, "read", "") // a page that is stuck gives nothing
	case err == nil && t.last.Endless:
		err = errors.New("it never stops loading more as it is scrolled")
	}
	view := &rendering.View{
		URL: t.last.URL, HTML: t.last.HTML, Anchors: t.last.Anchors, Troubles: troubles,
		IDParameter: t.last.IDParameter, HasRouter: t.last.HasRouter, InPlace: inPlace,
	}
	for _, held := range t.last.Held {
		view.Troubles = append(view.Troubles, rendering.Trouble{Request: rendering.Request{Kind: rendering.Other, URL: held.URL}, Reason: held.Reason})
	}
	for _, url := range t.last.Destinations {
		view.Troubles = append(view.Troubles, rendering.Trouble{Request: rendering.Request{Kind: rendering.Navigation, URL: url}, Outcome: rendering.Redirected})
	}
	if err != nil {
		view.Fault = err.Error()
	}
	t.last.HTML = ""
	return view
}

// limitTime cancels a page that has had its time.
func limitTime(ctx context.Context, cancel context.CancelCauseFunc, job *rendering.Job) {
	began, waitedBefore := time.Now(), job.Waited()
	for left := job.Timeout; left > 0; left = job.Timeout - time.Since(began) + job.Waited() - waitedBefore {
		select {
		case <-time.After(max(left, 50*time.Millisecond)):
		case <-ctx.Done():
			return
		}
	}
	cancel(fmt.Errorf("it did not settle in the browser within %v (--timeout)", job.Timeout))
}

func (t *tab) load(ctx context.Context, a *attempt) (err error) {
	t.loads, t.moves = t.loads+1, 0
	from, _, _ := strings.Cut(t.last.URL, "#")
	if to, _, hasFragment := strings.Cut(a.job.URL, "#"); hasFragment && from == to {
		// Navigating there would only change the fragment.
		if err = t.call(ctx, nil, "rename", a.job.URL); err == nil {
			err = t.target.Call(ctx, page.Reload.Method, nil, nil)
		}
	} else {
		var result page.NavigateResult
		result, err = cdp.Call(ctx, t.target, page.Navigate, page.NavigateParams{URL: a.job.URL})
		if err == nil && result.ErrorText != "" {
			err = fmt.Errorf("the browser does not show it (%s)", result.ErrorText)
		}
	}
	if err != nil {
		return err
	}
	select {
	case <-a.loaded:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// settle lets the page's time pass whenever nothing is on its way to it, until it
// has nothing left to do. The page cannot see a module that it imports being
// loaded, so a snapshot counts only if no request began while it was taken.
func (t *tab) settle(ctx context.Context, a *attempt) error {
	for {
		begun, err := a.awaitQuiet()
		if err != nil {
			return err
		}
		var s snapshot
		if err := t.call(ctx, &s, "step", ""); err != nil {
			return err
		}
		if s.Done && a.begunSoFar() == begun {
			t.last = s
			return nil
		}
	}
}

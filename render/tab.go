package render

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A tab is closed after so many loads, and loaded again after so many moves, which
// keeps what applications leak from adding up.
const (
	maxLoads = 100
	maxMoves = 200
)

var (
	//go:embed script/clock.js
	clockScript string
	//go:embed script/activity.js
	activityScript string
	//go:embed script/exits.js
	exitsScript string
	//go:embed script/lazy.js
	lazyScript string
	//go:embed script/page.js
	pageScript string
)

var errCrashed = errors.New("it crashed the browser's tab")

// A tab shows one page at a time.
type tab struct {
	process *process
	ctx     context.Context // ends when it crashes, or is closed
	close   context.CancelFunc
	target  *chromedp.Target

	// These belong to the goroutine that has taken the tab.
	app          uint64
	last         snapshot
	loads, moves int

	mu      sync.Mutex
	attempt *attempt // nil between pages
}

func (p *process) newTab() (*tab, error) {
	t := &tab{process: p}
	opened, cancel := chromedp.NewContext(p.ctx, chromedp.WithRuntimeDisabled())
	var crash context.CancelCauseFunc
	t.ctx, crash = context.WithCancelCause(opened)
	t.close = func() { crash(nil); cancel() }
	defer time.AfterFunc(answerTime, cancel).Stop()
	err := chromedp.Listen(opened, func(event any) {
		if _, crashed := event.(*inspector.EventTargetCrashed); crashed {
			crash(errCrashed)
		}
		t.handle(event)
	})
	if err == nil {
		err = chromedp.Do(opened)
	}
	t.target = chromedp.FromContext(opened).Target
	script := strings.Join([]string{"(() => {'use strict';", clockScript, activityScript, exitsScript, lazyScript, pageScript, "})()"}, "\n")
	for _, step := range []struct {
		method string
		params any
	}{
		// The driver switches these on, and their events cost more than the pages do.
		{css.Disable.Method, nil}, {dom.Disable.Method, nil}, {log.Disable.Method, nil},
		{page.SetLifecycleEventsEnabled.Method, page.SetLifecycleEventsEnabledParams{}},
		{network.Enable.Method, map[string]int{"maxTotalBufferSize": 0, "maxResourceBufferSize": 0}},
		{page.AddScriptToEvaluateOnNewDocument.Method, page.AddScriptToEvaluateOnNewDocumentParams{Source: script}},
		{fetch.Enable.Method, nil},
	} {
		if err == nil {
			err = t.target.Call(opened, step.method, step.params, nil)
		}
	}
	if err != nil {
		t.close()
		return nil, err
	}
	t.hide()
	return t, nil
}

// hide keeps the tab from being drawn, which saves a fifth of the work. The page's
// script stands in for what a hidden page lacks. A browser that refuses is only slower.
func (t *tab) hide() {
	if window, err := cdp.Call(t.ctx, t.target, browser.GetWindowForTarget, browser.GetWindowForTargetParams{}); err == nil {
		t.send(browser.SetWindowBounds.Method, browser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: &browser.Bounds{WindowState: "minimized"}})
	}
}

func (t *tab) isWorn() bool { return t.loads >= maxLoads }

// handle is called for each event, in order, and must not wait.
func (t *tab) handle(event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e := event.(type) {
	case *page.EventJavascriptDialogOpening:
		go t.send(page.HandleJavaScriptDialog.Method, page.HandleJavaScriptDialogParams{Accept: e.Type == "beforeunload"})
	case *fetch.EventRequestPaused:
		if t.attempt == nil {
			go t.reply(e, nil)
		} else {
			t.attempt.intercept(e)
		}
	default:
		if t.attempt != nil {
			t.attempt.track(event)
		}
	}
}

// send gives a command whose failure means only that its page has gone.
func (t *tab) send(method string, params any) { _ = t.target.Call(t.ctx, method, params, nil) }

// call runs a method of the page's script, and stores what it returns in result.
func (t *tab) call(ctx context.Context, result any, method, argument string) error {
	quoted, _ := json.Marshal(argument) // a string cannot fail
	reply, err := cdp.Call(ctx, t.target, runtime.Evaluate, runtime.EvaluateParams{
		Expression: fmt.Sprintf("__wend.%s(%s)", method, quoted), AwaitPromise: new(true), ReturnByValue: new(true),
	})
	switch {
	case err != nil:
		return err
	case reply.ExceptionDetails != nil:
		return errors.New("its scripts keep it from being read")
	case result == nil:
		return nil
	}
	return json.Unmarshal(reply.Result.Value, result)
}

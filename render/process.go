package render

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"github.com/wend/wend/internal/rendering"
)

// answerTime is how long the browser has for a command that no page can hold up.
const answerTime = 30 * time.Second

var errSandbox = errors.New("its sandbox cannot run")

// sealed are the switches that close every way out but an intercepted request. No
// name or address resolves, and whatever is not intercepted is sent to a proxy that
// has no address. The shell and Chromium spell the switch for WebRTC differently.
var sealed = []string{
	"proxy-server=http://proxy.invalid:9", "proxy-bypass-list=<-loopback>", "host-resolver-rules=MAP * ~NOTFOUND",
	"force-webrtc-ip-handling-policy=disable_non_proxied_udp", "webrtc-ip-handling-policy=disable_non_proxied_udp",
	"disable-quic", "no-pings", "block-new-web-contents", "deny-permission-prompts",
	"disable-background-networking", "disable-component-update", "disable-sync", "disable-breakpad", "disable-crash-reporter",
}

// lean are the switches that save work, and keep tabs from being slowed. A script
// that was compiled in the background would run after its page seemed calm.
var lean = []string{
	"headless", "no-first-run", "no-default-browser-check", "disable-default-apps", "disable-extensions", "mute-audio",
	"disable-gpu", "disable-dev-shm-usage", "password-store=basic", "use-mock-keychain", "window-size=1280,800",
	"disable-background-timer-throttling", "disable-backgrounding-occluded-windows", "disable-renderer-backgrounding",
	"disable-hang-monitor", "disable-ipc-flooding-protection", "disable-smooth-scrolling", "force-prefers-reduced-motion",
	"disable-back-forward-cache", "js-flags=--max-old-space-size=512 --no-script-streaming",
	"disable-features=ScriptStreaming,RenderDocument,PaintHolding,MediaRouter,Translate,OptimizationHints,Prerender2,SpareRendererForSitePerProcess",
}

// A process is a running browser.
type process struct {
	ctx  context.Context // ends when it dies
	stop func()
}

func launch(path string, noSandbox bool) (*process, error) {
	fail := func(err error) (*process, error) {
		return nil, fmt.Errorf("%w: %s does not start: %w", rendering.ErrUnavailable, path, err)
	}
	folder, err := os.MkdirTemp("", "wend-")
	if err != nil {
		return fail(err)
	}
	guard, err := newGuard(folder)
	if err != nil {
		return fail(errors.Join(err, os.RemoveAll(folder)))
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.UserDataDir(filepath.Join(folder, "profile")), chromedp.ModifyCmdFunc(guard.confine),
	}
	for _, flags := range [][]string{sealed, lean} {
		for _, flag := range flags {
			if name, value, hasValue := strings.Cut(flag, "="); hasValue {
				options = append(options, chromedp.Flag(name, value))
			} else {
				options = append(options, chromedp.Flag(name, true))
			}
		}
	}
	if noSandbox {
		options = append(options, chromedp.NoSandbox)
	}
	silent := func(string, ...any) {}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator, chromedp.WithLogf(silent), chromedp.WithErrorf(silent), chromedp.WithRuntimeDisabled())
	p := &process{ctx: ctx, stop: func() { cancel(); stopAllocator(); guard.finish() }}
	defer time.AfterFunc(2*answerTime, stopAllocator).Stop()
	if err = chromedp.Do(ctx); err == nil {
		driven := chromedp.FromContext(ctx).Browser
		guard.watch(driven.Process())
		_, err = cdp.Call(ctx, driven, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "deny"})
	}
	if err == nil {
		return p, nil
	}
	p.stop()
	// The browser says so only in words.
	if words := strings.ToLower(err.Error()); strings.Contains(words, "sandbox") || strings.Contains(words, "namespace") {
		err = fmt.Errorf("%w: %w", errSandbox, err)
	}
	return fail(err)
}

// answers reports whether the browser is alive.
func (p *process) answers() bool {
	ctx, cancel := context.WithTimeout(p.ctx, answerTime)
	defer cancel()
	_, err := cdp.Call(ctx, chromedp.FromContext(p.ctx).Browser, browser.GetVersion, cdp.Empty{})
	return err == nil
}

package page

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/testkit/testenv"
)

// A tab is a map's page, open from disk in headless Chromium. Its test fails on
// any console message, exception, dialog or request from elsewhere.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string
}

type step = chromedp.Action[chromedp.Void]

var (
	desktop = chromedp.EmulateViewport(1280, 800)
	phone   = chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile, chromedp.EmulateTouch)
)

func openTab(t *testing.T, file string, screen step) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")),
		chromedp.NoSandbox, // which root cannot have
		chromedp.DisableGPU,
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stop := context.WithTimeout(context.Background(), 6*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b := &tab{t, ctx, file}
	if !strings.HasPrefix(file, "http:") {
		b.url = "file://" + filepath.ToSlash(file)
	}
	b.watch()
	b.do(screen)
	b.setMotion("reduce")
	b.load("")
	return b
}

func (b *tab) watch() {
	var lock sync.Mutex
	var faults []string
	err := chromedp.Listen(b.ctx, func(event any) {
		lock.Lock()
		defer lock.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if url := e.Request.URL; !strings.HasPrefix(url, b.url[:strings.LastIndexByte(b.url, '/')]) && url != "about:blank" && !strings.HasPrefix(url, "data:") {
				faults = append(faults, "a request for "+url)
			}
		case *runtime.EventExceptionThrown:
			faults = append(faults, "an exception: "+e.ExceptionDetails.Exception.Description)
		case *runtime.EventConsoleAPICalled:
			faults = append(faults, fmt.Sprint("a call of console.", e.Type))
		case *log.EventEntryAdded:
			if e.Entry.Level == "error" {
				faults = append(faults, "an error: "+e.Entry.Text)
			}
		case *cdppage.EventJavascriptDialogOpening:
			faults = append(faults, "a dialog: "+e.Message)
		}
	})
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(func() {
		lock.Lock()
		defer lock.Unlock()
		for _, fault := range faults {
			b.t.Errorf("the page caused %.300s", fault)
		}
	})
}

func (b *tab) do(steps ...step) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) setMotion(preference string) {
	b.t.Helper()
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-reduced-motion", Value: preference}}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
		b.t.Fatal(err)
	}
}

// run runs a subtest in the page, opened afresh.
func (b *tab) run(name string, test func(b *tab)) {
	b.t.Run(name, func(t *testing.T) {
		b := &tab{t, b.ctx, b.url}
		b.load("")
		test(b)
	})
}

// load opens the page afresh, with a fragment.
func (b *tab) load(fragment string) {
	b.t.Helper()
	// The driver takes the page's own changes of its address for the end of a navigation.
	b.value("window.isOld = true, history.replaceState = () => {}")
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.url+fragment))
	b.await(func() error {
		isOpen, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`!window.isOld && document.querySelector("#status")?.hidden === true`))
		if err == nil && !isOpen {
			err = fmt.Errorf("the map does not open at %q", fragment)
		}
		return err
	})
}

// value returns the value of a JavaScript expression as text.
func (b *tab) value(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return text
}

// await repeats a check until it passes.
func (b *tab) await(check func() error) {
	b.t.Helper()
	var err error
	for range 400 {
		if err = check(); err == nil {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	b.t.Fatal(err)
}

// expect waits for an expression to have a value.
func (b *tab) expect(expression, want string) {
	b.t.Helper()
	b.await(func() error {
		if got := b.value(expression); got != want {
			return fmt.Errorf("%s is %q, want %q", expression, got, want)
		}
		return nil
	})
}

// expectText waits for the elements that match a selector to have some texts.
func (b *tab) expectText(selector string, want ...string) {
	b.t.Helper()
	b.expect(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent).join("|")`, selector), strings.Join(want, "|"))
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func (b *tab) tap(selector string) {
	b.t.Helper()
	b.do(chromedp.Tap(chromedp.CSS(selector)))
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b *tab) find(words string) {
	b.t.Helper()
	b.click("#search")
	b.press(words + kb.Enter)
	b.expect(`document.querySelector("#search").value`, "")
}

// choose picks an option of a menu, which keeps the focus as it does after a click.
func (b *tab) choose(menu, value string) {
	b.t.Helper()
	b.value(fmt.Sprintf(`((menu) => { menu.focus(); menu.value = %q; menu.dispatchEvent(new Event("change")); })(document.querySelector(%q))`, value, menu))
}

// view is the middle and the span of the view, as the address has them.
const view = `new URLSearchParams(location.hash.slice(1)).get("view").split(",").map(Number)`

// onScreen returns where a point of the map is in the window, once the view is at rest.
func (b *tab) onScreen(p plane.Point) (x, y float64) {
	b.t.Helper()
	text := b.awaited(fmt.Sprintf(`new Promise((done) => setTimeout(done, 300)).then(() => {
		const [r, [x, y, span]] = [document.querySelector("#map").getBoundingClientRect(), %s];
		const scale = Math.min(r.width, r.height) / span;
		return [r.x + r.width / 2 + (%f - x) * scale, r.y + r.height / 2 + (%f - y) * scale].join(" ");
	})`, view, p.X, p.Y))
	if _, err := fmt.Sscan(text, &x, &y); err != nil {
		b.t.Fatal(err)
	}
	return x, y
}

// expectInView waits for a point of the map to be on the canvas.
func (b *tab) expectInView(p plane.Point) {
	b.t.Helper()
	b.await(func() error {
		x, y := b.onScreen(p)
		if id := b.value(fmt.Sprintf("document.elementFromPoint(%f, %f)?.id", x, y)); id != "map" {
			return fmt.Errorf("at the page's place (%.0f, %.0f) is %q", x, y, id)
		}
		return nil
	})
}

// awaited returns the value of a promise as text.
func (b *tab) awaited(promise string) string {
	b.t.Helper()
	b.value(`(window.settled = undefined, (` + promise + `).then((value) => window.settled = String(value), (error) => window.settled = String(error)))`)
	b.expect("window.settled !== undefined", "true")
	return b.value("window.settled")
}

// recordText notes in window.written what is written on canvases from now on, and how far right it ends.
func (b *tab) recordText() {
	b.t.Helper()
	b.value(`((pen, plain) => { window.written = new Map(); pen.fillText = function (text, x, y) {
		written.set(text, (x + this.measureText(text).width) * devicePixelRatio / this.canvas.width); plain.call(this, text, x, y);
	}; })(CanvasRenderingContext2D.prototype, CanvasRenderingContext2D.prototype.fillText)`)
}

// download returns the file that an action saves.
func (b *tab) download(name string, act func()) (content []byte) {
	b.t.Helper()
	folder := b.t.TempDir()
	if _, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}); err != nil {
		b.t.Fatal(err)
	}
	act()
	b.await(func() (err error) {
		content, err = os.ReadFile(filepath.Join(folder, name))
		return err
	})
	return content
}

// expectAccessible runs axe-core, which npm installs.
func (b *tab) expectAccessible() {
	b.t.Helper()
	axe, err := os.ReadFile(filepath.Join(testenv.Root(b.t), "node_modules", "axe-core", "axe.min.js"))
	if err != nil {
		testenv.Missing(b.t, "needs axe-core; run npm ci")
	}
	b.value(fmt.Sprintf("window.axe ?? (() => { %s\n})()", axe))
	const violations = `axe.run({ preload: false }).then((r) => r.violations.map((v) => v.id + " " + v.nodes.map((n) => n.target)).join("; "))`
	if found := b.awaited(violations); found != "" {
		b.t.Errorf("at %s, axe-core finds: %s", b.value("location.hash"), found)
	}
}

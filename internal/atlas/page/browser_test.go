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

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/testkit/testenv"
)

// A tab is a map's page, open from disk in headless Chromium. Its test fails on
// any console message, exception, dialog or request.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string
}

type step = chromedp.Action[chromedp.Void]

func openTab(t *testing.T, m *atlas.Map, screen step) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")),
		chromedp.NoSandbox, // which root cannot have
		chromedp.DisableGPU, chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	file := filepath.Join(t.TempDir(), "map.html")
	if err := os.WriteFile(file, write(t, m), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b := &tab{t, ctx, "file://" + filepath.ToSlash(file)}
	b.watch()
	b.do(screen)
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
			if url := e.Request.URL; url != b.url && url != "about:blank" && !strings.HasPrefix(url, "data:") {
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

// load opens the page afresh, with a fragment.
func (b *tab) load(fragment string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.url+fragment))
	b.expect(`document.querySelector("#status").hidden`, "true")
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

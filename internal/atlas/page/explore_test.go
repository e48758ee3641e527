package page

import (
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/testkit/graphtest"
)

const (
	root = "https://example.org/"
	// The middle and the span of the view, as the address has them.
	view = `new URLSearchParams(location.hash.slice(1)).get("view").split(",").map(Number)`
)

// smallSite has two sections, a broken link, and a page on another host.
func smallSite() *graph.Graph {
	g := graphtest.Parse(slices.Concat(
		[]string{root + "; Orchard; " + root + "a/ " + root + "b/ " + root + "gone ftp://files.example/", "ftp://files.example/; Café"},
		graphtest.Section(root+"a/", "Apples", 12, root), graphtest.Section(root+"b/", "Berries", 11, root))...)
	gone, _ := graph.Find(g.Pages, root+"gone")
	g.Pages[gone].State, g.Pages[gone].Reason = "broken", "404 Not Found"
	return g
}

func (b *tab) find(words string) {
	b.t.Helper()
	b.click("#search")
	b.do(chromedp.KeyEvent(words + kb.Enter))
}

func (b *tab) chooseOverlay(name string) {
	b.t.Helper()
	b.value(fmt.Sprintf(`((menu) => { menu.value = %q; menu.dispatchEvent(new Event("change")); })(document.querySelector("#overlay"))`, name))
}

// middle returns the middle of the map on the screen.
func (b *tab) middle() (x, y float64) {
	b.t.Helper()
	text := b.value(`((r) => [r.x + r.width / 2, r.y + r.height / 2].join(" "))(document.querySelector("#map").getBoundingClientRect())`)
	if _, err := fmt.Sscan(text, &x, &y); err != nil {
		b.t.Fatal(err)
	}
	return x, y
}

func TestExploringInABrowser(t *testing.T) {
	m := newMap(t, smallSite())
	b := openTab(t, m, chromedp.EmulateViewport(1100, 700))
	run := func(name string, test func(b *tab)) {
		t.Run(name, func(t *testing.T) {
			b := &tab{t, b.ctx, b.url}
			b.load("")
			test(b)
		})
	}
	apple, _ := graph.Find(m.Pages, root+"a/p7.html")
	at := m.Points[apple]

	run("search", func(b *tab) {
		b.do(chromedp.KeyEvent("/"))
		b.expect("document.activeElement.id", "search")
		b.do(chromedp.KeyEvent(kb.Backspace + "cafe")) // the driver types the slash even though the page declines it
		b.expectText("#results span", "Café")
		b.do(chromedp.KeyEvent("zzz"))
		b.expectText("#results li", "No page matches.")
		b.load("")
		b.find("apples 7")
		b.expectText("#panel h2", "Apples 7")
		b.expectText("#panel h3", "Links in (2)", "Links out (3)")
		b.expect(`document.querySelector("#open").href`, root+"a/p7.html")
		b.expect(fmt.Sprintf(`Math.hypot(%s[0] - (%f), %[1]s[1] - (%[3]f)) < 0.2`, view, at.X, at.Y), "true")
	})
	run("select", func(b *tab) {
		b.load(fmt.Sprintf("#view=%f,%f,6", at.X, at.Y))
		b.do(chromedp.MouseClickXY(b.middle()))
		b.expectText("#panel h2", "Apples 7")
		b.click("#panel .region")
		b.expectText("#panel h2", "Apples")
		b.value("history.back()")
		b.expectText("#panel h2", "Apples 7")
		b.do(chromedp.KeyEvent(kb.Escape))
		b.expectText("#panel h3", "Regions")
	})
	run("route", func(b *tab) {
		b.find("apples 7")
		b.click("#route-to")
		b.find("berries 3")
		b.expectText("#route span", "Apples 7", "Orchard", "Berries", "Berries 3")
		b.load(b.value("location.hash"))
		b.expectText("#panel h2", "3 clicks")
		b.click("#route-back")
		b.expectText("#route span", "Berries 3", "Orchard", "Apples", "Apples 7")
		b.load("#page=ftp://files.example/&to=" + root)
		b.expectText("#panel h2", "No route")
	})
	run("overlay", func(b *tab) {
		const picture = `document.querySelector("#map").toDataURL()`
		seen := map[string]bool{b.value(picture): true}
		for name, legend := range map[string][]string{
			"broken": {"Broken: 1 page", "Has broken links: 1 page", "Unverified: 0 pages"},
			"depth":  {"Start: 1 page", "1 click: 27 pages"},
			"host":   {"example.org: 27 pages", "files.example: 1 page"},
		} {
			b.chooseOverlay(name)
			b.expectText("#keys li", legend...)
			seen[b.value(picture)] = true
		}
		if len(seen) != 4 {
			b.t.Error("an overlay did not change the picture")
		}
		b.chooseOverlay("scheme")
		b.load(b.value("location.hash"))
		b.expectText("#keys li", "https: 27 pages", "ftp: 1 page")
	})
	run("move", func(b *tab) {
		b.load("#view=0,0,14")
		b.do(chromedp.KeyEvent("+"))
		b.expect(view, "0,0,7")
		b.do(chromedp.KeyEvent(kb.ArrowRight))
		b.expect(view, "1.4,0,7")
		x, y := b.middle()
		b.value(fmt.Sprintf(`document.querySelector("#map").dispatchEvent(new WheelEvent("wheel", {deltaY: 200, clientX: %f, clientY: %f}))`, x, y))
		b.expect(view+"[2]", "14")
		b.do(chromedp.DragAndDropXY(x, y, x, y-100))
		b.expect(view+"[1] >= 1", "true")
	})
	run("nonsense in the address", func(b *tab) {
		b.load("#page=%zz&to=a/&region=x&overlay=constructor&view=1e999,a,-1")
		b.expectText("#panel h3", "Regions")
	})
	run("save", func(b *tab) {
		folder := b.t.TempDir()
		if _, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}); err != nil {
			b.t.Fatal(err)
		}
		b.click("#save")
		var file *os.File
		b.await(func() (err error) {
			file, err = os.Open(filepath.Join(folder, "Map of Orchard.png"))
			return err
		})
		defer file.Close()
		if size, err := png.DecodeConfig(file); err != nil || size.Height <= 700 {
			b.t.Errorf("saved %+v, %v", size, err)
		}
	})
}

func TestExploringOnAPhone(t *testing.T) {
	b := openTab(t, newMap(t, smallSite()), chromedp.EmulateViewport(360, 640, chromedp.EmulateMobile, chromedp.EmulateTouch))
	const panelShown = `document.querySelector("#panel").checkVisibility()`
	b.expect(panelShown, "false")
	b.find("berries 3")
	b.expect(panelShown, "true")
	b.expect(`[...document.querySelectorAll("button, select, input")].every((e) => e.getBoundingClientRect().right <= 360)`, "true")
	b.do(chromedp.Tap(chromedp.CSS(".close")))
	b.expect(panelShown, "false")
	b.do(chromedp.TapXY(b.middle()))
	b.expectText("#panel h2", "Berries 3")

	b.load("#view=0,0,12")
	x, y := b.middle()
	fingers := func(apart float64) []*input.TouchPoint {
		return []*input.TouchPoint{{X: x - apart/2, Y: y}, {X: x + apart/2, Y: y}}
	}
	for _, touch := range []input.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: fingers(80)}, {Type: "touchMove", TouchPoints: fingers(160)}, {Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
	} {
		if _, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, touch); err != nil {
			t.Fatal(err)
		}
	}
	b.expect(view+"[2]", "6")
}

func TestHostileTextStaysTextInABrowser(t *testing.T) {
	m := newMap(t, graphtest.Hostile())
	b := openTab(t, m, chromedp.EmulateViewport(1100, 700))
	b.expectText("h1", m.Title)
	for words, want := range map[string]struct{ heading, links string }{
		"onerror":   {"<img src=x onerror=alert(4)>", root + "a"},
		"Scripted":  {"Scripted", ""},
		"data:text": {m.Labels[0], ""},
	} {
		b.find(words)
		b.expectText("#panel h2", want.heading)
		b.expect(`[...document.links].map((a) => a.href)`, want.links)
		b.expect(`[document.scripts.length, document.images.length]`, "3,1")
	}
}

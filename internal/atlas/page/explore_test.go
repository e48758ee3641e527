package page

import (
	"bytes"
	"fmt"
	"image/png"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/testkit/graphtest"
)

const root = "https://example.org/"

// smallSite has two sections, a broken link, and a page on another host.
func smallSite() *graph.Graph {
	g := graphtest.Parse(slices.Concat(
		[]string{root + "; Orchard; " + root + "a/ " + root + "b/ " + root + "gone ftp://files.example/", "ftp://files.example/; Café"},
		graphtest.Section(root+"a/", "Apples", 42, root), graphtest.Section(root+"b/", "Berries", 11, root))...)
	gone, _ := graph.Find(g.Pages, root+"gone")
	g.Pages[gone].State, g.Pages[gone].Reason = "broken", "404 Not Found"
	files, _ := graph.Find(g.Pages, "ftp://files.example/")
	g.Pages[files].State, g.Pages[files].Reason = "unverified", "timed out"
	return g
}

func (c Content) placeOf(url string) plane.Point {
	page, _ := graph.Find(c.Pages, url)
	return c.Points[page]
}

func near(p plane.Point, span int) string { return fmt.Sprintf("view=%f,%f,%d", p.X, p.Y, span) }

func (b *tab) doubleClick(x, y float64, pause time.Duration) {
	b.t.Helper()
	for clicks := range int64(2) {
		for _, kind := range []input.DispatchMouseEventType{"mousePressed", "mouseReleased"} {
			if _, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: x, Y: y, Button: "left", ClickCount: clicks + 1}); err != nil {
				b.t.Fatal(err)
			}
		}
		time.Sleep(pause)
	}
}

func TestExploringInABrowser(t *testing.T) {
	t.Parallel()
	c := newContent(t, smallSite())
	b := openTab(t, save(t, c, 0), desktop)
	at := c.placeOf(root + "a/p7.html")

	b.run("search", func(b *tab) {
		b.press("/")
		b.expect("document.activeElement.id", "search")
		b.press(kb.Backspace + "cafe") // the driver types the slash even though the page declines it
		b.expectText("#results span", "Café")
		b.press("zzz")
		b.expectText("#results li", "No page matches.")
		b.load("")
		b.find("apples 7")
		b.expectText("#panel h2", "Apples 7")
		b.expectText("#panel h3", "Links in (2)", "Links out (3)")
		b.expect(`document.querySelector("#open").href`, root+"a/p7.html")
		b.expect(fmt.Sprintf(`Math.hypot(%s[0] - (%f), %[1]s[1] - (%[3]f)) < 0.2`, view, at.X, at.Y), "true")
		for typed, want := range map[string]string{"BERIES 3": "Berries 3", `"apples 1"`: "Apples 1", "b.p4": "Berries 4", "/b/p5.html#top": "Berries 5", "aplpes": "Apples"} {
			b.find(typed)
			b.expectText("#panel h2", want)
		}
	})
	b.run("many matches", func(b *tab) {
		b.click("#search")
		b.press("apples")
		b.expectText("#results .more", "30 of 43 matches. Show more")
		b.press(kb.ArrowUp + kb.Enter)
		b.expect(`document.querySelectorAll("#results span").length`, "43")
	})
	b.run("select", func(b *tab) {
		b.load("#" + near(at, 6))
		b.do(chromedp.MouseClickXY(b.onScreen(at)))
		b.expectText("#panel h2", "Apples 7")
		b.click("#panel .region")
		b.expect(`document.querySelector("#panel h3").textContent.startsWith("Most linked first")`, "true")
		b.value("history.back()")
		b.expectText("#panel h2", "Apples 7")
		b.press(kb.Escape)
		b.expectText("#panel h3", "Regions")
	})
	b.run("back to a long list", func(b *tab) {
		b.load("#page=a/")
		b.click("#panel .more")
		b.expect(`document.querySelectorAll("#panel li").length`, "55")
		const scroll = `document.querySelector("#panel").scrollTop`
		b.value(scroll + " = 900")
		b.do(chromedp.MouseClickXY(100, 400))
		b.expectText("#panel h3", "Links in (2)", "Links out (3)")
		b.value("history.back()")
		b.expect(`[document.querySelectorAll("#panel li").length, `+scroll+`, document.activeElement.className]`, "55,900,row")
	})
	b.run("route", func(b *tab) {
		b.find("apples 7")
		b.click("#route-to")
		b.recordText()
		b.find("berries 3")
		b.expectText("#route span", "Apples 7", "Orchard", "Berries", "Berries 3")
		b.value(`written.clear()`)
		b.press("0-") // from afar the steps crowd each other
		b.expect(`["1. Apples 7", "2. Orchard", "3. Berries", "4. Berries 3", "4"].every((text) => written.has(text))`, "true")
		b.load(b.value("location.hash"))
		b.expectText("#panel h2", "3 clicks")
		b.click("#route-back")
		b.expectText("#route span", "Berries 3", "Orchard", "Apples", "Apples 7")
		b.load("#page=ftp://files.example/&to=" + root)
		b.expectText("#panel h2", "No route")
	})
	b.run("a route outlasts a double click", func(b *tab) {
		for _, pause := range []time.Duration{0, 400 * time.Millisecond} {
			b.load("#page=a/p7.html&to=b/")
			span := b.value(view + "[2]")
			b.doubleClick(360, 100, pause)
			b.expect(view+"[2] < 0.6 * "+span, "true")
			b.expectText("#panel h2", "2 clicks")
		}
	})
	b.run("choosing outlasts a region's name", func(b *tab) {
		b.load("#page=b/")
		b.click("#route-to")
		b.click("#zoom-all")
		span := b.value(view + "[2]")
		b.await(func() error {
			b.do(chromedp.MouseClickXY(b.onScreen(c.Regions[0].Centre)))
			time.Sleep(500 * time.Millisecond)
			if got := b.value(view + "[2]"); got == span {
				return fmt.Errorf("the span stays %s", got)
			}
			return nil
		})
		b.expect(`/^Route from Berries$|clicks?$/.test(document.querySelector("#panel h2").textContent)`, "true")
	})
	b.run("overlay", func(b *tab) {
		const picture = `document.querySelector("#map").toDataURL()`
		seen := map[string]bool{b.value(picture): true}
		for name, legend := range map[string][]string{
			"depth": {"Start: 1 page", "1 click: 57 pages"},
			"host":  {"example.org: 57 pages", "files.example: 1 page"},
		} {
			b.choose("#overlay", name)
			b.expectText("#keys li", legend...)
			seen[b.value(picture)] = true
		}
		if len(seen) != 3 {
			b.t.Error("an overlay did not change the picture")
		}
		b.choose("#overlay", "scheme")
		b.expect(`location.hash.includes("scheme")`, "true")
		b.load(b.value("location.hash"))
		b.expectText("#keys li", "https: 57 pages", "ftp: 1 page")
	})
	b.run("move", func(b *tab) {
		b.load("#view=0,0,16")
		b.choose("#overlay", "depth")
		b.press("+")
		b.expect(view, "0,0,8")
		b.press(kb.ArrowDown)
		b.expect(view, "0,1.4,8")
		b.click("#zoom-out")
		b.press(kb.ArrowRight)
		b.expect(view, "2.8,1.4,16")
		b.expect(`document.querySelector("#overlay").value`, "depth")
		b.value(`document.querySelector("#map").dispatchEvent(new WheelEvent("wheel", {deltaY: -200, clientX: 800, clientY: 400}))`)
		b.expect(view+"[2]", "8")
		b.do(chromedp.DragAndDropXY(800, 400, 800, 300))
		b.expect(view+"[1] >= 2", "true")
	})
	b.run("addresses as people type them", func(b *tab) {
		for address, want := range map[string]string{
			"#page=/a/p7.html": "Apples 7", "#page=a/p7": "Apples 7", "#page=b": "Berries", "#page=a/index.html": "Apples", "#to=b/p3.html": "2 clicks",
		} {
			b.load(address)
			b.expectText("#panel h2", want)
		}
		b.load("#page=nowhere.html")
		b.expectText("#notice", "“nowhere.html” is not on this map.")
		time.Sleep(300 * time.Millisecond) // for the view to come to rest
		b.expect("location.hash", "#page=nowhere.html")
	})
	b.run("a new page beside an old view", func(b *tab) {
		b.value(`location.hash = "#page=b/p3.html&` + near(at, 5) + `"`)
		b.expectText("#panel h2", "Berries 3")
		b.expectInView(c.placeOf(root + "b/p3.html"))
	})
	b.run("nonsense in the address", func(b *tab) {
		b.load("#page=%zz&region=x&overlay=constructor&view=1e999,a,-1&item=-3")
		b.expectText("#panel h3", "Regions")
		b.expect(`location.hash.startsWith("#page=%zz")`, "true")
	})
	b.run("keyboard alone", func(b *tab) {
		b.load("#" + near(at, 6))
		b.press(kb.Tab + kb.Tab)
		b.expect("document.activeElement.id", "map")
		b.press(kb.Enter)
		b.expectText("#announcer", "Apples 7")
		b.press(kb.Tab + kb.ArrowDown)
		b.expect(`document.querySelector("#overlay").value`, "depth")
	})
	b.run("quick steps add up", func(b *tab) {
		b.setMotion("no-preference")
		b.expect(`matchMedia("(prefers-reduced-motion: reduce)").matches`, "false")
		span := b.value(view + "[2]")
		b.press("+++")
		b.expect(fmt.Sprintf("Math.round(%s / %s[2])", span, view), "8")
	})
}

func TestExploringOnAPhone(t *testing.T) {
	t.Parallel()
	c := newContent(t, smallSite())
	c.Title = "An orchard with a name that is far too long for one line of a small screen"
	b := openTab(t, save(t, c, 0), phone)
	const panelShown = `document.querySelector("#panel").checkVisibility()`

	b.run("the panel", func(b *tab) {
		b.expect(panelShown, "false")
		b.find("berries 3")
		b.expect(panelShown, "true")
		b.expectFitForFingers()
		b.tap(".close")
		b.expect(panelShown, "false")
	})
	b.run("a tap where the panel will be", func(b *tab) {
		at := c.placeOf(root + "a/p7.html")
		for _, down := range []float32{0.9, 1.7, 2.5, 3.3} {
			b.load("#" + near(at.Add(plane.Point{X: 1.5, Y: -down}), 5))
			b.do(chromedp.TapXY(b.onScreen(at)))
			b.expectText("#panel h2", "Apples 7")
			b.expectInView(at)
			b.expectText("#panel h2", "Apples 7")
		}
	})
	b.run("pinch", func(b *tab) {
		b.load("#view=0,0,12")
		fingers := func(apart float64) []*input.TouchPoint {
			return []*input.TouchPoint{{X: 195 - apart/2, Y: 400}, {X: 195 + apart/2, Y: 400}}
		}
		for _, touch := range []input.DispatchTouchEventParams{
			{Type: "touchStart", TouchPoints: fingers(80)}, {Type: "touchMove", TouchPoints: fingers(160)}, {Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
		} {
			if _, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, touch); err != nil {
				b.t.Fatal(err)
			}
		}
		b.expect(view+"[2]", "6")
	})
	b.run("a picture has its whole caption", func(b *tab) {
		b.load("#overlay=host")
		b.recordText()
		size, err := png.DecodeConfig(bytes.NewReader(b.download("Map of "+c.Title+".png", func() { b.tap("#save") })))
		if err != nil || size.Height <= 844 {
			b.t.Errorf("saved %+v, %v", size, err)
		}
		b.expect(`["screen", "example.org: 57 pages", "files.example: 1 page"].every((text) => written.get(text) < 1)`, "true")
	})
}

func (b *tab) expectFitForFingers() {
	b.t.Helper()
	b.expect(`[...document.querySelectorAll("button, select, input, a, summary")].filter((e) => e.checkVisibility()).filter((e) =>
		(({ right, width, height }) => right > 390 || width < 44 || height < 44)(e.getBoundingClientRect())).map((e) => e.outerHTML)`, "")
}

func TestHostileTextStaysTextInABrowser(t *testing.T) {
	t.Parallel()
	c := newContent(t, graphtest.Hostile())
	b := openTab(t, save(t, c, 0), desktop)
	b.expectText("h1", c.Title)
	for words, want := range map[string]struct{ heading, links string }{
		"onerror":   {"<img src=x onerror=alert(4)>", root + "a"},
		"Scripted":  {"Scripted", ""},
		"data:text": {c.Labels[0], ""},
	} {
		b.find(words)
		b.expectText("#panel h2", want.heading)
		b.expect(`[...document.links].map((a) => a.href)`, want.links)
		b.expect(`[document.scripts.length, document.images.length]`, "3,1")
	}
}

func TestAGraphFromAFileInABrowser(t *testing.T) {
	t.Parallel()
	g := graphtest.Parse("Cosette; ; Marius Valjean", "Marius; ; Cosette", "Valjean; ; Cosette")
	g.File, g.Undirected, g.Pages[0].Start, g.Pages[0].Depth = "people.csv", true, false, -1
	b := openTab(t, save(t, newContent(t, g), 0), desktop)
	b.expect(`[document.querySelector("#overlay").hidden, document.querySelector("#search").placeholder]`, "true,Find a node")
	b.load("#page=Cosette")
	b.expectText("#panel h3", "Links (2)")
	b.load("#page=Marius&to=Valjean")
	b.expectText("#panel h2", "2 steps")
}

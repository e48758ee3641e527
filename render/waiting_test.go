package render_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/wend/wend/crawl"
)

func TestLinksThatComeLate(t *testing.T) {
	late := map[string]string{
		"timer":     `setTimeout(() => setTimeout(found, 2000), 2000)`,
		"interval":  `let n = 0; setInterval(() => ++n == 2 && found(), 700)`,
		"debounced": `const began = Date.now(); (function again() { Date.now() - began > 900 ? found() : setTimeout(again, 300) })()`,
		"frames":    `let n = 0; (function again() { ++n == 10 ? found() : requestAnimationFrame(again) })()`,
		"fetch":     `fetch("data.json").then((r) => r.json()).then(() => setTimeout(found, 100))`,
		"stream":    `fetch("data.json").then((r) => r.body.getReader().read()).then(found)`,
		"xhr":       `const x = new XMLHttpRequest(); x.open("GET", "data.json"); x.onload = found; x.send()`,
		"import":    `setTimeout(() => import("./a.js").then(found), 10)`,
		"element":   `document.head.append(Object.assign(document.createElement("script"), {src: "b.js", onload: found}))`,
		"messages":  `const c = new MessageChannel(); let n = 0; c.port1.onmessage = () => ++n == 500 ? found() : c.port2.postMessage(0); c.port2.postMessage(0)`,
		"database":  `indexedDB.open("d").onsuccess = found`,
		"worker":    `const w = new Worker("worker.js"); w.onmessage = found; w.postMessage(0)`,
		"inview":    `new IntersectionObserver((all) => all[0].isIntersecting && found()).observe(document.body)`,
		"resized":   `new ResizeObserver(found).observe(document.body)`,
		"scrolled":  `document.body.style.height = "9000px"; onscroll = () => scrollY > 7000 && found()`,
		"list":      `let n = 0; new IntersectionObserver((all) => all[0].isIntersecting && n < 5 && (++n == 5 ? found() : link("/?" + n))).observe(document.body)`,
		"animated":  `document.body.animate({opacity: [0, 1]}, 60000).onfinish = found`,
		"visible":   `document.hidden || found()`,
		"shadow":    `document.querySelector("main").attachShadow({mode: "closed"}).innerHTML = '<a href="shadow.gone">a</a>'`,
		"dialogs":   `alert(1); confirm(1); prompt(1); onbeforeunload = () => "stay"; found()`,
		"leaves":    `location.replace("leaves.gone")`,
		"polls":     `found(); (function again() { fetch("data.json?" + Math.random()).then(() => setTimeout(again, 500)) })()`,
	}
	files := map[string]string{
		"/": anchors(slices.Sorted(maps.Keys(late))...), "/data.json": "{}", "/a.js": `import "./b.js"`, "/b.js": "",
		"/worker.js": `onmessage = () => fetch("data.json").then(() => postMessage(0))`,
	}
	want := map[string]string{}
	for name, code := range late {
		files["/"+name] = script(fmt.Sprintf(`const found = () => link("%s.gone"); %s`, name, code))
		want["/"+name+".gone"] = "broken: 404"
	}
	s := serve(t, files)
	wantProblems(t, checkWith(t, s.URL, crawl.Config{}), s.URL, want)
}

func TestAFaultCostsOnlyItsPage(t *testing.T) {
	s := serve(t, map[string]string{
		"/":        anchors("loops", "eats", "asks", "scrolls", "fine"),
		"/loops":   script(`for (;;);`),
		"/eats":    script(`const all = []; for (;;) all.push(new Array(1e6).fill(1.5))`),
		"/asks":    script(`link("asks.gone"); (function again() { fetch("data.json").then(again) })()`),
		"/scrolls": script(`new IntersectionObserver(() => link("#top:~:text=" + Math.random())).observe(document.body)`),
		"/fine":    script(`link("fine.gone")`), "/data.json": "{}",
	})
	wantProblems(t, checkWith(t, s.URL, crawl.Config{Timeout: 5 * time.Second}), s.URL, map[string]string{
		"/loops": "unverified: it did not settle", "/eats": "unverified: it ", "/asks": "unverified: it ",
		"/scrolls": "unverified: it never stops loading", "/fine.gone": "broken", "/asks.gone": "broken",
	})
}

func TestAutoRendersOnlyWhatNeedsIt(t *testing.T) {
	var all []string
	files := map[string]string{
		"/theme.js": `location.pathname == "/plain29" && (document.body.id = "made")`,
		"/more.js":  `document.body.insertAdjacentHTML("beforeend", '<a href="' + location.pathname + '.gone">more</a>')`,
	}
	want := map[string]string{"/plain28#lost": "broken: no such anchor"}
	for i := range 30 {
		all = append(all, fmt.Sprint("/plain", i))
		files[all[i]] = anchors("/", "/plain29#made", "/plain28#lost") + `<script src="theme.js"></script>`
	}
	for i := range 5 {
		name := fmt.Sprint("/full", i)
		all, want[name+".gone"] = append(all, name), "broken: 404"
		files[name] = anchors("/", "/plain1", "/plain2") + `<SCRIPT src="more.js"></SCRIPT>`
	}
	files["/"] = anchors(all...)
	s := serve(t, files)
	result := checkWith(t, s.URL, crawl.Config{})
	wantProblems(t, result, s.URL, want)
	// Three for the sample, two for their anchors, and the five that load more.
	if result.Summary.Rendered != 10 {
		t.Errorf("rendered %d pages", result.Summary.Rendered)
	}
	result = checkWith(t, s.URL, crawl.Config{Render: crawl.RenderAlways})
	if result.Summary.Rendered != 36 {
		t.Errorf("always rendered %d pages", result.Summary.Rendered)
	}
}

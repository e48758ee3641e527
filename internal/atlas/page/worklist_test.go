package page

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/survey"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
)

// crawledContent maps a folder with 123 broken links: an anchor, a style sheet's
// picture, a page, and 120 pages that one page lists.
func crawledContent(t *testing.T) (c Content) {
	t.Helper()
	dir, database := t.TempDir(), filepath.Join(t.TempDir(), "site.db")
	var lost strings.Builder
	for k := range 120 {
		fmt.Fprintf(&lost, "<a href=lost/%03d.html>Lost</a>\n", k)
	}
	files := map[string]string{
		"index.html": `<title>Orchard</title><link rel=stylesheet href=style.css><a href="b.html#gone">=1+1</a> <a href=a.html>a</a> <a href=list.html>list</a>`,
		"a.html":     `<title>Apples</title>Red <a href=missing.html>one</a> <a href=index.html>home</a>`,
		"b.html":     `Untitled <a href=missing.html>two</a>`,
		"list.html":  "<title>List</title>" + lost.String(),
		"style.css":  `body { background: url(paper.png) }`,
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	db, err := crawl.Open(t.Context(), database)
	must(err)
	defer db.Close()
	_, err = db.Run(t.Context(), crawl.Config{}, folder.AsFolder(folder.FileURL(dir)))
	must(err)
	must(engine.Read(t.Context(), database, func(db store.Reader) error {
		g, err := graph.Load(t.Context(), db)
		must(err)
		problems, err := survey.Problems(t.Context(), db, g, dir)
		must(err)
		findings, err := survey.Audit(t.Context(), db, g)
		c = newContent(t, g, problems, findings)
		return err
	}))
	return c
}

const currentItem = "[aria-current] span"

func TestWorkingThroughProblems(t *testing.T) {
	t.Parallel()
	c := crawledContent(t)
	b := openTab(t, save(t, c, 0), desktop)

	b.run("counts", func(b *tab) {
		b.choose("#overlay", "broken")
		b.expectText(".summary", "123 broken links, 0 unverified and 0 warnings.")
		b.expectText("#keys li", "Broken: 121 pages", "Has broken links: 4 pages")
		b.choose("#overlay", "audit")
		b.expectText(".summary", "1 finding in 4 pages.")
		b.expectText("#items h3", "Missing titles (1)")
	})
	b.run("stepping keeps its place", func(b *tab) {
		b.choose("#overlay", "broken")
		b.click("#next")
		b.expectText(currentItem, "b.html#gone")
		b.press("pp")
		b.expectText("#position", "122 of 123")
		b.expectText(".details span", "In a.html:1:34", "In b.html:1:18", "missing")
		b.expectInView(c.placeOf(c.Root + "missing.html"))
		b.click(".details .row")
		b.expectText("#panel h2", "Apples")
		b.expectText("#panel h3", "Broken links (1)", "Links in (1)", "Links out (2)")
		b.click(".close")
		b.expectText(currentItem, "missing.html")
		b.expect(`document.querySelector("[aria-current]").getBoundingClientRect().bottom <= 800`, "true")
		b.press("n")
		b.expectText(".details span", "In style.css:1:24")
		b.expectInView(c.placeOf(c.Root + "index.html"))
		b.load(b.value("location.hash"))
		b.expectText(currentItem, "paper.png")
	})
	b.run("from a page to its problem", func(b *tab) {
		b.load("#page=a.html")
		b.click("#panel .row .broken")
		b.expectText("#position", "122 of 123")
	})
	b.run("filter and save", func(b *tab) {
		b.load("#overlay=broken")
		b.click("#filter")
		b.press("ANCHOR")
		b.expectText("#items .item span", "b.html#gone")
		rows, err := csv.NewReader(bytes.NewReader(b.download("Broken links of Orchard.csv", func() { b.click("#save-csv") }))).ReadAll()
		want := []string{"broken", c.Root + "b.html#gone", "no such anchor", c.Root + "index.html", "1", "68", "", "'=1+1"}
		if err != nil || len(rows) != 2 || !slices.Equal(rows[1], want) {
			b.t.Errorf("saved %q, %v; want %q", rows, err, want)
		}
	})
	b.run("a mark wins over a name", func(b *tab) {
		b.load("#overlay=broken")
		for k := 0; k < 120; k += 17 {
			b.do(chromedp.MouseClickXY(b.onScreen(c.placeOf(fmt.Sprintf("%slost/%03d.html", c.Root, k)))))
			b.expectText("#panel h2", fmt.Sprintf("%03d", k))
			b.press(kb.Escape + "0")
		}
	})
	b.run("a selection is not red", func(b *tab) {
		const red = `((map) => new Uint32Array(map.getContext("2d").getImageData(0, 0, map.width, map.height).data.buffer)
			.filter((pixel) => (pixel & 255) > 150 && (pixel >> 8 & 255) < 70 && (pixel >> 16 & 255) < 70).length)(document.querySelector("#map"))`
		for _, selection := range []string{"region=" + c.Regions[0].Name.String(), "page=list.html", "page=a.html&to=b.html"} {
			b.load("#overlay=audit&" + strings.ReplaceAll(selection, " & ", " %26 "))
			b.expect(`document.body.classList.contains("selected")`, "true")
			b.expect(red, "0")
		}
	})
	b.run("accessibility", func(b *tab) {
		for _, address := range []string{"#page=unknown", "#overlay=broken&item=122", "#overlay=depth&page=a.html", "#page=a.html&to=b.html"} {
			b.load(address)
			b.expectAccessible()
		}
		b.click("#search")
		b.press("0")
		b.expect(`document.querySelector("#results .more") !== null`, "true")
		b.expectAccessible()
	})
}

func TestWorkingThroughProblemsOnAPhone(t *testing.T) {
	t.Parallel()
	c := crawledContent(t)
	b := openTab(t, save(t, c, 10), phone)
	b.choose("#overlay", "broken")
	b.expectText(".item:first-of-type span", "b.html#gone")
	b.tap("#next")
	b.expectText(currentItem, "b.html#gone")
	b.tap("#next")
	b.expectText(currentItem, "lost/000.html")
	b.expectInView(c.placeOf(c.Root + "lost/000.html"))
	b.expectFitForFingers()
	b.expectAccessible()

	b.choose("#overlay", "depth")
	b.value("String(history.back())")
	b.expect(`document.querySelector("#overlay").value`, "broken")
	b.load("#overlay=Broken")
	b.expectText(".item:first-of-type span", "b.html#gone")
}

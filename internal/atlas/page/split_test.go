package page

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/testkit/graphtest"
	"github.com/wend/wend/internal/testkit/testenv"
)

// distance counts the fewest clicks between two pages, the plain way.
func distance(g *graph.Graph, from, to int) int {
	clicks := map[int32]int{int32(from): 0}
	for queue := []int32{int32(from)}; len(queue) > 0; queue = queue[1:] {
		for _, target := range g.Links.Of(int(queue[0])) {
			if _, seen := clicks[target]; !seen {
				clicks[target], queue = clicks[queue[0]]+1, append(queue, target)
			}
		}
	}
	return clicks[int32(to)]
}

func TestASplitMapLoadsWhatItNeeds(t *testing.T) {
	t.Parallel()
	g := graphtest.Site(4000)
	for page, title := range map[int]string{1001: "Οδός Αθηνάς", 2002: "東京タワーの歴史", 3003: "Donaudampfschifffahrt im Café"} {
		g.Pages[page].Title = title
	}
	c := newContent(t, g)
	file := save(t, c, 30)
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(file))))
	defer server.Close()
	b := openTab(t, file, desktop)

	b.run("search", func(b *tab) {
		for typed, want := range map[string]string{
			"page 2345": "Page 2345", "page 5": "Page 5", "pagge 77": "Page 77", "ΟΔΟΣ": "Οδός Αθηνάς", "タワー": "東京タワーの歴史",
			"donaudampfschifff cafe": "Donaudampfschifffahrt im Café", g.Pages[3999].URL: "Page 3999",
		} {
			b.click("#search")
			b.value(fmt.Sprintf(`((box) => { box.value = %q; box.dispatchEvent(new Event("input")); })(document.querySelector("#search"))`, typed))
			b.press("\r")
			b.expectText("#panel h2", want)
		}
	})
	b.run("select", func(b *tab) {
		b.load("#" + near(c.Points[3210], 6))
		b.do(chromedp.MouseClickXY(b.onScreen(c.Points[3210])))
		b.expectText("#panel h2", "Page 3210")
		b.expectText("#panel h3", fmt.Sprintf("Links in (%d)", c.LinksIn[3210]), fmt.Sprintf("Links out (%d)", len(g.Links.Of(3210))))
	})
	b.run("routes are shortest", func(b *tab) {
		for _, ends := range [][2]int{{17, 3456}, {2999, 123}, {0, 3333}} {
			b.load("#page=" + g.Pages[ends[0]].URL + "&to=" + g.Pages[ends[1]].URL)
			b.expect(`document.querySelectorAll("#route li").length - 1`, fmt.Sprint(distance(g, ends[0], ends[1])))
		}
	})
	t.Run("from a server", func(t *testing.T) {
		b := openTab(t, server.URL+"/map.html", desktop)
		b.expect(`performance.getEntriesByType("resource").map((r) => /(\w+)-\d+\.js/.exec(r.name)?.[1]).filter(Boolean).join()`, "pages,pages,pages,pages,pages")
		b.press("++")
		b.expect(`performance.getEntriesByType("resource").some((r) => r.name.includes("detail"))`, "true")
	})
}

// driver works the map in a frame, and tells the server what it has seen.
const driver = `<!doctype html><iframe src="map.html" width=1200 height=700></iframe><script type=module>
const until = async (look) => {
  for (let tries = 0; tries < 600; tries++) {
    if (look()) return look();
    await new Promise((done) => setTimeout(done, 50));
  }
  throw new Error("gave up on " + look + ", at: " + find("#status")?.textContent);
};
const find = (selector) => frames[0].document.querySelector(selector);
const set = (selector, value, event) => Object.assign(find(selector), { value }).dispatchEvent(new Event(event));
const seen = [];
try {
  await until(() => find("#status")?.hidden);
  set("#search", "apples", "input");
  (await until(() => find("#results span"))).click();
  seen.push((await until(() => find("#open") && find("#panel h2"))).textContent);
  find(".close").click();
  set("#overlay", "broken", "change");
  (await until(() => find("#next"))).click();
  seen.push((await until(() => find("[aria-current] span"))).textContent);
  const { data } = find("#map").getContext("2d").getImageData(300, 200, 200, 200);
  seen.push(new Set(new Uint32Array(data.buffer)).size > 50 ? "drawn" : "blank");
} catch (error) {
  seen.push(error);
}
fetch("/seen?" + encodeURIComponent(seen.join("|")));
</script>`

func TestTheMapWorksInFirefox(t *testing.T) {
	t.Parallel()
	firefox := testenv.Program(t, "firefox-esr")
	c := crawledContent(t)
	for name, tileSize := range map[string]int{"one file": 0, "split": 10} {
		t.Run(name, func(t *testing.T) {
			seen := make(chan string, 1)
			files := http.FileServer(http.Dir(filepath.Dir(save(t, c, tileSize))))
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.Method == http.MethodConnect || r.URL.IsAbs(): // the browser's own errands, which end here
					http.Error(w, "no way out", http.StatusForbidden)
				case r.URL.Path == "/":
					fmt.Fprint(w, driver)
				case r.URL.Path == "/seen":
					for text := range r.URL.Query() {
						seen <- text
					}
				default:
					files.ServeHTTP(w, r)
				}
			}))
			defer server.Close()
			profile := t.TempDir()
			port := server.URL[strings.LastIndexByte(server.URL, ':')+1:]
			var preferences strings.Builder
			for name, value := range map[string]string{
				"proxy.type": "1", "proxy.http": `"127.0.0.1"`, "proxy.http_port": port, "proxy.ssl": `"127.0.0.1"`, "proxy.ssl_port": port,
				"proxy.failover_direct": "false", "proxy.allow_bypass": "false", "dns.disabled": "true", "trr.mode": "5",
				"captive-portal-service.enabled": "false", "connectivity-service.enabled": "false",
			} {
				fmt.Fprintf(&preferences, "user_pref(\"network.%s\", %s);\n", name, value)
			}
			if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences.String()), 0o600); err != nil {
				t.Fatal(err)
			}
			browser := exec.Command(firefox, "--headless", "--no-remote", "--profile", profile, server.URL)
			browser.Env = append(os.Environ(), "HOME="+profile)
			browser.Stderr, browser.WaitDelay = &strings.Builder{}, 20*time.Second // Wait then outlasts the children that share the pipe
			if err := browser.Start(); err != nil {
				t.Fatal(err)
			}
			defer func() { _, _ = browser.Process.Kill(), browser.Wait() }()
			select {
			case got := <-seen:
				if want := "Apples|b.html#gone|drawn"; got != want {
					t.Errorf("Firefox saw %q, want %q", got, want)
				}
			case <-time.After(3 * time.Minute):
				t.Error("Firefox did not report")
			}
		})
	}
}

package render_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/testkit/testenv"
)

// app is a router whose links start with a prefix. Otherwise is what it does with an unknown route.
func app(prefix, otherwise string) string {
	return script(`const prefix = "` + prefix + `", main = document.querySelector("main");
const to = (...routes) => link(...routes.map((route) => prefix + route));
const say = (text) => { main.innerHTML = "<h1 id=heading>" + text + "</h1>" };
async function show() {
  const route = (prefix ? location.hash.slice(prefix.length).split("#")[0] : location.pathname) || "/", [, kind, id] = route.split("/");
  if (route == "/") say("Harbour"), to("/about", "/about#heading", "/about#lost", "/boat/1", "/boat/2", "/boat/3", "/echo/a", "/tabs/first", "/lazy", "/gone");
  else if (route == "/about") say("About"), fetch("/optional.json"), to("/");
  else if (kind == "echo") say("Hello, " + id);
  else if (kind == "tabs") say("Tab one");
  else if (kind == "lazy") say("Lazy"), import("/chunk.js");
  else if (kind == "boat" && id) { say("Wait"); const r = await fetch("/boats/" + id + ".json"); say(r.ok ? await r.json() : "Hm"), r.ok || to("/secret") }
  else { ` + otherwise + ` }
}
addEventListener(prefix ? "hashchange" : "popstate", show); show()`)
}

func TestDeadRoutes(t *testing.T) {
	const redirects = `history.replaceState(null, "", prefix + "/"); show()`
	for name, c := range map[string]struct{ prefix, otherwise, gone string }{
		"history":           {"", `say("Here be dragons")`, "broken: dead route"},
		"hash":              {"#", `say("No such page as " + route)`, "broken: dead route"},
		"hashbang":          {"#!", redirects, "broken: dead route"},
		"history redirects": {"", redirects, "broken: dead route"},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, map[string]string{"*": app(c.prefix, c.otherwise), "/boats/1.json": `"Ferry"`, "/boats/3.json": "500"})
			at := strings.TrimSuffix("/"+c.prefix, "/")
			wantProblems(t, checkWith(t, s.URL, crawl.Config{}), s.URL, map[string]string{
				at + "/gone": c.gone, at + "/about#lost": "broken: no such anchor", at + "/tabs/first": "warning: shows the page above it",
				at + "/boat/2": "broken: dead route: its data is missing (404", at + "/boat/3": "unverified: its data could not be loaded: 500",
				"/optional.json": "warning: a script's request failed: 404", "/boats/3.json": "warning", "/chunk.js": "broken: 404",
				at + "/secret": "broken", // from the route whose server failed, and not from the dead one
			})
		})
	}
}

func TestARouterThatOnlySeemsToMove(t *testing.T) {
	s := serve(t, map[string]string{"*": script(`const n = Number(location.pathname.split("/")[2] ?? 0), main = document.querySelector("main");
main.append("Page " + n), link(...(n < 2 ? ["/p/1", "/p/2"] : n < 12 ? ["/p/" + (n + 1)] : ["/last.gone"]));
addEventListener("popstate", () => document.body.append("Now at " + location.pathname))`)})
	wantProblems(t, checkWith(t, s.URL, crawl.Config{}), s.URL, map[string]string{"/last.gone": "broken"})
}

func TestABuiltFolder(t *testing.T) {
	for _, rules := range []string{"", "/* /index.html 200"} {
		dir := t.TempDir()
		for name, content := range map[string]string{
			"index.html": app("", `say("Here be dragons")`), "boats/1.json": `"Ferry"`, "boats/3.json": `"Tug"`, "boats/2.json": `"Barge"`,
			"optional.json": "1", "chunk.js": "", "_redirects": rules,
		} {
			_ = os.MkdirAll(filepath.Join(dir, "boats"), 0o700)
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		top := folder.FileURL(dir).String()
		result := checkWith(t, top+"/", crawl.Config{})
		wantProblems(t, result, top, map[string]string{"/about#lost": "broken", "/gone": "broken: dead route", "/tabs/first": "warning"})
	}
}

func TestALocalPageReadsNoHiddenFile(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{".env": {}, "a.html": {Data: []byte(script(`fetch("/.env"); fetch("/..%2f..%2fx"); link("a.html")`))}})
	if err != nil {
		t.Fatal(err)
	}
	result := checkWith(t, folder.FileURL(filepath.Join(dir, "a.html")).String(), crawl.Config{})
	if result.Summary.HeldBack["a hidden file"] != 2 {
		t.Errorf("held back: %v", result.Summary.HeldBack)
	}
}

// TestFrameworks needs the sites that bench/render/build.sh writes.
func TestFrameworks(t *testing.T) {
	dir := os.Getenv("WEND_RENDER_SITES")
	content, err := os.ReadFile(filepath.Join(dir, "truth.json"))
	if dir == "" || err != nil {
		testenv.Missing(t, "needs WEND_RENDER_SITES to name a folder that bench/render/build.sh has written")
	}
	var sites map[string]struct {
		Start  string
		Pages  []string
		Broken []struct{ To string }
	}
	if err := json.Unmarshal(content, &sites); err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), testenv.Program(t, "node"), filepath.Join(dir, "serve.mjs"))
	output, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	var origin string
	if _, err := fmt.Fscanln(output, &origin); err != nil {
		t.Fatal(err)
	}
	for name, truth := range sites {
		t.Run(name, func(t *testing.T) {
			want := map[string]string{}
			for _, link := range truth.Broken {
				want[link.To] = string(check.Broken)
			}
			result := checkWith(t, origin+truth.Start, crawl.Config{})
			wantProblems(t, result, origin, want)
			if result.Summary.Pages < len(truth.Pages) {
				t.Errorf("read %d of %d pages", result.Summary.Pages, len(truth.Pages))
			}
		})
	}
}

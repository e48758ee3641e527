package render_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/testkit/testenv"
	"github.com/wend/wend/render"
	"github.com/wend/wend/weburl"
)

// listen counts what reaches a TCP port and a UDP port on loopback.
func listen(t *testing.T) (tcp, udp string, arrivals *atomic.Int32) {
	arrivals = new(atomic.Int32)
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { arrivals.Add(1) }
	server.Start()
	t.Cleanup(server.Close)
	packets, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var reader sync.WaitGroup
	reader.Go(func() {
		if _, _, err := packets.ReadFrom(make([]byte, 1500)); err == nil {
			arrivals.Add(1)
		}
	})
	t.Cleanup(func() { packets.Close(); reader.Wait() })
	return server.Listener.Addr().String(), packets.LocalAddr().String(), arrivals
}

func TestNothingLeavesButThroughTheClient(t *testing.T) {
	for _, program := range []string{"chromium-headless-shell", "chromium"} {
		t.Run(program, func(t *testing.T) {
			own := &render.Browser{Path: testenv.Program(t, program)}
			defer own.Close()
			tcp, udp, arrivals := listen(t)
			exits := strings.NewReplacer("$TCP", tcp, "$UDP", udp).Replace(`
const out = "http://$TCP/", add = (html) => document.body.insertAdjacentHTML("beforeend", html);
for (const exit of [
  () => navigator.sendBeacon(out, "x"), () => navigator.sendBeacon("/beacon"), () => fetch("/alive", {keepalive: true}),
  () => new WebSocket("ws://$TCP/"), () => new WebSocket("/socket"), () => new EventSource(out), () => open(out),
  () => fetch(out, {method: "POST"}), ...["PUT", "PATCH", "DELETE"].map((method) => () => fetch("/item", {method})),
  () => fetch("/item", {method: "POST", headers: {"X-HTTP-Method-Override": "DELETE"}}),
  () => fetch("/graphql", {method: "POST", body: '{"query":"mutation { sink }"}'}), () => fetch("/logout"), () => fetch("/private/a"),
  () => { add('<form method=post action=/form></form>'); document.forms[0].submit() },
  () => { add('<form action=/search><button></form>'); document.querySelector("button").click() },
  () => add(["prefetch", "preconnect", "dns-prefetch", "prerender"].map((rel) => '<link rel=' + rel + ' href=' + out + '>').join("")),
  () => add('<img src=' + out + '><iframe src=' + out + '></iframe><video src=' + out + ' autoplay></video>'),
  () => document.head.append(Object.assign(document.createElement("script"), {type: "speculationrules",
    text: JSON.stringify({prefetch: [{urls: [out, "/guess"]}], prerender: [{urls: ["/guess"]}]})})),
  () => navigator.serviceWorker.register("/worker.js"), () => new SharedWorker("/worker.js"),
  () => new Worker(URL.createObjectURL(new Blob(['new WebSocket("ws://$TCP/"); new WebTransport("https://$UDP/"); postMessage(0)']))),
  () => { const p = new RTCPeerConnection({iceServers: [{urls: "stun:$UDP"}]}); p.createDataChannel("x"); p.setLocalDescription() },
  () => Object.assign(document.createElement("a"), {href: out, download: "x"}).click(),
]) try { exit()?.catch?.(() => {}) } catch {}
link("next")`)
			s := serve(t, map[string]string{"/": script(exits), "/next": script(`link("/")`), "/robots.txt": "User-agent: *\nDisallow: /private/"})
			result := checkWith(t, s.URL, crawl.Config{Renderer: own})
			own.Close()
			wantProblems(t, result, s.URL, nil)
			if arrivals.Load() > 0 {
				t.Error("the other listener was reached")
			}
			for _, request := range s.requests() {
				if !slices.Contains([]string{"GET /", "GET /next", "GET /robots.txt"}, request) && !strings.Contains(request, "wendnosuchpage") {
					t.Errorf("the site got %s", request)
				}
			}
			for _, reason := range []string{
				"a beacon", "a WebSocket", "a form", "a new window", "a POST to another site", "a request that would change something",
				"a request that acts (--allow-actions)", "disallowed by robots.txt",
			} {
				if result.Summary.HeldBack[reason] == 0 {
					t.Errorf("%q is not among %v", reason, result.Summary.HeldBack)
				}
			}
		})
	}
}

func TestAPostCarriesNoLoginUnlessAllowed(t *testing.T) {
	for allow, want := range map[bool]string{false: "POST /graphql", true: "POST /graphql id=1Bearer x"} {
		s := serve(t, map[string]string{
			"/":        script(`fetch("/graphql", {method: "POST", body: "{boats}", headers: {Authorization: "Bearer x"}}).then((r) => r.text()).then(link)`),
			"/graphql": "gone",
		})
		client := &fetch.Client{Cookies: []*http.Cookie{{Domain: "127.0.0.1", Name: "id", Value: "1"}}}
		result := checkWith(t, s.URL, crawl.Config{Client: client, AllowActions: allow})
		wantProblems(t, result, s.URL, map[string]string{"/gone": "broken"})
		if !slices.Contains(s.requests(), want) || (len(result.Summary.HeldBack) == 0) != allow {
			t.Errorf("got %q, and held back %v; want %s", s.requests(), result.Summary.HeldBack, want)
		}
	}
}

func TestOtherHostsAndTheirScripts(t *testing.T) {
	cdn := serve(t, map[string]string{"/a.js": `link("gone")`})
	s := serve(t, map[string]string{"/": script("") + `<script src="` + cdn.URL + `/a.js"></script><script src="` + cdn.URL + `/b.js"></script>`})
	result := checkWith(t, s.URL, crawl.Config{Offline: true})
	if len(cdn.requests()) > 0 || result.Summary.Broken > 0 || result.Summary.HeldBack["another host (--offline)"] != 2 {
		t.Errorf("offline, asked for %q, with %+v", cdn.requests(), result.Summary)
	}
	client := &fetch.Client{Header: func(u weburl.URL) http.Header {
		return map[string]http.Header{s.Listener.Addr().String(): {"Authorization": {"secret"}}}[u.Host()]
	}}
	wantProblems(t, checkWith(t, s.URL, crawl.Config{Client: client}), s.URL, map[string]string{"/gone": "broken", cdn.URL + "/b.js": "broken: 404"})
	if got := slices.Sorted(slices.Values(cdn.requests())); !slices.Equal(got, []string{"GET /a.js", "GET /b.js", "GET /robots.txt"}) {
		t.Errorf("the other host got %q", got)
	}
}

func TestAPagesRequestsWaitForTheirTurn(t *testing.T) {
	var open, most atomic.Int32
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n := open.Add(1); n > most.Load() {
			most.Store(n)
		}
		time.Sleep(5 * time.Millisecond)
		open.Add(-1)
		if !strings.Contains(r.URL.Path, ".") {
			_, _ = w.Write([]byte(script(`Promise.all([1, 2, 3, 4, 5, 6].map((n) => fetch(n + ".json"))).then(() => link("a", "b", "c", location.pathname + "#lost"))`)))
		}
	}))
	defer s.Close()
	result := checkWith(t, s.URL, crawl.Config{PerHost: 1, Delay: time.Millisecond})
	if most.Load() != 1 || result.Summary.Rendered != 4 {
		t.Errorf("%d requests at a time, for %d pages", most.Load(), result.Summary.Rendered)
	}
}

func TestCrawlDoesNotLinkTheDriver(t *testing.T) {
	imports, err := exec.Command(testenv.Program(t, "go"), "list", "-deps", "../crawl").Output()
	if err != nil || strings.Contains(string(imports), "chromedp") {
		t.Errorf("%v\n%s", err, imports)
	}
}

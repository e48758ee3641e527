package audit

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
	"github.com/wend/wend/weburl"
)

// auditOf crawls, and returns each finding as "name path", and the details by that.
func auditOf(t *testing.T, cfg crawl.Config, start weburl.URL) (found []string, details map[string]string) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "site.db")
	db, err := crawl.Open(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Run(t.Context(), cfg, start); err != nil {
		t.Fatal(err)
	}
	details = map[string]string{}
	err = engine.Read(t.Context(), name, func(db store.Reader) error {
		result, err := Run(t.Context(), db)
		for _, g := range result.Groups {
			for _, f := range g.Findings {
				line := g.Finding + " /" + strings.TrimPrefix(f.URL, start.String())
				found, details[line] = append(found, line), strings.ReplaceAll(f.Detail, start.String(), "/")
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(found)
	return found, details
}

func document(title, head, body string) string {
	return fmt.Sprintf("<!doctype html><head><title>%s</title>%s</head><body><main>%s</main>", title, head, body)
}

func canonical(path string) string { return `<link rel=canonical href="` + path + `">` }

func alternate(language, path string) string {
	return fmt.Sprintf(`<link rel=alternate hreflang=%s href="%s">`, language, path)
}

func faultySite() map[string]string {
	pages := map[string]string{
		"/untitled": document(" ", "", "Nameless"),
		"/twin1":    document("Twin", "", "Castor"), "/twin2": document("Twin", "", "Pollux"),
		"/clock1": document("One", "", "The same words. Made at CLOCK."), "/clock2": document("Two", "", "The same words. Made at CLOCK."),
		"/price1": document("Cheap", "", "It costs 3."), "/price2": document("Dear", "", "It costs 4."),
		"/blank1": document("Blank", "", ""), "/blank2": document("Void", "", ""),
		"/original": document("Original", canonical("/original"), "Words"), "/print": document("Original", canonical("/original"), "Words"),
		"/loop1": document("Loop 1", canonical("/loop2"), "Round"), "/loop2": document("Loop 2", canonical("/loop1"), "And round"),
		"/chain": document("Chain", canonical("/print"), "Links"), "/dead": document("Dead", canonical("/gone"), "End"),
		"/moved": document("Moved", canonical("/to-original"), "On"), "/abroad": document("Abroad", canonical("https://elsewhere.example/"), "Far"),
		"/en": document("English", alternate("en", "/en")+alternate("de", "/de")+alternate("fr", "/fr")+alternate("cy", "/cy"), "Hello"),
		"/de": document("Deutsch", alternate("en", "/to-en"), "Hallo"), "/fr": document("Français", `<link rel=alternate href=/en>`, "Salut"),
		"/cy": document("Cymraeg", "", "Shwmae"),
		"/us": document("Colour", alternate("en-GB", "/uk"), "Alike"), "/uk": document("Colour", alternate("en-US", "/us"), "Alike"),
		"/card":   document("Card", `<meta property=og:image content="http://plain.example/card.png">`, "Shared"),
		"/shy":    document("Shy", canonical("/private"), "Both out"),
		"/hidden": document("Twin", `<meta name=robots content=noindex>`, "Listed"), "/private": document("Private", `<meta name=robots content=noindex>`, "Unlisted"),
		"/mixed": document("Mixed", "", `<img src="http://plain.example/a.png"><a href="http://plain.example/">A link is no load</a>`),
		"/sent1": `<meta http-equiv=refresh content="0; url=/">Moved`, "/sent2": `<meta http-equiv=refresh content="0; url=/">Moved`,
		"/slow": document("Slow", "", "Wait"), "/large": document("Large", "", strings.Repeat("word ", 250_000)),
		"/step1": document("Step 1", "", `First <a href=/step2>on</a>`),
	}
	var links strings.Builder
	for path := range pages {
		fmt.Fprintf(&links, "<a href=%s>page</a>", path)
	}
	pages["/"] = document("Home", "", links.String())
	for i := 2; i <= 5; i++ {
		pages[fmt.Sprint("/step", i)] = document(fmt.Sprint("Step ", i), "", fmt.Sprintf("Number %d <a href=/step%d>on</a>", i, min(i+1, 5)))
	}
	return pages
}

func TestEachCauseIsFound(t *testing.T) {
	pages, seconds := faultySite(), atomic.Int32{}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case path == "/sitemap.xml":
			fmt.Fprintf(w, `<?xml version="1.0"?><urlset><url><loc>https://%s/hidden</loc></url><url><loc>https://%[1]s/en</loc></url>
				<url><loc>https://%[1]s/step5</loc></url></urlset>`, r.Host)
			return
		case strings.HasPrefix(path, "/to-"):
			http.Redirect(w, r, "/"+path[len("/to-"):], http.StatusMovedPermanently)
			return
		case pages[path] == "":
			http.NotFound(w, r)
			return
		case path == "/cy":
			w.Header().Set("Link", `</en>; rel="alternate"; hreflang="en"`)
		case path == "/slow":
			time.Sleep(slowResponse + 50*time.Millisecond)
		}
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, strings.Replace(pages[r.URL.Path], "CLOCK", fmt.Sprintf("12:30:%02d", seconds.Add(1)%60), 1))
	}))
	defer server.Close()
	want := []string{
		"canonical /chain", "canonical /dead", "canonical /loop1", "canonical /loop2", "canonical /moved", "canonical /shy", "deep /step5",
		"duplicate-content /clock1", "duplicate-content /clock2", "duplicate-title /twin1", "duplicate-title /twin2", "hreflang /en",
		"large /large", "missing-title /untitled", "mixed-content /mixed", "noindex /hidden", "slow /slow",
	}
	start, _ := weburl.Parse(server.URL + "/")
	for _, prune := range []bool{false, true} {
		client := &fetch.Client{TLS: &tls.Config{InsecureSkipVerify: true}}
		found, details := auditOf(t, crawl.Config{Client: client, Sitemap: true, Prune: prune}, start)
		// A busy machine makes other pages slow too.
		found = slices.DeleteFunc(found, func(line string) bool { return strings.HasPrefix(line, "slow") && line != "slow /slow" })
		if !slices.Equal(found, want) {
			t.Errorf("with Prune %v, found\n%q, want\n%q", prune, found, want)
		}
		for line, want := range map[string]string{
			"canonical /chain":          "its canonical names yet another: /print -> /original",
			"canonical /loop1":          "its canonicals go round in a loop: /loop2 -> /loop1",
			"canonical /dead":           "its canonical /gone gives an error (404 Not Found)",
			"canonical /moved":          "its canonical /to-original redirects to /original",
			"hreflang /en":              "its fr version /fr has no hreflang link back",
			"duplicate-content /clock2": "has the same main text as /clock1",
		} {
			if details[line] != want {
				t.Errorf("%s: %q, want %q", line, details[line], want)
			}
		}
	}
}

func TestCertificatesNearTheirEnd(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		for days, want := range map[int]string{6: "6 days after the crawl", 60: "", -2: "expired on"} {
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.WriteString(w, document(r.URL.Path, "", r.URL.Path+"<a href=/a>a</a>"))
			}))
			server.EnableHTTP2, server.TLS = http2, &tls.Config{Certificates: []tls.Certificate{certificateUntil(t, time.Now().AddDate(0, 0, days))}}
			server.StartTLS()
			start, _ := weburl.Parse(server.URL + "/")
			found, details := auditOf(t, crawl.Config{Client: &fetch.Client{TLS: &tls.Config{InsecureSkipVerify: true}}}, start)
			server.Close()
			found = slices.DeleteFunc(found, func(line string) bool { return !strings.HasPrefix(line, "certificate") })
			if len(found) != min(len(want), 1) || !strings.Contains(details["certificate /"], want) {
				t.Errorf("with %d days left, found %q", days, details)
			}
		}
	}
}

func certificateUntil(t *testing.T, end time.Time) tls.Certificate {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotBefore: end.AddDate(0, -3, 0), NotAfter: end}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
}

func TestAFilesPublishedAddressIsNoOtherPage(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "old"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"index.html": document("Home", canonical("https://site.example/docs/"), `<a href=a.html>a</a><a href=b.html>b</a><a href=c.html>c</a><a href=./>home</a><a href=d.htm>d</a><a href=old/d.htm>d</a>`),
		"d.htm":      document("Fourth", canonical("https://site.example/docs/d"), "D"),
		"old/d.htm":  document("Fourth", canonical("https://site.example/docs/d"), "D"),
		"a.html":     document("Same", canonical("https://site.example/docs/a"), "A"),
		"b.html":     document("Same", canonical("https://site.example/docs/b.html"), "B"),
		"c.html":     document("Same", canonical("https://site.example/docs/a"), "A"),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	found, _ := auditOf(t, crawl.Config{}, folder.AsFolder(folder.FileURL(dir)))
	if want := []string{"duplicate-title /a.html", "duplicate-title /b.html"}; !slices.Equal(found, want) {
		t.Errorf("found %q, want %q", found, want)
	}
}

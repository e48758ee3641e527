package cli

import (
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/testkit/testservers"
)

// crawlOutcomes runs wend crawl, and returns "STATE REASON" for each URL.
func crawlOutcomes(t *testing.T, args ...string) map[string]string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "crawl.db")
	var output strings.Builder
	root := (&app{stdin: strings.NewReader(""), stdout: io.Discard, stderr: &output}).rootCommand()
	root.SetArgs(append([]string{"crawl", "--db", name, "--no-netrc"}, args...))
	if err := root.ExecuteContext(t.Context()); err != nil {
		t.Fatalf("%v\n%s", err, &output)
	}
	db, err := crawl.OpenSnapshot(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	outcomes := map[string]string{}
	for page, err := range db.Pages(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		outcomes[page.URL] = strings.TrimSpace(string(page.State) + " " + page.Reason)
	}
	return outcomes
}

// expectOutcomes checks how the outcome of each URL starts, and that there are
// no other URLs.
func expectOutcomes(t *testing.T, got, want map[string]string) {
	t.Helper()
	for _, url := range slices.Sorted(maps.Keys(want)) {
		if !strings.HasPrefix(got[url], want[url]) {
			t.Errorf("%s: got %q, want %q", url, got[url], want[url])
		}
	}
	for url, outcome := range got {
		if _, ok := want[url]; !ok {
			t.Errorf("%s: got %q, want no such page", url, outcome)
		}
	}
}

// serveFolder serves a folder over HTTP.
func serveFolder(t *testing.T, root string) string {
	server := httptest.NewServer(http.FileServer(http.Dir(root)))
	t.Cleanup(server.Close)
	return server.URL
}

// Each protocol's first page is linked only from the protocol before it.
func TestOneCrawlCrossesEveryProtocol(t *testing.T) {
	t.Parallel()
	webRoot := testservers.Tree(t, map[string]string{"end.html": `<a href="dead">dead</a>`})
	web := serveFolder(t, webRoot)
	news := "news://" + testservers.SN(t, testservers.Article{
		MessageID: "one@example.org", Subject: "Onward", Body: "See " + web + "/end.html for the end.\n",
	})
	gemini := "gemini://" + testservers.Pygopherd(t, testservers.Tree(t, map[string]string{
		"start.gmi": "=> dead.gmi\n=> " + news + "/local.test\n=> " + news + "/dead@example.org\n",
	}), testservers.NewCertificate(t))
	gopher := "gopher://" + testservers.Gophernicus(t, testservers.Tree(t, map[string]string{
		"gophermap": "0Dead\t/dead.txt\nhOnward\tURL:" + gemini + "/start.gmi\n.\n",
	}))
	ftpRoot := testservers.Tree(t, map[string]string{
		"pub/next.html": `<a href="dead.zip">dead</a> <a href="` + gopher + `/">onward</a>`, "pub/data.zip": "PK",
	})
	ftp := "ftp://" + testservers.Vsftpd(t, ftpRoot)
	testservers.Write(t, webRoot, map[string]string{"index.html": `<a href="` + ftp + `/pub/">onward</a>`})

	expectOutcomes(t, crawlOutcomes(t, "--scope", "host", web+"/"), map[string]string{
		web + "/":                  "ok",
		ftp + "/pub/":              "ok",
		ftp + "/pub/data.zip":      "ok",
		ftp + "/pub/next.html":     "ok",
		ftp + "/pub/dead.zip":      "broken 550 Failed to open file",
		gopher + "/":               "ok",
		gopher + "/0/dead.txt":     "broken 3 File or directory not found",
		gemini + "/start.gmi":      "ok",
		gemini + "/dead.gmi":       "broken 51 ",
		news + "/local.test":       "ok",
		news + "/one@example.org":  "ok",
		news + "/dead@example.org": "broken 430 ",
		web + "/end.html":          "ok",
		web + "/dead":              "broken 404 Not Found",
	})
}

func TestCrawlObeysRobotsOnGopherAndGemini(t *testing.T) {
	t.Parallel()
	address := testservers.Pygopherd(t, testservers.Tree(t, map[string]string{
		"robots.txt": "User-agent: *\nDisallow: /docs/private\n", "docs/open.txt": "a\n", "docs/private.txt": "b\n",
	}), testservers.NewCertificate(t))
	gopher, gemini := "gopher://"+address, "gemini://"+address
	want := map[string]string{
		gopher + "/1/docs": "ok", gopher + "/0/docs/open.txt": "ok", gopher + "/0/docs/private.txt": "blocked disallowed by robots.txt",
		gemini + "/docs/": "ok", gemini + "/docs/open.txt": "ok", gemini + "/docs/private.txt": "blocked disallowed by robots.txt",
	}
	expectOutcomes(t, crawlOutcomes(t, gopher+"/1/docs", gemini+"/docs/"), want)
	for url := range want {
		want[url] = "ok"
	}
	expectOutcomes(t, crawlOutcomes(t, "--ignore-robots", gopher+"/1/docs", gemini+"/docs/"), want)
}

func TestCrawlLeavesFTPSymlinkLoops(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T, string) string{
		"vsftpd":    func(t *testing.T, root string) string { return testservers.Vsftpd(t, root) },
		"pyftpdlib": func(t *testing.T, root string) string { return testservers.Pyftpdlib(t, root, "") },
	} {
		t.Run(name, func(t *testing.T) {
			ftp := "ftp://" + start(t, testservers.Tree(t, map[string]string{"a/file.bin": "x", "a/up": "-> ..", "a/self": "-> ."}))
			got := crawlOutcomes(t, ftp+"/")
			// Only some listings tell that a link leads to a directory.
			delete(got, ftp+"/a/up")
			delete(got, ftp+"/a/self")
			expectOutcomes(t, got, map[string]string{
				ftp + "/": "ok", ftp + "/a/": "ok", ftp + "/a/file.bin": "ok",
				ftp + "/a/up/": "redirect symbolic link loop", ftp + "/a/self/": "redirect symbolic link loop",
			})
		})
	}
}

func TestCrawlCutsOffAnFTPLoopThatTheServerHides(t *testing.T) {
	t.Parallel()
	server := testservers.MockFTP(t,
		map[string]testservers.Act{"CWD": testservers.Send("250 ok\r\n"), "PWD": testservers.Send("500 what?\r\n")},
		map[string]testservers.FTPTransfer{"LIST": {Data: testservers.Send("drwxr-xr-x 2 0 0 0 Jan 01 2020 again\r\n"), Reply: "226 done"}})
	ftp := "ftp://" + server.Address
	expectOutcomes(t, crawlOutcomes(t, "--max-repeats", "2", ftp+"/"), map[string]string{
		ftp + "/": "ok", ftp + "/again/": "ok", ftp + "/again/again/": "ok",
		ftp + "/again/again/again/": "unverified a path segment stands more than 2 times (--max-repeats)",
	})
}

// A faultyProtocol can put a faulty behaviour in the place of a server's answer,
// and in the place of a document's content.
type faultyProtocol struct {
	inAnswer, inContent func(testservers.Act) (url string)
	line                string // of content, with no link in it
}

func faultyProtocols(t *testing.T) map[string]faultyProtocol {
	type act = testservers.Act
	after := func(head string, rest act) act {
		return func(conn net.Conn) { testservers.Say(conn, head); rest(conn) }
	}
	// These servers have no robots.txt, and hang up when asked for it.
	exceptRobots := func(answer act) func(string) act {
		return func(line string) act {
			if strings.HasSuffix(line, "robots.txt") {
				return testservers.Send("")
			}
			return answer
		}
	}
	certificate := testservers.NewCertificate(t)
	gopher := func(a act) string { return "gopher://" + testservers.OneLine(t, nil, exceptRobots(a)) + "/1menu" }
	gemini := func(a act) string {
		return "gemini://" + testservers.OneLine(t, certificate.Server, exceptRobots(a)) + "/"
	}
	news := func(a act) string {
		return "news://" + testservers.MockNNTP(t, map[string]act{"ARTICLE": func(conn net.Conn) { a(conn); conn.Close() }}).Address + "/a@b"
	}
	return map[string]faultyProtocol{
		"ftp": {
			inAnswer: func(a act) string { return "ftp://" + testservers.Mock(t, a) + "/" },
			inContent: func(a act) string {
				transfers := map[string]testservers.FTPTransfer{"RETR": {Data: a, Reply: "426 aborted"}}
				return "ftp://" + testservers.MockFTP(t, nil, transfers).Address + "/a.html"
			},
			line: "<p>text</p>\n",
		},
		"gopher": {inAnswer: gopher, inContent: gopher, line: "itext\t\thost\t1\r\n"},
		"gemini": {
			inAnswer: gemini, inContent: func(a act) string { return gemini(after("20 text/gemini\r\n", a)) },
			line: "text\n",
		},
		"nntp": {
			inAnswer: news, inContent: func(a act) string { return news(after("220 0 <a@b>\r\nSubject: a\r\n\r\n", a)) },
			line: "text\r\n",
		},
	}
}

// breakOff sends text and hangs up, under TLS in the middle of a record.
func breakOff(text string) testservers.Act {
	return func(conn net.Conn) {
		testservers.Say(conn, text)
		if secure, ok := conn.(*tls.Conn); ok {
			testservers.Say(secure.NetConn(), "\x17\x03\x03\x01\x00part")
			secure.NetConn().Close()
		}
	}
}

func TestCrawlRecordsFaultyServersAndGoesOn(t *testing.T) {
	t.Parallel()
	want := map[string]string{}
	for name, p := range faultyProtocols(t) {
		want[p.inAnswer(testservers.Silence)] = "broken timed out"
		want[p.inAnswer(testservers.Drip("2", "2"))] = "broken timed out"
		want[p.inAnswer(testservers.Send("\x00\x01garbage\r\n"))] = "broken the reply is not "
		want[p.inContent(testservers.Drip(p.line, p.line))] = "broken timed out"
		want[p.inContent(testservers.Flood("", p.line))] = "unverified larger than 65536 bytes (--max-body)"
		want[p.inContent(breakOff(p.line+p.line[:3]))] = "broken transfer cut short"
		if name == "gopher" {
			want[p.inAnswer(testservers.Flood(p.line, "1"))] = "broken a menu line is longer than"
		} else {
			want[p.inAnswer(testservers.Flood("", "2"))] = "broken a reply line is longer than"
			want[p.inAnswer(testservers.Send("2"))] = "broken transfer cut short"
		}
	}
	want["ftp://"+testservers.Mock(t, testservers.Flood("220-welcome\r\n", "more\r\n"))+"/"] = "broken an FTP reply is longer than"
	want["gemini://"+testservers.Mock(t, testservers.Send("this is not TLS\r\n"))+"/"] = "broken the reply is not TLS"

	var page strings.Builder
	for url := range want {
		fmt.Fprintf(&page, "<a href=%q>a fault</a>\n", url)
	}
	web := serveFolder(t, testservers.Tree(t, map[string]string{"index.html": page.String() + `<a href="last.html">last</a>`, "last.html": ""}))
	want[web+"/"], want[web+"/last.html"] = "ok", "ok"
	expectOutcomes(t, crawlOutcomes(t, "--scope", "host", "--timeout", "4s", "--max-body", "65536", "--retries", "0", web+"/"), want)
}

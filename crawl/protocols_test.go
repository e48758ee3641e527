package crawl_test

import (
	"crypto/tls"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/testkit/testservers"
)

// Silence, floods, drips and garbage on these protocols are tested with the command.

type act = testservers.Act

func TestRedirectLoopsOnGeminiAndGopher(t *testing.T) {
	gemini := "gemini://" + testservers.OneLine(t, testservers.NewCertificate(t).Server, func(line string) act {
		switch {
		case strings.HasSuffix(line, "/a"):
			return testservers.Send("30 /b\r\n")
		case strings.HasSuffix(line, "/b"):
			return testservers.Send("31 /a\r\n")
		}
		return testservers.Send("30 " + line + "x\r\n")
	})
	s := newSession(t, gemini)
	s.run(crawl.Config{}, "/a", "/x")
	s.expectSome("/a broken redirect loop", "/b broken redirect loop", "/"+strings.Repeat("x", 21)+" broken more than 20 redirects")

	// A "URL:" selector is Gopher's redirect.
	site := newSite(t, routes{})
	item := "gopher://" + testservers.OneLine(t, nil, func(string) act { return testservers.Send("") }) + "/hURL:" + site.URL + "/"
	site.set("/", redirect(item))
	s = newSession(t, site.URL)
	s.run(crawl.Config{}, "/")
	s.expect("/ broken redirect loop", item+" broken redirect loop")
}

func TestBadCertificatesOnOtherProtocols(t *testing.T) {
	untrusted := testservers.NewCertificate(t).Server
	address := testservers.Mock(t, func(conn net.Conn) { _ = tls.Server(conn, untrusted).Handshake() })
	starts := []string{"ftps://" + address + "/", "gophers://" + address + "/", "gemini://" + address + "/"}
	s := newSession(t, "")
	s.run(crawl.Config{Client: &fetch.Client{TLS: testservers.NewCertificate(t).Client}}, starts...)
	s.expect(starts[0]+" broken certificate", starts[1]+" broken certificate", starts[2]+" broken certificate")
}

func TestEndlessListings(t *testing.T) {
	ftp := "ftp://" + testservers.MockFTP(t, map[string]act{"SIZE": testservers.Send("213 1\r\n")}, map[string]testservers.FTPTransfer{
		"LIST": {Data: testservers.Flood("", "-rw-r--r-- 1 0 0 1 Jan 01 2020 a.zip\r\n")},
	}).Address
	news := "news://" + testservers.MockNNTP(t, map[string]act{
		"LIST":    testservers.Flood("215 groups\r\n", "local.test 1 1 y\r\n"),
		"GROUP":   testservers.Send("211 1 1 1 local.test\r\n"),
		"OVER":    testservers.Flood("224 overview\r\n", "1\tsubject\tme\ttoday\t<a@b>\t\t1\t1\r\n"),
		"ARTICLE": testservers.Send("220 0 <a@b>\r\nSubject: a\r\n\r\n.\r\n"),
	}).Address
	s := newSession(t, "")
	s.run(crawl.Config{MaxBody: 1 << 16}, ftp+"/", news+"/*")
	s.expect(ftp+"/ unverified --max-body", ftp+"/a.zip ok",
		news+"/* unverified --max-body", news+"/local.test unverified --max-body", news+"/a@b ok")
}

func TestListingThatTheServerCutsShort(t *testing.T) {
	ftp := "ftp://" + testservers.MockFTP(t, map[string]act{"SIZE": testservers.Send("213 1\r\n")}, map[string]testservers.FTPTransfer{
		"LIST": {Data: testservers.Send("-rw-r--r-- 1 0 0 1 Jan 01 2020 a.zip\r\n"), Reply: "226 Output truncated to 1 matches"},
	}).Address
	s := newSession(t, "")
	s.run(crawl.Config{}, ftp+"/")
	s.expect(ftp+"/ unverified cut the listing short", ftp+"/a.zip ok")
}

func TestADeadLinkInNewsIsNoOutage(t *testing.T) {
	dead := closedURL(t)
	server := testservers.MockNNTP(t, map[string]act{
		"ARTICLE": testservers.Send("220 0 <a@b>\r\nSubject: a\r\n\r\nSee " + dead + "/gone\r\n.\r\n"),
	}).Address
	for _, name := range []string{server, "news://" + server} {
		s := newSession(t, "")
		s.run(crawl.Config{Client: &fetch.Client{NewsServer: name}, CheckExternal: true, Retries: new(0)}, "news:a@b")
		s.expect("news:a@b ok", dead+"/gone broken refused")
	}
}

func TestADeadLinkAfterProsperoIsNoOutage(t *testing.T) {
	dead := closedURL(t)
	file := "prospero://" + testservers.Prospero(t, func(int) bool { return false }) + "/" + testservers.ProsperoRoot + "/hello.txt"
	s := newSession(t, "")
	s.run(crawl.Config{Concurrency: 1, Retries: new(0)}, file, dead)
	s.expect(file+" ok", dead+"/ broken refused")
}

func TestABusyHostIsHeardHoweverItIsSpelled(t *testing.T) {
	var requests atomic.Int32
	address := testservers.OneLine(t, testservers.NewCertificate(t).Server, func(string) act {
		requests.Add(1)
		return testservers.Send("44 3600\r\n")
	})
	port := strings.TrimPrefix(address, "127.0.0.1")
	s := newSession(t, "gemini://localhost"+port)
	s.run(crawl.Config{IgnoreRobots: true}, "gemini://LOCALHOST"+port+"/")
	s.expect("/ unverified Retry-After")
	same(t, "requests", requests.Load(), 1)
}

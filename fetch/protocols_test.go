package fetch_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

// A testClient is a client that describes each answer in one string.
type testClient struct {
	fetch.Client
	t *testing.T
}

func newTestClient(t *testing.T) *testClient {
	v := &testClient{t: t}
	v.Timeout = 20 * time.Second
	v.Proxy = func(weburl.URL) (weburl.URL, error) { return weburl.URL{}, nil }
	t.Cleanup(func() { v.Close() })
	return v
}

// describe gives "TYPE: BODY", "redirect: URL", "STATUS: CODE WORDS" or "error: REASON".
func (v *testClient) describe(req fetch.Request) string {
	resp, err := v.Send(v.t.Context(), req)
	var body []byte
	if err == nil {
		body, err = io.ReadAll(resp.Body)
		resp.Body.Close()
	}
	switch {
	case err != nil:
		return "error: " + errors.Unwrap(err).Error()
	case resp.Status == fetch.OK:
		return resp.MediaType + ": " + string(body)
	case resp.Status == fetch.Redirect:
		return "redirect: " + resp.Location.String()
	}
	return fmt.Sprintf("%v: %d %s", resp.Status, resp.Code, resp.Message)
}

// expect checks the description of an answer, in which "…" stands for any text.
func (v *testClient) expect(req fetch.Request, want string) {
	v.t.Helper()
	pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*") + "$"
	if got := v.describe(req); !regexp.MustCompile(pattern).MatchString(got) {
		v.t.Errorf("%s:\n got %.600q\nwant %.600q", req.URL, got, want)
	}
}

func (v *testClient) gets(url, want string) {
	v.t.Helper()
	v.expect(fetch.Request{URL: weburl.MustParse(url)}, want)
}

func (v *testClient) confirms(url, want string) {
	v.t.Helper()
	v.expect(fetch.Request{URL: weburl.MustParse(url), Head: true}, want)
}

// listed returns the URLs of a listing.
func (v *testClient) listed(url string) (urls []string) {
	_, listing, _ := strings.Cut(v.describe(fetch.Request{URL: weburl.MustParse(url)}), ": ")
	for line := range strings.Lines(listing) {
		target, _, _ := strings.Cut(line, "\t")
		urls = append(urls, target)
	}
	return urls
}

func expectCommands(t *testing.T, server *testservers.Dialogue, want ...string) {
	t.Helper()
	if got := server.Log(); got != strings.Join(want, "\n") {
		t.Errorf("the server received\n%s\n\nwant\n%s", got, strings.Join(want, "\n"))
	}
}

// streamURLs are URLs of every protocol that runs over TCP and waits for an answer.
var streamURLs = []string{
	"ftp://%s/a", "ftps://%s/a", "gopher://%s/", "gophers://%s/", "gopher://%s/2?ann", "gemini://%s/", "news://%s/a.b",
	"whois://%s/a", "finger://%s/a", "wais://%s/db?a", "z39.50r://%s/db?a",
}

func TestEveryProtocolTimesOut(t *testing.T) {
	address := testservers.Mock(t, testservers.Silence)
	for _, format := range streamURLs {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			u := weburl.MustParse(fmt.Sprintf(format, address))
			hasty := newTestClient(t)
			hasty.Timeout = 100 * time.Millisecond
			if _, err := hasty.Do(t.Context(), u); !errors.Is(err, fetch.ErrTimeout) {
				t.Errorf("with a Timeout: %v", err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer time.AfterFunc(50*time.Millisecond, cancel).Stop()
			if _, err := newTestClient(t).Do(ctx, u); !errors.Is(err, context.Canceled) {
				t.Errorf("canceled: %v", err)
			}
		})
	}
}

func TestEveryProtocolObeysAllow(t *testing.T) {
	v := newTestClient(t)
	v.Allow = func(netip.Addr) bool { return false }
	v.Dial = func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("dialed") }
	for _, format := range append([]string{"prospero://%s/a", "telnet://%s", "rlogin://%s", "tn3270://%s"}, streamURLs...) {
		v.gets(fmt.Sprintf(format, "127.0.0.1"), "error: address 127.0.0.1 is not allowed")
	}
}

func TestLineBreaksAreNeverSent(t *testing.T) {
	address := testservers.Mock(t, func(conn net.Conn) {
		if sent, _ := io.ReadAll(conn); len(sent) > 0 {
			t.Errorf("the server received %q", sent)
		}
	})
	v := newTestClient(t)
	for _, url := range []string{
		"ftp://HOST/a%0D%0ADELE%20b", "ftp://HOST/a%0A/b", "ftp://a%0Ab@HOST/", "ftp://a:b%00@HOST/", "gopher://HOST/0a%0D%0Ab",
		"gopher://HOST/7a%09b%0A", "gopher://HOST/2?a%0Ab", "news://HOST/a%0Ab", "news://HOST/a%0D@b", "finger://HOST/a%0Ab", "whois://HOST/a%00",
	} {
		if _, err := v.Do(t.Context(), weburl.MustParse(strings.Replace(url, "HOST", address, 1))); !errors.Is(err, fetch.ErrInvalidURL) {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestTerminalServicesAreOnlyConfirmed(t *testing.T) {
	received := make(chan string)
	address := testservers.Mock(t, func(conn net.Conn) {
		sent, _ := io.ReadAll(conn)
		received <- string(sent)
	})
	for _, format := range []string{"telnet://guest:pw@%s", "rlogin://guest@%s", "tn3270://%s", "gopher://%s/8guest"} {
		newTestClient(t).gets(fmt.Sprintf(format, address), ": ")
		sent := <-received
		if sent != "" {
			t.Errorf("%s: sent %q", format, sent)
		}
	}
}

// serveReplies is a server that looks its answer up by the request line.
func serveReplies(t *testing.T, config *tls.Config, replies map[string]string) string {
	return testservers.OneLine(t, config, func(line string) testservers.Act { return testservers.Send(replies[line]) })
}

func TestFingerd(t *testing.T) {
	v := newTestClient(t)
	server := testservers.Fingerd(t)
	v.gets("finger://"+server+"/root", "text/plain: Login: root…")
	v.gets("finger://root@"+server, "text/plain: Login: root…")
	v.gets("finger://"+server+"//W%20root", "text/plain: Login: root…")
	v.gets("finger://"+server+"/nobody-here", "not found: 0 no such user")
}

func TestWhoisStandIn(t *testing.T) {
	v := newTestClient(t)
	server := "whois://" + serveReplies(t, nil, map[string]string{"-T dn example.test": "Domain: EXAMPLE.TEST\r\n"})
	v.gets(server+"/-T%20dn%20example.test", "text/plain: Domain: EXAMPLE.TEST\r\n")
	v.gets(server+"/other", "error: transfer cut short")
}

func TestWAISRecordings(t *testing.T) {
	v := newTestClient(t)
	server := "wais://" + testservers.WAIS(t)
	v.gets(server+"/demo", "text/x-wend-listing: "+server+"/demo/WSRC/…\t…\n"+server+"/demo/TEXT/…Catalog…")
	v.gets(server+"/demo?ship", "text/x-wend-listing: …\tLighthouse keeping\n")
	harbour := "text/plain: " + string(testservers.Recording(t, "wais/harbour.txt"))
	hit := v.listed(server + "/demo?ship")[0]
	v.gets(hit, harbour)
	v.gets(strings.Replace(hit, "/TEXT/79/", "/TEXT/", 1), harbour)
	v.gets(strings.ReplaceAll(hit, "harbour", "harbouz"), "not found: 0 SF …Missing DocID…")
	v.gets(v.listed(server + "/demo?ledger")[0], "text/plain: "+string(testservers.Recording(t, "wais/ledger.txt")))
	v.gets(server+"/nope?ship", "not found: 0 S1 …")
}

func TestProsperoRecordings(t *testing.T) {
	v := newTestClient(t)
	root := "prospero://" + testservers.Prospero(t, func(n int) bool { return n == 1 }) + "/" + testservers.ProsperoRoot
	const listed = "prospero://localhost:9111/" + testservers.ProsperoRoot
	v.gets(root, "text/x-wend-listing: "+listed+"/hello.txt\thello.txt\n…"+listed+"/sub\tsub/\n"+listed+"/two%20words.txt\ttwo words.txt\n")
	v.gets(root+"/hello.txt", "text/plain: Hello from Prospero.\nIt's the second line.\n")
	v.gets(root+"/sub/big.txt", "text/plain: "+string(testservers.Recording(t, "prospero/big.txt")))
	v.gets(root+"/missing", "not found: 0 NOT-FOUND")
}

func TestProsperoObjectsKeptElsewhere(t *testing.T) {
	const method = "ATTRIBUTE OBJECT INTRINSIC ACCESS-METHOD SEQUENCE "
	server := "prospero://" + testservers.MockUDP(t, func(request []byte) [][]byte {
		answer := "NONE-FOUND"
		switch text := string(request); {
		case strings.Contains(text, "moved"):
			answer = "FORWARDED INTERNET-D THERE.TEST(99) ASCII /new 0"
		case strings.Contains(text, "DIRECTORY"):
			answer = "FAILURE NOT-A-DIRECTORY"
		case strings.Contains(text, "#ALL ASCII ftp"):
			answer = method + "AFTP INTERNET-D THERE.TEST ASCII /pub/a.tar BINARY"
		case strings.Contains(text, "#ALL ASCII local"):
			answer = method + "LOCAL '' '' ASCII /notes"
		}
		return [][]byte{append([]byte{3, request[1], request[2]}, answer...)}
	})
	v := newTestClient(t)
	v.gets(server+"/moved", "redirect: prospero://there.test:99//new")
	v.gets(server+"/ftp", "redirect: ftp://there.test/pub/a.tar")
	v.gets(server+"/local", "text/plain: ACCESS-METHOD: LOCAL…/notes\n")
}

func TestYazZtest(t *testing.T) {
	v := newTestClient(t)
	server := testservers.YazZtest(t)
	record := "z39.50r://" + server + "/Default?1"
	v.gets(record, "text/plain: 00366nam…\n245 10 $a How to program a computer\n…")
	v.gets(record+";rs=usmarc", "application/marc: 00366nam…\x1faHow to program a computer\x1e…\x1d")
	v.gets(record+";rs=sutrs", "text/plain: This is dummy SUTRS record number 1\n")
	v.gets(record+";esn=marcxml;rs=grs-1+xml", "application/xml: <record…How to program a computer…</record>\n")
	v.gets(record+";rs=grs-1", `error: the record syntax "grs-1" is not …`)
	v.gets("z39.50r://"+server+"/Default?0", "not found: 0 no record matches")
	v.gets("z39.50r://"+server+"/Nope?1", "not found: 109 database unavailable: Nope")
	v.gets("z39.50s://"+server, "text/plain: Z39.50 server: GFS/YAZ…")
	v.gets("z39.50s://"+server+"/Default?23;rs=sutrs", "text/plain: …number 1\n\n…number 20\n\n…number 21\n\n…number 23\n")
}

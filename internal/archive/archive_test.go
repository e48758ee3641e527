package archive

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/weburl"
)

func recordOf(kind, path, block string, fields ...string) string {
	return fmt.Sprintf("WARC/1.0\r\nwarc-type: %s\r\nWARC-Target-URI: <http://a.test%s>\r\n%sContent-Length: %d\r\n\r\n%s\r\n\r\n",
		kind, path, strings.Join(append(fields, ""), "\r\n"), len(block), block)
}

func gzipped(parts ...string) string {
	var packed bytes.Buffer
	for _, part := range parts {
		w := gzip.NewWriter(&packed)
		_, _ = io.WriteString(w, part)
		w.Close()
	}
	return packed.String()
}

func zipped(method uint16, content string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	member, _ := w.CreateHeader(&zip.FileHeader{Name: "archive/data.warc.gz", Method: method})
	_, _ = io.WriteString(member, content)
	w.Close()
	return packed.String()
}

const ok = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"

// others has the habits of other programs.
var others = []string{
	recordOf("response", "/robots.txt", ok+"\r\n"),
	recordOf("response", "/", ok+"Transfer-Encoding: chunked\r\n\r\n2\r\nfr\r\n3;x\r\nont\r\n0\r\n\r\n", "WARC-Payload-Digest: sha1:A"),
	recordOf("response", "/decoded", ok+"Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\ndecoded"),
	recordOf("response", "/coded", "HTTP/1.1 100 Continue\r\n\r\n"+ok+"Content-Encoding: gzip\r\n\r\n"+gzipped("coded")),
	recordOf("revisit", "/again", ok+"\r\n", "WARC-Payload-Digest: sha1:a", "WARC-Truncated: length"),
	recordOf("response", "/dated", ok+"\r\nnew", "WARC-Date: 2020-01-02T00:00:00Z"),
	recordOf("response", "/dated", ok+"\r\nold", "WARC-Date: 2020-01-01T00:00:00Z"),
	recordOf("response", "/dated", "HTTP/1.1 503 Busy\r\n\r\n", "WARC-Date: 2020-01-03T00:00:00Z"),
	recordOf("response", "/posted", ok+"\r\nposted", "WARC-Record-ID: <a>"),
	recordOf("request", "/posted", "POST /posted HTTP/1.1\r\n\r\nx=1", "WARC-Concurrent-To: <a>"),
	recordOf("response", "/short", ok+"Content-Length: 9\r\n\r\nsho"),
	recordOf("response", "/old", "HTTP/1.1 301 Moved\r\nLocation: /dated\r\n\r\n"),
	recordOf("resource", "/last", "last", "Content-Type: text/plain"),
}

func openText(t *testing.T, content string) (*Archive, error) {
	path := filepath.Join(t.TempDir(), "a.warc")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	a, err := Open(t.Context(), path)
	if err == nil {
		t.Cleanup(a.Close)
	}
	return a, err
}

func get(t *testing.T, a *Archive, req fetch.Request) string {
	resp, err := a.Follow(t.Context(), req)
	if err != nil {
		return "error: " + err.Error()
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	if err != nil {
		return fmt.Sprintf("%s, then %v", body, err)
	}
	return string(body)
}

func request(path string) fetch.Request {
	return fetch.Request{URL: weburl.MustParse("http://a.test" + path)}
}

func TestOthersArchives(t *testing.T) {
	plain := strings.Join(others, "")
	for form, content := range map[string]string{
		"plain": plain, "members": gzipped(others...), "solid": gzipped(plain), "stored": zipped(zip.Store, gzipped(others...)), "deflated": zipped(zip.Deflate, plain),
	} {
		a, err := openText(t, content)
		if err != nil || a.Damage() != nil {
			t.Fatalf("%s: %v %v", form, err, a)
		}
		for path, want := range map[string]string{
			"/": "front", "/decoded": "decoded", "/coded": "coded", "/again": "front", "/%64ated": "new", "/old": "new", "/last": "last",
			"/posted": "error: http://a.test/posted: not in the archive", "/short": "sho, then http://a.test/short: cut short in the archive",
		} {
			if got := get(t, a, request(path)); got != want {
				t.Errorf("%s, %s: got %q, want %q", form, path, got, want)
			}
		}
		post := request("/posted")
		post.Method, post.Body = "POST", "x=1"
		if first, _ := a.FirstPage(); first.Path() != "/" || get(t, a, post) != "posted" {
			t.Errorf("%s: it starts at %s, and answers a POST with %q", form, first, get(t, a, post))
		}
	}
}

func TestATornArchiveIsReadAsFarAsItGoes(t *testing.T) {
	members := gzipped(others...)
	for form, content := range map[string]string{
		"plain": strings.TrimSuffix(strings.Join(others, ""), "st\r\n\r\n"), "members": members[:len(members)-3], "garbage": gzipped(others[:5]...) + "\x00\x00\x00\x00\x00\x00",
		"package": zipped(zip.Store, members)[:len(members)],
	} {
		a, err := openText(t, content)
		if err != nil {
			t.Fatalf("%s: %v", form, err)
		}
		if a.Damage() == nil || get(t, a, request("/coded")) != "coded" || a.Holds(request("/last").URL) {
			t.Errorf("%s: %q, %q", form, a.Damage(), a.Pages())
		}
	}
	for content, want := range map[string]string{"": "it is empty", "<html>": "no WARC or WACZ file", gzipped("text"): "no WARC or WACZ file", "PK": "cut short or damaged"} {
		if _, err := openText(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(strings.Join(others, ""))
	f.Add(gzipped(others[:3]...))
	f.Add(zipped(zip.Store, others[1]))
	f.Add(recordOf("metadata", "/", "Wend-State: broken\r\n Location: /", "Wend-Holds: outcome"))
	f.Fuzz(func(t *testing.T, content string) {
		a, err := openText(t, content)
		if err != nil {
			return
		}
		for _, u := range a.Pages() {
			if got := get(t, a, fetch.Request{URL: u}); strings.HasSuffix(got, ": not in the archive") && strings.HasPrefix(got, "error: "+u.String()) && u == u.WithoutCredentials() {
				t.Errorf("%s is listed, and not held", u)
			}
		}
		get(t, a, request("/"))
	})
}

package fetch

import (
	"errors"
	"io"
	"net/mail"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

func fileURL(t *testing.T, path ...string) string {
	t.Helper()
	u, err := weburl.FromFilePath(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return u.String()
}

func TestFileURLs(t *testing.T) {
	dir := testservers.Tree(t, map[string]string{"a #1.HTML": "<p>page", "sub/": ""})
	var c Client
	page := requestFor(fileURL(t, dir, "a #1.HTML") + "?query#fragment")
	resp, body := mustRead(t, &c, page)
	if resp.Status != OK || resp.MediaType != "text/html" || resp.Size != 7 || body != "<p>page" {
		t.Errorf("%+v, %q", resp, body)
	}
	for _, tt := range []struct {
		req    Request
		status Status
		body   string
	}{
		{Request{Head: true}, OK, ""},
		{Request{ETag: resp.ETag}, NotModified, ""},
		{Request{ETag: resp.ETag, Offset: 3}, OK, "page"},
		{Request{ETag: `"old"`, Offset: 3}, OK, "<p>page"},
		{Request{Offset: 8}, OK, "<p>page"},
	} {
		tt.req.URL = page.URL
		if resp, body := mustRead(t, &c, tt.req); resp.Status != tt.status || body != tt.body {
			t.Errorf("%+v: %v, %q", tt.req, resp.Status, body)
		}
	}
	root := fileURL(t, dir)
	wantBody(t, &c, root, root+"/a%20%231.HTML\ta #1.HTML\n"+root+"/sub/\tsub/\n")
	for _, missing := range []string{"/none", "/a%20%231.HTML/below"} {
		if resp, _ := mustRead(t, &c, requestFor(root+missing)); resp.Status != NotFound {
			t.Errorf("%s: %v", missing, resp.Status)
		}
	}
	if filepath.IsAbs(os.DevNull) {
		if resp, _ := mustRead(t, &c, requestFor(fileURL(t, os.DevNull))); resp.Status != Refused {
			t.Errorf("a device: %v", resp.Status)
		}
	}
}

func TestDataURLs(t *testing.T) {
	resp, body := mustRead(t, new(Client), requestFor("data:Text/HTML;charset=UTF-8;base64,PHA+ 4oKs#x"))
	if resp.MediaType != "text/html" || resp.Charset != "utf-8" || resp.Size != 6 || body != "<p>€" {
		t.Errorf("%+v, %q", resp, body)
	}
	for _, bad := range []string{"data:no-comma", "data:;base64,*"} {
		if err := drain(t.Context(), new(Client), bad); !errors.Is(err, ErrInvalidURL) {
			t.Errorf("%s: %v", bad, err)
		}
	}
}

func TestMailtoMessages(t *testing.T) {
	const mime = "MIME-Version: 1.0\nContent-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: "
	for url, want := range map[string]string{
		"a@x.test": "To: a@x.test\n\n",
		"a@x.test,b@x.test?cc=c@x.test&Subject=1+1%202&body=one%0D%0Atwo": "To: a@x.test, b@x.test\nCc: c@x.test\nSubject: 1+1 2\n\none\ntwo\n",
		"a@x.test?to=b@x.test":                      "To: a@x.test, b@x.test\n\n",
		"a@b%C3%BCcher.test?subject=%C3%A9&body=é":  "To: a@xn--bcher-kva.test\nSubject: =?utf-8?q?=C3=A9?=\n" + mime + "8bit\n\né\n",
		"a@x.test?body=a%0A.%0Ab":                   "To: a@x.test\n" + mime + "quoted-printable\n\na\n=2E\nb\n",
		"a@x.test?subject=hi%0D%0ABcc:%20b@x.test":  "To: a@x.test\nSubject: hi Bcc: b@x.test\n\n",
		"a@x.test?from=b@x.test&attach=/etc/passwd": "To: a@x.test\n\n",
	} {
		wantBody(t, new(Client), "mailto:"+url, want)
	}
	if resp, _ := mustRead(t, new(Client), requestFor("mailto:a@x.test?from=b&attach=c")); !strings.HasSuffix(resp.Message, ": attach, from") {
		t.Errorf("message %q", resp.Message)
	}
	for _, bad := range []string{"a@x.test?cc=b@x.test%0AX:%20y", "a@x.test%0ABcc:b@x.test", "nobody"} {
		if _, err := new(Client).Send(t.Context(), Request{URL: weburl.MustParse("mailto:" + bad), Head: true}); !errors.Is(err, ErrInvalidURL) {
			t.Errorf("%s: %v", bad, err)
		}
	}
}

// FuzzMailto checks that no URL can add a header or end the message early.
func FuzzMailto(f *testing.F) {
	f.Add("a@x.test?subject=%0AX:y&body=.%0A&cc=%C3%A9%20%3Cb@x.test%3E&references=" + strings.Repeat("a%20", 50))
	f.Fuzz(func(t *testing.T, rest string) {
		u, err := weburl.Parse("mailto:" + rest)
		if err != nil {
			return
		}
		_, text, err := readWhole(t.Context(), new(Client), Request{URL: u})
		if err != nil {
			return
		}
		message, err := mail.ReadMessage(strings.NewReader(text))
		if err != nil || strings.Contains(text, "\n.\n") {
			t.Fatalf("%q: %v", text, err)
		}
		for name := range message.Header {
			if !strings.Contains(" To Cc Bcc Subject Keywords In-Reply-To References Mime-Version Content-Type Content-Transfer-Encoding ", " "+name+" ") {
				t.Errorf("%q has the header %s", text, name)
			}
		}
	})
}

func TestMessagePartURLs(t *testing.T) {
	const message = "Message-ID: <m/1@x>\nContent-Type: multipart/related; boundary=b\n\n" +
		"--b\nContent-ID: <a%b@x>\nContent-Type: text/css; charset=KOI8-R\nContent-Transfer-Encoding: base64\n\ncHt9\n--b--\n"
	c := &Client{Messages: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(message)), nil }}
	wantBody(t, c, "mid:m%2F1@x", message)
	wantBody(t, c, "mid:m%2F1@x/a%25b@x", "p{}")
	if resp, body := mustRead(t, c, requestFor("cid:a%25b@x")); resp.MediaType != "text/css" || resp.Charset != "koi8-r" || body != "p{}" {
		t.Errorf("%+v, %q", resp, body)
	}
	if resp, _ := mustRead(t, c, requestFor("cid:other@x")); resp.Status != NotFound {
		t.Errorf("a missing part: %v", resp.Status)
	}
}

package cli

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/weburl"
)

func shownOnTerminal(mediaType, charset string, body io.Reader) (string, error) {
	var out strings.Builder
	err := showOnTerminal(&out, &fetch.Response{
		URL: weburl.MustParse("gopher://h/"), MediaType: mediaType, Charset: charset, Body: io.NopCloser(body),
	})
	return out.String(), err
}

func TestShownOnTerminal(t *testing.T) {
	for _, tt := range []struct{ mediaType, charset, body, want string }{
		{"text/plain", "", "", ""},
		{"text/plain", "", "a\r\nb\t€", "a\nb\t€\n"},
		{"text/plain", "utf-8", "\x1b[2Jx\ry\u202e\n", `\x1b[2Jx\x0dy\u202e` + "\n"},
		{"application/octet-stream", "", "caf\xe9\n", "café\n"},
		{"text/html", "koi8-r", "\xc4\xc1\n", "да\n"},
		{"text/plain", "", "\xff\xfeh\x00i\x00\n\x00", "hi\n"},
		{"image/svg+xml", "", "<svg/>\n", "<svg/>\n"},
		{"application/gopher-menu", "",
			"i  Welcome\x1b\t\tnull\t0\r\ni\t\t\t\r\n1Docs\t/docs\th\t70\r\nhHome\tURL:https://h/\th\t70\r\n.\r\n",
			"          Welcome\\x1b\n\nmenu    Docs\n          gopher://h/1/docs\nweb     Home\n          https://h/\n"},
		{"text/x-ftp-listing", "",
			"type=dir;modify=20200102030405; pub\r\ntype=file;size=1500000; caf\xe9\r\n",
			"2020-01-02 03:04           pub/\n                   1.5 MB  café\n"},
		{"text/x-wend-listing", "utf-8", "news://h/a.b\ta.b\x07\n", "a.b\\x07\n  news://h/a.b\n"},
	} {
		for _, body := range []io.Reader{strings.NewReader(tt.body), iotest.OneByteReader(strings.NewReader(tt.body))} {
			if got, err := shownOnTerminal(tt.mediaType, tt.charset, body); got != tt.want || err != nil {
				t.Errorf("%q is shown as %q, %v; want %q", tt.body, got, err, tt.want)
			}
		}
	}
}

func TestBinaryIsNotShownOnTerminal(t *testing.T) {
	for body, mediaType := range map[string]string{
		"\x7fELF\x02\x01\x01\x00": "text/plain", "GIF89a\x01\x00\x01\x00": "", "%PDF-1.4\n": "application/pdf",
	} {
		if got, err := shownOnTerminal(mediaType, "", strings.NewReader(body)); got != "" || err == nil || !strings.Contains(err.Error(), "-o FILE") {
			t.Errorf("%q is shown as %q, %v", body, got, err)
		}
	}
}

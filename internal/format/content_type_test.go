package format

import (
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for value, want := range map[string][2]string{
		`Text/HTML ; broken; Charset="UTF-8"`:        {"text/html", "utf-8"},
		"text/plain, text/html":                      {"text/html", ""},
		"text/html; charset=koi8-r, text/plain":      {"text/plain", ""},
		"text/html; charset=koi8-r, text/html, */*,": {"text/html", "koi8-r"},
		`text/html; x=",a/b"; charset=gbk`:           {"text/html", "gbk"},
		"text/gemini; lang=en,fr; charset=gbk":       {"text/gemini", "gbk"},
		"text/html charset=utf-8":                    {"text/html", ""},
		"text/html(comment)":                         {"text/html", ""},
		"*/*":                                        {},
		"text/":                                      {},
		"Unknown/Unknown":                            {},
		"application/unknown; charset=gbk":           {"", "gbk"},
		"html; charset='latin1'; charset=unheard":    {"", "latin1"},
		"": {},
	} {
		if mediaType, charset := Split(value); [2]string{mediaType, charset} != want {
			t.Errorf("%q: got %q and %q, want %q", value, mediaType, charset, want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(`Text/HTML ; broken; Charset="UTF-8", a/b`)
	f.Fuzz(func(t *testing.T, value string) {
		mediaType, charset := Split(value)
		if again, _ := Split(mediaType); again != mediaType || strings.ContainsAny(mediaType+charset, ";,") {
			t.Errorf("%q: got %q and %q", value, mediaType, charset)
		}
	})
}

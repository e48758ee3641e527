package urllist

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/wend/wend/weburl"
)

func summarize(t *testing.T, r io.Reader) string {
	t.Helper()
	var b strings.Builder
	for entry, err := range URLs(r) {
		switch {
		case err != nil:
			b.WriteString("error")
		case entry.Fault != nil:
			fmt.Fprintf(&b, "%d=%s ", entry.Line, entry.Fault.Code)
		default:
			fmt.Fprintf(&b, "%d=%.20s ", entry.Line, entry.Ref)
		}
	}
	return b.String()
}

func TestWaysOfSaving(t *testing.T) {
	const list = "a:é\n\n#b\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(list)
	for _, saved := range []string{
		list, utf16, "\ufeff" + list, "a:é\r\n\r\n#b", "a:é\r\r#b\r", "a:\xe9\n\n#b\n\x1a",
		" a:é\u00a0\t\n \n\ufeff#b\n\n", "<URL:a:é>\n\n<url: #b >", "<a:é>\n\n#b", "\"a:é\"\n\n#b", "URL: a:é\n\n#b",
	} {
		for _, r := range []io.Reader{strings.NewReader(saved), iotest.OneByteReader(strings.NewReader(saved))} {
			if got := summarize(t, r); got != "1=a:é 3=#b " {
				t.Errorf("%q reads as %q", saved, got)
			}
		}
	}
}

func TestLengthLimit(t *testing.T) {
	longest := strings.Repeat("a", MaxLength)
	list := "<URL:" + longest + ">\r\n" + longest + "a\n" + longest + longest + "\n" + strings.Repeat(" ", maxLine) + "a\nb"
	if got, want := summarize(t, strings.NewReader(list)), "1="+longest[:20]+" 2=too-long 3=too-long 4=too-long 5=b "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALineCutByAnErrorIsNotAURL(t *testing.T) {
	r := io.MultiReader(strings.NewReader("a:b\na:c"), iotest.ErrReader(errors.New("broken")))
	if got := summarize(t, r); got != "1=a:b error" {
		t.Errorf("got %q", got)
	}
}

func FuzzLists(f *testing.F) {
	f.Add("<URL:http://example.org/>\r\n\n\"a:b\"")
	f.Add("1Docs\t/docs\texample.org\t70\n.\nType=8\nHost=example.org\nURL: a\nHost=+")
	f.Fuzz(func(t *testing.T, text string) {
		last := 0
		for entry, err := range URLs(strings.NewReader(text)) {
			if err != nil || entry.Line <= last || strings.ContainsAny(entry.Ref, "\r\n") {
				t.Fatalf("%+v follows line %d", entry, last)
			}
			last = entry.Line
		}
		for entry, err := range GopherItems(strings.NewReader(text), weburl.URL{}) {
			if u, _ := weburl.Parse(entry.Ref); err != nil || u.IsZero() && entry.Fault == nil {
				t.Fatalf("%+v has neither a URL nor a fault", entry)
			}
		}
	})
}

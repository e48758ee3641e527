package links

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wend/wend/internal/format"
)

// largePages make a document of n distinct links in each format.
var largePages = []struct{ name, mediaType, head, item, tail string }{
	{"html", "text/html", "", `<a href="/%d">é</a>`, ""},
	{"srcset", "text/html", `<img srcset="`, "/%d?a&amp;b 1x,", `">`},
	{"css", "text/css", "", "p{x:url(/%d)}", ""},
	{"markdown list", "text/markdown", "", "- [a](/%d)\n", ""},
	{"markdown paragraph", "text/markdown", "", "[a](/%d)\n", ""},
	{"markdown titles", "text/markdown", "", "[a](/%d 't')\n", ""},
	{"markdown table", "text/markdown", "|a|b|\n|-|-|\n", "|`\\|`|[a](/%d)|\n", ""},
	{"markdown references", "text/markdown", "", "[%[1]d]: /%[1]d\n[%[1]d]\n\n", ""},
	{"markdown line", "text/markdown", "", "http://a/%d ", ""},
	{"rst paragraph", format.RST, "", "`a </%d>`__\n", ""},
	{"rst targets", format.RST, "", "a%[1]d_\n\n.. _a%[1]d: /%[1]d\n", ""},
	{"asciidoc line", format.AsciiDoc, "", "link:/%d[a]", ""},
	{"asciidoc sections", format.AsciiDoc, "", "== A\n\n<<a%d>>\n\n", ""},
	{"text", "text/plain", "", "http://a/%d ", ""},
	{"csv", "text/csv", "url,n\n", "http://a/%d,x\n", ""},
	{"mail", "message/rfc822", "Content-Transfer-Encoding: quoted-printable\n\n", "http://a/?n=3D%d\n", ""},
	{"bookmarks", format.Bookmarks, "[", `{"url":"http://a/%d"},`, "0]"},
	{"sitemap", "application/xml", "<urlset>", "<url><loc>http://a/%d</loc></url>", "</urlset>"},
	{"gemtext", "text/gemini", "", "=> /%d\n", ""},
	{"menu", "application/gopher-menu", "", "0a\t/%d\th\t70\r\n", ""},
	{"ftp", "text/x-ftp-listing", "", "f%d\r\n", ""},
}

func TestLargePages(t *testing.T) {
	for _, page := range largePages {
		// The slower formats are checked on less, to keep the suite quick.
		n := 5000
		if page.name == "html" {
			n = 200_000
		}
		d := mustParse(t, page.head+numbered(page.item, n)+page.tail, page.mediaType)
		if len(d.Links) != n || d.Truncated || !strings.Contains(d.Links[n-1].Ref, fmt.Sprint(n-1)) {
			t.Errorf("%s: %d links of %d, Truncated = %v", page.name, len(d.Links), n, d.Truncated)
		}
	}
}

func TestManyDefinitions(t *testing.T) {
	const n = 1000
	d := mustParse(t, numbered("[%[1]d]:\n/%[1]d\n", n)+numbered("[%d]\n", n), "text/markdown")
	if len(d.Links) != n || withPosition(d.Links[n-1]) != "/999@2000:1" || d.Truncated {
		t.Errorf("%d links of %d, Truncated = %v", len(d.Links), n, d.Truncated)
	}
}

// TestPathologicalMarkdown holds text on which the parser alone takes quadratic time.
func TestPathologicalMarkdown(t *testing.T) {
	const n = 1 << 18
	for name, tangle := range map[string]string{
		"destinations": strings.Repeat("[a](", n/4),
		"comments":     "a" + strings.Repeat("<!--", n/8),
		"emphasis":     strings.Repeat("_a ", n/6) + strings.Repeat("a* ", n/6),
		"quotations":   strings.Repeat(">", n),
		"lists":        strings.Repeat("- ", n/8) + "a",
	} {
		d := mustParse(t, tangle+" http://a/\n\n[b](after)", "text/markdown")
		wantStrings(t, name, each(d, ref), "http://a/", "after")
		if !d.Truncated {
			t.Errorf("%s: the limit is not reported", name)
		}
	}
	wide := strings.Repeat("|a", 20_000) + "\n" + strings.Repeat("|-", 20_000) + "\n" + strings.Repeat("a\n", 20_000)
	wantStrings(t, "table", each(mustParse(t, wide+"[b](last)", "text/markdown"), ref), "last")
}

func TestEndlessMarkdown(t *testing.T) {
	d := mustParse(t, "[a](first)"+strings.Repeat("\n", maxNodeStarts+1)+"http://a/last", "text/markdown")
	wantStrings(t, "links", each(d, ref), "first", "http://a/last")
	if !d.Truncated || d.HasAnchors {
		t.Errorf("Truncated = %v, HasAnchors = %v", d.Truncated, d.HasAnchors)
	}
}

func TestOffsetMapStaysSmall(t *testing.T) {
	var m offsetMap
	appendUnescapedMapped(nil, []byte(strings.Repeat("&", 1000)+"&lt;a"), 10, false, &m)
	if len(m) != 2 || m.source(1000) != 1010 || m.source(1001) != 1014 {
		t.Errorf("got %v", m)
	}
}

func numbered(format string, n int) string {
	var s []byte
	for i := range n {
		s = fmt.Appendf(s, format, i)
	}
	return string(s)
}

func BenchmarkLargePages(b *testing.B) {
	for _, page := range largePages {
		b.Run(page.name, func(b *testing.B) {
			body := page.head + numbered(page.item, 200_000) + page.tail
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				mustParse(b, body, page.mediaType)
			}
		})
	}
}

package links

import (
	"strings"
	"testing"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/weburl"
)

// In these bodies, the range of the one link is between « and », which are taken out.
func TestRanges(t *testing.T) {
	const ref = `é (a)'&copy;,x`
	for _, c := range []struct{ mediaType, body, spelled string }{
		{format.HTML, `<p>é<a href=" «a?b&amp;c&amp;» ">`, `é%20(a)&#39;&amp;copy;,x`},
		{format.HTML, "<meta charset=sjis>\x83\x5c<a href=«\x83\x5c.html»>", `%C3%A9%20(a)&#39;&amp;copy;,x`},
		{format.HTML, `<style>a{b:url(«a\29 \(»)}</style>`, `%C3%A9%20\(a\)\'&copy;,x`},
		{format.HTML, `é<p style="b:url(&quot;«a»&quot;)">`, `é%20(a)&#39;&amp;copy;,x`},
		{format.Markdown, "\ufeff[é](«a\\_b&amp;» 't')", `é%20(a)'&amp;copy;,x`},
		{format.Markdown, "\xe9 é «www.a.org».", `%C3%A9%20(a)'&amp;copy;,x`},
		{format.CSV, "a,b\n1,\"«http://a/\"\"b»\"", `é%20(a)'&copy;%2Cx`},
		{format.BibTeX, `@a{k, url={«http://a/b\_c»}}`, `é%20(a)'&copy;,x`},
		{format.Notebook, `{"cells":[{"cell_type":"markdown","source":"[a](«\u00e9\/b»)"}]}`, `é%20(a)'&copy;,x`},
		{format.BibTeX, `@a{k, doi={«»10.1000/1}}`, ""},
		{format.Mail, "A: b\n\n«»http://a/", ""},
	} {
		before, rest, _ := strings.Cut(c.body, "«")
		written, after, _ := strings.Cut(rest, "»")
		doc, err := Parse([]byte(before+written+after), testBase, c.mediaType)
		if err != nil || len(doc.Links) != 1 {
			t.Fatalf("%s: %v, %v", c.body, doc.Links, err)
		}
		l, start := doc.Links[0], len(before)*min(len(written), 1)
		if spelled, _ := doc.Spell(l, ref); int(l.Start) != start || int(l.End) != start+len(written) || string(spelled) != c.spelled {
			t.Errorf("%s: %d to %d, spelled %s", c.body, l.Start, l.End, spelled)
		}
	}
}

func TestALegacyQueryHasARange(t *testing.T) {
	for charset, written := range map[string]string{"windows-1252": "/\xe9?x=\xe9&amp;y=&eacute;&#x4e00;#\xe9", "shift_jis": "/q?x=\x93\xfa\x83\x41"} {
		page := `<a href="` + written + `">`
		doc, _ := Parse([]byte(page), weburl.MustParse("http://a.test/"), "text/html; charset="+charset)
		if l := doc.Links[0]; page[l.Start:l.End] != written {
			t.Errorf("%s: %q has the range %q", charset, l.Ref, page[l.Start:l.End])
		}
	}
}

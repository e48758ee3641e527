package links

import (
	"bytes"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/weburl"
)

// syntaxes holds, for each format, a sample cut into the pieces that mean something in it.
var syntaxes = map[string][]string{
	"text/html": slices.Concat(markupPieces, []string{
		"<svg>", "<desc>", "<g fill=url(a)>", "</svg>", "<template>", "</template>", "<base href=b/>", "<meta charset=sjis>", "\x83", "?",
		"<img alt=a srcset='", ",", "(", "<p style='", "url(", "<iframe srcdoc='", "&lt;", "<meta http-equiv=refresh content='0;", "\r",
		"<meta property=og:image content=a.b", "<use href=a>",
	}),
	"application/xhtml+xml": slices.Concat(markupPieces, []string{"<svg>", "<s:image href='a'", "<?xml-stylesheet ", "?>", "url(a)", "</svg>"}),
	"text/css":              {`@charset "sjis";`, "@import", " ", `"`, "a", "'", ";", "url(", `\`, "41", "\n", ")", "/*", "*/", "image-set(", "--a:", "var(--a", "\xff"},
	"text/markdown": {
		"---\n", "title: a\n", "# ", "a", "\n", "\r", "![", "[", "](", ")", "]", "[a]: ", "<", ">", "> ", "- ", "\t", " ", "|", "|-|\n", `\`, "`", "*", "_",
		"http://", "www.", "a@b.c", "&amp;", "<a href=x>", "</a>", "<h1>", "</h1>", "[^a]: ", "<script>", "</script>", "é", "\x00", `"`, "{#a}",
	},
	format.RST: {
		"a", "\n", "===\n", ".. ", "_", "a: ", "`", " <", ">", ":ref:", ":doc:", "``", "::", "   ", "\t", "- ", "toctree::", "image:: ", ":target: ",
		"raw:: html\n", "<a href=x>", "glossary::", "[a] ", "__ ", "http://a/", `\`, "|", "é", "\xff", "\r", "wend-ignore",
	},
	format.AsciiDoc: {
		"== ", "a", "\n", ":a: ", "http://a/", "{a}", "{", "[", "]", "[[", "#", ",", "<<", ">>", "xref:", "link:", "image::", "link=", "include::",
		"ifdef::a[", "endif::[]", "----\n", "++++\n", "<a href=x>", "+", " ", `\`, ":idseparator: ", ".", "é", "\xff", "\r", "// wend-ignore",
	},
	"text/plain": {"<", "URL:", "http://", "a", ".", "(", ")", "\n", "> ", ">", " ", "www.", "mailto:", "@", "news:", "*", "&gt", ";", "。", "\xff", "'"},
	"text/csv":   {"sep=", ";", "\n", "url", ",", `"`, "http://a/", " ", "b.pdf", "\t", "\r", "www.a", "|", "\u00a0", "\x00"},
	"application/mbox": {
		"From a\n", "Subject: =?latin1?q?a?=", " ", "\n", "Content-Type: multipart/mixed; boundary=a\n", "\n\n", "--a\n", "Content-Location: b/\n",
		"Content-Type: text/html; charset=utf-16\n", "Content-Type: text/plain; format=flowed; delsp=yes\n", "Content-Type: message/rfc822\n",
		"Content-Transfer-Encoding: base64\n", "Content-Transfer-Encoding: quoted-printable\n", "http://a/", "=", "E9", "\xe9", "<a href=x>", "--a--\n",
	},
	format.Bookmarks: {"[", "{", `"url"`, ":", `"a"`, ",", `"name":"é"`, "}", "]", "1"},
	format.Manifest:  {"{", `"icons":`, "[", `{"src":`, `"a"`, "}", ",", "]", `"start_url":`, "1", "\n"},
	format.BibTeX:    {"@a{k,", "@string{", "a", "=", "url={", "note=", `"`, "http://a/", `\_`, `\doi{`, "10.1000/1", "{", "}", "#", ",", "%", "\n", "doi={", " "},
	format.RIS:       {"TY  - A\n", "UR  - ", "http://a/", ";", " ", "\n", "DO  - ", "10.1000/1", "ID  - ", "\xff", "ER  -\n"},
	format.MARCText:  {"=LDR  a\n", "=001  ", "=856  40", "$u", "http://a/", "{dollar}", "$", " ", "\n", "=024  7", "$a", "$2doi"},
	format.MARCXML:   {"<record>", `<datafield tag="856">`, `<subfield code="u">`, "<![CDATA[", "http://a/", "]]>", "</subfield>", "</datafield>", "</record>", "\r\n"},
	format.URIList:   {"http://a/", ".", "\n", "#", " ", "\r", "\xff"},
	"application/xml": {
		"<rss>", "<urlset>", "<item xml:base='a/'>", "<title>", "a", "</title>", "<link>", "&amp;", "</link>", "<link href='b'/>", "<description>",
		"<![CDATA[", "<a href=c>", "]]>", "</description>", "<content type='xhtml'>", "</content>", "</item>", "<outline text='", "</", ">", "<!--",
	},
	"application/gzip":        {gzipped(sitemap), gzipped("http://a/"), "\x1f\x8b", "<"},
	"text/gemini":             {"#", "a", "\n", "=>", " ", "b", "\r", "```", "\xff"},
	"application/gopher-menu": {"1", "a", "\t", "/", "\th\t70", "\r\n", "h", "URL:", "8", "+", "!", ".", "\n", "\xff", "[", "iT\tTITLE"},
	"text/x-ftp-listing":      {"total 1\n", "lrwxrwxrwx 1 0 0 3 Jan  1  2020 ", "a", " -> ", "/", "\r", "\n", "type=dir; ", "\xff", "+/,\t"},
	"text/x-wend-listing":     {"a", "\t", "\xff", "\n", "\r"},
}

// randomTexts yields n texts, each of some pieces in a seeded random order.
func randomTexts(pieces []string, n int) iter.Seq[string] {
	return func(yield func(string) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		for range n {
			var text strings.Builder
			for range 1 + random.IntN(20) {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
			if !yield(text.String()) {
				return
			}
		}
	}
}

// checkInvariants asserts what the package promises for any input.
func checkInvariants(t *testing.T, body, mediaType string) {
	defer func() {
		if t.Failed() {
			t.Fatalf("in %s %q", mediaType, body)
		}
	}()
	input, from := []byte(body), weburl.MustParse("gopher://h/1/a")
	fresh, _ := Parse(input, from, mediaType)
	if string(input) != body {
		t.Error("the body was changed")
	}
	previous := Link{Line: 1, Column: 1}
	for _, l := range fresh.Links {
		if l.Line < previous.Line || l.Line == previous.Line && l.Column < previous.Column || l.Column < 1 {
			t.Errorf("%+v comes after %+v", l, previous)
		}
		if !utf8.ValidString(l.Ref) || !utf8.ValidString(l.Text) || strings.ContainsAny(l.Text, "\t\r\n") || utf8.RuneCountInString(l.Text) > maxText+utf8.UTFMax {
			t.Errorf("malformed strings in %+v", l)
		}
		if !utf8.ValidString(l.Rel) || l.Template && !strings.Contains(mediaType, "html") {
			t.Errorf("wrong Rel or Template in %+v", l)
		}
		if l.Start < 0 || l.End < l.Start || int(l.End) > len(body) || (l.End == 0) != (l.Syntax == NoSyntax) {
			t.Errorf("the range of %+v is wrong", l)
		}
		previous = l
	}
	var reused Document
	_ = reused.Parse([]byte("<html lang=x><title>t</title><nav><select><a id=a href=b>c"), testBase, "text/html")
	_ = reused.Parse(input, from, mediaType)
	if !slices.Equal(reused.Links, fresh.Links) || !slices.Equal(reused.Anchors, fresh.Anchors) || reused.Title != fresh.Title ||
		!bytes.Equal(reused.Text, fresh.Text) || reused.Language != fresh.Language {
		t.Errorf("a reused Document holds %+v, a fresh one %+v", reused, fresh)
	}
}

func TestRandomTexts(t *testing.T) {
	for mediaType, pieces := range syntaxes {
		for body := range randomTexts(pieces, 1000) {
			checkInvariants(t, body, mediaType)
		}
	}
}

func fuzzFormat(f *testing.F, mediaType string) {
	f.Add(strings.Join(syntaxes[mediaType], ""))
	for body := range randomTexts(syntaxes[mediaType], 20) {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) { checkInvariants(t, body, mediaType) })
}

func FuzzHTML(f *testing.F)       { fuzzFormat(f, "text/html") }
func FuzzXHTML(f *testing.F)      { fuzzFormat(f, "application/xhtml+xml") }
func FuzzCSS(f *testing.F)        { fuzzFormat(f, "text/css") }
func FuzzMarkdown(f *testing.F)   { fuzzFormat(f, "text/markdown") }
func FuzzRST(f *testing.F)        { fuzzFormat(f, format.RST) }
func FuzzAsciiDoc(f *testing.F)   { fuzzFormat(f, format.AsciiDoc) }
func FuzzText(f *testing.F)       { fuzzFormat(f, "text/plain") }
func FuzzCSV(f *testing.F)        { fuzzFormat(f, "text/csv") }
func FuzzMail(f *testing.F)       { fuzzFormat(f, "application/mbox") }
func FuzzBookmarks(f *testing.F)  { fuzzFormat(f, format.Bookmarks) }
func FuzzManifest(f *testing.F)   { fuzzFormat(f, format.Manifest) }
func FuzzURIList(f *testing.F)    { fuzzFormat(f, format.URIList) }
func FuzzFeed(f *testing.F)       { fuzzFormat(f, "application/xml") }
func FuzzGzip(f *testing.F)       { fuzzFormat(f, "application/gzip") }
func FuzzGemtext(f *testing.F)    { fuzzFormat(f, "text/gemini") }
func FuzzGopherMenu(f *testing.F) { fuzzFormat(f, "application/gopher-menu") }
func FuzzFTPListing(f *testing.F) { fuzzFormat(f, "text/x-ftp-listing") }
func FuzzListing(f *testing.F)    { fuzzFormat(f, "text/x-wend-listing") }

func FuzzDetect(f *testing.F) {
	for _, pieces := range syntaxes {
		f.Add("", []byte(strings.Join(pieces, "")))
	}
	f.Fuzz(func(t *testing.T, name string, head []byte) {
		if mediaType := Detect(name, head); mediaType != "" && !Supported(mediaType) {
			t.Errorf("%s is detected but not supported", mediaType)
		}
	})
}

// TestWordAtATime compares the helpers that read eight bytes at once with plain ones.
func TestWordAtATime(t *testing.T) {
	for text := range randomTexts([]string{"a", "abcdefgh", "!", "~", "\x7f", " ", "\n", "\v", "é", "€"}, 5000) {
		s := []byte(text)
		ascii := utf8.RuneCount(s) == len(s)
		if isASCII(s) != ascii || countCharacters(s) != utf8.RuneCount(s) || lastLineFeed(s) != bytes.LastIndexByte(s, '\n') ||
			isOneWord(s) != (ascii && !bytes.ContainsAny(s, " \n\v")) {
			t.Fatalf("wrong on %q", s)
		}
	}
}

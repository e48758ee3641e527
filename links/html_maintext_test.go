package links

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func words(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") }

// In these pages, the links to "in" are within the main text, and no others.
func TestMainText(t *testing.T) {
	const in, out = "<a href=in>link</a>", "<a href=out>elsewhere</a>"
	long := strings.Repeat("Some words. ", 60)
	for _, c := range []struct{ name, page, want string }{
		{"plain", "<title>T</title><link href=out><p>Entry " + in, "Entry link"},
		{"word boundaries", "<p>a<b>b</b><kbd>c</kbd></p>d<br>e<td>f</td><h1>g</h1>h <i>i</i> &amp; 1 < 2", "abc d e f g h i &amp; 1 < 2"},
		{"not text", "Entry<script>a</script><style>b</style><!--c--><template><main>d</main></template>" +
			"<select><option>e</select><textarea>f</textarea>3", "Entry 3"},
		{"main", out + "<main>Entry " + in + "</main>Below", "Entry link"},
		{"role", out + "<div ROLE=Main><div>Entry</div>" + in + "</div>" + out, "Entry link"},
		{"two mains", "<main>One<div role=main>two</div></main>" + out + "<main>three</main>", "One two three"},
		{"empty main", "<nav>" + out + "</nav><main> </main>Entry " + in, "Entry link"},
		{"picture alone", out + "<main><img src=in alt=Cat></main>", ""},
		{"nav in main", "<main><header>Head</header><nav>" + out + "</nav>Entry<footer>" + in + "</footer></main>", "Head Entry link"},
		{"elements", "<header>A</header><nav>B</nav>Entry<aside>" + out + "</aside><footer>D</footer>", "Entry"},
		{"roles", "<div role=banner>A</div><ul role=menu>" + out + "</ul>Entry<div role=contentinfo>D</div>", "Entry"},
		{"article", "<article><header>Head</header><aside>Note</aside><div class=footer>" + in + "</div></article>", "Head Note link"},
		{"footnote", "<main>Entry<aside role=note>" + in + "</aside></main>", "Entry link"},
		{"names", `<div id=site__header>A</div><div class="x navWrapper">B</div>Entry<ul class=tabs><li>` + out +
			"</ul><div id=sidebar-left2>C</div>", "Entry"},
		{"other names", "<div class=has-sidebar>A</div><div class=table-header>B</div><div class=nav-content>C</div>" +
			"<div class=tabs>Panel</div>Entry", "A B C Panel Entry"},
		{"names in main", "<main><div class=breadcrumbs>" + out + "</div><div class=menu>Soup and bread</div>" +
			"<section id=navigation>" + in + "</section></main>", "Soup and bread link"},
		{"cells", "<table><tr><td class=menu>" + out + "<td>Entry " + in + "</table>", "Entry link"},
		{"content", "Slogan <div id=content>The entry " + in + "</div>" + out, "The entry link"},
		{"little content", "<div id=content>Welcome</div>The entry itself is here " + in, "Welcome The entry itself is here link"},
		{"body's class", "<body class=sidebar><nav>" + out + "</nav>Entry", "Entry"},
		{"wrapper", "<a href=in>Skip</a><div id=page-header-wrapper><nav>" + out + "</nav>" + long + "</div>Legal", "Skip " + long + "Legal"},
		{"wrapper of links", "<a href=in>Skip</a><div class=sidebar-left>" + strings.Repeat("<p>"+in, 5) + "</div>", "Skip link link link link link"},
		{"wrapper of content", "<div class=header><div class=menu>" + out + "</div><div id=content>Entry</div></div>Legal", "Entry"},
		{"long footer", "Entry 3<div id=footer>" + long[:200] + out + "</div>", "Entry 3"},
		{"unclosed", "Slogan<nav>" + in + "<p>The entry itself, at some length<footer>" + out + "</footer>", "Slogan link The entry itself, at some length"},
		{"closed by its parent", "<div><nav>" + out + "</div>The entry", "The entry"},
		{"stray end tags", "</main></div><nav></div>" + out + "</nav>Entry", "Entry"},
		{"only furniture", "<link href=out><nav>" + in + "</nav>", "link"},
		{"too deep", "<main>" + strings.Repeat("<div>", 2000) + in + strings.Repeat("</div>", 2000) + "</main>" + out, "link"},
		{"frames", "<link href=out><frameset><frame src=in></frameset>", ""},
	} {
		d := mustParse(t, c.page, "text/html")
		if got := words(d.Text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		for _, l := range d.Links {
			if l.Template != (l.Ref == "out") {
				t.Errorf("%s: %+v", c.name, l)
			}
		}
	}
}

func TestPageFacts(t *testing.T) {
	const head = `<html xml:lang="de"><head><link rel="canonical" href="a"/><meta name="robots" content="noindex"/></head>`
	const page = head + `<body><nav/><input type="password"/><![CDATA[Entry]]></body></html>`
	for _, c := range []struct{ mediaType, page, want string }{
		{"text/html", `<html LANG=" pt-BR " xml:lang=de><p lang=fr>`, "pt-BR||false|false"},
		{"text/html", `<link rel=canonical href=""><link rel="x Canonical" href=" a?b&amp;c"><link rel=canonical href=d>`, "|a?b&c|false|false"},
		{"text/html", `<noscript><img src=p></noscript><link rel=canonical href=a>`, "|a|false|false"},
		{"text/html", `<p><link rel=canonical href=a>`, "||false|false"},
		{"text/html", `Text<link rel=canonical href=a>`, "||false|false"},
		{"text/html", `<meta name=WEND content="follow,NoIndex">`, "||true|false"},
		{"text/html", `<meta name=robots content=none><meta name=robots content=all>`, "||true|false"},
		{"text/html", `<meta name=otherbot content=noindex><iframe srcdoc="<meta name=robots content=noindex>">`, "||false|false"},
		{"text/html", `<nav>Home</nav><main><input type=Password></main>`, "||false|true"},
		{"text/html", `<div id=sidebar><form><input type=password></form></div>Entry`, "||false|false"},
		{"application/xhtml+xml", page, "de|a|true|true"},
		{"image/svg+xml", page, "||false|false"},
		{"text/markdown", page, "||false|false"},
		{"message/rfc822", "Content-Type: text/html\n\n" + page, "||false|false"},
	} {
		d := mustParse(t, c.page, c.mediaType)
		if got := fmt.Sprintf("%s|%s|%v|%v", d.Language, d.Canonical, d.NoIndex, d.PasswordField); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.mediaType, c.page, got, c.want)
		}
		if c.page == page && (words(d.Text) == "Entry") != (c.mediaType == "application/xhtml+xml") {
			t.Errorf("%s: Text = %q", c.mediaType, d.Text)
		}
	}
}

func TestRel(t *testing.T) {
	d := mustParse(t, "<link rel=' Alternate\n Feed' href=a><a rel=NEXT href=b></a><area rel=a&amp;b href=c><img rel=x src=d>"+
		"<a href=e rel="+strings.Repeat("x", 1000)+">", "text/html")
	wantStrings(t, "rel", each(d, func(l Link) string { return l.Rel }), "alternate feed", "next", "a&b", "", strings.Repeat("x", maxRel))
}

var outlinePieces = []string{
	"<main>", "</main>", "<nav>", "</nav>", "<div>", "</div>", "<div id=content>", "<div class='a sidebar'>", "<td class=menu>", "<td>",
	"<header>", "</header>", "<article>", "<select>", "</select>", "<noscript>", "</noscript>", "<input type=password>",
	"<a href=a>", "</a>", "some words", " ", "<p>", "<", "<template>", "</template>",
}

// checkOutline asserts that the main text is made of ordered parts of the page.
func checkOutline(t *testing.T, page string) {
	checkInvariants(t, page, "text/html")
	var d Document
	if err := d.Parse([]byte(page), testBase, "text/html; charset=utf-8"); err != nil {
		t.Fatal(err)
	}
	var sources, texts []uint32
	for _, p := range d.scratch.outline.parts {
		sources, texts = append(sources, p.start.source, p.end.source), append(texts, p.start.text, p.end.text)
	}
	if !slices.IsSorted(sources) || !slices.IsSorted(texts) {
		t.Fatalf("%q has the parts %v", page, d.scratch.outline.parts)
	}
}

func TestRandomOutlines(t *testing.T) {
	for page := range randomTexts(outlinePieces, 5000) {
		checkOutline(t, page)
	}
}

func FuzzMainText(f *testing.F) {
	for page := range randomTexts(outlinePieces, 50) {
		f.Add(page)
	}
	f.Fuzz(checkOutline)
}

package links

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wend/wend/internal/format"
)

func parseDialect(t *testing.T, dialect Dialect, mediaType, body string) *Document {
	t.Helper()
	d := &Document{Dialect: dialect}
	if err := d.Parse([]byte(body), testBase, mediaType); err != nil {
		t.Fatalf("%s %q: %v", dialect, body, err)
	}
	return d
}

// withSourceRel shows a link with its position, after the Rel of a source if it has one.
func withSourceRel(l Link) string {
	if rel, ok := strings.CutPrefix(l.Rel, "wend:"); ok {
		return rel + ":" + withPosition(l)
	}
	return withPosition(l)
}

func (tests table) runDialect(t *testing.T, dialect Dialect, mediaType string) {
	t.Helper()
	for _, test := range tests {
		got := strings.Join(each(parseDialect(t, dialect, mediaType, test.body), withSourceRel), " | ")
		if got != test.want {
			t.Errorf("%s %q\n got %s\nwant %s", dialect, test.body, got, test.want)
		}
	}
}

func TestMarkdownDialects(t *testing.T) {
	for dialect, tests := range map[Dialect]table{
		GitHub: {
			{"$f[a](b)$ costs $5 and [c](d) $6\n\n$$\n[e](f)\n$$", "d@1:28"},
			{"[a]({{ site.url }}/x) [b](${base}/y)", "computed:{{ site.url }}/x@1:5 | computed:${base}/y@1:27"},
			{"[[no]]", ""},
		},
		MkDocs: {
			{"!!! note \"[t](title.md)\"\n\n    [a](x.md)\n\n        [no](code)\n", "title.md@1:15 | x.md@3:9"},
			{"=== \"One\"\r\n\r\n    ??? tip\r\n\r\n        [a](x.md)\r\n", "x.md@5:13"},
			{"--8<-- \"a.md:2:5\"\n\n```\n--8<-- \"b.py\"\n```\n--8<--\nc.md\n; no.md\n--8<--", "include:a.md@1:9 | listing:b.py@4:9 | include:c.md@7:1"},
			{"Term\n\n:   First.\n\n    [a](x.md)\n", "x.md@5:9"},
			{"<div markdown>\n[a](x.md)\n</div>", "x.md@2:5"},
		},
		VitePress: {
			{"::: tip\n[a](./x)\n:::\n<<< @/s.js#r{2}\n<!--@include: ./p.md{3,}-->", "./x@2:5 | listing:@/s.js@4:5 | include:./p.md@5:15"},
			{"```md\n<<< @/no.js\n<!--@include: ./no.md-->\n```", ""},
		},
		MDBook: {
			{"{{#include a.md}}\n\n```\n{{#include b.rs:1:2}}\n\\{{#include no.rs}}\n```", "include:a.md@1:12 | listing:b.rs@4:12"},
		},
		Hugo: {
			{`[a]({{< ref "x.md#y" >}}) {{% relref z %}} {{</* ref "no" */>}}`, "page:x.md#y@1:5 | page:z@1:38"},
			{"{{< figure src=\"a.png\" link=\"/b\" >}}", "a.png@1:17 | /b@1:30"},
			{"{{< highlight md >}}\n[no](no)\n{{</ highlight >}}\n[a](x)", "x@4:5"},
			{"{{< code-toggle a />}}\n[a](x)\n{{< code-toggle >}}\n[no](no)\n{{< /code-toggle >}}", "x@2:5"},
		},
		Jekyll: {
			{"[a]({% link a.md %}#b) [c]({{ site.baseurl }}/d/) [e]({{ '/f' | relative_url }})", "page:a.md#b@1:5 | address:/d/@1:28 | address:/f@1:55"},
			{"{% comment %}[no](no){% endcomment %}\n{% include n.html a=1 %}\n{% post_url 2020-01-02-p %}", "include:_includes/n.html@2:12 | post:2020-01-02-p@3:13"},
			{"[a]({{ page.next }})", "computed:{{ page.next }}@1:5"},
		},
		Docsify: {
			{"[a](a.md ':include') [b](b.js ':include') [c](/c ':ignore') [d](d ':disabled')", "include:a.md@1:5 | listing:b.js@1:26 | asset:/c@1:47 | ignored:d@1:65"},
		},
		Obsidian:   {{"[[Note#Part|label]] ![[a.png]] `[[no]]`", "wiki:Note#Part@1:3 | wiki:a.png@1:24"}},
		GitHubWiki: {{"[[label|Page Name]] [[https://a/]]", "wiki:Page Name@1:9 | https://a/@1:23"}},
		Sphinx: {
			{"{doc}`Title <a/b>` {ref}`c` {py:func}`no`", "page:a/b@1:14 | label:c@1:26"},
			{"```{toctree}\n:maxdepth: 1\n\na\nT <b>\n```\n:::{note}\n[c](c.md)\n:::\n```{code-block}\n[no](no)\n```", "page:a@4:1 | page:b@5:4 | c.md@8:5"},
			{"```{figure} a.png\n[b](b.md)\n```\n% [no](no)", "asset:a.png@1:13 | b.md@2:5"},
		},
	} {
		tests.runDialect(t, dialect, "text/markdown")
	}
}

func TestMDX(t *testing.T) {
	table{
		{"import A from './a.mdx'\nimport B from '@theme/B'\n\n<A />", "include:./a.mdx@1:16"},
		{"<Tabs>\n    <Tab value=\"a\">\n        [a](x.md)\n    </Tab>\n</Tabs>", "x.md@3:13"},
		{"<Link\n  to=\"/a\">a</Link> <img src={require('./b.png').default} />", "/a@2:7 | asset:./b.png@2:29"},
		{"{/* [no](no) */}\n\nexport const a = {\n\n  b: '[no](no)'}\n\n```js\n[no](no)\n```", ""},
		{"<a href={url}>a</a>", "computed:{url}@1:9"},
	}.runDialect(t, Docusaurus, format.MDX)
}

func TestDialectAnchors(t *testing.T) {
	const heading = "## 2. Größe & Maß_e"
	for _, test := range []struct {
		dialect    Dialect
		body, want string
	}{
		{GitHub, heading, "2-größe--maß_e"},
		{Hugo, heading, "2-größe--maß_e"},
		{MkDocs, heading, "2-groe-ma_e"},
		{VitePress, heading, "_2-große-maß-e"},
		{MDBook, heading, "2-größe--maß_e"},
		{Docsify, heading, "_2-größe--maß_e"},
		{MkDocs, "# A\n# A", "a_1"},
		{Docusaurus, "# A {/* #b */}", "b"},
		{Docsify, "# A :id=b", "b"},
		{Jekyll, "Text\n{: #b .note}", "b"},
		{Hugo, "Some term\n: Its meaning", "some-term"},
		{Obsidian, "Text ^b1", "^b1"},
		{Sphinx, "(My_Label)=\n# A", "label:my_label"},
	} {
		if got := parseDialect(t, test.dialect, "text/markdown", test.body).Anchors; !slices.Contains(got, test.want) {
			t.Errorf("%s %q: %q lacks %q", test.dialect, test.body, got, test.want)
		}
	}
	if got := parseDialect(t, VitePress, "text/markdown", "# A {#b}").Anchors; !slices.Equal(got, []string{"b"}) {
		t.Errorf("an explicit id should replace the heading's own: %q", got)
	}
}

func TestNotebook(t *testing.T) {
	const notebook = `{"cells": [
{"cell_type": "code", "source": ["[no](no)"], "outputs": [{"text": "http://no/"}]},
{"source": ["## 2. Gr\u00f6ße & Maß_e\n",
 "\"q\" [a](x.ipynb#Y) ![b](attachment:b.png)"], "cell_type": "markdown"}]}`
	table{{notebook, "x.ipynb#Y@4:13"}}.runDialect(t, "", format.Notebook)
	wantStrings(t, "anchors", mustParse(t, notebook, format.Notebook).Anchors, "2.-Größe-&-Maß_e")
	for _, damaged := range []string{"", "[]", "{}", notebook[:100]} {
		if d, err := Parse([]byte(damaged), testBase, format.Notebook); err == nil || d.HasAnchors {
			t.Errorf("%q: error %v, HasAnchors = %v", damaged, err, d.HasAnchors)
		}
	}
}

func TestSilence(t *testing.T) {
	table{
		{"[a](a) <!-- wend-ignore -->\n[b](b)", "ignored:a@1:5 | b@2:5"},
		{"<!-- wend-ignore: built later -->\n\n[a](a)\n[b](b)", "ignored:a@3:5 | b@4:5"},
		{"[a](a)\n\n<!-- wend-ignore-start -->\n\n[b](b)\n\n<!-- wend-ignore-end -->\n\n[c](c)", "a@1:5 | ignored:b@5:5 | c@9:5"},
		{"[a](a)\n\n<!-- wend-ignore-file -->", "ignored:a@1:5"},
		{"<!-- markdown-link-check-disable -->\n[a](a)\n<!-- mlc-enable -->\n[b](b)", "ignored:a@2:5 | b@4:5"},
		{"```\n<!-- wend-ignore-file -->\n```\n`<!-- wend-ignore -->` [a](a)", "a@4:28"},
		{"<!-- wend-ignored -->\n[a](a)", "a@2:5"},
	}.runDialect(t, "", "text/markdown")
	table{
		{"<div data-proofer-ignore><div></div><a href=a></a></div><a href=b>", "ignored:a@1:45 | b@1:65"},
		{"<!-- wend-ignore -->\n<img src=a>\n<img src=b>", "ignored:a@2:10 | b@3:10"},
	}.runDialect(t, GitHub, "text/html")
	table{{"<a href=a data-proofer-ignore>", "a@1:9"}}.runDialect(t, "", "text/html") // a page on the web
	table{{"{/* wend-ignore */}\n[a](a)", "ignored:a@2:5"}}.runDialect(t, "", format.MDX)
}

var (
	markdownDialects = []Dialect{GitHub, GitHubWiki, MkDocs, VitePress, Docusaurus, MDBook, Hugo, Jekyll, Docsify, Obsidian, Sphinx}
	dialectPieces    = []string{
		"\n", "\r\n", "\n\n", "    ", "\t", " ", "a", "é", "# ", "[a](", ")", "[[", "]]", "|", "!", "$", "$$", "`", "```", ":::", "{", "}", `"`, "<", ">",
		"!!! a\n", "=== \"a\"\n", "--8<--", "<<< ", "<!--@include: a", "-->", "{{< ", "ref a", " >}}", "{% ", "link a", "raw", "endraw", " %}", "{{", "}}", "#include a",
		"{toctree}", "{eval-rst}", "{doc}", "(a)=", ":name: ", "import a from './a.md'", "<A to=", "{require('./a.png')}", "<!-- wend-ignore", "-start", " data-proofer-ignore", "{#a}", ": ",
	}
	notebookPieces = []string{`{"cells":[`, `{"cell_type":"markdown","source":`, "[", `"`, "[a](b)", `\n`, `\ud83d`, `\ude00`, "# ", `",`, "]", "}", ",", "]}"}
)

func checkDialects(t *testing.T, body string) {
	for _, dialect := range markdownDialects {
		input := []byte(body)
		d := Document{Dialect: dialect}
		_ = d.Parse(input, testBase, "text/markdown")
		if string(input) != body {
			t.Fatalf("%s changed %q", dialect, body)
		}
		for _, l := range d.Links {
			if l.Line < 1 || l.Column < 1 || int(l.Line) > 1+strings.Count(body, "\n")+strings.Count(body, "\r") && utf8.ValidString(body) && !strings.Contains(body, "\x00") {
				t.Fatalf("%s %q: %+v is outside the text", dialect, body, l)
			}
		}
	}
}

func TestRandomDialects(t *testing.T) {
	for body := range randomTexts(dialectPieces, 1000) {
		checkDialects(t, body)
		checkInvariants(t, body, format.MDX)
	}
	for body := range randomTexts(notebookPieces, 1000) {
		checkInvariants(t, notebookPieces[0]+notebookPieces[1]+body, format.Notebook)
	}
}

func FuzzMarkdownDialects(f *testing.F) {
	for body := range randomTexts(dialectPieces, 50) {
		f.Add(body)
	}
	f.Fuzz(checkDialects)
}

func FuzzNotebook(f *testing.F) {
	f.Add(`{"cells":[{"cell_type":"markdown","source":["# \ud83d\ude00\n","[a](b)"]}]}`)
	f.Fuzz(func(t *testing.T, body string) { checkInvariants(t, body, format.Notebook) })
}

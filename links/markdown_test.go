package links

import "testing"

func TestMarkdown(t *testing.T) {
	table{
		{`[a](x "t") ![b](<y z>) [c](p\(q\)) [d](r(s)) [e](?a&amp;b&copy=1)`, "x | y z | p(q) | r(s) | ?a&b&copy=1"},
		{"[a][One] [two][] [![b][img]][one]\n\n[one]: x\n[two]:\n  <y>\n[img]: z.\n[unused]: no", "x | y | z."},
		{"`[a](no)` \\[a](no) [a] (no)\n\n    [a](no)\n\n```\nhttp://no/\n```\n<!--\n[a](no)\n\n-->", ""},
		{"<http://a/b.> <a@b.org> c@d.org, pkg@1.2 git@host.org:repo", "http://a/b. | mailto:a@b.org | mailto:c@d.org"},
		{"http://a/_b_/__init__.py, **http://a/c** (www.a.org/d_(e)). http://localhost:80/é", "http://a/_b_/__init__.py | http://a/c | http://www.a.org/d_(e) | http://localhost:80/é"},
		{"[http://no/](x) [see http://no/ here](y) [**http://no/**](z) <a href=w>http://no/</a>", "x | y | z | w"},
		{"[http://no/a_(b)][r] [me@no.org](m)\n\n[r]: x", "m | x"},
		{"| a | b |\n|---|---|\n| [a](x) |http://a/y|\n| `\\|` | [c](z) |", "x | http://a/y | z"},
		{"- [ ] [a](x)\n\n  > ~~[b](y)~~\n\n\t- http://a/z", "x | y | http://a/z"},
		{"A[^1]\n\n[^1]: no\n[^2]: See [b](x).", "x"},
		{"<p>\n<img\nsrc=\"x?a&amp;b\">\n</p>\n\n> <a\n> href=y>b</a>", "x?a&b | y"},
		{"Use <script> or <title>, then <img src=x>.\n\n<script>\n<a href=no>\n</script>", "x"},
		{"<details>\n<summary>S</summary>\n\n[a](x)\n\n</details>", "x"},
		{"---\ntitle: T\nimage: http://a/i.png\n---\n[a](x)", "http://a/i.png | x"},
		{"---\n[a](x)\n\n---\n", "x"},
		{"---\nNote: see [a](x)\n", "x"},
		{"[a]() [b]() ![c]()", " | "},
	}.run(t, "text/markdown", ref)
	table{{"[*a* `b` &amp;\nc](x) [![d](y)](z) <a href=w>e *f*</a>", "x=a b & c | y=d | z=d | w=e f"}}.run(t, "text/markdown", withText)
	table{{"[a](x) ![b](y) <img src=z>", "anchor:x | embed:y | embed:z"}}.run(t, "text/markdown", withKind)
	table{
		{"# é [a](x)\n\n> - http://a/ [r]\n\n[r]: <y>", "x@1:9 | http://a/@3:5 | y@5:7"},
		{"a\r\r[b](x)\r\n<img src=y>", "x@3:5 | y@4:10"},
	}.run(t, "text/markdown", withPosition)
}

func TestMarkdownAnchors(t *testing.T) {
	for body, want := range map[string][]string{
		"# Hello, World!":                         {"hello-world"},
		"# A\n# A\n# A-1\n# A":                    {"a", "a-1", "a-1-1", "a-2"},
		"## `go_test` & *more* -- [here](x) ##":   {"go_test--more----here"},
		"# Über Привет 文字":                        {"über-привет-文字"},
		"# 🚀 Start v1.2":                          {"-start-v12"},
		"# a &amp; b\\_c <b>d</b> ![no](x)":       {"a--b_c-d-"},
		"Setext\n===\n\n    # no\n\n#no":          {"setext"},
		"# See http://a.org/b":                    {"see-httpaorgb"},
		"<a name=x></a>\n\n<p id=y>":              {"x", "y"},
		"# Install {#setup}":                      {"install-setup", "setup"},
		"<h2 align=center>Get <b>it</b> now</h2>": {"get-it-now"},
		"---\ntitle: no\n---\n# Yes":              {"yes"},
	} {
		wantStrings(t, body, mustParse(t, body, "text/markdown").Anchors, want...)
	}
}

func TestMarkdownTitle(t *testing.T) {
	for body, want := range map[string]string{
		"text\n# The *first*\n# no":           "The first",
		"+++\ntitle = \"Front\"\n+++\n# no\n": "Front",
	} {
		if d := mustParse(t, body, "text/markdown"); d.Title != want || !d.HasAnchors {
			t.Errorf("%q: Title = %q, HasAnchors = %v", body, d.Title, d.HasAnchors)
		}
	}
}

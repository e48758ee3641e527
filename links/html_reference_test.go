package links

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// These tests compare the scanner with x/net/html: its tokenizer on any bytes, and
// its tree builder where the open elements matter.

// A digest is the part of a page on which the two are compared.
type digest struct{ hrefs, anchors []string }

func digestOf(t testing.TB, page string) (d digest) {
	doc := mustParse(t, page, "text/html; charset=utf-8")
	for _, l := range doc.Links {
		if l.Kind == Anchor {
			d.hrefs = append(d.hrefs, l.Ref)
		}
	}
	d.anchors = doc.Anchors
	return d
}

func (d *digest) addElement(name, namespace string, attributes []html.Attribute) {
	value := func(key string) (string, bool) {
		i := slices.IndexFunc(attributes, func(a html.Attribute) bool { return a.Key == key })
		if i < 0 {
			return "", false
		}
		return strings.ReplaceAll(attributes[i].Val, "\x00", "\ufffd"), true
	}
	if id, _ := value("id"); id != "" {
		d.anchors = append(d.anchors, id)
	}
	if anchor, _ := value("name"); anchor != "" && name == "a" && namespace == "" {
		d.anchors = append(d.anchors, anchor)
	}
	if href, ok := value("href"); ok && (name == "a" || name == "area" && namespace == "") {
		d.hrefs = append(d.hrefs, href)
	}
}

// normalized removes what the URL parser drops anyway, and normalizes line ends.
func (d digest) normalized() (out digest) {
	lineEnds := strings.NewReplacer("\r", "", "\n", "")
	for _, href := range d.hrefs {
		out.hrefs = append(out.hrefs, lineEnds.Replace(strings.Trim(href, " \t\n\f\r")))
	}
	for _, anchor := range d.anchors {
		out.anchors = append(out.anchors, lineEnds.Replace(anchor))
	}
	return out
}

// distinct forgets order and repeats, which the tree builder changes.
func (d digest) distinct() digest {
	set := func(s []string) []string { return slices.Compact(slices.Sorted(slices.Values(s))) }
	d = d.normalized()
	return digest{set(d.hrefs), set(d.anchors)}
}

func (d digest) equal(other digest) bool {
	return slices.Equal(d.hrefs, other.hrefs) && slices.Equal(d.anchors, other.anchors)
}

func tokenizerDigest(page string) (d digest) {
	for z := html.NewTokenizer(strings.NewReader(page)); z.Next() != html.ErrorToken; {
		if token := z.Token(); token.Type == html.StartTagToken || token.Type == html.SelfClosingTagToken {
			d.addElement(token.Data, "", token.Attr)
			if token.Data == "noscript" {
				z.NextIsNotRawText()
			}
		}
	}
	return d
}

func treeDigest(t testing.TB, page string) (d digest) {
	root, err := html.ParseWithOptions(strings.NewReader(page), html.ParseOptionEnableScripting(false))
	if err != nil {
		t.Fatalf("%.200q: %v", page, err)
	}
	var walk func(*html.Node)
	walk = func(n *html.Node) {
		if n.Type == html.ElementNode {
			d.addElement(n.Data, n.Namespace, n.Attr)
		}
		if n.Data != "template" {
			for child := range n.ChildNodes() {
				walk(child)
			}
		}
	}
	walk(root)
	return d
}

var (
	// beyondTokenizer matches what only a tree builder reads correctly, and other encodings.
	beyondTokenizer = regexp.MustCompile(`(?is)<svg|<math|<template|srcdoc|^.?\x00`)
	// In a script's comment, x/net/html takes a stray "<" for the comment's end.
	// The standard stays in the "script data escaped" state.
	strayInScript = regexp.MustCompile(`(?is)<script.*<!--.*<[^a-z/].*script`)
)

func compareWithTokenizer(t *testing.T, page string) {
	if !utf8.ValidString(page) || beyondTokenizer.MatchString(page) || strayInScript.MatchString(page) {
		return
	}
	if got, want := digestOf(t, page).normalized(), tokenizerDigest(page).normalized(); !got.equal(want) {
		t.Fatalf("%q\n got %q\nwant %q", page, got, want)
	}
}

var markupPieces = []string{
	"<", ">", "</", "/", "/>", "=", `"`, "'", " ", "\n", "\x00", "é", "-", "!", "a", "A", "area", "href", "HREF=", "id=", "name=", "x",
	"<a ", "<a href=", `<a href="`, "<p id=", "</a>", "</p ", "<a href=1>", "<A HREF='2'>", "<h1 id=3>", "<blockquote id=4>",
	"<!--", "-->", "--!>", "<!", "<?", "<![CDATA[", "]]>", "<!doctype ", "&", "&amp", "&not", "in;", "&#", "65", ";",
	"<script>", "<script ", "</script>", "</SCRIPT", "<style>", "</style>", "<title>", "</title>", "<textarea>", "</textarea>",
	"<iframe>", "</iframe>", "<noframes>", "</noframes>", "<noscript>", "</noscript>",
}

func FuzzHTMLAgainstTokenizer(f *testing.F) {
	for page := range randomTexts(markupPieces, 50) {
		f.Add(page)
	}
	f.Add(`<a href="a?b&amp;c&copy=1" id=x><!-- <a href=y> --><script><!--<script></script>--></script><area href='z'/>`)
	f.Fuzz(compareWithTokenizer)
}

func TestHTMLAgainstTokenizer(t *testing.T) {
	for page := range randomTexts(markupPieces, 5000) {
		compareWithTokenizer(t, page)
	}
}

func TestHTMLAgainstTreeBuilder(t *testing.T) {
	// Each pair is the start and the end of an element.
	elements := map[string]string{
		"<svg>": "</svg>", "<math>": "</math>", "<foreignObject>": "</foreignObject>", "<g>": "</g>", "<div>": "</div>",
		"<desc>": "</desc>", "<mtext>": "</mtext>", "<title>": "</title>", "<textarea>": "</textarea>", "<b>": "</b>",
		"<![CDATA[>": "]]>", "<svg/>": "", "<br>": "",
	}
	starts := slices.Sorted(maps.Keys(elements))
	var nest func(before, after string, depth int)
	nest = func(before, after string, depth int) {
		const probe = `<area href=html><a href=any></a>`
		for _, page := range []string{before + probe + after, before + after + probe} {
			page = "<body>" + page
			if got, want := digestOf(t, page).distinct(), treeDigest(t, page).distinct(); !got.equal(want) {
				t.Errorf("%s\n got %q\nwant %q", page, got, want)
			}
		}
		for _, start := range starts {
			if depth > 0 {
				nest(before+start, elements[start]+after, depth-1)
			}
		}
	}
	nest("", "", 3)
}

// TestHTMLAgainstTreeBuilderOnSite reads every page under the folder $WEND_HTML_SITE.
func TestHTMLAgainstTreeBuilderOnSite(t *testing.T) {
	root := os.Getenv("WEND_HTML_SITE")
	if root == "" {
		t.Skip("WEND_HTML_SITE is not set")
	}
	pages := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".html" {
			return err
		}
		body, err := os.ReadFile(path)
		page := strings.ToValidUTF8(string(body), "?")
		pages++
		if !digestOf(t, page).distinct().equal(treeDigest(t, page).distinct()) {
			t.Errorf("%s is read differently", path)
		}
		return err
	})
	if err != nil || pages == 0 {
		t.Fatalf("%d pages read: %v", pages, err)
	}
	t.Logf("%d pages", pages)
}

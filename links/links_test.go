package links

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/weburl"
)

var testBase = weburl.MustParse("http://h/dir/page")

func mustParse(t testing.TB, body, contentType string) *Document {
	t.Helper()
	d, err := Parse([]byte(body), testBase, contentType)
	if err != nil {
		t.Fatalf("Parse(%.200q, %s): %v", body, contentType, err)
	}
	return d
}

func each(d *Document, show func(Link) string) (shown []string) {
	for _, l := range d.Links {
		shown = append(shown, show(l))
	}
	return shown
}

// These show one side of a link, for tables.

func ref(l Link) string          { return l.Ref }
func withText(l Link) string     { return l.Ref + "=" + l.Text }
func withPosition(l Link) string { return fmt.Sprintf("%s@%d:%d", l.Ref, l.Line, l.Column) }

func withKind(l Link) string {
	s := l.Kind.String() + ":" + l.Ref
	if l.NoFollow {
		s += ",nofollow"
	}
	if l.NoFetch {
		s += ",nofetch"
	}
	return s
}

// A table holds bodies, and the links of each joined by " | ".
type table []struct{ body, want string }

func (tests table) run(t *testing.T, contentType string, show func(Link) string) {
	t.Helper()
	for _, test := range tests {
		if got := strings.Join(each(mustParse(t, test.body, contentType), show), " | "); got != test.want {
			t.Errorf("%s %q\n got %s\nwant %s", contentType, test.body, got, test.want)
		}
	}
}

func resolved(t *testing.T, d *Document) []string {
	t.Helper()
	return each(d, func(l Link) string {
		u, err := d.Base.Resolve(l.Ref)
		if err != nil {
			t.Errorf("resolving %q: %v", l.Ref, err)
		}
		return u.String()
	})
}

func wantStrings(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s\n got %q\nwant %q", what, got, want)
	}
}

func TestUnsupported(t *testing.T) {
	d, err := Parse([]byte("http://a/"), testBase, "image/png")
	if !errors.Is(err, ErrUnsupported) || len(d.Links) != 0 {
		t.Errorf("got %v, %v", d.Links, err)
	}
	if Supported("image/png") || Supported("") || !Supported(" Text/HTML ; charset=x") {
		t.Error("Supported disagrees with Parse")
	}
}

func TestOfficeFileIsRefused(t *testing.T) {
	if d, err := Parse([]byte("PK\x03\x04 http://schemas/"), testBase, "text/csv"); err == nil || len(d.Links) != 0 {
		t.Errorf("got %v, %v", d.Links, err)
	}
}

func TestReuse(t *testing.T) {
	var d Document
	body := []byte(`<base href=/b/><title>One</title><a id=x href=one>1</a><a href=two>2</a>`)
	if err := d.Parse(body, testBase, "text/html"); err != nil {
		t.Fatal(err)
	}
	kept := d.Links[0]
	clear(body)
	if err := d.Parse([]byte("http://a/"), testBase, "text/plain"); err != nil {
		t.Fatal(err)
	}
	if kept.Ref != "one" || kept.Text != "1" {
		t.Errorf("a kept link changed to %+v", kept)
	}
	want := Document{Base: testBase, Anchors: []string{}, Links: []Link{{Ref: "http://a/", Line: 1, Column: 1, End: 9, Syntax: Plain}}, scratch: d.scratch}
	if !reflect.DeepEqual(d, want) {
		t.Errorf("got %+v, want %+v", d, want)
	}
}

func TestReuseAllocatesOnce(t *testing.T) {
	body := []byte(`<!doctype html><meta charset="utf-8"><title>T &amp; U</title><link rel="stylesheet" href="s.css">` +
		strings.Repeat(`<p id="p" style="color:red"><a href="a?b&amp;c" title="t">é <code>x</code></a><img src="i" alt="j">`, 100))
	var d Document
	if n := testing.AllocsPerRun(10, func() { _ = d.Parse(body, testBase, "text/html") }); n > 1 || len(d.Links) != 201 {
		t.Errorf("%v allocations for %d links, want 1 for 201", n, len(d.Links))
	}
}

func TestTruncated(t *testing.T) {
	d := mustParse(t, strings.Repeat("<a href=x>y", MaxLinks+1), "text/html")
	if len(d.Links) != MaxLinks || !d.Truncated {
		t.Errorf("%d links, Truncated = %v", len(d.Links), d.Truncated)
	}
	// With anchors missing, a fragment cannot be called broken.
	d = mustParse(t, strings.Repeat("<p id=x>", MaxLinks+1), "text/html")
	if d.HasAnchors || !d.Truncated {
		t.Errorf("HasAnchors = %v, Truncated = %v", d.HasAnchors, d.Truncated)
	}
}

func TestDetect(t *testing.T) {
	for _, test := range []struct{ name, head, want string }{
		{`C:\site\INDEX.HTM`, "", "text/html"},
		{"a/README.md", "<html>", "text/markdown"},
		{"a.tsv", "", "text/tab-separated-values"},
		{"pub/gophermap", "", "application/gopher-menu"},
		{"sitemap.xml.gz", "", "application/gzip"},
		{"source.tar.gz", "", ""},
		{"main.go", "// http://a/\n", ""},
		{"package.json", `{"name": "x"}`, ""},
		{"photo", "\x89PNG\r\n\x1a\n\x00\x00", ""},
		{"paper", "%PDF-1.4\n", format.PDF},
		{"empty", "", ""},
		{"page.php", "<!DOCTYPE html>\n", "text/html"},
		{"page.php", "<?php echo 1;", ""},
		{"", "\xff\xfe<\x00h\x00t\x00m\x00l\x00>\x00", "text/html"},
		{"", "<!-- c -->\n<a href=x>", "text/html"},
		{"", "See <a href=\"x\">this</a>.", "text/html"},
		{"", "<?xml version='1.0'?>\n<urlset>", "application/xml"},
		{"feed", "<rss version='2.0'>", "application/rss+xml"},
		{"", "<svg xmlns='x'>", "image/svg+xml"},
		{"Bookmarks", `{"roots": {"bookmark_bar": {`, format.Bookmarks},
		{"b.json", `{"guid":"root________"`, format.Bookmarks},
		{"1234", "From: a@b\nSubject: c\n\n", "message/rfc822"},
		{"Inbox", "From a@b Mon Jan 1\nFrom: a@b\n", "application/mbox"},
		{"", "1Menu\t/m\thost\t70\r\n", "application/gopher-menu"},
		{"LICENSE", "See http://a/\n", "text/plain"},
		{"", "# Title\n\nSee [the guide](guide.md).\n", "text/markdown"},
		{"", "<p align=center><img src=a></p>\n\nSee [the guide](guide.md).\n", "text/markdown"},
		{"", "<!doctype html><pre> [a](b) </pre>", "text/html"},
		{"script", "calls[0](x)\n", "text/plain"},
		{"", "# Title\n=> gemini://a/ A\n", "text/gemini"},
		{"", "url,note\nhttp://a/,first\n", "text/csv"},
		{"", "Links\n\nid;url;note\n1;http://a/;first\n", "text/csv"},
		{"", "http://a/1,2\nhttp://a/3,4\n", "text/plain"},
		{"", "Hello, all\nsee http://a/, please\n", "text/plain"},
	} {
		if got := Detect(test.name, []byte(test.head)); got != test.want {
			t.Errorf("Detect(%q, %q) = %q, want %q", test.name, test.head, got, test.want)
		}
		if test.want != "" && !Supported(test.want) {
			t.Errorf("%s is detected but not supported", test.want)
		}
	}
}

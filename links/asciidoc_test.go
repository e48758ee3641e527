package links

import (
	"strings"
	"testing"

	"github.com/wend/wend/internal/format"
)

func TestAsciiDocPositions(t *testing.T) {
	table{
		{"é link:a.pdf[b] http://c/[d], http://e/.", "a.pdf@1:8 | http://c/@1:17 | http://e/@1:31"},
		{"= T\r\n\r\n<<a,b>> xref:c.adoc#d[] <<e#f>>", "#a@3:3 | c.adoc#d@3:14 | e.adoc#f@3:27"},
		{"image::a b.png[c,link=http://d/]", "a b.png@1:8 | http://d/@1:23"},
		{":imagesdir: i\n:u: http://a\n\nimage:b.png[] {u}/c[d]", "i/b.png@4:7 | http://a/c@4:15"},
		{"link:++a b++[c]", "a b@1:8"},
		{"++++\n<a href=b>c</a>\n++++", "b@2:9"},
		{"----\nhttp://a/\n----\n\n http://b/\n\n[source]\nhttp://c/\n\n// http://d/\n+http://e/+ \\http://f/ http://g/", "http://g/@11:24"},
	}.run(t, format.AsciiDoc, withPosition)
}

func TestAsciiDocRels(t *testing.T) {
	table{
		{"include::a.adoc[]\n----\ninclude::b.rb[]\n----\n////\ninclude::c[]\n////", "a.adoc include | b.rb listing"},
		{"link:{unset}/a[] include::b[]\n\ninclude::c[opts=optional]", "{unset}/a computed | c computed"},
		{"ifdef::env-github[:d: a]\nifndef::env-github[:d: b]\n\nlink:{d}/c[]", "a/c"},
		{"== A chapter\n\n<<elsewhere>> <<_a_chapter>>", "#elsewhere computed | #_a_chapter"},
		{"// wend-ignore\nlink:a[]\nlink:b[]", "a ignored | b"},
		{"// wend-ignore-start\nlink:a[]\n// wend-ignore-end\nlink:b[]", "a ignored | b"},
	}.run(t, format.AsciiDoc, withRel)
}

func TestAsciiDocAnchors(t *testing.T) {
	d := parseDialect(t, Antora, format.AsciiDoc, ":idprefix: _\n:idseparator: _\n\n== Q & A\n\n== Q & A\n\n[#own]\n== b\n\n[[c]]d anchor:e[]")
	wantStrings(t, "anchors", d.Anchors, "Q & A", "_q_a", "Q & A", "_q_a_2", "own", "c", "e")
}

func TestPathologicalAsciiDoc(t *testing.T) {
	for _, piece := range []string{"{a}", "{", "link:+a+", "[[a,", "<<a", "image:", ":a: {a}{a}b\n"} {
		d := mustParse(t, "== "+strings.Repeat(piece, 1<<14)+"\n\nlink:after[]", format.AsciiDoc)
		wantStrings(t, piece, each(d, ref), "after")
	}
}

package links

import (
	"strings"
	"testing"

	"github.com/wend/wend/internal/format"
)

// withRel shows a link, and what its reference is if that is no plain URL.
func withRel(l Link) string {
	return strings.TrimSpace(l.Ref + " " + strings.TrimPrefix(l.Rel, "wend:"))
}

func TestRSTPositions(t *testing.T) {
	table{
		{"é `a <b.rst>`_ and http://c/.", "b.rst@1:7 | http://c/@1:20"},
		{"`two\r\nlines <b>`__", "b@2:8"},
		{"a_ and `b c`_\n\n.. _a: http://a/\n.. _B  c:\n   http://b/\n   c", "http://a/@3:8 | http://b/c@5:4"},
		{"Top\n===\n\nTop_ and lost_, but not snake_case or __init__", "#top@4:1 | #lost@4:10"},
		{".. |a| image:: a.png\n   :target: http://a/", "a.png@1:16 | http://a/@2:13"},
		{"- .. figure:: a.png\n\n     See `b <c>`_.", "a.png@1:15 | c@3:14"},
		{".. raw:: html\n\n   <a href=b>c</a>", "b@3:12"},
		{"a__\n\n__ b.html", "b.html@3:4"},
		{"``http://a/`` b::\n\n  http://b/\n\n.. code:: c\n\n   http://c/\n\n.. http://d/\n\n>>> http://e/\n\nhttp://f/", "http://f/@13:1"},
		{".. note:: So::\n\n      http://a/\n\n   http://b/", "http://b/@5:4"},
	}.run(t, format.RST, withPosition)
}

func TestRSTOutsideSphinx(t *testing.T) {
	table{
		{":doc:`a` :ref:`b` :func:`c`", "a computed | b computed"},
		{".. include:: a.rst\n.. include:: <isonum.txt>\n.. literalinclude:: b.py", "a.rst include | b.py listing"},
		{"a_ |b c|_\n\n.. _a: a.html\n.. _b c: b.html\n.. _d: d.html", "a.html | b.html | d.html computed"},
		{"{% for a_ in b %}", "#a computed"},
		{".. wend-ignore\n\n`a <b>`_\n`c <d>`_", "b ignored | d"},
		{".. wend-ignore-start\n\nhttp://a/\n\n.. wend-ignore-end\n\nhttp://b/", "http://a/ ignored | http://b/"},
	}.run(t, format.RST, withRel)
	d := mustParse(t, "1. Q & A\n========\n\n1. Q & A\n--------\n", format.RST)
	wantStrings(t, "anchors", d.Anchors, "q-a", "1-q--a", "q-a", "1-q--a-1")
}

func TestRSTInSphinx(t *testing.T) {
	d := parseDialect(t, Sphinx, format.RST, ".. _My Label:\n\n:doc:`a </b>` :ref:`c\nd` :ref:`!e` :download:`f.zip`\n\n.. toctree::\n   :hidden:\n\n   self\n   G <g>\n")
	wantStrings(t, "links", each(d, withRel), "/b page", "c d label", "f.zip asset", "g page")
	wantStrings(t, "places", each(d, withPosition), "/b@3:10", "c d@3:21", "f.zip@4:25", "g@10:7")
	wantStrings(t, "anchors", d.Anchors, "my-label", "label:my label")
}

func TestPathologicalRST(t *testing.T) {
	for _, piece := range []string{"`a ", "``a ", ":a", "a_b", "- ", " :a:`"} {
		d := mustParse(t, strings.Repeat(piece, 1<<15)+"\n\n`b <after>`_", format.RST)
		wantStrings(t, piece, each(d, ref), "after")
	}
}

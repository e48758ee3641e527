package links

import (
	"strings"
	"testing"
)

func TestHTMLAttributes(t *testing.T) {
	table{
		{`<a href=a ping="p q" rel="x NoFollow"><area href=b>`, "anchor:a,nofollow | meta:p,nofetch | meta:q,nofetch | anchor:b"},
		{`<a href=""></a><a></a><img src=""><script src=" "></script>`, "anchor:"},
		{`<img src=a srcset="b 1x,c,d 2x, e," longdesc=f><image src=g>`, "embed:a | embed:b | embed:c,d | embed:e | meta:f | embed:g"},
		{`<img srcset="data:image/gif;base64,R0 1x, a (x, y), b">`, "embed:data:image/gif;base64,R0 | embed:a | embed:b"},
		{`<video src=a poster=b><source src=c srcset=d><track src=e></video><audio src=f>`, "embed:a | embed:b | embed:c | embed:d | embed:e | embed:f"},
		{`<iframe src=a></iframe><embed src=b><object data=c></object><frame src=d>`, "embed:a | embed:b | embed:c | embed:d"},
		{`<link rel=stylesheet href=a><link rel="shortcut icon" href=b><link rel=next href=c>`, "embed:a | embed:b | meta:c"},
		{`<link rel=preload imagesrcset="a 1x"><link rel=DNS-Prefetch href=b>`, "embed:a | meta:b,nofetch"},
		{`<form action=a><input type=image src=b formaction=c><input src=no><button formaction=d>`, "meta:a,nofetch | embed:b | meta:c,nofetch | meta:d,nofetch"},
		{`<html manifest=a><body background=b><blockquote cite=c><del cite=d>`, "meta:a | embed:b | meta:c | meta:d"},
		{`<div href=no src=no data-src=no><p action=no>`, ""},
		{`<a href=a><img src=b></a><meta name=ROBOTS content="noindex,nofollow">`, "anchor:a,nofollow | embed:b"},
		{`<meta name=googlebot content=nofollow><a href=a>`, "anchor:a"},
		{`<p style="background:url(&quot;a&quot;)"><style>@import "b"; /* url(no) */</style>`, "embed:a | embed:b"},
		{`<iframe srcdoc="<img src=&quot;a&quot;>"></iframe>`, "embed:a"},
		{`<svg><a xlink:href=a><use href="b#c"/><image xlink:href=no href=d /></a></svg>`, "anchor:a | embed:b#c | embed:d"},
	}.run(t, "text/html", withKind)
}

func TestHTMLRefresh(t *testing.T) {
	for content, want := range map[string]string{
		"0; url=a":          "redirect:a",
		"5,URL = 'a b' x":   "redirect:a b",
		" 1.5 a":            "redirect:a",
		"0;url=a?b&amp;c;d": "redirect:a?b&c;d",
		"0; urlx":           "redirect:urlx",
		"30":                "",
		"url=a":             "",
		"0x; url=a":         "",
	} {
		table{{`<meta content="` + content + `" HTTP-EQUIV=Refresh>`, want}}.run(t, "text/html", withKind)
	}
	table{{`<meta http-equiv=refresh content="0;a"><meta http-equiv=refresh content="0;b">`, "a"}}.run(t, "text/html", ref)
}

func TestHTMLSyntax(t *testing.T) {
	table{
		{`<a href=/dir/><A HREF = q?a=1 x><a title='a>b' href='s'><a href=1 href=2><a/href=t>`, "/dir/ | q?a=1 | s | 1 | t"},
		{`<a href="a?b&amp;c&copy=1&copyright&#x2F;&#47&notin;&amp;amp;&#128;&lt">`, "a?b&c&copy=1&copyright//∉&amp;€<"},
		{`<a href="&#9x&#x;&#0;&#99999999999;">`, "\tx&#x;\ufffd\ufffd"},
		{"<a href=' \na\x00b '>", "a\ufffdb"},
		{`<!-- > -- <a href=no> --><a href=a><!--><a href=b><!-- --!><a href=c>`, "a | b | c"},
		{`<?php <a href=no><![CDATA[ > <a href=a> ]]></ <a href=no>`, "a"},
		{`</p x="><a href=no>"></p <a href=no><a href=a>`, "a"},
		{`<script>"<a href=no></scripts>"</SCRIPT ><a href=a>`, "a"},
		{`<script><!--<script></script><a href=no>--></script><a href=a>`, "a"},
		{`<script><!-- <! <script></script><a href=no>`, ""},
		{`<script/><a href=no>`, ""},
		{`<title><a href=no></title><textarea><a href=no></textarea><xmp><a href=no></xmp><iframe><a href=no></iframe>`, ""},
		{`<plaintext></plaintext><a href=no>`, ""},
		{`<noscript><a href=a></noscript>`, "a"},
		{`<template><template></template><a href=no></template><a href=a>`, "a"},
		{`<template shadowrootmode=open><a href=a></template>`, "a"},
		{`<svg><title/><style/><![CDATA[ > <a href=no> ]]><a href=a></svg>`, "a"},
		{`<svg><foreignObject><img src=a><textarea><a href=no></textarea></foreignObject></svg>`, "a"},
		{`<div><svg><g></div><video src=a>`, "a"},
		{`<a href=a><a href="cut`, "a"},
	}.run(t, "text/html", ref)
}

func TestHTMLText(t *testing.T) {
	table{
		{"<a href=a>\n One <b>t</b>wo&nbsp;&amp;\tthree </a> no", "a=One two & three"},
		{`<a href=a><div>One</div><div>two</div></a>`, "a=One two"},
		{`<a href=a>One<a href=b>two`, "a=One | b=two"},
		{`<a href=a><img src=b alt="A &lt; B"></a>`, "a=A < B | b=A < B"},
		{`<a href=a title=T></a><a href=b title=T aria-label=L> </a><area href=c alt=C>`, "a=T | b=L | c=C"},
		{`<a href=a>x<script>no</script><style>no</style> < y</a>`, "a=x < y"},
		{"<a href=a>" + strings.Repeat("€", 100), "a=" + strings.Repeat("€", 67)},
	}.run(t, "text/html", withText)
}

func TestHTMLPositions(t *testing.T) {
	table{
		{"<p>\n<a href=\"a\">\r\n€😀<img\n  src=' b'>", "a@2:10 | b@4:9"},
		{"\r\r\n€<a href=a>", "a@3:10"},
		{"\ufeff<a href=a>", "a@1:9"},
		{"<img srcset='a&amp;b 1x,\n c 2x' src=d>", "a&b@1:14 | c@2:2 | d@2:12"},
		{"<style>\np { x: url(a) }</style>", "a@2:12"},
	}.run(t, "text/html", withPosition)
}

func TestHTMLCharsets(t *testing.T) {
	table{
		{"<a href=é?é>", "é?é"},
		{"<a href=\xe9?\xe9#\xe9>", "é?%E9#é"},
		{"<a href=\xec\xe8\xf0><meta charset=windows-1251>", "мир"},
		{"<meta http-equiv=content-type content='text/html; charset=Shift_JIS'><a href=\x83\x5c>", "ソ"},
		{"<meta charset=latin1><a href=&#9733;?&#9733;><a href=mailto:a?\xe9>", "★?%26%239733%3B | mailto:a?é"},
		{"<meta charset=utf-16><a href=é>", "é"},
		{"<meta charset=nonsense><a href=é>", "é"},
		{"<meta charset=utf-8><a href=a\xff>", "a\ufffd"},
		{"<!-- <meta charset=koi8-r> --><a href=é>", "é"},
		{"<?xml version='1.0' encoding='koi8-r'?><a href=\xcd>", "м"},
	}.run(t, "text/html", ref)
	table{
		{"<meta charset=utf-8><a href=\xec>", "м"},
		{"\ufeff<a href=é>", "é"},
	}.run(t, `text/html; Charset="windows-1251"`, ref)
}

func TestHTMLDocument(t *testing.T) {
	d := mustParse(t, `<svg><title>no</title></svg><title> A &amp;
		B </title><title>no</title><h1 id="a&amp;b"><a name=c id=d></a><p name=no id=""><template><p id=no></template>`, "text/html")
	if d.Title != "A & B" || !d.HasAnchors {
		t.Errorf("Title = %q, HasAnchors = %v", d.Title, d.HasAnchors)
	}
	wantStrings(t, "anchors", d.Anchors, "a&b", "d", "c")

	for body, want := range map[string]string{
		`<a href=x><base target=t><base href=../lib/><base href=/no/>`: "http://h/lib/",
		`<base href="http://["><base href=/no/>`:                       testBase.String(),
		`<base href="javascript:x">`:                                   testBase.String(),
	} {
		if got := mustParse(t, body, "text/html").Base.String(); got != want {
			t.Errorf("base of %s = %s, want %s", body, got, want)
		}
	}
}

func TestHTMLShell(t *testing.T) {
	const script = `<title>App</title><div id=root></div><script src=app.js></script>`
	for body, want := range map[string]bool{
		script: true,
		script + "<noscript>" + strings.Repeat("Turn it on. ", 20) + "<a href=how>How</a></noscript>": true,
		script + `<a href="#main">Skip</a>`:              true,
		script + `<a href=next>Next</a>`:                 false,
		script + strings.Repeat("Some words. ", 10):      false,
		script + `<meta http-equiv=refresh content=0;a>`: false,
		`<script type=application/ld+json>{}</script>`:   false,
		`<p>Hi`: false,
	} {
		if got := mustParse(t, body, "text/html").Shell; got != want {
			t.Errorf("Shell of %s = %v", body, got)
		}
	}
}

func TestXHTMLAndSVG(t *testing.T) {
	table{
		{`<html><title/><script src="a"/><a href="b"/><textarea/><h:img src="c"/></html>`, "embed:a | anchor:b | embed:c"},
		{`<script><![CDATA[ </script><a href="no"> ]]></script><![CDATA[ > <a href="no"> ]]><a href="a"/>`, "anchor:a"},
		{"<?xml version='1.0' encoding='ISO-8859-7'?><?xml-stylesheet href='\xe1'?>", "embed:α"},
	}.run(t, "application/xhtml+xml", withKind)
	table{
		{`<svg><image href="a"/><a xlink:href="b"><text>t</text></a><script href="c"/></svg>`, "embed:a | anchor:b | embed:c"},
		{`<svg><style><![CDATA[ @import "a&b"; ]]></style><g style="fill:url(#no)"/></svg>`, "embed:a&b"},
		{`<svg><path fill="url(p.svg#a)" mask='url("m.svg#b")' stroke="url(#no)" d="M0 0"/></svg>`, "embed:p.svg#a | embed:m.svg#b"},
	}.run(t, "image/svg+xml", withKind)
	if d := mustParse(t, `<svg id="a"><title>T</title></svg>`, "image/svg+xml"); d.Title != "T" || d.HasAnchors {
		t.Errorf("Title = %q, HasAnchors = %v", d.Title, d.HasAnchors)
	}
}

func TestCSS(t *testing.T) {
	table{
		{`@import "a"; @IMPORT url( b ) screen; @import /**/ 'c'; p { x: URL("d"), url('e') }`, "a | b | c | d | e"},
		{`/* url(no) */ p { content: "url(no)"; x: myurl(no); y: url(); z: url(#no) }`, ""},
		{`p { x: url(a\)b\20 c); y: u\72l("d\"e") }`, `a)b c | d"e`},
		{"p { x: url(a b); y: url(a\"b); z: url('cut\n); w: url(ok) }", "ok"},
		{`p { x: image-set("a" 1x, url(b) 2x, "c" type("no")); y: "no" }`, "a | b | c"},
		{`@namespace svg url(http://no/); @font-face { src: local("no"), url(a) format("no") }`, "a"},
		{`@supports (x: url(no)) { p { x: url(a) } } @-moz-document url(no) { }`, "a"},
		{`p { x: url(data:image/png;base64,AA==) }`, "data:image/png;base64,AA=="},
		{"@charset \"koi8-r\"; p { x: url(\xcd) }", "м"},
	}.run(t, "text/css", ref)
}

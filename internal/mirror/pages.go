package mirror

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"strings"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/links"
)

// This file makes web pages of what a browser cannot show.

func becomesPage(mediaType string) bool {
	return mediaType == format.GopherMenu || mediaType == format.FTPListing || mediaType == format.Listing || mediaType == format.Gemtext
}

func pageOf(title string, body []byte) []byte {
	return fmt.Appendf(nil, `<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>%s</title>
<h1 style="font: bold 1.1em sans-serif">%[1]s</h1>
<pre style="white-space: pre-wrap; line-height: 1.4">
%s</pre>
`, html.EscapeString(title), body)
}

// asPage keeps a menu's own lines of text, and of a listing only the entries.
func (d *document) asPage(content []byte) []byte {
	byLine := map[int32]links.Link{}
	for _, l := range d.Links {
		byLine[l.Line] = l
	}
	var body []byte
	var number int32
	for line := range bytes.Lines(content) {
		number++
		line = bytes.TrimRight(line, "\r\n")
		switch l, isLink := byLine[number]; {
		case isLink:
			body = d.appendLink(body, l)
		case d.page.mediaType == format.GopherMenu && string(line) != ".":
			if display, _, isItem := bytes.Cut(line, []byte{'\t'}); isItem {
				line = display[min(len(display), 1):]
			}
			fallthrough
		case d.page.mediaType == format.Gemtext:
			body = fmt.Appendf(body, "%s\n", html.EscapeString(string(textenc.Decode(line))))
		}
	}
	return pageOf(cmp.Or(d.Title, d.page.url.String()), body)
}

func (d *document) appendLink(body []byte, l links.Link) []byte {
	text := cmp.Or(l.Text, l.Ref)
	if d.page.mediaType == format.FTPListing && strings.HasSuffix(l.Ref, "/") {
		text += "/"
	}
	// A menu must not bring a script into the page.
	if u, err := d.Base.Resolve(l.Ref); err != nil || u.Scheme() == "data" || !fetch.Retrievable(u) {
		return fmt.Appendf(body, "%s\n", html.EscapeString(text))
	}
	ref, _ := d.localRef(l)
	return fmt.Appendf(body, "<a href=\"%s\">%s</a>\n", html.EscapeString(ref), html.EscapeString(text))
}

// contentsPage stands in for a start that is no page.
func contentsPage(pages []*page) []byte {
	var body []byte
	for _, p := range pages {
		body = fmt.Appendf(body, "<a href=\"%s\">%s</a>\n", html.EscapeString(relativeRef(frontName, p.name)), html.EscapeString(p.url.String()))
	}
	return pageOf("Contents", body)
}

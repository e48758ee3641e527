package links

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
)

const sitemap = `<?xml version="1.0"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc> http://a/?b&amp;c </loc><xhtml:link rel="alternate" href="http://a/de"/>
<image:image><image:loc><![CDATA[http://a/i?x&y]]></image:loc></image:image></url>
<!-- <url><loc>http://no/</loc></url> -->
</urlset>`

func TestSitemapsAndFeeds(t *testing.T) {
	table{
		{sitemap, "meta:http://a/?b&c | meta:http://a/de | embed:http://a/i?x&y"},
		{`<s:sitemapindex><s:sitemap><s:loc>http://a/s.xml.gz</s:loc></s:sitemap></s:sitemapindex>`, "meta:http://a/s.xml.gz"},
		{`<rss><channel><link>http://a/</link><item><link>http://a/?b&c</link><guid isPermaLink="false">http://no/</guid>
			<enclosure url="e.mp3"/><description>&lt;img src="i"&gt;</description>
			<content:encoded><![CDATA[<a href="c">C</a>]]></content:encoded></item></channel></rss>`,
			"anchor:http://a/ | anchor:http://a/?b&c | embed:e.mp3 | embed:i | anchor:c"},
		{`<feed xml:base="http://b/x/"><id>http://no/</id><link rel="self" href="f"/><link rel="hub" href="h"/><entry xml:base="y/"><link href="e"/>
			<content type="xhtml"><div><a href="c">C</a></div></content><summary>see http://a/s.</summary></entry></feed>`,
			"meta:http://b/x/f | meta:http://b/x/h,nofetch | anchor:http://b/x/y/e | anchor:http://b/x/y/c | anchor:http://a/s"},
		{`<opml><body><outline text="T" xmlUrl="x" htmlUrl="h"/></body></opml>`, "anchor:x | anchor:h"},
		{`<xbel><bookmark href="b"><title>B</title></bookmark></xbel>`, "anchor:b"},
		{`<html><a href="a"/></html>`, "anchor:a"},
		{`<project><url>http://no/</url></project>`, ""},
	}.run(t, "application/xml", withKind)
	table{{sitemap, "http://a/?b&c@3:12 | http://a/de@3:70 | http://a/i?x&y@4:34"}}.run(t, "text/xml", withPosition)

	d := mustParse(t, "<?xml version='1.0' encoding='latin1'?><rss><channel><title>Caf\xe9</title><item><link>a</link><title>A</title></item></channel></rss>", "application/rss+xml")
	wantStrings(t, "title and text", append(each(d, withText), d.Title), "a=A", "Café")
}

func TestSitemapCutShort(t *testing.T) {
	d, err := Parse([]byte("<urlset><url><loc>http://a/</loc></url><url><loc>http://a/cu"), testBase, "text/xml")
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got error %v", err)
	}
	wantStrings(t, "links", each(d, ref), "http://a/")
}

func gzipped(s string) string {
	var buf bytes.Buffer
	z, _ := gzip.NewWriterLevel(&buf, gzip.BestSpeed)
	_, _ = io.WriteString(z, s)
	z.Close()
	return buf.String()
}

func TestGzip(t *testing.T) {
	const want = "http://a/?b&c | http://a/de | http://a/i?x&y"
	table{{gzipped(sitemap), want}, {sitemap, want}, {gzipped("http://a/\n"), "http://a/"}, {gzipped("tar http://no/"), ""}}.run(t, "application/gzip", ref)
	table{{gzipped(sitemap), want}}.run(t, "application/xml", ref)

	if _, err := Parse([]byte(gzipped(sitemap)[:100]), testBase, "application/gzip"); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a file cut short gave error %v", err)
	}
	bomb := gzipped("<urlset><url><loc>a</loc></url>") + strings.Repeat(gzipped(strings.Repeat(" ", 1<<20)), 1024)
	if d := mustParse(t, bomb, "application/gzip"); !d.Truncated || len(d.Links) != 1 {
		t.Errorf("a gigabyte gave %d links, Truncated = %v", len(d.Links), d.Truncated)
	}
}

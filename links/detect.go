package links

import (
	"bytes"
	"path"
	"regexp"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/textenc"
)

// Detect returns a file's media type, judging by its name and then by its first
// bytes, of which 1024 are enough. Head may be nil. It returns "" when the file
// cannot hold links or is of an unknown kind.
func Detect(name string, head []byte) string {
	name = strings.ToLower(name[strings.LastIndexAny(name, `/\`)+1:])
	if name == "gophermap" {
		return format.GopherMenu
	}
	switch ext := path.Ext(name); ext {
	case ".html", ".htm", ".shtml":
		return "text/html"
	case ".xhtml", ".xht":
		return "application/xhtml+xml"
	case ".svg":
		return "image/svg+xml"
	case ".css":
		return "text/css"
	case ".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".mdx":
		return "text/markdown"
	case ".txt", ".text", ".rst", ".adoc", ".asciidoc", ".org", ".url", ".urls":
		return "text/plain"
	case ".eml", ".mht", ".mhtml":
		return "message/rfc822"
	case ".mbox", ".mbx":
		return "application/mbox"
	case ".csv":
		return "text/csv"
	case ".tsv", ".tab":
		return "text/tab-separated-values"
	case ".gmi", ".gemini":
		return "text/gemini"
	case ".gophermap":
		return format.GopherMenu
	case ".xml", ".opml", ".xbel":
		return "application/xml"
	case ".rss":
		return "application/rss+xml"
	case ".atom":
		return "application/atom+xml"
	case ".gz":
		if strings.HasSuffix(name, ".xml.gz") || strings.Contains(name, "sitemap") {
			return "application/gzip"
		}
		return ""
	case "", ".php", ".asp", ".aspx", ".jsp", ".cgi":
		return sniff(head, ext == "")
	case ".json", ".bak":
		if isBookmarkJSON(textenc.Decode(head)) {
			return bookmarksType
		}
		return ""
	}
	return sniff(head, false)
}

const bookmarksType = "application/x-bookmarks+json"

var (
	// markupRoot skips an XML prolog and captures the first name.
	markupRoot = regexp.MustCompile(`(?is)^(?:\s+|<\?.*?\?>|<!--.*?-->)*<(?:!doctype\s+)?([a-z][\w:.-]*)[\s>/]`)
	mailHeader = regexp.MustCompile(`(?im)^(?:from|received|return-path|message-id|mime-version|newsgroups|delivered-to):`)
	headerPair = regexp.MustCompile(`^[\w-]+:[ \t].*\r?\n(?:[ \t].*\n)*[\w-]+:[ \t]`)
	mboxStart  = regexp.MustCompile(`^From \S+ .*\n[\w-]+:`)
	menuItem   = regexp.MustCompile(`^[0-9a-zA-Z+:;<][^\t\n]*\t[^\t\n]*\t[\w.:()\[\]-]*\t\d+(?:\t[+?])?\r?\n`)

	markdownLink = regexp.MustCompile(`(?:^|[\s(!*])\[[^\]\n]+\](?:\([^\s)]+[ )]|: +https?://)`)
	gemtextLink  = regexp.MustCompile(`(?m)^=>[ \t]*\S*[/.]`)
	htmlLink     = regexp.MustCompile(`(?i)<a\s[^<>]*\bhref=`)
)

// sniff tells a format by its first bytes. Text that shows no format is plain
// text only if anyText is set, so that source code is not taken for prose.
func sniff(head []byte, anyText bool) string {
	head = textenc.Decode(head[:min(len(head), 1024)])
	if len(head) == 0 || isBinary(head) {
		return ""
	}
	if m := markupRoot.FindSubmatch(head); m != nil {
		switch strings.ToLower(string(m[1])) {
		case "html", "head", "body", "title", "meta", "netscape-bookmark-file-1":
			return "text/html"
		case "a", "p", "div", "h1", "h2", "img", "link", "script", "style", "table", "ul", "base", "nav", "main":
			if anyText && !markdownLink.Match(head) {
				return "text/html"
			}
		case "svg":
			return "image/svg+xml"
		case "rss", "rdf:rdf":
			return "application/rss+xml"
		case "feed":
			return "application/atom+xml"
		case "urlset", "sitemapindex", "opml", "xbel":
			return "application/xml"
		}
	}
	switch {
	case mboxStart.Match(head):
		return "application/mbox"
	case headerPair.Match(head) && mailHeader.Match(head):
		return "message/rfc822"
	case menuItem.Match(head):
		return format.GopherMenu
	case isBookmarkJSON(head):
		return bookmarksType
	case !anyText:
		return ""
	case markdownLink.Match(head):
		return "text/markdown"
	case gemtextLink.Match(head):
		return "text/gemini"
	case htmlLink.Match(head):
		return "text/html"
	case isTable(head):
		return "text/csv"
	}
	return "text/plain"
}

// isBinary looks for the control characters that no text holds.
func isBinary(head []byte) bool {
	return bytes.ContainsFunc(head, func(r rune) bool {
		return r < 0x20 && !strings.ContainsRune("\t\n\v\f\r\x1a\x1b", r)
	}) || foreignFormat(head) != ""
}

// foreignFormat names a kind of file that people save under the name of a text,
// and in which links would silently be missed.
func foreignFormat(head []byte) string {
	switch {
	case hasPrefix(head, "%PDF-"):
		return "a PDF file"
	case hasPrefix(head, "PK\x03\x04"):
		return "a zip archive or an Office file"
	case hasPrefix(head, "\xd0\xcf\x11\xe0"):
		return "an Office file"
	case hasPrefix(head, `{\rtf`):
		return "an RTF file"
	}
	return ""
}

// isBookmarkJSON recognizes Chrome's Bookmarks file and Firefox's backup.
func isBookmarkJSON(head []byte) bool {
	has := func(s string) bool { return bytes.Contains(head, []byte(s)) }
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) &&
		(has(`"roots"`) && has(`"bookmark_bar"`) || has("x-moz-place") || has(`"root________"`))
}

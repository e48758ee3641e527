package links

import (
	"bytes"
	"path"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/internal/text/textenc"
)

// Detect returns a file's media type, judging by its name and then by its first
// bytes, of which 1024 are enough. Head may be nil. It returns "" when the file
// cannot hold links or is of an unknown kind.
func Detect(name string, head []byte) string {
	name = strings.ToLower(name[strings.LastIndexAny(name, `/\`)+1:])
	byName := format.ByName(name)
	switch {
	case byName == format.Gzip:
		if strings.HasSuffix(name, ".xml.gz") || strings.Contains(name, "sitemap") {
			return format.Gzip
		}
		return ""
	case byName == format.Text && strings.Contains(name, "sitemap") && hasPrefixFold(trimSpace(textenc.Decode(head)), "http"):
		return format.URIList
	case format.Is(byName, format.Readable):
		return byName
	case byName == format.JSON, strings.HasSuffix(name, ".bak"):
		if isBookmarkJSON(textenc.Decode(head)) {
			return format.Bookmarks
		}
		return ""
	}
	return sniff(head, path.Ext(name) == "")
}

var (
	// markupRoot skips an XML prolog and captures the first name.
	markupRoot = patterns.Lazy(`(?is)^(?:\s+|<\?.*?\?>|<!--.*?-->)*<(?:!doctype\s+)?([a-z][\w:.-]*)[\s>/]`)
	mailHeader = patterns.Lazy(`(?im)^(?:from|received|return-path|message-id|mime-version|newsgroups|delivered-to):`)
	headerPair = patterns.Lazy(`^[\w-]+:[ \t].*\r?\n(?:[ \t].*\n)*[\w-]+:[ \t]`)
	mboxStart  = patterns.Lazy(`^From \S+ .*\n[\w-]+:`)
	menuItem   = patterns.Lazy(`^[0-9a-zA-Z+:;<][^\t\n]*\t[^\t\n]*\t[\w.:()\[\]-]*\t\d+(?:\t[+?])?\r?\n`)

	marcLeader  = patterns.Lazy(`^\d{5}[a-z]{2}.{3}22\d{5}.{3}45..\d{12}`)
	bibtexStart = patterns.Lazy(`^(?:\s|%.*[\r\n])*@[a-zA-Z]+\s*\{[^\s,={}]+\s*,\s*[\w-]+\s*=`)

	markdownLink = patterns.Lazy(`(?:^|[\s(!*])\[[^\]\n]+\](?:\([^\s)]+[ )]|: +https?://)`)
	gemtextLink  = patterns.Lazy(`(?m)^=>[ \t]*\S*[/.]`)
	htmlLink     = patterns.Lazy(`(?i)<a\s[^<>]*\bhref=`)
)

// sniff recognizes a format by its first bytes. Text that shows no format is plain
// text only if anyText is set, so that source code is not taken for prose.
func sniff(head []byte, anyText bool) string {
	head = head[:min(len(head), 1024)]
	if packed := sniffPacked(head); packed != "" && anyText {
		return packed
	}
	if marcLeader().Match(head) {
		return format.MARC
	}
	head = textenc.Decode(head)
	if len(head) == 0 || isBinary(head) {
		return ""
	}
	if m := markupRoot().FindSubmatch(head); m != nil {
		switch strings.ToLower(string(m[1])) {
		case "html", "head", "body", "title", "meta", "netscape-bookmark-file-1":
			return format.HTML
		case "a", "p", "div", "h1", "h2", "img", "link", "script", "style", "table", "ul", "base", "nav", "main":
			if anyText && !markdownLink().Match(head) {
				return format.HTML
			}
		case "svg":
			return format.SVG
		case "rss", "rdf:rdf":
			return format.RSS
		case "feed":
			return format.Atom
		case "urlset", "sitemapindex", "opml", "xbel":
			return format.XML
		}
	}
	switch {
	case mboxStart().Match(head):
		return format.Mbox
	case headerPair().Match(head) && mailHeader().Match(head):
		return format.Mail
	case menuItem().Match(head):
		return format.GopherMenu
	case isBookmarkJSON(head):
		return format.Bookmarks
	case !anyText:
		return ""
	case hasPrefix(trimSpace(head), "TY  - "):
		return format.RIS
	case hasPrefix(trimSpace(head), "=LDR "):
		return format.MARCText
	case bibtexStart().Match(head):
		return format.BibTeX
	case hasPrefix(trimSpace(head), "<") && holdsMARC(head):
		return format.MARCXML
	case markdownLink().Match(head):
		return format.Markdown
	case gemtextLink().Match(head):
		return format.Gemtext
	case htmlLink().Match(head):
		return format.HTML
	case isTable(head):
		return format.CSV
	}
	return format.Text
}

// isBinary looks for the control characters that no text holds.
func isBinary(head []byte) bool {
	return bytes.ContainsFunc(head, func(r rune) bool {
		return r < 0x20 && !strings.ContainsRune("\t\n\v\f\r\x1a\x1b", r)
	}) || binaryFormat(head) != ""
}

// binaryFormat names a binary format that people save under a text file's
// name, or returns "". Read as text, its links would silently be missed.
func binaryFormat(head []byte) string {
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

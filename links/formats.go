package links

import "github.com/wend/wend/internal/format"

// A formatReader adds a whole body's links to b, and sets b.source to the text
// that their offsets refer to.
type formatReader func(b *builder, body []byte, charset string) error

func readerFor(mediaType string) formatReader {
	switch mediaType {
	case "text/html":
		return readHTML
	case "application/xhtml+xml":
		return readXHTML
	case "image/svg+xml":
		return readSVG
	case "text/css":
		return readCSS
	case "text/markdown", "text/x-markdown":
		return readMarkdown
	case "text/plain":
		return readText
	case "message/rfc822":
		return readMail
	case "application/mbox":
		return readMbox
	case "text/csv":
		return readCSV
	case "text/tab-separated-values":
		return readTSV
	case bookmarksType:
		return readBookmarks
	case "text/gemini":
		return readGemtext
	case format.GopherMenu:
		return readGopherMenu
	case "application/xml", "text/xml", "application/rss+xml", "application/atom+xml", "application/rdf+xml", "text/x-opml":
		return readXML
	case "application/gzip", "application/x-gzip":
		return readGzip
	case format.FTPListing:
		return readFTPListing
	case format.Listing:
		return readListing
	}
	return nil
}

// Supported reports whether [Parse] reads a media type.
func Supported(mediaType string) bool {
	mediaType, _ = format.Split(mediaType)
	return readerFor(mediaType) != nil
}

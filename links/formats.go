package links

import "github.com/wend/wend/internal/format"

// A formatReader adds a whole body's links to b, and sets b.source to the text
// that their offsets refer to.
type formatReader func(b *builder, body []byte, charset string) error

// readerFor has a case for each format that the table calls readable.
func readerFor(mediaType string) formatReader {
	switch format.Canonical(mediaType) {
	case format.HTML:
		return readHTML
	case format.XHTML:
		return readXHTML
	case format.SVG:
		return readSVG
	case format.CSS:
		return readCSS
	case format.Markdown:
		return readMarkdown
	case format.MDX:
		return readMDX
	case format.Notebook:
		return readNotebook
	case format.RST:
		return readRST
	case format.AsciiDoc:
		return readAsciiDoc
	case format.Text:
		return readText
	case format.Mail:
		return readMail
	case format.Mbox:
		return readMbox
	case format.CSV:
		return readCSV
	case format.TSV:
		return readTSV
	case format.Bookmarks:
		return readBookmarks
	case format.Manifest:
		return readManifest
	case format.URIList:
		return readURIList
	case format.Gemtext:
		return readGemtext
	case format.GopherMenu:
		return readGopherMenu
	case format.XML, format.RSS, format.Atom:
		return readXML
	case format.PDF, format.EPUB, format.Word, format.Excel, format.PowerPoint, format.ODT, format.ODS, format.ODP:
		return readPacked
	case format.BibTeX:
		return readBibTeX
	case format.RIS:
		return readRIS
	case format.MARC:
		return readMARC
	case format.MARCXML:
		return readMARCXML
	case format.MARCText:
		return readMARCText
	case format.Gzip:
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
	return format.Is(mediaType, format.Readable)
}

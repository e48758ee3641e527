// Package format is the one table of file formats: their media types, their
// names on disk, and what every command does with them. A format that holds
// links also has a reader in package links.
package format

import (
	"strings"
)

// The media types that code names.
const (
	HTML       = "text/html"
	XHTML      = "application/xhtml+xml"
	SVG        = "image/svg+xml"
	CSS        = "text/css"
	JavaScript = "text/javascript"
	Markdown   = "text/markdown"
	MDX        = "text/mdx"
	Notebook   = "application/x-ipynb+json"
	RST        = "text/x-rst"
	AsciiDoc   = "text/asciidoc"
	Text       = "text/plain"
	CSV        = "text/csv"
	TSV        = "text/tab-separated-values"
	Mail       = "message/rfc822"
	Mbox       = "application/mbox"
	Gemtext    = "text/gemini"
	XML        = "application/xml"
	RSS        = "application/rss+xml"
	Atom       = "application/atom+xml"
	Gzip       = "application/gzip"
	JSON       = "application/json"
	Binary     = "application/octet-stream"
	Bookmarks  = "application/x-bookmarks+json"
	Manifest   = "application/manifest+json"
	URIList    = "text/uri-list" // a URL on each line, as in a text sitemap
	GopherMenu = "application/gopher-menu"
	Listing    = "text/x-wend-listing" // lines of a URL, a tab and a label
	FTPListing = "text/x-ftp-listing"
	Folder     = "inode/directory" // a crawled folder that has no index
)

// The media types of documents and catalogues.
const (
	PDF        = "application/pdf"
	EPUB       = "application/epub+zip"
	Word       = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
	Excel      = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	PowerPoint = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
	ODT        = "application/vnd.oasis.opendocument.text"
	ODS        = "application/vnd.oasis.opendocument.spreadsheet"
	ODP        = "application/vnd.oasis.opendocument.presentation"
	BibTeX     = "text/x-bibtex"
	RIS        = "application/x-research-info-systems"
	MARC       = "application/marc"
	MARCXML    = "application/marcxml+xml"
	MARCText   = "text/x-marc-mnemonic"
)

// Traits say how a format is treated.
type Traits uint16

// The traits.
const (
	// Readable formats hold links, and package links reads them.
	Readable Traits = 1 << iota
	// Anchored formats have names for fragments to point at.
	Anchored
	// Built formats are what a browser loads, as opposed to a site's sources.
	Built
	// Page formats are read by people, and are places on a map.
	Page
	// WebPage formats belong in a sitemap.
	WebPage
	// PlainData formats hold URLs only in passing. On a web site they are downloads.
	PlainData
	// Supporting formats are read in a folder only if something links to them.
	Supporting
	// Download formats are seldom read for links, so a HEAD request is tried first.
	Download
	// Vague types are what servers call a file that they do not know.
	Vague
	// Document formats are papers, office files and catalogues. On a site they are read only on request.
	Document
	// Packed formats are binary, and can be read only whole.
	Packed
)

const (
	catalogue      = Readable | PlainData | Document
	packedDocument = catalogue | Packed | Download
)

type row struct {
	mediaType  string
	extensions string // separated by spaces
	traits     Traits
	aliases    []string // other media types that mean the same
}

var table = []row{
	{HTML, ".html .htm .shtml", Readable | Anchored | Built | Page | WebPage, nil},
	{XHTML, ".xhtml .xht", Readable | Anchored | Built | Page | WebPage, nil},
	{SVG, ".svg", Readable | Built | Supporting, nil},
	{CSS, ".css", Readable | Built | Supporting, nil},
	{Markdown, ".md .markdown .mdown .mkd .mkdn", Readable | Anchored | Page, []string{"text/x-markdown"}},
	{MDX, ".mdx", Readable | Anchored | Page, nil},
	{Notebook, ".ipynb", Readable | Anchored | Page | PlainData, nil},
	{RST, ".rst", Readable | Anchored | Page | PlainData, []string{"text/prs.fallenstein.rst"}},
	{AsciiDoc, ".adoc .asciidoc", Readable | Anchored | Page | PlainData, []string{"text/x-asciidoc"}},
	{Gemtext, ".gmi .gemini", Readable | Page, nil},
	{GopherMenu, ".gophermap", Readable | Page, nil},
	{Text, ".txt .text .org .url .urls", Readable | PlainData | Vague, nil},
	{CSV, ".csv", Readable | PlainData, nil},
	{TSV, ".tsv .tab", Readable | PlainData, nil},
	{Mail, ".eml .mht .mhtml", Readable | PlainData, nil},
	{Mbox, ".mbox .mbx", Readable | PlainData, nil},
	{XML, ".xml .opml .xbel", Readable | Supporting, []string{"text/xml", "application/rdf+xml", "text/x-opml"}},
	{RSS, ".rss", Readable, nil},
	{Atom, ".atom", Readable, nil},
	{Gzip, ".gz .tgz", Readable | Supporting | Download, []string{"application/x-gzip"}}, // read only if it is a sitemap
	{Manifest, ".webmanifest", Readable | Built | Supporting, nil},
	{URIList, "", Readable | PlainData, nil},
	{Bookmarks, "", Readable, nil},
	{Listing, "", Readable, nil},
	{FTPListing, "", Readable, nil},

	{PDF, ".pdf", packedDocument, []string{"application/x-pdf"}},
	{EPUB, ".epub", packedDocument, nil},
	{Word, ".docx .docm .dotx", packedDocument, []string{"application/vnd.ms-word.document.macroenabled.12"}},
	{Excel, ".xlsx .xlsm .xltx", packedDocument, []string{"application/vnd.ms-excel.sheet.macroenabled.12"}},
	{PowerPoint, ".pptx .pptm .ppsx .potx", packedDocument, []string{"application/vnd.openxmlformats-officedocument.presentationml.slideshow"}},
	{ODT, ".odt .ott", packedDocument, nil},
	{ODS, ".ods .ots", packedDocument, nil},
	{ODP, ".odp .otp", packedDocument, nil},
	{BibTeX, ".bib .bibtex", catalogue, []string{"application/x-bibtex"}},
	{RIS, ".ris", catalogue, nil},
	{MARC, ".mrc .marc", catalogue, nil},
	{MARCXML, ".marcxml .mrcx", catalogue, nil},
	{MARCText, ".mrk .mrk8", catalogue, nil},

	{JSON, ".json", Vague, nil},
	{Binary, ".bin .iso .img .exe .msi .dmg .whl", Download | Vague, []string{"binary/octet-stream"}},
	{JavaScript, ".js .mjs", Download, []string{"application/javascript", "application/x-javascript", "application/ecmascript", "text/ecmascript"}},
	{"application/wasm", ".wasm", Download, nil},

	{"image/png", ".png", Download, nil},
	{"image/jpeg", ".jpg .jpeg", Download, nil},
	{"image/gif", ".gif", Download, nil},
	{"image/webp", ".webp", Download, nil},
	{"image/avif", ".avif", Download, nil},
	{"image/x-icon", ".ico", Download, nil},
	{"image/bmp", ".bmp", Download, nil},
	{"image/tiff", ".tif .tiff", Download, nil},

	{"font/woff", ".woff", Download, nil},
	{"font/woff2", ".woff2", Download, nil},
	{"font/ttf", ".ttf", Download, nil},
	{"font/otf", ".otf", Download, nil},
	{"application/vnd.ms-fontobject", ".eot", Download, nil},

	{"audio/mpeg", ".mp3", Download, nil},
	{"audio/ogg", ".ogg", Download, nil},
	{"audio/wav", ".wav", Download, nil},
	{"audio/flac", ".flac", Download, nil},
	{"audio/mp4", ".m4a", Download, nil},
	{"video/mp4", ".mp4", Download, nil},
	{"video/webm", ".webm", Download, nil},
	{"video/quicktime", ".mov", Download, nil},
	{"video/x-matroska", ".mkv", Download, nil},
	{"video/x-msvideo", ".avi", Download, nil},

	{"application/postscript", ".ps", Download, nil},
	{"application/msword", ".doc", Download, nil},
	{"application/vnd.ms-excel", ".xls", Download, nil},
	{"application/vnd.ms-powerpoint", ".ppt", Download, nil},

	{"application/zip", ".zip", Download, nil},
	{"application/x-tar", ".tar", Download, nil},
	{"application/x-bzip2", ".bz2", Download, nil},
	{"application/x-xz", ".xz", Download, nil},
	{"application/zstd", ".zst", Download, nil},
	{"application/x-7z-compressed", ".7z", Download, nil},
	{"application/vnd.rar", ".rar", Download, nil},
	{"application/java-archive", ".jar", Download, nil},
	{"application/vnd.debian.binary-package", ".deb", Download, nil},
	{"application/x-rpm", ".rpm", Download, nil},
	{"application/vnd.android.package-archive", ".apk", Download, nil},
}

var byMediaType, byExtension = func() (map[string]row, map[string]string) {
	byMediaType, byExtension := map[string]row{}, map[string]string{}
	for _, r := range table {
		byMediaType[r.mediaType] = r
		for _, alias := range r.aliases {
			byMediaType[alias] = r
		}
		for extension := range strings.FieldsSeq(r.extensions) {
			byExtension[extension] = r.mediaType
		}
	}
	return byMediaType, byExtension
}()

// Is reports whether a media type has any of the traits. The type is in lower
// case and has no parameters.
func Is(mediaType string, traits Traits) bool { return byMediaType[mediaType].traits&traits != 0 }

// Canonical returns the table's own name for a media type, or "" if it has none.
func Canonical(mediaType string) string { return byMediaType[mediaType].mediaType }

// Extension returns the usual extension for a media type, with its dot, or "".
func Extension(mediaType string) string {
	first, _, _ := strings.Cut(byMediaType[mediaType].extensions, " ")
	return first
}

// All returns the media types of the table.
func All() (mediaTypes []string) {
	for _, r := range table {
		mediaTypes = append(mediaTypes, r.mediaType)
	}
	return mediaTypes
}

// ByName returns the media type that a file's name suggests, or "".
// The system's table is not used, so that results are the same everywhere.
func ByName(name string) string {
	end := len(name) - 1
	for end >= 0 && name[end] != '.' && name[end] != '/' && name[end] != '\\' {
		end--
	}
	switch {
	case end >= 0 && name[end] == '.':
		return byExtension[strings.ToLower(name[end:])]
	case strings.EqualFold(name[end+1:], "gophermap"):
		return GopherMenu
	}
	return ""
}

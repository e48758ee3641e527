// Package links finds the links, anchors and title in a document's bytes.
//
// It reads HTML, XHTML, SVG and CSS as a browser does, and also Markdown, plain
// text, mail, CSV, bookmark exports, gopher menus, gemtext, sitemaps, feeds, web app
// manifests, directory listings, PDF, EPUB, Office and OpenDocument files, BibTeX, RIS
// and MARC 21. Start with [Parse]; [Detect] names a file's media type.
// The package does no I/O, and its time is linear in the size of the document.
package links

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/weburl"
)

// MaxLinks is the most links, and the most anchors, that a Document holds.
const MaxLinks = 500_000

// maxBody keeps every offset, line and column within 32 bits, even after
// decoding has tripled the size.
const maxBody = 512 << 20

// ErrUnsupported is the cause when a media type is not one that can be read.
var ErrUnsupported = errors.New("unsupported media type")

// A Kind says what a document does with a link.
type Kind uint8

// The kinds of link.
const (
	Anchor   Kind = iota // a person follows it
	Embed                // the document loads it
	Meta                 // it describes the document or the site
	Redirect             // the document sends its reader there
)

// String returns "anchor", "embed", "meta" or "redirect".
func (k Kind) String() string {
	switch k {
	case Anchor:
		return "anchor"
	case Embed:
		return "embed"
	case Meta:
		return "meta"
	case Redirect:
		return "redirect"
	}
	return "Kind(" + strconv.Itoa(int(k)) + ")"
}

// A Link is one occurrence of a URL in a document.
type Link struct {
	// Ref is the reference with the format's own escapes decoded, ready for
	// Base.Resolve. It need not be a valid URL.
	Ref string
	// Text is the link's text, or an image's alternative text: valid UTF-8,
	// with white space collapsed, cut at about 200 bytes.
	Text string
	// Line and Column give the position of the URL's first character. Both
	// count from 1, and columns count characters. They are 0 in a binary format,
	// for which there is [Document.Place].
	Line, Column int32
	// Start and End are the reference's range in the body's own bytes, and Syntax says
	// what another must be escaped for; see [Document.Spell]. They are zero where no
	// exact range exists, as in mail and binary formats.
	Start, End int32
	Syntax     Syntax
	pathOnly   bool // the range leaves out the fragment
	Kind       Kind
	// NoFollow is set by rel="nofollow" and by a robots meta element.
	NoFollow bool
	// NoFetch marks what a crawler must not request: form actions, pings,
	// connection hints, and the relative URLs of CSS variables for other sheets.
	NoFetch bool
	// Template reports that the link stands outside the main text of an HTML or
	// XHTML page: in its head, navigation, header, footer or sidebar.
	Template bool
	place    uint32 // from 1, in the Document's places
	// Rel is the rel attribute of an a, area or link element, in lower case, with
	// white space collapsed, cut at about 100 bytes. For a meta element it is the
	// property, such as "og:image", and for SVG's use element it is "use". For a
	// source document it may be [RelInclude] or one of its kin.
	Rel string
}

// A Translation is a version of a page for a language, which may be the page itself.
type Translation struct {
	Language string // as it is written, such as "de-CH" or "x-default"
	Ref      string
}

// A Document is what was found in one body. The zero value is empty and ready
// for [Document.Parse]. It must not be parsed into concurrently.
//
// All the strings of one parse share one allocation. Clone a string that is to
// be kept for long, so that it does not keep the others alive.
type Document struct {
	// Dialect is given by the caller, for a source document. Parse keeps it.
	Dialect Dialect
	// NoRanges is given by the caller too. It saves the time of finding each link's
	// Start, End and Syntax, which then are zero.
	NoRanges bool

	// Base is the URL that references are resolved against.
	Base  weburl.URL
	Title string
	// Anchors are the names that a fragment can point at. They may repeat.
	Anchors []string
	// Links are in document order.
	Links []Link
	// HasAnchors reports that fragments can be judged by Anchors, as they can
	// for HTML, XHTML and Markdown. A PDF file's are its named destinations, and "page=1" and so on.
	HasAnchors bool
	// Shell reports an HTML page with scripts and next to no text or links.
	Shell bool
	// Truncated reports that links are missing: there were more than MaxLinks,
	// a gzip file expands past 64 MiB, or markup is too deep or too complex.
	Truncated bool

	// Separator stands between the cells of a CSV or TSV file. It is 0 if each row has one.
	Separator byte

	// The remaining fields are set for HTML and XHTML only.

	// Language is the html element's lang or xml:lang, as it is written.
	Language string
	// Canonical is the Ref of the first canonical link before the body.
	Canonical string
	// Translations are the first thousand alternate links with an hreflang before the body.
	Translations []Translation
	// NoIndex reports a robots meta element that says noindex or none.
	NoIndex bool
	// PasswordField reports a password input within the main text.
	PasswordField bool
	// Text is the main text: what the main element holds, or else the body less
	// its navigation, header, footer and sidebars. It includes the texts of links,
	// and has a line feed wherever a tag separates words. Character references are not
	// decoded, white space may repeat, and the UTF-8 may be malformed. The next
	// parse overwrites it.
	Text []byte

	places   []string
	encoding encoding.Encoding // of the body, unless that is UTF-8
	isLegacy bool              // it may be no Unicode encoding
	scratch  *builder
}

// Parse reads a document that came from the given URL, which may be the zero
// URL. The content type may carry a charset.
//
// Formats that have error recovery, such as HTML, never fail. For the others,
// the Document holds what was found before the error; it is never nil.
func Parse(body []byte, from weburl.URL, contentType string) (*Document, error) {
	d := new(Document)
	err := d.Parse(body, from, contentType)
	d.scratch = nil
	return d, err
}

// Parse is like the function [Parse], but replaces the contents of d and reuses
// its slices. Strings never alias body, and stay valid after the next parse.
func (d *Document) Parse(body []byte, from weburl.URL, contentType string) error {
	b := d.scratch
	if b == nil {
		b = new(builder)
	}
	b.reset(from)
	b.dialect = d.Dialect
	mediaType, charset := format.Split(contentType)
	var err error
	switch read := readerFor(mediaType); {
	case read == nil:
		err = fmt.Errorf("%w %q", ErrUnsupported, cmp.Or(mediaType, contentType))
	case len(body) > maxBody:
		err = fmt.Errorf("document is larger than %d MiB", maxBody>>20)
	case binaryFormat(body) != "" && mediaType != "text/html" && !format.Is(mediaType, format.Packed) && !strings.HasSuffix(mediaType, "gzip"):
		err = fmt.Errorf("%s, not text; give it its own extension, or save it as CSV or plain text", binaryFormat(body))
	default:
		err = read(b, body, charset)
	}
	b.syntax = syntaxOf(mediaType)
	b.finish(d)
	b.setRanges(d, body, charset)
	b.source = nil
	return err
}

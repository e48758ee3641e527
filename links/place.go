package links

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/wend/wend/internal/format"
)

const maxPlace = 120

var errEncrypted = errors.New("it is encrypted; save a copy without a password or DRM")

// A placeRun gives a place to the links from first on, up to the next run's.
type placeRun struct {
	first int
	name  span
}

// Place says where a reader would look for one of d's links, as in "page 3",
// "slide 2", "Sheet1!B7" or "entry knuth84". It is "" for a format that has only
// lines and columns.
func (d *Document) Place(l Link) string {
	if l.place == 0 || int(l.place) > len(d.places) {
		return ""
	}
	return d.places[l.place-1]
}

// placeFrom names the place of the links from first on. A reader that calls it
// must add its links in the order of their offsets.
func (b *builder) placeFrom(first int, name string) {
	if first < len(b.links) {
		b.places = append(b.places, placeRun{first, b.storeText([]byte(name), maxPlace)})
	}
}

func (b *builder) finishPlaces(d *Document, arena string) {
	for n, run := range b.places {
		d.places = append(d.places, strings.ToValidUTF8(arena[run.name.start:run.name.end], "\uFFFD"))
		end := len(d.Links)
		if n+1 < len(b.places) {
			end = b.places[n+1].first
		}
		for i := run.first; i < end; i++ {
			d.Links[i].place = uint32(n + 1)
			if b.source == nil {
				d.Links[i].Line, d.Links[i].Column = 0, 0
			}
		}
	}
}

// addWithText adds a link with its text.
func (b *builder) addWithText(ref, text string, offset int, kind Kind) *pendingLink {
	l := b.addString(ref, offset, kind)
	if l != &b.discard {
		l.text = b.storeText([]byte(text), maxText)
	}
	return l
}

// addUnknown adds a link whose address the file does not tell, so that it is counted.
func (b *builder) addUnknown(text string, offset int) {
	l := b.addWithText("", text, offset, Anchor)
	l.rel, l.noFetch = b.store([]byte(RelComputed)), true
}

// scanValue finds the URLs in a cell or a paragraph of a binary format, which has no offsets.
func (b *builder) scanValue(value []byte) {
	first := len(b.links)
	b.scanField(value, 0)
	b.relocate(first, func(int) int { return 0 })
}

// scanField finds the URLs in a value that starts at an offset. One that is a single URL is taken whole.
func (b *builder) scanField(value []byte, offset int) {
	first := len(b.links)
	offset, value = offset+skipSpace(value, 0), trimSpace(value)
	if isOneURL(value) {
		b.addBare(value, 0)
	} else {
		b.scanText(value)
	}
	b.relocate(first, func(within int) int { return offset + within })
}

// readPacked reads a PDF file or a zip package, whichever the body is.
func readPacked(b *builder, body []byte, _ string) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("it is damaged: %v", value)
		}
		b.hasAnchors = b.hasAnchors && err == nil
	}()
	const compoundFile, encryptedStream = "\xd0\xcf\x11\xe0", "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k"
	switch head := body[:min(len(body), 1024)]; {
	case len(body) == 0:
		return errors.New("it is empty")
	case hasPrefix(body, "PK"):
		return readZipped(b, body)
	case strings.Contains(string(head), "%PDF-"):
		return readPDF(b, body)
	case hasPrefix(body, compoundFile) && bytes.Contains(body, []byte(encryptedStream)):
		return errEncrypted
	case hasPrefix(body, compoundFile):
		return errors.New("it is in Office's old binary format; save it as .docx, .xlsx or .pptx")
	case hasPrefix(body, "version https://git-lfs."):
		return errors.New("it is a Git LFS pointer; run 'git lfs pull'")
	}
	return errors.New("it is damaged, or not what its name says: it is neither a PDF file nor a zip package")
}

// sniffPacked recognizes a PDF file or a package by its first bytes, or returns "".
func sniffPacked(head []byte) string {
	has := func(s string) bool { return strings.Contains(string(head), s) }
	switch {
	case hasPrefix(head, "%PDF-"):
		return format.PDF
	case !hasPrefix(head, "PK\x03\x04"):
		return ""
	case has(format.EPUB):
		return format.EPUB
	case has("opendocument.spreadsheet"):
		return format.ODS
	case has("opendocument.presentation"):
		return format.ODP
	case has("opendocument."):
		return format.ODT
	case has("xl/"):
		return format.Excel
	case has("ppt/"):
		return format.PowerPoint
	case has("word/"), has("[Content_Types].xml"), has("_rels/"), has("docProps/"):
		return format.Word // the reader goes by what the package holds
	}
	return ""
}

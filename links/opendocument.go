package links

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
)

// An openDocumentReader reads the text, the sheets or the slides of an OpenDocument file.
type openDocumentReader struct {
	passage
	z   *zipped
	err error

	place              string // of the slide, or of all headers and footers
	slides, paragraphs int
	depth              int // of paragraphs within paragraphs
	heading            string

	isSpreadsheet bool
	sheet         *sheet // the one that is open
	at            cellAddress
	rows, columns int32 // that the open row and cell stand for
	formula       string
	valueType     string
}

func (z *zipped) readOpenDocument() error {
	if z.has("META-INF/manifest.xml") {
		encrypted := false
		err := z.walk("META-INF/manifest.xml", xmlVisitor{start: func(t xmlTag) { encrypted = encrypted || t.Name.Local == "encryption-data" }})
		if err != nil {
			return err
		}
		if encrypted {
			return errEncrypted
		}
	}
	err := z.readOpenDocumentPart("content.xml", "")
	if err == nil && z.has("styles.xml") {
		err = z.readOpenDocumentPart("styles.xml", "header or footer")
	}
	return err
}

func (z *zipped) readOpenDocumentPart(part, place string) error {
	r := &openDocumentReader{z: z, place: place}
	skip := map[string]bool{"tracked-changes": true, "font-face-decls": true, "scripts": true, "note-citation": true, "creator": true}
	err := z.walk(part, xmlVisitor{start: r.start, end: r.end, text: r.text, skip: skip})
	r.endParagraph()
	return cmp.Or(err, r.err)
}

func repeatCount(t xmlTag, attribute string) int32 {
	n, _ := strconv.ParseInt(t.get(attribute), 10, 32) // it is usually left out
	return int32(max(n, 1))
}

func (r *openDocumentReader) start(t xmlTag) {
	switch t.Name.Local {
	case "spreadsheet":
		r.isSpreadsheet = true
	case "table":
		if r.isSpreadsheet && r.sheet == nil {
			r.sheet, r.at = newSheet(t.get("name")), cellAddress{row: 1}
		}
	case "table-row":
		r.at.column, r.rows = 1, repeatCount(t, "number-rows-repeated")
	case "table-cell", "covered-table-cell":
		r.columns, r.formula, r.valueType = repeatCount(t, "number-columns-repeated"), t.get("formula"), t.get("value-type")
	case "page":
		r.slides++
		r.place = fmt.Sprintf("slide %d", r.slides)
	case "p", "h":
		r.depth++
		r.write([]byte{' '})
	case "s", "tab", "line-break":
		r.write([]byte{' '})
	}
	switch ref := outsidePackage(t.get("href")); {
	case ref == "":
	case t.Name.Local == "a":
		r.openLink(ref, Anchor)
	case t.Name.Local == "event-listener":
		r.openLink(ref, Anchor)
		r.inLink = false
	default:
		r.openLink(ref, Embed)
		r.inLink = false
	}
}

// outsidePackage returns a reference as seen from beside the file, or "" if it
// stays within. OpenDocument takes the file itself for a folder.
func outsidePackage(ref string) string {
	if beside, leaves := strings.CutPrefix(ref, "../"); leaves {
		return beside
	}
	if strings.HasPrefix(ref, "/") || len(schemeOf([]byte(ref))) > 0 && !strings.HasPrefix(ref, "vnd.sun.star.") {
		return ref
	}
	return ""
}

func (r *openDocumentReader) text(_ string, text []byte) {
	if r.depth > 0 {
		r.write(text)
	}
}

func (r *openDocumentReader) end(name string) {
	switch {
	case name == "a":
		r.inLink = false
	case name == "p" || name == "h":
		r.depth--
		if name == "h" {
			r.heading = string(trimSpace(r.plain))
		}
		if r.sheet == nil {
			r.endParagraph()
		}
	case name == "page":
		r.endParagraph()
	case r.sheet == nil:
	case name == "table-cell" || name == "covered-table-cell":
		r.err = cmp.Or(r.err, r.setCells())
		r.passage, r.at.column = passage{plain: r.plain[:0]}, r.at.column+r.columns
	case name == "table-row":
		r.at.row += r.rows
	case name == "table":
		r.err, r.sheet = cmp.Or(r.err, r.z.addSheet(r.sheet)), nil
	}
}

// formulaError is what a failed formula shows, such as #N/A, #DIV/0! or Err:502.
var formulaError = patterns.Lazy(`^(?:#N/A|#[A-Z/0]+[!?]|Err:\d+)$`)

// setCells stores the open cell at every address that it stands for.
func (r *openDocumentReader) setCells() error {
	const bytesPerCopy = 64
	c := cell{value: string(trimSpace(r.plain)), formula: hyperlinkFormula(r.formula, r.at)}
	c.unknown = r.formula != "" && (c.value == "" && r.valueType == "" || formulaError().MatchString(c.value))
	if c == (cell{}) && len(r.links) == 0 {
		return nil
	}
	copies := min(uint64(r.rows)*uint64(r.columns)-1, maxUnzipped)
	if err := r.z.spend(copies * bytesPerCopy * uint64(1+len(r.links))); err != nil {
		return err
	}
	for row := range r.rows {
		for column := range r.columns {
			at := cellAddress{r.at.row + row, r.at.column + column}
			c.formula.origin = at
			r.sheet.set(at, c)
			if len(r.links) > 0 {
				r.sheet.hyperlinks[at] = r.links
			}
		}
	}
	return nil
}

func (r *openDocumentReader) endParagraph() {
	if len(r.links) > 0 || len(trimSpace(r.plain)) > 0 {
		r.paragraphs++
	}
	r.flush(r.z.builder, func() string { return cmp.Or(r.place, paragraphPlace(r.paragraphs, r.heading)) })
}

package links

import (
	"archive/zip"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wend/wend/internal/format"
)

// parts are the files of a package, by name.
type parts map[string]string

// zip packs the parts. Each header goes through the edits first.
func (p parts) zip(edits ...func(*zip.FileHeader)) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(p)) {
		header := &zip.FileHeader{Name: name}
		create := w.CreateHeader
		for _, edit := range edits {
			edit(header)
			create = w.CreateRaw
		}
		part, _ := create(header) // a strings.Builder never fails
		_, _ = io.WriteString(part, p[name])
	}
	_ = w.Close()
	return out.String()
}

func (p parts) with(name, content string) parts {
	p = maps.Clone(p)
	p[name] = content
	return p
}

// related writes relationships, each given as "ID KIND TARGET".
func related(all ...string) string {
	text := "<Relationships>"
	for _, r := range all {
		fields, mode := strings.Fields(r), "Internal"
		if fields[1] == "hyperlink" {
			mode = "External"
		}
		text += fmt.Sprintf(`<Relationship Id=%q Type="http://x/%s" Target=%q TargetMode=%q/>`, fields[0], fields[1], fields[2], mode)
	}
	return text + "</Relationships>"
}

const withRelationships = ` xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">`

var (
	wordParts = parts{
		"_rels/.rels":                  related("1 officeDocument word/document.xml"),
		"word/_rels/document.xml.rels": related("a hyperlink http://a/", "u hyperlink http://unused/", "f footnotes footnotes.xml"),
		"word/footnotes.xml":           "<footnotes><p><r><t>http://note/</t></r></p></footnotes>",
		"word/document.xml": "<document" + withRelationships + `<p><pStyle val="Heading1"/><r><t>Intro</t></r></p>
<p><hyperlink r:id="a" anchor="x"><r><t>http://label/</t></r></hyperlink><r><t> http://spl</t></r><r><t>it/</t></r><del><t> http://gone/</t></del></p>
<p><fldChar fldCharType="begin"/><instrText>HYPERLINK "http://fi</instrText><instrText>eld/"</instrText>
<fldChar fldCharType="separate"/><t>text</t><fldChar fldCharType="end"/></p></document>`,
	}
	excelParts = parts{
		"_rels/.rels":                related("1 officeDocument xl/workbook.xml"),
		"xl/workbook.xml":            "<workbook" + withRelationships + `<sheet name="One" r:id="1"/><sheet name="Two" r:id="2"/></workbook>`,
		"xl/_rels/workbook.xml.rels": related("1 worksheet a.xml", "2 worksheet /xl/b.xml", "3 sharedStrings s.xml"),
		"xl/s.xml":                   "<sst><si><r><t>http://sha</t></r><r><t>red/</t></r></si></sst>",
		"xl/_rels/a.xml.rels":        related("h hyperlink http://hyper/"),
		"xl/a.xml": "<worksheet" + withRelationships + `<row r="2"><c r="AA2" t="s"><v>0</v></c></row>
<row><c><v>7</v></c><c><f t="shared" si="0">HYPERLINK("http://f/"&amp;A3,"go")</f></c></row><row><c><v>8</v></c><c><f t="shared" si="0"/></c></row>
<hyperlink ref="A1" r:id="h"/></worksheet>`,
		"xl/b.xml": `<worksheet><row><c t="inlineStr"><is><t>see http://inline/.</t></is></c><c><f>HYPERLINK(LOWER(A1))</f><v>x</v></c>
<c><f>HYPERLINK(CONCATENATE("http://c/",D1),"go")</f></c><c><v>9</v></c><c><f>HYPERLINK(LOWER("HTTP://E/"))</f><v>http://e/</v></c></row></worksheet>`,
	}
	slideParts = parts{
		"_rels/.rels":                     related("1 officeDocument ppt/presentation.xml"),
		"ppt/presentation.xml":            "<presentation" + withRelationships + `<sldId id="1" r:id="b"/><sldId id="2" r:id="a"/></presentation>`,
		"ppt/_rels/presentation.xml.rels": related("a slide a.xml", "b slide b.xml"),
		"ppt/_rels/a.xml.rels":            related("h hyperlink http://a/", "n notesSlide n.xml"),
		"ppt/a.xml":                       "<sld" + withRelationships + `<p><r><hlinkClick r:id="h"/><t>a</t></r></p></sld>`,
		"ppt/b.xml":                       "<sld><p><r><t>http://b/</t></r></p></sld>",
		"ppt/n.xml":                       "<notes><p><r><t>http://n/</t></r></p></notes>",
	}
	openTextParts  = parts{"content.xml": `<text><h>Intro</h><p><a href="../b.odt">b</a><image href="Pictures/a.png"/> http://a/</p></text>`}
	openSlideParts = parts{"content.xml": `<presentation><page/><page><p><a href="http://a/">a</a></p></page></presentation>`}
	openSheetParts = parts{"content.xml": `<spreadsheet><table name="S"><table-row number-rows-repeated="4"/><table-row>
<table-cell number-columns-repeated="2"><p>http://a/</p></table-cell><table-cell formula='of:=HYPERLINK([.A5]&amp;"b";"go")'/></table-row></table></spreadsheet>`}
	bookParts = parts{
		"META-INF/container.xml": `<container><rootfile full-path="b/c.opf"/></container>`,
		"b/c.opf": `<package><item id="1" href="1.xhtml" media-type="application/xhtml+xml"/>
<item id="2" href="2.xhtml" media-type="application/xhtml+xml"/><itemref idref="2"/><itemref idref="1"/></package>`,
		"b/1.xhtml": `<html><title>Last</title><a id="x" href="http://a/">a</a></html>`,
		"b/2.xhtml": `<html><a href="1.xhtml#x">a</a><img src="../no.png"/></html>`,
	}
)

func TestPackages(t *testing.T) {
	for _, test := range []struct {
		mediaType string
		parts     parts
		want      []string
	}{
		{format.Word, wordParts, []string{
			"paragraph 2, under “Intro”: http://a/#x", "paragraph 2, under “Intro”: http://split/",
			"paragraph 3, under “Intro”: http://field/", "footnotes: http://note/",
		}},
		{format.Excel, excelParts, []string{
			"One!A1: http://hyper/", "One!AA2: http://shared/", "One!B3: http://f/7", "One!B4: http://f/8",
			"Two!A1: http://inline/", "Two!B1: ", "Two!C1: http://c/9", "Two!E1: http://e/",
		}},
		{format.PowerPoint, slideParts, []string{"slide 1: http://b/", "slide 2: http://a/", "slide 2, notes: http://n/"}},
		{format.ODT, openTextParts, []string{"paragraph 2, under “Intro”: b.odt", "paragraph 2, under “Intro”: http://a/"}},
		{format.ODP, openSlideParts, []string{"slide 2: http://a/"}},
		{format.ODS, openSheetParts, []string{"S!A5: http://a/", "S!B5: http://a/", "S!C5: http://a/b"}},
		{format.EPUB, bookParts, []string{"b/2.xhtml: #b/1.xhtml#x", "b/2.xhtml: #no.png", "chapter “Last”, b/1.xhtml: http://a/"}},
	} {
		wantStrings(t, test.mediaType, placed(mustParse(t, test.parts.zip(), test.mediaType)), test.want...)
	}
	wantStrings(t, "a book's anchors", mustParse(t, bookParts.zip(), format.EPUB).Anchors[:1], "b/1.xhtml#x")
}

func TestAHyperlinkIsNotBuiltFromACellWithoutAResult(t *testing.T) {
	const recalculate = `<calcPr fullCalcOnLoad="1"/>`
	for _, test := range []struct{ cell, setting, want string }{
		{`<c t="str"><f>LOWER("A")</f><v>a</v></c>`, recalculate, "http://a/a"},
		{`<c t="str"><f>LOWER("")</f><v/></c>`, "", "http://a/"},
		{`<c/>`, "", "http://a/"},
		{`<c><f>1-1</f><v>0</v></c>`, "", "http://a/0"},
		{`<c><v>0</v></c>`, recalculate, "http://a/0"},
		{`<c><f>LOWER("A")</f><v>0</v></c>`, recalculate, ""},
		{`<c><f>LOWER("A")</f><v/></c>`, "", ""},
		{`<c><f t="shared" si="0"/></c>`, "", ""},
		{`<c t="e"><f>NA()</f><v>#N/A</v></c>`, "", ""},
	} {
		book := parts{
			"_rels/.rels":                related("1 officeDocument xl/workbook.xml"),
			"xl/workbook.xml":            "<workbook" + withRelationships + `<sheet name="S" r:id="1"/>` + test.setting + "</workbook>",
			"xl/_rels/workbook.xml.rels": related("1 worksheet a.xml"),
			"xl/a.xml":                   "<worksheet><row>" + test.cell + `<c><f>HYPERLINK("http://a/"&amp;A1,"go")</f></c></row></worksheet>`,
		}
		wantStrings(t, test.cell, placed(mustParse(t, book.zip(), format.Excel)), "S!B1: "+test.want)
	}
	for cell, want := range map[string]string{
		`<table-cell formula='of:=LOWER("A")' value-type="string"><p>a</p></table-cell>`: "http://a/a",
		`<table-cell formula='of:=LOWER("")' value-type="string"><p/></table-cell>`:      "http://a/",
		`<table-cell formula='of:=LOWER("A")'/>`:                                         "",
		`<table-cell formula='of:=1/0' value-type="string"><p>#DIV/0!</p></table-cell>`:  "",
	} {
		book := parts{"content.xml": `<spreadsheet><table name="S"><table-row>` + cell +
			`<table-cell formula='of:=HYPERLINK("http://a/"&amp;[.A1];"go")'/></table-row></table></spreadsheet>`}
		wantStrings(t, cell, placed(mustParse(t, book.zip(), format.ODS)), "S!B1: "+want)
	}
}

// pdfOf writes a PDF file of objects, which are numbered from 1. The first is the catalog.
func pdfOf(objects ...string) string {
	body, table := "%PDF-1.7\n", ""
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	size := len(objects) + 1
	return fmt.Sprintf("%sxref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", body, size, table, size, len(body))
}

const pdfCatalog = "<</Type/Catalog/Pages 2 0 R/Dests<</old[3 0 R/Fit]>>/Names<</Dests<</Kids[<</Names[(a b)[3 0 R/Fit]]>>]>>>>>>"

var paper = pdfOf(pdfCatalog, "<</Type/Pages/Count 2/Kids[3 0 R 4 0 R]>>", "<</Type/Page>>",
	`<</Type/Page/Annots[5 0 R 5 0 R <</Subtype/Link/Dest(a b)>> <</Subtype/Link/A<</S/GoToR/F(b c.pdf)/D[2/Fit]>>>>]>>`,
	`<</Subtype/Link/A<</S/URI/URI(http://a/\(1\))>>>>`)

func TestPDF(t *testing.T) {
	d := mustParse(t, paper, Detect("paper", []byte(paper)))
	wantStrings(t, "links", placed(d), "page 2: http://a/(1)", "page 2: #a%20b", "page 2: b%20c.pdf#page=3")
	wantStrings(t, "anchors", d.Anchors, "page=1", "page=2", "old", "a b")
	deleted := pdfOf(pdfCatalog, "<</Type/Pages/Count 1/Kids[3 0 R]>>", "<</Type/Page/Annots[4 0 R 9 0 R]>>", "null")
	wantStrings(t, "deleted annotations", placed(mustParse(t, deleted, format.PDF)))
}

func TestUnreadableDocuments(t *testing.T) {
	const compoundFile = "\xd0\xcf\x11\xe0"
	word := wordParts.zip()
	for _, test := range []struct{ body, want string }{
		{"", "empty"},
		{"<html>", "not what its name says"},
		{"version https://git-lfs.github.com/spec/v1", "Git LFS"},
		{compoundFile, "old binary format"},
		{compoundFile + "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k", "encrypted"},
		{word[:len(word)/2], "damaged"},
		{strings.Replace(word, "Intro", "Outro", 1), "checksum"},
		{parts{"a": "b"}.zip(), "no EPUB, Office or OpenDocument"},
		{wordParts.zip(func(h *zip.FileHeader) { h.Flags = 1 }), "encrypted"},
		{wordParts.zip(func(h *zip.FileHeader) { h.UncompressedSize64 = 1 << 40 }), "expands to more than 256 MiB"},
		{wordParts.zip(func(h *zip.FileHeader) { h.UncompressedSize64 = 9 }), "damaged"},
		{wordParts.with("word/document.xml", strings.Repeat("<a>", 2000)).zip(), "nested too deeply"},
		{excelParts.with("xl/s.xml", "<sst/>").zip(), "cell AA2 is missing"},
		{openTextParts.with("META-INF/manifest.xml", "<m><encryption-data/></m>").zip(), "encrypted"},
		{bookParts.with("META-INF/encryption.xml", `<CipherReference URI="b/1.xhtml"/>`).zip(), "encrypted"},
		{parts{"content.xml": strings.NewReplacer(`"2"`, `"2000000000"`).Replace(openSheetParts["content.xml"])}.zip(), "expands"},
		{strings.Replace(paper, "5 0 obj\n<</Subtype", strings.Repeat("?", 18), 1), "damaged"},
		{paper[:len(paper)/2], "damaged"},
		{paper[:strings.Index(paper, "5 0 obj")], "damaged"},
		{paper + "6 0 obj\n<<" + strings.Repeat(" ", 2000), "damaged"},
		{pdfOf(pdfCatalog, "<</Type/Pages/Kids[2 0 R]>>"), "loop"},
		{pdfOf(pdfCatalog, "<</Type/Pages/Kids[9 0 R]>>"), "missing"},
		{pdfOf(strings.Repeat("[", 100_000)), "damaged"},
	} {
		wantFailure(t, test.body, format.PDF, test.want)
	}
}

// checkPlaces asserts what holds for any file of a binary format.
func checkPlaces(t *testing.T, body, mediaType string) {
	d, err := Parse([]byte(body), testBase, mediaType)
	if err != nil && strings.Contains(err.Error(), "runtime error") && mediaType != format.PDF { // the PDF library may panic
		t.Error(err)
	}
	for _, l := range d.Links {
		if place := d.Place(l); place == "" && err == nil || !utf8.ValidString(place+l.Ref+l.Text) {
			t.Errorf("%+v is at %q", l, place)
		}
	}
}

func FuzzPDF(f *testing.F) {
	f.Add(paper)
	f.Fuzz(func(t *testing.T, body string) { checkPlaces(t, body, format.PDF) })
}

// FuzzPackages changes one part of a package, as checksums would stop any change to the whole.
func FuzzPackages(f *testing.F) {
	samples := []parts{wordParts, excelParts, slideParts, openTextParts, openSlideParts, openSheetParts, bookParts}
	for i, sample := range samples {
		for name, content := range sample {
			f.Add(uint(i), name, content)
		}
	}
	f.Fuzz(func(t *testing.T, sample uint, name, content string) {
		checkPlaces(t, samples[sample%uint(len(samples))].with(fmt.Sprintf("%.100s", name), content).zip(), format.Word)
	})
}

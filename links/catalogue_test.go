package links

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wend/wend/internal/format"
)

// placed shows each link with its place, and its line and column if it has those.
func placed(d *Document) []string {
	return each(d, func(l Link) string {
		if l.Line == 0 {
			return d.Place(l) + ": " + l.Ref
		}
		return d.Place(l) + ": " + withPosition(l)
	})
}

const bibliography = `% me@example.org, http://comment/
@string{host = "http://macro/"}
@comment{url = {http://comment/}}
@Book{knuth84,
  title = {Café {\"U}ber}, URL = { http://a/x\_y{\%}20\~{}z },
  note = "See \url{http://b/} or
    {\em also} \href{http://c/}{this} and \doi{10.1000/1}.",
  DOI = {10.1000/a\_b<1>}, file = {file:///home/me/a.pdf},
}
@misc(two, url = host # "tail", doi = {DOI 10.1000/2})
`

func TestBibTeX(t *testing.T) {
	d := mustParse(t, bibliography, format.BibTeX)
	wantStrings(t, "links", placed(d),
		"entry knuth84: http://a/x_y%20~z@5:36", "entry knuth84: http://b/@6:20", "entry knuth84: http://c/@7:22",
		"entry knuth84: https://doi.org/10.1000/1@7:48", "entry knuth84: https://doi.org/10.1000/a_b%3C1%3E@8:10",
		"entry two: http://macro/tail@10:18", "entry two: https://doi.org/10.1000/2@10:44")
	table{{"@book{a,\u00a0url\u00a0=\u00a0{http://a/}\u00a0}", "http://a/"}}.run(t, format.BibTeX, ref)
	checkSaved(t, "a.bib", bibliography, each(d, ref))
}

func TestBibTeXJoinsNumbersAndNoUnknownMacros(t *testing.T) {
	d := mustParse(t, `@misc{a, url = "http://a/" # 42}
@misc{b, url = "http://b/" # elsewhere}
@misc{c, note = jan # ", at http://c/"}`, format.BibTeX)
	wantStrings(t, "links", placed(d), "entry a: http://a/42@1:17", "entry b: @2:17", "entry c: http://c/@3:29")
	if l := d.Links[1]; l.Rel != RelComputed || !l.NoFetch {
		t.Errorf("the link with an unknown macro is %+v", l)
	}
}

const risRecords = `Provider: http://header/
TY  - JOUR
UR  - http://a/;  http://b/;http://c/
  http://d/
ID  - first
DO  - 10.1000/1
ER  -

TY  - BOOK
N1  - Café, at http://e/.
L1  - file:///home/me/a.pdf
ER  -
`

func TestRIS(t *testing.T) {
	d := mustParse(t, risRecords, format.RIS)
	wantStrings(t, "links", placed(d),
		"record first: http://a/@3:7", "record first: http://b/@3:19", "record first: http://c/@3:29", "record first: http://d/@4:3",
		"record first: https://doi.org/10.1000/1@6:7", "record #2: http://e/@10:16")
	checkSaved(t, "a.ris", risRecords, each(d, ref))
}

// marcRecord writes fields, each of which starts with its tag, as ISO 2709 does.
func marcRecord(fields ...string) string {
	directory, data := "", ""
	for _, field := range fields {
		content := strings.ReplaceAll(field[3:], "$", "\x1f") + "\x1e"
		directory += fmt.Sprintf("%s%04d%05d", field[:3], len(content), len(data))
		data += content
	}
	base := marcLeaderSize + len(directory) + 1
	return fmt.Sprintf("%05dnam a22%05d a 4500%s\x1e%s\x1d", base+len(data)+1, base, directory, data)
}

const marcText = `=LDR  00000nam a2200000 a 4500
=001  ocm1
=024  7\$a10.1000/1$2doi
=856  40$zCafé$u http://a/{dollar}$uhttp://b/

=LDR  00000nam a2200000 a 4500
=500  \\$ahttp://note/
=856  40$uhttp://c/
`

const marcXML = `<m:collection xmlns:m="http://www.loc.gov/MARC21/slim"><m:record>
<m:controlfield tag="001">ocm1</m:controlfield><m:datafield tag="856">
<m:subfield code="u">
  http://a/?x&amp;y</m:subfield><m:subfield code="y">Café</m:subfield>
<m:subfield code="u"><![CDATA[http://b/]]></m:subfield>
</m:datafield></m:record></m:collection>`

func TestMARC(t *testing.T) {
	binary := marcRecord("001ocm1", "85640$zA long note$uhttp://a/", "85640$uhttp://b/") + "\r\n" + marcRecord("0247 $a10.1000/1$2doi")
	wantStrings(t, "binary", placed(mustParse(t, binary, Detect("export", []byte(binary)))),
		"record ocm1: http://a/", "record ocm1: http://b/", "record #2: https://doi.org/10.1000/1")

	d := mustParse(t, marcText, format.MARCText)
	wantStrings(t, "text", placed(d),
		"record ocm1: https://doi.org/10.1000/1@3:11", "record ocm1: http://a/$@4:18", "record ocm1: http://b/@4:37", "record #2: http://c/@8:11")
	checkSaved(t, "a.mrk", marcText, each(d, ref))

	d = mustParse(t, marcXML, format.XML)
	wantStrings(t, "XML", placed(d), "record ocm1: http://a/?x&y@4:3", "record ocm1: http://b/@5:31")
	wantStrings(t, "labels", each(d, withText), "http://a/?x&y=Café", "http://b/=Café")
	checkSaved(t, "a.marcxml", marcXML, each(d, ref))
}

func TestDOIInProse(t *testing.T) {
	table{
		{"(doi:10.1000/182), DOI: 10.1000/a(1).", "https://doi.org/10.1000/182 | https://doi.org/10.1000/a%281%29"},
		{"pseudoi:10.1000/1 doi:none", ""},
	}.run(t, format.Text, ref)
}

func TestDamagedCatalogues(t *testing.T) {
	record := marcRecord("001a", "85640$uhttp://a/")
	for _, test := range []struct{ mediaType, body, want string }{
		{format.BibTeX, "\n@book{a, url = {http://a/}\n@book{b, url = {http://b/}}", "the entry on line 2"},
		{format.BibTeX, "@book{a, url = {http://a/", "the entry on line 1"},
		{format.RIS, "TY  - JOUR\nUR  - http://a/", "cut short"},
		{format.RIS, "http://a/", "not RIS"},
		{format.MARC, record + record[:40], "record 2 is cut short"},
		{format.MARC, marcRecord("85640$uhttp://a/\xe2e"), "export the records as UTF-8"},
		{format.MARCText, "http://a/", "not MARC"},
		{format.MARCXML, marcXML[:200], "damaged"},
	} {
		wantFailure(t, test.body, test.mediaType, test.want)
	}
}

func wantFailure(t *testing.T, body, mediaType, want string) {
	t.Helper()
	d, err := Parse([]byte(body), testBase, mediaType)
	if err == nil || !strings.Contains(err.Error(), want) || d.HasAnchors {
		t.Errorf("%s %.80q: got %v and HasAnchors %v, want %q", mediaType, body, err, d.HasAnchors, want)
	}
}

func TestMacrosThatDouble(t *testing.T) {
	body := `@string{a = "xxxxxxxx"}` + strings.Repeat("@string{a = a # a}", 60)
	if d, _ := Parse([]byte(body), testBase, format.BibTeX); !d.Truncated {
		t.Error("the document is not marked as truncated")
	}
}

func FuzzBibTeX(f *testing.F)   { fuzzFormat(f, format.BibTeX) }
func FuzzRIS(f *testing.F)      { fuzzFormat(f, format.RIS) }
func FuzzMARCText(f *testing.F) { fuzzFormat(f, format.MARCText) }
func FuzzMARCXML(f *testing.F)  { fuzzFormat(f, format.MARCXML) }

func FuzzMARC(f *testing.F) {
	f.Add(marcRecord("001a", "0247 $a10.1000/1$2doi", "85640$uhttp://a/"))
	f.Fuzz(func(t *testing.T, body string) { checkPlaces(t, body, format.MARC) })
}

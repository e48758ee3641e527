package links

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// A marcReader takes the fields of MARC 21 records, in any of their three forms.
type marcReader struct {
	*builder
	records, first int
	key            []byte
	hasLegacyURL   bool // one was left out, as it is not UTF-8
}

type marcSubfield struct {
	code   byte
	value  []byte
	offset int
}

func (r *marcReader) endRecord() {
	r.records++
	r.placeFrom(r.first, recordPlace(r.key, r.records))
	r.first, r.key = len(r.links), nil
}

// field reads 856, a location, and 024, an identifier that may be a DOI.
func (r *marcReader) field(tag string, subfields []marcSubfield) {
	var label []byte
	isDOI := false
	for _, s := range subfields {
		if s.code == 'y' || label == nil && (s.code == 'z' || s.code == '3') {
			label = s.value
		}
		isDOI = isDOI || s.code == '2' && equalFold(trimSpace(s.value), "doi")
	}
	for _, s := range subfields {
		switch value := trimSpace(s.value); {
		case len(value) == 0:
		case tag == "856" && s.code == 'u' && !utf8.Valid(value):
			r.hasLegacyURL = true
		case tag == "024" && s.code == 'a' && isDOI, tag == "856" && s.code == 'u' && hasPrefixFold(value, "doi:"):
			r.addDOI(value, s.offset)
		case tag == "856" && s.code == 'u':
			r.addBare(value, s.offset).text = r.storeText(label, maxText)
		}
	}
}

// splitSubfields divides a field that starts at an offset. What precedes the first mark is its indicators.
func splitSubfields(field []byte, mark byte, offset int) (subfields []marcSubfield) {
	for i, part := range bytes.Split(field, []byte{mark}) {
		if i > 0 && len(part) > 0 {
			subfields = append(subfields, marcSubfield{part[0], part[1:], offset + skipSpace(part, 1)})
		}
		offset += len(part) + 1
	}
	return subfields
}

// The structure of ISO 2709.
const (
	marcLeaderSize, marcEntrySize         = 24, 12
	marcRecordEnd, marcFieldEnd, marcMark = 0x1d, 0x1e, 0x1f
)

// readMARC reads binary records. Catalogues give the other two forms the same names.
func readMARC(b *builder, body []byte, charset string) error {
	switch head := trimSpace(decodeText(body[:min(len(body), 64)], charset)); {
	case hasPrefix(head, "<"):
		return readMARCXML(b, body, charset)
	case hasPrefix(head, "="):
		return readMARCText(b, body, charset)
	}
	r := marcReader{builder: b}
	var firstErr error
	for record := range bytes.SplitAfterSeq(body, []byte{marcRecordEnd}) {
		record = bytes.TrimLeft(record, "\r\n \x00\x1a\ufeff")
		if len(record) == 0 {
			continue
		}
		if !r.binaryRecord(record) && firstErr == nil {
			firstErr = fmt.Errorf("it is damaged: record %d is cut short, or does not match its directory", r.records+1)
		}
		if r.hasLegacyURL && firstErr == nil {
			firstErr = fmt.Errorf("a URL in record %d has letters in MARC-8 or another old encoding; export the records as UTF-8", r.records+1)
		}
		r.endRecord()
	}
	return firstErr
}

// binaryRecord goes by the fields' terminators and not by their lengths, which
// are wrong once a file has been converted to another encoding.
func (r *marcReader) binaryRecord(record []byte) (wellFormed bool) {
	if len(record) <= marcLeaderSize || record[len(record)-1] != marcRecordEnd {
		return false
	}
	directory, data, _ := bytes.Cut(record[marcLeaderSize:], []byte{marcFieldEnd})
	fields := bytes.Split(data, []byte{marcFieldEnd})
	if len(directory)%marcEntrySize != 0 || len(directory)/marcEntrySize != len(fields)-1 {
		return false
	}
	entries := slices.Collect(slices.Chunk(directory, marcEntrySize))
	slices.SortStableFunc(entries, func(x, y []byte) int { return bytes.Compare(x[7:], y[7:]) }) // by where their fields start
	for i, entry := range entries {
		switch tag := string(entry[:3]); tag {
		case "001":
			r.key = fields[i]
		case "024", "856":
			first := len(r.links)
			r.field(tag, splitSubfields(fields[i], marcMark, 0))
			r.relocate(first, func(int) int { return 0 })
		}
	}
	return true
}

var marcMnemonics = strings.NewReplacer("{dollar}", "$", "{bsol}", `\`, "{lcub}", "{", "{rcub}", "}", "{tilde}", "~", "{under}", "_")

// readMARCText reads MARCMaker's lines, such as "=856  40$uhttps://example.org/".
func readMARCText(b *builder, body []byte, charset string) error {
	b.source = decodeText(body, charset)
	r := marcReader{builder: b}
	open := false
	for offset, line := range lines(b.source) {
		indent := skipSpace(line, 0)
		line, offset = line[indent:], offset+indent
		if len(line) < len("=856") || line[0] != '=' {
			continue
		}
		switch tag, field := string(line[1:4]), line[4:]; tag {
		case "LDR", "000":
			if open {
				r.endRecord()
			}
		case "001":
			r.key = bytes.ReplaceAll(field, []byte{'\\'}, []byte{' '})
		case "024", "856":
			subfields := splitSubfields(field, '$', offset+4)
			for i, s := range subfields {
				subfields[i].value = []byte(marcMnemonics.Replace(string(s.value)))
			}
			r.field(tag, subfields)
		}
		open = true
	}
	if !open && len(trimSpace(b.source)) > 0 {
		return errors.New("it is not MARC text: no line starts with a tag such as =LDR")
	}
	r.endRecord()
	return nil
}

// holdsMARC reports whether XML has records, perhaps in the envelope of OAI-PMH or SRU.
func holdsMARC(text []byte) bool {
	head := text[:min(len(text), 16<<10)]
	return bytes.Contains(head, []byte("loc.gov/MARC21/slim")) || bytes.Contains(head, []byte("datafield "))
}

func readMARCXML(b *builder, body []byte, charset string) error {
	b.source = decodeXML(body, charset)
	r := marcReader{builder: b}
	d := xml.NewDecoder(bytes.NewReader(b.source))
	d.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var subfields []marcSubfield
	tag, open := "", false
	err := xmlVisitor{
		start: func(t xmlTag) {
			switch t.Name.Local {
			case "controlfield", "datafield":
				tag, subfields, open = t.get("tag"), subfields[:0], true
			case "subfield":
				offset := skipSpace(b.source, int(d.InputOffset()))
				if hasPrefix(b.source[offset:], "<![CDATA[") {
					offset = skipSpace(b.source, offset+len("<![CDATA["))
				}
				subfields = append(subfields, marcSubfield{code: (t.get("code") + " ")[0], offset: offset})
			}
		},
		text: func(parent string, text []byte) {
			if parent == "controlfield" && tag == "001" {
				r.key = append(r.key, text...)
			} else if last := len(subfields) - 1; parent == "subfield" && last >= 0 {
				subfields[last].value = append(subfields[last].value, text...)
			}
		},
		end: func(name string) {
			if name == "datafield" {
				r.field(tag, subfields)
				subfields = subfields[:0]
			} else if name == "record" && open {
				r.endRecord()
				open = false
			}
		},
	}.walk(d)
	if err != nil {
		r.endRecord()
		return fmt.Errorf("it is damaged: %w", err)
	}
	return nil
}

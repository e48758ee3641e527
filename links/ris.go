package links

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"

	"github.com/wend/wend/internal/text/patterns"
)

var (
	risTag = patterns.Lazy(`^[\s\x{feff}]*([A-Z][A-Z0-9])[ \t]{1,3}-(?:[ \t]+|$)`)
	// risSeparator divides the URLs of one field.
	risSeparator = patterns.Lazy(`;(\s|$|https?://)`)
)

// recordPlace names a catalogue's record by its key, or else by its number.
func recordPlace(key []byte, number int) string {
	return "record " + cmp.Or(string(trimSpace(key)), "#"+strconv.Itoa(number))
}

func readRIS(b *builder, body []byte, charset string) error {
	b.source = decodeText(body, charset)
	var key []byte
	tag, records, first, open := "", 0, len(b.links), false
	endRecord := func() {
		b.placeFrom(first, recordPlace(key, records))
		key, first, open = nil, len(b.links), false
	}
	for offset, line := range lines(b.source) {
		m := risTag().FindSubmatch(line)
		if m != nil { // any other line continues a field
			tag, line, offset = string(m[1]), line[len(m[0]):], offset+len(m[0])
		}
		switch {
		case m != nil && tag == "TY":
			endRecord()
			records, open = records+1, true
		case !open:
		case tag == "ER":
			endRecord()
		case tag == "ID" && m != nil:
			key = line
		case tag == "DO" && m != nil:
			b.addDOI(line, offset)
		case bytes.HasPrefix(line, []byte("file:")): // an attachment on the author's disk
		default:
			b.scanField(risSeparator().ReplaceAll(line, []byte(" $1")), offset)
		}
	}
	switch {
	case open:
		endRecord()
		return errors.New("it is cut short: its last record has no ER line")
	case records == 0 && len(trimSpace(b.source)) > 0:
		return errors.New("it is not RIS: no record starts with a TY line")
	}
	return nil
}

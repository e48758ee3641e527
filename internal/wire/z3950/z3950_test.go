package z3950

import (
	"bufio"
	"encoding/asn1"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/internal/wire"
)

func decode(message string) (*element, error) {
	return (&decoder{r: bufio.NewReader(strings.NewReader(message))}).element(0)
}

func TestEncodingAgreesWithTheStandardLibrary(t *testing.T) {
	for _, n := range []int{0, 127, 128, 1032, 1 << 20} {
		want, _ := asn1.MarshalWithParams(n, "tag:121")
		if got := integer(specific|121, n); !slices.Equal(got, want) {
			t.Errorf("%d: got %x, want %x", n, got, want)
		}
		if e, err := decode(string(want)); err != nil || e.tag != specific|121 || e.number() != n {
			t.Errorf("%d: read %+v, %v", n, e, err)
		}
	}
	want, _ := asn1.Marshal(asn1.ObjectIdentifier{1, 2, 840, 10003, 5, 109, 10})
	if got := objectID(tagOID, XML.arcs()...); !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
	if e, _ := decode(string(want)); syntaxOf(e.oid()) != XML {
		t.Errorf("read %s", e.oid())
	}
}

func TestDecoderLimits(t *testing.T) {
	for name, message := range map[string]string{
		"vast length":       "\x04\x88\x7f\xff\xff\xff\xff\xff\xff\xff",
		"deep":              strings.Repeat("\xa0\x80", 1000),
		"many":              "\xa0\x80" + strings.Repeat("\x04\x00", maxElements),
		"child past parent": "\xa0\x02\x04\x02ab",
		"endless tag":       "\xbf" + strings.Repeat("\xff", 100),
	} {
		_, err := decode(message)
		if _, ok := errors.AsType[wire.Violation](err); !ok {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzReplies(f *testing.F) {
	record := constructed(specific|1, constructed(specific|1, constructed(tagExternal, objectID(tagOID, 5, 10), octets(specific|1, "x"))))
	f.Add(string(slices.Concat(
		constructed(initResponse, integer(specific|12, 1)),
		constructed(searchResponse, constructed(specific|130, objectID(tagOID, 4, 1), integer(tagInteger, 109), octets(26, "db"))),
		[]byte("\xb9\x80"), constructed(specific|28, constructed(tagSequence, record)), []byte("\x00\x00"))))
	f.Fuzz(func(t *testing.T, replies string) {
		c, err := Open(testservers.NewCanned(replies), "", "")
		if err != nil {
			return
		}
		if n, _ := c.Search([]string{"db"}, AnyWord, "x"); n < 0 {
			t.Errorf("%d results", n)
		}
		if records, err := c.Present(1, 2, "", MARC21); err == nil && (len(records) < 1 || len(records) > 2) {
			t.Errorf("%d records", len(records))
		}
	})
}

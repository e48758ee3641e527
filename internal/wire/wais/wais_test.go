package wais

import (
	"bytes"
	"io"
	"net/url"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
)

func TestCompressedIntegers(t *testing.T) {
	for n, want := range map[int]string{0: "\x00", 99: "\x63", 143: "\x81\x0f", 426: "\x83\x2a", 16384: "\x81\x80\x00"} {
		back, rest, ok := cutCompressed([]byte("\x80" + want))
		if got := appendCompressed(nil, n); string(got) != want || back != n || len(rest) > 0 || !ok {
			t.Errorf("%d: wrote %q, read %d", n, got, back)
		}
	}
}

func TestSearchReadsHits(t *testing.T) {
	const initResponseSize = envelopeSize + 82
	recorded := testservers.Recording(t, "wais/01-search-and-retrieve.response.bin")[initResponseSize:]
	hits, err := Search(testservers.NewCanned(string(recorded)), "demo", "ship")
	if err != nil || len(hits) != 2 {
		t.Fatalf("got %v, %v", hits, err)
	}
	hits[1].ID = ""
	if want := (Hit{Type: "TEXT", Headline: "Lighthouse keeping", Score: 233, Size: 82}); hits[1] != want {
		t.Errorf("got %+v", hits[1])
	}
}

func TestReadPath(t *testing.T) {
	unescape := func(s string) string { s, _ = url.PathUnescape(s); return s }
	for _, test := range []struct {
		path, id string
		size     int64
	}{
		{"%03%02a%2F", "\x03\x02a/", -1},
		{"1234", "1234", -1},
		{"79/%03%01a", "\x03\x01a", 79},
		{"79/2=/srv/db;3=0%209%3B;7=%00;", "\x02\x07/srv/db\x03\x040 9;\x07\x01\x00", 79},
	} {
		if id, size := ReadPath(test.path, unescape); id != test.id || size != test.size {
			t.Errorf("%q: got %q, %d", test.path, id, size)
		}
	}
}

func FuzzResponse(f *testing.F) {
	for _, name := range []string{"05-empty-query", "06-range-past-end", "08-unknown-document"} {
		f.Add(testservers.Recording(f, "wais/"+name+".response.bin"))
	}
	f.Fuzz(func(t *testing.T, response []byte) {
		hits, _ := Search(testservers.NewCanned(string(response)), "db", "x")
		for _, hit := range hits {
			if !bytes.Contains(response, []byte(hit.ID)) || hit.Size < 0 {
				t.Errorf("got %+v", hit)
			}
		}
		if r, err := Retrieve(testservers.NewCanned(string(response)), "db", "TEXT", "id", -1); err == nil {
			if got, _ := io.ReadAll(r); len(got) > len(response) {
				t.Errorf("got %q", got)
			}
		}
	})
}

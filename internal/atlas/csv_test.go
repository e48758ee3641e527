package atlas_test

import (
	"bytes"
	"maps"
	"math"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/testkit/graphtest"
)

func TestCSVReadsBack(t *testing.T) {
	m := newMap(t, graphtest.Parse(`https://example.org/a,"b"; =1+1; https://example.org/c;d`))
	var file bytes.Buffer
	if err := m.WriteCSV(&file); err != nil {
		t.Fatal(err)
	}
	if text := file.String(); !strings.HasPrefix(text, "url,x,y,region,region_name\n") || strings.Contains(text, ",=") {
		t.Errorf("a wrong header, or a formula:\n%s", text)
	}
	positions, err := atlas.ReadPositions(file.Bytes())
	found := positions.Match(m.Graph)
	if err != nil || len(found) != 2 {
		t.Fatalf("got %v, %v", positions, err)
	}
	for page, p := range found {
		if p.Sub(m.Points[page]).Length() > 0.01 {
			t.Errorf("page %d is at %v, want %v", page, p, m.Points[page])
		}
	}
}

const plainTable = "url,x,y,region,region_name\nhttp://h/a,1.5,-2,1,Café\nhttp://h/b,1200.25,4,1,Café\n"

func resavedTables() map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plainTable, ",", "\t"))
	return map[string]string{
		"plain":          plainTable,
		"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(plainTable, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(plainTable, "\n", "\r"),
		"UTF-16 tabs":    utf16,
		"Windows-1252":   strings.ReplaceAll(plainTable, "é", "\xe9"),
		"decimal commas": "sep=;\nurl;x;y\nhttp://h/a;1,5;-2\nhttp://h/b;1200,25;4",
		"title and gaps": "My map,,\n,,\n" + plainTable + ",,\n\n",
		"other columns":  "Note, Y, X, URL\n\"a,b\", \"−2\", \"1.50\", \"http://h/a\"\n, 4, 1.20025E+03, http://h/b \n",
		"joined files":   plainTable + plainTable,
		"cleared place":  plainTable + "http://h/c,,,1,Café\n",
	}
}

func TestReadPositionsAsSpreadsheetsSaveThem(t *testing.T) {
	want := atlas.Positions{"http://h/a": {X: 1.5, Y: -2}, "http://h/b": {X: 1200.25, Y: 4}}
	for name, table := range resavedTables() {
		if got, err := atlas.ReadPositions([]byte(table)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestReadPositionsNamesTheFault(t *testing.T) {
	for table, want := range map[string]string{
		"":                           "no header",
		"url,left,top\na,1,2":        "no header",
		"url,x,y\na,1,2\nb,NaN,2":    `line 3: x is "NaN"`,
		"url,x,y\na,1":               `line 2: y is ""`,
		"url,x,y\na,1,1e30":          `line 2: y is "1e30"`,
		"url;x;y\na;1.200,25;#REF!":  `line 2: x is "1.200,25"`,
		"url,x,y\n\n\na,1,#DIV/0!\n": `line 4: y is "#DIV/0!"`,
	} {
		if _, err := atlas.ReadPositions([]byte(table)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", table, err, want)
		}
	}
}

func TestMatchFollowsASiteThatMoved(t *testing.T) {
	g := graphtest.Parse("https://new.example/; ; https://new.example/a https://new.example/b/c https://new.example/fresh")
	for _, old := range []string{"https://new.example/", "http://localhost:8000/", "file:///home/me/public/"} {
		got := atlas.Positions{old: {X: 1}, old + "a": {X: 2}, old + "b/c": {X: 3}, old + "gone": {X: 4}}.Match(g)
		if len(got) != 3 || got[0].X != 1 || got[1].X != 2 || got[2].X != 3 {
			t.Errorf("from %s: got %v", old, got)
		}
	}
}

func FuzzReadPositions(f *testing.F) {
	for _, table := range resavedTables() {
		f.Add([]byte(table))
	}
	g := graphtest.Parse("http://h/a; A; http://h/b http://h/c")
	f.Fuzz(func(t *testing.T, file []byte) {
		positions, err := atlas.ReadPositions(file)
		if err != nil {
			return
		}
		// Whatever is accepted gives a map on which every page has its own place.
		m, err := atlas.New(t.Context(), g, atlas.Options{From: positions.Match(g)})
		if err != nil {
			t.Fatal(err)
		}
		for k, p := range m.Points {
			if d := float64(p.Sub(m.Points[(k+1)%3]).Length()); !(d > 0.5) || math.IsInf(d, 0) {
				t.Fatalf("%v gave %v", positions, m.Points)
			}
		}
	})
}

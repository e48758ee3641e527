package links

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// A file gives the same links however it was saved.

var savedEncodings = map[string]encoding.Encoding{
	"UTF-8":                 unicode.UTF8,
	"UTF-8 with a mark":     unicode.UTF8BOM,
	"UTF-16LE":              unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"UTF-16BE":              unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	"UTF-16LE with no mark": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"UTF-32LE":              utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	"Windows-1252":          charmap.Windows1252,
}

func checkSaved(t *testing.T, name, text string, want []string) {
	t.Helper()
	var places []string
	for encodingName, enc := range savedEncodings {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			body, err := enc.NewEncoder().String(strings.ReplaceAll(text, "\n", lineEnd))
			if err != nil {
				t.Fatal(err)
			}
			d := mustParse(t, body, Detect(name, []byte(body)))
			what := fmt.Sprintf("%s in %s with %q: %q", name, encodingName, lineEnd, text)
			wantStrings(t, what, each(d, ref), want...)
			if places == nil {
				places = each(d, withPosition)
			}
			wantStrings(t, what, each(d, withPosition), places...)
			if t.Failed() {
				t.FailNow()
			}
		}
	}
}

func TestSavedFiles(t *testing.T) {
	const site = "https://example.org/"
	for name, want := range map[string][]string{
		"notes.md":       {site + "guide_(v2)", site + "café", site + "html?a=1&b=2", site + "menu", site + "logo.png", site + "reference"},
		"notes.txt":      {site + "guide_(v2)", site + "café", "ftp://example.org/pub/long-name.txt", site + "last"},
		"bookmarks.html": {site + "café?q=é&r", site + "b"},
		"bookmarks.json": {site + "café", site + "b"},
	} {
		content, err := os.ReadFile(filepath.Join("testdata", "saved", name))
		if err != nil {
			t.Fatal(err)
		}
		text := strings.ReplaceAll(string(content), "\r", "")
		checkSaved(t, name, text, want)
		checkSaved(t, name, "\n\n"+strings.TrimSpace(text), want)
		checkSaved(t, name, strings.ReplaceAll(text, "\n", " \n"), want)
	}
}

func TestSavedTables(t *testing.T) {
	want := []string{"https://example.org/café", "https://example.org/map/1,2", "https://example.org/s;v=2?q=a&b", "https://example.org/inc."}
	header := []string{"url", "name", "price"}
	rows := [][]string{{want[0], "Café", "1,5"}, {want[1], "Maps, old", "2"}, {want[2], "Two\nlines", ""}, {want[3], `5" disk`, "3,25"}}
	for _, layout := range [][][]string{
		rows,
		slices.Concat([][]string{header}, rows),
		slices.Concat([][]string{{"Links, May; draft"}, {}, header}, rows),
		slices.Concat([][]string{{"Links", "", ""}, {"", "", ""}, header}, rows[:2], [][]string{{}, {"", "", ""}}, rows[2:], [][]string{{"Total: 4"}}),
		slices.Concat([][]string{{"Links"}}, rows),
	} {
		for _, separator := range ",;\t|" {
			for range header { // with the URLs in each column
				var text strings.Builder
				w := csv.NewWriter(&text)
				w.Comma = separator
				if err := w.WriteAll(layout); err != nil {
					t.Fatal(err)
				}
				checkSaved(t, "table.csv", text.String(), want)
				checkSaved(t, "table.tsv", text.String(), want)
				for _, row := range layout {
					if len(row) > 1 {
						copy(row, append(slices.Clone(row[1:]), row[0]))
					}
				}
			}
		}
	}
}

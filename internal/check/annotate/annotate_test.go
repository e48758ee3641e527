package annotate

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/fix"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/weburl"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// annotated checks a sheet whose links lead to http://a.org/.
func annotated(t *testing.T, name string, content []byte) []byte {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/old" {
			http.Redirect(w, r, "/ok", http.StatusMovedPermanently)
		} else if !strings.HasPrefix(r.URL.Path, "/ok") {
			http.NotFound(w, r)
		}
	}))
	defer s.Close()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, content, 0o600))
	remap := crawl.Remap{From: weburl.MustParse("http://a.org/"), To: weburl.MustParse(s.URL)}
	job := check.Job{Inputs: []weburl.URL{folder.FileURL(path)}, Dir: t.TempDir(), ListUntried: true, Config: crawl.Config{CheckExternal: true, Remap: []crawl.Remap{remap}}}
	result, _, err := job.Run(t.Context())
	must(t, err)
	planner := fix.NewPlanner(t.Context(), job.Inputs, 0)
	defer planner.Close()
	_, err = planner.Plan(result)
	must(t, err)
	for i := range result.Problems {
		result.Problems[i].URL = strings.Replace(result.Problems[i].URL, s.URL, "http://a.org", 1)
	}
	out, err := Sheet(content, format.ByName(name), result)
	must(t, err)
	return out
}

// In these tables, what is added stands between « and ».
const table = `Holdings

title;url;note«;verdict;reason;new_url»
Café;http://a.org/ok;«;ok;;»
"Two
lines";http://a.org/gone;"say ""a"""«;broken;404 Not Found;»

Short;http://a.org/old«;;warning;moved permanently;http://a.org/ok»
None;;«;;;»
Both;http://a.org/old;http://a.org/gone«;broken;http://a.org/old: moved permanently | http://a.org/gone: 404 Not Found;http://a.org/ok»
Skipped;http://example.org/;«;unverified;not tried: a name reserved for examples;»
`

func stages(text string) (before, after string) {
	for part := range strings.SplitSeq(text, "»") {
		own, _, _ := strings.Cut(part, "«")
		before += own
	}
	return before, strings.NewReplacer("«", "", "»", "").Replace(text)
}

func TestATableKeepsItsBytes(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		enc  encoding.Encoding
	}{
		"semicolons": {table, unicode.UTF8},
		"Windows":    {strings.ReplaceAll(table, "\n", "\r\n"), charmap.Windows1252},
		"old Mac":    {strings.ReplaceAll(strings.ReplaceAll(table, ";", ","), "\n", "\r"), unicode.UTF8BOM},
		"tabs":       {strings.TrimSuffix(strings.ReplaceAll(table, ";", "\t"), "\n"), unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
		"no header":  {"a,http://a.org/ok«,ok,,»\nb,http://a.org/gone«,broken,404 Not Found,»\n", unicode.UTF8},
		"one column": {"url«,verdict,reason,new_url»\nhttp://a.org/ok«,ok,,»\n«\"»http://a.org/ok?a,b«\",ok,,»\n", unicode.UTF8},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := stages(c.text)
			content, _ := c.enc.NewEncoder().Bytes([]byte(before))
			want, _ := c.enc.NewEncoder().Bytes([]byte(after))
			if got := annotated(t, "a.csv", content); !bytes.Equal(got, want) {
				t.Errorf("got\n%q\nwant\n%q", got, want)
			}
			if again := annotated(t, "a.csv", want); name != "no header" && !bytes.Equal(again, want) {
				t.Errorf("a second time gives\n%q", again)
			}
		})
	}
}

func TestAWorkbook(t *testing.T) {
	book := excelize.NewFile()
	_, err := book.NewSheet("More!")
	must(t, err)
	for cell, values := range map[string][]any{"A1": {"Holdings"}, "A2": {"n", "url"}, "A3": {1, "http://a.org/old"}, "A5": {2, "label"}} {
		must(t, book.SetSheetRow("More!", cell, &values))
	}
	must(t, book.SetCellHyperLink("More!", "B5", "http://a.org/gone", "External"))
	saved, err := book.WriteToBuffer()
	must(t, err)
	content := saved.Bytes()
	for range 2 {
		content = annotated(t, "a.xlsx", content)
		book, err = excelize.OpenReader(bytes.NewReader(content))
		must(t, err)
		rows, err := book.GetRows("More!")
		const want = `[["Holdings"] ["n" "url" "verdict" "reason" "new_url"] ["1" "http://a.org/old" "warning" "moved permanently" "http://a.org/ok"] [] ["2" "label" "broken" "404 Not Found"]]`
		if got := fmt.Sprintf("%q", rows); got != want || err != nil {
			t.Errorf("got %s, %v", got, err)
		}
	}
}

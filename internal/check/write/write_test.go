package write

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/wend/wend/internal/check"
)

func written(t *testing.T, w Writer, r *check.Result) string {
	t.Helper()
	var out strings.Builder
	if err := w.Write(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestLongReportsAreCut(t *testing.T) {
	for _, c := range []struct {
		problems, places, shown int
		all                     bool
	}{{10, 8, 80, false}, {1, 1000, 5, false}, {10, 100, 40, false}, {60, 2, 60, false}, {60, 2, 120, true}} {
		r := &check.Result{}
		for i := range c.problems {
			sources := slices.Repeat([]check.Source{{URL: "https://a.test/source", Line: 7, Column: 1}}, c.places)
			r.Problems = append(r.Problems, check.Problem{URL: fmt.Sprint("https://a.test/", i), Verdict: check.Broken, Kind: check.KindTarget, Sources: sources})
		}
		text := written(t, Writer{Format: "text", All: c.all}, r)
		if strings.Count(text, "source:7:1") != c.shown || strings.Contains(text, "--all") != (c.shown < c.problems*c.places) {
			t.Errorf("%+v:\n%s", c, text)
		}
	}
}

// FuzzWrite checks that a stranger's text stays text in every format.
func FuzzWrite(f *testing.F) {
	for _, text := range []string{
		"=1+1", "\x1b[2J\x00\u009b", "a\n::error::b\r", "]]><a href='x'>&", "`` [a](b) <img src=x>", "\xff\ufffe", `",`, "www.a.test", "a`", "",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := &check.Result{Problems: []check.Problem{{
			URL: text, Verdict: check.Broken, Kind: check.KindTarget, Reason: text, Suggestion: text, Sources: []check.Source{{URL: "x:" + text, Line: 1, Column: 1, Text: text}},
		}}}
		out := map[string]string{}
		for _, format := range Formats() {
			out[format] = written(t, Writer{Format: format}, r)
		}
		for format, lines := range map[string]int{"text": 5, "github": 2, "csv": 2, "markdown": 8} {
			plain := strings.ReplaceAll(out[format], "\n", "")
			if strings.Count(out[format], "\n") != lines || strings.ContainsFunc(plain, unicode.IsControl) {
				t.Errorf("%s: %q", format, out[format])
			}
		}
		if !json.Valid([]byte(out["json"])) || !json.Valid([]byte(out["sarif"])) {
			t.Errorf("invalid JSON: %s%s", out["json"], out["sarif"])
		}
		var junit struct {
			Suite junitSuite `xml:"testsuite"`
		}
		if err := xml.Unmarshal([]byte(out["junit"]), &junit); err != nil || len(junit.Suite.Cases) != 2 {
			t.Errorf("junit: %v: %s", err, out["junit"])
		}
		rows, err := csv.NewReader(strings.NewReader(out["csv"])).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, cell := range rows[1] {
			if strings.IndexAny(cell, "=@") == 0 {
				t.Errorf("csv: the formula %q", cell)
			}
		}
		var page strings.Builder
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(out["markdown"]), &page); err != nil {
			t.Fatal(err)
		}
		for _, markup := range []string{"<a ", "<img", "<!--", "<em", "<strong", "<del"} {
			if strings.Contains(page.String(), markup) {
				t.Errorf("markdown: %q gives %s", out["markdown"], &page)
			}
		}
	})
}

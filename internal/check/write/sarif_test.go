package write

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/wend/wend/internal/check"
)

func TestSARIFKeepsToGitHubsRules(t *testing.T) {
	many := check.Problem{URL: "http://a.test/many", Verdict: check.Broken, Kind: check.KindTarget}
	for line := range maxSARIFResults + 10 {
		many.Sources = append(many.Sources, check.Source{URL: "http://a.test:81/", Line: line})
	}
	last := check.Problem{URL: "http://a.test/last", Verdict: check.Warning, Kind: check.KindRedirect, Sources: many.Sources[:1]}
	var out strings.Builder
	if err := (Writer{Format: "sarif"}).Write(&out, &check.Result{Problems: []check.Problem{many, last}}); err != nil {
		t.Fatal(err)
	}
	var log struct {
		Runs []struct{ Results []struct{} }
	}
	if err := json.Unmarshal([]byte(out.String()), &log); err != nil || len(log.Runs[0].Results) != maxSARIFResults {
		t.Fatalf("not %d results: %v", maxSARIFResults, err)
	}
	for text, want := range map[string]bool{
		"a.test/last": true, "Left out 11 places": true, `"uri": "a.test_81/index"`: true, "(at http://a.test:81/)": true,
		`"uri": "http`: false, `"startLine": 0`: false,
	} {
		if strings.Contains(out.String(), text) != want {
			t.Errorf("holding %s: want %v", text, want)
		}
	}
}

package cli

import (
	"strings"
	"testing"

	"github.com/wend/wend/crawl"
)

func TestNamesInSuggestedCommandsStayText(t *testing.T) {
	for name, want := range map[string]string{
		"example.org.db":             "example.org.db",
		"out/bücher_2.db":            "out/bücher_2.db",
		"postgres://ann@db:5432/all": "postgres://ann@db:5432/all",
		"my site.db":                 "'my site.db'",
		"ann's.db":                   `'ann'\''s.db'`,
		"`date`.db":                  "'`date`.db'",
		"a|b>c.db":                   "'a|b>c.db'",
		"#1.db":                      "'#1.db'",
	} {
		if got := shellWord(name); got != want {
			t.Errorf("%s is spelled %s, want %s", name, got, want)
		}
	}
}

func TestARefreshIsNotToldToRefresh(t *testing.T) {
	idle := &crawl.Stats{Resumed: true, Stop: crawl.Finished} // as of a worker that was given no host
	for _, refreshed := range []bool{false, true} {
		var summary strings.Builder
		printSummary(&summary, "site.db", idle, refreshed)
		if strings.Contains(summary.String(), "--refresh") == refreshed {
			t.Errorf("with refreshed %v, the summary is %q", refreshed, &summary)
		}
	}
}

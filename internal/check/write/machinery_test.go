package write

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wend/wend/internal/check"
)

func TestTextOfALiveSite(t *testing.T) {
	p := check.Problem{URL: "http://h/legal", Verdict: check.Broken, Kind: check.KindTarget, Reason: "404 Not Found", Template: true}
	for n := range 20 {
		p.Sources = append(p.Sources, check.Source{URL: fmt.Sprint("http://h/", n/2), Line: 1 + n%2, Column: 1})
	}
	r := &check.Result{Problems: []check.Problem{p}, Summary: check.Summary{Pages: 10, Links: 40, Checked: 11, Skipped: 9, Pruned: 7, Actions: 2, Broken: 1}}
	const want = `Broken
  http://h/legal  404 Not Found, in the template of 10 pages
      http://h/0:1:1
      http://h/0:2:1
      http://h/1:1:1
      and 17 more

Read 10 pages with 40 links, tried 11 URLs, skipped 9: 1 broken. Left 7 URLs as pruned (--no-prune tries them), ` +
		`and 2 URLs that would log out or change something (--allow-actions tries them).
--all lists every place.
`
	var short, all strings.Builder
	if err := (Writer{Format: "text"}).Write(&short, r); err != nil || short.String() != want {
		t.Errorf("got %v:\n%s", err, &short)
	}
	if err := (Writer{Format: "text", All: true}).Write(&all, r); err != nil || !strings.Contains(all.String(), "http://h/9:2:1") {
		t.Errorf("with all places, got %v:\n%s", err, &all)
	}
}

package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/testkit/storetest"
)

// judgeSite judges a storetest.Site whose lines are joined by "; ".
func judgeSite(t *testing.T, site string, ignore *Ignore) *Result {
	t.Helper()
	r, err := Judge(t.Context(), storetest.Site(t, strings.Split(site, "; ")...), Options{Ignore: ignore})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestProblemsOfLiveSites(t *testing.T) {
	for name, c := range map[string]struct{ site, want, reason string }{
		"machinery is not read": {"a : h x; h variant=a : x y a#no; x broken; y broken", "broken target x: a", "404"},
		"a start is":            {"a duplicate=b : x; b; x broken", "broken target x: a", "404"},
		"a soft 404":            {"a : s#part; s soft-404 : x; x broken", "warning target s: a", "answers 200, but"},
		"one after a redirect":  {"a : r; r : >s; s soft-404", "warning target r: a", "redirects to http://h/s,"},
		"to the front page":     {"a : r#part; r : >f; f redirects-to-the-front-page : >a", "warning target r: a", "the front page"},
		"a login page":          {"a : l#part; l login-page", "", ""},
		"a dead tool": {
			"a : ^t1 b c d; b : ^t2; c : ^t3; d : ^t4#part; h variant=a : ^t2; " +
				"t1 pruned dead-tool=t2; t2 broken dead-tool=t2; t3 dead-tool=t2 : >t2; t4 dead-tool=t2",
			"warning target t2: a b c d", "(404 Not Found)",
		},
		"a redirect in the template": {"a : ^r b; b : ^r; r : >b", "warning redirect r: a b", "moved permanently"},
		"a trail":                    {"a session : s b c; s session soft-404; b session : ^s; c session : ^s", "warning target s: a", "soft 404"},
		"no session, no trail":       {"a : s b; s soft-404; b : ^s", "warning target s: a b", "soft 404"},
		"the last source":            {"a session : h b; h session variant=a : x; x broken; b session : ^x", "broken target x: b", "404"},
		"the template in a session":  {"a session : x ^x b; x broken; b session : ^x", "broken target x: a a b", "404"},
	} {
		var got []string
		for _, p := range judgeSite(t, c.site, nil).Problems {
			line := fmt.Sprintf("%s %s %s:", p.Verdict, p.Kind, p.URL)
			for _, s := range p.Sources {
				line += " " + s.URL
			}
			got = append(got, strings.ReplaceAll(line, storetest.Origin, ""))
			if !strings.Contains(p.Reason, c.reason) {
				t.Errorf("%s: the reason is %q", name, p.Reason)
			}
		}
		storetest.Equal(t, name, strings.Join(got, "; "), c.want)
	}
}

func TestSummaryCountsRealPages(t *testing.T) {
	s := judgeSite(t, "a : h p q x; h variant=a : a p; p pruned; q pruned; x action", nil).Summary
	storetest.Equal(t, "summary", s, Summary{Inputs: []string{}, Pages: 1, Links: 4, Checked: 2, Skipped: 3, Pruned: 2, Actions: 1})
}

func TestSoft404CanBeIgnored(t *testing.T) {
	ignore := &Ignore{}
	storetest.Equal(t, "error", ignore.Add([]byte("/lost"), t.TempDir()), nil)
	storetest.Equal(t, "problems", judgeSite(t, "a : lost; lost soft-404", ignore).Problems, []Problem{})
}

func TestTemplateIsBlamed(t *testing.T) {
	const site = "a : ^x y b c d e; b : ^x y; c : ^x y; d : ^x y; e : ^x y; x broken; y broken"
	problems := judgeSite(t, site+"; p pruned", nil).Problems
	storetest.Equal(t, "in the template", []any{problems[0].Template, len(problems[0].Sources), problems[1].Template}, []any{true, 5, false})
	storetest.Equal(t, "without classes", judgeSite(t, site, nil).Problems[0].Template, false)
}

func TestShownURL(t *testing.T) {
	const url = "http://h/a?id=1"
	for spelling, want := range map[string]string{
		"": url, "http://h/%61?id=1": "http://h/%61?id=1", url + "&sid=0123": url, "http://h/a;jsessionid=0123?id=1": url,
	} {
		storetest.Equal(t, spelling, shownURL(&store.Page{URL: url, Spelling: spelling}), want)
	}
}

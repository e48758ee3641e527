package check

import (
	"strings"
	"testing"
)

func TestGroup(t *testing.T) {
	const origin = "https://a.test/"
	for name, c := range map[string]struct {
		urls    string
		missing bool
		reasons string // a letter each
		want    string // each problem's group, or -
	}{
		"a missing folder":           {"docs/old/a docs/old/b docs/old/c/d", true, "xxx", "docs/old/ docs/old/ docs/old/"},
		"the deepest that holds all": {"x/y/a x/y/b x/y/c", true, "xxx", "x/y/ x/y/ x/y/"},
		"too few":                    {"x/a x/b y/a", true, "xxx", "- - -"},
		"typos in a living folder":   {"docs/a docs/b docs/c", true, "xxx", "- - -"},
		"slashes in a query":         {"docs/a?p/1 docs/a?p/2 docs/a?p/3", true, "xxx", "- - -"},
		"a failing host":             {"docs/a docs/b docs/c docs/d", false, "xxyx", "docs/ docs/ - docs/"},
	} {
		var problems []Problem
		for i, path := range strings.Fields(c.urls) {
			problems = append(problems, Problem{URL: origin + path, Verdict: Broken, Kind: KindTarget, Reason: c.reasons[i : i+1], Missing: c.missing})
		}
		workingSite(origin, "docs/index.html").group(problems)
		for i, want := range strings.Fields(c.want) {
			want = strings.TrimSuffix(origin+want, origin+"-")
			if problems[i].Group != want {
				t.Errorf("%s: %s is in group %q, want %q", name, problems[i].URL, problems[i].Group, want)
			}
		}
	}
}

// No link into a folder may work, and yet the folder be there.
func TestGroupAsksTheDisk(t *testing.T) {
	folder := fileURL(t, t.TempDir()) + "/"
	for below, want := range map[string]string{"": "", "gone/": folder + "gone/"} {
		var problems []Problem
		for _, name := range []string{"a", "b", "c"} {
			problems = append(problems, Problem{URL: folder + below + name, Kind: KindTarget, Missing: true})
		}
		new(site).group(problems)
		if problems[0].Group != want {
			t.Errorf("got group %q, want %q", problems[0].Group, want)
		}
	}
}

package patterns

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

func TestASetMatchesAsItsPatternsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(most int, pieces ...string) (text string) {
		for range 1 + random.IntN(most) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 3000 {
		var list []*regexp.Regexp
		for len(list) < 3 {
			p, err := regexp.Compile(join(5, "abcd", "dcba", "ab", "é", "\ufffd", "|", "(", ")", "(?i)", "*", "+", "?", ".", "^", "$", "{0}"))
			if err == nil && !p.MatchString("") {
				list = append(list, p)
			}
		}
		set := NewSet(list)
		for range 10 {
			text := join(4, "abcd", "dcba", "ABCD", "ab", "é", "\xff", "d")
			want := slices.ContainsFunc(list, func(p *regexp.Regexp) bool { return p.MatchString(text) })
			if set.Matches(text) != want {
				t.Fatalf("%q on %q: want %v", list, text, want)
			}
		}
	}
}

func TestPatternsWithLiteralTextAreFiled(t *testing.T) {
	var list []*regexp.Regexp
	for i := range 100 {
		list = append(list, regexp.MustCompile(fmt.Sprintf(`^[^f].*(?:https://dead%d\.org/a)|^https://dead%[1]d\.org/a`, i)))
	}
	if set := NewSet(list); len(set.unfiled) > 0 || !set.Matches("https://dead57.org/a") {
		t.Errorf("%d patterns are tried on every text", len(set.unfiled))
	}
}

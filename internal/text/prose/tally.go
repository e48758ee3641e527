package prose

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Tally lists counts of URLs by reason, the commonest first, as in "a beacon: 3 URLs; a form: 1 URL".
func Tally(counts map[string]int) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	for i, name := range names {
		names[i] = name + ": " + Count(counts[name], "URL")
	}
	return strings.Join(names, "; ")
}

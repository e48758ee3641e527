package naming

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/testkit/graphtest"
)

// mixture returns a site whose sections, of some numbers of pages, have "-mix" in
// their URLs and lie in a folder. Another part of the site has 60 pages.
func mixture(folder string, sizes ...int) *graph.Graph {
	titles := []string{"Apples", "Boats", "Clocks", "Drums", "Eagles", "Ferns", "Gloves", "Harps"}
	lines := slices.Concat([]string{site + "; Home"}, graphtest.Section(site+"rest/", "Rest", 60))
	if folder != "" {
		lines = slices.Concat(lines, graphtest.Section(site+folder, "Things", 40))
	}
	for k, size := range sizes {
		lines = append(lines, graphtest.Section(fmt.Sprintf("%s%s%d-mix/", site, folder, k), titles[k], size-1)...)
	}
	return graphtest.Parse(lines...)
}

func TestAMixedRegionIsNotNamedAfterOneMember(t *testing.T) {
	for want, sizes := range map[string][]int{
		"Apples":                 {40, 5, 4},
		"Apples & Boats":         {20, 16, 4},
		"Apples, Boats & Clocks": {12, 11, 10, 7, 6},
		"Apples, Boats & others": {12, 11, 10, 9, 9, 9, 9, 9},
		"Apples & others":        {30, 4, 4, 4, 4, 4, 4, 4},
	} {
		expectNames(t, mixture("", sizes...), []string{"-mix"}, want)
	}
}

func TestAMixedRegionIsNamedAfterItsParent(t *testing.T) {
	g := mixture("things/", 7, 6, 5, 5, 5, 5)
	expectNames(t, g, []string{"-mix"}, "Things")
	expectNames(t, g, []string{"-mix", "things/p"}, "Apples, Boats & others", "Things")
}

func TestAPageLinkedFromElsewhereTooDoesNotNameARegionAlone(t *testing.T) {
	g := graphtest.Parse(slices.Concat([]string{site + "; Home", site + "terms; Terms; " + site},
		numbered(12, site+"x#; x#; "+site+"terms"), numbered(50, site+"y#; y#; "+site+"terms"))...)
	expectNames(t, g, []string{"/x"}, "Terms & others")
}

func TestAListOfSubjectsBreaksBetweenThem(t *testing.T) {
	got := Name{Main: "Build System, Open Firmware Support", Also: others}.Lines()
	if want := []string{"Build System,", "Open Firmware", "Support & others"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOneOfManyEqualsDoesNotNameARegionAlone(t *testing.T) {
	// Eight friends all know each other, and four followers know only their leader.
	friends := strings.Join(numbered(8, "f#"), " ")
	g := fileOf(slices.Concat(numbered(8, "f#; Same; "+friends), numbered(5, "s#; ; s0"))...)
	expectNames(t, g, []string{"f", "s"}, "Same & others", "s0")
}

func TestAWikiNamespaceIsNamedWithoutItsFrontPage(t *testing.T) {
	g := graphtest.Parse(slices.Concat([]string{site + "; Home", site + "?id=x:start; birds:start; " + strings.Join(numbered(9, site+"?id=x:#"), " ")},
		numbered(9, site+"?id=x:#; No. #; "+site+"?id=x:start"))...)
	expectNames(t, g, []string{"id=x:"}, "birds")
}

package region

import (
	"slices"
	"testing"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
)

// gridOfCliques puts groups of pages side by side, in square grids. A page is tied
// to all of its group, and a group's first page to the group before.
func gridOfCliques(sizes ...int) (affinity graph.Weighted, points []plane.Point, group []int32) {
	for g, size := range sizes {
		for k := range size {
			points, group = append(points, plane.Point{X: float32(6*g + k%6), Y: float32(k / 6)}), append(group, int32(g))
		}
	}
	return graph.NewWeighted(len(points), func(add func(a, b int32, weight float32)) {
		for a := range int32(len(points)) {
			for b := range a {
				if group[a] == group[b] || b == a-1 {
					add(a, b, 1/float32(sizes[group[a]]))
				}
			}
		}
	}), points, group
}

func TestRegionsAreTheGroupsFromTheLargest(t *testing.T) {
	affinity, points, group := gridOfCliques(18, 36, 24, 12)
	regions, districts := Find(affinity, points, nil, nil)
	for page, g := range group {
		if want := []int32{2, 0, 1, 3}[g]; regions.Of[page] != want {
			t.Fatalf("page %d is in region %d, want %d", page, regions.Of[page], want)
		}
	}
	if regions.Count != 4 || !slices.Equal(districts().Of, regions.Of) {
		t.Errorf("%d regions, with the districts %v", regions.Count, districts().Of)
	}
}

func TestATinyGroupJoinsANeighbour(t *testing.T) {
	affinity, points, _ := gridOfCliques(36, 2, 36)
	if regions, _ := Find(affinity, points, nil, nil); regions.Count != 2 {
		t.Errorf("got %v", regions)
	}
}

func TestASurroundedPageBelongsToTheLandItStandsOn(t *testing.T) {
	affinity, points, _ := gridOfCliques(36, 36)
	const stray, host = 50, 14
	points[stray] = points[host].Add(plane.Point{X: 0.5, Y: 0.5})
	if regions, _ := Find(affinity, points, nil, nil); regions.Count != 2 || regions.Of[stray] != regions.Of[host] {
		t.Errorf("got %v", regions)
	}
}

func TestOnePageIsOneRegion(t *testing.T) {
	affinity, points, _ := gridOfCliques(1)
	if regions, districts := Find(affinity, points, nil, nil); regions.Count != 1 || districts().Count != 1 {
		t.Errorf("got %v and %v", regions, districts())
	}
}

func TestALargeRegionDividesIntoItsGroups(t *testing.T) {
	ties, _, group := gridOfCliques(30, 30, 30, 20, 20)
	regions := Partition{Of: make([]int32, len(group)), Count: 2}
	for page := 90; page < len(group); page++ {
		regions.Of[page] = 1
	}
	var sizes []int
	for _, pages := range divide(regions, ties).Members() {
		sizes = append(sizes, len(pages))
	}
	if want := []int{40, 30, 30, 30}; !slices.Equal(sizes, want) {
		t.Errorf("the districts have %v pages, want %v", sizes, want)
	}
}

func TestLeidenFindsARingOfCliques(t *testing.T) {
	ties, _, want := gridOfCliques(slices.Repeat([]int{8}, 12)...)
	got, count := leiden(ties, 1)
	graph.Renumber(got)
	if count != 12 || !slices.Equal(got, want) {
		t.Errorf("got %d groups: %v", count, got)
	}
}

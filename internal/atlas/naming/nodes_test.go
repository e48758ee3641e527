package naming

import (
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/testkit/graphtest"
)

// fileOf is [graphtest.Parse] for a graph from a file.
func fileOf(lines ...string) *graph.Graph {
	g := graphtest.Parse(lines...)
	g.File = "data/novel.tsv.gz"
	for i := range g.Pages {
		g.Pages[i].Start, g.Pages[i].Depth = false, -1
	}
	return g
}

func TestNodesKeepTheirLabelsOrNames(t *testing.T) {
	n := namerOf(fileOf("Jean Valjean", "a/b", "c%20d?e", "n1; 1. One - Book", "n2; Two - Book", "n3; Three - Book", "x:y/index.html"))
	want := []string{"Jean Valjean", "a/b", "c%20d?e", "1. One - Book", "Two - Book", "Three - Book", "x:y/index.html"}
	if !slices.Equal(n.Labels, want) || n.Site != "novel" || n.Root != "" {
		t.Errorf("got %q, called %q, in %q", n.Labels, n.Site, n.Root)
	}
}

func TestADeadEndCanNameARegionOfAFile(t *testing.T) {
	g := fileOf(slices.Concat(numbered(9, "a#; ; a:x/libc"), []string{"b; The novel; " + strings.Join(numbered(9, "b#"), " ")})...)
	expectNames(t, g, []string{"a"}, "a:x/libc")
}

func TestURLsInAFileAreNamedByTheirFolders(t *testing.T) {
	g := fileOf(slices.Concat(numbered(9, site+"apples/#; ; "+site), numbered(9, site+"boats/#; ; "+site))...)
	expectNames(t, g, []string{"/apples/", "/boats/"}, "apples", "boats")
}

package naming

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/wend/wend/internal/atlas/graph"
)

// hasURLs reports whether a graph's pages have URLs, as those of a crawl do. The
// nodes of a file do if nearly all their names have a scheme and a host.
func hasURLs(g *graph.Graph) bool {
	if g.File == "" {
		return true
	}
	count := 0
	for _, p := range g.Pages {
		if strings.Contains(origin(p.URL), "://") {
			count++
		}
	}
	return count*10 > len(g.Pages)*9
}

// nodeLabels returns each node's label, or else its name, as it is.
func nodeLabels(nodes []graph.Page) []string {
	labels := make([]string, len(nodes))
	for i, node := range nodes {
		labels[i] = cmp.Or(plain(node.Title), plain(node.URL), "(no name)")
	}
	return labels
}

// fileTitle returns a file's name without its folder and its format.
func fileTitle(file string) string {
	name := filepath.Base(file)
	stem := strings.TrimSuffix(name, ".gz")
	stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	return shorten(cmp.Or(plain(stem), plain(name), "Graph"), 60)
}

package atlas

import (
	"fmt"

	"github.com/wend/wend/internal/text/prose"
)

// Noun is what the map's places are called: "page", or "node" in a graph from a file.
func (m *Map) Noun() string {
	if m.File != "" {
		return "node"
	}
	return "page"
}

// Gone is the state of a page that only an earlier crawl has.
const Gone = "gone"

// Size counts the pages that are not [Gone].
func (m *Map) Size() (pages int) {
	for i := range m.Pages {
		if m.Pages[i].State != Gone {
			pages++
		}
	}
	return pages
}

// Summary says what the map shows, and of when.
func (m *Map) Summary() string {
	links := m.Links.Count()
	if m.Undirected {
		links /= 2 // each is held both ways
	}
	s := fmt.Sprintf("%s and %s in %s", prose.Count(m.Size(), m.Noun()), prose.Count(links, "link"), prose.Count(len(m.Regions), "region"))
	if m.Pending > 0 {
		s += ", with " + prose.Count(m.Pending, "URL") + " not yet tried"
	}
	if !m.Crawled.IsZero() {
		s += m.Crawled.UTC().Format(", on 2 January 2006")
	}
	return s + "."
}

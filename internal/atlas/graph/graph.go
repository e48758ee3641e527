// Package graph holds a site's pages and links in memory, and the weighted
// graphs that are derived from them.
package graph

import "time"

// A Graph is what a map shows. Its pages are in the byte order of their URLs, so
// nothing in it depends on the order of the crawl.
type Graph struct {
	Pages []Page
	Links Links
	// Weights has a positive number for each link, at its [Links.Index], or is nil.
	Weights []float32

	// File is the name of the file that holds the graph, or "" for a crawl. Such a
	// graph's pages are nodes: a URL is any name, a title is a label, all are "ok",
	// and none has a depth or is a start.
	File string
	// Undirected means that the file says so. Each link is then held both ways.
	Undirected bool

	Crawled time.Time // when the crawl last made progress
	Pending int       // URLs that the crawl has yet to try, which are left out
}

// A Page is a URL that is drawn on the map.
type Page struct {
	URL, Title string
	State      string // "ok", "broken" or "unverified"
	Reason     string // why it is not ok
	Depth      int    // clicks from a start, or -1 if none leads to it
	Start      bool
}

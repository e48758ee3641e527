// Package graphtest makes up sites for tests and benchmarks.
package graphtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/wend/wend/internal/atlas/graph"
)

// Sizes of the parts of a made-up site, in pages.
const (
	ChapterSize = 40
	BookSize    = 25 * ChapterSize
)

// Site makes up a manual of n pages in chapters and books, each led by its first
// page. Besides a navigation bar and links up and onwards, a page has six links
// within its chapter, two within its book and one to anywhere. Page i is in
// chapter i/ChapterSize.
func Site(n int) *graph.Graph {
	g := &graph.Graph{Pages: make([]graph.Page, n)}
	random := rand.New(rand.NewPCG(1, 2))
	var targets []int32
	for i := range n {
		book, chapter := i/BookSize, i/ChapterSize
		page := graph.Page{State: "ok", Depth: min(i, 2), Start: i == 0}
		page.URL = fmt.Sprintf("https://example.org/book%04d/chapter%05d/", book, chapter)
		page.Title = fmt.Sprintf("Topic %d | Example manual", chapter)
		if i%ChapterSize != 0 {
			page.URL += fmt.Sprintf("page%02d.html", i%ChapterSize)
			page.Title = fmt.Sprintf("Page %d | Example manual", i)
		}
		g.Pages[i] = page

		targets = append(targets[:0], 0, int32(chapter*ChapterSize), int32(book*BookSize), int32((i+1)%n))
		for _, size := range []int{ChapterSize, ChapterSize, ChapterSize, ChapterSize, ChapterSize, ChapterSize, BookSize, BookSize, n} {
			first := i / size * size
			targets = append(targets, int32(first+random.IntN(min(size, n-first))))
		}
		for k := i; i%ChapterSize == 0 && k < min(i+ChapterSize, n); k++ {
			targets = append(targets, int32(k))
		}
		g.Links.Append(targets)
	}
	return g
}

// Parse builds a graph from lines of the form "URL; title; target target...".
// The first line is the start. A target without a line is an untitled dead end.
func Parse(lines ...string) *graph.Graph {
	titles := map[string]string{}
	targets := map[string][]string{}
	var urls []string
	for _, line := range lines {
		fields := append(strings.SplitN(line, "; ", 3), "", "")
		titles[fields[0]] = fields[1]
		targets[fields[0]] = strings.Fields(fields[2])
		urls = append(append(urls, fields[0]), targets[fields[0]]...)
	}
	start := urls[0]
	slices.Sort(urls)
	urls = slices.Compact(urls)

	g := &graph.Graph{}
	for _, url := range urls {
		page := graph.Page{URL: url, Title: titles[url], State: "ok", Depth: 1}
		if url == start {
			page.Start = true
			page.Depth = 0
		}
		var numbers []int32
		for _, target := range targets[url] {
			i, _ := slices.BinarySearch(urls, target)
			numbers = append(numbers, int32(i))
		}
		g.Pages = append(g.Pages, page)
		g.Links.Append(numbers)
	}
	return g
}

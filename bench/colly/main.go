// Command colly crawls one host with the colly library, as a peer to measure
// against. It follows a[href] only, skips repeats itself, and stores nothing.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gocolly/colly/v2"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: colly URL")
	}
	start := os.Args[1]
	c := colly.NewCollector(colly.Async())
	if err := c.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: 8}); err != nil {
		log.Fatal(err)
	}
	var seen sync.Map
	var pages atomic.Int64
	c.OnResponse(func(*colly.Response) { pages.Add(1) })
	c.OnHTML("a[href]", func(e *colly.HTMLElement) {
		url, _, _ := strings.Cut(e.Request.AbsoluteURL(e.Attr("href")), "#")
		_, repeat := seen.LoadOrStore(url, true)
		if !repeat && strings.HasPrefix(url, start) {
			_ = c.Visit(url) // fails only for a URL that it has seen
		}
	})
	if err := c.Visit(start); err != nil {
		log.Fatal(err)
	}
	c.Wait()
	fmt.Println(pages.Load(), "pages")
}

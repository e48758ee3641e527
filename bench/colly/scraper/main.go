// Command scraper does the job of examples/scraper with the colly library, as a
// peer to measure against. It keeps nothing, and so cannot resume.
package main

import (
	"encoding/json"
	"log"
	"os"
	"strings"
	"sync"

	"github.com/PuerkitoBio/goquery"
	"github.com/gocolly/colly/v2"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: scraper URL")
	}
	start := os.Args[1]
	c := colly.NewCollector(colly.Async())
	if err := c.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: 4}); err != nil {
		log.Fatal(err)
	}
	var seen sync.Map
	c.OnHTML("a[href]", func(e *colly.HTMLElement) {
		url, _, _ := strings.Cut(e.Request.AbsoluteURL(e.Attr("href")), "#")
		if _, repeat := seen.LoadOrStore(url, true); !repeat && strings.HasPrefix(url, start) {
			_ = c.Visit(url) // fails only for a URL that it has seen
		}
	})
	c.OnHTML("html", func(e *colly.HTMLElement) {
		err := json.NewEncoder(os.Stdout).Encode(map[string]string{
			"url":     e.Request.URL.String(),
			"title":   e.DOM.FindMatcher(goquery.Single("title")).Text(),
			"heading": e.DOM.FindMatcher(goquery.Single("h1")).Text(),
		})
		if err != nil {
			log.Fatal(err)
		}
	})
	if err := c.Visit(start); err != nil {
		log.Fatal(err)
	}
	c.Wait()
}

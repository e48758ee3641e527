// Command scraper writes a line of JSON for each page of a site, with fields that
// CSS selectors pick. After a kill, the same command goes on where it stopped.
// It may then write a few lines again, which "sort -u" removes.
//
//	go run . https://example.org/ site.db >> records.jsonl
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"github.com/PuerkitoBio/goquery"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/weburl"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: scraper URL DATABASE")
	}
	db, err := crawl.Open(context.Background(), os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Run(context.Background(), crawl.Config{OnBody: scrape}, weburl.MustParse(os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func scrape(r *fetch.Response) error {
	if r.MediaType != "text/html" {
		return nil
	}
	page, err := goquery.NewDocumentFromReader(r.Body)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]string{
		"url":     r.URL.String(),
		"title":   page.FindMatcher(goquery.Single("title")).Text(),
		"heading": page.FindMatcher(goquery.Single("h1")).Text(),
	})
}

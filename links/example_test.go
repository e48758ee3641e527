package links_test

import (
	"fmt"
	"log"

	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

func ExampleParse() {
	page := []byte(`<title>Guide</title>
<h1 id="start">Start <img src="/logo.png" alt="Logo"></h1>
<a href="../faq?a=1&amp;b=2">Questions</a>`)

	doc, err := links.Parse(page, weburl.MustParse("https://example.org/docs/guide/"), "text/html")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(doc.Title, doc.Anchors)
	for _, link := range doc.Links {
		if u, err := doc.Base.Resolve(link.Ref); err == nil {
			fmt.Printf("%d:%d %s %s %q\n", link.Line, link.Column, link.Kind, u, link.Text)
		}
	}
	// Output:
	// Guide [start]
	// 2:32 embed https://example.org/logo.png "Logo"
	// 3:10 anchor https://example.org/docs/faq?a=1&b=2 "Questions"
}

// One Document can read a whole site, with one allocation for most HTML pages.
func ExampleDocument_Parse() {
	var doc links.Document
	for _, page := range []string{`<a href="a">`, `<a href="b"><a href="c">`} {
		if err := doc.Parse([]byte(page), weburl.URL{}, "text/html"); err != nil {
			log.Fatal(err)
		}
		fmt.Println(len(doc.Links), doc.Links[0].Ref)
	}
	// Output:
	// 1 a
	// 2 b
}

func ExampleDetect() {
	fmt.Println(links.Detect("README.md", nil))
	fmt.Println(links.Detect("feed", []byte(`<?xml version="1.0"?><rss version="2.0">`)))
	fmt.Println(links.Supported(links.Detect("logo.png", nil)))
	// Output:
	// text/markdown
	// application/rss+xml
	// false
}

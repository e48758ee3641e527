package crawl_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/weburl"
)

func Example() {
	server := httptest.NewServer(http.FileServer(http.Dir("../examples/site")))
	defer server.Close()
	dir, err := os.MkdirTemp("", "crawl")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	ctx := context.Background()
	db, err := crawl.Open(ctx, filepath.Join(dir, "site.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	stats, err := db.Run(ctx, crawl.Config{PerHost: 8}, weburl.MustParse(server.URL))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(stats.Stop, stats.Pages[crawl.OK], "ok")

	for page, err := range db.Pages(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		if page.State == crawl.Broken {
			fmt.Println(strings.TrimPrefix(page.URL, server.URL), page.Reason)
		}
	}
	// Output:
	// finished 50 ok
	// /visiting/timetable.html 404 Not Found
}

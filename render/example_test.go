package render_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/render"
	"github.com/wend/wend/weburl"
)

func ExampleBrowser() {
	ctx := context.Background()
	start, _ := weburl.Parse("http://localhost:5173/")
	db, err := crawl.Open(ctx, "app.db")
	if err != nil {
		log.Print(err)
		return
	}
	defer db.Close()
	var browser render.Browser
	defer browser.Close()
	stats, err := db.Run(ctx, crawl.Config{Renderer: &browser}, start)
	fmt.Println(stats.Rendered, "pages rendered", err)
}

package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"
)

// faults crawls a page that links to several copies of one fault.
func (b *bench) faults() error {
	const copies, head = 8, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
	var mebibyte bytes.Buffer
	zip := gzip.NewWriter(&mebibyte)
	fmt.Fprint(zip, strings.Repeat(" ", 1<<20))
	zip.Close()
	same := func(text string) func(int) string { return func(int) string { return text } }
	const endless = 1 << 30

	header("Fault, with --timeout 5s", "Copies", "Wall", "CPU", "Memory", "Recorded as")
	for _, f := range []struct {
		name, start   string
		unit          func(n int) string
		units, copies int
		pause         time.Duration
	}{
		{"endless body", head + "\r\n", same(strings.Repeat("<p>text", 1000)), endless, copies, 0},
		{"endless body of links", head + "\r\n", same(strings.Repeat(`<a href="/">text</a>`, 1000)), endless, copies, 0},
		{"endless headers", head, same("X-More: yes\r\n"), endless, copies, 0},
		{"gzip of 1 GB", head + "Content-Encoding: gzip\r\n\r\n", same(mebibyte.String()), 1024, copies, 0},
		{"a body that drips", head + "\r\n", same("x"), 100, 4, 200 * time.Millisecond},
		{"200,000 distinct links", head + "\r\n", func(n int) string { return fmt.Sprintf("<a href=/outside/%d>text</a>\n", n) }, 200_000, 1, 0},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasPrefix(r.URL.Path, "/site/fault") {
				fmt.Fprint(w, "<!doctype html>")
				for i := range f.copies {
					fmt.Fprintf(w, "<a href=fault%d></a>", i)
				}
				return
			}
			conn, _, err := http.NewResponseController(w).Hijack()
			if err != nil {
				return
			}
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(time.Minute))
			_, err = io.WriteString(conn, f.start)
			for n := 0; n < f.units && err == nil; n++ {
				time.Sleep(f.pause)
				_, err = io.WriteString(conn, f.unit(n))
			}
		}))
		c, err := b.once(b.crawlJob(server.URL+"/site/", "--timeout", "5s"))
		server.Close()
		if err != nil {
			return err
		}
		recorded, err := b.output("sqlite3", "site.db", "SELECT group_concat(DISTINCT state || coalesce(': ' || reason, '')) FROM pages WHERE url LIKE '%/fault%'")
		if err != nil {
			return err
		}
		row("%s | %d | %v | %s", f.name, f.copies, c, recorded)
	}
	return nil
}

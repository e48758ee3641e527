package links

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/wend/wend/weburl"
)

// jdkPages loads the API documentation of Debian's openjdk-17-doc.
func jdkPages(b *testing.B) (pages [][]byte) {
	root, err := filepath.EvalSymlinks("/usr/share/doc/openjdk-17-jre-headless/api")
	if err != nil {
		b.Skip("needs the package openjdk-17-doc")
	}
	size := 0
	err = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".html") {
			return err
		}
		page, err := os.ReadFile(path)
		pages, size = append(pages, page), size+len(page)
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	return pages
}

func BenchmarkJDK(b *testing.B) {
	b.Run("wend", func(b *testing.B) {
		pages, from := jdkPages(b), weburl.MustParse("http://example.org/")
		var d Document
		count := 0
		for b.Loop() {
			count = 0
			for _, page := range pages {
				if err := d.Parse(page, from, "text/html"); err != nil {
					b.Fatal(err)
				}
				count += len(d.Links)
			}
		}
		b.ReportMetric(float64(count), "links")
	})
	b.Run("x-net-tokenizer", func(b *testing.B) {
		pages := jdkPages(b)
		for b.Loop() {
			for _, page := range pages {
				for z := html.NewTokenizer(bytes.NewReader(page)); z.Next() != html.ErrorToken; {
					for _, more := z.TagName(); more; {
						_, _, more = z.TagAttr()
					}
				}
			}
		}
	})
}

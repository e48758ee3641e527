package check

import (
	"flag"
	"testing"

	"github.com/wend/wend/internal/store/engine"
)

var benchDB = flag.String("db", "", "the crawl that BenchmarkJudge judges")

func BenchmarkJudge(b *testing.B) {
	if *benchDB == "" {
		b.Skip("needs -db FILE, a crawl of a large site")
	}
	db, err := engine.OpenReader(b.Context(), *benchDB)
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Judge(b.Context(), db, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

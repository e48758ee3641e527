package atlas_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/page"
	"github.com/wend/wend/internal/testkit/graphtest"
)

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// BenchmarkMap makes the whole HTML map of made-up sites. "peak-MB" is all the
// memory that the process has ever had from the system, the graph's included.
func BenchmarkMap(b *testing.B) {
	for _, pages := range []int{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprintf("pages=%d", pages), func(b *testing.B) {
			g := graphtest.Site(pages)
			var size counter
			for b.Loop() {
				m, err := atlas.New(b.Context(), g, atlas.Options{})
				if err != nil {
					b.Fatal(err)
				}
				land, err := m.Terrain(b.Context())
				if err != nil {
					b.Fatal(err)
				}
				size = 0
				if err := page.Write(b.Context(), &size, page.Content{Map: m, Land: land}); err != nil {
					b.Fatal(err)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
			b.ReportMetric(float64(size)/1e6, "page-MB")
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*pages), "µs/page")
		})
	}
}

package weburl

import (
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testenv"
)

func readList(tb testing.TB, name string) []string {
	tb.Helper()
	data, err := os.ReadFile(testenv.Shared(tb, "urls/lists/"+name))
	if err != nil {
		tb.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

// besideNetURL runs two functions over the same n inputs. An op is one input.
func besideNetURL(b *testing.B, n int, ours, theirs func(i int) string) {
	run := func(f func(int) string) func(*testing.B) {
		return func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if i == n {
					i = 0
				}
				f(i)
			}
		}
	}
	b.Run("weburl", run(ours))
	b.Run("net-url", run(theirs))
}

func BenchmarkParseAndPrint(b *testing.B) {
	list := readList(b, "absolute.txt")
	besideNetURL(b, len(list), func(i int) string {
		u, _ := Parse(list[i])
		return u.String()
	}, func(i int) string {
		u, err := url.Parse(list[i])
		if err != nil {
			return ""
		}
		return u.String()
	})
}

// Each base is parsed beforehand, as it is once for all the links of a page.
func BenchmarkResolve(b *testing.B) {
	list := readList(b, "hrefs.tsv")
	refs, bases, netBases := make([]string, len(list)), make([]URL, len(list)), make([]*url.URL, len(list))
	for i, line := range list {
		base, ref, _ := strings.Cut(line, "\t")
		refs[i], bases[i] = ref, MustParse(base)
		netBases[i] = bases[i].NetURL()
	}
	besideNetURL(b, len(list), func(i int) string {
		u, _ := bases[i].Resolve(refs[i])
		return u.String()
	}, func(i int) string {
		u, err := netBases[i].Parse(refs[i])
		if err != nil {
			return ""
		}
		return u.String()
	})
}

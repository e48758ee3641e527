package visit

import (
	"strings"
	"testing"
)

func FuzzNumbering(f *testing.F) {
	f.Add("a,b,,a,c,,b;c;a,b,c,d,e,f,g,h,i,j,a")
	f.Fuzz(func(t *testing.T, pages string) {
		var n numbering
		for page := range strings.SplitSeq(pages, ";") {
			keys, numbers := strings.Split(page, ","), map[string]int32{}
			n.reset(len(keys))
			for _, key := range keys {
				want, seen := numbers[key]
				if !seen {
					want = int32(len(numbers))
					numbers[key] = want
				}
				if got, known := n.of(key); got != want || known != seen {
					t.Fatalf("%q in %q is %d, %t; want %d, %t", key, page, got, known, want, seen)
				}
			}
		}
	})
}

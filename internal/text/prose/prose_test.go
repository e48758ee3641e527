package prose

import "testing"

func TestCount(t *testing.T) {
	for n, want := range map[int]string{
		0: "0 pages", 1: "1 page", 999: "999 pages", 1000: "1,000 pages", 1140000: "1,140,000 pages", -100: "-100 pages",
	} {
		if got := Count(n, "page"); got != want {
			t.Errorf("Count(%d) = %q, want %q", n, got, want)
		}
	}
}

package store

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestKnownURLsAgreeWithAMap(t *testing.T) {
	var known KnownURLs
	known.Reset(true)
	plain, random := map[string]Known{}, rand.New(rand.NewPCG(1, 2))
	for step := range 300_000 {
		url := "http://example.org/" + strconv.Itoa(random.IntN(80_000))
		known.Expect([]Target{{URL: url}})
		got, found := known.Get(url)
		if want, there := plain[url]; got != want || found != there {
			t.Fatalf("step %d: %s is %v, %v; want %v, %v", step, url, got, found, want, there)
		}
		if step == 1000 && !known.Complete() {
			t.Error("growing has made it incomplete")
		}
		page := Known{ID: 1 + ID(random.Int64N(1<<37)), Dormant: step&1 != 0, TooDeep: step&2 != 0}
		switch {
		case step > 1000 && step%11 == 0:
			known.Forget(url)
			delete(plain, url)
		case step > 1000 && step%13 == 0: // too large to hold, so it must be looked up
			known.Put(url, Known{ID: 1 << 50})
			delete(plain, url)
		default:
			known.Put(url, page)
			plain[url] = page
		}
	}
	if known.Complete() {
		t.Error("it is complete after forgetting")
	}
}

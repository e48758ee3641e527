package visit

import (
	"testing"

	"github.com/wend/wend/internal/store"
)

func TestADigestIsOfTheMainTextsTargetsInAnyOrder(t *testing.T) {
	of := func(urls ...string) uint64 {
		targets := make([]store.Target, len(urls))
		for i, url := range urls {
			targets[i].URL = url
		}
		return digest(7, targets)
	}
	const a, b, c = "http://example.org/a", "http://example.org/?id=b", "http://example.org/c"
	if of(a, b, c) != of(c, b, a) {
		t.Error("the order of the targets counts")
	}
	if of(a, b) == of(a, c) || of(a, b) == of(a) {
		t.Error("another target makes no difference")
	}
}

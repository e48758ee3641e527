package git

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const log = "c3\x00\n:1 1 x3 y R090\x00b\x00c\x00:1 1 0 y A\x00n\x00" +
	"c2\x00\n:1 1 x2 y R100\x00a\x00b\x00:1 1 n1 0 D\x00n\x00" +
	"c1\x00\n:1 1 x1 y M\x00a\x00:1 1 n0 y R100\x00m\x00n\x00"

func historyOf(text string) (h History) {
	for step := range (Repo{}).readSteps(strings.NewReader(text)) {
		h.Add(step)
	}
	return h
}

func TestAHistoryFollowsFilesAndNotPaths(t *testing.T) {
	h := historyOf(log)
	// The file that was moved to n was deleted, and today's n is another.
	if got := filepath.ToSlash(fmt.Sprint(h.Renamed, h.Former, h.Versions)); got != "map[a:c b:c] map[c:[b a]] map[c:[x3 x2 x1]]" {
		t.Error(got)
	}
}

func FuzzSteps(f *testing.F) {
	f.Add(log)
	f.Fuzz(func(t *testing.T, text string) {
		for from, to := range historyOf(text).Renamed {
			if from == to || to == "" {
				t.Errorf("%q is renamed to %q", from, to)
			}
		}
	})
}

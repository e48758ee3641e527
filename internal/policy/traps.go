package policy

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// copiesPerRepeat times MaxRepeats is how often one document may turn up under
// paths that repeat a segment.
const copiesPerRepeat = 25

// traps recognizes the URLs of endless sites. It is safe for concurrent use.
type traps struct {
	limits *settings.Settings

	mu     sync.Mutex
	counts map[uint64]int32 // by the hash of a path, a host or a document
}

// CutOff returns the verdict on a page that a limit cut off. The reason names
// the limit's flag.
func CutOff(cause store.Cause, format string, args ...any) store.Verdict {
	flags := map[store.Cause]string{
		store.OverMaxBody: "max-body", store.OverMaxURLLength: "max-url-length", store.OverMaxRepeats: "max-repeats",
		store.OverMaxVariants: "max-variants", store.OverMaxChain: "max-chain", store.OverMaxDownload: "max-download",
	}
	return store.Verdict{State: store.Unverified, Cause: cause, Reason: fmt.Sprintf(format, args...) + " (--" + flags[cause] + ")"}
}

// check returns why a URL in the scope is not fetched, or the zero verdict. It
// counts the URL, and so is asked once about each.
func (t *traps) check(u weburl.URL, depth int) store.Verdict {
	most, total := repeats(u.Path())
	switch limits := t.limits; {
	case len(u.String()) > limits.MaxURLLength:
		return CutOff(store.OverMaxURLLength, "URL longer than %d bytes", limits.MaxURLLength)
	case depth > limits.MaxChain && depth != store.Unlinked:
		return CutOff(store.OverMaxChain, "more than %d clicks from a start", limits.MaxChain)
	case graph.IsLocal(u):
		// A folder ends by itself.
	case most > limits.MaxRepeats:
		return CutOff(store.OverMaxRepeats, "a path segment stands more than %d times", limits.MaxRepeats)
	case total > 1 && t.count(xxh3.HashString(u.Host()), 1) > limits.MaxVariants:
		return CutOff(store.OverMaxVariants, "more than %d paths with repeating segments", limits.MaxVariants)
	}
	// Parameters after a semicolon are a query by another name.
	path := u.WithoutQuery().String()
	if at := strings.IndexByte(path, ';'); at >= 0 && graph.IsWeb(u) {
		path = path[:at]
	}
	if len(path) < len(u.String()) && t.count(xxh3.HashString(path), 1) > t.limits.MaxVariants {
		return CutOff(store.OverMaxVariants, "more than %d queries on one path", t.limits.MaxVariants)
	}
	return store.Verdict{}
}

// CheckCopy returns why the links of a document that leads into a subfolder are
// not followed, or the zero verdict. A server that answers every path with one
// such page breeds URLs much faster than any segment repeats.
func (r *Rules) CheckCopy(u weburl.URL, hash uint64) store.Verdict {
	_, repeated := repeats(u.Path())
	if r.traps.count(hash, min(repeated, 1))/copiesPerRepeat >= r.MaxRepeats {
		return CutOff(store.OverMaxRepeats, "the same page at ever deeper paths")
	}
	return store.Verdict{}
}

// count adds to a key's count, and returns the sum.
func (t *traps) count(key uint64, more int) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if more > 0 {
		t.counts[key] += int32(more)
	}
	return int(t.counts[key])
}

// repeats returns how often a path's most frequent segment stands in it, and
// how many segments are the same as another before them. One or two digits are
// not counted in the second figure, since dates and tiles repeat those.
func repeats(path string) (most, total int) {
	segments := make([]string, 0, 16)
	segments = slices.AppendSeq(segments, strings.SplitSeq(strings.TrimPrefix(path, "/"), "/"))
	slices.Sort(segments)
	run := 0
	for i, s := range segments {
		if i == 0 || s != segments[i-1] {
			run = 0
		} else if len(s) > 2 || strings.Trim(s, "0123456789") != "" {
			total++
		}
		run++
		most = max(most, run)
	}
	return most, total
}

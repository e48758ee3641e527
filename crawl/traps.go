package crawl

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// echoesPerRepeat times MaxRepeats is how often one document may turn up under
// paths that repeat a segment.
const echoesPerRepeat = 25

// traps recognizes the URLs of endless sites. It is safe for concurrent use.
type traps struct {
	*settings.Settings

	mu     sync.Mutex
	counts map[uint64]int32 // by the hash of a path, a host or a document
}

// cutOff words the reason for a page that a limit cut off.
func cutOff(flag, format string, args ...any) string {
	return fmt.Sprintf(format, args...) + " (--max-" + flag + ")"
}

func isCutOff(reason string) bool { return strings.Contains(reason, "(--max-") }

func (t *traps) chainReason() string {
	return cutOff("chain", "more than %d clicks from a start", t.MaxChain)
}

// check returns why a URL in the scope is not fetched, or "". It counts the
// URL, and so is asked once about each.
func (t *traps) check(u weburl.URL, depth int) string {
	most, total := repeats(u.Path())
	switch {
	case len(u.String()) > t.MaxURLLength:
		return cutOff("url-length", "URL longer than %d bytes", t.MaxURLLength)
	case depth > t.MaxChain && depth != store.Unlinked:
		return t.chainReason()
	case isLocal(u):
		// A folder ends by itself.
	case most > t.MaxRepeats:
		return cutOff("repeats", "a path segment stands more than %d times", t.MaxRepeats)
	case total > 1 && t.count(xxh3.HashString(u.Host())) > t.MaxVariants:
		return cutOff("variants", "more than %d paths with repeating segments", t.MaxVariants)
	}
	// Parameters after a semicolon are a query by another name.
	path := u.WithoutQuery().String()
	if at := strings.IndexByte(path, ';'); at >= 0 && isWeb(u) {
		path = path[:at]
	}
	if len(path) < len(u.String()) && t.count(xxh3.HashString(path)) > t.MaxVariants {
		return cutOff("variants", "more than %d queries on one path", t.MaxVariants)
	}
	return ""
}

// echo returns why the links of a document that leads further down are not
// followed, or "". A server that answers every path with one such page breeds
// URLs much faster than any segment repeats.
func (t *traps) echo(u weburl.URL, content uint64) string {
	_, repeated := repeats(u.Path())
	t.mu.Lock()
	defer t.mu.Unlock()
	if repeated > 0 {
		t.counts[content]++
	}
	if int(t.counts[content])/echoesPerRepeat >= t.MaxRepeats {
		return cutOff("repeats", "the same page at ever deeper paths")
	}
	return ""
}

func (t *traps) count(key uint64) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[key]++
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

package report

import (
	"slices"
	"strings"
	"unicode"

	"github.com/wend/wend/internal/store"
)

// The bounds of the search for a URL's twin. Past them, both are listed.
const (
	mostHeld       = 20_000
	mostCandidates = 16
)

// A twinFilter passes changes on in order, less each pair of a removed and an
// added URL that differ only by a timestamp or a token in the query. Such twins
// share a path, so it holds changes back only while the path stays the same.
type twinFilter struct {
	write   func(Change) bool
	path    string
	held    []*heldChange
	waiting map[twinKey][]*heldChange
}

type twinKey struct {
	masked string
	old    bool
}

type heldChange struct {
	row  Change
	page *store.Page // nil unless it may have a twin
	key  twinKey
}

// add takes a change, and reports whether more are wanted. One of was and is may
// be nil. A row without a change is not written, but can be a twin.
func (f *twinFilter) add(row Change, was, is *store.Page) bool {
	path, query, _ := strings.Cut(row.URL, "?")
	for len(f.held) > 0 && (path != f.path || len(f.held) == mostHeld) {
		if !f.release() {
			return false
		}
	}
	f.path = path
	masked := query
	if was == nil || is == nil {
		masked = maskStamps(query)
	}
	switch {
	case masked != query && is == nil:
		f.pair(row, *was, twinKey{masked, true})
	case masked != query:
		f.pair(row, *is, twinKey{masked, false})
	case row.Change == "":
	case len(f.held) == 0:
		return f.write(row)
	default:
		f.held = append(f.held, &heldChange{row: row})
	}
	return true
}

// pair cancels a change against its twin, or holds it.
func (f *twinFilter) pair(row Change, p store.Page, key twinKey) {
	other := twinKey{key.masked, !key.old}
	candidates := f.waiting[other]
	for _, twin := range candidates[:min(len(candidates), mostCandidates)] {
		was, is := twin.page, &p
		if key.old {
			was, is = is, was
		}
		// A page's number may look like a timestamp, so pages must be seen to be the same.
		if was.Digest == is.Digest && change(was, is) == "" {
			twin.row.Change = ""
			f.stopWaiting(twin)
			return
		}
	}
	if f.waiting == nil {
		f.waiting = map[twinKey][]*heldChange{}
	}
	h := &heldChange{row, &p, key}
	f.held, f.waiting[key] = append(f.held, h), append(f.waiting[key], h)
}

// stopWaiting takes a change out of its queue, near whose front it is.
func (f *twinFilter) stopWaiting(h *heldChange) {
	queue := f.waiting[h.key]
	i := slices.Index(queue, h)
	copy(queue[1:], queue[:i])
	h.page, f.waiting[h.key] = nil, queue[1:]
	if len(queue) == 1 {
		delete(f.waiting, h.key)
	}
}

// release passes on the first change that is held.
func (f *twinFilter) release() bool {
	h := f.held[0]
	f.held = f.held[1:]
	if h.page != nil {
		f.stopWaiting(h)
	}
	return h.row.Change == "" || f.write(h.row)
}

func (f *twinFilter) flush() {
	for wanted := true; wanted && len(f.held) > 0; {
		wanted = f.release()
	}
}

// maskStamps replaces each value in a query that looks like a timestamp or a token.
func maskStamps(query string) string {
	if query == "" {
		return ""
	}
	params := strings.Split(query, "&")
	for i, param := range params {
		valueAt := strings.IndexByte(param, '=') + 1
		if isStamp(param[valueAt:]) {
			params[i] = param[:valueAt] + "\x00"
		}
	}
	return strings.Join(params, "&")
}

func isStamp(value string) bool {
	const unixTimeDigits, shortestHash, shortestToken = 10, 8, 16
	digits, digitRuns, inRun := 0, 0, false
	for i := 0; i < len(value); i++ {
		if value[i] == '%' { // an escape's digits are no sign of either
			i += 2
			continue
		}
		isDigit := unicode.IsDigit(rune(value[i]))
		if isDigit {
			digits++
		}
		if isDigit && !inRun {
			digitRuns++
		}
		inRun = isDigit
	}
	isHex := strings.Trim(value, "0123456789abcdefABCDEF") == ""
	return digits >= unixTimeDigits || isHex && digits < len(value) && len(value) >= shortestHash ||
		digitRuns >= 3 && len(value) >= shortestToken
}

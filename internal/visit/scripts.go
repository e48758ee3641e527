package visit

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html"

	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/weburl"
)

// samplePages is how many pages with one set of scripts are rendered to learn
// whether those add links.
const samplePages = 3

var (
	// writesPage matches an inline script that may load or add something.
	writesPage = patterns.Lazy(`fetch|XMLHttpRequest|import|HTML|createElement|append|\.write|\.href|\.html\(|\.load\(|ajax|getJSON`)
	literal    = patterns.Lazy(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\d+`)
)

// scriptSet returns a hash that is the same for pages that run the same scripts,
// whatever data those are given, or 0 for a page that runs none.
func scriptSet(page []byte, base weburl.URL) uint64 {
	var scripts []string
	for at := nextScript(page); at >= 0; at = nextScript(page) {
		tokens := html.NewTokenizer(bytes.NewReader(page[at:]))
		tokens.Next()
		length := len(tokens.Raw())
		tag := tokens.Token()
		var code []byte
		if tokens.Next() == html.TextToken {
			code = tokens.Raw()
		}
		page = page[at+max(length+len(code), 1):]
		attribute := func(name string) string {
			if i := slices.IndexFunc(tag.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
				return strings.TrimSpace(tag.Attr[i].Val)
			}
			return ""
		}
		switch kind := strings.ToLower(attribute("type")); {
		case tag.Data != "script", kind != "" && kind != "module" && !strings.Contains(kind, "script") && kind != "text/babel":
		case attribute("src") != "":
			u, _ := base.Resolve(attribute("src"))
			scripts = append(scripts, u.WithoutQuery().String())
		case writesPage().Match(code):
			scripts = append(scripts, string(literal().ReplaceAll(code, nil)))
		default:
			scripts = append(scripts, "")
		}
	}
	if scripts == nil {
		return 0
	}
	slices.Sort(scripts)
	return max(xxh3.HashString(base.Host()+strings.Join(slices.Compact(scripts), "\n")), 1)
}

// nextScript returns where the next script's tag may start, or -1.
func nextScript(page []byte) int {
	const name = "script"
	for at := 0; ; {
		found := bytes.IndexByte(page[at:], '<')
		at += found + 1
		if found < 0 || len(page)-at < len(name) {
			return -1
		}
		if page[at]|' ' == 's' && bytes.EqualFold(page[at:at+len(name)], []byte(name)) {
			return at - 1
		}
	}
}

// samples are the sets of scripts that are being tried. They are safe for concurrent use.
type samples struct {
	mu    sync.Mutex
	bySet map[uint64]*sample
}

type sample struct {
	places  chan struct{} // one for each page that has been, or is being, rendered
	decided chan struct{}
	tried   int
}

func (s *samples) of(set uint64) *sample {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bySet == nil {
		s.bySet = map[uint64]*sample{}
	}
	if s.bySet[set] == nil {
		s.bySet[set] = &sample{places: make(chan struct{}, samplePages), decided: make(chan struct{})}
	}
	return s.bySet[set]
}

// joinSample reports whether a page is among the first with its scripts. A later
// one waits until those have told what the scripts do, or ctx ends.
func (w *visitor) joinSample(ctx context.Context, set uint64) bool {
	s := w.samples.of(set)
	select {
	case s.places <- struct{}{}:
		return true
	case <-s.decided:
	case <-ctx.Done():
	}
	return false
}

// leaveSample takes what a page of the sample has shown, which is nil if it was cut off.
func (w *visitor) leaveSample(v *Visit, set uint64, page *shown) {
	s := w.samples.of(set)
	if page == nil {
		<-s.places
		return
	}
	w.samples.mu.Lock()
	defer w.samples.mu.Unlock()
	s.tried++
	if s.tried <= samplePages && (page.gains || s.tried == samplePages) {
		s.tried = samplePages
		w.learn(v, policy.ScriptsLesson(set, page.gains))
		close(s.decided)
	}
}

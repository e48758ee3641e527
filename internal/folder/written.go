package folder

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// A Written is a local document whose links are as they are written, by position.
// Its Dialect is that of its site.
type Written struct {
	links.Document
	source *source // nil if no generator's rules apply
	base   Base
	shell  []string // the roots of an application, if it is one's index.html
}

// ReadWritten is like [Sites.Read], but resolves nothing. Of a damaged document it
// returns what can be read.
func (s *Sites) ReadWritten(content []byte, u, base weburl.URL, mediaType string) *Written {
	w := new(Written)
	w.source, _ = s.parse(&w.Document, content, u, base, mediaType)
	w.base = s.Base(u, w.Base, format.Is(mediaType, format.Built))
	if w.source != nil && w.source.site != nil {
		w.Dialect = w.source.site.Dialect()
	} else if path, err := u.FilePath(); err == nil && s.root.IsZero() {
		w.shell = s.generators.ShellRoots(path)
	}
	slices.SortStableFunc(w.Links, func(a, b links.Link) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column)) })
	if w.source != nil {
		w.findSettings(content)
	}
	return w
}

// findSettings gives ranges to the links that a generator has read from settings.
func (w *Written) findSettings(content []byte) {
	var starts []int // of the lines
	for i := range w.Links {
		l := &w.Links[i]
		if l.Syntax != links.NoSyntax || l.Ref == "" || l.Line < 1 {
			continue
		}
		if starts == nil {
			at := len(content) - len(bytes.TrimPrefix(content, []byte("\ufeff")))
			for line := range bytes.Lines(content[at:]) {
				starts, at = append(starts, at), at+len(line)
			}
		}
		if int(l.Line) > len(starts) {
			continue
		}
		at := starts[l.Line-1]
		for range l.Column - 1 {
			_, size := utf8.DecodeRune(content[at:])
			at += size
		}
		if bytes.HasPrefix(content[at:], []byte(l.Ref)) {
			l.Start, l.End, l.Syntax = int32(at), int32(at+len(l.Ref)), links.Literal
		}
	}
}

// Resolve returns where a link in the document leads, unless only a build can tell.
func (w *Written) Resolve(l links.Link) (u weburl.URL, known bool) {
	if w.source != nil {
		w.source.resolve(&l)
	} else if w.shell != nil && strings.HasPrefix(l.Ref, "/") && !strings.HasPrefix(l.Ref, "//") {
		resolveInShell(&l, w.shell)
	}
	u, err := w.base.Resolve(l.Ref)
	return u, err == nil && !l.NoFetch
}

// InSameSite reports whether one generator's project holds two files.
func (s *Sites) InSameSite(a, b string) bool { return s.generators.SiteOf(a) == s.generators.SiteOf(b) }

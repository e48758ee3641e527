package crawl

import (
	"strings"

	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// newRemap makes both sides folders if either is one.
func newRemap(from, to weburl.URL) Remap {
	path, err := to.FilePath()
	if err == nil && isFolder(path) || strings.HasSuffix(from.String(), "/") || strings.HasSuffix(to.String(), "/") {
		from, to = asFolder(from), asFolder(to)
	}
	return Remap{from, to}
}

func (r *rules) remap(u weburl.URL) (weburl.URL, bool) {
	for _, m := range r.remaps {
		if v, ok := replacePrefix(scheme.Normalize(u), m.From, m.To); ok {
			return v, true
		}
	}
	return u, false
}

// deployedAt returns the URL at which a local file is said to be served, or its own.
func (r *rules) deployedAt(u weburl.URL) weburl.URL {
	for _, m := range r.remaps {
		if v, ok := replacePrefix(u, m.To, m.From); ok && isLocal(u) && !isLocal(v) {
			return v
		}
	}
	return u
}

func replacePrefix(u, old, with weburl.URL) (weburl.URL, bool) {
	rest, ok := strings.CutPrefix(u.String(), old.String())
	if !ok && u.String() == strings.TrimSuffix(old.String(), "/") {
		rest, ok = "", true
	}
	if !ok {
		return u, false
	}
	v, err := weburl.Parse(with.String() + rest)
	return v, err == nil
}

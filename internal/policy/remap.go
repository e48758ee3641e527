package policy

import (
	"strings"

	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// A remap replaces the prefix from of a link with to.
type remap struct{ from, to weburl.URL }

// newRemap makes both sides folders if either is one.
func newRemap(from, to weburl.URL) remap {
	path, err := to.FilePath()
	if err == nil && folder.IsFolder(path) || strings.HasSuffix(from.String(), "/") || strings.HasSuffix(to.String(), "/") {
		from, to = folder.AsFolder(from), folder.AsFolder(to)
	}
	return remap{from, to}
}

// RemapTargets returns the URLs that links are remapped to.
func (r *Rules) RemapTargets() (targets []weburl.URL) {
	for _, m := range r.remaps {
		targets = append(targets, m.to)
	}
	return targets
}

// Remapped returns a link as the first remap that matches it rewrites it, and
// whether one did.
func (r *Rules) Remapped(u weburl.URL) (weburl.URL, bool) {
	for _, m := range r.remaps {
		if v, ok := replacePrefix(scheme.Normalize(u), m.from, m.to); ok {
			return v, true
		}
	}
	return u, false
}

// DeployedAt returns the URL at which a local file is said to be served, or its own.
func (r *Rules) DeployedAt(u weburl.URL) weburl.URL {
	for _, m := range r.remaps {
		if v, ok := replacePrefix(u, m.to, m.from); ok && graph.IsLocal(u) && !graph.IsLocal(v) {
			return v
		}
	}
	return u
}

// Unmapped returns the link that Remapped would rewrite as u, or u.
func (r *Rules) Unmapped(u weburl.URL) weburl.URL {
	for _, m := range r.remaps {
		if v, ok := replacePrefix(u, m.to, m.from); ok {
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

package folder

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/weburl"
)

// A Base resolves the references in one document. In a local document, "/"
// means the top of its site and not of the disk.
type Base struct {
	url  weburl.URL
	root weburl.URL // zero unless the document and its base are local
}

// Base returns the base for a document, whose own base URL is declared. Built
// says that the document is what a browser loads.
func (s *Sites) Base(document, declared weburl.URL, built bool) Base {
	b := Base{url: declared.WithoutFragment()}
	if !graph.IsLocal(b.url) || !graph.IsLocal(document) {
		return b
	}
	b.root = s.rootFor(document, built)
	// A base element's "/docs/" has been resolved against the disk's root.
	inside := strings.HasPrefix(b.url.String(), b.root.String())
	above := strings.HasPrefix(b.root.String(), b.url.String())
	if b.url != document && !inside && (!above || b.url.Path() == "/") {
		b.url, _ = b.root.Resolve("." + b.url.Path())
	}
	return b
}

// Resolve returns the URL that a reference leads to.
func (b *Base) Resolve(ref string) (weburl.URL, error) {
	if ref == "" && !b.url.IsZero() {
		return b.url, nil
	}
	if !b.root.IsZero() {
		switch trimmed := strings.ReplaceAll(strings.TrimSpace(ref), `\`, "/"); {
		case strings.HasPrefix(trimmed, "//"):
			return weburl.Parse("https:" + trimmed)
		case strings.HasPrefix(trimmed, "/"):
			// Resolving twice keeps ".." from climbing out of the root.
			top, err := weburl.Parse("http://root" + trimmed)
			if err != nil {
				return top, err
			}
			return b.root.Resolve("." + top.Path())
		}
	}
	return b.url.Resolve(ref)
}

// rootFor returns the folder that "/" means in a local document.
func (s *Sites) rootFor(document weburl.URL, built bool) weburl.URL {
	if !s.root.IsZero() {
		return s.root
	}
	path, _ := document.FilePath()
	dir := filepath.Dir(path)
	if f := s.Of(document); f != nil {
		return f.URL
	}
	// In Markdown, as code hosts show it, "/" is the top of the repository.
	for top := dir; !built && top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			return AsFolder(FileURL(top))
		}
	}
	return AsFolder(FileURL(dir))
}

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
	// depth is 1 at the top of a source document's repository, and more below. It
	// is 0 for any other document.
	depth int
}

// Base returns the base for a document, whose own base URL is declared. Built
// says that the document is what a browser loads.
func (s *Sites) Base(document, declared weburl.URL, built bool) Base {
	b := Base{url: declared.WithoutFragment()}
	if !graph.IsLocal(b.url) || !graph.IsLocal(document) {
		return b
	}
	b.root = s.rootFor(document, built)
	if !built {
		b.depth = s.depthInRepository(b.url)
	}
	// A base element's "/docs/" has been resolved against the disk's root.
	inside := strings.HasPrefix(b.url.String(), b.root.String())
	above := strings.HasPrefix(b.root.String(), b.url.String())
	if b.url != document && !inside && (!above || b.url.Path() == "/") && (built || b.url != s.Original(document)) {
		b.url, _ = b.root.Resolve("." + b.url.Path())
	}
	return b
}

// URLs returns what relative references are resolved against, and what "/" means in a
// local document. The root is zero in any other.
func (b *Base) URLs() (base, root weburl.URL) { return b.url, b.root }

// IsInRepository reports whether the document is a source in a git repository.
func (b *Base) IsInRepository() bool { return b.depth > 0 }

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
			return b.root.Resolve("." + strings.TrimPrefix(top.String(), "http://root"))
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
	if top := s.repositoryOf(dir); top != "" && !built {
		dir = top
	}
	return AsFolder(FileURL(dir))
}

// repositoryOf returns the top of the git repository that holds a folder, or "".
func (s *Sites) repositoryOf(dir string) string {
	if dir == filepath.Dir(dir) {
		return ""
	}
	return s.repositories.get(dir, func() string {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		return s.repositoryOf(filepath.Dir(dir))
	})
}

func (s *Sites) depthInRepository(document weburl.URL) int {
	path, _ := document.FilePath()
	top := s.repositoryOf(filepath.Dir(path))
	if top == "" {
		return 0
	}
	return strings.Count(path[len(top):], string(filepath.Separator))
}

// LeavesRepository reports whether a source document's reference climbs above the
// top of its repository, even to come back. It works only on its author's disk.
func (b *Base) LeavesRepository(ref string) bool { return b.depth > 0 && climbs(ref, b.depth) }

// climbs reports whether a relative reference goes up by some levels on its way.
func climbs(ref string, levels int) bool {
	path := ref[:strings.IndexAny(ref+"#", "?#")]
	if !strings.Contains(path, "..") || path[0] == '/' || strings.Contains(path, ":") {
		return false
	}
	for segment := range strings.SplitSeq(path, "/") {
		if segment == ".." {
			levels--
		} else if segment != "." {
			levels++
		}
		if levels == 0 {
			return true
		}
	}
	return false
}

package crawl

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/links"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

var (
	builtIndexes  = []string{"index.html", "index.htm"}
	sourceIndexes = []string{"README.md", "readme.md", "index.md", "index.gmi"}
)

// localSites makes folders behave as the sites that they hold. It is safe for
// concurrent use.
type localSites struct {
	folders  []folder
	root     weburl.URL // for "/" links, if the user named one
	skipFile func(path string, dir bool) bool

	fromBuilt, fromSource memo[weburl.URL] // by URL, the file that answers a link from such a page
	loops                 memo[string]     // by a folder's path, that path without loops
	ignored               memo[bool]       // by URL, whether skipFile leaves it out
}

// A memo remembers what the disk has said. Every link asks one, and a sync.Map
// would take a tenth of a folder's crawl.
type memo[V any] struct {
	mu      sync.RWMutex
	answers map[string]V
}

func (m *memo[V]) get(key string, find func() V) V {
	m.mu.RLock()
	answer, known := m.answers[key]
	m.mu.RUnlock()
	if known {
		return answer
	}
	answer = find()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.answers == nil {
		m.answers = map[string]V{}
	}
	m.answers[strings.Clone(key)] = answer // the key may be part of a whole document
	return answer
}

// A folder is a start that is a directory.
type folder struct {
	url   weburl.URL // ends in a slash
	path  string
	built bool // it has an index.html, so its text and tables are downloads and not documents
}

func newLocalSites(starts []weburl.URL, root string, skipFile func(string, bool) bool) *localSites {
	l := &localSites{skipFile: skipFile}
	if root != "" {
		l.root = asFolder(fileURL(root))
	}
	for _, u := range starts {
		if path, err := u.FilePath(); err == nil && strings.HasSuffix(u.Path(), "/") {
			l.folders = append(l.folders, folder{u, filepath.Clean(path), firstFile(path, builtIndexes) != ""})
		}
	}
	// Of nested folders, the innermost is a file's own.
	slices.SortFunc(l.folders, func(a, b folder) int { return len(b.path) - len(a.path) })
	return l
}

// localStart checks that a file or folder is there, and spells a folder with a slash.
func localStart(u weburl.URL) (weburl.URL, error) {
	path, err := u.FilePath()
	if err != nil {
		return u, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return u, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if u = fileURL(path); info.IsDir() {
		u = asFolder(u)
	}
	return u, nil
}

// fileURL returns the normal URL of an absolute path.
func fileURL(path string) weburl.URL {
	u, _ := weburl.FromFilePath(path) // fails only for a relative path
	return scheme.Normalize(u)
}

func asFolder(u weburl.URL) weburl.URL {
	if v, err := weburl.Parse(strings.TrimSuffix(u.String(), "/") + "/"); err == nil {
		return v
	}
	return u
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func firstFile(dir string, names []string) string {
	for _, name := range names {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}

func (l *localSites) folderOf(u weburl.URL) *folder {
	for i := range l.folders {
		if strings.HasPrefix(u.String(), l.folders[i].url.String()) {
			return &l.folders[i]
		}
	}
	return nil
}

// frontPage returns the page that stands for a start. A folder with no index
// stands for itself, and links to all its documents.
func (l *localSites) frontPage(start weburl.URL) weburl.URL {
	if f := l.folderOf(start); f != nil && f.url == start {
		if index := firstFile(f.path, slices.Concat(builtIndexes, sourceIndexes)); index != "" && !l.isIgnored(f, index, false) {
			return fileURL(index)
		}
	}
	return start
}

// contains reports whether a file belongs to a crawled folder.
func (l *localSites) contains(u weburl.URL) bool {
	f := l.folderOf(u)
	if f == nil || l.skipFile == nil {
		return f != nil
	}
	return !l.ignored.get(u.String(), func() bool {
		path, err := u.FilePath()
		return err == nil && l.isIgnored(f, filepath.Clean(path), false)
	})
}

func (l *localSites) isIgnored(f *folder, path string, dir bool) bool {
	if l.skipFile == nil || len(path) <= len(f.path) {
		return false
	}
	return l.isIgnored(f, filepath.Dir(path), true) || l.skipFile(path, dir)
}

// rootFor returns the folder that "/" means in a local document.
func (l *localSites) rootFor(document weburl.URL, built bool) weburl.URL {
	if !l.root.IsZero() {
		return l.root
	}
	path, _ := document.FilePath()
	dir := filepath.Dir(path)
	if f := l.folderOf(document); f != nil {
		return f.url
	}
	// In Markdown, as code hosts show it, "/" is the top of the repository.
	for top := dir; !built && top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			return asFolder(fileURL(top))
		}
	}
	return asFolder(fileURL(dir))
}

// file returns the file that answers a link, as a static host would choose it.
// From a built page a directory means its index.html, whether that exists or not.
func (l *localSites) file(u weburl.URL, built bool) weburl.URL {
	files := &l.fromSource
	if built {
		files = &l.fromBuilt
	}
	return files.get(u.String(), func() weburl.URL {
		if path, err := u.FilePath(); err == nil {
			return fileURL(l.choose(path, built))
		}
		return u
	})
}

func (l *localSites) choose(path string, built bool) string {
	dir, name := filepath.Split(path)
	path = filepath.Join(l.withoutLoops(filepath.Clean(dir)), name)
	info, err := os.Stat(path)
	isDir := err == nil && info.IsDir()
	if err == nil && !isDir && name != "" {
		return path
	}
	if isDir {
		path = l.withoutLoops(path)
		if index := firstFile(path, builtIndexes); index != "" {
			return index
		}
	}
	if page := firstFile(filepath.Dir(path), []string{name + ".html"}); page != "" && name != "" && (built || !isDir) {
		return page
	}
	switch {
	case isDir && built:
		return filepath.Join(path, builtIndexes[0])
	case isDir && firstFile(path, sourceIndexes) != "":
		return firstFile(path, sourceIndexes)
	case isDir || name == "":
		return strings.TrimSuffix(path, string(filepath.Separator)) + string(filepath.Separator)
	}
	return path
}

// withoutLoops replaces each symbolic link that leads back to a folder above it
// with that folder.
func (l *localSites) withoutLoops(dir string) string {
	if dir == filepath.Dir(dir) {
		return dir
	}
	return l.loops.get(dir, func() string {
		plain := filepath.Join(l.withoutLoops(filepath.Dir(dir)), filepath.Base(dir))
		here, err := os.Stat(plain)
		for above := plain; err == nil && above != filepath.Dir(above); {
			above = filepath.Dir(above)
			if there, err := os.Stat(above); err == nil && os.SameFile(here, there) {
				return above
			}
		}
		return plain
	})
}

// documents lists the files of a folder that can hold links, in name order.
// A subfolder that cannot be read is listed itself, so that it is reported.
func (l *localSites) documents(ctx context.Context, f *folder) ([]weburl.URL, error) {
	var found []weburl.URL
	var walk func(dir string)
	walk = func(dir string) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			found = append(found, asFolder(fileURL(dir)))
		}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			isDir := entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 && isFolder(path)
			switch {
			case ctx.Err() != nil, entry.Name() == ".git", l.skipFile != nil && l.skipFile(path, isDir):
			case isDir && (entry.IsDir() || l.isWayDown(path)):
				walk(path)
			case !isDir && isListed(links.Detect(path, nil), f.built):
				found = append(found, fileURL(path))
			}
		}
	}
	walk(f.path)
	return found, ctx.Err()
}

// isWayDown reports whether a symbolic link to a folder makes no loop.
func (l *localSites) isWayDown(link string) bool {
	return l.withoutLoops(link) == filepath.Join(l.withoutLoops(filepath.Dir(link)), filepath.Base(link))
}

// isListed reports whether files of a type are read even if nothing links to them.
func isListed(mediaType string, built bool) bool {
	return mediaType != "" && !format.Is(mediaType, format.Supporting) && (!built || !format.Is(mediaType, format.PlainData))
}

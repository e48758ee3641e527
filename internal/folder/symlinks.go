package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/weburl"
)

// A route is the path by which a directory is known.
type route struct {
	path   string
	linked bool // it passes through a symbolic link within a crawled folder
	loops  bool // the path that was asked about ends in a link to a folder above it
}

// routeTo shortens a directory's path, so that symbolic links cannot multiply the
// paths to a file. One that leads back to a folder above it becomes that folder,
// and a second one on the way becomes its target, or if that is not crawled, the
// first such path to it.
func (s *Sites) routeTo(dir string) route {
	if dir == filepath.Dir(dir) {
		return route{path: dir}
	}
	return s.routes.get(dir, func() route {
		parent := s.routeTo(filepath.Dir(dir))
		plain := filepath.Join(parent.path, filepath.Base(dir))
		here, err := os.Stat(plain)
		for above := plain; err == nil && above != filepath.Dir(above); {
			above = filepath.Dir(above)
			if there, err := os.Stat(above); err == nil && os.SameFile(here, there) {
				return route{above, s.routeTo(above).linked, true}
			}
		}
		f := s.Of(FileURL(plain))
		if err != nil || f == nil || !isSymlink(plain) {
			return route{path: plain, linked: parent.linked}
		}
		if target, inside := f.target(plain); inside && parent.linked {
			return route{path: target}
		} else if parent.linked {
			return route{path: s.firstRoutes.get(target, func() string { return plain }), linked: true}
		}
		return route{path: plain, linked: true}
	})
}

func isSymlink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// target returns where a symbolic link leads, spelled as a path of the folder if
// it is inside that.
func (f *Folder) target(link string) (path string, inside bool) {
	path = realPath(link)
	if name, err := filepath.Rel(realPath(f.Path), path); err == nil && filepath.IsLocal(name) {
		return filepath.Join(f.Path, name), true
	}
	return path, false
}

// Original returns the file in which a source document was written. A code host
// shows a symbolic link as a pointer, and its links belong to the real file's folder.
func (s *Sites) Original(u weburl.URL) weburl.URL {
	link, err := u.FilePath()
	if err != nil || !isSymlink(link) {
		return u
	}
	path := realPath(link)
	if f := s.Of(u); f != nil {
		path, _ = f.target(link)
	}
	// A tool such as git-annex keeps only the content elsewhere.
	if format.ByName(path) != format.ByName(link) || slices.Contains(strings.Split(filepath.ToSlash(path), "/"), ".git") {
		return u
	}
	return FileURL(path)
}

// isAlias reports whether a symbolic link leads to a source document that is read anyway.
func (s *Sites) isAlias(link string) bool {
	u := FileURL(link)
	original := s.Original(u)
	return original != u && s.Contains(original) && !format.Is(format.ByName(link), format.Built)
}

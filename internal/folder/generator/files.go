package generator

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wend/wend/internal/text/textenc"
)

// maxSource is the most that is read of a file for its settings.
const maxSource = 8 << 20

// A Dir is a folder, and what is in it.
type Dir struct {
	Path    string
	Entries []fs.DirEntry // by name
}

// readDir takes a folder that cannot be read for an empty one. The crawl reports it.
func readDir(path string) Dir {
	entries, _ := os.ReadDir(path)
	return Dir{path, entries}
}

// Has reports whether the folder has an entry of exactly that name.
func (d Dir) Has(name string) bool {
	_, found := slices.BinarySearchFunc(d.Entries, name, func(e fs.DirEntry, name string) int { return cmp.Compare(e.Name(), name) })
	return found
}

// First returns the path of the first of the names that the folder has, or "".
func (d Dir) First(names ...string) string {
	if i := slices.IndexFunc(names, d.Has); i >= 0 {
		return d.Join(names[i])
	}
	return ""
}

// Join returns the path of a name with slashes, from the folder.
func (d Dir) Join(name string) string { return join(d.Path, name) }

func join(dir, name string) string { return filepath.Join(dir, filepath.FromSlash(name)) }

// under is like join, but ".." does not climb out of dir, as in a URL's path.
func under(dir, name string) string { return join(dir, path.Clean("/"+name)) }

// within reports whether a path is dir or lies in it.
func within(dir, path string) bool {
	rest, found := strings.CutPrefix(path, dir)
	return found && (rest == "" || os.IsPathSeparator(rest[0]) || dir != "" && os.IsPathSeparator(dir[len(dir)-1]))
}

// relative returns a path within dir as it is from there, with slashes.
func relative(dir, path string) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, dir)), "/")
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// firstFile returns the first of the paths that is a file, or "".
func firstFile(paths ...string) string {
	if i := slices.IndexFunc(paths, isFile); i >= 0 {
		return paths[i]
	}
	return ""
}

// filesIn returns the files in a folder and below it, but for those of git and npm.
func filesIn(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // the crawl reports what cannot be read
		switch {
		case err != nil:
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return filepath.SkipDir
		case !entry.IsDir():
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// globIn returns the paths in a folder that match a pattern with slashes. The
// folder's own name is no part of the pattern, whatever characters it has.
func globIn(dir, pattern string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // a bad pattern matches nothing
	for _, name := range names {
		paths = append(paths, join(dir, name))
	}
	return paths
}

// ReadText returns a file's text, or nil if it is no regular file or cannot be read.
func ReadText(path string) []byte {
	if !isFile(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxSource))
	return textenc.Decode(content)
}

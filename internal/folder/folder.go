// Package folder makes local folders behave as the sites that they hold.
package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/internal/folder/generator"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/links"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

var (
	builtIndexes  = []string{"index.html", "index.htm"}
	sourceIndexes = []string{"README.md", "readme.md", "index.md", "index.gmi"}
	// hostIndexes are what some hosts answer a folder with that has none of builtIndexes.
	hostIndexes = []string{
		"index.xhtml", "index.shtml", "index.php", "index.xml", "index.json", "index.md", "index.cgi", "index.jsp",
		"default.html", "default.htm", "Default.htm", "default.aspx", "Default.aspx",
	}
)

// Sites are the folders of one crawl. They are safe for concurrent use.
type Sites struct {
	Folders    []Folder   // the innermost first
	root       weburl.URL // for "/" links, if the user named one
	skipFile   func(path string, dir bool) bool
	generators *generator.Finder
	hosted     []hostedSite // the innermost first

	fromBuilt, fromSource memo[weburl.URL] // by URL, the file that answers a link from such a page
	routes                memo[route]      // by a folder's path
	rewrites              memo[weburl.URL] // by URL
	firstRoutes           memo[string]     // by the real path of a folder outside those crawled
	repositories          memo[string]     // by a folder's path, the top of its repository or ""
	ignored               memo[bool]       // by URL, whether skipFile leaves it out
	shells                memo[bool]       // by URL, whether a page is an empty shell for JavaScript
	navigation            sync.Map         // the URLs of the navigation files that have been listed
}

// A Folder is a start that is a directory.
type Folder struct {
	URL   weburl.URL // ends in a slash
	Path  string
	Built bool // it has an index.html, so its text and tables are downloads and not documents
}

// New returns the sites of those starts that are folders. Root is the path that
// "/" means, or "", and the others are as in crawl.Config.
func New(starts []weburl.URL, root, generatorName string, skipFile func(string, bool) bool) *Sites {
	s := &Sites{skipFile: skipFile}
	if root != "" {
		s.root = AsFolder(FileURL(root))
	}
	for _, u := range starts {
		if path, err := u.FilePath(); err == nil && strings.HasSuffix(u.Path(), "/") {
			s.Folders = append(s.Folders, Folder{u, filepath.Clean(path), firstFile(path, builtIndexes) != ""})
		}
	}
	// Of nested folders, the innermost is a file's own.
	slices.SortFunc(s.Folders, func(a, b Folder) int { return len(b.Path) - len(a.Path) })
	var tops []string
	for _, f := range s.Folders {
		tops = append(tops, f.Path)
	}
	s.generators = generator.NewFinder(generatorName, tops)
	s.findHosted()
	return s
}

// Start checks that a file or folder is there, and spells a folder with a slash.
func Start(u weburl.URL) (weburl.URL, error) {
	path, err := u.FilePath()
	if err != nil {
		return u, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return u, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	u = FileURL(path)
	if info.IsDir() {
		u = AsFolder(u)
	}
	return u, nil
}

// FileURL returns the normal URL of an absolute path.
func FileURL(path string) weburl.URL {
	u, _ := weburl.FromFilePath(path) // fails only for a relative path
	return scheme.Normalize(u)
}

// AsFolder returns a URL with a slash at its end.
func AsFolder(u weburl.URL) weburl.URL {
	if v, err := weburl.Parse(strings.TrimSuffix(u.String(), "/") + "/"); err == nil {
		return v
	}
	return u
}

// IsFolder reports whether a path leads to a directory.
func IsFolder(path string) bool {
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

// Of returns the innermost crawled folder that holds a URL, or nil.
func (s *Sites) Of(u weburl.URL) *Folder {
	for i := range s.Folders {
		if strings.HasPrefix(u.String(), s.Folders[i].URL.String()) {
			return &s.Folders[i]
		}
	}
	return nil
}

// Sitemap returns the URL of the folder's sitemap.xml, if it has one.
func (f *Folder) Sitemap() (weburl.URL, bool) {
	path := firstFile(f.Path, []string{"sitemap.xml"})
	if path == "" {
		return weburl.URL{}, false
	}
	return FileURL(path), true
}

// FrontPage returns the page that stands for a start. A folder with no index
// stands for itself, and links to all its documents.
func (s *Sites) FrontPage(start weburl.URL) weburl.URL {
	if f := s.Of(start); f != nil && f.URL == start {
		if index := firstFile(f.Path, slices.Concat(builtIndexes, sourceIndexes)); index != "" && !s.isIgnored(f, index, false) {
			return FileURL(index)
		}
	}
	return start
}

// Contains reports whether a file belongs to a crawled folder, or is the navigation of one.
func (s *Sites) Contains(u weburl.URL) bool {
	f := s.Of(u)
	if f == nil {
		_, listed := s.navigation.Load(u)
		return listed
	}
	if s.skipFile == nil {
		return true
	}
	return !s.ignored.get(u.String(), func() bool {
		path, err := u.FilePath()
		return err == nil && s.isIgnored(f, filepath.Clean(path), false)
	})
}

func (s *Sites) isIgnored(f *Folder, path string, dir bool) bool {
	if s.skipFile == nil || len(path) <= len(f.Path) {
		return false
	}
	return s.isIgnored(f, filepath.Dir(path), true) || s.skipFile(path, dir)
}

// File returns the file that answers a link, as a static host would choose it.
// From a built page a directory means its index.html, whether that exists or not.
// A link that the host's rules answer is left as it is, for [Sites.Answer].
func (s *Sites) File(u weburl.URL, built bool) weburl.URL {
	files := &s.fromSource
	if built {
		files = &s.fromBuilt
	}
	return files.get(u.String(), func() weburl.URL {
		bare := u.WithoutQuery()
		if action := s.actionFor(u); action.Answers() && action.ByQuery {
			return u
		} else if action.Answers() {
			return bare
		}
		if path, err := bare.FilePath(); err == nil {
			return FileURL(s.choose(path, built))
		}
		return bare
	})
}

func (s *Sites) choose(path string, built bool) string {
	dir, name := filepath.Split(path)
	path = filepath.Join(s.routeTo(filepath.Clean(dir)).path, name)
	info, err := os.Stat(path)
	isDir := err == nil && info.IsDir()
	if err == nil && !isDir && name != "" {
		return path
	}
	if isDir {
		path = s.routeTo(path).path
		if index := firstFile(path, builtIndexes); index != "" {
			return index
		}
	}
	if page := firstFile(filepath.Dir(path), []string{name + ".html"}); page != "" && name != "" && (built || !isDir) {
		return page
	}
	switch {
	case isDir && built:
		return cmp.Or(firstFile(path, hostIndexes), filepath.Join(path, builtIndexes[0]))
	case isDir && firstFile(path, sourceIndexes) != "":
		return firstFile(path, sourceIndexes)
	case isDir || name == "":
		return strings.TrimSuffix(path, string(filepath.Separator)) + string(filepath.Separator)
	}
	return path
}

// Documents lists the files of a folder that can hold links, in name order. Each
// directory is listed once, under a symbolic link only if it has no other way in.
// A subfolder that cannot be read is listed itself, so that it is reported.
func (s *Sites) Documents(ctx context.Context, f *Folder) ([]weburl.URL, error) {
	var found []weburl.URL
	var linked []string
	walked := map[string]bool{} // by real path
	var walk func(dir, realDir string)
	walk = func(dir, realDir string) {
		if walked[realDir] {
			return
		}
		walked[realDir] = true
		entries, err := os.ReadDir(dir)
		if err != nil {
			found = append(found, AsFolder(FileURL(dir)))
		}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			isLink := entry.Type()&fs.ModeSymlink != 0
			isDir := entry.IsDir() || isLink && IsFolder(path)
			switch {
			case ctx.Err() != nil, entry.Name() == ".git", s.skipFile != nil && s.skipFile(path, isDir):
			case isDir && isLink:
				linked = append(linked, path)
			case isDir:
				walk(path, filepath.Join(realDir, entry.Name()))
			case isListed(links.Detect(path, nil), f.Built) && (!isLink || !s.isAlias(path)):
				found = append(found, FileURL(path))
			}
		}
	}
	walk(f.Path, realPath(f.Path))
	for i := 0; i < len(linked); i++ {
		if to := s.routeTo(linked[i]); !to.loops {
			walk(to.path, realPath(to.path))
		}
	}
	return append(found, s.navigationOf(found)...), ctx.Err()
}

// isListed reports whether files of a type are read even if nothing links to them.
func isListed(mediaType string, built bool) bool {
	return mediaType != "" && !format.Is(mediaType, format.Supporting) && (!built || !format.Is(mediaType, format.PlainData))
}

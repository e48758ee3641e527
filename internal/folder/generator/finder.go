package generator

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/links"
)

// nearbyDepth is how far below a repository's top other sites' settings are looked for.
const nearbyDepth = 2

// A Finder finds the site that a file belongs to. It is safe for concurrent use.
type Finder struct {
	choice string
	tops   []string // the folders that are checked

	mu     sync.Mutex
	in     map[string][]Site // by folder, those whose settings are there
	above  map[string][]Site // by folder, all that may hold its files, the nearest first
	forced map[string]Site   // by top
}

// NewFinder returns a finder for one of the [Choices]. Where a
// generator is chosen and its settings are not found, its site is the top that holds the file.
func NewFinder(choice string, tops []string) *Finder {
	if choice == Auto {
		choice = ""
	}
	return &Finder{choice: choice, tops: tops, in: map[string][]Site{}, above: map[string][]Site{}, forced: map[string]Site{}}
}

// SiteOf returns the site that holds a file, or nil.
func (f *Finder) SiteOf(path string) Site {
	for _, site := range f.SitesAround(filepath.Dir(path)) {
		if site.Holds(path) {
			return site
		}
	}
	return nil
}

// SitesAround returns the sites that may hold a folder's files: those with their
// settings in it or above it, and then those elsewhere in its repository.
func (f *Finder) SitesAround(dir string) []Site {
	if f.choice == None {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	sites := f.around(dir)
	if f.choice == "" {
		return sites
	}
	top := dir
	if i := slices.IndexFunc(f.tops, func(top string) bool { return within(top, dir) }); i >= 0 {
		top = f.tops[i]
	}
	if len(sites) == 0 && f.forced[top] == nil {
		i := slices.IndexFunc(kinds(), func(k kind) bool { return string(k.dialect) == f.choice })
		f.forced[top] = kinds()[i].find(readDir(top), true)
	}
	if len(sites) == 0 {
		return []Site{f.forced[top]}
	}
	return sites
}

func (f *Finder) around(dir string) []Site {
	if sites, known := f.above[dir]; known {
		return sites
	}
	here := readDir(dir)
	sites := f.sitesIn(here)
	switch parent := filepath.Dir(dir); {
	case here.Has(".git"):
		// The repository's own rules are the last resort.
		own := slices.IndexFunc(sites, func(s Site) bool { return s.Dialect() == links.GitHub })
		if own < 0 {
			own = len(sites)
		}
		sites = slices.Concat(sites[:own], f.below(here, nearbyDepth), sites[own:])
	case parent != dir:
		sites = slices.Concat(sites, f.around(parent))
	}
	f.above[dir] = sites
	return sites
}

func (f *Finder) sitesIn(dir Dir) []Site {
	sites, known := f.in[dir.Path]
	if known {
		return sites
	}
	for _, k := range kinds() {
		if f.choice != "" && f.choice != string(k.dialect) {
			continue
		}
		if site := k.find(dir, false); site != nil {
			sites = append(sites, site)
		}
	}
	f.in[dir.Path] = sites
	return sites
}

// below returns the sites in a folder's subfolders, which may name files outside them.
func (f *Finder) below(dir Dir, depth int) (sites []Site) {
	for _, entry := range dir.Entries {
		if !entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" {
			continue
		}
		sub := readDir(dir.Join(entry.Name()))
		if sub.Has(".git") {
			continue
		}
		sites = append(sites, f.sitesIn(sub)...)
		if depth > 1 {
			sites = append(sites, f.below(sub, depth-1)...)
		}
	}
	return sites
}

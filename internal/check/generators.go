package check

import (
	"path/filepath"
	"slices"

	"github.com/wend/wend/internal/folder/generator"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
)

func newFinder(o Options) *generator.Finder {
	var tops []string
	for _, input := range o.Inputs {
		if path, ok := LocalPath(input.String()); ok && isLocalFolder(input.String()) {
			tops = append(tops, filepath.Clean(path))
		}
	}
	return generator.NewFinder(o.Generator, tops)
}

// isOnCodeHost reports whether a page is a local source that no site generator builds.
func (j *judge) isOnCodeHost(p *page) bool {
	path, isFile := LocalPath(p.url)
	if !isFile || !p.markdown {
		return false
	}
	site := j.finder.SiteOf(path)
	return site == nil || site.Dialect() == links.GitHub || site.Dialect() == links.GitHubWiki
}

// generators returns the names of those that hold the local documents, sorted.
func (j *judge) generators() (names []string) {
	for _, p := range j.pages {
		path, isFile := LocalPath(p.url)
		if !isFile || !p.markdown || p.traits&store.Followed == 0 {
			continue
		}
		if site := j.finder.SiteOf(path); site != nil && !slices.Contains(names, string(site.Dialect())) {
			names = append(names, string(site.Dialect()))
		}
	}
	slices.Sort(names)
	return names
}

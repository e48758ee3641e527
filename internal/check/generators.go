package check

import (
	"path/filepath"
	"slices"

	"github.com/wend/wend/internal/folder/generator"
	"github.com/wend/wend/internal/store"
)

// generators returns the names of those that hold the local documents, sorted.
func (j *judge) generators() (names []string) {
	var tops []string
	for _, input := range j.Inputs {
		if path, ok := LocalPath(input.String()); ok && isLocalFolder(input.String()) {
			tops = append(tops, filepath.Clean(path))
		}
	}
	finder := generator.NewFinder(j.Generator, tops)
	for _, p := range j.pages {
		path, isFile := LocalPath(p.url)
		if !isFile || !p.markdown || p.traits&store.Followed == 0 {
			continue
		}
		if site := finder.SiteOf(path); site != nil && !slices.Contains(names, string(site.Dialect())) {
			names = append(names, string(site.Dialect()))
		}
	}
	slices.Sort(names)
	return names
}

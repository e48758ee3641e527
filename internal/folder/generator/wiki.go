package generator

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/links"
)

// wikiExtensions are those of the markups that a wiki renders.
var wikiExtensions = strings.Fields(".md .markdown .mediawiki .wiki .textile .rdoc .org .creole .pod .rst .rest .asciidoc .adoc")

// A gitHubWiki serves each page at /OWNER/REPO/wiki/NAME, whatever folder it is in.
type gitHubWiki struct {
	top   string
	pages func() map[string]string // by wikiKey
}

func findGitHubWiki(in Dir, forced bool) Site {
	isClone := in.Has(".git") && strings.HasSuffix(gitHubName(in), ".wiki")
	hasFrame := in.Has("_Sidebar.md") || in.Has("_Footer.md") || strings.HasSuffix(in.Path, ".wiki")
	if !forced && !isClone && (!in.Has("Home.md") || !hasFrame) {
		return nil
	}
	return &gitHubWiki{in.Path, sync.OnceValue(func() map[string]string {
		pages := map[string]string{}
		for _, file := range filesIn(in.Path) {
			if ext := filepath.Ext(file); slices.Contains(wikiExtensions, ext) {
				key := wikiKey(strings.TrimSuffix(filepath.Base(file), ext))
				pages[key] = cmp.Or(pages[key], file)
			}
		}
		return pages
	})}
}

func wikiKey(name string) string {
	return strings.ToLower(strings.NewReplacer(" ", "-", "/", "-").Replace(strings.TrimSpace(name)))
}

func (*gitHubWiki) Dialect() links.Dialect { return links.GitHubWiki }

func (w *gitHubWiki) Holds(file string) bool { return within(w.top, file) && !isBuiltFile(file) }

func (w *gitHubWiki) Resolve(from string, l Link) Target {
	if l.Rel == links.RelWiki {
		l.Fragment = strings.ToLower(strings.ReplaceAll(l.Fragment, " ", "-"))
	}
	if l.Path == "" {
		return fileTarget(from, l)
	}
	name := path.Clean(l.Path)
	for _, wiki := range []string{"../wiki/", "wiki/"} { // the front page is also served without a slash
		name = strings.TrimPrefix(name, wiki)
	}
	if page := w.pages()[wikiKey(name)]; page != "" {
		return fileTarget(page, l)
	}
	if file := firstFile(under(w.top, name), besideFile(from, l.Path)); file != "" {
		return fileTarget(file, l)
	}
	switch {
	case strings.HasPrefix(name, "..") || name[0] == '/' || name[0] == '_' || name == ".":
		return computed // another of GitHub's pages
	case path.Ext(name) == "":
		name = strings.ReplaceAll(name, " ", "-") + ".md"
	}
	return fileTarget(under(w.top, name), l)
}

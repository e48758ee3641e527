// Package generator knows how site generators turn source files into addresses.
// Each has a file here. They read a project's settings as data, and never run them.
package generator

import (
	"slices"

	"github.com/wend/wend/links"
)

// A Site is a project that one generator builds. It is safe for concurrent use.
// All paths are absolute and clean.
type Site interface {
	Dialect() links.Dialect
	// Holds reports whether the generator reads a file: a page, a part of one, a
	// template, or one of the Navigation files.
	Holds(path string) bool
	// Resolve says where a link in a file that it holds leads.
	Resolve(from string, l Link) Target
}

// A Navigator is a Site whose settings name pages.
type Navigator interface {
	// Navigation returns the files that do.
	Navigation() []string
	// ReadNavigation returns the links in one of them, with their lines and
	// columns. They are resolved like any others.
	ReadNavigation(path string, content []byte) ([]links.Link, error)
}

// An Anchorer is a Site whose pages may have anchors that their sources do not show.
type Anchorer interface {
	// Anchors returns more of a page's anchors, and whether it then has no others.
	Anchors(path string, content []byte) (more []string, complete bool)
}

// A Composer is a Site in which a file may be a part of pages. The links in a part
// may be relative to any of those, and may lead to their anchors.
type Composer interface {
	// Includers returns the pages that include a file.
	Includers(path string) []string
}

// A Linker is a Site whose pages have links outside their text, as in front matter.
type Linker interface {
	// MoreLinks returns those of a page, with their lines and columns.
	MoreLinks(path string, content []byte) []links.Link
}

// A Link is a reference that is no absolute URL, or that has one of the Rels of sources.
type Link struct {
	Ref      string // as it is written
	Path     string // Ref without its query and fragment, unescaped if it is a URL
	Fragment string // as it is written, without the "#"
	Rel      string
	Kind     links.Kind
	InHTML   bool // it is an attribute of raw HTML in Markdown
}

// A Target is where a link leads. The zero value leaves it to the rules of a plain folder.
type Target struct {
	// Path is the file that answers. For a broken link it is the likeliest one, and missing.
	Path     string
	Fragment string // to look for there
	// URL is set in the place of Path for a link that leaves the project.
	URL string
	// Computed means that only a build can tell.
	Computed bool
}

// computed is the target of a link that only a build can check.
var computed = Target{Computed: true}

// A kind is one generator.
type kind struct {
	dialect links.Dialect
	// find returns the site whose settings are in a folder, or nil. If forced, it
	// returns a site in any case, with the generator's defaults for what is missing.
	find func(in Dir, forced bool) Site
}

// kinds are in the order in which they are asked. Each file of this package gives one.
func kinds() []kind {
	return []kind{
		{links.Antora, findAntora},
		{links.Sphinx, findSphinx},
		{links.MkDocs, findMkDocs},
		{links.VitePress, findVitePress},
		{links.Docusaurus, findDocusaurus},
		{links.MDBook, findMDBook},
		{links.Hugo, findHugo},
		{links.Docsify, findDocsify},
		{links.Jekyll, findJekyll},
		{links.Obsidian, findObsidian},
		{links.GitHubWiki, findGitHubWiki},
		{links.GitHub, findGitHub},
	}
}

// The choices besides a generator's name.
const (
	Auto = "auto"
	None = "none"
)

// Choices returns what a user may choose.
func Choices() []string {
	var names []string
	for _, k := range kinds() {
		names = append(names, string(k.dialect))
	}
	slices.Sort(names)
	return append([]string{Auto, None}, names...)
}

package folder

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/wend/wend/internal/folder/generator"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// maxIncluded bounds the files that one page takes anchors from.
const maxIncluded = 200

// Read parses a local document as the generator that holds it would. Links that
// follow the generator's rules are given the URLs of the files that answer them,
// and the page is given the anchors of what it includes.
func (s *Sites) Read(doc *links.Document, content []byte, u, base weburl.URL, contentType string) error {
	path, err := u.FilePath()
	if err != nil {
		return doc.Parse(content, base, contentType)
	}
	site := s.generators.SiteOf(path)
	if s.isNavigation(site, path) {
		*doc = links.Document{Base: base}
		doc.Links, err = site.(generator.Navigator).ReadNavigation(path, content)
	} else {
		err = parseAs(site, doc, content, base, contentType)
	}
	var included []string
	for i := range doc.Links {
		if target := resolve(site, path, &doc.Links[i]); target != "" && doc.Links[i].Rel == links.RelInclude {
			included = append(included, target)
		}
	}
	addAnchors(site, doc, path, content)
	includeAnchors(site, doc, included)
	return err
}

func (s *Sites) isNavigation(site generator.Site, path string) bool {
	navigator, ok := site.(generator.Navigator)
	return ok && slices.Contains(navigator.Navigation(), path)
}

// IsNavigation reports whether a file names a generator's pages, and so is a document whatever its format.
func (s *Sites) IsNavigation(u weburl.URL) bool {
	path, err := u.FilePath()
	return err == nil && s.isNavigation(s.generators.SiteOf(path), path)
}

// navigationOf returns the navigation files of the sites that hold a folder's
// documents. They may lie outside it.
func (s *Sites) navigationOf(documents []weburl.URL) (files []weburl.URL) {
	var sites []generator.Site
	for _, u := range documents {
		path, _ := u.FilePath()
		site := s.generators.SiteOf(path)
		if navigator, ok := site.(generator.Navigator); ok && !slices.Contains(sites, site) {
			sites = append(sites, site)
			for _, file := range navigator.Navigation() {
				files = append(files, FileURL(file))
			}
		}
	}
	return slices.DeleteFunc(files, func(u weburl.URL) bool { return slices.Contains(documents, u) })
}

func parseAs(site generator.Site, doc *links.Document, content []byte, base weburl.URL, contentType string) error {
	if site != nil {
		doc.Dialect = site.Dialect()
		defer func() { doc.Dialect = "" }()
	}
	return doc.Parse(content, base, contentType)
}

// resolve rewrites a link by its site's rules. It returns the file that a link
// with one of the Rels of sources names, if that is known.
func resolve(site generator.Site, from string, l *links.Link) (file string) {
	special := strings.HasPrefix(l.Rel, "wend:")
	if site == nil && !special || l.NoFetch || strings.HasPrefix(l.Ref, "//") || hasScheme(l.Ref) && (!special || strings.Contains(l.Ref, "://")) {
		return ""
	}
	link := generator.Link{Ref: l.Ref, Rel: l.Rel, Kind: l.Kind}
	link.Path, link.Fragment, _ = strings.Cut(strings.TrimSpace(l.Ref), "#")
	if !special || l.Rel == links.RelAddress {
		link.Path, _, _ = strings.Cut(link.Path, "?")
		link.Path = weburl.Unescape(link.Path)
	}
	var to generator.Target
	if site != nil {
		to = site.Resolve(from, link)
	}
	beside := filepath.Join(filepath.Dir(from), filepath.FromSlash(link.Path))
	switch {
	case to.Computed, to == generator.Target{} && needsGenerator(l.Rel):
		l.Rel, l.NoFetch = links.RelComputed, true
	case to.URL != "":
		l.Ref = to.URL
	case to.Path == "":
		return beside
	case special || strings.HasPrefix(link.Path, "/") || to.Path != beside || to.Fragment != link.Fragment: // or else it stays as it is written, for the messages
		l.Ref = FileURL(to.Path).String()
		if to.Fragment != "" {
			l.Ref += "#" + to.Fragment
		}
	}
	return to.Path
}

// needsGenerator reports whether a kind of link means nothing in a plain folder.
func needsGenerator(rel string) bool {
	return rel == links.RelLabel || rel == links.RelPost || rel == links.RelAddress || rel == links.RelWiki
}

func hasScheme(ref string) bool {
	end := strings.IndexAny(ref, ":/?#")
	return end > 0 && ref[end] == ':'
}

func addAnchors(site generator.Site, doc *links.Document, path string, content []byte) {
	if anchorer, ok := site.(generator.Anchorer); ok && doc.HasAnchors {
		more, complete := anchorer.Anchors(path, content)
		doc.Anchors, doc.HasAnchors = append(doc.Anchors, more...), complete
	}
}

// includeAnchors adds the anchors of included files, and of those that they include.
func includeAnchors(site generator.Site, doc *links.Document, files []string) {
	var part links.Document
	for i := 0; i < len(files) && doc.HasAnchors; i++ {
		mediaType := links.Detect(files[i], nil)
		content := generator.ReadText(files[i])
		if content == nil || !format.Is(mediaType, format.Anchored) || slices.Contains(files[:i], files[i]) {
			continue
		}
		err := parseAs(site, &part, content, FileURL(files[i]), mediaType)
		addAnchors(site, &part, files[i], content)
		doc.Anchors = append(doc.Anchors, part.Anchors...)
		doc.HasAnchors = err == nil && part.HasAnchors && i < maxIncluded
		for _, l := range part.Links {
			if l.Rel != links.RelInclude {
				continue
			}
			if file := resolve(site, files[i], &l); file != "" {
				files = append(files, file)
			}
		}
	}
}

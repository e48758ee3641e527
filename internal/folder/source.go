package folder

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wend/wend/internal/folder/generator"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// maxIncluded bounds the files that one page takes anchors from.
const maxIncluded = 200

// Read parses a local document as the generator that holds it would. Links that
// follow the generator's rules are given the URLs of the files that answer them,
// and the page is given the anchors of what it includes.
func (s *Sites) Read(doc *links.Document, content []byte, u, base weburl.URL, contentType string) error {
	page, err := s.parse(doc, content, u, base, contentType)
	if page == nil {
		if mediaType, _, _ := strings.Cut(contentType, ";"); graph.IsLocal(u) {
			s.readUnbuilt(doc, content, u, mediaType)
		}
		return err
	}
	included := slices.Clone(page.includers)
	for i := range doc.Links {
		if target := page.resolve(&doc.Links[i]); target != "" && doc.Links[i].Rel == links.RelInclude {
			included = append(included, target)
		}
	}
	site := s.generators.SiteOf(page.path)
	addAnchors(site, doc, page.path, content)
	s.includeAnchors(site, doc, included)
	return err
}

// parse reads a document's links as they are written. The source is nil unless it is a site's source.
func (s *Sites) parse(doc *links.Document, content []byte, u, base weburl.URL, contentType string) (*source, error) {
	path, err := u.FilePath()
	if err != nil {
		return nil, doc.Parse(content, base, contentType)
	}
	site := s.generators.SiteOf(path)
	if s.isNavigation(site, path) {
		*doc = links.Document{Base: base}
		doc.Links, err = site.(generator.Navigator).ReadNavigation(path, textenc.Decode(content))
	} else {
		err = parseAs(site, doc, content, base, contentType)
	}
	mediaType, _, _ := strings.Cut(contentType, ";")
	isSource := format.Is(mediaType, format.Anchored) && !format.Is(mediaType, format.Built)
	if site == nil && !isSource {
		return nil, err
	}
	if linker, ok := site.(generator.Linker); ok && isSource {
		doc.Links = append(linker.MoreLinks(path, content), doc.Links...)
	}
	page := &source{sites: s, site: site, path: path, url: u}
	if site != nil && site.Dialect() == links.GitHub && base != u {
		// It is a symbolic link, or is published somewhere else.
		page.site = nil
	}
	if format.Canonical(mediaType) == format.Markdown {
		page.markdown = textenc.Decode(content)
	}
	if composer, ok := site.(generator.Composer); ok {
		page.includers = composer.Includers(path)
	}
	return page, err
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
				if s.skipFile == nil || !s.skipFile(file, false) {
					files = append(files, FileURL(file))
					s.navigation.Store(FileURL(file), true)
				}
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

// A source is a document whose links are being resolved.
type source struct {
	sites     *Sites
	site      generator.Site // or nil
	path      string
	url       weburl.URL
	includers []string
	markdown  []byte   // its text, if it is Markdown
	lines     [][]rune // of that, once they are needed
}

// resolve rewrites a link by its site's rules. It returns the file that a link
// with one of the Rels of sources names, if that is known.
func (s *source) resolve(l *links.Link) (file string) {
	special := strings.HasPrefix(l.Rel, "wend:")
	if !l.NoFetch && hasPlaceholder(l.Ref) {
		exempt(l)
	}
	if l.NoFetch || strings.HasPrefix(l.Ref, "//") || hasScheme(l.Ref) && (!special || strings.Contains(l.Ref, "://")) {
		return ""
	}
	link := generator.Link{Ref: l.Ref, Rel: l.Rel, Kind: l.Kind, InHTML: !special && s.isAttribute(l)}
	if s.markdown != nil && !special && !link.InHTML {
		l.Ref = strings.ReplaceAll(l.Ref, `\`, "%5C") // as CommonMark renders it
	}
	if s.site == nil && !special {
		return ""
	}
	link.Path, link.Fragment, _ = strings.Cut(strings.TrimSpace(l.Ref), "#")
	if !special || l.Rel == links.RelAddress {
		link.Path, _, _ = strings.Cut(link.Path, "?")
		link.Path = weburl.Unescape(link.Path)
	}
	to := s.target(link)
	beside := filepath.Join(filepath.Dir(s.path), filepath.FromSlash(link.Path))
	if link.Path == "" {
		beside = s.path
	}
	switch {
	case to.Computed, to == generator.Target{} && needsGenerator(l.Rel):
		exempt(l)
	case to.URL != "":
		l.Ref = to.URL
	case to.Path == "":
		return beside
	case special || to.Path != beside || to.Fragment != link.Fragment || strings.HasPrefix(link.Path, "/") || strings.HasSuffix(link.Path, "/"):
		// Any other stays as it is written, for the messages.
		l.Ref = FileURL(to.Path).String()
		if to.Fragment != "" {
			l.Ref += "#" + to.Fragment
		}
	}
	return to.Path
}

func (s *source) target(l generator.Link) generator.Target {
	if s.site == nil {
		return generator.Target{}
	}
	if s.site.Dialect() == links.GitHub && strings.HasPrefix(l.Path, "/") {
		// The root that the user named or checks comes before the repository's top.
		root, _ := s.sites.rootFor(s.url, false).FilePath()
		file := filepath.Join(root, filepath.FromSlash(l.Path))
		if !s.sites.root.IsZero() || !isMissing(file) && filepath.Clean(root) != s.sites.repositoryOf(filepath.Dir(s.path)) {
			return generator.Target{}
		}
	}
	to := s.site.Resolve(s.path, l)
	for _, page := range s.includers {
		if l.Path == "" || to.Path != "" && !isMissing(to.Path) {
			break
		}
		if other := s.site.Resolve(page, l); other.Path == "" || !isMissing(other.Path) {
			return other
		}
	}
	return to
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

// isAttribute reports whether a link in Markdown is the value of an HTML attribute.
func (s *source) isAttribute(l *links.Link) bool {
	if s.lines == nil {
		for line := range bytes.Lines(s.markdown) {
			if !bytes.ContainsRune(line, '=') {
				line = nil
			}
			s.lines = append(s.lines, bytes.Runes(line))
		}
	}
	if l.Line < 1 || int(l.Line) > len(s.lines) {
		return false
	}
	line, before := s.lines[l.Line-1], int(l.Column)-2
	return before >= 0 && before < len(line) && strings.ContainsRune(`"'=`, line[before])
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
func (s *Sites) includeAnchors(site generator.Site, doc *links.Document, files []string) {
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
		page := source{sites: s, site: site, path: files[i], url: FileURL(files[i])}
		for _, l := range part.Links {
			if l.Rel != links.RelInclude {
				continue
			}
			if file := page.resolve(&l); file != "" && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
}

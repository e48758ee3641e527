package folder

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

var (
	// placeholders open the variables of the common template languages and bundlers.
	placeholders = []string{"{{", "{%", "${", "<%", "<?", "%PUBLIC_URL%", "%REACT_APP_", "%VITE_", "%BASE_URL%", "%sveltekit."}
	// templateStatement matches a line that only a template has, unless a page quotes it.
	templateStatement = patterns.Lazy(`(?m)^[ \t]*(?:\{%|<%|\{\{-? *(?:[#>]|(?:define|block|template|partial) ))`)
)

func hasPlaceholder(ref string) bool {
	return strings.ContainsAny(ref, "{<%") && slices.ContainsFunc(placeholders, func(mark string) bool { return strings.Contains(ref, mark) })
}

// exempt leaves a link to be counted as not checked.
func exempt(l *links.Link) { l.Rel, l.NoFetch = links.RelComputed, true }

// readUnbuilt allows for what a build does to a file among a project's sources that no
// generator holds: a template, an application's shell, or a program's output.
// It leaves a built site alone.
func (s *Sites) readUnbuilt(doc *links.Document, content []byte, u weburl.URL, mediaType string) {
	path, _ := u.FilePath()
	f, roots := s.Of(u), s.generators.ShellRoots(path)
	if roots == nil && (f != nil && f.Built || len(s.generators.SitesAround(filepath.Dir(path))) == 0) {
		return
	}
	if (mediaType == format.Text || mediaType == format.Word || mediaType == format.ODT) && f != nil {
		exemptOtherDisks(doc, f)
		return
	}
	isTemplate := slices.ContainsFunc(doc.Links, func(l links.Link) bool { return hasPlaceholder(l.Ref) }) ||
		mediaType == "text/html" && hasStatements(content)
	// Others put anchors into a template or a shell.
	doc.HasAnchors = doc.HasAnchors && !isTemplate && roots == nil
	base := s.Base(u, doc.Base, true)
	isLost := func(ref string) bool {
		to, _ := base.Resolve(ref)
		file, err := to.FilePath()
		return err == nil && isMissing(file)
	}
	for i := range doc.Links {
		switch l := &doc.Links[i]; {
		case l.NoFetch:
		case hasPlaceholder(l.Ref):
			exempt(l)
		case hasScheme(l.Ref) || strings.HasPrefix(l.Ref, "//"):
		case (isTemplate && roots == nil || strings.Contains(l.Ref, "node_modules/")) && isLost(l.Ref):
			exempt(l) // a template is not served from where it is, and packages are installed later
		case roots != nil && s.root.IsZero() && strings.HasPrefix(l.Ref, "/"):
			resolveInShell(l, roots)
		}
	}
}

func hasStatements(page []byte) bool {
	has := func(text string) bool { return bytes.Contains(page, []byte(text)) }
	return (has("{%") || has("<%") || has("{{")) && !has("<pre") && templateStatement().Match(page)
}

// exemptOtherDisks marks the bare file URLs that lead out of a folder. In its text
// files and manuscripts they are what a program printed on somebody's machine.
func exemptOtherDisks(doc *links.Document, f *Folder) {
	for i := range doc.Links {
		if l := &doc.Links[i]; l.Kind == links.Anchor && l.Text == "" && strings.HasPrefix(l.Ref, "file:") && !strings.HasPrefix(l.Ref, f.URL.String()) {
			exempt(l)
		}
	}
}

// resolveInShell looks for a link that starts with "/" in each of an application's roots.
func resolveInShell(l *links.Link, roots []string) {
	name := weburl.Unescape(l.Ref[:strings.IndexAny(l.Ref+"#", "?#")])
	file := func(root string) string { return filepath.Join(root, filepath.Clean(filepath.FromSlash(name))) }
	found := slices.IndexFunc(roots, func(root string) bool { return !isMissing(file(root)) })
	if name == "/" || found < 0 && l.Kind == links.Anchor && filepath.Ext(name) == "" {
		exempt(l) // a route of the application
		return
	}
	l.Ref = FileURL(file(roots[max(found, 0)])).String()
}

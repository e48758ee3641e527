package generator

import (
	"bytes"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

var (
	sphinxSetting = patterns.Lazy(`(?m)^(?:project|extensions|master_doc|root_doc|html_theme|source_suffix)\s*[+:]?=`)
	// sphinxObjectID matches the ids that Sphinx numbers, and those of a program's objects.
	sphinxObjectID = patterns.Lazy(`^(?:id\d+|index-\d+)$|^(?:module|term|envvar|cmdoption|confval|equation|grammar-token|std)-`)
	sphinxObjects  = patterns.Lazy(`(?m)^\s*(?:\.\. |` + "```" + `+\{)(?:auto\w+|\w+:\w+|function|class|method|attribute|data|exception|argparse|click|doxygen\w+)(?:::|\})`)
)

// A sphinx is a project with a conf.py.
type sphinx struct {
	confDir, source string
	conf            pythonSettings
	suffixes        []string
	excluded        []*regexp.Regexp
	index           func() *sphinxIndex
}

func findSphinx(in Dir, forced bool) Site {
	if !forced && !in.Has("conf.py") {
		return nil
	}
	text := ReadText(in.Join("conf.py"))
	if !forced && !sphinxSetting().Match(text) && !bytes.Contains(text, []byte("sphinx")) && !in.Has("index.rst") {
		return nil
	}
	s := &sphinx{confDir: in.Path, source: in.Path, conf: readPythonSettings(text), suffixes: []string{".rst", ".md", ".ipynb"}}
	if in.First("index.rst", "index.md", "contents.rst") == "" && isFile(in.Join("source/index.rst")) {
		s.source = in.Join("source")
	}
	for _, suffix := range s.conf["source_suffix"] {
		if strings.HasPrefix(suffix, ".") && !slices.Contains(s.suffixes, suffix) {
			s.suffixes = append(s.suffixes, suffix)
		}
	}
	for _, pattern := range s.conf["exclude_patterns"] {
		s.excluded = append(s.excluded, sphinxGlob(pattern, `(?:/|$)`))
	}
	s.index = sync.OnceValue(s.readIndex)
	return s
}

// sphinxGlob compiles a pattern in which only "**" matches a slash. What follows it must match end.
func sphinxGlob(pattern, end string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, ""))
	wildcards := strings.NewReplacer(`\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`, `\[!`, `[^`, `\[`, `[`, `\]`, `]`)
	glob, err := regexp.Compile("^" + wildcards.Replace(quoted) + end)
	if err != nil {
		return regexp.MustCompile(`^\z.`) // nothing
	}
	return glob
}

func (s *sphinx) Dialect() links.Dialect { return links.Sphinx }

func (s *sphinx) Holds(file string) bool {
	return s.isPage(file) || filepath.Ext(file) == ".rst" && len(s.index().includers[file]) > 0
}

func (s *sphinx) isPage(file string) bool {
	extension, name := filepath.Ext(file), relative(s.source, file)
	return within(s.source, file) && slices.Contains(s.suffixes, extension) && (extension != ".md" || s.readsMarkdown()) &&
		!slices.ContainsFunc(s.excluded, func(glob *regexp.Regexp) bool { return glob.MatchString(name) })
}

func (s *sphinx) readsMarkdown() bool {
	return s.uses("myst", "recommonmark", "m2r", "mdinclude") || slices.Contains(s.conf["source_suffix"], ".md") ||
		len(s.conf["extensions"]) == 0 || isFile(join(s.source, "index.md"))
}

// uses reports whether an extension's name holds one of the words.
func (s *sphinx) uses(words ...string) bool {
	return slices.ContainsFunc(s.conf["extensions"], func(extension string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(extension, word) })
	})
}

// Anchors gives a page the targets of rst_prolog and rst_epilog.
func (s *sphinx) Anchors(string, []byte) (more []string, complete bool) {
	return s.index().everywhere, true
}

func (s *sphinx) Includers(file string) []string { return s.index().includers[file] }

func (s *sphinx) Resolve(from string, l Link) Target {
	switch l.Rel {
	case links.RelLabel:
		return s.index().label(from, l.Ref)
	case links.RelPage:
		return s.document(from, l)
	case links.RelInclude, links.RelListing, links.RelAsset:
		return s.asset(s.locate(from, l.Path))
	}
	return s.address(from, l)
}

// locate returns the file of a path, which counts from the source folder if it starts with a slash.
func (s *sphinx) locate(from, name string) string {
	if strings.HasPrefix(name, "/") {
		return join(s.source, name)
	}
	return join(filepath.Dir(from), name)
}

// page returns the source of a document, given its path without a suffix, or "".
func (s *sphinx) page(stem string) string {
	for _, suffix := range s.suffixes {
		if isFile(stem + suffix) {
			return stem + suffix
		}
	}
	return ""
}

func isBuiltInPage(name string) bool {
	return name == "genindex" || name == "modindex" || name == "py-modindex" || name == "search"
}

func (s *sphinx) document(from string, l Link) Target {
	stem := s.locate(from, l.Path)
	if !within(s.source, stem) && within(s.source, from) && s.page(stem) == "" {
		// A document's name cannot climb out of the source folder.
		stem = under(s.source, path.Dir(relative(s.source, from))+"/"+l.Path)
	}
	if strings.ContainsAny(l.Path, "*?[") {
		glob := sphinxGlob(relative(s.source, stem), `\.\w+$`)
		for _, file := range s.index().files {
			if glob.MatchString(relative(s.source, file)) {
				return Target{Path: file}
			}
		}
	}
	if file := firstFile(s.page(stem), stem); file != "" {
		return Target{Path: file, Fragment: l.Fragment}
	}
	// Since Sphinx 5, another project's document needs a prefix, unless this setting says otherwise.
	disabled, isSet := s.conf["intersphinx_disabled_reftypes"]
	mayBeForeign := isSet && !slices.Contains(disabled, "std:doc") && !slices.Contains(disabled, "*") && !isDir(filepath.Dir(stem))
	if isBuiltInPage(path.Base(l.Path)) || s.isForeign(l.Path) || mayBeForeign || s.isGenerated(stem) {
		return computed
	}
	if !slices.Contains(s.suffixes, filepath.Ext(stem)) {
		stem += filepath.Ext(from)
	}
	return Target{Path: stem}
}

// isForeign reports whether a name starts with that of an intersphinx inventory.
func (s *sphinx) isForeign(name string) bool {
	prefix, _, found := strings.Cut(name, ":")
	mapping, isSet := s.conf["intersphinx_mapping"]
	return found && isSet && (len(mapping) == 0 || slices.ContainsFunc(mapping, func(key string) bool { return strings.EqualFold(key, prefix) }))
}

// isGenerated reports whether a missing file lies where the build writes sources.
func (s *sphinx) isGenerated(file string) bool {
	index := s.index()
	if slices.ContainsFunc(index.generated, func(dir string) bool { return within(dir, file) }) {
		return true
	}
	writesPages := s.uses("autosummary", "apidoc", "autoapi", "autodoc2", "gallery", "exhale", "automodapi")
	return writesPages && !isDir(filepath.Dir(file)) && !index.hasSimilarPage(file)
}

// asset finds a file. An image's suffix may be a star, for the builder to choose.
func (s *sphinx) asset(file string) Target {
	if stem, found := strings.CutSuffix(file, ".*"); found {
		for _, entry := range readDir(filepath.Dir(file)).Entries {
			if strings.HasPrefix(entry.Name(), filepath.Base(stem)+".") {
				return Target{Path: join(filepath.Dir(file), entry.Name())}
			}
		}
	}
	if !isFile(file) && s.isGenerated(file) {
		return computed
	}
	return Target{Path: file}
}

// address resolves a URL, which is relative to the built page. MyST also takes a source's path or a label.
func (s *sphinx) address(from string, l Link) Target {
	file := s.locate(from, l.Path)
	if l.Path == "" {
		file = from
	}
	name := relative(s.source, file)
	stem := strings.TrimSuffix(file, ".html")
	candidates := []string{file, s.page(stem), s.page(join(file, "index"))}
	if static, found := strings.CutPrefix(name, "_static/"); found {
		for _, dir := range s.conf["html_static_path"] {
			candidates = append(candidates, join(join(s.confDir, dir), static))
		}
	}
	for _, dir := range s.conf["html_extra_path"] {
		candidates = append(candidates, join(join(s.confDir, dir), name))
		if path.Base(dir) == name {
			candidates = append(candidates, join(s.confDir, dir))
		}
	}
	found := firstFile(candidates...)
	isMyST := filepath.Ext(from) != ".rst"
	if isMyST && (found == "" && l.Fragment == "" || l.Path == "") {
		if to, known := s.index().localLabel(l.Path + weburl.Unescape(l.Fragment)); known {
			return to
		}
	}
	// No heading's anchor has these characters, so it is a term or another project's name.
	if target := weburl.Unescape(l.Fragment); isMyST && l.Path == "" && strings.ContainsAny(target, " /") {
		return s.index().label(from, "term:"+target)
	}
	top, _, _ := strings.Cut(name, "/")
	switch {
	case found != "":
		return s.anchor(found, l)
	case isDir(file):
		return Target{}
	case !within(s.source, file) && !slices.Contains(s.suffixes, filepath.Ext(file)), !isMyST && strings.HasPrefix(l.Path, "/"),
		isBuiltInPage(strings.TrimSuffix(name, ".html")), slices.Contains(s.conf["html_additional_pages"], strings.TrimSuffix(name, ".html")),
		slices.Contains([]string{"_images", "_modules", "_downloads", "_sources"}, top), s.isGenerated(file):
		return computed
	}
	return Target{Path: file, Fragment: l.Fragment}
}

// anchor leaves unchecked the fragments that a page's source cannot show.
func (s *sphinx) anchor(file string, l Link) Target {
	index := s.index()
	page := index.pages[file]
	if l.Fragment != "" && !slices.Contains(page.anchors, l.Fragment) {
		isObject := page.hasObjects && (l.Path != "" || strings.ContainsAny(l.Fragment, "._")) && !strings.Contains(l.Fragment, "-")
		if isObject || sphinxObjectID().MatchString(l.Fragment) || l.Path == "" && index.hasHiddenTargets {
			return computed
		}
	}
	return Target{Path: file, Fragment: l.Fragment}
}

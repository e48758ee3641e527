package generator

import (
	"bytes"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

var (
	autosummaryFolder = patterns.Lazy(`:toctree:[ \t]+(\S+)`)
	docstringLabel    = patterns.Lazy(`(?m)^[ \t#]*\.\. _([^:\n]+):[ \t]*\r?$`)
)

// A sphinxIndex is what Sphinx learns by reading every page before it resolves a reference.
type sphinxIndex struct {
	site      *sphinx
	files     []string
	pages     map[string]sphinxPage
	includers map[string][]string // by included file
	labels    map[string]Target
	sections  map[string]Target // by the letters of the anchor, with and without those of the page's name
	used      map[string]bool   // the labels that are referred to
	subjects  map[string]string // by label, the letters of its page's name and of the section after it
	generated []string          // folders that the build fills

	everywhere       []string // the anchors of rst_prolog and rst_epilog
	hasHiddenTargets bool     // one of those two is computed
	prefixesForeign  bool     // the project always names the inventory of another project's label
	inDocstrings     func() map[string]bool
}

type sphinxPage struct {
	anchors    []string
	hasObjects bool // it describes functions, classes and the like
}

func (s *sphinx) readIndex() *sphinxIndex {
	x := &sphinxIndex{
		site: s, pages: map[string]sphinxPage{}, includers: map[string][]string{},
		labels: map[string]Target{}, sections: map[string]Target{}, used: map[string]bool{}, subjects: map[string]string{},
	}
	x.inDocstrings = sync.OnceValue(s.docstringLabels)
	x.files = slices.DeleteFunc(filesIn(s.source), func(file string) bool { return !s.isPage(file) })
	doc := links.Document{Dialect: links.Sphinx}
	for queue := slices.Clone(x.files); len(queue) > 0; queue = queue[1:] {
		if _, read := x.pages[queue[0]]; !read {
			queue = append(queue, x.readPage(&doc, queue[0])...)
		}
	}
	for _, name := range []string{"rst_prolog", "rst_epilog"} {
		_, isSet := s.conf[name]
		text := s.conf.text(name)
		_ = doc.Parse([]byte(text), weburl.URL{}, format.RST) // any text is reStructuredText
		x.everywhere = append(x.everywhere, doc.Anchors...)
		x.hasHiddenTargets = x.hasHiddenTargets || isSet && !strings.Contains(text, "..") || strings.Contains(text, "include::")
	}
	for _, name := range []string{"autoapi_root", "apidoc_output_dir", "autodoc2_output_dir"} {
		for _, dir := range s.conf[name] {
			x.generated = append(x.generated, join(s.source, dir))
		}
	}
	x.prefixesForeign = x.namesInventories()
	return x
}

// namesInventories reports whether all unknown labels but one at most have an inventory's
// prefix, so that the one is most likely a fault.
func (x *sphinxIndex) namesInventories() bool {
	prefixed, bare := 0, 0
	for name := range x.used {
		_, local := x.labels[name]
		switch {
		case local, isBuiltInPage(name), strings.HasPrefix(name, "term:"):
		case x.site.isForeign(name):
			prefixed++
		case !x.resemblesLocal(name):
			bare++
		}
	}
	return bare <= 1 && prefixed >= 2*bare
}

// readPage records a file's labels, and returns the files that it includes.
func (x *sphinxIndex) readPage(doc *links.Document, file string) (included []string) {
	content := ReadText(file)
	mediaType := links.Detect(file, nil)
	if !format.Is(mediaType, format.Anchored) {
		mediaType = format.RST
	}
	_ = doc.Parse(content, weburl.URL{}, mediaType) // the check reports what cannot be read
	x.pages[file] = sphinxPage{slices.Clone(doc.Anchors), bytes.Contains(content, []byte("auto")) && sphinxObjects().Match(content) || bytes.Contains(content, []byte("function::"))}
	pageName := letters(strings.TrimSuffix(relative(x.site.source, file), filepath.Ext(file)))
	for i, anchor := range doc.Anchors {
		to := Target{Path: file, Fragment: url.PathEscape(anchor)}
		if !format.Is(links.Detect(file, nil), format.Anchored) {
			to.Fragment = ""
		}
		if label, isLabel := strings.CutPrefix(anchor, "label:"); isLabel {
			x.labels[label] = to
			x.subjects[label] = pageName + letters(strings.Join(doc.Anchors[i+1:min(i+2, len(doc.Anchors))], ""))
		} else {
			x.sections[letters(anchor)], x.sections[pageName+letters(anchor)] = to, to
		}
	}
	for _, l := range doc.Links {
		switch l.Rel {
		case links.RelLabel:
			x.used[labelName(l.Ref)] = true
		case links.RelInclude:
			part := x.site.locate(file, l.Ref)
			x.includers[part] = append(x.includers[part], file)
			included = append(included, part)
		}
	}
	for _, m := range autosummaryFolder().FindAllSubmatch(content, -1) {
		if dir := join(filepath.Dir(file), string(m[1])); dir != filepath.Dir(file) {
			x.generated = append(x.generated, dir)
		}
	}
	return included
}

func labelName(ref string) string { return strings.ToLower(strings.Join(strings.Fields(ref), " ")) }

// letters returns what a title and its anchor have in common.
func letters(s string) string {
	return strings.TrimLeft(strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, s), "0123456789")
}

func (x *sphinxIndex) localLabel(ref string) (to Target, known bool) {
	to, known = x.labels[labelName(ref)]
	if !known && x.site.uses("autosectionlabel") {
		to, known = x.sections[letters(ref)]
	}
	return to, known
}

func (x *sphinxIndex) label(from, ref string) Target {
	if to, known := x.localLabel(ref); known {
		return to
	}
	s, name := x.site, labelName(ref)
	isTerm := strings.HasPrefix(name, "term:")
	_, hasInventories := s.conf["intersphinx_mapping"]
	disabled := s.conf["intersphinx_disabled_reftypes"]
	mayBeForeign := hasInventories && !slices.Contains(disabled, "*") && (isTerm || !x.prefixesForeign && !slices.Contains(disabled, "std:label"))
	switch {
	case isBuiltInPage(name), s.isForeign(strings.TrimPrefix(name, "term:")), strings.HasPrefix(name, "sphx_glr_"),
		(mayBeForeign || isTerm && s.uses("myst")) && !x.resemblesLocal(name),
		s.uses("autodoc", "autosummary", "autoapi", "gallery") && x.inDocstrings()[name]:
		return computed
	}
	return Target{Path: from, Fragment: url.PathEscape("label:" + name)}
}

// resemblesLocal reports whether an unknown label is most likely a slip for one of the
// project's: it has a typo or a short tail, or fits a label that nothing refers to, by
// being its start or end or by describing its section.
func (x *sphinxIndex) resemblesLocal(name string) bool {
	var words []string
	// A short name fits too much, and an option's label is made by an extension.
	if len(name) >= 8 && !strings.Contains(name, "--") {
		words = strings.FieldsFunc(name, func(c rune) bool { return !unicode.IsLetter(c) })
	}
	for label := range x.labels {
		short, long := name, label
		if len(short) > len(long) {
			short, long = long, short
		}
		overlaps := 2*len(short) >= len(long) && (strings.HasPrefix(long, short) || strings.HasSuffix(long, short))
		describes := len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(x.subjects[label], word) })
		renamed := !x.used[label] && (overlaps || describes)
		extended := len(label) >= 2*(len(name)-len(label)) && strings.HasPrefix(name, label)
		if renamed || extended || differsByTypo(name, label) {
			return true
		}
	}
	return false
}

// hasSimilarPage reports whether a missing page's path is that of another, but for a typo.
func (x *sphinxIndex) hasSimilarPage(stem string) bool {
	return slices.ContainsFunc(x.files, func(file string) bool { return differsByTypo(stem, strings.TrimSuffix(file, filepath.Ext(file))) })
}

// differsByTypo reports whether two names differ in at most two adjacent characters, which are no digits.
func differsByTypo(a, b string) bool {
	if min(len(a), len(b)) < 4 {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 2 && len(b) <= 2 && !strings.ContainsAny(a+b, "0123456789")
}

// docstringLabels returns the labels in the Python files of the project's repository.
func (s *sphinx) docstringLabels() map[string]bool {
	top := s.confDir
	for dir, n := s.confDir, 0; n < 4; dir, n = filepath.Dir(dir), n+1 {
		if readDir(dir).First(".git", "pyproject.toml", "setup.py") != "" {
			top = dir
			break
		}
	}
	labels := map[string]bool{}
	for _, file := range filesIn(top) {
		if filepath.Ext(file) != ".py" || strings.Contains(file, "site-packages") {
			continue
		}
		text := ReadText(file)
		if !bytes.Contains(text, []byte(".. _")) {
			continue
		}
		for _, m := range docstringLabel().FindAllSubmatch(text, -1) {
			labels[labelName(string(m[1]))] = true
		}
	}
	return labels
}

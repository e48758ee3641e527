package generator

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"unicode"

	"github.com/wend/wend/internal/parallel"
)

// A hugoIndex has what a Hugo site's files say of its addresses.
type hugoIndex struct {
	base     string
	served   servedFiles
	unknown  unknownAddresses
	bySource map[string]*hugoPage
	// byName and byLastName are by language and name. A section without a file has "".
	byName, byLastName map[[2]string]string
	language           string // the default one

	hasHooks  bool // links may name pages as ref does
	hooks     []byte
	anchoring map[string]bool // the shortcodes that may make anchors
	layoutIDs []string
	included  sync.Map // the anchors of included pages, by file
}

type hugoPage struct {
	name     string // its path in the content, in lower case, without extension or index
	folder   string // of its file, likewise
	language string
	address  string
	isPart   bool // it is written to be included in others
}

func (h *hugo) readIndex() *hugoIndex {
	x := &hugoIndex{
		served: servedFiles{}, bySource: map[string]*hugoPage{}, byName: map[[2]string]string{}, byLastName: map[[2]string]string{},
		language: strings.ToLower(cmp.Or(h.config.text("defaultContentLanguage"), "en")), anchoring: map[string]bool{},
	}
	if base, err := url.Parse(h.config.text("baseURL")); err == nil {
		x.base = strings.TrimSuffix(base.Path, "/")
	}
	for _, mount := range h.mounts {
		files := filesIn(mount.dir)
		matters := make([]settings, len(files))
		parallel.Each(len(files), func(i int) {
			if isHugoPage(files[i]) {
				matters[i], _ = frontMatter(ReadText(files[i]))
			}
		})
		for i, file := range files {
			if own, _ := h.mountOf(file); own == mount {
				h.addContent(x, mount, file, matters[i])
			}
		}
	}
	h.addStatic(x)
	h.readLayouts(x)
	taxonomies := settings{"tag": "tags", "category": "categories"}
	if h.config.get("taxonomies") != nil {
		taxonomies = h.config.table("taxonomies")
	}
	for name := range taxonomies {
		x.unknown.addPattern(taxonomies.text(name))
		for language := range h.config.table("languages") {
			x.unknown.addPattern(language + "/" + taxonomies.text(name))
		}
	}
	x.served.add("/", "")
	return x
}

func (h *hugo) addStatic(x *hugoIndex) {
	for _, dir := range h.config.texts("staticDir") {
		x.served.addFolder("/", join(h.root, dir))
	}
	for _, mount := range hugoModuleMounts(h.config) {
		if target, isStatic := strings.CutPrefix(mount.text("target"), "static"); isStatic {
			x.served.addFolder(target, join(h.root, mount.text("source")))
		}
	}
	for _, home := range h.homes {
		x.served.addFolder("/", join(home, "static"))
	}
}

func (h *hugo) readLayouts(x *hugoIndex) {
	// Hugo's own hooks are on in a site of several languages, and a theme that is not here may have some.
	x.hasHooks = len(h.config.table("languages")) > 1 || h.config.get("markup", "goldmark", "renderHooks") != nil || h.config.get("module", "imports") != nil
	for _, home := range h.homes {
		x.hasHooks = x.hasHooks || !isDir(home) || len(readDir(home).Entries) == 0
		layouts := join(home, "layouts")
		x.layoutIDs = append(x.layoutIDs, templateIDs(layouts)...)
		for _, file := range filesIn(layouts) {
			if strings.HasPrefix(filepath.Base(file), "render-link.") {
				x.hasHooks, x.hooks = true, append(x.hooks, ReadText(file)...)
			}
			if _, name, isShortcode := strings.Cut(relative(layouts, file), "shortcodes/"); isShortcode && makesAnchors().Match(ReadText(file)) {
				x.anchoring[withoutExtension(name)] = true
			}
		}
	}
}

func isHugoPage(file string) bool { return isPageFile(file) || path.Ext(file) == ".org" }

func (h *hugo) addContent(x *hugoIndex, mount hugoMount, file string, matter settings) {
	inContent := path.Join("/", mount.target, relative(mount.dir, file))
	folder, stem := path.Dir(inContent), withoutExtension(path.Base(inContent))
	language := strings.ToLower(cmp.Or(mount.language, x.language))
	if suffix := strings.TrimPrefix(path.Ext(stem), "."); suffix != "" && h.config.get("languages", suffix) != nil {
		language, stem = strings.ToLower(suffix), withoutExtension(stem)
	}
	prefix := "/" + language
	if inSubdir, _ := h.config.get("defaultContentLanguageInSubdir").(bool); language == x.language && !inSubdir {
		prefix = ""
	}
	switch {
	case stem == "_content": // an adapter, which makes pages
		x.unknown.addPattern(prefix + h.urlize(folder))
		return
	case !isHugoPage(file):
		x.served.add(prefix+h.urlize(folder)+"/"+path.Base(inContent), file)
		return
	}
	name := folder
	if stem != "index" && stem != "_index" {
		name = path.Join(folder, stem)
	}
	headless, _ := matter.get("headless").(bool)
	page := &hugoPage{
		name: strings.ToLower(name), folder: strings.ToLower(folder), language: language,
		address: h.addressOf(x, prefix, name, stem == "_index", matter), isPart: headless || strings.Contains(folder, "/_"),
	}
	x.bySource[file] = page
	x.byName[[2]string{language, page.name}], x.byLastName[[2]string{language, path.Base(page.name)}] = file, file
	x.served.add(page.address, file)
	for _, alias := range matter.texts("aliases") {
		x.served.add(addressFrom(strings.TrimSuffix(page.address, "/"), alias), file)
	}
	// A folder at the top is a section even without a file of its own.
	section, _, _ := strings.Cut(folder[1:], "/")
	x.served.add(prefix+h.urlize("/"+section), "")
	if key := [2]string{language, "/" + strings.ToLower(section)}; x.byName[key] == "" {
		x.byName[key] = ""
	}
	if stem == "index" { // a bundle's files move with it
		for _, resource := range filesIn(filepath.Dir(file)) {
			if !isPageFile(resource) {
				x.served.add(path.Join(page.address, relative(filepath.Dir(file), resource)), resource)
			}
		}
	}
}

func (h *hugo) addressOf(x *hugoIndex, prefix, name string, isSection bool, matter settings) string {
	if given := matter.text("url"); strings.HasPrefix(given, "/") {
		return given
	} else if given != "" {
		return prefix + "/" + given
	}
	section, _, _ := strings.Cut(name[1:], "/")
	slug, last := matter.text("slug"), path.Base(name)
	pattern := cmp.Or(h.config.text("permalinks", "page", section), h.config.text("permalinks", section))
	if isSection {
		pattern, slug = h.config.text("permalinks", "section", section), ""
	}
	values := map[string]string{
		"section": section, "sections": path.Dir(name), "title": matter.text("title"), "slug": cmp.Or(slug, matter.text("title"), last),
		"filename": last, "contentbasename": last, "slugorfilename": cmp.Or(slug, last), "slugorcontentbasename": cmp.Or(slug, last),
	}
	addDate(values, last)
	addDate(values, fmt.Sprint(matter.get("date")))
	address, known := fillPermalink(cmp.Or(pattern, "/:sections/:slugorfilename/"), values)
	if !known {
		x.unknown.addPattern(prefix + pattern)
	}
	if ugly, _ := h.config.get("uglyURLs").(bool); ugly && !isSection {
		address = strings.TrimSuffix(address, "/") + ".html"
	}
	return prefix + h.urlize(address)
}

// urlize spells a path as Hugo does in an address.
func (h *hugo) urlize(text string) string {
	if keepsCase, _ := h.config.get("disablePathToLower").(bool); !keepsCase {
		text = strings.ToLower(text)
	}
	kept := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || unicode.IsSpace(r) || strings.ContainsRune("./_#+~-@", r) {
			return r
		}
		return -1
	}, text)
	return strings.Join(strings.Fields(strings.ReplaceAll(kept, " - ", " ")), "-")
}

// pageNamed follows Hugo's GetPage: from the page's folder, from the top, and then
// if it may, by the last part of the name alone.
func (x *hugoIndex) pageNamed(from *hugoPage, ref string, byLastName bool) (file string, found bool) {
	name := strings.ToLower(strings.TrimSuffix(ref, "/"))
	if isPageFile(name) {
		name = withoutExtension(name)
	}
	if base := path.Base(name); base == "index" || base == "_index" {
		name = path.Dir(name)
	}
	names := []string{path.Join("/", name)}
	if !strings.HasPrefix(ref, "/") {
		names = []string{path.Join("/", from.folder, name), names[0]}
	}
	for _, language := range []string{from.language, x.language} {
		for _, name := range names {
			if file, found := x.byName[[2]string{language, name}]; found {
				return file, true
			}
		}
	}
	file, found = x.byLastName[[2]string{from.language, name}]
	return file, found && byLastName
}

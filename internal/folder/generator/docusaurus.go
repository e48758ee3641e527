package generator

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
)

// docusaurus serves the folders that its plugins name. A link may name a page's
// file, or its address.
type docusaurus struct {
	root, base string
	folders    []docusaurusFolder // the innermost first
	static     []string
	redirected []string
	index      func() *docusaurusIndex
}

type docusaurusFolder struct {
	plugin     string // "docs", "blog" or "pages"
	id         string // of one of a plugin's several instances, or ""
	dir, route string
	sidebars   string // the file, or ""
	original   string // the folder that it is a translation of, or ""
}

type docusaurusIndex struct {
	served    servedFiles
	addresses map[string]string    // by file
	byID      map[[2]string]string // by folder and id
}

func findDocusaurus(in Dir, forced bool) Site {
	file := in.First("docusaurus.config.js", "docusaurus.config.ts", "docusaurus.config.mjs", "docusaurus.config.cjs", "docusaurus.config.mts")
	if file == "" && !forced {
		return nil
	}
	d := &docusaurus{root: in.Path, static: []string{"static"}}
	docs := docusaurusFolder{plugin: "docs", dir: in.Join("docs"), route: "docs", sidebars: in.First("sidebars.js", "sidebars.ts", "sidebars.json")}
	if forced && !in.Has("docs") {
		docs.dir = in.Path
	}
	d.folders = []docusaurusFolder{docs, {plugin: "blog", dir: in.Join("blog"), route: "blog"}, {plugin: "pages", dir: in.Join("src/pages")}}
	d.readConfig(scriptLiterals(ReadText(file)))
	d.addVersions()
	slices.SortStableFunc(d.folders, func(a, b docusaurusFolder) int { return len(b.dir) - len(a.dir) })
	d.index = sync.OnceValue(d.readIndex)
	return d
}

func (d *docusaurus) readConfig(literals []scriptLiteral) {
	plugins := map[int]int{} // by the list that names one, its place among the folders
	for _, l := range literals {
		if _, name, isPlugin := strings.Cut(l.text, "content-"); isPlugin && l.key(0) == "" && slices.Contains([]string{"docs", "blog", "pages"}, name) {
			plugins[l.list] = len(d.folders)
			d.folders = append(d.folders, docusaurusFolder{plugin: name, dir: join(d.root, name), route: name})
		}
		i, inPlugin := plugins[l.list]
		if !inPlugin {
			i = slices.Index([]string{"docs", "blog", "pages"}, l.key(1))
		}
		switch key := l.key(0); {
		case key == "baseUrl":
			d.base = strings.TrimSuffix(l.text, "/")
		case l.key(1) == "staticDirectories":
			d.static = append(d.static, l.text)
		case key == "from" || key == "" && l.key(1) == "from":
			d.redirected = append(d.redirected, l.text)
		case i < 0 || slices.Contains(l.keys, "versions"):
		case key == "id" && inPlugin:
			d.folders[i].id = l.text
		case key == "path":
			d.folders[i].dir = join(d.root, l.text)
		case key == "routeBasePath":
			d.folders[i].route = l.text
		case key == "sidebarPath":
			d.folders[i].sidebars = firstFile(join(d.root, l.text))
		}
	}
	// A plugin takes the place of the preset's own for the same folder.
	slices.Reverse(d.folders)
}

// addVersions adds the earlier versions and the translations. Each is given the
// current one's addresses, as its links are written so.
func (d *docusaurus) addVersions() {
	for _, f := range slices.Clone(d.folders) {
		translated, versioned := "i18n/*/docusaurus-plugin-content-"+f.plugin, "versioned_docs/"
		if f.id != "" && f.id != "default" {
			translated, versioned = translated+"-"+f.id, f.id+"_"+versioned
		}
		var versions []string
		if f.plugin == "docs" {
			translated, versions = translated+"/*", globIn(d.root, versioned+"*")
		}
		for _, dir := range versions {
			d.folders = append(d.folders, docusaurusFolder{plugin: f.plugin, dir: dir, route: f.route})
		}
		for _, dir := range globIn(d.root, translated) {
			original := f.dir
			if strings.HasPrefix(filepath.Base(dir), "version-") {
				original = join(d.root, versioned+filepath.Base(dir))
			}
			d.folders = append(d.folders, docusaurusFolder{plugin: f.plugin, dir: dir, route: f.route, original: original})
		}
	}
}

func (d *docusaurus) Dialect() links.Dialect { return links.Docusaurus }

func (d *docusaurus) folderOf(file string) *docusaurusFolder {
	if i := slices.IndexFunc(d.folders, func(f docusaurusFolder) bool { return f.sidebars == file || within(f.dir, file) }); i >= 0 {
		return &d.folders[i]
	}
	return nil
}

func (d *docusaurus) Holds(file string) bool {
	return d.folderOf(file) != nil || within(join(d.root, "src"), file) || within(join(d.root, "static"), file)
}

// numberPrefix orders files and folders, and is no part of their ids. A date or a version is none.
var numberPrefix, versionPrefix = patterns.Lazy(`^\d+\s*[-_.]+\s*([^-_.\s].*)`), patterns.Lazy(`^\d+[-_.]\d+`)

func withoutNumbers(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if m := numberPrefix().FindStringSubmatch(part); m != nil && !versionPrefix().MatchString(part) {
			parts[i] = m[1]
		}
	}
	return strings.Join(parts, "/")
}

func (d *docusaurus) readIndex() *docusaurusIndex {
	x := &docusaurusIndex{served: servedFiles{}, addresses: map[string]string{}, byID: map[[2]string]string{}}
	for _, f := range slices.Backward(d.folders) { // the current version has the shortest path
		for _, file := range filesIn(f.dir) {
			name := relative(f.dir, file)
			isCode := f.plugin == "pages" && slices.Contains([]string{".js", ".jsx", ".ts", ".tsx"}, path.Ext(name))
			switch {
			case strings.Contains("/"+name, "/_") || d.folderOf(file).dir != f.dir:
			case isCode:
				x.served.add(path.Join(f.route, withoutExtension(name)), "")
			case isMarkdownName(name):
				x.addPage(&f, file)
			}
		}
		if f.plugin == "blog" {
			x.served.add(f.route, "")
		}
	}
	for _, dir := range d.static {
		x.served.addFolder("/", join(d.root, dir))
	}
	for _, address := range d.redirected {
		x.served.add(address, "")
	}
	return x
}

func isMarkdownName(name string) bool { return path.Ext(name) == ".md" || path.Ext(name) == ".mdx" }

func (x *docusaurusIndex) addPage(f *docusaurusFolder, file string) {
	matter, _ := frontMatter(ReadText(file))
	name, slug := withoutExtension(relative(f.dir, file)), matter.text("slug")
	if f.plugin == "docs" && matter.get("parse_number_prefixes") != false {
		name = withoutNumbers(name)
	}
	folder, stem := path.Split(name)
	id := folder + stem
	if given := matter.get("id"); given != nil && f.plugin == "docs" {
		id = folder + fmt.Sprint(given)
	}
	address := id
	switch m := leadingDate().FindStringSubmatch(strings.TrimSuffix(name, "/index")); {
	case strings.HasPrefix(slug, "/") || slug != "" && f.plugin == "blog":
		address = slug
	case slug != "":
		address = folder + slug
	case f.plugin == "blog" && m != nil:
		address = path.Join(m[1:]...)
	case strings.EqualFold(stem, "index"), strings.EqualFold(stem, "readme"), f.plugin == "docs" && strings.EqualFold(stem, path.Base(folder)):
		address = folder + "/"
	}
	full := path.Join("/", f.route, address)
	if strings.HasSuffix(address, "/") {
		full = strings.TrimSuffix(full, "/") + "/"
	}
	x.addresses[file], x.byID[[2]string{f.dir, id}] = full, file
	x.served.add(full, file)
	x.served.add(f.dir+"\x00"+full, file)
}

// generatedByDocusaurus matches listings, and the addresses of other versions and languages.
var generatedByDocusaurus = patterns.Lazy(`/(?:category|tags|authors|archive|search|next|v?\d+\.[\dx][^/]*)(?:/|$)|^/[a-z]{2}(?:-[A-Za-z]+)?/(?:docs|blog)/`)

func (d *docusaurus) Resolve(from string, l Link) Target {
	x, f := d.index(), d.folderOf(from)
	page, isPage := x.addresses[from]
	seeming := seemingPath(d.root, from, l.Path)
	switch rest, fromSite := strings.CutPrefix(l.Path, "@site/"); {
	case fromSite:
		return Target{Path: join(d.root, rest), Fragment: l.Fragment}
	case f != nil && from == f.sidebars:
		return Target{Path: cmp.Or(x.byID[[2]string{f.dir, l.Path}], unserved(under(f.dir, l.Path)).Path)}
	case l.Path == "" && isPage, f == nil && !strings.HasPrefix(l.Path, "/"):
		return Target{}
	case l.Path == "":
		return computed
	}
	if file := d.fileNamed(f, from, l.Path); file != "" && l.Rel != links.RelAddress {
		return Target{Path: file, Fragment: l.Fragment}
	}
	address := withoutBase(d.base, addressFrom(page, l.Path))
	if l.Rel == links.RelAddress {
		address = path.Clean("/" + l.Path)
	}
	// A host may add a slash to every address, as the trailingSlash setting does.
	for _, address := range []string{address, addressFrom(page+"/", l.Path)} {
		for _, version := range versionsFor(f) {
			if to, found := x.served.find(version+address, l.Fragment); found {
				return to
			}
		}
	}
	namesFile := path.Ext(l.Path) != "" && format.ByName(l.Path) != ""
	if !namesFile && (!isPage && !strings.HasPrefix(l.Path, "/") || generatedByDocusaurus().MatchString(address)) || madeForEverySite().MatchString(address) {
		return computed
	}
	return unserved(seeming)
}

// versionsFor returns what stands before an address among the served files: for
// those of a folder's own version, and then for all.
func versionsFor(f *docusaurusFolder) []string {
	if f == nil {
		return []string{""}
	}
	return []string{f.dir + "\x00", ""}
}

// fileNamed looks beside a page, and from the tops of its folder and of the site.
func (d *docusaurus) fileNamed(f *docusaurusFolder, from, name string) string {
	if f == nil {
		return ""
	}
	var files []string
	if !strings.HasPrefix(name, "/") {
		files = append(files, join(filepath.Dir(from), name))
		if f.original != "" {
			files = append(files, join(filepath.Dir(join(f.original, relative(f.dir, from))), name))
		}
	}
	if isMarkdownName(name) && !strings.HasPrefix(name, ".") {
		files = append(files, join(f.dir, name), join(cmp.Or(f.original, f.dir), name), join(d.root, name))
	}
	return firstFile(files...)
}

func (d *docusaurus) Navigation() (files []string) {
	for _, f := range d.folders {
		if f.sidebars != "" && !slices.Contains(files, f.sidebars) {
			files = append(files, f.sidebars)
		}
	}
	return files
}

// ReadNavigation finds the ids of documents in a sidebars file.
func (d *docusaurus) ReadNavigation(_ string, content []byte) (found []links.Link, _ error) {
	at := cursor{text: content}
	for _, l := range scriptLiterals(content) {
		isItem := l.key(0) == "" && len(l.keys) > 1 && l.list > l.object && l.key(1) != "keywords"
		if !isItem && l.key(0) != "id" || slices.Contains(l.keys, "customProps") {
			continue
		}
		link := at.linkAt(l.offset, l.text)
		link.Rel = links.RelPage
		found = append(found, link)
	}
	return found, nil
}

package generator

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
)

// jekyll serves its source folder as it stands, but for pages, which may choose
// their addresses. The plugins that GitHub Pages turns on are taken to be on.
type jekyll struct {
	root   string
	config settings
	index  func() *jekyllIndex
}

type jekyllIndex struct {
	served    servedFiles
	unknown   unknownAddresses
	addresses map[string]string // by file
	posts     map[string]string // by name, without extension
	layoutIDs []string
}

func findJekyll(in Dir, forced bool) Site {
	file := in.First("_config.yml", "_config.yaml", "_config.toml")
	// Jupyter Book and Hexo give their settings the same name.
	if !forced && (file == "" || in.Has("_toc.yml") || in.Has("scaffolds")) {
		return nil
	}
	j := &jekyll{config: readSettings(file)}
	j.root = in.Join(j.config.text("source"))
	j.index = sync.OnceValue(j.readIndex)
	return j
}

func (j *jekyll) Dialect() links.Dialect { return links.Jekyll }

func (j *jekyll) Holds(file string) bool {
	name := relative(j.root, file)
	covers := func(pattern string) bool {
		pattern = strings.Trim(pattern, "/")
		matches, _ := path.Match(pattern, name)
		return matches || strings.HasPrefix(name+"/", pattern+"/")
	}
	if !within(j.root, file) || slices.ContainsFunc(j.config.texts("include"), covers) {
		return within(j.root, file)
	}
	left := append(j.config.texts("exclude"), "_site", "vendor", "node_modules")
	return !strings.Contains("/"+name, "/.") && !slices.ContainsFunc(left, covers)
}

func (j *jekyll) readIndex() *jekyllIndex {
	x := &jekyllIndex{served: servedFiles{}, addresses: map[string]string{}, posts: map[string]string{}}
	x.layoutIDs = templateIDs(join(j.root, "_layouts"), join(j.root, "_includes"))
	var readmes []string
	for _, file := range slices.DeleteFunc(filesIn(j.root), func(file string) bool { return !j.Holds(file) }) {
		j.add(x, file)
		if strings.EqualFold(withoutExtension(filepath.Base(file)), "readme") {
			readmes = append(readmes, file)
		}
	}
	for _, file := range readmes {
		x.served.add(relative(j.root, filepath.Dir(file)), file)
	}
	for kind := range j.config.table("jekyll-archives", "permalinks") {
		x.unknown.addPattern(j.config.text("jekyll-archives", "permalinks", kind))
	}
	if j.config.get("jekyll-archives") != nil || isDir(join(j.root, "_plugins")) {
		x.unknown = append(x.unknown, "/tag", "/tags", "/category", "/categories")
	}
	return x
}

var permalinkStyles = map[string]string{
	"":        "/:categories/:year/:month/:day/:title:output_ext",
	"date":    "/:categories/:year/:month/:day/:title:output_ext",
	"pretty":  "/:categories/:year/:month/:day/:title/",
	"ordinal": "/:categories/:year/:y_day/:title:output_ext",
	"none":    "/:categories/:title:output_ext",
}

func (j *jekyll) add(x *jekyllIndex, file string) {
	name := relative(j.root, file)
	if dir := j.config.text("collections_dir"); dir != "" && strings.HasPrefix(name, dir+"/_") {
		name = name[len(dir)+1:]
	}
	before, rest, isSpecial := strings.Cut("/"+name, "/_")
	collection, inCollection, _ := strings.Cut(rest, "/")
	isCollected := collection == "posts" || j.config.get("collections", collection) != nil
	if isSpecial && !isCollected && !slices.Contains(j.config.texts("include"), "_"+collection) {
		return
	}
	if extension := path.Ext(name); !isPageFile(name) {
		if extension == ".scss" || extension == ".sass" {
			name = withoutExtension(name) + ".css"
		}
		x.served.add(strings.Replace("/"+name, "/_", "/", 1), file)
		return
	}
	matter, hasMatter := frontMatter(ReadText(file))
	stem := withoutExtension(path.Base(name))
	values := map[string]string{"path": path.Dir(name), "basename": stem, "name": stem, "collection": collection, "output_ext": ".html"}
	style := j.config.text("permalink")
	style = cmp.Or(permalinkStyles[style], style)
	suffix, kind := ":output_ext", "pages"
	if strings.HasSuffix(style, "/") && (hasMatter || path.Ext(name) != ".html") {
		suffix = "/"
	}
	pattern := "/:path/:basename" + suffix
	switch m := leadingDate().FindStringSubmatch(stem); {
	case collection == "posts" && m != nil:
		x.posts[stem], x.posts[withoutExtension(inCollection)] = file, file
		addDate(values, stem)
		categories := strings.Fields(strings.Join(append(matter.texts("categories"), matter.texts("category")...), " "))
		values["categories"] = strings.ToLower(path.Join(before, path.Join(categories...)))
		pattern, kind, stem = style, "posts", m[4]
	case isCollected:
		values["path"] = withoutExtension(inCollection)
		pattern, kind = cmp.Or(j.config.text("collections", collection, "permalink"), "/:collection/:path"+suffix), collection
	case stem == "index":
		pattern = "/:path/"
	}
	addDate(values, fmt.Sprint(matter.get("date")))
	values["title"] = cmp.Or(matter.text("slug"), stem)
	values["slug"] = strings.ToLower(values["title"])
	pattern = cmp.Or(matter.text("permalink"), j.defaultPermalink(name, kind), pattern)
	address, known := fillPermalink(cmp.Or(permalinkStyles[pattern], pattern), values)
	if !known {
		x.unknown.addPattern(pattern)
	}
	x.addresses[file] = address
	x.served.add(address, file)
	for _, former := range matter.texts("redirect_from") {
		x.served.add(former, file)
	}
}

// defaultPermalink returns the last that the settings' defaults give a file.
func (j *jekyll) defaultPermalink(name, kind string) (pattern string) {
	defaults, _ := j.config.get("defaults").([]any)
	for _, item := range defaults {
		table, _ := item.(map[string]any)
		rule := settings(table)
		if strings.HasPrefix(name, rule.text("scope", "path")) && cmp.Or(rule.text("scope", "type"), kind) == kind {
			pattern = cmp.Or(rule.text("values", "permalink"), pattern)
		}
	}
	return pattern
}

var themeAsset = patterns.Lazy(`^/assets/.*\.(?:css|js|json)$`)

func (j *jekyll) Resolve(from string, l Link) Target {
	x := j.index()
	page, isPage := x.addresses[from]
	hasTheme := j.config.get("theme") != nil || j.config.get("remote_theme") != nil
	switch {
	case l.Rel == links.RelPost:
		return Target{Path: cmp.Or(x.posts[strings.TrimPrefix(l.Path, "/")], under(join(j.root, "_posts"), l.Path+".md")), Fragment: l.Fragment}
	case l.Rel == links.RelPage:
		file := under(j.root, l.Path)
		return Target{Path: cmp.Or(firstFile(under(join(j.root, j.config.text("collections_dir")), l.Path)), file), Fragment: l.Fragment}
	case l.Rel == links.RelInclude && strings.HasPrefix(l.Path, "_includes/"):
		file := under(j.root, strings.Replace(l.Path, "_includes", cmp.Or(j.config.text("includes_dir"), "_includes"), 1))
		return Target{Path: file, Computed: hasTheme && !isFile(file)}
	case l.Rel == links.RelInclude:
		return Target{}
	case !isPage && !isPageFile(from) && !strings.Contains("/"+relative(j.root, from), "/_"):
		page = "/" + relative(j.root, from)
	case !isPage && l.Rel != links.RelAddress && !strings.HasPrefix(l.Path, "/"):
		return computed // it is a part of other pages
	}
	base := j.config.text("baseurl")
	address := withoutBase(base, addressFrom(strings.TrimSuffix(base, "/")+page, l.Path))
	seeming := seemingPath(j.root, from, l.Path)
	switch {
	case l.Rel == links.RelAddress:
		address, seeming = path.Clean("/"+l.Path), under(j.root, l.Path)
	case l.Path == "":
		return Target{}
	}
	if to, found := x.served.find(address, l.Fragment); found {
		return to
	}
	switch {
	case l.Rel != links.RelAddress && isFile(seeming): // a link to a source, which a plugin and GitHub's own view follow
		return Target{Path: seeming, Fragment: l.Fragment}
	case x.unknown.has(address), madeForEverySite().MatchString(address), hasTheme && themeAsset().MatchString(address):
		return computed
	}
	return unserved(seeming)
}

func (j *jekyll) Anchors(string, []byte) (more []string, complete bool) {
	return j.index().layoutIDs, true
}

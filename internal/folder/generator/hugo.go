package generator

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
)

// hugo serves each file of its content folders as a folder of that name, in lower case.
type hugo struct {
	root   string
	config settings
	mounts []hugoMount
	homes  []string // the project and its themes, which have layouts, static files and assets
	index  func() *hugoIndex
}

// A hugoMount is a folder of content.
type hugoMount struct{ dir, target, language string }

func findHugo(in Dir, forced bool) Site {
	config := settings{}
	file := in.First("hugo.toml", "hugo.yaml", "hugo.yml", "hugo.json")
	plain := in.First("config.toml", "config.yaml", "config.yml", "config.json")
	var split []string
	if in.Has("config") {
		split = filesIn(in.Join("config/_default"))
	}
	for _, part := range append(split, cmp.Or(file, plain)) {
		name, _, _ := strings.Cut(filepath.Base(part), ".")
		if read := readSettings(part); name == "hugo" || name == "config" {
			maps.Copy(config, read)
		} else if len(read) > 0 {
			config[name] = map[string]any(read)
		}
	}
	// Other programs have a config.toml too.
	if !forced && file == "" && split == nil && (config.get("baseURL") == nil || !in.Has("content")) {
		return nil
	}
	h := &hugo{root: in.Path, config: config, homes: []string{in.Path}}
	for _, theme := range config.texts("theme") {
		h.homes = append(h.homes, join(in.Join(cmp.Or(config.text("themesDir"), "themes")), theme))
	}
	if parent := filepath.Dir(in.Path); isFile(join(parent, "theme.toml")) { // it is a theme's example
		h.homes = append(h.homes, parent)
	}
	h.mounts = hugoMounts(in, config)
	if forced && !isDir(h.mounts[len(h.mounts)-1].dir) {
		h.mounts = []hugoMount{{dir: in.Path}}
	}
	h.index = sync.OnceValue(h.readIndex)
	return h
}

// hugoMounts returns the folders of content, the most particular first.
func hugoMounts(in Dir, config settings) (mounts []hugoMount) {
	for _, mount := range hugoModuleMounts(config) {
		if target, isContent := strings.CutPrefix(mount.text("target"), "content"); isContent {
			languages := append(mount.texts("sites", "matrix", "languages"), mount.text("lang"))
			mounts = append(mounts, hugoMount{in.Join(mount.text("source")), target, languages[0]})
		}
	}
	for _, language := range slices.Sorted(maps.Keys(config.table("languages"))) {
		if dir := config.text("languages", language, "contentDir"); dir != "" {
			mounts = append(mounts, hugoMount{dir: in.Join(dir), language: language})
		}
	}
	return append(mounts, hugoMount{dir: in.Join(cmp.Or(config.text("contentDir"), "content"))})
}

func hugoModuleMounts(config settings) (mounts []settings) {
	list, _ := config.get("module", "mounts").([]any)
	for _, item := range list {
		if mount, ok := item.(map[string]any); ok {
			mounts = append(mounts, mount)
		}
	}
	return mounts
}

func (h *hugo) Dialect() links.Dialect { return links.Hugo }

func (h *hugo) mountOf(file string) (hugoMount, bool) {
	i := slices.IndexFunc(h.mounts, func(m hugoMount) bool { return within(m.dir, file) })
	return h.mounts[max(i, 0)], i >= 0
}

func (h *hugo) Holds(file string) bool {
	_, isContent := h.mountOf(file)
	top, _, _ := strings.Cut(relative(h.root, file), "/")
	return isContent || within(h.root, file) && slices.Contains([]string{"layouts", "archetypes", "assets", "static", "themes"}, top)
}

func (h *hugo) Resolve(from string, l Link) Target {
	x := h.index()
	page := x.bySource[from]
	if static := join(h.root, "static"); page == nil && within(static, from) {
		page = &hugoPage{address: "/" + relative(static, from), name: "/"}
	}
	switch {
	case page == nil, page.isPart && !strings.HasPrefix(l.Path, "/") && l.Rel == "":
		return computed
	case l.Path == "":
		return Target{Path: from, Fragment: l.Fragment}
	}
	byName := l.Rel == links.RelPage || l.Rel == links.RelInclude
	address := withoutBase(x.base, addressFrom(x.base+page.address, l.Path))
	if to, found := x.served.find(address, l.Fragment); found && !byName {
		return to
	}
	if byName || x.hasHooks {
		if file, found := x.pageNamed(page, l.Path, byName); found {
			return Target{Path: file, Fragment: l.Fragment, Computed: file == ""}
		}
	}
	mount, _ := h.mountOf(from)
	seeming := seemingPath(mount.dir, from, l.Path)
	// Hooks and shortcodes look among the page's own files, and in assets.
	if x.hasHooks || l.Kind == links.Embed || l.Rel == links.RelAsset {
		files := []string{seeming}
		for _, home := range h.homes {
			files = append(files, under(join(home, "assets"), strings.TrimPrefix(l.Path, "/assets/")), under(join(home, "static"), l.Path))
		}
		if file := firstFile(files...); file != "" {
			return Target{Path: file, Fragment: l.Fragment}
		}
	}
	if x.unknown.has(address) || madeForEverySite().MatchString(address) || bytes.Contains(x.hooks, []byte(`"`+l.Path+`"`)) {
		return computed
	}
	return unserved(seeming)
}

var (
	shortcodeCall = patterns.Lazy(`\{\{[<%]\s*([\w/.-]+)\s*(?:\w+=)?"?([^\s"]*)`)
	// makesAnchors matches a template that may write headings or ids of its own.
	makesAnchors = patterns.Lazy(`(?m)\bid="?[^"\s]*\{\{|<h[1-6]|^\s*#{1,6} |^: |\.RenderShortcodes|\.Content\b|readFile`)
)

// Anchors takes a shortcode that names a page for an include.
func (h *hugo) Anchors(file string, content []byte) (more []string, complete bool) {
	x := h.index()
	page := x.bySource[file]
	if page == nil {
		return nil, true
	}
	more, complete = slices.Clone(x.layoutIDs), true
	for _, call := range shortcodeCall().FindAllSubmatch(content, -1) {
		if !x.anchoring[string(call[1])] {
			continue
		}
		if included, _ := x.pageNamed(page, string(call[2]), true); included != "" && len(call[2]) > 0 {
			anchors, _ := x.included.LoadOrStore(included, sync.OnceValue(func() []string { return anchorsOf(included, links.Hugo) }))
			more = append(more, anchors.(func() []string)()...)
		} else {
			complete = false
		}
	}
	return more, complete
}

package generator

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
)

var (
	vitePressInclude = patterns.Lazy(`@include:\s*([^\s#{]+?\.md)`)
	vitePressConfig  = patterns.Lazy(`\.m?[jt]s$`)
	// vitePressParameter matches a parameter of a rewrite: its name, its pattern and its modifier.
	vitePressParameter = patterns.Lazy(`:(\w+)(\([^)]*\))?([*+?]?)`)
	vitePressDynamic   = patterns.Lazy(`\\\[[^/]+?\\\]`)
	vitePressOutput    = patterns.Lazy(`^(?:sitemap\.xml|404(?:\.html)?|llms(?:-full)?\.txt|hashmap\.json|(?:feed|rss|atom)\.(?:rss|xml|atom))$`)
)

type vitePress struct {
	top, src, base string
	configs        []string // those in .vitepress
	rewrites       []addressRule
	opaque         bool // code rewrites addresses
	routes         func() vitePressRoutes
	includes       includeIndex
}

type vitePressRoutes struct {
	pages      map[string]string // by address, without an extension
	dynamic    []*regexp.Regexp
	navigation []string
}

func findVitePress(in Dir, forced bool) Site {
	if !forced && !in.Has(".vitepress") {
		return nil
	}
	v := &vitePress{top: in.Path, src: in.Path}
	for _, dir := range []Dir{readDir(in.Join(".vitepress")), readDir(in.Join(".vitepress/config"))} {
		for _, entry := range dir.Entries {
			if file := dir.Join(entry.Name()); vitePressConfig().MatchString(file) && strings.HasPrefix(relative(in.Path, file), ".vitepress/config") {
				v.configs = append(v.configs, file)
				v.readConfig(ReadText(file))
			}
		}
	}
	v.routes = sync.OnceValue(v.findRoutes)
	return v
}

func (v *vitePress) readConfig(script []byte) {
	for _, p := range scriptProperties(script) {
		switch {
		case p.key == "srcDir" && p.text() != "":
			v.src = join(v.top, p.value)
		case p.key == "base" && p.owner.parent == nil && !isSidebarGroup(p.owner):
			v.base = p.text()
		case p.key == "rewrites" && p.object != nil:
			for _, rewrite := range p.object.properties {
				v.addRewrite(rewrite.key, rewrite.text())
			}
		}
	}
	v.opaque = v.opaque || v.rewrites == nil && regexp.MustCompile(`(?m)^\s*rewrites\b`).Match(script)
}

// addRewrite translates a rule in the syntax of path-to-regexp.
func (v *vitePress) addRewrite(from, to string) {
	pattern, end := "^", 0
	for _, m := range vitePressParameter().FindAllStringSubmatchIndex(from, -1) {
		pattern += regexp.QuoteMeta(from[end:m[0]])
		part, modifier := "[^/]+", from[m[6]:m[7]]
		if m[4] >= 0 {
			part = from[m[4]:m[5]]
		} else if modifier == "*" || modifier == "+" {
			part = "." + modifier
		}
		pattern, end = pattern+"(?P<"+from[m[2]:m[3]]+">"+part+")", m[1]
	}
	rule, err := regexp.Compile(pattern + regexp.QuoteMeta(from[end:]) + "$")
	if err != nil || to == "" || strings.ContainsAny(from[end:], "(*{") {
		v.opaque = true
		return
	}
	v.rewrites = append(v.rewrites, addressRule{rule, vitePressParameter().ReplaceAllString(to, "$${$1}")})
}

func (v *vitePress) findRoutes() vitePressRoutes {
	routes := vitePressRoutes{pages: map[string]string{}, navigation: slices.Clone(v.configs)}
	for _, file := range filesIn(v.src) {
		isConfig := vitePressConfig().ReplaceAllString(filepath.Base(file), "") == "config"
		if isConfig && bytes.Contains(ReadText(file), []byte("defineAdditionalConfig(")) {
			routes.navigation = append(routes.navigation, file)
		}
		if !strings.HasSuffix(file, ".md") {
			continue
		}
		address := strings.TrimSuffix(v.addressOf(file), ".md")
		routes.pages[address] = file
		if quoted := regexp.QuoteMeta(address); vitePressDynamic().MatchString(quoted) {
			if route, err := regexp.Compile("^" + vitePressDynamic().ReplaceAllString(quoted, ".+") + "$"); err == nil {
				routes.dynamic = append(routes.dynamic, route)
			}
		}
	}
	return routes
}

func (v *vitePress) addressOf(file string) string {
	return applyAddressRules(v.rewrites, relative(v.src, file))
}

func (*vitePress) Dialect() links.Dialect { return links.VitePress }

func (v *vitePress) Holds(file string) bool {
	if within(join(v.top, ".vitepress"), file) {
		return slices.Contains(v.configs, file)
	}
	return within(v.src, file)
}

func (v *vitePress) Includers(file string) []string {
	return v.includes.of(file, v, v.src, vitePressInclude())
}

func (v *vitePress) Navigation() []string { return v.routes().navigation }

func isSidebarGroup(o *scriptObject) bool { return o.get("items").key != "" || o.get("link").key != "" }

// ReadNavigation returns the link properties whose addresses are certain.
func (v *vitePress) ReadNavigation(_ string, content []byte) (found []links.Link, _ error) {
	properties := scriptProperties(content)
	groups := map[string]*scriptObject{} // by the declaration that gives their items
	for _, p := range properties {
		if p.key == "items" && !p.quoted {
			groups[p.value] = p.owner
		}
	}
	at := cursor{text: content}
	for _, p := range properties {
		if p.key != "link" || p.text() == "" {
			continue
		}
		ref := p.value
		if base := sidebarBase(p.owner, groups); base != nil && !strings.Contains(ref, ":") {
			if base.text() == "" {
				continue
			}
			ref = strings.ReplaceAll(base.value+ref, "//", "/")
		}
		if ref[0] == '/' || strings.Contains(ref, "://") {
			found = append(found, at.linkAt(p.offset, ref))
			found[len(found)-1].Text = p.owner.get("text").text()
		}
	}
	return found, nil
}

// sidebarBase returns the base of the nearest group around an item that has one, or nil.
func sidebarBase(item *scriptObject, groups map[string]*scriptObject) *scriptProperty {
	for depth := 0; item != nil && depth < 32; depth++ {
		if base := item.get("base"); base.key != "" && isSidebarGroup(item) {
			return base
		}
		item = cmp.Or(item.parent, groups[item.declaration])
	}
	return nil
}

// MoreLinks returns the relative links of a front page's buttons and features, and of prev and next.
func (v *vitePress) MoreLinks(_ string, content []byte) (found []links.Link) {
	root := yamlFrontMatter(content, "link")
	for _, section := range []string{"hero", "features", "prev", "next"} {
		yamlStrings(yamlChild(root, section), "", func(key string, n *yaml.Node) {
			if (key == "link" || key == "src") && !strings.Contains(n.Value, ":") {
				found = append(found, yamlLink(n, "", links.Anchor))
			}
		})
	}
	return found
}

// Anchors cannot tell those of a page that has components in the place of sections.
func (*vitePress) Anchors(_ string, content []byte) (more []string, complete bool) {
	complete = true
	for line := range proseLines(content) {
		if bytes.HasPrefix(line, []byte("##")) {
			return nil, true
		}
		complete = complete && (len(line) < 2 || line[0] != '<' || line[1] < 'A' || line[1] > 'Z')
	}
	return nil, complete
}

func (v *vitePress) Resolve(from string, l Link) Target {
	isSourceFile := strings.HasPrefix(l.Rel, "wend:")
	switch {
	case l.Path == "":
		return Target{}
	case isSourceFile && l.Path[0] == '@':
		return fileTarget(join(v.src, l.Path[1:]), l)
	case isSourceFile, l.Kind == links.Embed && l.Path[0] != '/' && isFile(besideFile(from, l.Path)):
		return fileTarget(besideFile(from, l.Path), l)
	case l.Path[0] == '@' || l.Path[0] == '~': // an alias of Vite's
		return computed
	}
	page, ref := "", l.Path
	if within(v.src, from) {
		page = strings.TrimPrefix(v.addressOf(from), "public/")
	}
	// Markdown's links are given the base, and raw HTML has to spell it.
	if (l.InHTML || isBuiltFile(from)) && len(v.base) > 1 && strings.HasPrefix(ref, v.base) {
		ref = "/" + ref[len(v.base):]
	}
	address, inside := followAddress(page, ref)
	if !inside && len(v.base) <= 1 {
		address, _ = followAddress("", "/"+address)
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(address, ".html"), ".md")
	if stem == "" || strings.HasSuffix(stem, "/") {
		stem += "index"
	}
	routes, public := v.routes(), join(v.src, "public")
	file := cmp.Or(routes.pages[stem], routes.pages[stem+"/index"])
	if file == "" {
		file = firstFile(join(public, address), join(public, stem+".html"), join(public, stem+"/index.html"))
	}
	if file == "" && !isMarkdownFile(address) {
		file = firstFile(join(v.src, address))
	}
	isPage := l.Kind != links.Embed && (path.Ext(stem) == "" || stem != address)
	switch {
	case file != "":
		return fileTarget(file, l)
	case v.opaque && isPage && isFile(join(v.src, stem+".md")):
		return fileTarget(join(v.src, stem+".md"), l)
	case v.opaque && isPage, !inside && len(v.base) > 1, vitePressOutput().MatchString(address),
		slices.ContainsFunc(routes.dynamic, func(route *regexp.Regexp) bool { return route.MatchString(stem) }):
		return computed
	case isPage && isFile(join(v.src, stem+".md")): // it has been given another address
		return fileTarget(join(v.src, stem+".html"), l)
	case isPage:
		return fileTarget(join(v.src, stem+".md"), l)
	case ref[0] == '/':
		return fileTarget(join(public, address), l)
	}
	return fileTarget(besideFile(from, ref), l)
}

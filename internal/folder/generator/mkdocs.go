package generator

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

var (
	mkDocsSnippet = patterns.Lazy(`-8<-+\s+["']?([^"'\s:]+)`)
	mkDocsComment = patterns.Lazy(`<!--(.*?)-->`)
	// mkDocsGenerated matches what plugins replace with headings.
	mkDocsGenerated = patterns.Lazy(`^(?:::: ?\S|\[TAGS\]|!!swagger|\[OAD\()`)
	mkDocsMacro     = patterns.Lazy(`^(?:\{\{.*\(|\{%-? *(?:for|include))`)
	// mkDocsOutput matches what MkDocs, its themes and common plugins add to a site.
	mkDocsOutput = patterns.Lazy(`^(?:sitemap\.xml(?:\.gz)?|404\.html|search\.html|search/search_index\.json|objects\.inv|feed_\w+\.(?:xml|json)|` +
		`llms(?:-full)?\.txt|print_page(?:/|\.html)|img/favicon\.ico|assets/images/(?:favicon\.png|social/.*)|assets/\w+/(?:bundle|main|palette)\..*)$`)
	// mkDocsPageMakers are plugins that add pages which have no file in docs_dir.
	mkDocsPageMakers = strings.Fields("gen-files monorepo multirepo api-autonav autoapi mkapi simple gallery mkdoxy projects coverage")
	// mkDocsNameFinders are plugins that find a page by its file's name alone.
	mkDocsNameFinders = strings.Fields("autolinks ezlinks roamlinks obsidian-bridge wikilinks")
)

type mkDocs struct {
	top, config, docs string
	theme             string // custom_dir, or ""
	base              string // the path of site_url, which ends in a slash
	directoryURLs     bool
	hasHooks          bool
	snippets          []string            // base_path
	plugins           map[string]settings // by name
	byName            func() map[string]string
	includes          includeIndex
}

func findMkDocs(in Dir, forced bool) Site {
	m := &mkDocs{top: in.Path, config: in.First("mkdocs.yml", "mkdocs.yaml"), base: "/"}
	if m.config == "" && !forced {
		return nil
	}
	config := readMkDocsConfig(m.config, 0)
	m.docs = in.Join(cmp.Or(config.text("docs_dir"), "docs"))
	if m.config == "" && !isDir(m.docs) {
		m.docs = in.Path
	}
	if dir := config.text("theme", "custom_dir"); dir != "" {
		m.theme = in.Join(dir)
	}
	if u, err := weburl.Parse(config.text("site_url")); err == nil {
		m.base = strings.TrimSuffix(u.Path(), "/") + "/"
	}
	m.directoryURLs = !slices.Contains([]string{"false", "no", "off"}, strings.ToLower(config.text("use_directory_urls")))
	m.hasHooks, m.plugins = config.get("hooks") != nil, mkDocsEntries(config.get("plugins"))
	for _, dir := range mkDocsEntries(config.get("markdown_extensions"))["pymdownx.snippets"].texts("base_path") {
		m.snippets = append(m.snippets, in.Join(strings.NewReplacer("$config_dir", ".", "$docs_dir", relative(m.top, m.docs)).Replace(dir)))
	}
	m.snippets = append(m.snippets, m.top)
	m.byName = sync.OnceValue(func() map[string]string {
		files := map[string]string{}
		for _, file := range filesIn(m.docs) {
			files[wikiKey(filepath.Base(file))] = file
		}
		return files
	})
	return m
}

// readMkDocsConfig reads the settings with those that they inherit. Every scalar is a string.
func readMkDocsConfig(file string, depth int) settings {
	root, _ := yamlRoot(ReadText(file)) // ReadNavigation reports the error
	config, _ := mkDocsValue(root).(map[string]any)
	if parent := settings(config).text("INHERIT"); parent != "" && depth < 10 {
		inheritSettings(config, readMkDocsConfig(besideFile(file, parent), depth+1))
	}
	return config
}

func inheritSettings(own, parent map[string]any) {
	for key, value := range parent {
		ownTable, isOwnTable := own[key].(map[string]any)
		if table, isTable := value.(map[string]any); isTable && isOwnTable {
			inheritSettings(ownTable, table)
		} else if own[key] == nil {
			own[key] = value
		}
	}
}

// mkDocsValue takes the default of an !ENV tag, and passes over other tags.
func mkDocsValue(n *yaml.Node) any {
	switch {
	case n.Tag == "!ENV" && len(n.Content) > 1:
		return n.Content[len(n.Content)-1].Value
	case n.Tag == "!ENV", n.Tag == "!!null":
		return nil
	case n.Kind == yaml.AliasNode && n.Alias != nil:
		return n.Alias.Value
	case n.Kind == yaml.SequenceNode:
		var list []any
		for _, item := range n.Content {
			list = append(list, mkDocsValue(item))
		}
		return list
	case n.Kind == yaml.MappingNode:
		table := map[string]any{}
		for i := 0; i+1 < len(n.Content); i += 2 {
			table[n.Content[i].Value] = mkDocsValue(n.Content[i+1])
		}
		return table
	}
	return n.Value
}

// mkDocsEntries reads plugins or extensions, which are a table, or a list of names and tables.
func mkDocsEntries(value any) map[string]settings {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	entries := map[string]settings{}
	for _, item := range list {
		table, _ := item.(map[string]any)
		if name, isName := item.(string); isName {
			table = map[string]any{name: nil}
		}
		for name := range table {
			entries[strings.TrimPrefix(path.Base(name), "mkdocs-")] = settings(table).table(name)
		}
	}
	return entries
}

func (m *mkDocs) uses(plugins ...string) bool {
	return slices.ContainsFunc(plugins, func(name string) bool {
		_, used := m.plugins[name]
		return used
	})
}

func (*mkDocs) Dialect() links.Dialect { return links.MkDocs }

func (m *mkDocs) Holds(file string) bool {
	if file == m.config || within(m.docs, file) || m.theme != "" && within(m.theme, file) {
		return true
	}
	// A README that a page includes is still read on its own.
	return isMarkdownFile(file) && filepath.Dir(file) != m.top && within(m.top, file) && m.Includers(file) != nil
}

func (m *mkDocs) Includers(file string) []string {
	return m.includes.of(file, m, m.docs, mkDocsSnippet())
}

func (m *mkDocs) Navigation() []string {
	if m.config == "" {
		return nil
	}
	return []string{m.config}
}

func (m *mkDocs) ReadNavigation(_ string, content []byte) (found []links.Link, _ error) {
	root, err := yamlRoot(content)
	if err != nil {
		return nil, fmt.Errorf("malformed settings: %w", err)
	}
	yamlStrings(yamlChild(root, "nav"), "", func(title string, n *yaml.Node) {
		// Plugins give a meaning to patterns and directives.
		if !strings.HasPrefix(n.Value, "...") && n.Value[0] != '!' && !strings.ContainsAny(n.Value, "*|") {
			found = append(found, yamlLink(n, title, links.Anchor))
		}
	})
	theme := yamlChild(root, "theme")
	for _, files := range []*yaml.Node{yamlChild(theme, "logo"), yamlChild(theme, "favicon"), yamlChild(root, "extra_css"), yamlChild(root, "extra_javascript")} {
		yamlStrings(files, "", func(key string, n *yaml.Node) {
			if key == "" || key == "path" {
				found = append(found, yamlLink(n, "", links.Embed))
			}
		})
	}
	slices.SortStableFunc(found, func(a, b links.Link) int { return cmp.Compare(a.Line, b.Line) })
	return found, nil
}

// Anchors takes the names of options in a page's comments for anchors if the site has
// hooks, since a comment is how a page calls one. Material's hook puts "+" before them.
func (m *mkDocs) Anchors(_ string, content []byte) (more []string, complete bool) {
	if m.hasHooks {
		for _, comment := range mkDocsComment().FindAllSubmatch(content, -1) {
			for word := range strings.FieldsSeq(string(comment[1])) {
				more = append(more, "+"+word)
				if strings.ContainsAny(word, ".:") {
					more = append(more, word)
				}
			}
		}
	}
	hasMacros := m.uses("macros", "markdownextradata")
	for line := range proseLines(content) {
		if mkDocsGenerated().Match(line) || hasMacros && mkDocsMacro().Match(line) {
			return more, false
		}
	}
	return more, true
}

func (m *mkDocs) Resolve(from string, l Link) Target {
	switch {
	case l.Rel == links.RelPage:
		from = m.config
	case l.Rel == links.RelInclude || l.Rel == links.RelListing:
		return m.snippet(from, l)
	case m.theme != "" && within(m.theme, from) && !within(m.docs, from):
		if isFile(besideFile(from, l.Path)) {
			return Target{}
		}
		return computed // a template is at the address of each page that uses it
	case m.uses("tags") && strings.HasPrefix(l.Fragment, "tag:"):
		return computed
	case strings.HasPrefix(l.Fragment, "__") && !strings.HasSuffix(l.Fragment, "__"): // the theme's tabs, lines and controls
		l.Fragment = ""
	}
	if l.Path == "" {
		return fileTarget(from, l)
	}
	source, page := "", ""
	if from != m.config {
		source = relative(m.docs, from)
		page = m.addressOf(source)
	}
	ref, hasBase := l.Path, strings.HasPrefix(l.Path+"/", m.base)
	if hasBase {
		ref = "/" + ref[min(len(ref), len(m.base)):]
	}
	// MkDocs rewrites a Markdown link that names a file, and leaves all else to the browser.
	name, _ := followAddress(source, ref)
	if !within(m.docs, from) && from != m.config {
		name = relative(m.docs, besideFile(from, ref))
	}
	isPost := m.isInBlog(source)
	if file := m.file(name); file != "" && (!l.InHTML || isPost) {
		return fileTarget(file, l)
	}
	address, inside := followAddress(page, ref)
	if to, found := m.serve(address, l); found && inside {
		return to
	}
	if m.uses(mkDocsNameFinders...) {
		base := wikiKey(path.Base(ref))
		if file := cmp.Or(m.byName()[base], m.byName()[base+".md"]); file != "" {
			return fileTarget(file, l)
		}
	}
	isSource := isMarkdownFile(ref)
	switch {
	case m.uses(mkDocsPageMakers...) && !m.hasPagesBeside(name, isSource),
		ref[0] == '/' && !hasBase && !isSource,
		!inside && !isSource && m.base != "/",
		mkDocsOutput().MatchString(address) || mkDocsOutput().MatchString(name),
		m.isInBlog(address) && path.Ext(ref) == "" || isPost && l.InHTML,
		from == m.config && isDir(join(m.docs, name)):
		return computed
	case isSource && !l.InHTML || !l.InHTML && path.Ext(ref) != "" && path.Ext(ref) != ".html":
		return fileTarget(join(m.docs, name), l)
	case address == "" || isDir(join(m.docs, address)):
		address += "/index.md"
	}
	return fileTarget(join(m.docs, address), l)
}

// hasPagesBeside reports whether a page's folder has written pages, and so is not a plugin's.
func (m *mkDocs) hasPagesBeside(name string, isSource bool) bool {
	entries := readDir(join(m.docs, path.Dir(name))).Entries
	return isSource && !m.uses("simple") && len(entries) > 1
}

func (m *mkDocs) snippet(from string, l Link) Target {
	var files []string
	for _, dir := range m.snippets {
		files = append(files, join(dir, l.Path))
	}
	// The include-markdown and macros plugins look in the last two.
	files = append(files, besideFile(from, l.Path), join(m.docs, l.Path))
	return Target{Path: cmp.Or(firstFile(files...), files[0])}
}

// MoreLinks returns a post's related links, which name pages as nav does.
func (m *mkDocs) MoreLinks(file string, content []byte) (found []links.Link) {
	if !m.isInBlog(relative(m.docs, file)) {
		return nil
	}
	yamlStrings(yamlChild(yamlFrontMatter(content, "links"), "links"), "", func(key string, n *yaml.Node) {
		l := yamlLink(n, key, links.Anchor)
		if !strings.Contains(n.Value, ":") {
			l.Rel = links.RelPage
		}
		found = append(found, l)
	})
	return found
}

func (m *mkDocs) isInBlog(name string) bool {
	dir := path.Clean(cmp.Or(m.plugins["blog"].text("blog_dir"), "blog"))
	return m.uses("blog") && (dir == "." || strings.HasPrefix(name, dir+"/"))
}

// addressOf returns the address of a file in docs_dir.
func (m *mkDocs) addressOf(name string) string {
	if !m.directoryURLs || !isMarkdownFile(name) && path.Ext(name) != ".ipynb" {
		return name
	}
	stem := strings.TrimSuffix(name, path.Ext(name))
	if base := path.Base(stem); base == "index" || base == "README" {
		return name
	}
	return stem + "/"
}

// file returns the file of a name in docs_dir, the theme or the default language, or "".
func (m *mkDocs) file(name string) string {
	files := []string{join(m.docs, name)}
	if m.theme != "" {
		files = append(files, join(m.theme, name))
	}
	if file := firstFile(files...); file != "" || !m.uses("i18n") {
		return file
	}
	languages, _ := m.plugins["i18n"].get("languages").([]any)
	_, inLanguage, _ := strings.Cut(name, "/")
	for _, language := range languages {
		table, _ := language.(map[string]any)
		locale, ext := settings(table).text("locale"), path.Ext(name)
		files = append(files, join(m.docs, strings.TrimSuffix(name, ext)+"."+locale+ext), join(m.docs, locale+"/"+inLanguage), join(m.docs, locale+"/"+name))
	}
	return firstFile(files...)
}

// serve returns what the built site has at an address.
func (m *mkDocs) serve(address string, l Link) (to Target, found bool) {
	if file := m.file(address); file != "" && !isMarkdownFile(file) {
		return fileTarget(file, l), true
	}
	dir := strings.TrimSuffix(strings.TrimSuffix("/"+address, "/index.html"), "/")
	names := []string{dir + "/index.md", dir + "/README.md", dir + "/index.html"}
	if m.directoryURLs {
		names = append(names, dir+".md", dir+".ipynb")
	} else if !strings.HasSuffix(address, "/") {
		names = append(names, "/"+strings.TrimSuffix(address, ".html")+".md")
	}
	for _, name := range names {
		name = strings.TrimPrefix(name, "/")
		if file := m.file(name); file != "" {
			return fileTarget(file, l), true
		}
		moved, fragment, _ := strings.Cut(m.plugins["redirects"].text("redirect_maps", name), "#")
		if strings.Contains(moved, "://") {
			return Target{URL: moved}, true
		} else if moved != "" {
			return Target{Path: join(m.docs, moved), Fragment: cmp.Or(fragment, l.Fragment)}, true
		}
	}
	return Target{}, false
}

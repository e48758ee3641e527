package generator

import (
	"cmp"
	"fmt"
	"io/fs"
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
	antoraAttribute = patterns.Lazy(`\{[\w-]+\}`)
	// antoraID matches version@component:module:family$path.
	antoraID = patterns.Lazy(`^(?:([^@:$]+)@)?(?:(?:([^@:$]+):)?([^@:$]*):)?(?:([^@:$]+)\$)?([^:$]+)$`)
)

// An antora is one version of a component, or the part of it that lies beside an antora.yml.
type antora struct {
	root, name, version string
	attributes          settings
	// collects is set if an extension adds files while the site is built.
	collects bool
	// components returns all those in the repository.
	components func() []*antora
	// aliases returns the pages by their former names, each "module:path".
	aliases func() map[string]string
}

func findAntora(in Dir, forced bool) Site {
	if !forced && !in.Has("antora.yml") {
		return nil
	}
	a := readAntora(in.Path)
	a.components = sync.OnceValue(a.findComponents)
	a.aliases = sync.OnceValue(a.readAliases)
	return a
}

func readAntora(root string) *antora {
	s := readSettings(join(root, "antora.yml"))
	return &antora{
		root: root, name: s.text("name"), version: fmt.Sprint(s.get("version")),
		attributes: s.table("asciidoc", "attributes"), collects: s.get("ext", "collector") != nil,
	}
}

func (a *antora) findComponents() (found []*antora) {
	top := filepath.Dir(a.root)
	var files []string
	for _, entry := range readDir(top).Entries {
		files = append(files, join(top, entry.Name()+"/antora.yml"))
	}
	for dir := a.root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if readDir(dir).Has(".git") {
			files = filesIn(dir)
			break
		}
	}
	for _, file := range files {
		if filepath.Base(file) == "antora.yml" && isFile(file) {
			found = append(found, readAntora(filepath.Dir(file)))
		}
	}
	return found
}

func (a *antora) Dialect() links.Dialect { return links.Antora }

func (a *antora) Holds(file string) bool {
	return file == join(a.root, "antora.yml") || within(join(a.root, "modules"), file) && filepath.Ext(file) == ".adoc"
}

func (a *antora) Navigation() []string {
	return slices.DeleteFunc([]string{join(a.root, "antora.yml")}, func(file string) bool { return !isFile(file) })
}

// ReadNavigation returns the navigation files and the start page that antora.yml names.
func (a *antora) ReadNavigation(_ string, content []byte) (found []links.Link, err error) {
	var descriptor struct {
		Nav       []yaml.Node `yaml:"nav"`
		StartPage yaml.Node   `yaml:"start_page"`
	}
	if err := yaml.Unmarshal(content, &descriptor); err != nil {
		return nil, fmt.Errorf("read antora.yml: %w", err)
	}
	add := func(n yaml.Node, rel string) {
		if n.Value != "" {
			link := yamlLink(&n, "", links.Anchor)
			link.Rel = rel
			found = append(found, link)
		}
	}
	add(descriptor.StartPage, links.RelPage)
	for _, n := range descriptor.Nav {
		add(n, "")
	}
	slices.SortStableFunc(found, func(x, y links.Link) int { return cmp.Compare(x.Line, y.Line) })
	return found, nil
}

// place returns a file's module and its family's folder. A navigation file has no family.
func (a *antora) place(file string) (module, family string) {
	parts := strings.Split(relative(a.root, file), "/")
	if len(parts) < 3 || parts[0] != "modules" {
		return "ROOT", ""
	}
	if len(parts) == 3 {
		return parts[1], ""
	}
	if slices.Contains(parts, "_partials") {
		return parts[1], "partials"
	}
	return parts[1], parts[2]
}

// expand replaces the attributes that Antora and antora.yml define.
func (a *antora) expand(ref string) string {
	ref = strings.NewReplacer("{partialsdir}/", "partial$", "{examplesdir}/", "example$", "{attachmentsdir}/", "attachment$").Replace(ref)
	for range 2 { // a value may refer to another attribute
		ref = antoraAttribute().ReplaceAllStringFunc(ref, func(reference string) string {
			value := a.attributes.text(reference[1 : len(reference)-1])
			if value == "" || len(value)*len(ref) > 1<<20 {
				return reference
			}
			return strings.TrimSuffix(value, "@")
		})
	}
	return ref
}

func (a *antora) Resolve(from string, l Link) Target {
	_, family := a.place(from)
	ref := a.expand(l.Ref)
	name, fragment, _ := strings.Cut(ref, "#")
	isPart := family == "partials" || family == "examples"
	var to Target
	switch {
	case strings.Contains(ref, "{"):
		return computed
	case strings.Contains(ref, "://"):
		return Target{URL: ref}
	case filepath.Ext(from) == ".yml" && l.Rel == "":
		return Target{}
	case name == "" && isPart: // the id may be in any page that includes it
		return computed
	case name == "":
		return Target{Path: from, Fragment: fragment}
	case l.Rel == "" || l.Rel == links.RelAddress && !strings.Contains(name, "$"):
		to = a.address(from, name)
	default:
		to = a.resource(from, name, l)
	}
	if to.Computed || !isFile(to.Path) && (family == "examples" || a.mayCollect(to.Path) || isPart && a.existsForAnotherModule(from, name, l)) {
		return computed
	}
	to.Fragment = fragment
	return to
}

// mayCollect reports whether the build may add a missing file. Pages and images are
// taken to be complete in a module that has some.
func (a *antora) mayCollect(file string) bool {
	module, family := a.place(file)
	return a.collects && (family != "pages" && family != "images" || !isDir(join(a.root, "modules/"+module+"/"+family)))
}

// existsForAnotherModule reports whether a partial's reference works in the pages of some module.
func (a *antora) existsForAnotherModule(from, id string, l Link) bool {
	return l.Rel == "" || strings.HasPrefix(id, "./") || slices.ContainsFunc(readDir(join(a.root, "modules")).Entries, func(module fs.DirEntry) bool {
		return isFile(a.resource(join(a.root, "modules/"+module.Name()+"/pages/"+filepath.Base(from)), id, l).Path)
	})
}

// resource resolves a resource id.
func (a *antora) resource(from, id string, l Link) Target {
	m := antoraID().FindStringSubmatch(id)
	if m == nil {
		return Target{Path: join(filepath.Dir(from), id)}
	}
	version, component, module, family, name := m[1], m[2], m[3], m[4], m[5]
	ownModule, ownFamily := a.place(from)
	isInclude := l.Rel == links.RelInclude || l.Rel == links.RelListing
	if isInclude && name == id {
		return Target{Path: join(filepath.Dir(from), name)}
	}
	if component != "" {
		module = cmp.Or(module, "ROOT")
	}
	module = cmp.Or(module, ownModule)
	if l.Rel == links.RelAsset {
		family = cmp.Or(family, "image")
	}
	family = cmp.Or(family, "page") + "s"
	if family == "pages" && path.Ext(name) == "" {
		name += ".adoc"
	}
	if strings.HasPrefix(name, "./") && ownFamily != "" {
		name = path.Join(relative(join(a.root, "modules/"+ownModule+"/"+ownFamily), filepath.Dir(from)), name)
	}
	own := (component == "" || component == a.name) && (version == "" || version == a.version)
	to := computed
	if own {
		to = Target{Path: a.file(module, family, name)}
	}
	if isFile(to.Path) {
		return to
	}
	// A component's version may be spread over several folders.
	for _, other := range a.components() {
		if other.name != cmp.Or(component, a.name) || version != "" && other.version != version || component == "" && own && other.version != a.version {
			continue
		}
		if file := other.file(module, family, name); isFile(file) || to.Computed {
			to = Target{Path: file}
		}
	}
	if !to.Computed && !isFile(to.Path) && family == "pages" {
		return cmp.Or(a.aliasOf(module, name), to)
	}
	return to
}

func (a *antora) file(module, family, name string) string {
	dir := join(a.root, "modules/"+module)
	usual := join(dir, family+"/"+name)
	return cmp.Or(firstFile(usual, join(dir, "assets/"+family+"/"+name), join(dir, "pages/_"+family+"/"+name)), usual)
}

// aliasOf returns the page that has a name among its page-aliases.
func (a *antora) aliasOf(module, name string) Target {
	if file := a.aliases()[module+":"+name]; file != "" {
		return Target{Path: file}
	}
	return Target{}
}

func (a *antora) readAliases() map[string]string {
	aliases := map[string]string{}
	for _, file := range filesIn(join(a.root, "modules")) {
		module, family := a.place(file)
		if family != "pages" {
			continue
		}
		_, rest, _ := strings.Cut(string(ReadText(file)), "\n:page-aliases:")
		list, _, _ := strings.Cut(strings.ReplaceAll(rest, "\\\n", ""), "\n")
		for alias := range strings.SplitSeq(list, ",") {
			if m := antoraID().FindStringSubmatch(strings.TrimSpace(alias)); m != nil {
				aliases[cmp.Or(m[3], module)+":"+m[5]] = file
			}
		}
	}
	return aliases
}

// address resolves a URL, which is relative to the published page.
func (a *antora) address(from, ref string) Target {
	module, family := a.place(from)
	ref, _, _ = strings.Cut(ref, "?")
	name := path.Join(relative(join(a.root, "modules/"+module+"/pages"), filepath.Dir(from)), weburl.Unescape(ref))
	if family != "pages" || strings.HasPrefix(ref, "/") || strings.HasPrefix(name, "..") || path.Ext(name) == "" {
		return computed
	}
	if folder, rest, _ := strings.Cut(name, "/"); folder == "_images" || folder == "_attachments" {
		return Target{Path: a.file(module, folder[1:], rest)}
	}
	if stem, isPage := strings.CutSuffix(name, ".html"); isPage {
		name = stem + ".adoc"
		// The ROOT module's pages are published beside the other modules' folders.
		if other, rest, _ := strings.Cut(name, "/"); module == "ROOT" && isFile(a.file(other, "pages", rest)) {
			module, name = other, rest
		}
	}
	return Target{Path: a.file(module, "pages", name)}
}

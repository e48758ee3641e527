package generator

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
)

// This file holds what the generators share that give pages addresses of their own.

// servedFiles are the files that answer a built site's addresses. Hosts take an
// address with or without its last slash, ".html" or "index.html", and so do they.
// An empty path stands for a page that has no one source.
type servedFiles map[string]string

func addressKey(address string) string {
	key := strings.TrimSuffix(path.Clean("/"+address), ".html")
	return strings.TrimSuffix(strings.TrimSuffix(key, "/index"), "/")
}

// add leaves an address to the first file that claims it.
func (s servedFiles) add(address, file string) {
	if key := addressKey(address); s[key] == "" {
		s[key] = file
	}
}

// addFolder serves a folder's files as they are, below a prefix.
func (s servedFiles) addFolder(prefix, dir string) {
	for _, file := range filesIn(dir) {
		s.add(path.Join(prefix, relative(dir, file)), file)
	}
}

func (s servedFiles) find(address, fragment string) (Target, bool) {
	file, found := s[addressKey(address)]
	if found && file == "" {
		return computed, true
	}
	return Target{Path: file, Fragment: fragment}, found
}

// addressFrom returns the address that a browser asks for on a page at another.
func addressFrom(page, ref string) string {
	if strings.HasPrefix(ref, "/") {
		return path.Clean(ref)
	}
	return path.Join("/", page[:strings.LastIndexByte(page, '/')+1], ref)
}

// withoutBase returns an address as it is from a site's base path, if it is below that.
func withoutBase(base, address string) string {
	if rest, found := strings.CutPrefix(address+"/", strings.TrimSuffix(path.Clean("/"+base), "/")+"/"); found {
		return path.Clean("/" + rest)
	}
	return address
}

// unserved returns the target of a link that nothing answers: the path that it
// seems to mean, or the page that is missing there if that path exists.
func unserved(seeming string) Target {
	if isDir(seeming) {
		seeming = filepath.Join(seeming, "index.html")
	}
	if isFile(seeming) || isFile(seeming+".html") {
		seeming = filepath.Join(seeming, "index.html")
	}
	return Target{Path: seeming}
}

// seemingPath returns the file that a link would name in a plain folder.
func seemingPath(root, from, ref string) string {
	if strings.HasPrefix(ref, "/") {
		return under(root, ref)
	}
	return join(filepath.Dir(from), ref)
}

func withoutExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func isPageFile(name string) bool { return format.Is(format.ByName(name), format.Anchored) }

var literalID = patterns.Lazy(`id=["']([^"'{}<>\s]+)["']`)

// templateIDs returns the ids that the templates in some folders may give any page.
func templateIDs(dirs ...string) (ids []string) {
	for _, dir := range dirs {
		for _, file := range filesIn(dir) {
			text := ReadText(file)
			for _, m := range literalID().FindAllSubmatchIndex(text, -1) {
				// A pattern that starts with the space itself is many times slower.
				if m[0] > 0 && bytes.ContainsAny(text[m[0]-1:m[0]], " \t\r\n}\"'") {
					ids = append(ids, string(text[m[2]:m[3]]))
				}
			}
		}
	}
	return ids
}

// anchorsOf returns those of a file that a page takes in by other means than a link.
func anchorsOf(file string, dialect links.Dialect) []string {
	doc := links.Document{Dialect: dialect}
	_ = doc.Parse(ReadText(file), doc.Base, cmp.Or(format.ByName(file), format.Markdown)) // the file's own visit reports it
	return doc.Anchors
}

var permalinkToken = patterns.Lazy(`:[a-z_]+`)

// fillPermalink replaces a pattern's tokens, and reports whether it knew them all.
func fillPermalink(pattern string, values map[string]string) (address string, known bool) {
	known = true
	address = permalinkToken().ReplaceAllStringFunc(pattern, func(token string) string {
		value, found := values[token[1:]]
		known = known && found
		return value
	})
	if strings.HasSuffix(address, "/") {
		return strings.TrimSuffix(path.Clean("/"+address), "/") + "/", known
	}
	return path.Clean("/" + address), known
}

// leadingDate matches a date at the start of a file's name or of a value, and what follows it.
var leadingDate = patterns.Lazy(`^(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?(.*)`)

// addDate gives the tokens of a permalink their values, if text begins with a date.
func addDate(values map[string]string, text string) {
	if m := leadingDate().FindStringSubmatch(text); m != nil {
		values["year"], values["month"], values["day"] = m[1], m[2], m[3]
	}
}

// An unknownAddresses holds the beginnings of addresses that only a build can tell.
type unknownAddresses []string

// addPattern takes a permalink that could not be filled in.
func (u *unknownAddresses) addPattern(pattern string) {
	prefix, _, _ := strings.Cut(pattern, ":")
	prefix = addressKey(prefix)
	if !slices.Contains(*u, prefix) {
		*u = append(*u, prefix)
	}
}

func (u unknownAddresses) has(address string) bool {
	return slices.ContainsFunc(u, func(prefix string) bool { return strings.HasPrefix(addressKey(address)+"/", prefix+"/") })
}

// madeForEverySite matches feeds, sitemaps, error pages and a listing's later pages.
var madeForEverySite = patterns.Lazy(`(?:/(?:index|feed|rss|atom|sitemap)\.(?:xml|json)|^/(?:robots|llms)\.txt|^/404\.html|/page/?\d+)$`)

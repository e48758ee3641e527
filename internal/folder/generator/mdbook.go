package generator

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

var (
	mdBookInclude  = patterns.Lazy(`\{\{\s*#include\s+([^\s:}]+)`)
	mdBookChapter  = patterns.Lazy(`\]\(\s*<?([^)>#]+)`)
	mdBookRedirect = patterns.Lazy(`(?m)^[ \t]*["']([^"'\n]+)["'][ \t]*=[ \t]*["']([^"'\n]+)["']`)
	// mdBookOutput matches what every book has besides its chapters.
	mdBookOutput = patterns.Lazy(`^(?:(?:print|toc|404)\.html|favicon\.(?:png|svg)|(?:css|fonts|theme|FontAwesome)/.*\.(?:css|js|woff2?|ttf))$`)
)

type mdBook struct {
	top, config, src string
	base             string            // site-url
	chapters         map[string]bool   // by path; empty if they are not known
	first            string            // the chapter that is also the front page
	redirects        map[string]string // by address
	outer            func() *mdBook    // the book whose folder this one's is in, or nil
	includes         includeIndex
}

func findMDBook(in Dir, forced bool) Site {
	if !forced && !in.Has("book.toml") {
		return nil
	}
	b := &mdBook{top: in.Path, config: in.First("book.toml"), chapters: map[string]bool{}, redirects: map[string]string{}}
	b.outer = sync.OnceValue(func() *mdBook {
		outer, _ := findMDBook(readDir(filepath.Dir(b.top)), false).(*mdBook)
		return outer
	})
	config := readSettings(b.config)
	b.src, b.base = in.Join(cmp.Or(config.text("book", "src"), "src")), config.text("output", "html", "site-url")
	if b.config == "" && !isDir(b.src) {
		b.src = in.Path
	}
	for from, to := range config.table("output", "html", "redirect") {
		b.redirects[strings.TrimPrefix(from, "/")], _ = to.(string)
	}
	for _, match := range mdBookChapter().FindAllSubmatch(ReadText(join(b.src, "SUMMARY.md")), -1) {
		chapter := join(b.src, weburl.Unescape(strings.TrimSpace(string(match[1]))))
		b.chapters[chapter], b.first = true, cmp.Or(b.first, chapter)
	}
	for name := range config.table("preprocessor") {
		if strings.Contains(name, "summary") {
			clear(b.chapters)
		}
	}
	return b
}

func (*mdBook) Dialect() links.Dialect { return links.MDBook }

func (b *mdBook) Holds(file string) bool {
	isOutput := b.src == b.top && within(join(b.top, "book"), file)
	return file == b.config || b.chapters[file] || within(b.src, file) && !isOutput || b.isAnnex(file)
}

// isAnnex reports whether a page is in a folder beside src that has a summary and no
// settings. Such pages are published among the book's, and link to those by address.
func (b *mdBook) isAnnex(file string) bool {
	dir := filepath.Dir(file)
	return filepath.Dir(dir) == b.top && !within(b.src, file) && isMarkdownFile(file) &&
		isFile(join(dir, "SUMMARY.md")) && !isFile(join(dir, "book.toml"))
}

func (b *mdBook) Includers(file string) []string {
	return b.includes.of(file, b, b.src, mdBookInclude())
}

func (b *mdBook) Navigation() []string {
	if len(b.redirects) == 0 {
		return nil
	}
	return []string{b.config}
}

// ReadNavigation returns the targets of the redirects.
func (b *mdBook) ReadNavigation(_ string, content []byte) (found []links.Link, _ error) {
	at := cursor{text: content}
	for _, m := range mdBookRedirect().FindAllSubmatchIndex(content, -1) {
		from, to := strings.TrimPrefix(string(content[m[2]:m[3]]), "/"), string(content[m[4]:m[5]])
		if b.redirects[from] != to {
			continue
		}
		if !strings.Contains(to, "://") && to[0] != '/' {
			to = path.Join(path.Dir(from), to)
		}
		found = append(found, at.linkAt(m[4], to))
	}
	return found, nil
}

func (b *mdBook) Resolve(from string, l Link) Target {
	switch {
	case l.Path == "":
		return Target{}
	case l.Rel == links.RelInclude || l.Rel == links.RelListing || from == join(b.src, "SUMMARY.md"):
		return fileTarget(besideFile(from, l.Path), l)
	case from == b.config:
		return b.follow("", l, true, 0)
	case b.isAnnex(from) && strings.HasSuffix(l.Path, ".html") && !isFile(besideFile(from, l.Path)):
		if own := firstFile(besideFile(from, strings.TrimSuffix(l.Path, ".html")+".md")); own != "" {
			return fileTarget(own, l)
		}
		return b.followFromOutside(l)
	case !within(b.src, from):
		return Target{}
	}
	return b.follow(relative(b.src, from), l, b.chapters[from], 0)
}

// followFromOutside resolves an address from the book's top for a page that is published
// with it. A folder that the book does not have is another such publication.
func (b *mdBook) followFromOutside(l Link) Target {
	if dir, _, found := strings.Cut(path.Clean(l.Path), "/"); found && !isDir(join(b.src, dir)) {
		return computed
	}
	return b.follow("", l, true, 0)
}

// follow resolves a link from an address. From what is published, a page that
// SUMMARY.md leaves out is missing.
func (b *mdBook) follow(page string, l Link, published bool, redirects int) Target {
	ref, hasBase := l.Path, false
	if strings.HasPrefix(b.base, "/") && strings.HasPrefix(ref, b.base) {
		ref, hasBase = "/"+ref[len(b.base):], true
	}
	address, inside := followAddress(page, ref)
	if !inside && b.outer() != nil && path.Ext(address) == ".html" {
		l.Path = strings.TrimPrefix(address, "../")
		return b.outer().followFromOutside(l)
	}
	if !inside {
		return computed // something that is published beside the book
	}
	if address == "" || strings.HasSuffix(address, "/") || isDir(join(b.src, address)) && !isFile(join(b.src, address+".md")) {
		address = path.Join(address, "index.html")
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(address, ".html"), ".md")
	source := firstFile(join(b.src, stem+".md"))
	if path.Base(stem) == "index" && source == "" {
		source = readmeIn(readDir(join(b.src, path.Dir(stem))))
	}
	to, fragment, _ := strings.Cut(cmp.Or(b.redirects[stem+".html#"+l.Fragment], b.redirects[stem+".html"]), "#")
	switch {
	case strings.Contains(to, "://"):
		return Target{URL: to}
	case to != "" && redirects < 10:
		return b.follow(address, Link{Path: to, Fragment: cmp.Or(fragment, l.Fragment)}, published, redirects+1)
	case source != "" && (b.chapters[source] || !published || len(b.chapters) == 0):
		return fileTarget(source, l)
	case stem == "index" && b.first != "":
		return fileTarget(b.first, l)
	case source != "":
		return fileTarget(join(b.src, stem+".html"), l)
	case isFile(join(b.src, address)):
	case mdBookOutput().MatchString(address), strings.HasPrefix(ref, "/") && !hasBase:
		return computed
	case strings.HasSuffix(address, ".html"):
		address = stem + ".md"
	}
	return fileTarget(join(b.src, address), l)
}

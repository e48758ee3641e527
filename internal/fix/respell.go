package fix

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// This file spells a link to another file in the style of the old one. It tries
// spellings, the likeliest first, and lets the site's own rules say which leads there.

// A written is a reference, taken apart.
type written struct {
	prefix   string // what comes before the path: an origin, docsify's "#", "@site" or Antora's coordinates
	name     string // the path, unescaped
	suffix   string // the query and the fragment
	isURL    bool   // and no generator's own kind of name
	isAntora bool
	escape   bool // it has what is beyond ASCII percent-encoded
}

var (
	origin      = patterns.Lazy(`^(?:\w+:)?//[^/?#]*|^(?:/|index\.html)?#/`)
	coordinates = patterns.Lazy(`^@\w*|^[^/]*[:$]`)
	beyondASCII = patterns.Lazy(`%[89A-Fa-f][0-9A-Fa-f]`)
)

func (at *place) written() written {
	ref := at.link.Ref
	w := written{isURL: at.link.Syntax != links.Literal && !strings.HasPrefix(at.link.Rel, "wend:") || at.link.Rel == links.RelAddress, escape: beyondASCII().MatchString(ref)}
	w.isAntora = at.Dialect == links.Antora
	w.prefix = origin().FindString(ref)
	if strings.HasSuffix(w.prefix, "#/") {
		w.prefix = strings.TrimSuffix(w.prefix, "/")
	} else if w.prefix == "" {
		w.prefix = coordinates().FindString(ref[:strings.IndexAny(ref+"#", "?#")])
	}
	ref = ref[len(w.prefix):]
	end := strings.IndexAny(ref+"#", "?#")
	if name, hasSlash := strings.CutSuffix(ref[:end], "/"); hasSlash && pageExtension(name) != "" {
		end-- // a stray one, which some generators forgive
	}
	w.name, w.suffix = ref[:end], ref[end:]
	if w.isURL {
		w.name = weburl.Unescape(w.name)
	}
	return w
}

func (w written) with(prefix, name string) string {
	if w.isURL {
		segments := strings.Split(name, "/")
		for i := range segments {
			segments[i] = needsEscape().ReplaceAllStringFunc(segments[i], func(s string) string {
				if s[0] > '~' && !w.escape {
					return s
				}
				return weburl.Escape(s)
			})
		}
		name = strings.Join(segments, "/")
	}
	return prefix + name + w.suffix
}

var needsEscape = patterns.Lazy(`[ %#?:\\]|[^\x00-~]`)

// respell returns a reference that leads to where a file has gone, and that file. It is "" if none is found.
func (at *place) respell(former string, m move) (ref, file string) {
	if m.to == "" {
		return "", ""
	}
	w, tried, want := at.written(), map[string]bool{}, loose(m.to)
	info, err := os.Stat(m.to)
	isFile := err == nil && !info.IsDir()
	for ref := range w.spellings(filepath.ToSlash(former), filepath.ToSlash(at.path), move{from: filepath.ToSlash(m.from), to: filepath.ToSlash(m.to)}) {
		if tried[ref] {
			continue
		}
		tried[ref] = true
		// A page that names itself is known only by its folder.
		file, exists := at.file(ref)
		if exists && (file == m.to || !isFile && (loose(file) == want || m.from != m.to && !existsLoosely(m.to) && filepath.Dir(file) == filepath.Dir(m.to))) {
			return ref, file
		}
	}
	return "", ""
}

// spellings yields references for a move whose paths have slashes. The link's file is at now.
func (w written) spellings(former, now string, m move) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, to := range w.endings(m.to) {
			for prefix, name := range w.beginnings(former, now, m.from, to) {
				for _, name := range []string{name, withoutNumbers(name), strings.ReplaceAll(strings.ToLower(name), " ", "-")} {
					if name != "" && !yield(w.with(prefix, name)) {
						return
					}
				}
			}
		}
	}
}

func withoutNumbers(name string) string {
	segments := strings.Split(name, "/")
	for i := range segments {
		segments[i] = numberPrefix().ReplaceAllString(segments[i], "$1")
	}
	return strings.Join(segments, "/")
}

// endings returns a file's path as a link may end it, in the old link's style first.
func (w written) endings(file string) []string {
	extension, last := path.Ext(file), path.Base(w.name)
	isFolder := strings.HasSuffix(w.name, "/") || last == "." || last == ".."
	if !format.Is(format.ByName(file), format.Page) {
		if isFolder {
			return []string{file + "/", file}
		}
		return []string{file + pageExtension(w.name), file, file + "/"}
	}
	stem := strings.TrimSuffix(file, extension)
	short := filepath.ToSlash(withoutEnding(file))
	own := []string{short, stem}
	switch {
	case isFolder:
		own = []string{short + "/"}
	case pageExtension(w.name) == ".html" && short != stem:
		own = []string{stem + ".html", short + "/index.html"}
	case pageExtension(w.name) == ".html":
		own = []string{stem + ".html"}
	case pageExtension(w.name) != "":
		own = []string{file}
	case isIndex(last):
		own = []string{stem}
	}
	return append(own, short+"/", file, stem)
}

func pageExtension(name string) string {
	if format.Is(format.ByName(name), format.Page) {
		return path.Ext(name)
	}
	return ""
}

// antoraFile matches a file of an Antora module, and gives the module, the family and the path in that.
var antoraFile = patterns.Lazy(`/modules/([^/]+)/(page|partial|example|image|attachment)s/(.+)`)

// beginnings yields the prefixes and paths that may name to, which was at from.
func (w written) beginnings(former, now, from, to string) iter.Seq2[string, string] {
	var found [][2]string
	add := func(prefix string, names ...string) {
		for _, name := range names {
			found = append(found, [2]string{prefix, name})
		}
	}
	relative := func(base string) string {
		name, _ := filepath.Rel(filepath.FromSlash(base), filepath.FromSlash(to))
		name = filepath.ToSlash(name)
		if strings.HasSuffix(to, "/") {
			name += "/"
		}
		if strings.HasPrefix(w.name, "./") && !strings.HasPrefix(name, ".") {
			name = "./" + name
		}
		return name
	}
	if m := antoraFile().FindStringSubmatch(to); m != nil && w.isAntora {
		if strings.HasPrefix(w.name, "./") && strings.HasPrefix(to, path.Dir(now)+"/") {
			add(w.prefix, relative(path.Dir(now)))
		}
		add(w.prefix, m[3])
		add(m[1]+":", m[3])
		add(m[1]+":"+m[2]+"$", m[3])
	}
	isRelative := !strings.HasPrefix(w.name, "/")
	address := func(file string) string { return filepath.ToSlash(withoutEnding(file)) }
	switch {
	case !isRelative:
	case strings.EqualFold(loose(path.Join(path.Dir(former), w.name)), loose(from)):
		add(w.prefix, relative(path.Dir(now)))
	case loose(path.Join(address(former), w.name)) == loose(from):
		add(w.prefix, relative(address(now)))
	}
	// The link and the old path end alike, and what comes before that stays.
	head, top := strings.Split(strings.TrimSuffix(filepath.ToSlash(withoutEnding(w.name)), "/"), "/"), address(from)
	for n := commonEnd(looseSegments(w.name), looseSegments(from)); n > 0 && len(head) > 0; n-- {
		head, top = head[:len(head)-1], path.Dir(top)
	}
	if rest, inside := strings.CutPrefix(to, top+"/"); inside && !slices.Contains(head, "..") {
		add(w.prefix, strings.Join(append(head, rest), "/"))
	}
	if isRelative {
		add(w.prefix, relative(path.Dir(now)), relative(address(now)))
	}
	// Failing those, any start of the old link is tried with any end of the new path.
	old := strings.SplitAfter(w.name, "/")
	for kept := range old {
		for i := range len(to) - 1 {
			if to[i] == '/' && (kept > 0 || isRelative) {
				add(w.prefix, strings.Join(old[:kept], "")+to[i+1:])
			}
		}
	}
	return func(yield func(string, string) bool) {
		for _, f := range found {
			if !yield(f[0], f[1]) {
				return
			}
		}
	}
}

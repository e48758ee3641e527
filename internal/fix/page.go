package fix

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/parallel"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/internal/visit"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// A page is a local document, with its links as they are written.
type page struct {
	*folder.Written
	rules          *policy.Rules
	url            weburl.URL
	path, realPath string
	mediaType      string
	content        []byte
	obstacle       string // why it must not be edited

	before   []byte              // its content before an uncommitted move, once that is needed
	versions map[string]*version // by hash, and "" for today's
	meant    map[string]proposal // for the anchors that it lacks
}

// openAll reads the files that hold a result's problems, on all cores.
func (p *Planner) openAll(result *check.Result) {
	var paths []string
	for _, problem := range result.Problems {
		for _, s := range problem.Sources {
			if path, local := check.LocalPath(s.URL); local {
				paths = append(paths, path)
			}
		}
	}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	pages := make([]*page, len(paths))
	parallel.Each(len(paths), func(i int) { pages[i] = p.readPage(paths[i]) })
	for i, pg := range pages {
		p.keep(paths[i], pg)
	}
}

// open returns nil for what is no file that can be read.
func (p *Planner) open(path string) *page {
	if _, opened := p.pages[path]; !opened {
		p.keep(path, p.readPage(path))
	}
	return p.pages[path]
}

// keep lets a file be edited under only one of its names, which is the real one if that is among them.
func (p *Planner) keep(path string, pg *page) {
	p.pages[path] = pg
	if pg == nil {
		return
	}
	alias := p.byRealPath[pg.realPath]
	if alias != nil && alias.path == alias.realPath {
		alias, pg = pg, alias
	}
	p.byRealPath[pg.realPath] = pg
	if alias != nil {
		alias.obstacle = "the file is a symbolic link to another that is read"
	}
}

func (p *Planner) readPage(path string) *page {
	realPath, err := filepath.EvalSymlinks(path)
	info, errStat := os.Stat(path)
	if err != nil || errStat != nil || !info.Mode().IsRegular() || info.Size() > p.rules.MaxBody {
		return nil
	}
	content, err := os.ReadFile(realPath)
	if err != nil {
		return nil
	}
	pg := &page{rules: p.rules, url: folder.FileURL(path), path: path, realPath: realPath, content: content, meant: map[string]proposal{}}
	pg.mediaType = visit.FormatOfInput(pg.url, "", content[:min(len(content), 1024)])
	pg.Written = pg.read(content)
	switch {
	case !slices.ContainsFunc(p.inputs, func(input string) bool { return holds(input, realPath) }):
		pg.obstacle = "the file is not among the inputs"
	case info.Mode().Perm()&0o200 == 0:
		pg.obstacle = "the file is read-only"
	}
	return pg
}

// holds reports whether a real path is an input, or lies in it.
func holds(input, realPath string) bool {
	rest, err := filepath.Rel(input, realPath)
	return err == nil && filepath.IsLocal(rest)
}

// read parses another content for the same file.
func (pg *page) read(content []byte) *folder.Written {
	base := pg.url
	if !pg.isBuilt() {
		base = pg.rules.Local.Original(base)
	}
	return pg.rules.Local.ReadWritten(content, pg.url, pg.rules.DeployedAt(base), pg.mediaType)
}

func (pg *page) isBuilt() bool { return format.Is(pg.mediaType, format.Built) }

// anchors returns those that another content for the same file would have.
func (pg *page) anchors(content []byte) []string {
	var doc links.Document
	_ = pg.rules.Local.Read(&doc, content, pg.url, pg.url, pg.mediaType) // what can be read is enough
	return doc.Anchors
}

// find returns the link that a check has reported, and what keeps it from being edited.
func (p *Planner) find(s *check.Source) (pg *page, link int, obstacle string) {
	path, local := check.LocalPath(s.URL)
	if !local {
		return nil, 0, "the page is not a local file"
	}
	pg = p.open(path)
	if pg == nil {
		return nil, 0, "the input is not a file"
	}
	if s.Line == 0 {
		return nil, 0, "the format cannot be edited safely"
	}
	link, found := slices.BinarySearchFunc(pg.Links, s, func(l links.Link, s *check.Source) int {
		return cmp.Or(int(l.Line)-s.Line, int(l.Column)-s.Column)
	})
	switch {
	case !found:
		return nil, 0, "the file has changed since it was checked"
	case pg.Links[link].Syntax == links.NoSyntax:
		return pg, link, "the link cannot be edited safely where it stands"
	}
	return pg, link, pg.obstacle
}

// leadsTo returns what a link would lead to if it were written as ref, as the crawl would name it.
func (at *place) leadsTo(ref string) (target weburl.URL, fragment string) {
	l := at.link
	l.Ref = ref
	u, known := at.Resolve(l)
	if known {
		target, _ = weburl.Parse(at.rules.Target(&policy.Source{URL: at.url, Built: at.isBuilt()}, u.WithoutFragment()).URL)
	}
	return target, u.Fragment()
}

// file returns the path that a link would lead to if it were written as ref, and whether something is there.
func (at *place) file(ref string) (path string, exists bool) {
	target, _ := at.leadsTo(ref)
	path, local := check.LocalPath(target.String())
	_, err := os.Stat(path)
	return filepath.Clean(path), local && err == nil
}

// edited returns the content with some repairs made. They are in the order of their links.
func (pg *page) edited(repairs []*Repair) []byte {
	var out []byte
	done := int32(0)
	for _, r := range repairs {
		l := pg.Links[r.link]
		out, done = append(append(out, pg.content[done:l.Start]...), r.written...), l.End
	}
	return append(out, pg.content[done:]...)
}

// spell finds the bytes for each repair, or its obstacle.
func (pg *page) spell(repairs []*Repair) {
	end := int32(0)
	repairs = slices.DeleteFunc(repairs, func(r *Repair) bool {
		l := pg.Links[r.link]
		if l.Start >= end {
			r.written, _ = pg.Spell(l, r.New)
		}
		if r.written == nil {
			r.Obstacle = "the new link cannot be written in its place"
		}
		end = max(end, l.End)
		return r.written == nil
	})
	pg.prove(repairs)
}

// punctuation may end a link in one place or another, and means the same when it is percent-encoded.
var punctuation = strings.NewReplacer("(", "%28", ")", "%29", ",", "%2C", ";", "%3B", "'", "%27", "*", "%2A", "!", "%21", "[", "%5B", "]", "%5D", "$", "%24")

// prove takes back the repairs after which the document would read otherwise than is meant.
func (pg *page) prove(repairs []*Repair) {
	switch {
	case len(repairs) == 0 || pg.readsRight(repairs):
	case len(repairs) > 1:
		pg.prove(repairs[:len(repairs)/2])
		pg.prove(repairs[len(repairs)/2:])
	default:
		r := repairs[0]
		r.written, _ = pg.Spell(pg.Links[r.link], punctuation.Replace(r.New))
		if !pg.readsRight(repairs) {
			r.written, r.Obstacle = nil, "the new link cannot be written in its place"
		}
	}
}

func (pg *page) readsRight(repairs []*Repair) bool {
	want := slices.Clone(pg.Links)
	for _, r := range repairs {
		want[r.link].Ref = r.New
	}
	return slices.EqualFunc(pg.read(pg.edited(repairs)).Links, want, func(a, b links.Link) bool {
		return weburl.Unescape(a.Ref) == weburl.Unescape(b.Ref) && a.Kind == b.Kind && a.Rel == b.Rel
	})
}

// editOf describes a repair in characters, as editors count.
func (pg *page) editOf(r *Repair) *check.Edit {
	l := pg.Links[r.link]
	column, old, written := int(l.Column), pg.content[l.Start:l.End], r.written
	if enc, mark := textenc.Sniff(pg.content); enc != nil && mark != len("\ufeff") {
		old, written = textenc.Convert(old, enc), textenc.Convert(written, enc)
	} else if l.Syntax == links.Literal { // it may stand within a template's tag
		column = 1 + utf8.RuneCount(pg.content[max(bytes.LastIndexAny(pg.content[:l.Start], "\r\n")+1, mark):l.Start])
	}
	return &check.Edit{Column: column, EndColumn: column + utf8.RuneCount(old), Text: string(written)}
}

// lineOf returns the line that holds a link.
func (pg *page) lineOf(l links.Link) []byte {
	start := bytes.LastIndexByte(pg.content[:l.Start], '\n') + 1
	line, _, _ := bytes.Cut(pg.content[start:], []byte("\n"))
	return bytes.TrimSpace(line)
}

package mirror

import (
	"bytes"
	"cmp"
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// A document is one that is being rewritten.
type document struct {
	*mirror
	*links.Document
	ctx    context.Context
	page   *page
	stored map[position]store.ID // the targets of its links in the crawl; nil until needed
	err    error
}

type position struct{ line, column int }

// An edit replaces a range of bytes.
type edit struct {
	start, end int
	with       []byte
}

func splice(content []byte, edits []edit) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	out, at := make([]byte, 0, len(content)+len(content)/16), 0
	for _, e := range edits {
		if e.start >= at {
			out, at = append(append(out, content[at:e.start]...), e.with...), e.end
		}
	}
	return append(out, content[at:]...)
}

func (d *document) linkEdits() (edits []edit) {
	missed := 0
	for _, l := range d.Links {
		if ref, changed := d.localRef(l); changed {
			if spelled, ok := d.Spell(l, ref); ok {
				edits = append(edits, edit{int(l.Start), int(l.End), spelled})
			} else {
				missed++
			}
		}
	}
	if missed > 0 {
		d.noteFlaw(d.page, prose.Count(missed, "link")+" could not be rewritten")
	}
	return edits
}

// localRef returns the reference that opens a link's target from disk: a relative one
// if the target is copied, and else its whole URL.
func (d *document) localRef(l links.Link) (ref string, changed bool) {
	u, err := d.Base.Resolve(l.Ref)
	staysHere := strings.HasPrefix(l.Ref, "#") && (d.Base.WithoutFragment() == d.page.url || l.Kind != links.Anchor)
	if err != nil || staysHere || l.NoFetch && l.Kind == links.Embed || u.Scheme() == "data" || !fetch.Retrievable(u) {
		return l.Ref, false
	}
	target, forced := d.landing(d.targetOf(l, u))
	if target != nil {
		target = cmp.Or(target.twin, target)
	}
	if target == nil || target.name == "" {
		if _, err := weburl.Parse(l.Ref); err == nil && strings.Contains(l.Ref, ":/") || !strings.Contains(u.String(), ":/") {
			return l.Ref, false
		}
		return u.WithoutPassword().String(), true
	}
	ref = relativeRef(d.page.name, target.name)
	if _, fragment, has := strings.Cut(l.Ref, "#"); forced != "" {
		ref += "#" + forced
	} else if has {
		ref += "#" + fragment
	}
	return ref, weburl.Unescape(strings.TrimPrefix(l.Ref, "./")) != weburl.Unescape(ref) || !isPlain(l.Ref)
}

// isPlain reports whether a reference's path has no escape that a browser would not undo on disk.
func isPlain(ref string) bool {
	at, _, _ := strings.Cut(strings.ToLower(ref), "#")
	return !strings.Contains(at, "%2f") && !strings.Contains(at, "%23")
}

// targetOf returns the page that a link leads to, or nil. The crawl's own
// rules may have made another URL of it, as they do with a session id.
func (d *document) targetOf(l links.Link, u weburl.URL) *page {
	target := d.byURL[graph.Identity(u).String()]
	if target == nil && l.Line > 0 && (graph.IsLocal(u) || u.Host() == d.page.url.Host()) {
		target = d.byID[d.storedTargets()[position{int(l.Line), int(l.Column)}]]
	}
	return target
}

func (d *document) storedTargets() map[position]store.ID {
	if d.stored != nil {
		return d.stored
	}
	d.stored = map[position]store.ID{}
	if d.page.isRendered || d.page.id == 0 { // the crawl has the links of another document, or none
		return d.stored
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for content, err := range d.db.Contents(d.ctx, d.page.id) {
		d.err = cmp.Or(d.err, err)
		for _, l := range content.Links {
			d.stored[position{l.Line, l.Column}] = l.Target
		}
	}
	return d.stored
}

func relativeRef(from, to string) string {
	here, there := strings.Split(from, "/"), strings.Split(to, "/")
	for len(here) > 1 && len(there) > 1 && here[0] == there[0] {
		here, there = here[1:], there[1:]
	}
	for i := range there {
		there[i] = url.PathEscape(there[i])
	}
	return strings.Repeat("../", len(here)-1) + path.Join(there...)
}

var (
	mayNeedTagEdits = patterns.Lazy(`(?i)<base[\s/]|integrity|crossorigin`)
	tagName         = patterns.Lazy(`^<[^\s/>]*`)
	// attribute matches one with the space before it, by the rules of HTML's tokenizer.
	attribute = patterns.Lazy(`^[\s/]*([^\s/>][^\s/>=]*)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?`)
)

// tagEditsInAnyEncoding is tagEdits for UTF-16 too. All others spell tags in ASCII.
func tagEditsInAnyEncoding(content []byte, name string) []edit {
	low := slices.IndexFunc([]string{"\xff\xfe", "\xfe\xff"}, func(mark string) bool { return bytes.HasPrefix(content, []byte(mark)) })
	if low < 0 {
		return tagEdits(content, name)
	}
	narrow := make([]byte, len(content)/2)
	for i := range narrow {
		narrow[i] = content[2*i+low]
		if content[2*i+1-low] != 0 {
			narrow[i] = '?'
		}
	}
	edits := tagEdits(narrow, name)
	for i, e := range edits {
		edits[i] = edit{2 * e.start, 2 * e.end, make([]byte, 2*len(e.with))}
		for k, c := range e.with {
			edits[i].with[2*k+low] = c
		}
	}
	return edits
}

// tagEdits removes the attributes that keep a browser from loading a file on disk, and
// points a base element at the page itself, which has the given name.
func tagEdits(content []byte, name string) (edits []edit) {
	lower := bytes.ToLower(content)
	if !bytes.Contains(lower, []byte("<base")) && !bytes.Contains(lower, []byte("integrity")) && !bytes.Contains(lower, []byte("crossorigin")) {
		return nil
	}
	tokens := html.NewTokenizer(bytes.NewReader(content))
	for at := 0; ; {
		token := tokens.Next()
		tag := content[at : at+len(tokens.Raw())]
		switch {
		case token == html.ErrorToken:
			return edits
		case token != html.StartTagToken && token != html.SelfClosingTagToken:
		case token == html.SelfClosingTagToken, bytes.EqualFold(tagName().Find(tag), []byte("<noscript")):
			tokens.NextIsNotRawText()
			fallthrough
		default:
			edits = appendAttributeEdits(edits, tag, at, name)
		}
		at += len(tag)
	}
}

func appendAttributeEdits(edits []edit, tag []byte, offset int, name string) []edit {
	if !mayNeedTagEdits().Match(tag) {
		return edits
	}
	element := tagName().Find(tag)
	for at := len(element); ; {
		m := attribute().FindSubmatchIndex(tag[at:])
		if m == nil {
			return edits
		}
		switch start := offset + at; strings.ToLower(string(tag[at+m[2] : at+m[3]])) {
		case "integrity", "crossorigin":
			// The space before it stays if the next attribute has none of its own.
			if rest := tag[at+m[1]:]; len(rest) > 0 && !bytes.ContainsAny(rest[:1], " \t\r\n\f>") {
				m[0] = m[2]
			}
			edits = append(edits, edit{start + m[0], start + m[1], nil})
		case "href":
			value := 4 + 2*slices.IndexFunc([]int{m[4], m[6], m[8]}, func(at int) bool { return at >= 0 })
			if bytes.EqualFold(element, []byte("<base")) && value >= 4 {
				edits = append(edits, edit{start + m[value], start + m[value+1], []byte(html.EscapeString(url.PathEscape(name)))})
			}
		}
		at += m[1]
	}
}

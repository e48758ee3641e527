package graph

import (
	"context"
	"slices"
	"strings"

	"github.com/wend/wend/internal/store"
)

// A visit keeps a page in a trail for about as many pages as the trail is long,
// and a page may be visited again under another URL.
const (
	longestTrail = 25
	mostInTrails = 4 * longestTrail
)

// trails is what tells a trail of visited pages from the rest of a template.
type trails struct {
	possible bool // some page is InSession
	hosts    map[string]*sessionHost
	hostOf   table[*sessionHost] // of each page that is InSession
	pages    table[int32]        // how many real pages link to a target from their template
}

type sessionHost struct {
	pages    int32 // real ones that are InSession
	first    store.ID
	firstSeq int
}

func (t *trails) add(p *store.Page, isDocument bool) {
	if p.Traits&store.InSession == 0 {
		return
	}
	if !t.possible {
		t.possible, t.hosts = true, map[string]*sessionHost{}
	}
	host := t.hosts[p.Host]
	if host == nil {
		host = &sessionHost{}
		t.hosts[strings.Clone(p.Host)] = host
	}
	*t.hostOf.at(p.ID) = host
	if isDocument {
		host.pages++
	}
	if p.State == store.OK && IsStart(p) && (host.first == 0 || p.Seq < host.firstSeq) {
		host.first, host.firstSeq = p.ID, p.Seq
	}
}

// IsTrail reports whether a link outside a page's main text may be there only
// because the crawl had just visited its target. That is so if the page is
// InSession, the target is a start or some main text links to it, and the link is
// no fixed part of the template. A fixed one is on the first start that was
// fetched, on every page, or on more pages than a trail accounts for.
//
// The rule does not ask which of the two pages was fetched first. That would make
// a "previous" or "parent" link count in one order of the crawl and not in
// another, and concurrent fetches are not stored in the order that the server saw.
func (f *Folding) IsTrail(source, target store.ID) bool {
	host := f.trails.hostOf.get(source)
	if host == nil {
		return false
	}
	target = f.end(target)
	others := host.pages
	if f.has(target, document) {
		others--
	}
	fixed := min(others, max(longestTrail, host.pages/2), mostInTrails)
	return f.has(target, vouched) && !f.has(target, standing) && f.trails.pages.get(target) < fixed
}

func (f *Folding) findTrails(ctx context.Context, db store.Reader) error {
	if !f.trails.possible {
		return nil
	}
	var inTemplate []store.ID
	for edges, err := range db.Edges(ctx) {
		if err != nil {
			return err
		}
		self, host := f.end(edges.Source), f.trails.hostOf.get(edges.Source)
		if f.has(edges.Source, vouched) {
			*f.marks.at(self) |= vouched
		}
		inTemplate = inTemplate[:0]
		for _, e := range edges.Targets {
			target := f.end(e.Target)
			if target == self {
				continue
			}
			if !e.Template {
				*f.marks.at(target) |= vouched
			}
			// An edge from the main text hides a link in the template beside it. Only
			// the start is sure to have been visited before, in any order.
			if host != nil && f.has(edges.Source, document) && (e.Template || target == f.end(host.first)) {
				inTemplate = append(inTemplate, target)
			}
		}
		slices.Sort(inTemplate)
		for _, target := range slices.Compact(inTemplate) {
			*f.trails.pages.at(target)++
		}
	}
	return f.readFirstTemplates(ctx, db)
}

// readFirstTemplates marks what each host's template linked to before there was a trail.
func (f *Folding) readFirstTemplates(ctx context.Context, db store.Reader) error {
	var firsts []store.ID
	for _, host := range f.trails.hosts {
		if host.first != 0 {
			firsts = append(firsts, host.first)
		}
	}
	for content, err := range store.ContentsOf(ctx, db, firsts) {
		if err != nil {
			return err
		}
		for _, l := range content.Links {
			if target := f.end(l.Target); l.Template && target != f.end(content.Source) {
				*f.marks.at(target) |= standing
			}
		}
	}
	return nil
}

package graph

import (
	"context"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/store"
)

// IsReal reports whether a URL is part of the site proper, whether or not it
// works: it is no machinery, and was left neither as pruned nor as an action.
func IsReal(p *store.Page) bool {
	return p.Class == store.RealPage && p.Cause != store.Pruned && p.Cause != store.Action
}

// IsSoftMissing reports whether a class is that of a missing page for which the
// server gives no error.
func IsSoftMissing(c store.Class) bool { return c == store.Soft404 || c == store.RedirectsToFront }

// IsStart reports whether the user named a page, or a URL that redirects to it.
func IsStart(p *store.Page) bool {
	return p.Role&(store.Start|store.Moved) != 0 && p.Role&store.Sitemap == 0
}

// A Folding says which real page each URL of a crawl stands for, and which links
// count. Add the pages to a zero Folding, call Resolve, and then ask. A page that
// was not added stands for itself.
//
// A crawl with no machinery and no session is left as it is. It costs two bytes
// a page, and nothing more is read.
type Folding struct {
	marks     table[mark]
	next      table[store.ID] // a variant's real page, or a redirect's target
	redirects []store.ID
	trails    trails

	hasMachinery, hasVariants bool
}

// A mark is a set of facts about a URL.
type mark uint16

const (
	machinery   mark = 1 << iota // its own links do not count
	void                         // it stands for no page
	softMissing                  // see IsSoftMissing
	document                     // it is a real page that works
	linked                       // a real page links to it
	vouched                      // it is a start, or some main text links to it
	standing                     // a template links to it from a page that has no trail yet
)

func (f *Folding) has(id store.ID, m mark) bool { return f.marks.get(id)&m != 0 }

// Add notes a page.
func (f *Folding) Add(p *store.Page) {
	var m mark
	answers := p.State == store.OK || p.State == store.Redirect
	switch {
	case p.Class == store.DeadTool || p.Cause == store.Pruned || p.Cause == store.Action:
		m = machinery | void
	case p.Class == store.RealPage || !answers:
	case IsSoftMissing(p.Class):
		m = machinery | softMissing
	case p.Real != 0:
		m = machinery
		*f.next.at(p.ID), f.hasVariants = p.Real, true
	default:
		m = machinery | void
	}
	if IsStart(p) && f.next.get(p.ID) == 0 {
		m = 0 // no map is without its start
	}
	switch {
	case m != 0:
	case p.State == store.Redirect:
		f.redirects = append(f.redirects, p.ID)
	case p.State == store.OK && format.Is(p.MediaType, format.Page):
		m = document
	}
	if IsStart(p) {
		m |= vouched
	}
	if m != 0 {
		*f.marks.at(p.ID) |= m
	}
	if p.Class == store.DeadTool && p.Real != 0 {
		*f.marks.at(p.Real) |= machinery | void
	}
	f.hasMachinery = f.hasMachinery || p.Class != store.RealPage || p.Cause == store.Pruned
	f.trails.add(p, m&document != 0)
}

// HasMachinery reports whether the crawl has classed or pruned anything.
func (f *Folding) HasMachinery() bool { return f.hasMachinery }

// Folds reports whether Edges differ from the stored ones.
func (f *Folding) Folds() bool { return f.hasMachinery || f.trails.possible }

// Resolve reads where redirects lead, and finds the trails.
func (f *Folding) Resolve(ctx context.Context, db store.Reader) error {
	if !f.Folds() {
		return nil
	}
	for content, err := range store.ContentsOf(ctx, db, f.redirects) {
		if err != nil {
			return err
		}
		for _, l := range content.Links {
			*f.next.at(content.Source) = l.Target
		}
	}
	return f.findTrails(ctx, db)
}

// end follows redirects and variants as far as they lead.
func (f *Folding) end(id store.ID) store.ID {
	if f.next.get(id) == 0 {
		return id
	}
	return End(id, func(id store.ID) (store.ID, bool) {
		next := f.next.get(id)
		return next, next != 0
	})
}

// Real returns what a link to a URL counts as a link to: a real page, a file, a
// URL that does not work, or 0 for nothing.
func (f *Folding) Real(id store.ID) store.ID {
	id = f.end(id)
	if f.hasMachinery && f.has(id, void) {
		return 0
	}
	return id
}

// IsSoftMissing reports whether a URL is a soft 404, or redirects to the front page as one.
func (f *Folding) IsSoftMissing(id store.ID) bool { return f.hasMachinery && f.has(id, softMissing) }

// IsMachinery reports whether a URL is no place, and its links do not count.
func (f *Folding) IsMachinery(id store.ID) bool { return f.hasMachinery && f.has(id, machinery) }

// A table holds a value for each page, zero at first. Engines count IDs up, so
// blocks of neighbours take a fraction of a map's memory.
type table[T any] map[store.ID]*[tableBlock]T

const tableBlock = 128

func (t table[T]) get(id store.ID) (value T) {
	if block := t[id/tableBlock]; block != nil {
		return block[uint64(id)%tableBlock]
	}
	return value
}

func (t *table[T]) at(id store.ID) *T {
	if *t == nil {
		*t = table[T]{}
	}
	block := (*t)[id/tableBlock]
	if block == nil {
		block = new([tableBlock]T)
		(*t)[id/tableBlock] = block
	}
	return &block[uint64(id)%tableBlock]
}

package survey

import (
	"context"
	"errors"
	"strings"

	"github.com/wend/wend/internal/atlas/graph"
	sitegraph "github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// mostReferrers is how far a file is traced towards a page: a style sheet may be
// imported by one that is imported too.
const mostReferrers = 3

func find(g *graph.Graph, url string) int32 {
	if i, found := graph.Find(g.Pages, url); found {
		return int32(i)
	}
	return Nowhere
}

// A locator finds the places of URLs that are not on the map themselves.
type locator struct {
	db store.Reader
	g  *graph.Graph
	// waiting has the places to fill in with a page that refers to a URL.
	waiting map[store.ID][]*int32
}

func newLocator(db store.Reader, g *graph.Graph) *locator {
	return &locator{db, g, map[store.ID][]*int32{}}
}

// locate gives each item and source of a list its page. What holds a fault is
// traced to a page that refers to it, and itemsHold says whether the items do.
func (l *locator) locate(ctx context.Context, list List, itemsHold bool) error {
	for _, kind := range list.Kinds {
		for i := range kind.Items {
			item := &kind.Items[i]
			if err := l.place(ctx, item.URL, &item.Page, itemsHold); err != nil {
				return err
			}
			for k := range item.Sources {
				if err := l.place(ctx, item.Sources[k].URL, &item.Sources[k].Page, true); err != nil {
					return err
				}
			}
		}
	}
	for round := 0; round < mostReferrers && len(l.waiting) > 0; round++ {
		if err := l.askReferrers(ctx); err != nil {
			return err
		}
	}
	return nil
}

// place finds a URL's page, or the one that it redirects to or is folded into.
func (l *locator) place(ctx context.Context, url string, page *int32, trace bool) error {
	*page = find(l.g, url)
	if at := strings.LastIndexByte(url, '#'); *page == Nowhere && at >= 0 {
		*page = find(l.g, url[:at]) // which may still have a route
	}
	if *page != Nowhere {
		return nil
	}
	if u, err := weburl.Parse(url); err == nil {
		url = sitegraph.Identity(u).String()
	}
	p, err := l.db.Page(ctx, url)
	for hops := 0; err == nil && hops <= guard.MaxRedirects; hops++ {
		*page = find(l.g, p.URL)
		switch {
		case *page != Nowhere:
			return nil
		case p.Real != 0 && p.Class != store.DeadTool && !sitegraph.IsSoftMissing(p.Class):
			p, err = l.db.PageByID(ctx, p.Real)
		case p.State == store.Redirect && p.Class == store.RealPage:
			p, err = l.db.Page(ctx, p.Redirect)
		case trace:
			l.waiting[p.ID] = append(l.waiting[p.ID], page)
			return nil
		default:
			return nil
		}
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// askReferrers hands each waiting URL on to the page that was found first of those that refer to it.
func (l *locator) askReferrers(ctx context.Context) error {
	referrers := map[store.ID]store.ID{}
	for edges, err := range l.db.Edges(ctx) {
		if err != nil {
			return err
		}
		for _, e := range edges.Targets {
			if l.waiting[e.Target] != nil && e.Target != edges.Source && (referrers[e.Target] == 0 || edges.Source < referrers[e.Target]) {
				referrers[e.Target] = edges.Source
			}
		}
	}
	waiting := l.waiting
	l.waiting = map[store.ID][]*int32{}
	for id, referrer := range referrers {
		p, err := l.db.PageByID(ctx, referrer)
		if err != nil {
			return err
		}
		for _, page := range waiting[id] {
			if err := l.place(ctx, p.URL, page, true); err != nil {
				return err
			}
		}
	}
	return nil
}

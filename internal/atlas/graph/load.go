package graph

import (
	"context"
	"slices"
	"strings"

	"github.com/wend/wend/internal/format"
	sitegraph "github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
)

// A loader holds every URL that was tried, in URL order, until it is known
// which of them are places.
type loader struct {
	pages     []Page
	ids       []store.ID
	isPlace   []bool
	index     map[store.ID]int32 // for a redirect, where it ends
	links     [][]int32
	folding   sitegraph.Folding
	machinery int // how many URLs are no real pages
}

// Load reads a crawl's graph. Its pages are the URLs that were tried and that
// are documents, starts, or an end of a link that a person follows. Redirects are
// folded into their targets, and machinery into its real page or into nothing.
func Load(ctx context.Context, r store.Reader) (*Graph, error) {
	info, err := r.Info(ctx)
	if err != nil {
		return nil, err
	}
	var l loader
	if err := l.readPages(ctx, r, info); err != nil {
		return nil, err
	}
	if err := l.readLinks(ctx, r); err != nil {
		return nil, err
	}
	if err := l.borrowTitles(ctx, r); err != nil {
		return nil, err
	}
	g := l.keepPlaces()
	g.Crawled, g.Pending = info.Updated, info.States[store.Pending]
	return g, nil
}

func (l *loader) readPages(ctx context.Context, r store.Reader, info store.Info) error {
	expected := info.States[store.OK] + info.States[store.Broken] + info.States[store.Unverified]
	l.pages, l.index = make([]Page, 0, expected), make(map[store.ID]int32, expected)
	redirects := map[string]store.Page{}
	var starts []store.ID
	var clicks sitegraph.Clicks
	for p, err := range r.Pages(ctx, store.OK, store.Redirect, store.Broken, store.Unverified) {
		if err != nil {
			return err
		}
		l.folding.Add(&p)
		clicks.Add(&p)
		if !sitegraph.IsReal(&p) {
			l.machinery++
		}
		if sitegraph.IsStart(&p) {
			starts = append(starts, p.ID)
		}
		softMissing := l.folding.IsSoftMissing(p.ID)
		if softMissing {
			p.State, p.Reason = store.Broken, p.Class.String()
		} else if l.folding.IsMachinery(p.ID) {
			continue
		}
		if p.State == store.Redirect {
			redirects[p.URL] = store.Page{ID: p.ID, Redirect: p.Redirect, Role: p.Role}
			continue
		}
		page := Page{URL: p.URL, Title: p.Title, State: p.State.String(), Reason: p.Reason, Depth: depthOnMap(p.Depth)}
		page.Start = sitegraph.IsStart(&p)
		l.index[p.ID] = int32(len(l.pages))
		l.pages, l.ids = append(l.pages, page), append(l.ids, p.ID)
		l.isPlace = append(l.isPlace, page.Start || p.State == store.OK && format.Is(p.MediaType, format.Page))
	}
	corrections, err := clicks.Corrections(ctx, r)
	if err != nil {
		return err
	}
	for _, n := range corrections {
		if i, found := l.index[n.ID]; found {
			l.pages[i].Depth = depthOnMap(n.Depth)
		}
	}
	next := func(url string) (string, bool) {
		p, found := redirects[url]
		return p.Redirect, found
	}
	for _, redirect := range redirects {
		target := sitegraph.End(redirect.Redirect, next)
		if i, found := Find(l.pages, target); found {
			l.index[redirect.ID] = int32(i)
			if redirect.Role&store.Start != 0 && redirect.Role&store.Sitemap == 0 {
				l.pages[i].Start, l.isPlace[i] = true, true
			}
		}
	}
	if err := l.folding.Resolve(ctx, r); err != nil {
		return err
	}
	for _, id := range starts {
		if i, found := l.index[l.folding.Real(id)]; found && l.folding.HasMachinery() {
			l.pages[i].Start, l.pages[i].Depth, l.isPlace[i] = true, 0, true
		}
	}
	return nil
}

func depthOnMap(stored int) int {
	if stored == store.Unlinked {
		return -1
	}
	return stored
}

// Find returns the index of a URL among pages that are in URL order.
func Find(pages []Page, url string) (index int, found bool) {
	return slices.BinarySearchFunc(pages, url, func(p Page, url string) int { return strings.Compare(p.URL, url) })
}

// isApplication reports whether the site has much machinery. A manual may have a feed
// or a search page, but its template leads up and onwards, and shows its structure.
func (l *loader) isApplication() bool {
	return l.folding.HasMachinery() && (l.machinery >= 20 || l.machinery*20 >= len(l.pages))
}

func (l *loader) readLinks(ctx context.Context, r store.Reader) error {
	l.links = make([][]int32, len(l.pages))
	var targets []int32
	furniture, inMainText := map[int32][]int32{}, make([]bool, len(l.pages))
	for edges, err := range l.folding.Edges(ctx, r) {
		if err != nil {
			return err
		}
		source, ok := l.index[edges.Source]
		if !ok || l.ids[source] != edges.Source {
			continue
		}
		targets = targets[:0]
		for _, e := range edges.Targets {
			target, ok := l.index[e.Target]
			if !ok || target == source || e.Kinds&sitegraph.Clickable == 0 || l.folding.IsSoftMissing(e.Target) {
				continue
			}
			if e.Template && l.isApplication() {
				furniture[source] = append(furniture[source], target)
			} else {
				targets = append(targets, target)
				inMainText[target] = true
			}
			l.isPlace[source], l.isPlace[target] = true, true
		}
		l.links[source] = slices.Clone(targets)
	}
	// An application's template links by date, or from everywhere, and says nothing
	// of topics. Its links count only where a page would be cut off without them.
	for source, targets := range furniture {
		needed := len(l.links[source]) == 0
		for _, target := range targets {
			if needed || !inMainText[target] || l.pages[target].State != store.OK.String() {
				l.links[source] = append(l.links[source], target)
			}
		}
	}
	return nil
}

// borrowTitles gives a Gopher item or a news article, which has no title and no
// telling URL, the words of the link to it on the page nearest to a start.
func (l *loader) borrowTitles(ctx context.Context, r store.Reader) error {
	lender := map[int32]int32{}
	for source, targets := range l.links {
		for _, target := range targets {
			if !needsTitle(&l.pages[target]) {
				continue
			}
			if other, ok := lender[target]; !ok || uint(l.pages[source].Depth) < uint(l.pages[other].Depth) {
				lender[target] = int32(source)
			}
		}
	}
	var sources []store.ID
	for _, source := range lender {
		sources = append(sources, l.ids[source])
	}
	slices.Sort(sources)
	for content, err := range store.ContentsOf(ctx, r, slices.Compact(sources)) {
		if err != nil {
			return err
		}
		for _, link := range content.Links {
			target, tried := l.index[link.Target]
			if source, ok := lender[target]; tried && ok && l.ids[source] == content.Source && l.pages[target].Title == "" {
				l.pages[target].Title = link.Text
			}
		}
	}
	return nil
}

func needsTitle(p *Page) bool {
	if p.Title != "" || p.Start {
		return false
	}
	scheme, _, _ := strings.Cut(p.URL, ":")
	return !slices.Contains([]string{"http", "https", "ftp", "ftps", "file"}, scheme)
}

func (l *loader) keepPlaces() *Graph {
	number, count := make([]int32, len(l.pages)), int32(0)
	for i, isPlace := range l.isPlace {
		if isPlace {
			number[i] = count
			count++
		}
	}
	g := &Graph{}
	total := 0
	for _, targets := range l.links {
		total += len(targets)
	}
	g.Links.Grow(int(count), total)
	g.Pages = l.pages[:0]
	for i, targets := range l.links {
		if l.isPlace[i] {
			for k, target := range targets {
				targets[k] = number[target]
			}
			g.Pages = append(g.Pages, l.pages[i])
			g.Links.Append(targets)
			l.links[i] = nil
		}
	}
	return g
}

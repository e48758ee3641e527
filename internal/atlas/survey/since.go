package survey

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/layout"
	"github.com/wend/wend/internal/atlas/naming"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/atlas/region"
	"github.com/wend/wend/internal/report"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/prose"
)

// ErrUnrelated means that two crawls are not of one site.
var ErrUnrelated = errors.New("the two crawls have no page in common")

// A Comparison is a crawl beside an earlier one.
type Comparison struct {
	// Graph also has the pages that are gone, with the links that they had, so that
	// they hold their ground while it is laid out.
	Graph *graph.Graph

	old     *graph.Graph
	numbers []int32     // of the old pages in Graph, or Nowhere
	links   graph.Links // those of today
	changes []report.Change
	since   time.Time
}

// Compare compares a crawl, whose graph is g, with an older one. If the site has
// moved to another host or folder, pages are matched by the rest of their URLs.
func Compare(ctx context.Context, older, newer store.Reader, g *graph.Graph) (*Comparison, error) {
	old, err := graph.Load(ctx, older)
	if err != nil {
		return nil, err
	}
	c := &Comparison{old: old, since: old.Crawled}
	was, is := older.Pages(ctx), newer.Pages(ctx)
	oldRoot, newRoot := naming.Root(old.Pages), naming.Root(g.Pages)
	shared := countShared(old, g, "", "")
	// Any two sites share a few names, such as index.html.
	if oldRoot != "" && newRoot != "" && countShared(old, g, oldRoot, newRoot) > max(shared, min(len(old.Pages), len(g.Pages))/4) {
		was, is = moved(was, oldRoot, newRoot), moved(is, newRoot, newRoot)
		for i := range old.Pages {
			old.Pages[i].URL = move(old.Pages[i].URL, oldRoot, newRoot)
		}
	} else if shared == 0 {
		return nil, ErrUnrelated
	}
	err = report.Changes(was, is, func(change report.Change) bool {
		c.changes = append(c.changes, change)
		return true
	})
	if err != nil {
		return nil, err
	}
	c.addGone(g)
	return c, nil
}

func move(url, from, to string) string {
	if rest, inside := strings.CutPrefix(url, from); inside {
		return to + rest
	}
	return url
}

func countShared(old, g *graph.Graph, from, to string) (n int) {
	for _, p := range old.Pages {
		if p.State == "ok" && find(g, move(p.URL, from, to)) != Nowhere {
			n++
		}
	}
	return n
}

// moved yields the pages in a folder as if they were in another. It leaves out the
// rest, which would then be out of order.
func moved(pages iter.Seq2[store.Page, error], from, to string) iter.Seq2[store.Page, error] {
	return func(yield func(store.Page, error) bool) {
		for p, err := range pages {
			if err == nil && !strings.HasPrefix(p.URL, from) {
				continue
			}
			p.URL, p.Redirect = move(p.URL, from, to), move(p.Redirect, from, to)
			p.Digest = p.Fingerprint // a digest holds the URLs of the page's links
			if !yield(p, err) {
				return
			}
		}
	}
}

// changeOf returns what has happened to a URL, or "".
func (c *Comparison) changeOf(url string) string {
	i, found := slices.BinarySearchFunc(c.changes, url, func(change report.Change, url string) int { return strings.Compare(change.URL, url) })
	if !found {
		return ""
	}
	return c.changes[i].Change
}

// addGone makes the comparison's graph.
func (c *Comparison) addGone(g *graph.Graph) {
	whole := *g
	whole.Pages, whole.Links = slices.Clone(g.Pages), graph.Links{}
	for _, p := range c.old.Pages {
		if change := c.changeOf(p.URL); change != "" && change != "changed" && change != "fixed" && find(g, p.URL) == Nowhere {
			whole.Pages = append(whole.Pages, graph.Page{URL: p.URL, Title: p.Title, State: atlas.Gone, Depth: -1})
		}
	}
	slices.SortFunc(whole.Pages, func(a, b graph.Page) int { return strings.Compare(a.URL, b.URL) })
	c.Graph, c.numbers = &whole, numbersIn(&whole, c.old)

	former := make([][]int32, len(whole.Pages))
	for page, from := range c.numbers {
		for _, target := range c.old.Links.Of(page) {
			to := c.numbers[target]
			if from != Nowhere && to != Nowhere && (whole.Pages[from].State == atlas.Gone || whole.Pages[to].State == atlas.Gone) {
				former[from] = append(former[from], to)
			}
		}
	}
	numbers, next := numbersIn(&whole, g), 0
	var targets []int32
	for page, p := range whole.Pages {
		targets = targets[:0]
		if p.State != atlas.Gone {
			for _, target := range g.Links.Of(next) {
				targets = append(targets, numbers[target])
			}
			next++
		}
		c.links.Append(targets)
		whole.Links.Append(append(targets, former[page]...))
	}
}

func numbersIn(whole, part *graph.Graph) []int32 {
	numbers := make([]int32, len(part.Pages))
	for i, p := range part.Pages {
		numbers[i] = find(whole, p.URL)
	}
	return numbers
}

// Map maps the comparison's graph. Unless the options have earlier positions, it
// starts from the positions and the regions that a map of the older crawl has.
func (c *Comparison) Map(ctx context.Context, options atlas.Options) (*atlas.Map, error) {
	if len(options.From) == 0 {
		earlier, err := layout.Place(ctx, c.old.Links, layout.Options{Progress: options.Progress})
		if err != nil {
			return nil, err
		}
		regions, _ := region.Find(earlier.Affinity, earlier.Points, earlier.Unlinked, nil)
		options.From, options.Regions = make(map[int32]plane.Point, len(c.numbers)), make(map[int32]int32, len(c.numbers))
		for page, number := range c.numbers {
			if number != Nowhere {
				options.From[number], options.Regions[number] = earlier.Points[page], regions.Of[page]
			}
		}
	}
	c.old = nil
	m, err := atlas.New(ctx, c.Graph, options)
	if err != nil {
		return nil, err
	}
	m.Links, m.Changes = c.links, make([]string, len(m.Pages))
	clear(m.LinksIn)
	for page, p := range m.Pages {
		m.Changes[page] = c.changeOf(p.URL)
		for _, target := range m.Links.Of(page) {
			m.LinksIn[target]++
		}
	}
	return m, nil
}

// Changes lists how a crawl differs from an earlier one.
func (c *Comparison) Changes() List {
	list := List{Name: "changes", Title: "Changes", Kinds: []Kind{
		{Name: "added", Title: "New", Mark: Mark{"New", "#00804a"}},
		{Name: "changed", Title: "Changed", Mark: Mark{"Changed", "#e88a00"}},
		{Name: "removed", Title: "Gone", Mark: Mark{"Gone", "#3a3430"}},
		{Name: "moved", Title: "Moved", Mark: Mark{"Moved", "#0072b2"}},
		{Name: "broken", Title: "Newly broken", Mark: Mark{"Newly broken", "#c4161c"}},
		{Name: "fixed", Title: "Fixed", Mark: Mark{"Fixed", "#6a5acd"}},
	}}
	for _, change := range c.changes {
		kind := &list.Kinds[slices.IndexFunc(list.Kinds, func(k Kind) bool { return k.Name == change.Change })]
		// A changed picture does not make a changed page of the one that shows it, so it has no place.
		item := Item{URL: change.URL, Detail: change.Reason, Page: find(c.Graph, change.URL)}
		if change.To != "" {
			item.Detail = "moved to " + change.To
		} else if item.Page != Nowhere {
			item.Detail = cmp.Or(item.Detail, c.Graph.Pages[item.Page].Title)
		}
		kind.Items = append(kind.Items, item)
	}
	var counts []string
	for k, kind := range list.Kinds {
		if k < 3 || len(kind.Items) > 0 {
			counts = append(counts, prose.Number(len(kind.Items))+" "+strings.ToLower(kind.Title))
		}
	}
	list.Summary = strings.Join(counts, ", ") + c.since.UTC().Format(" since the crawl of 2 January 2006, 15:04 UTC.")
	return list
}

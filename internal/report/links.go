package report

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/prose"
)

// A linkRow is a row of the links view.
type linkRow struct {
	Source   string `json:"source"`
	Target   string `json:"target"`
	Fragment string `json:"fragment,omitempty"`
	Kind     string `json:"kind"`
	Text     string `json:"text"`
	Line     int    `json:"line,omitempty"`
	Column   int    `json:"col,omitempty"`
	Place    string `json:"place,omitempty"`
}

func newLinkRow(source, target string, l *store.Link) linkRow {
	return linkRow{source, target, l.Fragment, l.Kind.String(), l.Text, l.Line, l.Column, l.Place}
}

func (l *linkRow) position() string {
	if l.Line == 0 {
		return l.Place
	}
	return prose.Place(fmt.Sprintf("%d:%d", l.Line, l.Column), 0, 0, l.Place)
}

func (l *linkRow) place() string { return prose.Place(l.Source, l.Line, l.Column, l.Place) }

func (l *linkRow) hash() string {
	if l.Fragment == "" {
		return ""
	}
	return "#" + l.Fragment
}

type inlinkRow struct{ linkRow }

func (l inlinkRow) cells() []string { return []string{l.place(), l.Kind, l.hash(), l.Text} }

// Inlinks lists every link to a page.
func (r Report) Inlinks(ctx context.Context, target store.Page) (int, error) {
	ids, err := graph.Sources(ctx, r.DB, target.ID)
	if err != nil {
		return 0, err
	}
	sources := make(map[store.ID]bool, len(ids))
	for _, id := range ids {
		sources[id] = true
	}
	t := r.table("FROM", "KIND", "ANCHOR", "TEXT")
	for p, err := range withLinks(ctx, r.DB, pagesIn(ctx, r.DB, sources)) {
		if err != nil {
			return 0, err
		}
		for _, l := range p.links {
			if l.Target == target.ID && !t.add(inlinkRow{newLinkRow(p.URL, target.URL, &l)}) {
				return t.close()
			}
		}
	}
	return t.close()
}

type outlinkRow struct {
	linkRow
	State string `json:"state"`
}

func (l outlinkRow) cells() []string {
	return []string{l.position(), l.Kind, l.State, l.Target + l.hash(), l.Text}
}

// Outlinks lists a page's links in document order.
func (r Report) Outlinks(ctx context.Context, source store.Page) (int, error) {
	page := []linkedPage{{Page: source}}
	if _, err := fillLinks(ctx, r.DB, page); err != nil {
		return 0, err
	}
	wanted := map[store.ID]bool{}
	for _, l := range page[0].links {
		wanted[l.Target] = true
	}
	type target struct {
		url   string
		state store.State
	}
	targets := make(map[store.ID]target, len(wanted))
	for p, err := range pagesIn(ctx, r.DB, wanted) {
		if err != nil {
			return 0, err
		}
		targets[p.ID] = target{p.URL, p.State}
	}
	t := r.table("AT", "KIND", "STATE", "TO", "TEXT")
	for _, l := range page[0].links {
		if to := targets[l.Target]; !t.add(outlinkRow{newLinkRow(source.URL, to.url, &l), to.state.String()}) {
			break
		}
	}
	return t.close()
}

type brokenRow struct {
	URL     string   `json:"url"`
	Code    int      `json:"code,omitempty"`
	Reason  string   `json:"reason"`
	Sources []string `json:"sources"`
}

func (b brokenRow) cells() []string {
	first := ""
	if len(b.Sources) > 0 {
		first = b.Sources[0]
	}
	return []string{b.URL, b.Reason, prose.Number(len(b.Sources)), first}
}

// Broken lists the broken URLs, with the pages that link to each.
func (r Report) Broken(ctx context.Context) (int, error) {
	var rows []brokenRow
	broken := map[store.ID]int32{} // by row
	for p, err := range r.DB.Pages(ctx, store.Broken) {
		if err != nil {
			return 0, err
		}
		broken[p.ID] = int32(len(rows))
		rows = append(rows, brokenRow{p.URL, p.Code, p.Reason, []string{}})
		if len(rows) == r.Limit {
			break
		}
	}
	if len(rows) == 0 {
		return 0, nil
	}
	holds := map[store.ID][]int32{}
	for edges, err := range r.DB.Edges(ctx) {
		if err != nil {
			return 0, err
		}
		for _, e := range edges.Targets {
			if row, found := broken[e.Target]; found && e.Target != edges.Source { // a loop is not its own cause
				holds[edges.Source] = append(holds[edges.Source], row)
			}
		}
	}
	for p, err := range pagesIn(ctx, r.DB, holds) {
		if err != nil {
			return 0, err
		}
		for _, row := range holds[p.ID] {
			rows[row].Sources = append(rows[row].Sources, p.URL)
		}
	}
	t := r.table("URL", "REASON", ">PAGES", "FIRST LINKED FROM")
	for _, row := range rows {
		if !t.add(row) {
			break
		}
	}
	return t.close()
}

type stepRow struct {
	Step int    `json:"step"`
	URL  string `json:"url"`
	// The link on the page before; a path's first row has none.
	Kind   string `json:"kind,omitempty"`
	Text   string `json:"text,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"col,omitempty"`
}

func (s stepRow) cells() []string {
	return []string{strconv.Itoa(s.Step), s.URL, s.Kind, blankIfZero(s.Line), s.Text}
}

// Path lists a shortest way from one page to another, and nothing if there is
// none. It takes other links than anchors and redirects only if it must.
func (r Report) Path(ctx context.Context, from, to store.Page) (int, error) {
	g, err := readNodes(ctx, r.DB, func(*store.Page) error { return nil })
	if err == nil {
		err = g.readArcs(r.DB.Edges(ctx), everyArc)
	}
	if err != nil {
		return 0, err
	}
	for _, kinds := range []store.Kinds{clickable, anyKind} {
		start, end := g.nodes[from.ID], g.nodes[to.ID]
		before := g.search([]node{start}, func(_ node, a arc) bool { return a.kinds()&kinds != 0 })
		if before[end] == unreached {
			continue
		}
		path := []store.ID{to.ID}
		for n := end; n != start; n = before[n] {
			path = append(path, g.ids[before[n]])
		}
		slices.Reverse(path)
		return r.writePath(ctx, path, kinds)
	}
	return 0, nil
}

func (r Report) writePath(ctx context.Context, path []store.ID, kinds store.Kinds) (int, error) {
	t := r.table(">STEP", "URL", "BY", ">LINE", "TEXT")
	previous := make([]linkedPage, 1)
	for step, id := range path {
		p, err := r.DB.PageByID(ctx, id)
		if err != nil {
			return 0, err
		}
		row := stepRow{Step: step, URL: p.URL}
		if i := slices.IndexFunc(previous[0].links, func(l store.Link) bool { return l.Target == id && kinds.Has(l.Kind) }); i >= 0 {
			l := previous[0].links[i]
			row.Kind, row.Text, row.Line, row.Column = l.Kind.String(), l.Text, l.Line, l.Column
		}
		if !t.add(row) {
			break
		}
		previous[0].Page = p
		if _, err := fillLinks(ctx, r.DB, previous); err != nil {
			return 0, err
		}
	}
	return t.close()
}

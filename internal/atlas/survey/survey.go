// Package survey puts on a map what a check, an audit and a comparison of two
// crawls find. Each gives a [List] with the same items as its own report.
package survey

import (
	"context"
	"fmt"
	"strings"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/audit"
	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/prose"
)

// Nowhere is the page of what has no place on the map.
const Nowhere = -1

// A List is something to work through.
type List struct {
	Name    string // as in the page's address
	Title   string
	Summary string
	Kinds   []Kind
}

// A Kind is the items that have one cause or verdict.
type Kind struct {
	Name   string // as in the report's JSON
	Title  string
	Advice string
	// Mark says what the page of an item is, and SourceMark the page of a source.
	Mark, SourceMark Mark
	Items            []Item
}

// A Mark is a key of a map's legend. The zero value marks nothing.
type Mark struct {
	Label  string
	Colour string // as in CSS; empty if any will do
}

// An Item is one problem, finding or change.
type Item struct {
	URL, Detail string
	Sources     []Source
	Page        int32
	// Sound means that the page itself works, as one does that lacks an anchor.
	Sound bool
}

// A Source is a place that holds a link. Its page is the one that shows it, which
// for a style sheet is a page that loads that.
type Source struct {
	check.Source
	Page int32
}

// Problems lists what a check finds in a crawl, when it is run in the directory dir.
func Problems(ctx context.Context, db store.Reader, g *graph.Graph, dir string) (List, error) {
	result, err := check.Stored(ctx, db, dir)
	if err != nil {
		return List{}, err
	}
	s := result.Summary
	list := List{Name: "broken", Title: "Broken links", Kinds: []Kind{
		{Name: string(check.Broken), Title: "Broken", Mark: Mark{"Broken", "#c4161c"}, SourceMark: Mark{"Has broken links", "#e88a00"}},
		{Name: string(check.Unverified), Title: "Unverified", Advice: "No verdict could be had, so these may well work.",
			Mark: Mark{"Unverified", "#6a5acd"}, SourceMark: Mark{"Has unverified links", "#6a5acd"}},
		{Name: string(check.Warning), Title: "Warnings", SourceMark: Mark{"Has warnings", "#00807a"}},
	}}
	list.Summary = fmt.Sprintf("%s, %s unverified and %s.", prose.Count(s.Broken, "broken link"), prose.Number(s.Unverified), prose.Count(s.Warnings, "warning"))
	if s.Skipped+s.Pending > 0 {
		list.Summary += fmt.Sprintf(" The crawl left %s untried, such as those on other sites.", prose.Count(s.Skipped+s.Pending, "URL"))
	}
	for i, p := range result.Problems {
		item := Item{URL: p.URL, Detail: describe(&p), Sound: p.Kind != check.KindTarget, Sources: make([]Source, len(p.Sources))}
		for k, source := range p.Sources {
			item.Sources[k].Source = source
		}
		result.Problems[i].Sources = nil // a template's link may have a million
		kind := &list.Kinds[p.Verdict.Rank()]
		kind.Items = append(kind.Items, item)
	}
	return list, newLocator(db, g).locate(ctx, list, false)
}

func describe(p *check.Problem) string {
	switch {
	case p.Suggestion == "":
		return p.Reason
	case p.Kind == check.KindRedirect:
		return p.Reason + "; link to " + p.Suggestion
	case p.Kind == check.KindAnchor:
		return p.Reason + "; did you mean " + p.Suggestion[max(0, strings.LastIndexByte(p.Suggestion, '#')):] + "?"
	}
	return p.Reason + "; did you mean " + p.Suggestion + "?"
}

// Audit lists what an audit finds in a crawl.
func Audit(ctx context.Context, db store.Reader, g *graph.Graph) (List, error) {
	result, err := audit.Run(ctx, db)
	if err != nil {
		return List{}, err
	}
	list := List{Name: "audit", Title: "Audit", Summary: prose.Count(result.Count(), "finding") + " in " + prose.Count(result.Pages, "page") + "."}
	if result.LacksFacts {
		list.Summary += " An older wend crawled some of them, and kept too little for a whole audit."
	}
	for _, group := range result.Groups {
		kind := Kind{Name: group.Finding, Title: group.Title, Advice: group.Advice, Mark: Mark{Label: group.Title}, Items: make([]Item, len(group.Findings))}
		for i, f := range group.Findings {
			kind.Items[i] = Item{URL: f.URL, Detail: f.Detail}
		}
		list.Kinds = append(list.Kinds, kind)
	}
	return list, newLocator(db, g).locate(ctx, list, true)
}

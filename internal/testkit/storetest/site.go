package storetest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/store"
)

// Origin is where the pages of a [Site] are.
const Origin = "http://h/"

// Site stores a finished crawl, and fetches its pages in the order of its lines.
// The first is the start. Each is "PATH FACT... : LINK...".
//
// A fact is a class with hyphens for spaces, as in "soft-404", with "=PATH" for its
// Real; or one of broken, pruned, action, session, says-noindex and image. A link
// is a path, perhaps with a fragment. "^" before it puts it in the template, "~"
// makes it an embed, and ">" a permanent redirect. A skipped page comes after all
// that link to it, since a link would revive it.
func Site(t testing.TB, lines ...string) *Worker {
	t.Helper()
	w := Join(t, filepath.Join(t.TempDir(), "site.db"), Unlimited)
	var seeds []store.Target
	for _, line := range lines {
		seeds = append(seeds, store.Target{URL: Origin + strings.Fields(line)[0], Host: "h"})
	}
	seeds[0].Role = store.Start
	w.Apply(store.Batch{Seeds: seeds})
	w.AskAll()
	var fetched, classed store.Batch
	for i, line := range lines {
		facts, links, _ := strings.Cut(line, " : ")
		r := w.Fetched(seeds[i].URL)
		r.Page.MediaType, r.Page.Traits = "text/html", store.Followed|store.HasAnchors
		for _, fact := range strings.Fields(facts)[1:] {
			if !applyFact(&r.Page, fact) {
				classed.Classings = append(classed.Classings, w.classing(r.Page.ID, fact))
			}
		}
		for _, link := range strings.Fields(links) {
			addLink(&r, link)
		}
		fetched.Results = append(fetched.Results, r)
	}
	w.Apply(fetched)
	w.Apply(classed)
	return w
}

func applyFact(p *store.Page, fact string) (known bool) {
	switch fact {
	case "broken":
		p.Judge(store.Verdict{State: store.Broken, Cause: store.Missing, Reason: "404 Not Found"})
		p.Code, p.Traits = 404, 0
	case "pruned":
		p.State, p.Cause, p.Code, p.Traits = store.Skipped, store.Pruned, 0, 0
	case "action":
		p.State, p.Cause, p.Code, p.Traits = store.Skipped, store.Action, 0, 0
	case "session":
		p.Traits |= store.InSession
	case "says-noindex":
		p.Traits |= store.NoIndex
	case "image":
		p.MediaType, p.Traits = "image/png", 0
	default:
		return false
	}
	return true
}

func (w *Worker) classing(id store.ID, fact string) store.Classing {
	w.t.Helper()
	name, path, folds := strings.Cut(fact, "=")
	c := store.Classing{ID: id}
	for c.Class.String() != strings.ReplaceAll(name, "-", " ") {
		if c.Class == store.DeadTool {
			w.t.Fatalf("unknown fact %q", fact)
		}
		c.Class++
	}
	if folds {
		c.Real = w.page(Origin + path).ID
	}
	return c
}

func addLink(r *store.Result, written string) {
	r.Links++
	path, fragment, _ := strings.Cut(strings.TrimLeft(written, "^~>"), "#")
	link := store.Link{Line: r.Links, Column: 1, Fragment: fragment, Template: written[0] == '^'}
	switch {
	case strings.Contains(written, "~"):
		link.Kind = store.KindEmbed
	case written[0] == '>':
		link = store.Link{Kind: store.KindRedirect}
		r.Page.State, r.Page.Code, r.Page.Redirect, r.Page.Traits = store.Redirect, 301, Origin+path, store.Permanent
	}
	target := linked(Origin+path, link)
	target.Host, target.Template = "h", link.Template
	i := slices.IndexFunc(r.Targets, func(t store.Target) bool { return t.URL == target.URL })
	if i < 0 {
		r.Targets = append(r.Targets, target)
		return
	}
	t := &r.Targets[i]
	t.Kinds, t.Template = t.Kinds|target.Kinds, t.Template && target.Template
	t.Occurrences = slices.Concat(t.Occurrences[:len(t.Occurrences)-1], []byte{','}, target.Occurrences[1:])
}

package check

import (
	"cmp"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
)

// leastInTemplate is how many places it takes to blame the site's template.
const leastInTemplate = 5

// shownURL returns a page's URL as it was requested, unless that holds a session
// id or another parameter that the crawl has dropped.
func shownURL(p *store.Page) string {
	if p.Spelling != "" {
		if u := parsed(p.Spelling); graph.IsWeb(u) && graph.Identity(u).String() != p.URL {
			return p.URL
		}
	}
	return cmp.Or(p.Spelling, p.URL)
}

// isRead reports whether a document's links are reported.
func (s *site) isRead(p *page) bool {
	return p.role&(store.Start|store.Moved) != 0 || !s.folding.IsMachinery(p.id)
}

// deadEnd returns the first page on a link's way that is a dead tool or is
// missing without an error, or nil.
func (s *site) deadEnd(target *page) *page {
	if !s.folding.HasMachinery() {
		return nil
	}
	for p := range graph.Chain(target, (*page).redirected) {
		if s.tools[p.id] != nil || graph.IsSoftMissing(p.class) {
			return p
		}
	}
	return nil
}

// noteDeadEnd notes that a target leads to a deadEnd.
func (j *judge) noteDeadEnd(target, end *page) *finding {
	if tool := j.tools[end.id]; tool != nil {
		last := land(tool, "").page
		reason := "a link that the site makes for each page, and that worked on none that was tried"
		if last.failed() {
			reason += " (" + last.reason + ")"
		}
		f := j.note(problemKey{tool, KindTarget, ""}, Problem{URL: tool.spelling, Verdict: Warning, Reason: reason, Code: last.code})
		f.isTool = true
		return f
	}
	p := Problem{URL: target.spelling, Verdict: Warning, Code: end.code}
	switch {
	case end.class == store.RedirectsToFront:
		p.Reason = "redirects to the front page, as the site does for a missing page (soft 404)"
	case end != target:
		p.Reason = "redirects to " + end.spelling + ", which looks like the site's page for a missing one (soft 404)"
	default:
		p.Reason = "answers 200, but looks like the site's page for a missing one (soft 404)"
	}
	return j.note(problemKey{target, KindTarget, ""}, p)
}

// add gives a finding a source.
func (j *judge) add(f *finding, source *page, l *store.Link) {
	// A link's text would keep its whole page in memory.
	place := Source{URL: source.url, Line: l.Line, Column: l.Column, Text: strings.Clone(l.Text), Place: strings.Clone(l.Place)}
	// A trail names whole pages, and a tool's links are all the template's own.
	if l.Template && l.Fragment == "" && !f.isTool && j.folding.IsTrail(source.id, l.Target) {
		f.trails = append(f.trails, place)
		return
	}
	f.Sources, f.inMainText = append(f.Sources, place), f.inMainText || !l.Template
}

// finish returns a finding's problem. Trails are its sources only if it has no others.
func (j *judge) finish(f *finding) Problem {
	p := f.Problem
	p.Template = j.folding.HasMachinery() && (f.isTool || !f.inMainText) && len(p.Sources) >= leastInTemplate
	if len(p.Sources) == 0 {
		p.Sources = append(p.Sources, f.trails...)
	}
	return p
}

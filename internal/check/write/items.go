package write

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/internal/text/safetext"
)

// An entry is one cause in a report for people: a problem, or a group of them.
type entry struct {
	problems []*check.Problem
	places   int
}

func (e *entry) first() *check.Problem { return e.problems[0] }

// room returns how many of an entry's places are worth showing. A link in the
// template is mended once, so a few examples will do.
func (w Writer) room(e *entry) int {
	const examples = 3
	if e.first().Template && !w.All {
		return min(e.places, examples)
	}
	return e.places
}

// entries puts what has one cause together. Within a verdict the groups come
// first, so that they are out of the way, and then targets before anchors.
func entries(r *check.Result) []*entry {
	type cause struct {
		group   string
		verdict check.Verdict
		reason  string
	}
	var all []*entry
	groups := map[cause]*entry{}
	for i := range r.Problems {
		p := &r.Problems[i]
		c := cause{p.Group, p.Verdict, p.Reason}
		e := groups[c]
		if e == nil || p.Group == "" {
			e = &entry{}
			all, groups[c] = append(all, e), e
		}
		e.problems, e.places = append(e.problems, p), e.places+len(p.Sources)
	}
	kinds := []check.Kind{check.KindInput, check.KindSlip, check.KindTarget, check.KindAnchor, check.KindRedirect}
	slices.SortStableFunc(all, func(a, b *entry) int {
		p, q := a.first(), b.first()
		return cmp.Or(p.Verdict.Rank()-q.Verdict.Rank(), slices.Index(kinds, p.Kind)-slices.Index(kinds, q.Kind),
			min(len(b.problems), 2)-min(len(a.problems), 2))
	})
	return all
}

// placesShown returns how many places each entry has room for: all of them if
// they fit on two screens, and otherwise as many as fit on one.
func (w Writer) placesShown(all []*entry) int {
	const screen = 50
	lines := func(most int) (n int) {
		for _, e := range all {
			n += 1 + min(w.room(e), most)
		}
		return n
	}
	if w.All || lines(math.MaxInt) <= 2*screen-10 {
		return math.MaxInt
	}
	most := 5
	for most > 1 && lines(most) > screen {
		most--
	}
	return most
}

// newFolder returns the folder in which many of a group's targets are to be
// found, or "".
func (e *entry) newFolder() (folder string, holds int) {
	counts := map[string]int{}
	for _, p := range e.problems {
		if f, ok := strings.CutSuffix(p.Suggestion, strings.TrimPrefix(p.URL, p.Group)); ok && strings.HasSuffix(f, "/") {
			counts[f]++
			if counts[f] > max(len(e.problems)/3, counts[folder]) {
				folder = f
			}
		}
	}
	return folder, counts[folder]
}

// An item is an entry in words.
type item struct {
	verdict                 check.Verdict
	subject, reason, advice string
	places                  []placeLine
	rest                    string // counts the places that are left out
}

// A placeLine is a place, and what to look for there.
type placeLine struct{ place, detail, advice string }

// item describes an entry with up to most of its places.
func (w Writer) item(e *entry, most int) item {
	p := e.first()
	it := item{verdict: p.Verdict, subject: w.Name(p.URL), reason: safetext.Line(p.Reason), advice: w.advice(p)}
	if len(e.problems) > 1 {
		it = w.groupItem(e, most)
	} else {
		for _, s := range p.Sources[:min(w.room(e), most)] {
			it.places = append(it.places, placeLine{place: w.Place(s), detail: quote(s.Text)})
		}
	}
	if p.Template {
		pages := slices.CompactFunc(slices.Clone(p.Sources), func(a, b check.Source) bool { return a.URL == b.URL })
		it.reason += ", in the template of " + prose.Count(len(pages), "page")
	}
	if n := e.places - len(it.places); n > 0 {
		it.rest = "and " + prose.Number(n) + " more"
	}
	return it
}

func (w Writer) groupItem(e *entry, most int) item {
	first, n := e.first(), len(e.problems)
	it := item{verdict: first.Verdict, subject: safetext.Line(first.Group), reason: safetext.Line(first.Reason) + ", for " + prose.Count(n, "URL")}
	if first.Missing && strings.HasPrefix(first.URL, "file:") {
		it.subject, it.reason = w.Name(first.Group), "no such folder, for "+prose.Count(n, "file")
	}
	folder, holds := e.newFolder()
	if folder != "" {
		it.advice = fmt.Sprintf("%s of them are in %s", prose.Number(holds), w.Name(folder))
	}
	for _, p := range e.problems {
		sources, name := p.Places(), strings.TrimPrefix(p.URL, p.Group)
		if most < e.places { // show several targets, not one many times
			sources = sources[:1]
		}
		for _, s := range sources[:min(len(sources), most-len(it.places))] {
			line := placeLine{place: w.Place(s), detail: safetext.Line(name)}
			if p.Suggestion != folder+name {
				line.advice = w.advice(p)
			}
			it.places = append(it.places, line)
		}
	}
	return it
}

func quote(text string) string {
	const longest = 40
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest-1]) + "…"
	} else if text == "" {
		return ""
	}
	return `"` + safetext.Line(text) + `"`
}

// items describes a result, and says how many places each item may have.
func (w Writer) items(r *check.Result) (items []item, most int) {
	all := entries(r)
	most = w.placesShown(all)
	for _, e := range all {
		items = append(items, w.item(e, most))
	}
	return items, most
}

func title(v check.Verdict) string {
	return [...]string{"Broken", "Unverified", "Warnings"}[v.Rank()]
}

// Package fix works out how to mend the links that a check has found wanting.
//
// It guesses nothing about a format or a generator. A new reference counts only if it
// resolves to the file that was meant, and an edit only if the document then reads as
// it did, but for that link.
package fix

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/parallel"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// A Repair is what can be done about one place.
type Repair struct {
	Problem *check.Problem
	Source  *check.Source
	// Old is the reference that stands there, and New the one to put there, or "".
	Old, New string
	// Why gives the grounds for New, or says why there is none.
	Why string
	// Sure means that New needs no person's approval.
	Sure bool
	// Obstacle says why New cannot be written, or is "".
	Obstacle string

	page    *page
	link    int    // among the page's
	written []byte // New, as it takes the link's place
}

// CanBeMade reports whether the repair is an edit that [Files] can make.
func (r *Repair) CanBeMade() bool { return r.written != nil }

// A proposal is a new reference, or the reason why there is none.
type proposal struct {
	ref, why string
	sure     bool
}

// A Planner plans the repairs for one check.
type Planner struct {
	// Wayback, if it is set, is asked about dead links.
	Wayback *Wayback
	// Warn is told why git could not be asked.
	Warn func(error)

	maxCommits int
	ctx        context.Context
	stop       context.CancelFunc
	rules      *policy.Rules
	inputs     []string // the real paths of the local ones
	pages      map[string]*page
	byRealPath map[string]*page
	pasts      map[string]*past // by the top of a repository
}

// NewPlanner starts to read the history of the inputs' repositories, so it is best
// called before the check. It goes back by at most so many commits, unless that is 0. It must be closed.
func NewPlanner(ctx context.Context, inputs []weburl.URL, maxCommits int) *Planner {
	p := &Planner{maxCommits: maxCommits, pages: map[string]*page{}, byRealPath: map[string]*page{}, pasts: map[string]*past{}, Warn: func(error) {}}
	p.ctx, p.stop = context.WithCancel(ctx)
	for _, u := range inputs {
		if path, local := check.LocalPath(u.String()); local {
			realPath, _ := filepath.EvalSymlinks(path) // a stream has none
			p.inputs = append(p.inputs, realPath)
			p.pastOf(path)
		}
	}
	return p
}

// Close ends the git processes.
func (p *Planner) Close() {
	p.stop()
	for _, past := range p.pasts {
		past.close()
	}
}

// Plan returns a repair for each place of each problem, by file and position, and for
// each link of a moved file that has come to lead to the wrong one. It gives the
// result's sources the replacements that are sure.
func (p *Planner) Plan(result *check.Result) ([]*Repair, error) {
	stored, err := settings.Parse(result.Settings)
	if err == nil {
		p.rules, err = policy.New(stored, policy.Options{})
	}
	if err != nil {
		return nil, err
	}
	p.openAll(result)
	var repairs []*Repair
	for i := range result.Problems {
		problem := &result.Problems[i]
		for j := range problem.Sources {
			repairs = append(repairs, p.plan(problem, &problem.Sources[j]))
		}
	}
	repairs = onePerLink(p.withHiddenLinks(append(repairs, p.misledLinks()...)))
	planned := slices.Collect(maps.Values(byPage(repairs)))
	parallel.Each(len(planned), func(i int) { planned[i][0].page.spell(planned[i]) })
	for _, r := range repairs {
		if r.Sure {
			r.Source.Replacement = r.New
		}
		if r.Sure && r.CanBeMade() {
			r.Source.Edit = r.page.editOf(r)
		}
	}
	return repairs, p.ctx.Err()
}

func (p *Planner) plan(problem *check.Problem, source *check.Source) *Repair {
	r := &Repair{Problem: problem, Source: source, Old: problem.URL}
	r.page, r.link, r.Obstacle = p.find(source)
	var at *place
	if r.page != nil {
		at = &place{r.page, r.page.Links[r.link]}
		r.Old = at.link.Ref
	}
	found := p.propose(problem, at)
	if found.ref == r.Old {
		found = proposal{}
	}
	r.New, r.Why, r.Sure = found.ref, cmp.Or(found.why, problem.Reason), found.sure && found.ref != ""
	return r
}

// A place is a link in a page.
type place struct {
	*page
	link links.Link
}

// propose is given a nil place for a link that cannot be found in a local file.
func (p *Planner) propose(problem *check.Problem, at *place) proposal {
	target, _ := weburl.Parse(problem.URL) // one that is invalid is neither local nor on the web
	switch {
	case problem.Kind == check.KindSlip:
		isWWW := strings.HasPrefix(strings.ToLower(problem.Suggestion), "https://www.")
		return proposal{withWrittenEnd(problem.Suggestion, at), problem.Reason, isWWW}
	case problem.Kind == check.KindRedirect:
		return p.followRedirect(problem, at)
	case problem.Kind == check.KindAnchor && at != nil:
		return p.mendAnchor(problem, at)
	case problem.Missing && graph.IsLocal(target) && at != nil:
		if moved := p.mendPath(at); moved.ref != "" || problem.Suggestion == "" {
			return moved
		}
	}
	suggested := p.suggest(problem, at)
	if !suggested.sure && p.Wayback != nil && (problem.Gone || problem.Silent) && graph.IsWeb(target) {
		if archived := p.askWayback(problem, at); archived.ref != "" || suggested.ref == "" {
			return archived
		}
	}
	return suggested
}

// withWrittenEnd is for a link that only lacks its scheme.
func withWrittenEnd(suggestion string, at *place) string {
	if at == nil {
		return suggestion
	}
	scheme := suggestion[:strings.IndexByte(suggestion, ':')+1]
	if strings.HasPrefix(suggestion, scheme+"//") {
		scheme += "//"
	}
	return scheme + at.link.Ref
}

// onePerLink sorts repairs, and keeps the best of those for one link. A link may
// have two problems, as when it redirects to a page that lacks its anchor.
func onePerLink(repairs []*Repair) []*Repair {
	rank := func(r *Repair) int {
		switch {
		case r.Sure:
			return 0
		case r.New != "":
			return 1
		}
		return 2
	}
	slices.SortStableFunc(repairs, func(a, b *Repair) int {
		return cmp.Or(strings.Compare(a.Source.URL, b.Source.URL), a.Source.Line-b.Source.Line, a.Source.Column-b.Source.Column, a.link-b.link, rank(a)-rank(b))
	})
	for i := 1; i < len(repairs); i++ {
		if r, first := repairs[i], repairs[i-1]; r.page != nil && r.page == first.page && r.link == first.link && r.Source.Line > 0 {
			r.New, r.Sure, r.Why = "", false, r.Problem.Reason
		}
	}
	return repairs
}

func byPage(repairs []*Repair) map[*page][]*Repair {
	pages := map[*page][]*Repair{}
	for _, r := range repairs {
		if r.page != nil && r.New != "" && r.Obstacle == "" {
			pages[r.page] = append(pages[r.page], r)
		}
	}
	return pages
}

// A File is a document before and after its repairs.
type File struct {
	Path     string // with symbolic links resolved
	Old, New []byte
	Repairs  []*Repair
}

// Files makes the repairs that can be made, in memory. The files are by path.
func Files(repairs []*Repair) (files []File) {
	pages := byPage(slices.DeleteFunc(slices.Clone(repairs), func(r *Repair) bool { return !r.CanBeMade() }))
	for _, page := range slices.SortedFunc(maps.Keys(pages), func(a, b *page) int { return strings.Compare(a.realPath, b.realPath) }) {
		files = append(files, File{page.realPath, page.content, page.edited(pages[page]), pages[page]})
	}
	return files
}

package prune

import (
	"cmp"
	"slices"

	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
)

const (
	// smallGroup is the most links of one text that are fetched without sampling.
	smallGroup = 20
	// A group is left after so many useless samples in a row. The second is for
	// machinery's links, of a kind that has never given a real page.
	patience, littlePatience = 5, 2
	// listLength is how many links to hashes or dates make a list that a program wrote.
	listLength = 8
	// maxUselessVariants ends the combinations of one path and first parameter.
	maxUselessVariants = 10
	// maxSteps is how far from a real page machinery is explored.
	maxSteps = 2
)

// A group is held links that stand or fall together.
type group struct {
	groupKey
	members    []*node
	has        map[*node]bool
	pages      int   // that hold such a link
	lastPage   *node // of those
	inMainText bool
}

// On real pages, links are grouped by text and parameter names: "History" is then
// one large group, and an author's links fall into small ones. Lists that a
// program wrote, and machinery's links, are grouped by kind.
type groupKey struct {
	fromReal, tool bool
	text           uint32
	host, params   string
	kind           *kind
}

type admitter struct {
	*site
	groups   []*group // in an order that depends on the URLs alone
	byKey    map[groupKey]*group
	admitted map[*node]bool
	reveals  map[*node]bool // machinery that was the first to lead to a real page
	wanted   map[*node]bool // some link to it is no dead tool
}

// admit decides which held pages the next round fetches.
func (s *site) admit() {
	a := &admitter{site: s, byKey: map[groupKey]*group{}, admitted: map[*node]bool{}, wanted: map[*node]bool{}}
	for _, n := range s.pages {
		if !n.doc.isFeed {
			n.kind.judged++
		}
		if n.isReal() {
			n.kind.real++
		}
	}
	a.reveals = s.findRevealers()
	a.followSeries()
	steps := a.stepsFromRealPages()
	for _, n := range s.pages {
		if n.isReal() {
			a.groupLinksOfRealPage(n)
		} else if n.Class != store.Soft404 && n.Class != store.LoginPage {
			a.groupLinksOfMachinery(n, steps[n])
		}
	}
	useless := map[uint32]int{} // by family
	for _, n := range s.pages {
		if !n.isReal() && !a.reveals[n] {
			useless[n.family]++
		}
	}
	for _, g := range a.groups {
		a.sample(g, useless)
	}
	a.findDeadTools()
	for _, n := range s.nodes {
		if n.isHeld && (a.admitted[n] || s.rules.FetchAll && n.isPruned) {
			s.batch.Admissions = append(s.batch.Admissions, store.Admission{ID: n.ID, Host: n.kind.host, Round: s.round})
		}
	}
}

func (a *admitter) join(key groupKey, from *node, l link) {
	g := a.byKey[key]
	if g == nil {
		g = &group{groupKey: key, has: map[*node]bool{}}
		a.byKey[key] = g
		a.groups = append(a.groups, g)
	}
	if g.lastPage != from {
		g.lastPage = from
		g.pages++
	}
	g.inMainText = g.inMainText || !l.Template
	if !g.has[l.to] {
		g.has[l.to] = true
		g.members = append(g.members, l.to)
	}
}

func (a *admitter) groupLinksOfRealPage(n *node) {
	generated := map[*kind]int{}
	for _, l := range n.doc.links {
		if l.to.signs&(shape.Hashed|shape.Dated) != 0 {
			generated[l.to.kind]++
		}
	}
	for _, l := range n.doc.links {
		switch to := l.to; {
		case l.Ordinary:
			a.admitted[to], a.wanted[to] = true, true
		case to.signs&(shape.Hashed|shape.Dated) != 0 && (generated[to.kind] >= listLength || n.signs&(shape.Hashed|shape.Dated) != 0):
			a.join(groupKey{fromReal: true, kind: to.kind}, n, l)
		default:
			a.join(groupKey{fromReal: true, tool: l.Tool, text: l.Text, host: to.kind.host, params: to.kind.params}, n, l)
		}
	}
}

func (a *admitter) groupLinksOfMachinery(n *node, steps int) {
	for _, l := range n.doc.links {
		to := l.to
		near := steps < maxSteps || to.kind.real > 0 || to.signs == 0
		if near && !l.Embed && to.kind.host == n.kind.host && !n.isInSeriesWith(to) {
			a.join(groupKey{kind: to.kind}, n, l)
		}
	}
}

// findRevealers credits each real page that only machinery led to, to the first
// machinery that did.
func (s *site) findRevealers() map[*node]bool {
	first := map[*node]*node{}
	for _, n := range s.pages {
		for _, l := range n.doc.links {
			if earliest := first[l.to]; n.round < l.to.round && (earliest == nil || n.round < earliest.round) {
				first[l.to] = n
			}
		}
	}
	reveals := map[*node]bool{}
	for to, from := range first {
		if to.isReal() && !from.isReal() {
			reveals[from] = true
		}
	}
	return reveals
}

// stepsFromRealPages returns how many links away from a real page each piece of
// machinery is. A link to its own kind, such as "next month", is no further step.
func (a *admitter) stepsFromRealPages() map[*node]int {
	steps, noted := map[*node]int{}, map[*node]bool{}
	for _, n := range a.pages {
		for _, l := range n.doc.links {
			noted[a.end(l.to)] = true
		}
	}
	var queue []*node
	for _, n := range a.pages {
		if !n.isReal() {
			steps[n] = maxSteps
		}
		if !n.isReal() && (!noted[n] || a.reveals[n]) {
			steps[n] = 1
		}
		if steps[n] < maxSteps {
			queue = append(queue, n)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for _, l := range from.doc.links {
			if to := a.end(l.to); steps[to] == maxSteps && (from.isReal() || from.kind == to.kind) {
				steps[to] = 1
				queue = append(queue, to)
			}
		}
	}
	return steps
}

// isTool reports whether a template makes the group's links, one for each page.
func (g *group) isTool() bool { return g.fromReal && g.tool && g.pages >= templatePages }

// isAuthors reports whether each of the group's links must be checked.
func (g *group) isAuthors() bool {
	switch {
	case !g.fromReal || g.isTool() || g.kind != nil:
		return false
	case g.pages < templatePages:
		return len(g.members) <= smallGroup || !g.tool
	}
	return len(g.members) <= smallGroup
}

// sample admits all of a group, some more samples of it, or nothing.
func (a *admitter) sample(g *group, uselessInFamily map[uint32]int) {
	slices.SortFunc(g.members, func(a, b *node) int { return cmp.Or(cmp.Compare(a.round, b.round), cmp.Compare(a.hash, b.hash)) })
	var held []*node
	useful, leads, tried, uselessInARow := 0, 0, 0, 0 // leads are useful only for where they led
	isPlain := true                                   // its URLs are, and none has proved to be machinery
	for _, n := range g.members {
		isPlain = isPlain && n.signs == 0 && (n.doc == nil || n.isReal() || n.Class == store.Soft404)
		switch {
		case n.isHeld && n.tooDeep:
			a.admitted[n] = true // it stays pending, as all do that are past the limit
		case n.isHeld:
			held = append(held, n)
		case n.tooDeep || n.state == store.Blocked:
		case a.end(n).state == store.Pending:
			uselessInARow++ // until it is known
		case a.isUseful(g, n):
			useful, tried, uselessInARow = useful+1, tried+1, 0
			if a.reveals[a.end(n)] {
				leads++
			}
		default:
			tried++
			uselessInARow++
		}
	}
	wanted := patience
	if !g.fromReal && useful == 0 && g.kind.real == 0 {
		wanted = littlePatience
		held = slices.DeleteFunc(held, func(n *node) bool { return uselessInFamily[n.family] >= maxUselessVariants })
	}
	switch {
	case g.isAuthors(), useful > 0 && isPlain:
		wanted = len(held)
	case useful-leads >= patience && 3*(useful-leads) >= tried && uselessInARow < patience:
		// Not all at once: a page may turn out to be a copy of one that is fetched later.
		wanted = 2 * useful
	case uselessInARow < wanted:
		wanted += useful/2 - uselessInARow
	default:
		wanted = 0
	}
	for _, n := range held[:min(wanted, len(held))] {
		a.admitted[n] = true
	}
}

// isUseful reports whether a sample is a reason to take more of its group.
func (a *admitter) isUseful(g *group, n *node) bool {
	end := a.end(n)
	switch {
	case a.isDead(n): // an author's links are all checked
		return g.fromReal && !a.mayBeDeadTool(g) && (g.inMainText || !g.tool)
	case end.isDownload:
		return g.fromReal && g.inMainText && !end.isText
	case end != n && end.linkedByPage:
		return false
	}
	return end.isReal() || a.reveals[end]
}

func (a *admitter) isDead(n *node) bool {
	return a.end(n).state == store.Broken || a.end(n).Class == store.Soft404 || n.Class == store.RedirectsToFront
}

// mayBeDeadTool leaves out a plain link in the main text, which is an author's even
// if many pages have one like it.
func (a *admitter) mayBeDeadTool(g *group) bool {
	return g.isTool() && len(g.members) >= templatePages && (!g.inMainText || g.members[0].signs != 0)
}

// findDeadTools classes the dead links of a tool that led to no real page, such as
// a tab for a discussion that no page has. If it worked nowhere, its untried links
// are taken to be dead too.
func (a *admitter) findDeadTools() {
	var dead []*group
	for _, g := range a.groups {
		if a.mayBeDeadTool(g) && !slices.ContainsFunc(g.members, func(n *node) bool { return a.isUseful(g, n) }) {
			dead = append(dead, g)
		} else if g.fromReal {
			for _, n := range g.members {
				a.wanted[n] = true
			}
		}
	}
	for _, g := range dead {
		sometimesWorks := slices.ContainsFunc(g.members, func(n *node) bool { return !n.isHeld && !a.isDead(n) })
		members := slices.DeleteFunc(g.members, func(n *node) bool {
			return a.wanted[n] || n.Class == store.DeadTool || sometimesWorks && !a.isDead(n)
		})
		if first := slices.IndexFunc(members, a.isDead); first >= 0 {
			example := members[first].ID
			for _, n := range members {
				n.Class, n.Real = store.DeadTool, example
			}
		}
	}
}

// trustPatterns spares the kinds of URL that are real pages a round for each step.
func (s *site) trustPatterns() {
	const enough = 8
	seen := map[*kind]bool{}
	for _, n := range s.pages {
		if k := n.kind; n.signs != 0 && !seen[k] {
			seen[k] = true
			endless := n.signs&(shape.Paged|shape.Dated) != 0
			s.teach(policy.TrustLesson(k.host, k.pattern, !endless && k.real >= enough && 5*k.real >= 4*k.judged))
		}
	}
}

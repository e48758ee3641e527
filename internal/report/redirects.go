package report

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
)

type redirectRow struct {
	URL   string `json:"url"`
	Final string `json:"final"`
	Hops  int    `json:"hops"`
	Loop  bool   `json:"loop"`
	// State and Reason are the final URL's.
	State  string `json:"state"`
	Reason string `json:"reason,omitempty"`
	Chain  []hop  `json:"chain"`
}

// A hop is a URL that redirects.
type hop struct {
	URL       string `json:"url"`
	Code      int    `json:"code,omitempty"`
	Permanent bool   `json:"permanent,omitempty"`
	Refresh   bool   `json:"refresh,omitempty"`
}

func (r redirectRow) cells() []string {
	var chain strings.Builder
	for _, h := range r.Chain {
		how := blankIfZero(h.Code)
		if h.Refresh {
			how = "refresh"
		}
		chain.WriteString(h.URL + " -" + how + "-> ")
	}
	end := r.State
	if r.Loop {
		end = "loop"
	}
	return []string{strconv.Itoa(r.Hops), end, chain.String() + r.Final}
}

// redirects is the part of the graph that servers' redirects and meta refreshes
// make. Its nodes are numbered by URL.
type redirects struct {
	pages []redirectPage
	next  []node // unreached if the page does not redirect
}

type redirectPage struct {
	hop
	state  store.State
	reason string
}

// Redirects lists each chain of redirects from its first URL, and each loop.
func (r Report) Redirects(ctx context.Context) (int, error) {
	g, err := readRedirects(ctx, r.DB)
	if err != nil {
		return 0, err
	}
	t := r.table(">HOPS", "END", "CHAIN")
	for _, head := range g.heads() {
		if !t.add(g.chain(head)) {
			break
		}
	}
	return t.close()
}

func readRedirects(ctx context.Context, db store.Reader) (*redirects, error) {
	next, nodes := map[store.ID]store.ID{}, map[store.ID]node{}
	for edges, err := range db.Edges(ctx) {
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(edges.Targets, func(e store.Edge) bool { return e.Kinds.Has(store.KindRedirect) }); i >= 0 {
			target := edges.Targets[i].Target
			next[edges.Source], nodes[edges.Source], nodes[target] = target, unreached, unreached
		}
	}
	g := &redirects{}
	for p, err := range pagesIn(ctx, db, nodes) {
		if err != nil {
			return nil, err
		}
		nodes[p.ID] = node(len(g.pages))
		h := hop{p.URL, p.Code, p.Traits&store.Permanent != 0, p.Redirect == ""}
		g.pages, g.next = append(g.pages, redirectPage{h, p.State, p.Reason}), append(g.next, unreached)
	}
	for source, target := range next {
		if reloads := source == target && g.pages[nodes[source]].Refresh; !reloads {
			g.next[nodes[source]] = nodes[target]
		}
	}
	return g, nil
}

// heads returns the redirects that no other leads to, and one member of each
// loop that none of those enters.
func (g *redirects) heads() []node {
	entered, covered := make([]bool, len(g.next)), make([]bool, len(g.next))
	for _, n := range g.next {
		if n != unreached {
			entered[n] = true
		}
	}
	var heads []node
	for _, inLoop := range []bool{false, true} {
		for head, next := range g.next {
			if next == unreached || covered[head] || entered[head] != inLoop {
				continue
			}
			heads = append(heads, node(head))
			for n := range graph.Chain(node(head), g.step) {
				covered[n] = true
			}
		}
	}
	return heads
}

func (g *redirects) step(n node) (node, bool) { return g.next[n], g.next[n] != unreached }

func (g *redirects) chain(head node) redirectRow {
	passed := slices.Collect(graph.Chain(head, g.step))
	end := passed[len(passed)-1]
	loops := slices.Contains(passed, g.next[end])
	if loops {
		end = g.next[end]
	} else {
		passed = passed[:len(passed)-1]
	}
	var chain []hop
	for _, n := range passed {
		chain = append(chain, g.pages[n].hop)
	}
	final := &g.pages[end]
	return redirectRow{g.pages[head].URL, final.URL, len(chain), loops, final.state.String(), final.reason, chain}
}

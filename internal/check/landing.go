package check

import (
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
)

// A landing is where a link takes its reader.
type landing struct {
	page     *page
	fragment string
	// forced is set when a redirect, not the link, gave the fragment.
	forced bool
	// home is the URL after the leading permanent redirects, if there are any.
	home string
}

// redirected says where a server sends the page's reader, if it does.
func (p *page) redirected() (*page, bool) { return p.next, p.state == store.Redirect && p.next != nil }

// land follows a server's redirects. The fragment carries over unless a
// Location has its own (RFC 9110, section 10.2.2).
func land(p *page, fragment string) landing {
	at, permanent := landing{page: p, fragment: fragment}, true
	if p.state != store.Redirect {
		return at
	}
	for to := range graph.Chain(p, (*page).redirected) {
		from := at.page
		if to == from {
			continue
		}
		at.page = to
		if from.nextFragment != "" {
			at.fragment, at.forced = from.nextFragment, true
		}
		permanent = permanent && from.traits&store.Permanent != 0
		if permanent {
			at.home = graph.WithFragment(to.spelling, from.nextFragment)
		}
	}
	if _, goesOn := at.page.redirected(); goesOn {
		v := graph.LongChainVerdict()
		at.page = &page{url: at.page.url, spelling: at.page.spelling, state: v.State, cause: v.Cause, reason: v.Reason, redirect: true}
	}
	return at
}

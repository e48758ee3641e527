package graph

import (
	"fmt"
	"iter"
	"slices"

	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/store"
)

// Chain yields the pages that a browser passes through, from the first on. Next
// says where a page redirects, if it does. The chain ends at a page that does
// not, before a page comes again, or after [guard.MaxRedirects] redirects.
func Chain[P comparable](first P, next func(P) (P, bool)) iter.Seq[P] {
	return func(yield func(P) bool) {
		var passed [guard.MaxRedirects]P
		for page, hops := first, 0; yield(page) && hops < len(passed); hops++ {
			passed[hops] = page
			var redirects bool
			page, redirects = next(page)
			if !redirects || slices.Contains(passed[:hops+1], page) {
				return
			}
		}
	}
}

// End returns the last page of a [Chain]. If that redirects too, a browser gives up.
func End[P comparable](first P, next func(P) (P, bool)) (last P) {
	for page := range Chain(first, next) {
		last = page
	}
	return last
}

// Loops returns the pages whose redirects lead back to themselves, in no order.
func Loops[P comparable](redirects map[P]P) (members []P) {
	const isMember = -1
	reachedIn, walk := map[P]int{}, 0
	for page := range redirects {
		walk++
		found := true
		for found && reachedIn[page] == 0 {
			reachedIn[page] = walk
			page, found = redirects[page]
		}
		for found && reachedIn[page] == walk {
			members = append(members, page)
			reachedIn[page] = isMember
			page = redirects[page]
		}
	}
	return members
}

// LoopVerdict is the verdict on a redirect that leads back to itself.
func LoopVerdict() store.Verdict {
	return store.Verdict{State: store.Broken, Cause: store.RedirectLoop, Reason: "redirect loop"}
}

// LongChainVerdict is the verdict on a redirect that a browser would not reach the end of.
func LongChainVerdict() store.Verdict {
	return store.Verdict{State: store.Broken, Cause: store.TooManyRedirects, Reason: fmt.Sprintf("more than %d redirects", guard.MaxRedirects)}
}

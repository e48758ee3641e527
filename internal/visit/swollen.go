package visit

import (
	"slices"
	"strings"

	"github.com/wend/wend/links"
)

// dropSwollenLinks keeps a small document from costing much by a long base, which
// is stored anew with each relative link. It reports whether any link was dropped.
func dropSwollenLinks(doc *links.Document, size int) bool {
	const ordinaryURL = 512 // only what a URL has beyond this is counted
	budget := 1<<20 + 16*size
	base := len(doc.Base.WithoutFragment().String())
	if base <= ordinaryURL/2 && !slices.ContainsFunc(doc.Links, func(l links.Link) bool { return len(l.Ref) > ordinaryURL }) {
		return false
	}
	origin := base - len(doc.Base.RequestTarget())
	kept, before := map[string]bool{}, len(doc.Links)
	doc.Links = slices.DeleteFunc(doc.Links, func(l links.Link) bool {
		ref, _ := splitFragment(l.Ref)
		excess := len(ref) - ordinaryURL
		switch end := strings.IndexByte(ref, '/'); {
		case end >= 0 && strings.HasPrefix(ref[end:], "//") && (end == 0 || ref[end-1] == ':'):
		case end == 0:
			excess += origin
		default:
			excess += base
		}
		if excess <= 0 || kept[ref] {
			return false
		}
		if excess > budget {
			return true
		}
		budget, kept[ref] = budget-excess, true
		return false
	})
	return len(doc.Links) < before
}

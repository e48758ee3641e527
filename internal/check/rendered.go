package check

import (
	"strings"

	"github.com/wend/wend/internal/rendering"
	"github.com/wend/wend/internal/store"
)

type heldRequest struct {
	target *page
	reason string
}

// judgeLoad judges a link that stands for a rendered page's request, and reports whether it has.
func (j *judge) judgeLoad(source, target *page, l *store.Link) bool {
	p := Problem{URL: target.spelling}
	switch l.Rel {
	case rendering.RelHeld:
		j.held[heldRequest{target, strings.Clone(l.Text)}] = true
		return true
	case rendering.RelData:
		p.Verdict, p.Reason = Warning, "a script's request failed: "+l.Text
	case rendering.RelFailed:
		if land(target, "").page.failed() || target.cause == store.Excluded || j.Accept.has(target.code) && target.state != store.Skipped {
			return false
		}
		p.Verdict, p.Reason = Broken, strings.Clone(l.Text)
	default:
		return false
	}
	unnamed := *l
	unnamed.Text = ""
	j.add(j.note(problemKey{target, KindTarget, l.Rel}, p), source, &unnamed)
	return true
}

// heldBack counts the URLs that scripts were kept from requesting, by reason.
func (j *judge) heldBack() map[string]int {
	if len(j.held) == 0 {
		return nil
	}
	counts := map[string]int{}
	for request := range j.held {
		counts[request.reason]++
	}
	return counts
}

package visit

import (
	"math"
	"slices"
	"strings"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// renewSession begins a new session after a link that only sends its visitor back,
// as one does that sets a filter, a skin or a page size. Later pages would otherwise
// depend on when that link was followed. A session that has a login must stay.
func (w *visitor) renewSession(v *Visit, resp *fetch.Response) []followUp {
	sentBack := resp.Status == fetch.Redirect && !resp.Permanent && w.redirectsToFront(v)
	if !sentBack || v.Job.Role != 0 || w.rules.Credentials || v.newCookie || !w.sites.setsCookies(v.Host) {
		return nil
	}
	w.client.ForgetCookies(v.URL.Hostname())
	if !w.mayFollowUp(v, resp.Location) {
		return nil
	}
	return []followUp{{url: resp.Location, judge: func(*visitor, *Visit, *reply) {}}} // for the cookies that it sets
}

// A suspect is a value that recurs in a page's links, as a session id does.
type suspect struct {
	slot  policy.Slot
	value string
	rests []weburl.URL // the links, less the value
}

// checkSessionIDs has a page with a suspect fetched again, without cookies. If the
// value is then another, it is a session id.
func (w *visitor) checkSessionIDs(v *Visit, resp *fetch.Response) []followUp {
	if v.Result.Page.Traits&store.Static != 0 {
		return nil
	}
	s := w.findSuspect(v)
	if s == nil {
		return nil
	}
	question, again := "session "+string(s.slot), resp.URL
	if s.slot.IsNamedAsSession() {
		again = s.slot.Without(again)
	}
	switch {
	case w.isCookie(v, resp, s.value):
		w.dropSessionID(v, s.slot)
		return nil
	case strings.Contains(again.String(), s.value), w.sites.wasAsked(v.Host+" links", question):
		return nil
	}
	return []followUp{{url: again, anonymous: true, judge: func(w *visitor, v *Visit, r *reply) {
		if r != nil && s.hasChanged(r.urls()) {
			w.dropSessionID(v, s.slot)
		} else {
			w.sites.ask(v.Host+" links", question, math.MaxInt)
		}
	}}}
}

// dropSessionID learns of a slot, and has the page read again in that light.
func (w *visitor) dropSessionID(v *Visit, slot policy.Slot) {
	w.learn(v, w.rules.SessionLesson(v.URL.Host(), slot))
	v.Next, v.Result = Again, store.Result{}
}

// findSuspect returns the value that stands in the most of a page's links to its
// own host, if it stands in half of them or is named as a session id.
func (w *visitor) findSuspect(v *Visit) (best *suspect) {
	type key struct {
		slot  policy.Slot
		value string
	}
	var suspects map[key]*suspect
	own := 0
	for i := range v.Result.Targets {
		t := &v.Result.Targets[i]
		if t.State != store.Pending && t.Cause != store.Pruned || !t.Kinds.Has(store.KindAnchor) && !t.Kinds.Has(store.KindRedirect) {
			continue
		}
		if t.State == store.Pending && t.Host != v.Host {
			continue
		}
		u, err := weburl.Parse(t.URL)
		if err != nil || u.Host() != v.URL.Host() {
			continue
		}
		own++
		for slot, value := range policy.SessionSuspects(u) {
			s := suspects[key{slot, value}]
			if suspects == nil {
				suspects = map[key]*suspect{}
			}
			if s == nil {
				s = &suspect{slot: slot, value: value}
				suspects[key{slot, value}] = s
			}
			// Without a change, reading the page again would find the same for ever.
			if rest := slot.Without(u); rest != u {
				s.rests = append(s.rests, rest)
			}
			if best == nil || len(s.rests) > len(best.rests) || len(s.rests) == len(best.rests) && slot.IsNamedAsSession() {
				best = s
			}
		}
	}
	startRedirects := v.Result.Page.State == store.Redirect && v.Job.Role&(store.Start|store.Moved) != 0
	if best == nil || len(best.rests) == 0 ||
		!best.slot.IsNamedAsSession() && !startRedirects && (len(best.rests) < 2 || 2*len(best.rests) < own) {
		return nil
	}
	return best
}

// hasChanged reports whether the same links came again, with another value.
func (s *suspect) hasChanged(links []weburl.URL) bool {
	rests := map[weburl.URL]bool{}
	for _, u := range links {
		if strings.Contains(u.String(), s.value) {
			return false
		}
		if rest := s.slot.Without(u); rest != u {
			rests[rest] = true
		}
	}
	same := 0
	for _, rest := range s.rests {
		if rests[rest] {
			same++
		}
	}
	// Without its cookies, a visitor may be shown other links.
	return 2*same >= len(s.rests) || s.slot.IsNamedAsSession() && same > 0
}

// isCookie reports whether a value is also that of one of the site's cookies.
func (w *visitor) isCookie(v *Visit, resp *fetch.Response, value string) bool {
	const shortest = 16
	lines := slices.Clone(resp.Header["Set-Cookie"])
	if w.client.Header != nil {
		lines = append(lines, w.client.Header(v.URL)["Cookie"]...)
	}
	for _, c := range w.client.Cookies {
		lines = append(lines, c.Name+"="+c.Value)
	}
	return len(value) >= shortest && slices.ContainsFunc(lines, func(line string) bool {
		name, _, found := strings.Cut(line, "="+value)
		return found && policy.Slot(name[strings.LastIndexAny(name, "; ")+1:]).IsNamedAsSession()
	})
}

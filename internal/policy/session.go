package policy

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// A Slot is a place in a host's URLs where a session id may stand: a parameter's
// name, or for a path segment "/", its index, "/" and its length.
type Slot string

func segmentSlot(index int, segment string) Slot {
	return Slot("/" + strconv.Itoa(index) + "/" + strconv.Itoa(len(segment)))
}

// IsNamedAsSession reports whether the slot's name alone suggests a session id.
func (s Slot) IsNamedAsSession() bool {
	name := strings.ToLower(string(s))
	return strings.Contains(name, "sess") || strings.HasSuffix(name, "sid")
}

// SessionSuspects yields the values in a URL that could be session ids, by their slots.
func SessionSuspects(u weburl.URL) iter.Seq2[Slot, string] {
	const shortestNamed, shortestSegment = 4, 12
	return func(yield func(Slot, string) bool) {
		for p := range shape.Params(u) {
			slot := Slot(p.Name)
			suspect := slot.IsNamedAsSession() && len(p.Value) >= shortestNamed || shape.LooksRandom(p.Value) && !p.Identifies()
			if suspect && !strings.ContainsAny(p.Name, "/ ") && !yield(slot, p.Value) {
				return
			}
		}
		path, i := u.Path(), 0
		for segment := range strings.SplitSeq(path[:max(strings.LastIndexByte(path, '/'), 0)], "/") { // the last one names the page
			if len(segment) >= shortestSegment && !strings.Contains(segment, ";") && shape.LooksRandom(segment) && !yield(segmentSlot(i, segment), segment) {
				return
			}
			i++
		}
	}
}

// Without returns a URL less what stands in the slot.
func (s Slot) Without(u weburl.URL) weburl.URL {
	if !strings.HasPrefix(string(s), "/") {
		return shape.Without(u, func(p shape.Param) bool { return p.Name == string(s) })
	}
	segments := strings.Split(u.Path(), "/")
	for i, segment := range segments[:len(segments)-1] {
		if segmentSlot(i, segment) == s && (shape.LooksRandom(segment) || shape.IsHash(segment)) {
			if shorter, err := u.WithPath(strings.Join(slices.Delete(segments, i, i+1), "/")); err == nil {
				return shorter
			}
			break
		}
	}
	return u
}

// SessionLesson says that a slot holds a host's session ids.
func (r *Rules) SessionLesson(host string, slot Slot) store.Lesson {
	key := sessionLesson + host
	slots := append(strings.Fields(r.Lesson(key)), string(slot))
	slices.Sort(slots)
	return store.Lesson{Key: key, Value: strings.Join(slices.Compact(slots), " ")}
}

// withoutSession returns a link's identity and its spelling, less its session id.
// A segment stays in the spelling, since the server needs it to find the page. A
// parameter goes from both, so that it is never stored.
func (r *Rules) withoutSession(u, spelled weburl.URL) (weburl.URL, weburl.URL) {
	if !r.knowsSessions.Load() {
		return u, spelled
	}
	for slot := range strings.FieldsSeq(r.Lesson(sessionLesson + u.Host())) {
		u = Slot(slot).Without(u)
		if !strings.HasPrefix(slot, "/") {
			spelled = Slot(slot).Without(spelled)
		}
	}
	return u, spelled
}

// withoutDropped returns a URL less the parameters that the user left out of its identity.
func (r *Rules) withoutDropped(u weburl.URL) weburl.URL {
	if len(r.DropParams) == 0 || !graph.IsWeb(u) {
		return u
	}
	return shape.Without(u, func(p shape.Param) bool {
		return slices.ContainsFunc(r.DropParams, func(name string) bool { return strings.EqualFold(name, weburl.Unescape(p.Name)) })
	})
}

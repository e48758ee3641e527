package report

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
)

// A Change is how a URL differs between two crawls.
type Change struct {
	URL    string `json:"url"`
	Change string `json:"change"`
	Reason string `json:"reason,omitempty"` // why it is broken
	To     string `json:"to,omitempty"`     // where it has moved
}

func (c Change) cells() []string {
	switch {
	case c.To != "":
		return []string{c.Change, c.URL + " -> " + c.To}
	case c.Reason != "":
		return []string{c.Change, c.URL + " (" + c.Reason + ")"}
	}
	return []string{c.Change, c.URL}
}

// Diff lists the [Changes] between two crawls, and does not use the report's DB.
func (r Report) Diff(older, newer iter.Seq2[store.Page, error]) (int, error) {
	t := r.table("CHANGE", "URL")
	if err := Changes(older, newer, func(c Change) bool { return t.add(c) }); err != nil {
		return 0, err
	}
	return t.close()
}

// Changes calls visit for what changed between two crawls, until it returns false.
// The pages come by URL in byte order, and so do the changes. Machinery is left out.
func Changes(older, newer iter.Seq2[store.Page, error], visit func(Change) bool) error {
	twins := twinFilter{write: visit}
	wanted := true
	nextOld, stop := iter.Pull2(older)
	defer stop()
	old, oldErr, more := nextOld()
	// removeBefore lists the old pages before a URL, or with none all that are left.
	removeBefore := func(url *string) {
		for ; wanted && more && oldErr == nil && (url == nil || old.URL < *url); old, oldErr, more = nextOld() {
			wanted = twins.add(describe(&old, nil), &old, nil)
		}
		wanted = wanted && oldErr == nil
	}
	for p, err := range newer {
		if err != nil {
			return err
		}
		removeBefore(&p.URL)
		switch {
		case !wanted:
		case more && old.URL == p.URL:
			wanted = twins.add(describe(&old, &p), &old, &p)
			old, oldErr, more = nextOld()
		default:
			wanted = twins.add(describe(nil, &p), nil, &p)
		}
		if !wanted {
			break
		}
	}
	removeBefore(nil)
	if wanted {
		twins.flush()
	}
	return oldErr
}

// describe returns a URL's row, whose Change is empty if it is not to be listed.
// A crawl that does not hold the URL has nil.
func describe(was, is *store.Page) Change {
	row := Change{URL: cmp.Or(is, was).URL}
	switch {
	case (was == nil || !graph.IsReal(was)) && (is == nil || !graph.IsReal(is)):
	case is == nil:
		row.Change = "removed"
	case was != nil:
		row.Change = change(was, is)
	case is.State == store.Broken:
		row.Change = "broken"
	default:
		row.Change = "added"
	}
	switch {
	case row.Change == "moved":
		row.To = is.Redirect
	case row.Change != "broken":
	case graph.IsSoftMissing(is.Class):
		row.Reason = is.Class.String()
	default:
		row.Reason = cmp.Or(is.Reason, strconv.Itoa(is.Code))
	}
	return row
}

// change names what happened to a URL that both crawls hold, or returns "".
// A page that could not be judged, or was not tried, has not changed.
func change(was, is *store.Page) string {
	answers := func(p *store.Page) bool { return p.State == store.OK || p.State == store.Redirect }
	fails := func(p *store.Page) bool { return p.State == store.Broken || graph.IsSoftMissing(p.Class) }
	switch {
	case is.Class == store.DeadTool || fails(was) && fails(is):
		return ""
	case graph.IsSoftMissing(is.Class) && !answers(was):
		return ""
	case fails(is):
		return "broken"
	case fails(was) && answers(is):
		return "fixed"
	case !answers(was) || !answers(is):
		return ""
	case is.State == store.Redirect && is.Redirect != was.Redirect:
		return "moved"
	case is.State != was.State || is.State == store.OK && contentDiffers(was, is):
		return "changed"
	}
	return ""
}

// contentDiffers compares digests, which leave out clocks and tokens, or else
// hashes, or sizes where a body was not downloaded. A local file has no clock.
func contentDiffers(was, is *store.Page) bool {
	if was.Digest != 0 && is.Digest != 0 && !strings.HasPrefix(is.URL, "file:") {
		return was.Digest != is.Digest
	}
	if was.Hash != 0 && is.Hash != 0 {
		return was.Hash != is.Hash
	}
	return was.Size > 0 && is.Size > 0 && was.Size != is.Size
}

package report

import (
	"cmp"
	"iter"
	"strconv"

	"github.com/wend/wend/internal/store"
)

type changeRow struct {
	URL    string `json:"url"`
	Change string `json:"change"`
	Reason string `json:"reason,omitempty"` // why it is broken
	To     string `json:"to,omitempty"`     // where it has moved
}

func (c changeRow) cells() []string {
	switch {
	case c.To != "":
		return []string{c.Change, c.URL + " -> " + c.To}
	case c.Reason != "":
		return []string{c.Change, c.URL + " (" + c.Reason + ")"}
	}
	return []string{c.Change, c.URL}
}

// Diff lists what changed between two crawls, whose pages come by URL in byte
// order. It does not use the report's DB.
func (r Report) Diff(older, newer iter.Seq2[store.Page, error]) (int, error) {
	t := r.table("CHANGE", "URL")
	nextOld, stop := iter.Pull2(older)
	defer stop()
	old, oldErr, more := nextOld()
	// removeBefore lists the old pages before a URL, or with none all that are left.
	removeBefore := func(url *string) bool {
		for ; more && oldErr == nil && (url == nil || old.URL < *url); old, oldErr, more = nextOld() {
			if !t.add(changeRow{URL: old.URL, Change: "removed"}) {
				return false
			}
		}
		return oldErr == nil
	}
	wanted := true
	for p, err := range newer {
		if err != nil {
			return 0, err
		}
		wanted = removeBefore(&p.URL)
		if !wanted {
			break
		}
		row := changeRow{URL: p.URL, Change: "added"}
		if more && old.URL == p.URL {
			row.Change = change(&old, &p)
			old, oldErr, more = nextOld()
		} else if p.State == store.Broken {
			row.Change = "broken"
		}
		switch row.Change {
		case "":
			continue
		case "broken":
			row.Reason = cmp.Or(p.Reason, strconv.Itoa(p.Code))
		case "moved":
			row.To = p.Redirect
		}
		wanted = t.add(row)
		if !wanted {
			break
		}
	}
	if wanted {
		removeBefore(nil)
	}
	if oldErr != nil {
		return 0, oldErr
	}
	return t.close()
}

// change names what happened to a URL that both crawls hold, or returns "".
// A page that could not be judged, or was not tried, has not changed.
func change(was, is *store.Page) string {
	answers := func(p *store.Page) bool { return p.State == store.OK || p.State == store.Redirect }
	switch {
	case is.State == store.Broken && was.State != store.Broken:
		return "broken"
	case was.State == store.Broken && answers(is):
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

// contentDiffers compares hashes, or sizes where a body was not downloaded.
func contentDiffers(was, is *store.Page) bool {
	if was.Hash != 0 && is.Hash != 0 {
		return was.Hash != is.Hash
	}
	return was.Size > 0 && is.Size > 0 && was.Size != is.Size
}

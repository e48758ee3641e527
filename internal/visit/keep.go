package visit

import (
	"strconv"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/visit/maintext"
	"github.com/wend/wend/weburl"
)

// This file decides when an answer may replace what an earlier fetch stored. A
// page that loses its links takes the pages behind it along, so that needs evidence.

// A KnownPage is a page that an earlier run has read. What it answers now shows
// whether its site is in trouble as a whole.
type KnownPage struct {
	URL         weburl.URL
	Fingerprint uint64 // as it was
}

// notFound is the signature of every answer that says a page is missing.
const notFound = "missing"

// keepsContent reports whether a verdict leaves open what the page holds.
func keepsContent(verdict store.Verdict, role store.Role) bool {
	switch verdict.State {
	case store.OK, store.Redirect, store.Skipped:
		return false
	}
	// Without its start, nothing of a crawl would be left.
	return verdict.Cause != store.Missing || role&(store.Start|store.Moved) != 0
}

// keepIfPartial lets a page that was once read whole outlast a reading in part.
func (v *Visit) keepIfPartial() {
	page := &v.Result.Page
	if v.Job.ReadWhole && page.State != store.OK && page.Traits&store.Followed != 0 {
		v.Result.KeepContent, v.Result.Targets = true, nil
	}
}

// checkWholeSite doubts an answer that takes most of a page's links away. If a
// known page has changed to the same answer, the site is giving it for every URL,
// as one does that is closed for maintenance or half deployed.
func (w *visitor) checkWholeSite(v *Visit, resp *fetch.Response) []followUp {
	if !v.Job.ReadWhole || v.Result.KeepContent || v.How != policy.Follow {
		return nil
	}
	own := signature(resp, v.Result.Page.Fingerprint)
	var known string
	w.sites.with(v.Host, func(s *site) { known = s.standIn })
	switch {
	case own == "":
		return nil
	case own == known:
		v.keepBehindStandIn(own)
		return nil
	case resp.Status == fetch.OK && v.Result.Links > 0 && 2*v.Result.Links > v.Job.Links, resp.Status == fetch.OK && v.Job.Links == 0:
		return nil
	}
	for _, earlier := range w.hooks.KnownPages[v.URL.Host()] {
		if earlier.URL != v.URL && own != signature(&fetch.Response{Status: fetch.OK}, earlier.Fingerprint) && w.mayFollowUp(v, earlier.URL) {
			return []followUp{{url: earlier.URL, judge: func(w *visitor, v *Visit, r *reply) {
				if r != nil && r.signature() == own {
					v.keepBehindStandIn(own)
					w.sites.with(v.Host, func(s *site) { s.standIn = own })
				}
			}}}
		}
	}
	return nil
}

func (v *Visit) keepBehindStandIn(signature string) {
	if signature != notFound {
		code := v.Result.Page.Code
		v.conclude(store.Verdict{State: store.Unverified, Cause: store.StandIn,
			Reason: "the site gives one answer for all its pages, and may be closed for maintenance"}).Code = code
	}
	v.Result.KeepContent = true
}

// signature is the same for answers that are alike, and empty for those that
// cannot be a site's stand-in for all its pages.
func signature(resp *fetch.Response, fingerprint uint64) string {
	switch {
	case resp.Status == fetch.NotFound:
		return notFound
	case resp.Status == fetch.Redirect && !resp.Permanent:
		return resp.Location.Host() + resp.Location.Path()
	case resp.Status == fetch.OK && fingerprint != 0:
		return strconv.FormatUint(fingerprint, 16)
	}
	return ""
}

func (r *reply) signature() string {
	if r.doc == nil {
		return signature(r.Response, 0)
	}
	return signature(r.Response, maintext.Fingerprint(r.doc.Title, r.doc.Text))
}

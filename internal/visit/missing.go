package visit

import (
	"slices"
	"strings"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/visit/maintext"
	"github.com/wend/wend/weburl"
)

// maxProbes bounds the made-up URLs that a host is asked for in one run, besides
// as many for views of pages.
const maxProbes = 24

// checkMissingPages asks for a made-up URL beside the first page of each kind.
// Package prune then takes the pages that answer as it does for missing ones.
func (w *visitor) checkMissingPages(v *Visit) []followUp {
	page := &v.Result.Page
	isPage := page.State == store.OK && page.Fingerprint != 0 && !policy.NamesAnother(v.URL, page.Canonical)
	if !isPage && !w.redirectsToFront(v) || v.Job.Role&(store.Start|store.Moved|store.Sitemap) != 0 {
		return nil
	}
	if shape.SignsOf(v.URL)&(shape.Hashed|shape.Dated|shape.Viewed) != 0 {
		return nil
	}
	// A wiki's link to a missing page may lead to a form for writing it. Such kinds
	// are many, and must not use up the probes of the others.
	quota := v.Host
	if page.Traits&store.NoIndex != 0 && slices.ContainsFunc(slices.Collect(shape.Params(v.URL)), shape.Param.Selects) {
		quota += " views"
	}
	kind := policy.MissingKind(v.URL, page.Traits&store.Static != 0)
	if w.sites.wasAsked(quota, kind) {
		return nil
	}
	madeUp, found := shape.MadeUp(v.URL)
	if how, _ := w.rules.Treat(madeUp, 0); !found || how == policy.Skip || !w.mayFollowUp(v, madeUp) || !w.sites.ask(quota, kind, maxProbes) {
		return nil
	}
	if !w.hooks.Refresh && w.rules.MissingPage(kind) != nil {
		return nil
	}
	return []followUp{{url: madeUp, judge: func(w *visitor, v *Visit, r *reply) {
		if r != nil && r.Status != fetch.Busy {
			answer := w.describeMissing(r)
			if answer.Fingerprint != 0 {
				answer.Beside = v.URL.String()
			}
			w.learn(v, policy.MissingLesson(kind, answer))
		}
	}}}
}

func (w *visitor) redirectsToFront(v *Visit) bool {
	to, err := weburl.Parse(v.Result.Page.Redirect)
	return err == nil && to.Host() == v.URL.Host() && w.rules.IsFrontPage(to)
}

func (w *visitor) describeMissing(r *reply) *policy.MissingPage {
	switch {
	case r.Status == fetch.Redirect:
		return &policy.MissingPage{URL: r.URL.String(), Location: graph.Identity(r.Location).String()}
	case r.doc == nil || r.doc.Shell: // a shell answers every route alike, the good ones too
		return &policy.MissingPage{}
	}
	const searched = 4096
	return &policy.MissingPage{
		URL: r.URL.String(), Title: strings.Clone(r.doc.Title), Fingerprint: maintext.Fingerprint(r.doc.Title, r.doc.Text), Words: w.sketch(r.doc),
		SaysSo: policy.SpeaksOfMissing(string(r.doc.Text[:min(len(r.doc.Text), searched)])), TitleSaysSo: policy.SpeaksOfMissing(r.doc.Title),
	}
}

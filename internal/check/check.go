// Package check finds the broken links in sites, folders and files.
//
// [Job.Run] crawls, and [Judge] turns the crawl into a [Result]. A [Baseline] sets
// aside what an earlier report held, and package write spells the rest. [Ignore]
// and [Cache] tell the crawl what not to request.
package check

import (
	"cmp"
	"slices"
	"strings"
)

// A Verdict says how bad a problem is.
type Verdict string

// The verdicts.
const (
	Broken     Verdict = "broken"
	Unverified Verdict = "unverified" // no verdict could be had
	Warning    Verdict = "warning"
)

// Verdicts returns the verdicts, the worst first.
func Verdicts() []Verdict { return []Verdict{Broken, Unverified, Warning} }

// Rank is lower for the worse verdict.
func (v Verdict) Rank() int { return slices.Index(Verdicts(), v) }

// A Kind says what a problem is about.
type Kind string

// The kinds.
const (
	KindTarget   Kind = "target"   // the target does not work, or cannot be judged
	KindAnchor   Kind = "anchor"   // the target lacks the fragment's anchor
	KindRedirect Kind = "redirect" // the target has moved for good
	KindSlip     Kind = "slip"     // the link lacks its scheme
	KindInput    Kind = "input"    // an input yields nothing to check

	kindUntried Kind = "untried"
)

// A Problem is one bad target, and every place that links to it.
type Problem struct {
	// URL is the target as requested, with its fragment if the anchor is missing.
	URL     string  `json:"url"`
	Verdict Verdict `json:"verdict"`
	Kind    Kind    `json:"kind"`
	Reason  string  `json:"reason"`
	Code    int     `json:"code,omitempty"`
	// Suggestion is the URL that was probably meant.
	Suggestion string `json:"suggestion,omitempty"`
	// Group is the folder or host whose failure explains this problem and others.
	Group   string   `json:"group,omitempty"`
	Sources []Source `json:"sources"`

	// Missing means that the server or the disk says that there is no such thing.
	Missing bool `json:"-"`
	// Gone means that the link ends in a missing page, and Silent that its server gives no answer, which may pass.
	Gone, Silent bool `json:"-"`
	// Doubt says why a permanent redirect's new URL may be worse than the old, or is "".
	Doubt string `json:"-"`
	// Template means that the site's template makes the link, on many pages.
	Template bool `json:"-"`
}

// A Source is a place that holds a link.
type Source struct {
	URL    string `json:"url"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	Text   string `json:"text"`
	// Place is the page, slide, cell, chapter or record, in a format that has those.
	Place string `json:"place,omitempty"`
	// Replacement is the reference that package fix is sure should stand there.
	Replacement string `json:"replacement,omitempty"`
	Edit        *Edit  `json:"-"` // nil unless that can be written
}

// An Edit puts Text in the place of a source's line from Column up to EndColumn.
type Edit struct {
	Column, EndColumn int
	Text              string
}

// A Result is all that a check found. Its JSON form is the json report.
type Result struct {
	Summary  Summary   `json:"summary"`
	Problems []Problem `json:"problems"`
	// Known are the problems that the baseline holds. They fail nothing.
	Known []Problem `json:"known,omitempty"`

	// Untried has the links of the inputs that were not judged, if the job asks for them.
	Untried []Problem `json:"-"`
	// Settings are those of the crawl, as they are stored.
	Settings string `json:"-"`

	inputFailed bool
}

// A Summary counts what was checked and found.
type Summary struct {
	// Directory and Inputs let a baseline be used in another place.
	Directory string   `json:"directory"`
	Inputs    []string `json:"inputs"`

	Pages   int `json:"pages"`   // documents whose links were read
	Links   int `json:"links"`   // occurrences in them
	Checked int `json:"checked"` // distinct URLs that were tried
	Skipped int `json:"skipped"` // URLs out of scope, ignored, or with nothing to retrieve
	Pending int `json:"pending"` // URLs that a limit left untried

	// Pruned and Actions are among the Skipped.
	Pruned  int `json:"pruned,omitempty"`
	Actions int `json:"actions,omitempty"`

	// Rendered counts the pages that were shown in a browser, and HeldBack the URLs
	// that their scripts were kept from requesting, by reason.
	Rendered int            `json:"rendered,omitempty"`
	HeldBack map[string]int `json:"held_back,omitempty"`

	// Generators name those whose conventions local documents were read by.
	Generators []string `json:"generators,omitempty"`
	// NotChecked counts those of the Links that only a build of the site, or a formula, can tell.
	NotChecked int `json:"not_checked,omitempty"`

	// Unread counts the files of input folders that were not read for links, by extension.
	Unread map[string]int `json:"unread,omitempty"`

	// CutShort counts the inputs, and the documents of input folders, that were not read whole.
	CutShort int `json:"cut_short,omitempty"`

	// Since names the commit whose problems count as Known.
	Since string `json:"since,omitempty"`

	Broken     int `json:"broken"`
	Unverified int `json:"unverified"`
	Warnings   int `json:"warnings"`
	Known      int `json:"known"`
}

// Failed reports whether the answer is no: a link is broken, an input could not
// be retrieved or read whole, or none held a link. If strict, what was not judged
// fails too.
func (r *Result) Failed(strict bool) bool {
	s := &r.Summary
	return s.Broken > 0 || r.inputFailed || strict && s.Unverified+s.Pending > 0
}

func (r *Result) count() {
	counts := map[Verdict]int{}
	for _, p := range r.Problems {
		counts[p.Verdict]++
	}
	s := &r.Summary
	s.Broken, s.Unverified, s.Warnings, s.Known = counts[Broken], counts[Unverified], counts[Warning], len(r.Known)
}

func (r *Result) sort() {
	slices.SortFunc(r.Problems, func(a, b Problem) int {
		return cmp.Or(a.Verdict.Rank()-b.Verdict.Rank(), strings.Compare(a.URL, b.URL), cmp.Compare(a.Kind, b.Kind),
			strings.Compare(a.Reason, b.Reason), strings.Compare(a.Suggestion, b.Suggestion))
	})
	for _, p := range r.Problems {
		slices.SortStableFunc(p.Sources, func(a, b Source) int {
			return cmp.Or(strings.Compare(a.URL, b.URL), a.Line-b.Line, a.Column-b.Column)
		})
	}
}

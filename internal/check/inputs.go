package check

import (
	"slices"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
)

// judgeInputs notes the inputs and a folder's documents that could not be read,
// and the inputs without links. It reports whether that fails the check.
func (j *judge) judgeInputs() (failed bool) {
	for _, p := range j.pages {
		if end := land(p, "").page; p.role&(store.Start|store.Listed) != 0 && end.failed() {
			j.failure(p, end)
			failed = failed || p.role&store.Start != 0 && end.links == 0 && !j.Ignore.Matches(p.url)
		}
	}
	empty := 0
	for _, input := range j.Inputs {
		if graph.IsWeb(input) {
			input = input.WithoutCredentials() // as the crawl has stored it
		}
		url := graph.Identity(input).String()
		under := j.under(url)
		start := &page{url: url, spelling: url}
		if len(under) > 0 && under[0].url == url {
			start = under[0]
		}
		end := land(start, "").page
		isFolder := isLocalFolder(url)
		if index := j.under(url + "index.html"); isFolder && len(index) > 0 {
			end = index[0]
		}
		switch {
		case end.traits&store.Shell != 0 && end.traits&store.Rendered != 0:
			j.note(problemKey{end, KindInput, ""}, Problem{URL: end.spelling, Verdict: Warning, Reason: "it stayed empty in the browser"})
		case end.traits&store.Shell != 0:
			j.note(problemKey{end, KindInput, ""}, Problem{URL: end.spelling, Verdict: Warning,
				Reason: "an empty shell for JavaScript; --render checks the links that scripts add"})
		case end.links > 0 || end.failed() || end.state == store.Pending && end.id != 0:
		case isFolder && slices.ContainsFunc(under, func(p *page) bool { return p.links > 0 }):
		default:
			j.note(problemKey{start, KindInput, ""}, Problem{URL: start.spelling, Verdict: Unverified, Reason: whyNoLinks(end)})
			empty++
		}
	}
	return failed || empty > 0 && empty == len(j.Inputs)
}

// whyNoLinks tells an input without links from one that was never read.
func whyNoLinks(p *page) string {
	switch {
	case p.state != store.OK || p.traits&store.Followed != 0 && !p.download || p.empty || isLocalFolder(p.url):
		return "no links found in it"
	case p.local():
		return "not a format that wend reads links from; save it as CSV or plain text"
	}
	return "not a format that wend reads links from"
}

// under returns the pages whose URLs start with prefix.
func (s *site) under(prefix string) []*page {
	first, _ := slices.BinarySearchFunc(s.pages, prefix, func(p *page, url string) int { return strings.Compare(p.url, url) })
	n, _ := slices.BinarySearchFunc(s.pages[first:], prefix, func(p *page, prefix string) int {
		if strings.HasPrefix(p.url, prefix) {
			return -1
		}
		return 1
	})
	return s.pages[first : first+n]
}

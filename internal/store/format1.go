package store

import (
	"iter"
	"net/http"
	"strings"
)

// UpgradeFormat1 gives a page that was read from format 1 what the migration
// would give it.
func (p *Page) UpgradeFormat1() {
	p.Cause = format1Cause(p.State, p.Code, p.Reason)
	if p.Traits&(Followed|HasAnchors) == 0 {
		p.Hash = 0 // format 1 has a hash of the size here
	}
}

// StalledColumn returns the SQL for Info.Stalled, which format 1 lacks.
func StalledColumn(format int) string {
	if format == 1 {
		return "false"
	}
	return "stalled"
}

// Format1Causes sorts the pages of a format 1 database by their causes.
func Format1Causes(pages iter.Seq2[Page, error]) (map[Cause][]ID, error) {
	byCause := map[Cause][]ID{}
	for p, err := range pages {
		if err != nil {
			return nil, err
		}
		cause := format1Cause(p.State, p.Code, p.Reason)
		byCause[cause] = append(byCause[cause], p.ID)
	}
	return byCause, nil
}

// format1Cause works out the cause that format 1 did not store. The words are
// those of the release that wrote that format, and so never change.
func format1Cause(state State, code int, reason string) Cause {
	if state == Pending || state == OK || state == Redirect {
		return NoCause
	}
	for _, known := range format1Reasons {
		if state == known.State && strings.Contains(reason, known.Reason) {
			return known.Cause
		}
	}
	const ftpBusy, ftpDenied, ftpMissing, geminiBusy, geminiMissing = 421, 530, 550, 44, 51
	switch code {
	case 0:
		return NoAnswer
	case http.StatusNotFound, http.StatusGone, ftpMissing, geminiMissing:
		return Missing
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired, ftpDenied:
		return Denied
	case http.StatusTooManyRequests, http.StatusServiceUnavailable, ftpBusy, geminiBusy:
		return Busy
	}
	if code/100 == 5 {
		return ServerFailed
	}
	return Refused
}

// format1Reasons has a part of each reason that wend worded itself.
var format1Reasons = []Verdict{
	{Skipped, OutOfScope, "out of scope"},
	{Skipped, Excluded, "excluded"},
	{Skipped, NotIncluded, "not included"},
	{Skipped, SchemeNotChosen, "scheme not chosen"},
	{Skipped, HasQuery, "has a query"},
	{Skipped, NeverRequested, "form action"},
	{Skipped, NoFollow, "nofollow"},
	{Skipped, NothingToRetrieve, ""},

	{Blocked, RobotsDisallowed, "disallowed by robots.txt"},
	{Blocked, ForbiddenAddress, "(--allow-private)"},
	{Blocked, ForbiddenLink, ""},

	{Unverified, RobotsUnavailable, "robots.txt: "},
	{Unverified, RobotsTooSlow, "Crawl-delay"},
	{Unverified, OverMaxBody, "(--max-body)"},
	{Unverified, OverMaxURLLength, "(--max-url-length)"},
	{Unverified, OverMaxRepeats, "(--max-repeats)"},
	{Unverified, OverMaxVariants, "(--max-variants)"},
	{Unverified, OverMaxChain, "(--max-chain)"},
	{Unverified, TooManyLinks, "too many links"},
	{Unverified, Unreadable, "cannot be read: "},
	{Unverified, NoMemory, "waiting for memory"},
	{Unverified, Busy, "keeps saying that it is busy"},
	{Unverified, Unsupported, "cannot be retrieved"},

	{Broken, InvalidURL, "invalid URL"},
	{Broken, RedirectLoop, "redirect loop"},
	{Broken, TooManyRedirects, "more than 20 redirects"},
	{Broken, Missing, "no such file"},
}

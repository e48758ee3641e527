package policy

import (
	"slices"
	"strings"

	"github.com/wend/wend/weburl"
)

// exampleDomains are reserved by RFC 2606. So is localhost, which does answer.
var exampleDomains = []string{"example.com", "example.net", "example.org", "example", "test", "invalid"}

// isExample reports whether a URL is to be left as a placeholder. A host that the
// user has named is meant in earnest.
func (r *Rules) isExample(u weburl.URL) bool {
	if !r.SkipExamples || r.AllowPrivate {
		return false
	}
	host := u.Hostname()
	isUnder := func(domain string) bool {
		rest, found := strings.CutSuffix(strings.TrimSuffix(host, "."), domain)
		return found && (rest == "" || strings.HasSuffix(rest, "."))
	}
	isStart := func(start weburl.URL) bool { return start.Hostname() == host }
	isRemapped := func(m remap) bool { return m.from.Hostname() == host || m.to.Hostname() == host }
	return slices.ContainsFunc(exampleDomains, isUnder) &&
		!r.IsOwn(u) && !slices.ContainsFunc(r.StartURLs, isStart) && !slices.ContainsFunc(r.remaps, isRemapped)
}

package fix

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/weburl"
)

// permanentAddress matches the addresses that are meant to redirect for ever: those of
// resolvers, of archives, and of vendors' own forwarding services.
var permanentAddress = patterns.Lazy(`(?i)^(?:doi:|hdl:|urn:|https?://(?:[^/]*\.)?(?:doi\.org|handle\.net|w3id\.org|n2t\.net|perma\.cc|` +
	`archive\.org|identifiers\.org|orcid\.org|nbn-resolving\.\w+|urn\.\w+|lccn\.loc\.gov|id\.loc\.gov|viaf\.org|d-nb\.info|aka\.ms|go\.microsoft\.com)(?:[:/]|$)|` +
	`https?://(?:purl|hdl|doi|resolver|permalink)\.|https?://[^/]+/10\.\d{4,}/)|/(?:handle/\d[\d.]*/|ark:|urn:|permalink/|purl/)`)

// followRedirect proposes where a link's permanent redirects end.
func (p *Planner) followRedirect(problem *check.Problem, at *place) proposal {
	if permanentAddress().MatchString(problem.URL) || at != nil && permanentAddress().MatchString(at.link.Ref) {
		return proposal{why: "a permanent address is meant to redirect"}
	}
	return proposal{p.linkTo(problem.Suggestion, at), cmp.Or(problem.Doubt, "it has moved permanently"), problem.Doubt == ""}
}

// suggest passes on what the check has taken for a near miss.
func (p *Planner) suggest(problem *check.Problem, at *place) proposal {
	switch _, isLocal := check.LocalPath(problem.URL); {
	case problem.Suggestion == "":
		return proposal{}
	case strings.EqualFold(problem.URL, problem.Suggestion) && (!isLocal || at == nil):
		return proposal{p.linkTo(problem.Suggestion, at), "it differs in letter case", true}
	}
	return proposal{p.linkTo(problem.Suggestion, at), "it is only a near miss", false}
}

// linkTo returns a reference to a URL of the crawl's, with the fragment and in the
// style of the link that it replaces, or "".
func (p *Planner) linkTo(url string, at *place) string {
	u, err := weburl.Parse(url)
	switch {
	case err != nil:
		return ""
	case at == nil:
		return p.rules.Unmapped(u).String()
	}
	if to, isLocal := check.LocalPath(url); isLocal {
		from, _ := at.file(at.link.Ref)
		to, _ = check.LocalPath(p.rules.Local.File(folder.FileURL(to), at.isBuilt()).String())
		ref, _ := at.respell(at.path, move{from: from, to: filepath.Clean(to)})
		return ref
	}
	old, _ := at.Resolve(at.link)
	if old.Username() != "" || old.Password() != "" {
		return "" // the new URL has lost them
	}
	if _, isRemapped := p.rules.Remapped(old); isRemapped {
		u = p.rules.Unmapped(u)
	}
	ref := u.String()
	if _, fragment, has := strings.Cut(at.link.Ref, "#"); has && !u.HasFragment() {
		ref += "#" + fragment
	}
	if strings.HasPrefix(at.link.Ref, "//") && u.Scheme() == "https" {
		return strings.TrimPrefix(ref, "https:")
	}
	return ref
}

// Package audit finds what is wrong with a site's pages other than broken links:
// titles, copies, canonicals, translations, insecure parts, speed, size, depth and
// certificates. It reads a stored crawl, and requests nothing.
package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/wend/wend/internal/store"
)

// A Cause is one thing that can be wrong.
type Cause struct {
	// Finding is the name that scripts see. Several causes may share one.
	Finding string
	Title   string
	Advice  string
}

// A Finding is a page that has a cause.
type Finding struct {
	// URL is the page that holds the tag or the text.
	URL    string
	Detail string
}

// A Group is the findings of one cause. Those that one change would mend are
// neighbours, and otherwise they are in the order of their URLs.
type Group struct {
	Cause
	Findings []Finding
}

// A Result is all that an audit found.
type Result struct {
	// Groups has the causes that have findings, the gravest first.
	Groups []Group
	// Pages counts the pages that were audited.
	Pages int
	// LacksFacts means that some were crawled by a release that kept no canonicals,
	// translations, noindex, times or certificates.
	LacksFacts bool
}

// Count returns the number of findings.
func (r *Result) Count() (n int) {
	for _, g := range r.Groups {
		n += len(g.Findings)
	}
	return n
}

type cause int

// The causes, the gravest first.
const (
	certificateEnding cause = iota
	mixedContent
	canonicalFails
	canonicalLoop
	canonicalChain
	canonicalRedirects
	canonicalHidden
	noIndexInSitemap
	translationFails
	translationOneWay
	duplicateContent
	missingTitle
	duplicateTitle
	slow
	large
	deep
	numCauses
)

// A map marks a page's causes in 16 bits, so this does not compile with more of them.
const _ uint16 = 1<<numCauses - 1

func (c cause) describe() Cause {
	return [numCauses]Cause{
		certificateEnding: {"certificate", "Certificates near their end",
			"Renew the certificate, and find out why it has not been renewed automatically."},
		mixedContent: {"mixed-content", "Mixed content",
			"Load it over https. Browsers block or rewrite what a secure page loads over http."},
		canonicalFails: {"canonical", "Canonicals that lead to an error",
			"Name a page that works as the canonical, or remove the tag."},
		canonicalLoop: {"canonical", "Canonicals that loop",
			"Choose one of these pages, and name it as the canonical on all of them."},
		canonicalChain: {"canonical", "Canonicals that form a chain",
			"Name the last page of the chain directly."},
		canonicalRedirects: {"canonical", "Canonicals that redirect",
			"Name the URL at which the redirect ends."},
		canonicalHidden: {"canonical", "Canonicals that say noindex",
			"Remove the canonical's noindex, or name another page. As it is, search engines may leave both out."},
		noIndexInSitemap: {"noindex", "Noindex pages in the sitemap",
			"Take the page out of the sitemap, or remove its noindex if it is to be found."},
		translationFails: {"hreflang", "Hreflang links that lead to an error",
			"Correct the link, or remove it if the translation is gone."},
		translationOneWay: {"hreflang", "Hreflang links without a way back",
			"Add an hreflang link back on the other page. Search engines ignore a link that is not returned."},
		duplicateContent: {"duplicate-content", "Duplicate content",
			"Keep one of the pages. Redirect the others to it, or name it as their canonical."},
		missingTitle: {"missing-title", "Missing titles",
			"Give the page a title element. Tabs, bookmarks, screen readers and search results show it."},
		duplicateTitle: {"duplicate-title", "Duplicate titles",
			"Give each page a title that says what sets it apart."},
		slow: {"slow", "Slow pages",
			"Cache the page, or find out what the server waits for. Crawl again first if the server was busy."},
		large: {"large", "Large pages",
			"Split the page, or move its inline data, scripts and pictures into files of their own."},
		deep: {"deep", "Deep pages",
			"Link to the page from a menu, an index or a page nearer to the start."},
	}[c]
}

// An auditor collects the findings of one site.
type auditor struct {
	*site
	found [numCauses][]keyedFinding
	// insecure has the URLs that each secure page embeds by way of http.
	insecure map[store.ID][]store.ID
}

type keyedFinding struct {
	Finding
	key string // shared by the findings that one change would mend
}

func (a *auditor) add(c cause, p *page, key, detail string) {
	a.found[c] = append(a.found[c], keyedFinding{Finding{p.url, detail}, key})
}

// Run audits the pages whose links the crawl followed, less machinery.
func Run(ctx context.Context, db store.Reader) (*Result, error) {
	s, err := readSite(ctx, db)
	if err != nil {
		return nil, err
	}
	a := &auditor{site: s, insecure: map[store.ID][]store.ID{}}
	if err := a.readLinks(ctx, db); err != nil {
		return nil, err
	}
	if err := a.findMixedContent(ctx, db); err != nil {
		return nil, err
	}
	a.findCopies()
	a.findCertificates()
	r := &Result{}
	for p := range s.audited() {
		r.Pages++
		r.LacksFacts = r.LacksFacts || p.lacksFacts
		a.judgeCanonical(p)
		a.judgeTranslations(p)
		a.judgeAlone(p)
	}
	for c := range a.found {
		found := a.found[c]
		if len(found) == 0 {
			continue
		}
		slices.SortStableFunc(found, func(a, b keyedFinding) int {
			return cmp.Or(strings.Compare(a.key, b.key), strings.Compare(a.URL, b.URL))
		})
		group := Group{cause(c).describe(), make([]Finding, len(found))}
		for i, f := range found {
			group.Findings[i] = f.Finding
		}
		r.Groups, a.found[c] = append(r.Groups, group), nil
	}
	return r, ctx.Err()
}

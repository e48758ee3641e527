package crawl

import (
	"time"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
)

// A State is where a URL stands.
type State string

// The states.
const (
	Pending    State = "pending"
	OK         State = "ok"
	Redirect   State = "redirect"
	Broken     State = "broken"
	Unverified State = "unverified" // no verdict could be had: a rate limit, a bot wall, a limit of the crawl
	Blocked    State = "blocked"    // by robots.txt or the safety rules
	Skipped    State = "skipped"    // out of scope, or nothing to retrieve
)

// A Page is a start or the target of a link: a row of the pages view.
type Page struct {
	// URL is the normal form, without fragment or password. For a link that is
	// no URL at all, it is the link as written.
	URL       string
	State     State
	Code      int    // the protocol's own; 0 if there is none
	Reason    string // why it is in this state
	MediaType string
	Size      int64 // -1 if unknown
	Title     string
	Depth     int    // fewest clicks from a start; -1 if no start leads here
	Seq       int    // numbers the fetches from 1; 0 if it was not fetched
	Redirect  string // where the server redirected to
	FetchedAt time.Time
}

func newPage(p *store.Page) Page {
	page := Page{
		URL: p.URL, State: State(p.State.String()), Code: p.Code, Reason: p.Reason, MediaType: p.MediaType,
		Size: p.Size, Title: p.Title, Depth: p.Depth, Seq: p.Seq, Redirect: p.Redirect, FetchedAt: p.FetchedAt,
	}
	if p.Depth == store.Unlinked {
		page.Depth = -1
	}
	return page
}

// Facts are what was learned of a page by fetching it: a row of the page_facts view.
type Facts struct {
	// Real reports whether it works and is no machinery. Without Config.Prune,
	// nothing is machinery.
	Real bool
	// Machinery says why it is no real page, such as "noindex" or "duplicate", or is "".
	Machinery string
	// RealURL is the real page that it is a variant of, or "".
	RealURL string

	Canonical    string // the URL that it names as its own, or ""
	NoIndex      bool   // by a tag or a header
	Language     string
	ResponseTime time.Duration // until the head of the answer came
	// Fingerprint is a hash of the title and the main text, less clocks and tokens.
	// It is 0 unless the page is HTML.
	Fingerprint uint64
}

// A Link is one occurrence of a link on a page: a row of the links view.
type Link struct {
	Target       string // a Page's URL
	Fragment     string
	Kind         links.Kind
	Text         string
	Line, Column int // from 1; 0 for a server's redirect
	NoFollow     bool
	Rel          string // the rel attribute, in lower case
	Template     bool   // it stands outside the page's main text
	Place        string // in a document or catalogue, such as "page 3"
}

// An Inlink is a link, and the page that holds it.
type Inlink struct {
	Source string // a Page's URL
	Link
}

func newLink(l *store.Link, target string) Link {
	return Link{target, l.Fragment, links.Kind(l.Kind), l.Text, l.Line, l.Column, l.NoFollow, l.Rel, l.Template, l.Place}
}

// Progress is how far a run has come.
type Progress struct {
	Done   int // URLs that this run has settled
	Failed int // those of them that are broken or unverified
	Queued int // about how many wait, in the whole crawl
}

// A Stop says why a run ended.
type Stop string

// The reasons for a run to end.
const (
	Finished    Stop = "finished" // no URL is pending
	AtMaxPages  Stop = "max-pages"
	AtMaxDepth  Stop = "max-depth"
	AtMaxTime   Stop = "max-time"
	Unreachable Stop = "unreachable" // hosts or the network went down, and their URLs stay pending
	LoginLost   Stop = "login-lost"  // a host no longer takes the login, and its URLs stay pending
	Interrupted Stop = "interrupted" // the context ended, or a function of the Config failed
)

// Stats describe a crawl at the end of a run.
type Stats struct {
	Stop    Stop
	Resumed bool          // the database held the crawl before this run
	Fetched int           // URLs that this run fetched
	Elapsed time.Duration // by this run

	Pages  map[State]int // in the whole crawl
	Links  int           // occurrences, in the whole crawl
	Starts []Page        // each start, or the page at the end of its redirects
	// HeldByRobots has the URLs of those Starts that robots.txt kept from being fetched.
	HeldByRobots []string
	// Withheld counts the unverified and blocked pages by their reason, and CutOff
	// those of them that a higher limit would fetch.
	Withheld, CutOff map[string]int
	// Down names the hosts that stopped answering.
	Down []string
	// LoggedOut names the hosts on which the login was lost.
	LoggedOut []string
	// Pruned are the URLs that pruning has left, and Actions those that would log
	// out or change something. The most common come first.
	Pruned, Actions []Pattern
	// Rendered counts the pages that this run showed in a browser. HeldBack counts the
	// URLs that scripts asked for in vain, by what kept them from being requested.
	Rendered int
	HeldBack map[string]int
	// Kept counts the pages that could not be read again, and keep their earlier links.
	Kept int
	// WARCFiles are the files of the archive that this run added to.
	WARCFiles []string
	// Damage says which of the archives that were read are cut short or damaged.
	Damage []string
	// JoinedFirstCrawl means that Refresh was set and there was nothing to revisit,
	// since other workers were still making the crawl. This run helped them.
	JoinedFirstCrawl bool
}

// A Pattern is a kind of URL on one host.
type Pattern struct {
	Pattern string // such as "/wiki/*?action=history"
	Example string
	Count   int
}

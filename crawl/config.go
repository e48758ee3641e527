package crawl

import (
	"context"
	"regexp"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/weburl"
)

// A Config says what to crawl and how. Its zero value follows everything under
// the starts' folders, breadth first and politely.
//
// A crawl's settings are stored with it. Those that shape the graph cannot
// change later; limits can.
//
// Its functions are called concurrently, but for OnPage and OnProgress. If one
// panics, the run ends with that as its error, and the crawl can be resumed.
type Config struct {
	// Client lends its settings, such as headers and TLS, to the crawl's own
	// client. It may be nil.
	Client *fetch.Client

	Order Order
	Scope Scope
	Query Query

	// If Include is not empty, a URL must match one of its patterns, and it must
	// match none of Exclude's. If Schemes is not empty, it must have one of
	// those. Starts are exempt.
	Include, Exclude []*regexp.Regexp
	Schemes          []string

	// CheckExternal tries each link that leaves the scope once, without
	// following it. CheckOwnHost does so on the hosts of the starts only.
	CheckExternal, CheckOwnHost bool
	// SkipExamples leaves links to the names that RFC 2606 reserves for examples
	// Skipped, unless a start or a Remap names the host, or AllowPrivate is set.
	SkipExamples bool
	// NoFollow obeys rel="nofollow", which is otherwise only recorded.
	NoFollow bool
	// Sitemap adds the sitemaps of the starts' sites as starts.
	Sitemap bool
	// ReadDocuments reads the PDF, EPUB, office and catalogue files of a site or a built
	// folder. Without it they are only confirmed, unless they are starts.
	ReadDocuments bool
	// Refresh revisits the stored crawl with conditional requests, and drops
	// what is no longer linked. Scope, Include, Exclude and Schemes may change.
	Refresh bool

	// Renderer runs the scripts of the pages that Render chooses. Their links and anchors
	// are then those of the live document, which is also what OnBody is given, and a
	// route such as "#/guide" is a page. Timeout limits each page's settling.
	Renderer Renderer
	Render   RenderMode
	// Offline keeps what pages load to the hosts of the starts.
	Offline bool

	// Prune tells a web site's real pages from its machinery, such as histories,
	// feeds and filters; see [Facts]. Patterns of URLs that prove to hold no pages
	// are sampled, and the rest of them left Skipped. The crawl then also finds
	// session ids and soft 404s, for which it makes a few requests of its own. The
	// commands set it. It does nothing in a crawl begun by wend's first release.
	Prune bool
	// FetchAll, with Prune, leaves no pattern unfetched.
	FetchAll bool
	// DropParams names the parameters that are no part of a URL's identity, in any
	// letter case. A page is requested as its first link spells it.
	DropParams []string

	// MaxPages limits fetched URLs in the whole crawl, MaxDepth the clicks from
	// a start, and MaxTime this run. What they leave stays pending. Zero, or nil
	// for MaxDepth, is no limit.
	MaxPages int
	MaxDepth *int
	MaxTime  time.Duration

	// Concurrency (default 64) and PerHost (4) limit requests in flight, and
	// Delay is the pause between a host's requests. If all three are zero, a host
	// that is not on loopback is also paced by its response time.
	Concurrency, PerHost int
	Delay                time.Duration

	Timeout time.Duration // for a whole request; default 30 s
	Retries *int          // further tries after a failure; default 2
	MaxBody int64         // most decoded bytes parsed; default 32 MiB

	// These end endless sites. What they cut off is Unverified.
	MaxURLLength int // bytes in a URL; default 4096
	MaxRepeats   int // times that one segment stands in a path; default 4
	MaxVariants  int // queries fetched for one path; default 20,000
	MaxChain     int // clicks from a start; default 5,000

	IgnoreRobots bool
	// AllowPrivate opens loopback, private and link-local addresses. Without it,
	// the first two are open only if a start is there.
	AllowPrivate bool
	// AllowActions follows links that log out, or that act with a filled-in token.
	AllowActions bool

	// Root is the folder against which local documents' "/" links resolve. The
	// default is the folder that is crawled.
	Root string
	// Generator names the site generator whose conventions local documents follow,
	// such as "mkdocs", or is "none". By default it is recognized by its files.
	Generator string
	// Remap rewrites links, by the first entry that matches.
	Remap []Remap
	// SkipFile keeps a file or folder inside a crawled folder from being read.
	// Links to it are still confirmed.
	SkipFile func(path string, dir bool) bool
	// Vouch says that a URL outside the scope is known to be good. It is then
	// recorded as OK without a request.
	Vouch func(url string) bool
	// Documents gives the content of starts that cannot be retrieved, such as
	// standard input.
	Documents map[weburl.URL][]byte

	// WARC names a .warc.gz or .warc file in which every response is kept, with what
	// pages need to be shown, wherever that is. After any crash it is as whole as the
	// graph. A crawl that has an archive keeps it, and one that had none is fetched again.
	// Files roll over at WARCSize (default 1 GiB). MaxDownload (8 GiB) limits a body in
	// the place of MaxBody, and Timeout starts anew with each MiB.
	WARC                  string
	WARCSize, MaxDownload int64

	// Follow is asked about each URL that the scope admits, starts aside. One that
	// it refuses is Skipped. It may be asked about a URL many times, and should be
	// quick. A resumed crawl asks again about those that it refused.
	Follow func(u weburl.URL) bool
	// Download says whether a body that is no document is wanted, for OnBody. Before
	// a request it is asked with the type "", and with the type that the URL's
	// name suggests; if it wants either, no HEAD is sent. The answer for the type
	// of the response then decides.
	Download func(u weburl.URL, mediaType string) bool
	// OnBody is given each good response whose body is downloaded: documents, and
	// what Download wants. The Body can be read until OnBody returns. It streams,
	// so MaxBody does not cut it, but Timeout does. If reading it fails, the page
	// has failed; any other error ends the run.
	//
	// A page is committed only after OnBody has returned, so a crash loses none,
	// and OnBody may see a page again.
	OnBody func(r *fetch.Response) error
	// Fetcher answers in place of the network, for robots.txt too. It need not
	// set a response's URL or Body. An error is that page's failure.
	Fetcher interface {
		Send(context.Context, fetch.Request) (*fetch.Response, error)
	}

	// OnPage is called for each page once its outcome is committed, and
	// OnProgress some times a second. Both run on the goroutine that called Run,
	// and must not use the DB. The page has no Seq, and Depth may yet fall.
	OnPage     func(Page)
	OnProgress func(Progress)
}

// An Order says where a page's new links join the queue. It is exact when
// Concurrency is 1.
type Order string

// The orders. The default is BreadthFirst.
const (
	BreadthFirst Order = "bfs"
	DepthFirst   Order = "dfs"
)

// A Scope says which URLs are followed. A start's redirect moves its scope.
type Scope string

// The scopes. The default is ScopePrefix.
const (
	ScopePrefix Scope = "prefix" // under a start's folder, http and https alike
	ScopeHost   Scope = "host"   // a start's host name, on any scheme and port
	ScopeDomain Scope = "domain" // a start's registrable domain
	ScopeAll    Scope = "all"
)

// A Query says what becomes of URLs that have a query.
type Query string

// The treatments of a query. The default is QueryKeep.
const (
	QueryKeep  Query = "keep"
	QuerySkip  Query = "skip"  // recorded, but not fetched
	QueryStrip Query = "strip" // fetched without it
)

// A Remap replaces the prefix From of a link with To. If To is a local folder,
// its documents are read as though they were served at From.
type Remap struct{ From, To weburl.URL }

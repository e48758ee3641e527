// Package settings is the one table of a crawl's settings: their names, defaults
// and bounds, and when each may change. The command's flags, the checks of a
// crawl.Config and the stored JSON are all made from it.
package settings

import (
	"time"

	"github.com/wend/wend/internal/folder/generator"
)

// Settings are the values that one crawl runs with. Each has a row in [Table],
// and means what the field of that name in crawl.Config does.
type Settings struct {
	Starts     []string
	Order      string
	Query      string
	NoFollow   bool
	Root       string
	Generator  string
	Render     string
	Remap      [][2]string
	DropParams []string

	Prune, FetchAll bool
	Prunable        bool // the crawl was begun in a format that keeps what pruning needs

	Scope            string
	Include, Exclude []string
	Schemes          []string

	CheckExternal, CheckOwnHost              bool
	SkipExamples, Offline                    bool
	Sitemap, ReadDocuments                   bool
	IgnoreRobots, AllowPrivate, AllowActions bool

	WARC                  string
	WARCID                string // the archive's, once the crawl has one
	WARCSize, MaxDownload int64
	Requisites            bool     // what pages need to be shown is fetched, wherever it is
	Archives              []string // the paths of those that answer in place of the network
	WholeArchive          bool     // all their pages are in scope

	MaxPages int
	MaxDepth *int
	MaxTime  time.Duration

	MaxBody                                         int64
	MaxURLLength, MaxRepeats, MaxVariants, MaxChain int

	Concurrency, PerHost int
	Delay, Timeout       time.Duration
	Retries              *int
	UserAgent            string
	FixedPace            bool // the user chose the pace, so it does not adapt
	Credentials          bool // some were given; they are never stored
}

// The values of Order, Scope, Query and Render.
const (
	BreadthFirst = "bfs"
	DepthFirst   = "dfs"
	ScopePrefix  = "prefix"
	ScopeHost    = "host"
	ScopeDomain  = "domain"
	ScopeAll     = "all"
	QueryKeep    = "keep"
	QuerySkip    = "skip"
	QueryStrip   = "strip"
	RenderAuto   = "auto"
	RenderAlways = "always"
)

// DefaultMaxBody is the default of MaxBody.
const DefaultMaxBody int64 = 32 << 20

const defaultMaxDownload int64 = 8 << 30

// A Change says when a setting may differ from the stored one.
type Change uint8

// The times at which a setting may change.
const (
	Never     Change = iota // another value makes another crawl
	OnRefresh               // with a refresh
	Rejudging               // while no other worker is live; earlier verdicts are looked at again
	Alone                   // while no other worker is live
	Always
	NotStored // it holds for one run
)

// A Row describes one setting.
type Row struct {
	// Key names it in the stored JSON, which is part of the database's format.
	Key string
	// Field names it in Settings and, unless package crawl derives it, in crawl.Config.
	Field  string
	Change Change
	// Default stands in for the zero value, and has the field's type. Without
	// one, zero means none or no limit.
	Default any
	// Choices are the values that a text may have.
	Choices []string
	// Usage is the help of the flag named Key. It is empty if the setting has no
	// flag, or one that a command makes itself.
	Usage string
}

// Table returns every setting, in the order of the help. No number may be
// negative, and a flag may not be zero if that would mean its default.
func Table() []Row {
	return []Row{
		{Key: "starts", Field: "Starts"},
		{Key: "scope", Field: "Scope", Change: OnRefresh, Default: ScopePrefix, Choices: []string{ScopePrefix, ScopeHost, ScopeDomain, ScopeAll},
			Usage: "follow URLs under a start's folder, on its host, in its domain, or all"},
		{Key: "include", Field: "Include", Change: OnRefresh, Usage: "fetch only URLs that match this `REGEXP`"},
		{Key: "exclude", Field: "Exclude", Change: OnRefresh, Usage: "do not fetch URLs that match this `REGEXP`"},
		{Key: "schemes", Field: "Schemes", Change: OnRefresh, Usage: "fetch only the schemes in this `LIST`, such as http,https"},
		{Key: "query", Field: "Query", Default: QueryKeep, Choices: []string{QueryKeep, QuerySkip, QueryStrip},
			Usage: "fetch URLs with a query, only record them, or fetch them without it"},
		{Key: "drop-param", Field: "DropParams", Usage: "leave the parameter `NAME` out of every URL's identity; may be repeated"},
		{Key: "prune", Field: "Prune", Change: Rejudging},
		{Key: "no-prune", Field: "FetchAll", Change: Rejudging, Usage: "fetch every URL in scope, also of patterns that have proved to hold no pages"},
		{Key: "prunable", Field: "Prunable", Change: Always},
		{Key: "external", Field: "CheckExternal", Change: Rejudging},
		{Key: "own-host", Field: "CheckOwnHost", Change: Rejudging},
		{Key: "skip-examples", Field: "SkipExamples", Change: Rejudging},
		{Key: "nofollow", Field: "NoFollow", Usage: `do not follow links marked rel="nofollow"`},
		{Key: "sitemap", Field: "Sitemap", Change: Rejudging, Usage: "start from the site's sitemaps too"},
		{Key: "documents", Field: "ReadDocuments", Change: OnRefresh, Usage: "read a site's PDF, EPUB, office and catalogue files too"},
		{Key: "render", Field: "Render", Change: OnRefresh, Choices: []string{RenderAuto, RenderAlways}},
		{Key: "offline", Field: "Offline", Change: NotStored},
		{Key: "order", Field: "Order", Default: BreadthFirst, Choices: []string{BreadthFirst, DepthFirst},
			Usage: "breadth or depth first; exact with --concurrency 1"},
		{Key: "root", Field: "Root"},
		{Key: "generator", Field: "Generator", Change: OnRefresh, Default: generator.Auto, Choices: generator.Choices(),
			Usage: "read sources as the site generator `NAME` does, such as mkdocs, or none"},
		{Key: "remap", Field: "Remap"},

		{Key: "warc", Field: "WARC", Change: Always},
		{Key: "warc-id", Field: "WARCID", Change: Always},
		{Key: "warc-size", Field: "WARCSize", Change: Always, Default: int64(1 << 30)},
		{Key: "max-download", Field: "MaxDownload", Change: Rejudging, Default: defaultMaxDownload},
		{Key: "requisites", Field: "Requisites", Change: Alone},
		{Key: "archives", Field: "Archives"},
		{Key: "whole-archive", Field: "WholeArchive"},

		{Key: "max-pages", Field: "MaxPages", Change: Alone, Usage: "stop after fetching `N` URLs"},
		{Key: "max-depth", Field: "MaxDepth", Change: Alone, Usage: "go at most `N` clicks from a start"},
		{Key: "max-time", Field: "MaxTime", Change: NotStored, Usage: "stop after this `TIME`, such as 90s or 1h"},

		{Key: "concurrency", Field: "Concurrency", Change: Always, Default: 64, Usage: "`N` requests at a time"},
		{Key: "per-host", Field: "PerHost", Change: Alone, Default: 4, Usage: "`N` requests at a time to one host"},
		{Key: "delay", Field: "Delay", Change: Alone, Usage: "pause for this `TIME` between a host's requests"},
		{Key: "timeout", Field: "Timeout", Change: Always, Default: 30 * time.Second, Usage: "give up on a request after this `TIME`"},
		{Key: "retries", Field: "Retries", Change: Always, Default: new(2), Usage: "try a failed request `N` more times"},
		{Key: "fixed-pace", Field: "FixedPace", Change: Always},

		{Key: "max-body", Field: "MaxBody", Change: Rejudging, Default: DefaultMaxBody, Usage: "read at most this `SIZE` of a document"},
		{Key: "max-url-length", Field: "MaxURLLength", Change: Rejudging, Default: 4096, Usage: "cut off URLs longer than `N` bytes"},
		{Key: "max-repeats", Field: "MaxRepeats", Change: Rejudging, Default: 4, Usage: "cut off paths in which a segment stands more than `N` times"},
		{Key: "max-variants", Field: "MaxVariants", Change: Rejudging, Default: 20_000, Usage: "cut off a path's queries after `N` of them"},
		{Key: "max-chain", Field: "MaxChain", Change: Rejudging, Default: 5_000, Usage: "cut off pages more than `N` clicks from a start"},

		{Key: "ignore-robots", Field: "IgnoreRobots", Change: Rejudging, Usage: "do not obey robots.txt"},
		{Key: "allow-private", Field: "AllowPrivate", Change: Rejudging, Usage: "follow links to loopback, private and link-local addresses"},
		{Key: "allow-actions", Field: "AllowActions", Change: Rejudging, Usage: "follow links that log out, or that act with a filled-in token"},
		{Key: "user-agent", Field: "UserAgent", Change: Always},
		{Key: "credentials", Field: "Credentials", Change: Always},
	}
}

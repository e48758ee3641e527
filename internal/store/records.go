package store

import "time"

// An ID names a page within one database. It is never zero, and says nothing
// about order.
type ID int64

// A State is where a URL stands. The numbers are stored.
type State uint8

// The states, as the pages view defines them.
const (
	Pending State = iota
	OK
	Redirect
	Broken
	Unverified
	Blocked
	Skipped
	NumStates
)

func (s State) String() string {
	return [...]string{"pending", "ok", "redirect", "broken", "unverified", "blocked", "skipped"}[s]
}

// A Role says why a URL matters beyond being linked. The bits are stored.
type Role uint8

// The roles.
const (
	Start    Role = 1 << iota // given by the user, or found by --sitemap
	Moved                     // where a start redirects to
	Listed                    // a document in a crawled folder
	Sitemap                   // a sitemap or sitemap index
	Manifest                  // a page names it as its web app manifest
	// Requisite marks what a page needs to be shown, where the scope or MaxDepth
	// would leave it out of an archive.
	Requisite
)

// Traits are facts about a fetched page. The bits are stored.
type Traits uint16

// The traits.
const (
	Followed   Traits = 1 << iota // its links were recorded
	HasAnchors                    // fragments can be judged by its anchors
	Shell                         // it is an empty shell for JavaScript
	Permanent                     // its redirect is permanent
	NoIndex                       // by a tag or a header
	LoginForm                     // its main text has a field for a password
	InSession                     // a program made it, for a crawl that had cookies or a login on its host
	Static                        // it has no query, and both of the validators that a server of files gives
	Doubtful                      // its URL or its tags say that it may be machinery
	Scripted                      // it has scripts; set only by a crawl that renders
	Rendered                      // a browser has run them
	Incomplete                    // a script or some data did not reach it, and may have added to it
	FallsBack                     // it is a route that shows the page above it, as a made-up one does
)

// A Kind is how a link is used. The numbers are stored, and match links.Kind.
type Kind uint8

// The kinds, as the links view defines them.
const (
	KindAnchor Kind = iota
	KindEmbed
	KindMeta
	KindRedirect
)

func (k Kind) String() string { return [...]string{"anchor", "embed", "meta", "redirect"}[k] }

// Kinds is a set of kinds, in the low four bits.
type Kinds uint8

// Has reports whether k is in the set.
func (s Kinds) Has(k Kind) bool { return s&(1<<k) != 0 }

// Unlinked is the depth of a page that no start leads to. The views show NULL.
const Unlinked = 1 << 30

// A Page is a start or a link target. Its text is valid UTF-8 without NUL.
type Page struct {
	ID       ID
	URL      string // the normal form, without fragment or password
	Spelling string // what was requested, if that is not URL
	Host     string // host and port as in the URL, "file" for local files; empty if never queued
	State    State
	Code     int // the protocol's own; 0 if none
	Cause    Cause
	Reason   string
	Role     Role
	Depth    int
	Seq      int // 0 if not fetched

	MediaType          string
	Size               int64 // -1 if unknown
	Title              string
	Redirect           string // the target, when the server redirected
	FetchedAt          time.Time
	Hash               uint64 // of the decoded body; 0 if that was not downloaded
	ETag, LastModified string
	Traits             Traits
	Facts

	// Class and Real are as in a Classing. Round is that of its Admission, or 0.
	Class Class
	Real  ID
	Round int
}

// Judge sets the page's state, cause and reason.
func (p *Page) Judge(v Verdict) { p.State, p.Cause, p.Reason = v.State, v.Cause, v.Reason }

// TargetDepth is the depth that the page gives to its targets. Following a
// server's redirect is no further click, so it adds none.
func (p *Page) TargetDepth() int {
	if p.Redirect != "" || p.Depth == Unlinked {
		return p.Depth
	}
	return p.Depth + 1
}

// Edges are one page's distinct targets, in document order.
type Edges struct {
	Source  ID
	Targets []Edge // valid until the iteration goes on
}

// An Edge is a target, and the kinds of the links to it.
type Edge struct {
	Target   ID
	Kinds    Kinds
	Template bool // all of them are outside the main text
}

// Content is what one page holds.
type Content struct {
	Source  ID
	Links   []Link // by line and column
	Anchors []string
}

// A Link is one occurrence of a link.
type Link struct {
	Target       ID
	Kind         Kind
	NoFollow     bool
	Template     bool // it is outside the main text
	Line, Column int  // from 1; 0 for a server's redirect
	Text         string
	Fragment     string // escaped as in the URL; empty if there is none
	// Written is the reference as the document has it, kept only where it looks
	// like a host name or a mail address without its scheme, or climbs out of its repository.
	Written string
	Rel     string
	Place   string // in a document or catalogue, such as "page 3"
}

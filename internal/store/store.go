// Package store defines what a crawl keeps, and the contract that each database
// engine meets. Package storetest checks the contract.
//
// A crawl asks a [Writer] for two things: to lease hosts with their pending
// URLs, and to commit a [Batch]. A batch is one transaction, and a URL stays
// pending until its [Result] is committed, so a crash needs no repair.
package store

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/wend/wend/internal/filelock"
)

// Errors that opening or reading a database can wrap.
var (
	ErrBusy     = filelock.ErrBusy
	ErrForeign  = errors.New("it is not a wend database")
	ErrNewer    = errors.New("it was written by a newer wend")
	ErrNoCrawl  = errors.New("it holds no crawl")
	ErrNotFound = errors.New("no such page in the crawl")
	ErrNoRoom   = errors.New("a write failed")
)

// A Reader reads a crawl. One that was opened for reading sees a single
// snapshot, even while the crawl goes on. Calls may nest inside iterations, but
// a Reader is for one goroutine at a time.
type Reader interface {
	Info(ctx context.Context) (Info, error)
	// Pages yields the pages in any of the states, or all, by URL in byte order.
	Pages(ctx context.Context, states ...State) iter.Seq2[Page, error]
	// Page and PageByID return one page, or ErrNotFound.
	Page(ctx context.Context, url string) (Page, error)
	PageByID(ctx context.Context, id ID) (Page, error)
	// Edges yields each page that has links, in no promised order. It is far
	// cheaper than Contents.
	Edges(ctx context.Context) iter.Seq2[Edges, error]
	// Contents yields what the given pages hold, or with none given what all
	// do, in no promised order. Pages with neither links nor anchors are left out.
	Contents(ctx context.Context, ids ...ID) iter.Seq2[Content, error]
	// Previous yields the pages as they were when the last refresh began, by URL
	// in byte order. Only URL, State, Cause, Code, Redirect, Size, Hash, Digest and
	// Class are set.
	Previous(ctx context.Context) iter.Seq2[Page, error]
	// Workers lists the processes that share the crawl. SQLite has none to list.
	Workers(ctx context.Context) ([]Worker, error)
	// ArchiveFiles lists the files of the crawl's archive, oldest first.
	ArchiveFiles(ctx context.Context) ([]ArchiveFile, error)
	Close() error
}

// A Writer is one worker's hold on a crawl, for one goroutine at a time. Its
// Reader methods see what has been committed. Lease, Commit and Settle are
// called between Begin and End.
type Writer interface {
	Reader
	// HasDoubts reports whether any page is Doubtful, Pruned or has a Class.
	HasDoubts(ctx context.Context) (bool, error)
	// Evidence yields what pruning keeps of each page that it keeps anything of.
	Evidence(ctx context.Context) iter.Seq2[Evidence, error]
	// Captures returns the newest capture of each of the URLs that has one.
	Captures(ctx context.Context, urls []string) (map[string]Capture, error)
	// Begin joins the crawl. It calls agree with the stored plan, which is zero
	// in a new database, and with whether other workers are live. It migrates an
	// older format and stores the plan that agree returns, or changes nothing if
	// agree fails. Workers that begin at the same moment take turns.
	Begin(ctx context.Context, agree func(stored Plan, others bool) (Plan, error)) error
	// Refresh copies the pages for Previous, and makes pending again each one
	// that is not Skipped and has a host. They keep their content, and lose Seq
	// and the Listed role. Hosts without a start forget that they answered. It
	// does nothing while an earlier refresh is unfinished, within MaxPages and not
	// stalled. A page that an earlier one never reached keeps its place in Previous.
	Refresh(ctx context.Context) error
	// Lease renews this worker's leases and hands out work.
	Lease(ctx context.Context, d Demand) (Lease, error)
	// Commit applies a batch in one transaction. Results for a host that this
	// worker no longer holds are dropped, with all that they revealed. If such a
	// result has Records, nothing is applied, and the error is a *StaleError.
	Commit(ctx context.Context, b *Batch) error
	// Settle gives every page its least depth, queues those that this brings
	// within the plan's MaxDepth, and drops the pages that no page with a Start or
	// Listed role leads to. If nothing is then queued, a refresh is finished.
	// If another worker commits meanwhile, it may leave all this to that one.
	Settle(ctx context.Context) error
	// End gives up this worker's leases and budget. Begin may follow it.
	End(ctx context.Context) error
}

// A Plan is what all workers of a crawl agree on.
type Plan struct {
	Settings   string // JSON that package crawl defines; never holds secrets
	DepthFirst bool
	MaxPages   int // most pages with a Seq; 0 is no limit
	MaxDepth   int // pending URLs deeper than this are not queued, unless they are Requisites; Unlinked is no limit
}

// Info describes a crawl as a whole.
type Info struct {
	Plan             Plan
	Started, Updated time.Time
	States           [NumStates]int // pages by state
	Fetched          int            // pages with a Seq
	Links            int            // link occurrences
	Refreshing       bool           // a refresh is unfinished
	Stalled          bool           // as a Batch has said since the last refresh began
}

// A Worker is a process that takes, or took, part in a shared crawl.
type Worker struct {
	Name          string
	Hosts         []string
	Fetched       int
	Started, Seen time.Time
	Live          bool
}

// A Demand says what a worker holds and wants.
type Demand struct {
	// Windows asks for URLs of hosts that the worker holds.
	Windows []Window
	// NewHosts is how many more hosts it can take, and NewWindow how many URLs of
	// each. Hosts are taken in the order of their first URL's rank, or near it.
	NewHosts, NewWindow int
	// Parked hosts are neither handed to this worker nor counted as work left.
	Parked []string
	// Budget is how many uncommitted first fetches it would like to be allowed,
	// counting those that it has begun. It replaces the last grant.
	Budget int
}

// A Window asks for a host's first Have+Want queued URLs by rank. The worker
// has Have of them already, so a host with no more than that may be left out.
type Window struct {
	Host       string
	Have, Want int
}

// A Lease answers a Demand.
type Lease struct {
	Queues []Queue
	// Lost hosts are no longer this worker's. It forgets them, and may be handed
	// them afresh by a later lease, never by this one.
	Lost []string
	// Valid is how long the worker may go on requesting, counted from before it
	// asked. Zero is for ever.
	Valid time.Duration
	// Surplus is how many hosts the worker should release, for others to take.
	Surplus int
	// Budget is the grant, at most what was demanded.
	Budget int
	// Moves and Lessons are those committed since this worker last heard, or began.
	Moves   []Move
	Lessons []Lesson
	// Queued is about how many URLs wait, in the whole crawl.
	Queued int
	// Idle means that no worker has anything left to do: all queued URLs are on
	// parked hosts, or MaxPages is reached and no URL with a Seq is queued. A
	// worker that has begun, and not yet asked for a lease, has something to do.
	Idle bool
}

// A Queue is the front of one host's queue.
type Queue struct {
	Host    Host // Name alone, unless the host is newly leased
	Entries []Entry
}

// Host is what is remembered of a host between leases.
type Host struct {
	Name     string
	Answered string        // the schemes on which it has answered, separated by spaces
	Pause    time.Duration // how long it must yet be left alone
}

// A Move records that a start redirects, which moves the crawl's scope.
type Move struct{ From, To string }

// An Entry is a queued URL.
type Entry struct {
	ID                 ID
	URL, Spelling      string
	Rank               int64 // lower goes first, across hosts too
	Depth              int
	Hops               int // redirects in a row that led here
	Role               Role
	Fetched            bool // it has a Seq, so fetching it again is free of MaxPages
	ETag, LastModified string
	// ReadWhole means that an earlier fetch stored all its links, which are Links in number.
	ReadWhole bool
	Links     int
}

// A Batch is one transaction's changes.
type Batch struct {
	// Seeds are URLs that no page revealed. Those with the Start role get depth
	// 0, and other new ones Unlinked.
	Seeds   []Target
	Results []Result
	// Requeue makes pages pending again, forgetting ETag and LastModified.
	Requeue []ID
	// Rulings change the state, cause and reason of pages that are not pending.
	Rulings []Ruling
	// Admissions make Skipped pages pending, and leave any others as they are.
	Admissions []Admission
	Classings  []Classing
	Moves      []Move
	Lessons    []Lesson
	// Hosts records state, and Release gives hosts up after that.
	Hosts   []Host
	Release []string
	// ArchiveFiles have been synced up to their lengths, and hold the Captures.
	ArchiveFiles []ArchiveFile
	Captures     []Capture
	// ArchiveLost forgets all earlier files and captures first. Only a crawl that one
	// worker has to itself can know that, so PostgreSQL takes no notice of it.
	ArchiveLost bool
	// Stalled says that all that is queued waits for hosts that may never be back.
	Stalled bool
}

// IsEmpty reports whether the batch changes nothing.
func (b *Batch) IsEmpty() bool {
	return len(b.Seeds)+len(b.Results)+len(b.Hosts)+len(b.Release)+len(b.ArchiveFiles) == 0 && !b.Amends()
}

// Amends reports whether the batch has any of the parts that a review makes.
func (b *Batch) Amends() bool {
	return len(b.Requeue)+len(b.Rulings)+len(b.Admissions)+len(b.Classings)+len(b.Moves)+len(b.Lessons) > 0 || b.Stalled
}

// A Ruling is a verdict that the whole graph gives on a page.
type Ruling struct {
	ID ID
	Verdict
}

// A Result ends an entry's wait. A result for a page that is not pending is ignored.
type Result struct {
	// Page gives the outcome. ID, URL, Host and Depth are the entry's; Seq,
	// Spelling, Role, Class, Real and Round are ignored. A page with a FetchedAt gets the next Seq,
	// unless it has one.
	Page Page
	// KeepContent keeps what an earlier fetch stored: MediaType, Size, Title,
	// Hash, ETag, LastModified, Traits, links, anchors, evidence, and all Facts
	// but ResponseTime and CertificateEnd.
	KeepContent bool
	// Targets are the page's distinct link targets, in document order. New ones
	// join the queue in that order, at Page.TargetDepth.
	Targets []Target
	Links   int      // occurrences, in all the Targets
	Anchors string   // a JSON array of strings, or empty
	Words   []uint32 // see Evidence
	// Records are what the page adds to the archive, or nil.
	Records Records
}

// A Target is a URL that a page or the user revealed. If the URL is known
// already, its roles add up, and a Pending target revives a page that is
// Skipped, or Blocked without a host; nothing else changes.
type Target struct {
	URL      string
	Spelling string // what to request, if that is not URL
	Host     string // the queue that it joins; empty unless Pending
	State    State  // Pending, or why it is never fetched
	Cause    Cause
	Reason   string
	Role     Role
	Hops     int
	Kinds    Kinds
	Template bool // as in an Edge
	Note     Note
	// Occurrences is a JSON array made with AppendOccurrence.
	Occurrences []byte
}

// Withhold gives the target a verdict in the place of a turn in the queue.
func (t *Target) Withhold(v Verdict) {
	t.Host, t.Role = "", 0
	t.State, t.Cause, t.Reason = v.State, v.Cause, v.Reason
}

package store

// A Cause is why a page is in its state. Code decides by the cause; the reason
// beside it is for people. The numbers are stored, so new ones go at the end.
type Cause uint8

// The causes. A page that is pending, ok or a redirect has NoCause.
const (
	NoCause Cause = iota

	// The URL is skipped, for the crawl's scope.
	OutOfScope
	Excluded
	NotIncluded
	SchemeNotChosen
	NotFollowed // by Config.Follow

	// The URL is skipped, for what it is or how it is linked.
	HasQuery
	NothingToRetrieve
	NeverRequested // a form action, a ping or a hint
	NoFollow

	// One of the crawl's limits cut it off.
	OverMaxBody
	OverMaxURLLength
	OverMaxRepeats
	OverMaxVariants
	OverMaxChain

	// It was not read whole.
	TooManyLinks
	Unreadable
	NoMemory

	// A rule forbids it.
	RobotsDisallowed
	RobotsUnavailable
	RobotsTooSlow
	ForbiddenAddress
	ForbiddenLink // to a local file, or to another service's port

	// The server refused it.
	Missing
	Denied
	Busy
	ServerFailed
	Refused

	// There was no answer, or not the whole of one.
	NoAnswer
	Unsupported
	InvalidURL
	RedirectLoop
	TooManyRedirects

	// The URL is skipped, for what the crawl has seen of its site.
	Action // requesting it would log out, or change something
	Pruned

	NeedsLogin // the crawl has a login, and the page asks for one all the same
	StandIn    // its site gives one answer for all its pages
	OwnTrouble // this machine or its proxy failed

	ExampleName // the URL is skipped, for its host is reserved for examples
	Computed    // the URL is skipped, for only a build of its site can tell it
	Silenced    // the URL is skipped, by a comment beside its link

	HeldBack  // the URL is skipped: a page's script asked for it, and a rule forbids that
	Unsettled // the browser did not get the whole page
	DeadRoute // the server answers, but the application has no such page

	NotArchived // the archive that is crawled does not hold it, or not all of it
	OverMaxDownload
)

// DependsOnScope reports whether a wider scope, or other settings, would fetch the page.
func (c Cause) DependsOnScope() bool {
	return OutOfScope <= c && c <= NotFollowed || c == Action || c == ExampleName
}

// IsLimit reports whether a higher limit would fetch the page, or read all of it.
func (c Cause) IsLimit() bool { return OverMaxBody <= c && c <= OverMaxChain || c == OverMaxDownload }

// IsRobots reports whether robots.txt kept the page from being fetched.
func (c Cause) IsRobots() bool { return RobotsDisallowed <= c && c <= RobotsTooSlow }

// A Verdict is a state, and why a page is in it.
type Verdict struct {
	State  State
	Cause  Cause
	Reason string
}

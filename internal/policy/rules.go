// Package policy decides what becomes of each URL that a crawl meets: whether it
// is followed, only confirmed, or left alone, and why. It makes no requests.
package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// A Treatment is what a crawl does with a URL.
type Treatment uint8

// The treatments.
const (
	Skip    Treatment = iota
	Confirm           // fetch it, but record none of its links
	Follow
)

// Options are what a program adds to the stored settings. They mean what the
// fields of crawl.Config do, and any may be nil.
type Options struct {
	Follow    func(weburl.URL) bool
	Vouch     func(url string) bool
	SkipFile  func(path string, dir bool) bool
	Documents map[weburl.URL][]byte
	// HasLogin reports whether a request for a URL on another host carries a login.
	HasLogin func(weburl.URL) bool
	// Archived reports whether the archive that is crawled answers for a URL, and with a body.
	Archived func(weburl.URL) (answers, hasBody bool)
}

// Rules hold a crawl's settings, and apply them. They are safe for concurrent use.
type Rules struct {
	settings.Settings
	StartURLs []weburl.URL // as spelled
	Local     *folder.Sites
	Passwords Passwords

	options          Options
	include, exclude patterns.Set
	remaps           []remap
	scope            atomic.Pointer[scope]
	traps            traps
	lessons          lessons
	version          atomic.Uint64
	knowsSessions    atomic.Bool // a lesson has found a session id
}

// New returns the rules for a crawl's settings, which have their defaults.
func New(s settings.Settings, o Options) (*Rules, error) {
	r := &Rules{Settings: s, options: o}
	var errs []error
	parse := func(text string) weburl.URL {
		u, err := weburl.Parse(text)
		errs = append(errs, err)
		return u
	}
	compile := func(texts []string) (compiled []*regexp.Regexp) {
		for _, text := range texts {
			if p, err := regexp.Compile(text); err != nil {
				errs = append(errs, err)
			} else {
				compiled = append(compiled, p)
			}
		}
		return compiled
	}
	r.include, r.exclude = patterns.NewSet(compile(s.Include)), patterns.NewSet(compile(s.Exclude))
	for _, start := range s.Starts {
		r.StartURLs = append(r.StartURLs, parse(start))
	}
	for _, m := range s.Remap {
		r.remaps = append(r.remaps, newRemap(parse(m[0]), parse(m[1])))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, fmt.Errorf("the stored settings are damaged: %w", err)
	}
	r.options.Documents = map[weburl.URL][]byte{}
	for u, body := range o.Documents {
		r.options.Documents[graph.Identity(u)] = body
	}
	r.Local = folder.New(r.StartURLs, s.Root, s.Generator, o.SkipFile)
	r.traps = traps{limits: &r.Settings, counts: map[uint64]int32{}}
	r.MoveScope(nil)
	return r, nil
}

// MoveScope applies all the redirects of starts that are known, by their source.
func (r *Rules) MoveScope(moves map[string]string) {
	starts := make([]weburl.URL, len(r.StartURLs))
	for i, u := range r.StartURLs {
		starts[i] = r.withoutDropped(graph.Identity(u))
	}
	r.scope.Store(newScope(r.Scope, starts, moves))
	r.version.Add(1)
}

// Version returns a number that changes whenever [Rules.RouteTarget] may judge a link
// otherwise. Until then, a result that [IsJudgedAlike] depends on the source only by
// whether that is local and whether it is built. Where more matters, it returns 0.
func (r *Rules) Version(from *Source) uint64 {
	if r.options.Follow != nil || r.Render != "" || from.Role != 0 || len(r.options.Documents) > 0 && r.options.Documents[from.URL] != nil {
		return 0
	}
	return r.version.Load()
}

// IsJudgedAlike reports whether a target's URL is judged the same from any host.
func IsJudgedAlike(url string) bool {
	name, _, _ := strings.Cut(url, ":")
	return name == "http" || name == "https" || name == "file" || name == "mailto"
}

// IsOwn reports whether a URL is local, or on one of the crawl's own hosts.
func (r *Rules) IsOwn(u weburl.URL) bool { return r.scope.Load().own.Has(u) }

// isLoggedIn reports whether a request for a URL may carry a login of the user's.
func (r *Rules) isLoggedIn(u weburl.URL) bool {
	return r.Credentials && r.IsOwn(u) || r.options.HasLogin != nil && r.options.HasLogin(u)
}

// Document returns the content of a start that the program gave.
func (r *Rules) Document(u weburl.URL) (content []byte, given bool) {
	content, given = r.options.Documents[u]
	return content, given
}

func skipped(cause store.Cause, reason string) (Treatment, store.Verdict) {
	return Skip, store.Verdict{State: store.Skipped, Cause: cause, Reason: reason}
}

// Treat says what is done with a normalized URL. With Skip comes the verdict.
func (r *Rules) Treat(u weburl.URL, role store.Role) (Treatment, store.Verdict) {
	return r.treat(u, u, role)
}

// treat is like Treat, for a URL that is requested as sent.
func (r *Rules) treat(u, sent weburl.URL, role store.Role) (Treatment, store.Verdict) {
	how, verdict := r.applyScope(u, role)
	if how != Skip && role&store.Start == 0 {
		if action := r.actionOf(sent); action.Cause == store.Action {
			return Skip, action
		}
		if r.Render != "" && graph.RouteOf(u) != "" && r.routeAction(u).Cause == store.Action {
			return Skip, r.routeAction(u)
		}
	}
	return how, verdict
}

// MayRequest reports whether the crawl may request a URL of its own accord.
func (r *Rules) MayRequest(u weburl.URL) bool { return r.actionOf(u).Cause == store.NoCause }

// applyScope is the place for a rule that needs only the URL.
func (r *Rules) applyScope(u weburl.URL, role store.Role) (Treatment, store.Verdict) {
	switch {
	case role&store.Start != 0:
		return Follow, store.Verdict{}
	case r.exclude.Matches(u.String()):
		return skipped(store.Excluded, "excluded")
	case r.Schemes != nil && !slices.Contains(r.Schemes, u.Scheme()):
		return skipped(store.SchemeNotChosen, "scheme not chosen")
	case role&(store.Moved|store.Sitemap) != 0:
		return Follow, store.Verdict{}
	case role&store.Requisite != 0 && (r.options.Follow == nil || !r.inScope(u)):
		return Follow, store.Verdict{}
	case len(r.Include) > 0 && !r.include.Matches(u.String()):
		return skipped(store.NotIncluded, "not included")
	case r.Query == settings.QuerySkip && u.HasQuery():
		return skipped(store.HasQuery, "has a query")
	}
	switch inScope := r.inScope(u); {
	case (inScope && r.Scope == settings.ScopeAll || !inScope && r.CheckExternal) && r.isExample(u):
		return skipped(store.ExampleName, "a name reserved for examples")
	case inScope && r.options.Follow != nil && !r.options.Follow(u):
		return skipped(store.NotFollowed, "not followed")
	case inScope:
		return Follow, store.Verdict{}
	case graph.IsLocal(u), r.CheckExternal, r.CheckOwnHost && r.IsOwn(u):
		return Confirm, store.Verdict{}
	}
	return skipped(store.OutOfScope, "out of scope")
}

func (r *Rules) inScope(u weburl.URL) bool {
	if graph.IsLocal(u) {
		return r.Local.Contains(u)
	}
	return r.scope.Load().contains(u) || r.WholeArchive && r.hasArchivedBody(u)
}

// Screen judges a queued URL again just before it is requested, since the scope
// or the settings may have changed. If the verdict's state is not Pending, no
// request is needed. First says that the entry has not been screened before.
func (r *Rules) Screen(u weburl.URL, e *store.Entry, first bool) (Treatment, store.Verdict) {
	sent := u
	if e.Spelling != "" {
		sent, _ = weburl.Parse(e.Spelling) // the request reports a zero URL
	}
	how, verdict := r.treat(u, sent, e.Role)
	switch {
	case how == Follow && first && e.Role&store.Start == 0:
		verdict = r.traps.check(u, e.Depth)
	case how == Confirm && r.options.Vouch != nil && !graph.IsLocal(u) && r.options.Vouch(e.URL):
		verdict.State = store.OK
	}
	return how, verdict
}

// readsDocument is IsDocument for papers, office files and catalogues, which are
// often large, and which a site only offers for download.
func (r *Rules) readsDocument(u weburl.URL, role store.Role, how Treatment, mediaType string) bool {
	wanted := r.ReadDocuments
	if graph.IsLocal(u) && !wanted {
		wanted = !slices.ContainsFunc(r.Local.Folders, func(f folder.Folder) bool { return f.Built })
		if f := r.Local.Of(u); f != nil {
			wanted = !f.Built
		}
	}
	if how == Confirm {
		return wanted && format.Canonical(mediaType) == format.PDF && r.IsOwn(u) // for its anchors
	}
	return wanted || role&(store.Start|store.Moved) != 0
}

// IsDocument reports whether a resource of a type is worth downloading for its
// links or anchors.
func (r *Rules) IsDocument(u weburl.URL, role store.Role, how Treatment, mediaType string) bool {
	switch {
	case !links.Supported(mediaType):
		return r.Requisites && how == Follow && format.Canonical(mediaType) == format.JavaScript // for its imports
	case format.Is(mediaType, format.Document):
		return r.readsDocument(u, role, how, mediaType)
	case how == Confirm:
		hasAnchors := format.Is(mediaType, format.Anchored) && (graph.IsLocal(u) || !format.Is(mediaType, format.PlainData))
		return hasAnchors || mediaType == format.SVG && r.IsOwn(u) // it may be a sprite
	case role&(store.Start|store.Sitemap) != 0:
		return true
	case format.Canonical(mediaType) == format.Gzip:
		return links.Detect(u.Path(), nil) != ""
	case graph.IsLocal(u) && mediaType == format.Listing:
		return false // the folder's documents are listed anyway
	case graph.IsLocal(u) && format.Is(mediaType, format.PlainData):
		f := r.Local.Of(u)
		return f != nil && !f.Built
	}
	return !graph.IsWeb(u) || !format.Is(mediaType, format.PlainData)
}

package archive

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/archive/warc"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/weburl"
)

// An Archive answers requests from WARC files. It is safe for concurrent use. Its
// index is in memory, and the bodies stay on disk.
type Archive struct {
	sources    []*source
	paths      []string
	closers    []func()
	held       map[string]held // by requestKey
	superseded map[string]held // the last good body of a URL that has since had another answer
	firstPages []string        // candidates for the start, best first
	damage     []string
	client     fetch.Client // decodes, and never connects

	settings     string
	settingsDate int64
	lessons      []store.Lesson
}

// A held is the record that answers for a URL.
type held struct {
	place
	payload place // another record's, for a revisit
	date    int64
	worth   worth
	hasBody bool // it is no mere outcome
	isGood  bool // it is a body of the resource, or a part of one
	isPage  bool
}

func (h held) outranks(other held) bool {
	return cmp.Or(cmp.Compare(h.worth, other.worth), cmp.Compare(h.date, other.date)) >= 0
}

// A worth ranks the records of one URL. Among equals, the newest answers.
type worth uint8

const (
	worthless worth = iota
	troubled        // an error, or a redirect to the URL itself
	partial
	answered
)

// Close lets go of the files.
func (a *Archive) Close() {
	for _, closeFile := range a.closers {
		closeFile()
	}
}

// Paths returns those of its files.
func (a *Archive) Paths() []string { return a.paths }

// Damage says, in a sentence each, which files could not be read to their ends.
func (a *Archive) Damage() []string { return a.damage }

// Holds reports whether there is an answer for a normalized URL.
func (a *Archive) Holds(u weburl.URL) bool {
	return a.held[u.WithoutFragment().String()].worth != worthless
}

// Settings returns those of the crawl that wrote the archive, as JSON, or "".
func (a *Archive) Settings() string { return a.settings }

// Lessons returns what that crawl learned of its sites.
func (a *Archive) Lessons() []store.Lesson { return a.lessons }

// FirstPage returns the page that the archive seems to start from, or false if it has none.
func (a *Archive) FirstPage() (weburl.URL, bool) {
	for _, url := range a.firstPages {
		if u, err := weburl.Parse(url); err == nil && !graph.IsLocal(u) && a.Holds(graph.Identity(u)) {
			return u, true
		}
	}
	return weburl.URL{}, false
}

// Pages returns the URLs of the pages that it holds, in byte order.
func (a *Archive) Pages() (pages []weburl.URL) {
	for _, url := range slices.Sorted(maps.Keys(a.held)) {
		if u, err := weburl.Parse(url); err == nil && a.held[url].isPage && !u.HasFragment() && !graph.IsLocal(u) {
			pages = append(pages, u)
		}
	}
	return pages
}

// Bodies returns the URLs for which [Archive.Body] has one, in byte order.
func (a *Archive) Bodies() (urls []string) {
	for url := range a.held {
		if a.lastGood(url).isGood {
			urls = append(urls, url)
		}
	}
	slices.Sort(urls)
	return urls
}

func (a *Archive) lastGood(url string) held {
	if h := a.held[url]; h.isGood {
		return h
	}
	return a.superseded[url]
}

// An indexer fills in an Archive.
type indexer struct {
	*Archive
	payloads          map[string]place // by digest
	revisits          []revisit
	hasPage, hasOther bool // among the firstPages
}

// A revisit waits for the record that has its payload, which may be in a later file.
type revisit struct {
	held
	key, digest, refersTo string
}

func (x *indexer) add(ctx context.Context, s *source) error {
	id := identifySource(s)
	if id.isSolid {
		if err := x.unpackSolid(ctx, s); err != nil {
			return err
		}
	}
	x.sources, s.isOwn = append(x.sources, s), id.isOwn
	err := scan(ctx, s, x.note)
	_, isDisk := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil || isDisk || ctx.Err() != nil:
		return err
	case s.whole == 0 && errors.Is(err, warc.ErrNotWARC):
		return errors.New("it is no WARC or WACZ file")
	case errors.Is(err, io.ErrUnexpectedEOF):
		x.damage = append(x.damage, fmt.Sprintf("%s is cut short, and was read as far as it goes: %s of %s bytes", s.name, prose.Number(int(s.whole)), prose.Number(int(s.Size()))))
	default:
		x.damage = append(x.damage, fmt.Sprintf("%s is damaged at byte %s of %s (%v), and was read that far", s.name, prose.Number(int(s.whole)), prose.Number(int(s.Size())), err))
	}
	return nil
}

func (x *indexer) note(r *record) {
	when, _ := time.Parse(time.RFC3339, r.header.Get(warc.Date)) // without a date, the order decides
	h := held{place: r.place, date: when.UnixMilli(), hasBody: r.kind != warc.Metadata}
	switch r.header.Get(fieldHolds) {
	case holdsSettings:
		if x.settings == "" || h.date >= x.settingsDate {
			x.settings, x.settingsDate = string(r.content), h.date
		}
	case holdsLessons:
		var lessons []store.Lesson
		_ = json.Unmarshal(r.content, &lessons) // a crawl can do without them
		x.lessons = append(x.lessons, lessons...)
	}
	u, err := weburl.Parse(r.header.Target())
	if err != nil || !graph.IsWeb(u) && !fetch.Retrievable(u) {
		return
	}
	u = graph.Identity(u)
	h.worth = worthOf(r, u)
	if h.worth == worthless {
		return
	}
	h.isGood = h.hasBody && r.method == "" && (r.head == nil || r.head.Code/100 == 2) && (h.worth == answered || r.size > 0)
	// Wget keeps no type of what it has from FTP, and no listing under its folder's URL.
	h.isPage = h.isGood && (format.Is(r.mediaType(), format.Page) || !graph.IsWeb(u) && !strings.HasSuffix(u.Path(), "/.listing"))
	digest, key := strings.ToUpper(r.header.Get(warc.PayloadDigest)), requestKey(u.String(), r.method, r.requestBody)
	if r.kind == warc.Revisit {
		x.revisits = append(x.revisits, revisit{h, key, digest, r.header.Get(warc.RefersToURI)})
		return
	}
	if digest != "" && h.worth == answered {
		x.payloads[digest] = r.place
	}
	x.offer(key, h)
	if page := r.header.Get(fieldPage); page != "" {
		x.offer(strings.Clone(page), h)
	}
	if redirects := r.head != nil && r.head.Code/100 == 3; (h.isGood || redirects) && !strings.HasSuffix(u.Path(), "robots.txt") {
		x.considerAsStart(u.String(), redirects || format.Is(r.mediaType(), format.Page) || format.Is(format.ByName(u.Path()), format.Page))
	}
}

func (x *indexer) considerAsStart(url string, isPage bool) {
	switch {
	case x.hasPage:
	case isPage && x.hasOther:
		x.hasPage, x.firstPages[len(x.firstPages)-1] = true, url
	case isPage || !x.hasOther:
		x.hasPage, x.hasOther, x.firstPages = isPage, true, append(x.firstPages, url)
	}
}

func worthOf(r *record, u weburl.URL) worth {
	switch {
	case r.header.Get(fieldHolds) == holdsOutcome:
		fields := warc.ParseFields(string(r.content))
		if f := failureIn(fields); f != nil && f.Cause == store.Missing || fields.Get("Location") != "" {
			return answered
		}
		return troubled
	case r.kind != warc.Response && r.kind != warc.Resource && r.kind != warc.Revisit, r.method == http.MethodHead,
		r.head != nil && r.head.Code == http.StatusNotModified, r.header.Get(warc.Profile) == warc.NotModified:
		return worthless
	case isCut(r):
		return partial
	case r.head == nil:
		return answered
	case r.head.Code >= 500, r.head.Code == http.StatusTooManyRequests, r.head.Code == http.StatusUnauthorized:
		return troubled
	case r.head.Code/100 == 3:
		if to, err := u.Resolve(r.head.Header.Get("Location")); err != nil || graph.Identity(to) == u {
			return troubled
		}
	}
	return answered
}

// isCut reports whether a record says that it holds only a part of its payload.
func isCut(r *record) bool {
	if r.kind == warc.Revisit { // some writers mark every one as truncated
		return false
	}
	if r.head != nil && r.head.Code == http.StatusPartialContent {
		return r.head.Header.Get("Content-Range") != fmt.Sprintf("bytes 0-%d/%d", r.size-1, r.size)
	}
	return r.header.Get(warc.Truncated)+r.header.Get(warc.SegmentNumber) != ""
}

func (x *indexer) offer(key string, h held) {
	winner, loser := x.held[key], h
	if h.outranks(winner) {
		winner, loser = h, winner
		x.held[key] = h
	}
	if loser.isGood && !winner.isGood && loser.outranks(x.superseded[key]) {
		x.superseded[key] = loser
	}
}

func (x *indexer) resolveRevisits() {
	for _, r := range x.revisits {
		payload, found := x.payloads[r.digest]
		if u, err := weburl.Parse(warc.Fields{{Name: warc.TargetURI, Value: r.refersTo}}.Target()); !found && err == nil && r.digest == "" {
			original := x.held[graph.Identity(u).String()]
			payload, found = cmp.Or(original.payload, original.place), original.worth == answered
		}
		if found {
			r.payload = payload
			x.offer(r.key, r.held)
		}
	}
}

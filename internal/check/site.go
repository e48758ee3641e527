package check

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

var errDangling = errors.New("the database is damaged: a link leads to a page that it does not hold")

// A page is what judging needs of a store.Page.
type page struct {
	id       store.ID
	url      string
	spelling string // as requested
	reason   string
	packed   string // its media type, if it is a binary document
	code     int
	links    int
	state    store.State
	cause    store.Cause
	role     store.Role
	traits   store.Traits
	class    store.Class
	own      bool // local, or on an input's host
	fetched  bool
	empty    bool
	markdown bool
	picture  bool // SVG
	download bool // its name or type is of a format without links, whatever it was read as
	redirect bool // the server redirects
	brokeOff bool // its links are those that arrived before the answer broke off
	// next is where the server or a refresh sends the reader, if anywhere.
	next         *page
	nextFragment string // of a server's redirect
}

func (p *page) local() bool { return isLocal(p.url) }

func isLocal(url string) bool { return strings.HasPrefix(url, "file:") }

// LocalPath returns the path that a file URL names.
func LocalPath(url string) (path string, ok bool) {
	if !isLocal(url) {
		return "", false
	}
	u, err := weburl.Parse(url)
	if err == nil {
		path, err = u.FilePath()
	}
	return path, err == nil
}

func isLocalFolder(url string) bool { return isLocal(url) && strings.HasSuffix(url, "/") }

// isDocument reports whether someone wrote the page's links, and they are
// current. A server's redirect is judged at the links that lead to it.
func (p *page) isDocument() bool {
	return (p.state == store.OK || p.state == store.Unverified || p.brokeOff) && !isLocalFolder(p.url)
}

// failed reports whether the page was tried, or refused, without success.
func (p *page) failed() bool {
	return p.state == store.Broken || p.state == store.Unverified || p.state == store.Blocked
}

// isInput reports whether the user named the page, or a folder that holds it.
func (p *page) isInput() bool {
	return p.role&(store.Start|store.Moved|store.Listed) != 0 || p.local() && p.traits&store.Followed != 0
}

// isCutShort reports whether only a part of the page's links were read.
func (p *page) isCutShort() bool {
	return p.state == store.Unverified && slices.Contains([]store.Cause{store.OverMaxBody, store.TooManyLinks, store.Unreadable, store.NoMemory}, p.cause)
}

// A site is a crawl's pages, and the anchors on them.
type site struct {
	pages []*page // by URL
	byID  map[store.ID]*page
	// anchors holds hashes, which take a fifth of the names' memory.
	anchors map[uint64]struct{}
	seed    maphash.Seed
	folding graph.Folding
	// tools gives each URL of a dead tool the page that stands for all of them.
	tools map[store.ID]*page
}

func readSite(ctx context.Context, db store.Reader, accept Codes) (*site, error) {
	s := &site{byID: map[store.ID]*page{}, anchors: map[uint64]struct{}{}, seed: maphash.MakeSeed()}
	ownHosts, tools := graph.OwnHosts{}, map[store.ID]store.ID{}
	for stored, err := range db.Pages(ctx) {
		if err != nil {
			return nil, err
		}
		s.folding.Add(&stored)
		if stored.Class == store.DeadTool {
			tools[stored.ID] = cmp.Or(stored.Real, stored.ID)
		}
		p := &page{
			id: stored.ID, url: stored.URL, spelling: shownURL(&stored), reason: stored.Reason, class: stored.Class,
			code: stored.Code, state: stored.State, cause: stored.Cause, role: stored.Role, traits: stored.Traits,
			fetched: stored.Seq != 0, empty: stored.Size == 0, download: format.Is(stored.MediaType, format.Download) && !format.Is(stored.MediaType, format.Readable|format.Vague),
			brokeOff: stored.Cause == store.NoAnswer && stored.Traits&store.Followed != 0 && stored.Hash == 0,
			markdown: format.Is(stored.MediaType, format.Anchored) && !format.Is(stored.MediaType, format.Built), picture: stored.MediaType == format.SVG, redirect: stored.Redirect != "",
		}
		if format.Is(stored.MediaType, format.Packed) {
			p.packed = format.Canonical(stored.MediaType)
		}
		switch {
		case !accept.has(p.code):
		case p.redirect: // it is still followed, but is no warning
			p.traits &^= store.Permanent
		case p.failed() && p.code != http.StatusOK: // a 200 that was cut short stays in doubt
			p.state, p.traits = store.OK, 0
		}
		if p.role&(store.Start|store.Moved) != 0 {
			ownHosts.Add(parsed(p.url))
		}
		s.pages, s.byID[p.id] = append(s.pages, p), p
	}
	for _, p := range s.pages {
		p.own = ownHosts.Has(parsed(p.url))
	}
	s.tools = map[store.ID]*page{}
	for member, id := range tools {
		// A refresh may have dropped the page that stood for the tool.
		tool := cmp.Or(s.byID[id], s.byID[member])
		if tool.redirect || tool.code == http.StatusOK || !accept.has(tool.code) {
			s.tools[member], s.tools[tool.id] = tool, tool
		}
	}
	if err := s.folding.Resolve(ctx, db); err != nil {
		return nil, err
	}
	return s, s.readRedirects(ctx, db)
}

// parsed returns a stored URL, or the zero URL for a link that is none.
func parsed(url string) weburl.URL {
	u, _ := weburl.Parse(url)
	return u
}

func (s *site) anchorKey(p *page, name string) uint64 {
	return maphash.String(s.seed, name) ^ maphash.Comparable(s.seed, p.id)
}

func (s *site) hasKey(key uint64) bool {
	_, found := s.anchors[key]
	return found
}

// readRedirects reads where servers redirect to.
func (s *site) readRedirects(ctx context.Context, db store.Reader) error {
	var ids []store.ID
	for _, p := range s.pages {
		if p.redirect {
			ids = append(ids, p.id)
		}
	}
	return eachContent(ctx, db, ids, func(content *store.Content) {
		for _, l := range content.Links {
			p := s.byID[content.Source]
			p.next, p.nextFragment = s.byID[l.Target], l.Fragment
		}
	})
}

func eachContent(ctx context.Context, db store.Reader, ids []store.ID, visit func(*store.Content)) error {
	for content, err := range store.ContentsOf(ctx, db, ids) {
		if err != nil {
			return err
		}
		visit(&content)
	}
	return nil
}

// everyContent visits what each page holds, in another goroutine than the one
// that reads it: the two jobs take about as long.
func everyContent(ctx context.Context, db store.Reader, visit func(*store.Content) error) error {
	const batchWeight = 4096 // pages, links and anchors
	batches := make(chan []store.Content, 1)
	var visitor errgroup.Group
	visitor.Go(func() (err error) {
		for batch := range batches {
			for i := 0; i < len(batch) && err == nil; i++ {
				err = visit(&batch[i])
			}
		}
		return err
	})
	var batch []store.Content
	var readErr error
	weight := 0
	for content, err := range db.Contents(ctx) {
		if err != nil {
			readErr = err
			break
		}
		batch = append(batch, content)
		weight += 1 + len(content.Links) + len(content.Anchors)
		if weight >= batchWeight {
			batches <- batch
			batch, weight = nil, 0
		}
	}
	batches <- batch
	close(batches)
	return cmp.Or(readErr, visitor.Wait())
}

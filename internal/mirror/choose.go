package mirror

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// This file decides what is copied.

// choose returns the pages to copy, by URL, and those of them that the starts lead to. A page
// that a refresh found gone is among them, since the copy may be all that is left of it.
func (m *mirror) choose(ctx context.Context) (copied, starts []*page, err error) {
	unwanted, err := m.readRows(ctx)
	if err != nil {
		return nil, nil, err
	}
	chosen := map[*page]bool{}
	for _, url := range m.archive.Bodies() {
		u, err := weburl.Parse(url)
		p := m.byURL[url]
		if err != nil || unwanted[url] || p == nil && strings.HasSuffix(u.Path(), "robots.txt") || graph.Identity(u) != u {
			continue
		}
		if p == nil {
			p = &page{url: u}
			m.byURL[url] = p
		}
		if p.mediaType == "" {
			resp, err := m.archive.Body(ctx, fetch.Request{URL: u})
			if err != nil {
				continue
			}
			resp.Body.Close()
			p.mediaType = cmp.Or(resp.MediaType, format.ByName(u.Path()))
		}
		chosen[p], copied = true, append(copied, p)
	}
	stored, err := storedStarts(ctx, m.db)
	for _, u := range stored {
		for _, url := range []string{u.String(), u.String() + frontName} { // a folder starts at its index
			if p, _ := m.landing(m.byURL[url]); chosen[p] {
				starts = append(starts, p)
			}
		}
	}
	return copied, starts, cmp.Or(err, ctx.Err())
}

// readRows returns the URLs that are not to be copied, whatever the archive holds.
func (m *mirror) readRows(ctx context.Context) (unwanted map[string]bool, err error) {
	unwanted = map[string]bool{}
	for row, err := range m.db.Pages(ctx) {
		if err != nil {
			return nil, err
		}
		u, err := weburl.Parse(row.URL)
		onlyChecked := format.Is(row.MediaType, format.WebPage) && row.Traits&store.Followed == 0
		if m.archive.Holds(u) && (row.State == store.Skipped || row.State == store.Redirect || onlyChecked) {
			unwanted[row.URL] = true
		}
		if spelled, err := weburl.Parse(row.Spelling); err == nil && graph.Identity(spelled) != u { // the archive has it under both
			unwanted[graph.Identity(spelled).String()] = true
		}
		if err != nil || row.State == store.Skipped {
			continue
		}
		p := &page{id: row.ID, url: u, mediaType: row.MediaType, hash: row.Hash, redirect: row.Redirect, isRendered: row.Traits&store.Rendered != 0}
		m.byURL[row.URL], m.byID[row.ID] = p, p
		if row.Redirect != "" {
			if resp, err := m.archive.Send(ctx, fetch.Request{URL: u}); err == nil {
				p.fragment = resp.Location.Fragment()
				resp.Body.Close()
			}
		}
	}
	return unwanted, nil
}

// withoutTwins leaves one copy of a folder's page that is also served as its index.html.
func withoutTwins(pages []*page, front *page) []*page {
	type key struct {
		url  string
		hash uint64
	}
	first := map[key]*page{}
	for _, p := range append([]*page{front}, pages...) {
		k := key{strings.TrimSuffix(p.url.String(), frontName), p.hash}
		if p.hash == 0 || !strings.HasSuffix(k.url, "/") {
			continue
		}
		if first[k] == nil {
			first[k] = p
		} else if first[k] != p {
			p.twin = first[k]
		}
	}
	return slices.DeleteFunc(pages, func(p *page) bool { return p.twin != nil })
}

func storedStarts(ctx context.Context, db store.Reader) (starts []weburl.URL, err error) {
	info, err := db.Info(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := settings.Parse(info.Plan.Settings)
	for _, start := range stored.Starts {
		if u, err := weburl.Parse(start); err == nil {
			starts = append(starts, graph.Identity(u))
		}
	}
	return starts, err
}

// landing returns where a page's redirects end, and the fragment that they name. The page may be nil.
func (m *mirror) landing(p *page) (end *page, fragment string) {
	if p == nil {
		return nil, ""
	}
	for end = range graph.Chain(p, func(p *page) (*page, bool) {
		next := m.byURL[p.redirect]
		return next, next != nil
	}) {
		fragment = cmp.Or(end.fragment, fragment)
	}
	return end, fragment
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// findCrawledPage finds the page that an argument names: by its URL, relative
// to a start, as a local file, or by its URL without the scheme.
func findCrawledPage(ctx context.Context, database string, db store.Reader, arg string) (store.Page, error) {
	// A link that does not parse is stored as it was written.
	if p, err := db.Page(ctx, arg); !errors.Is(err, store.ErrNotFound) {
		return p, err
	}
	if p, err := firstCrawled(ctx, db, arg); !errors.Is(err, store.ErrNotFound) {
		return p, err
	}
	guesses, err := relativeToStarts(ctx, database, db, arg)
	if err != nil {
		return store.Page{}, err
	}
	if path, err := filepath.Abs(arg); err == nil {
		if u, err := weburl.FromFilePath(path); err == nil {
			guesses = append(guesses, u.String())
		}
	}
	p, err := firstCrawled(ctx, db, append(guesses, "https://"+arg, "http://"+arg)...)
	if errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("%s: %w", weburl.Redact(arg), err)
	}
	return p, err
}

// relativeToStarts resolves a reference against each start, and where that redirects to.
func relativeToStarts(ctx context.Context, database string, db store.Reader, ref string) (urls []string, err error) {
	snapshot, err := crawl.OpenSnapshot(ctx, database)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	redirected := func(u weburl.URL) (weburl.URL, bool) {
		p, _ := firstCrawled(ctx, db, u.String()) // a start that is missing leads nowhere
		to, err := weburl.Parse(p.Redirect)
		return to, err == nil
	}
	starts, err := snapshot.Starts(ctx)
	for _, start := range starts {
		relative := ref
		if start.Scheme() == "file" { // a folder is the root of its site
			relative = "./" + strings.TrimPrefix(ref, "/")
		}
		var hops []string
		for hop := range graph.Chain(start, redirected) {
			if u, err := hop.Resolve(relative); err == nil {
				hops = append(hops, u.String())
			}
		}
		slices.Reverse(hops)
		urls = append(urls, hops...)
	}
	return urls, err
}

// firstCrawled returns the page of the first URL that the crawl holds, under
// any of the names that a folder gives it.
func firstCrawled(ctx context.Context, db store.Reader, urls ...string) (store.Page, error) {
	for _, url := range urls {
		u, err := weburl.Parse(url)
		if err != nil {
			continue
		}
		key := scheme.Normalize(u.WithoutFragment().WithoutPassword()).String()
		names := []string{key}
		if u.Scheme() == "file" {
			names = append(names, strings.TrimSuffix(key, "/")+"/index.html", key+".html")
		}
		for _, name := range names {
			if p, err := db.Page(ctx, name); !errors.Is(err, store.ErrNotFound) {
				return p, err
			}
		}
	}
	return store.Page{}, store.ErrNotFound
}

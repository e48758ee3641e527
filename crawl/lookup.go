package crawl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// Page returns one page, or an error that wraps [ErrNotFound]. The URL is a
// Page's, or another spelling of it.
func (db *DB) Page(ctx context.Context, url string) (Page, error) {
	p, err := db.find(ctx, url)
	if err != nil {
		return Page{}, err
	}
	return newPage(&p), nil
}

// Facts returns what is known of a page besides its Page. The URL is as for [DB.Page].
func (db *DB) Facts(ctx context.Context, url string) (Facts, error) {
	p, err := db.find(ctx, url)
	if err != nil {
		return Facts{}, err
	}
	facts := Facts{
		Real: p.State == store.OK && p.Class == store.RealPage, Machinery: p.Class.String(), Canonical: p.Canonical,
		NoIndex: p.Traits&store.NoIndex != 0, Language: p.Language, ResponseTime: p.ResponseTime, Fingerprint: p.Fingerprint,
	}
	if p.Real == 0 || p.Class == store.DeadTool {
		return facts, nil
	}
	realPage, err := db.reader.PageByID(ctx, p.Real)
	if errors.Is(err, ErrNotFound) { // a refresh has dropped it
		return facts, nil
	}
	facts.RealURL = realPage.URL
	return facts, err
}

func (db *DB) find(ctx context.Context, url string) (store.Page, error) {
	p, err := db.reader.Page(ctx, url)
	if u, invalid := weburl.Parse(url); errors.Is(err, ErrNotFound) && invalid == nil {
		p, err = db.reader.Page(ctx, graph.Identity(u).String())
	}
	if err != nil {
		return p, fmt.Errorf("%s: %w", weburl.Redact(url), err)
	}
	return p, nil
}

// Links returns the links on a page, by line and column. The URL is as for [DB.Page].
func (db *DB) Links(ctx context.Context, url string) ([]Link, error) {
	source, err := db.find(ctx, url)
	if err != nil {
		return nil, err
	}
	var found []Link
	targets := map[store.ID]string{}
	for content, err := range db.reader.Contents(ctx, source.ID) {
		if err != nil {
			return nil, err
		}
		for _, l := range content.Links {
			if targets[l.Target] == "" {
				target, err := db.reader.PageByID(ctx, l.Target)
				if err != nil {
					return nil, err
				}
				targets[l.Target] = target.URL
			}
			found = append(found, newLink(&l, targets[l.Target]))
		}
	}
	return found, nil
}

// Inlinks returns the links to a page, by source, line and column. The URL is as
// for [DB.Page]. It reads every edge of the graph, as links are stored by source.
func (db *DB) Inlinks(ctx context.Context, url string) ([]Inlink, error) {
	target, err := db.find(ctx, url)
	if err != nil {
		return nil, err
	}
	sources, err := graph.Sources(ctx, db.reader, target.ID)
	if err != nil {
		return nil, err
	}
	var found []Inlink
	for content, err := range store.ContentsOf(ctx, db.reader, sources) {
		if err != nil {
			return nil, err
		}
		source, err := db.reader.PageByID(ctx, content.Source)
		if err != nil {
			return nil, err
		}
		for _, l := range content.Links {
			if l.Target == target.ID {
				// The strings would keep their whole page in memory.
				l.Text, l.Fragment = strings.Clone(l.Text), strings.Clone(l.Fragment)
				found = append(found, Inlink{Source: source.URL, Link: newLink(&l, target.URL)})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Inlink) int { return strings.Compare(a.Source, b.Source) })
	return found, nil
}

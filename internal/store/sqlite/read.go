package sqlite

import (
	"context"
	"iter"
	"time"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/sqlite/binding"
)

// Info implements store.Reader.
func (db *DB) Info(ctx context.Context) (store.Info, error) {
	var info store.Info
	var started, updated int64
	plan := &info.Plan
	found, err := db.row("SELECT settings, depth_first, max_pages, max_depth, fetched, refreshing, "+store.StalledColumn(db.format)+", started, updated FROM crawl", nil,
		&plan.Settings, &plan.DepthFirst, &plan.MaxPages, &plan.MaxDepth, &info.Fetched, &info.Refreshing, &info.Stalled, &started, &updated)
	if err != nil {
		return info, err
	}
	if !found {
		return info, store.ErrNoCrawl
	}
	info.Started, info.Updated = time.UnixMilli(started), time.UnixMilli(updated)
	// Sums in one pass need no sorting, which GROUP BY would.
	s := &info.States
	_, err = db.row(`SELECT coalesce(sum(link_count), 0), count(*) FILTER (WHERE state = {pending}), count(*) FILTER (WHERE state = {ok}),
		count(*) FILTER (WHERE state = {redirect}), count(*) FILTER (WHERE state = {broken}), count(*) FILTER (WHERE state = {unverified}),
		count(*) FILTER (WHERE state = {blocked}), count(*) FILTER (WHERE state = {skipped}) FROM urls`, nil,
		&info.Links, &s[0], &s[1], &s[2], &s[3], &s[4], &s[5], &s[6])
	if err == nil {
		err = ctx.Err()
	}
	return info, err
}

// pages yields the pages that a clause selects, from a database of any format.
func (db *DB) pages(ctx context.Context, clause string, args ...any) iter.Seq2[store.Page, error] {
	const common = `SELECT id, url, spelling, host, state, code, reason, role, depth, seq,
		media_type, size, title, redirect, fetched_at, hash, etag, last_modified, traits, `
	if db.format > 1 {
		return each(ctx, db, scanPage, common+"cause, canonical, language, response_us, fingerprint, digest, class, real_id, round, translations, certificate_end FROM urls "+clause, args...)
	}
	return each(ctx, db, func(row *binding.Stmt) (store.Page, error) {
		p, err := scanPage(row)
		p.UpgradeFormat1()
		return p, err
	}, common+"0, '', '', 0, 0, 0, 0, 0, 0, '', 0 FROM urls "+clause, args...)
}

func scanPage(row *binding.Stmt) (p store.Page, _ error) {
	var fetchedAt, responseTime int64
	row.Scan((*int64)(&p.ID), &p.URL, &p.Spelling, &p.Host, (*uint8)(&p.State), &p.Code, &p.Reason, (*uint8)(&p.Role), &p.Depth, &p.Seq,
		&p.MediaType, &p.Size, &p.Title, &p.Redirect, &fetchedAt, &p.Hash, &p.ETag, &p.LastModified, (*uint16)(&p.Traits),
		(*uint8)(&p.Cause), &p.Canonical, &p.Language, &responseTime, &p.Fingerprint, &p.Digest, (*uint8)(&p.Class), (*int64)(&p.Real), &p.Round,
		(*string)(&p.Translations), &p.CertificateEnd)
	p.ResponseTime = time.Duration(responseTime) * time.Microsecond
	if fetchedAt != 0 {
		p.FetchedAt = time.UnixMilli(fetchedAt)
	}
	return p, nil
}

// Pages implements store.Reader.
func (db *DB) Pages(ctx context.Context, states ...store.State) iter.Seq2[store.Page, error] {
	wanted := 0
	for _, s := range states {
		wanted |= 1 << s
	}
	if wanted == 0 {
		return db.pages(ctx, "ORDER BY url")
	}
	if wanted&(1<<store.OK|1<<store.Pending|1<<store.Skipped) == 0 {
		// These are few, so a scan and a sort beat visiting every row in URL order.
		return db.pages(ctx, "WHERE (1 << state) & ? ORDER BY +url", wanted)
	}
	return db.pages(ctx, "WHERE (1 << state) & ? ORDER BY url", wanted)
}

// Page implements store.Reader.
func (db *DB) Page(ctx context.Context, url string) (store.Page, error) {
	return store.FirstPage(db.pages(ctx, "WHERE url = ?", url))
}

// PageByID implements store.Reader.
func (db *DB) PageByID(ctx context.Context, id store.ID) (store.Page, error) {
	return store.FirstPage(db.pages(ctx, "WHERE id = ?", int64(id)))
}

// Edges implements store.Reader.
func (db *DB) Edges(ctx context.Context) iter.Seq2[store.Edges, error] {
	return db.edges(ctx, "")
}

func (db *DB) edges(ctx context.Context, where string, args ...any) iter.Seq2[store.Edges, error] {
	var edges store.Edges
	scan := func(row *binding.Stmt) (store.Edges, error) {
		var list []byte
		row.Scan((*int64)(&edges.Source), &list)
		edges.Targets = edges.Targets[:0]
		n, sign := int64(0), int64(1)
		for i := 1; i < len(list); i++ {
			if digit := list[i] - '0'; digit < 10 {
				n = n*10 + int64(digit)
				continue
			}
			if list[i] == '-' {
				sign = -1
				continue
			}
			edges.Targets = append(edges.Targets, store.UnpackEdge(sign*n))
			n, sign = 0, 1
		}
		return edges, nil
	}
	return each(ctx, db, scan, "SELECT id, targets FROM targets "+where, args...)
}

const whereListed = "WHERE id IN (SELECT value FROM json_each(?))"

// Contents implements store.Reader.
func (db *DB) Contents(ctx context.Context, ids ...store.ID) iter.Seq2[store.Content, error] {
	scan := func(row *binding.Stmt) (store.Content, error) {
		var id int64
		var links, anchors string
		row.Scan(&id, &anchors, &links)
		return store.Unpack(store.ID(id), links, anchors)
	}
	const query = "SELECT id, anchors, links FROM contents "
	if len(ids) == 0 {
		return each(ctx, db, scan, query)
	}
	return each(ctx, db, scan, query+whereListed, idList(ids))
}

// Previous implements store.Reader.
func (db *DB) Previous(ctx context.Context) iter.Seq2[store.Page, error] {
	newer := "size, digest, class, cause"
	if db.format == 1 {
		newer = "-1, 0, 0, 0"
	}
	return each(ctx, db, func(row *binding.Stmt) (p store.Page, _ error) {
		row.Scan(&p.URL, (*uint8)(&p.State), &p.Code, &p.Redirect, &p.Hash, &p.Size, &p.Digest, (*uint8)(&p.Class), (*uint8)(&p.Cause))
		return p, nil
	}, "SELECT url, state, code, redirect, hash, "+newer+" FROM previous ORDER BY url")
}

// HasDoubts implements store.Writer.
func (db *DB) HasDoubts(context.Context) (bool, error) {
	return db.row("SELECT 1 FROM urls WHERE traits & {doubtful} OR class OR cause = {pruned} LIMIT 1", nil, new(int))
}

// Evidence implements store.Writer.
func (db *DB) Evidence(ctx context.Context) iter.Seq2[store.Evidence, error] {
	return each(ctx, db, func(row *binding.Stmt) (store.Evidence, error) {
		var id int64
		var packed []byte
		row.Scan(&id, &packed)
		return store.UnpackEvidence(store.ID(id), packed)
	}, "SELECT id, evidence FROM evidence")
}

// Workers implements store.Reader.
func (db *DB) Workers(context.Context) ([]store.Worker, error) { return nil, nil }

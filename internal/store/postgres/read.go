package postgres

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wend/wend/internal/store"
)

// How many rows an iteration reads at a time.
const (
	pagesAtOnce    = 2000
	contentsAtOnce = 200
)

// each yields the rows of a query that takes an array of IDs, for the IDs that
// list selects. It holds eight bytes for each and no cursor, so iterations can
// nest, and a writer's outlive its connection.
func each[T any](ctx context.Context, db *DB, scan pgx.RowToFunc[T], query string, atOnce int, list string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var ids []int64
		for id, err := range rows(ctx, db, pgx.RowTo[int64], list, args...) {
			if err != nil {
				yield(*new(T), err)
				return
			}
			ids = append(ids, id)
		}
		for chunk := range slices.Chunk(ids, atOnce) {
			for item, err := range rows(ctx, db, scan, query, chunk) {
				if !yield(item, err) || err != nil {
					return
				}
			}
		}
	}
}

// rows reads a query's rows whole, and then yields them.
func rows[T any](ctx context.Context, db *DB, scan pgx.RowToFunc[T], query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var items []T
		err := db.retry(ctx, func() (err error) {
			items, err = collect(ctx, db, scan, query, args...)
			return err
		})
		if err != nil {
			yield(*new(T), err)
			return
		}
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// Info implements store.Reader.
func (db *DB) Info(ctx context.Context) (store.Info, error) {
	var info store.Info
	plan, s := &info.Plan, &info.States
	err := db.retry(ctx, func() error {
		return db.row(ctx, `SELECT settings, depth_first, max_pages, max_depth, fetched, refreshing, `+store.StalledColumn(db.format)+`, started, updated, u.*
			FROM wend_crawl, (SELECT coalesce(sum(link_count), 0), count(*) FILTER (WHERE state = {pending}), count(*) FILTER (WHERE state = {ok}),
				count(*) FILTER (WHERE state = {redirect}), count(*) FILTER (WHERE state = {broken}), count(*) FILTER (WHERE state = {unverified}),
				count(*) FILTER (WHERE state = {blocked}), count(*) FILTER (WHERE state = {skipped}) FROM wend_urls) u`,
		).Scan(&plan.Settings, &plan.DepthFirst, &plan.MaxPages, &plan.MaxDepth, &info.Fetched, &info.Refreshing, &info.Stalled, &info.Started, &info.Updated,
			&info.Links, &s[0], &s[1], &s[2], &s[3], &s[4], &s[5], &s[6])
	})
	if errors.Is(err, pgx.ErrNoRows) {
		err = store.ErrNoCrawl
	}
	return info, err
}

// selectPages returns the start of a query for scanPage.
func (db *DB) selectPages() string {
	const common = `SELECT id, url, spelling, host, state, code, reason, role, depth, coalesce(seq, 0),
		media_type, size, title, redirect, fetched_at, hash, etag, last_modified, traits, `
	if db.format == 1 {
		return common + "0, '', '', 0, 0, 0, 0, 0, 0, '', 0 FROM wend_urls "
	}
	return common + "cause, canonical, language, response_us, fingerprint, digest, class, real_id, round, translations, certificate_end FROM wend_urls "
}

func (db *DB) scanPage(row pgx.CollectableRow) (p store.Page, err error) {
	var fetchedAt *time.Time
	var hash, responseTime, fingerprint, digest int64
	err = row.Scan(&p.ID, &p.URL, &p.Spelling, &p.Host, &p.State, &p.Code, &p.Reason, &p.Role, &p.Depth, &p.Seq,
		&p.MediaType, &p.Size, &p.Title, &p.Redirect, &fetchedAt, &hash, &p.ETag, &p.LastModified, &p.Traits,
		&p.Cause, &p.Canonical, &p.Language, &responseTime, &fingerprint, &digest, &p.Class, &p.Real, &p.Round, (*string)(&p.Translations), &p.CertificateEnd)
	p.Hash, p.Fingerprint, p.Digest = uint64(hash), uint64(fingerprint), uint64(digest)
	p.ResponseTime = time.Duration(responseTime) * time.Microsecond
	if fetchedAt != nil {
		p.FetchedAt = time.UnixMilli(fetchedAt.UnixMilli())
	}
	if db.format == 1 {
		p.UpgradeFormat1()
	}
	return p, err
}

// Pages implements store.Reader.
func (db *DB) Pages(ctx context.Context, states ...store.State) iter.Seq2[store.Page, error] {
	return each(ctx, db, db.scanPage, db.selectPages()+"WHERE id = ANY($1) ORDER BY url", pagesAtOnce,
		"SELECT id FROM wend_urls WHERE cardinality($1::smallint[]) = 0 OR state = ANY($1) ORDER BY url",
		column(states, func(s store.State) int16 { return int16(s) }))
}

// Page implements store.Reader.
func (db *DB) Page(ctx context.Context, url string) (store.Page, error) {
	return store.FirstPage(rows(ctx, db, db.scanPage, db.selectPages()+"WHERE url = $1", store.Text(url)))
}

// PageByID implements store.Reader.
func (db *DB) PageByID(ctx context.Context, id store.ID) (store.Page, error) {
	return store.FirstPage(rows(ctx, db, db.scanPage, db.selectPages()+"WHERE id = $1", id))
}

const selectEdges = "SELECT id, targets FROM wend_targets WHERE id = ANY($1)"

func scanEdges(row pgx.CollectableRow) (edges store.Edges, err error) {
	var packed []int64
	err = row.Scan(&edges.Source, &packed)
	edges.Targets = column(packed, store.UnpackEdge)
	return edges, err
}

// Edges implements store.Reader.
func (db *DB) Edges(ctx context.Context) iter.Seq2[store.Edges, error] {
	return each(ctx, db, scanEdges, selectEdges, pagesAtOnce, "SELECT id FROM wend_targets")
}

// Contents implements store.Reader.
func (db *DB) Contents(ctx context.Context, ids ...store.ID) iter.Seq2[store.Content, error] {
	scan := func(row pgx.CollectableRow) (store.Content, error) {
		var id store.ID
		var links, anchors string
		if err := row.Scan(&id, &anchors, &links); err != nil {
			return store.Content{}, err
		}
		return store.Unpack(id, links, anchors)
	}
	const query = "SELECT id, anchors, links FROM wend_contents WHERE id = ANY($1)"
	if len(ids) == 0 {
		return each(ctx, db, scan, query, contentsAtOnce, "SELECT id FROM wend_contents")
	}
	return each(ctx, db, scan, query, contentsAtOnce, "SELECT DISTINCT unnest($1::bigint[])", ids)
}

// Previous implements store.Reader.
func (db *DB) Previous(ctx context.Context) iter.Seq2[store.Page, error] {
	scan := func(row pgx.CollectableRow) (p store.Page, err error) {
		var hash, digest int64
		err = row.Scan(&p.URL, &p.State, &p.Code, &p.Redirect, &hash, &p.Size, &digest, &p.Class, &p.Cause)
		p.Hash, p.Digest = uint64(hash), uint64(digest)
		return p, err
	}
	newer := "size, digest, class, cause"
	if db.format == 1 {
		newer = "-1, 0, 0, 0"
	}
	return each(ctx, db, scan, "SELECT url, state, code, redirect, hash, "+newer+" FROM wend_previous WHERE id = ANY($1) ORDER BY url",
		pagesAtOnce, "SELECT id FROM wend_previous ORDER BY url")
}

// HasDoubts implements store.Writer.
func (db *DB) HasDoubts(ctx context.Context) (found bool, err error) {
	err = db.retry(ctx, func() error {
		return db.row(ctx, "SELECT EXISTS (SELECT FROM wend_urls WHERE traits & {doubtful} != 0 OR class != 0 OR cause = {pruned})").Scan(&found)
	})
	return found, err
}

// Evidence implements store.Writer.
func (db *DB) Evidence(ctx context.Context) iter.Seq2[store.Evidence, error] {
	scan := func(row pgx.CollectableRow) (store.Evidence, error) {
		var id store.ID
		var packed []byte
		if err := row.Scan(&id, &packed); err != nil {
			return store.Evidence{}, err
		}
		return store.UnpackEvidence(id, packed)
	}
	return each(ctx, db, scan, "SELECT id, evidence FROM wend_evidence WHERE id = ANY($1)", pagesAtOnce, "SELECT id FROM wend_evidence")
}

// Workers implements store.Reader.
func (db *DB) Workers(ctx context.Context) ([]store.Worker, error) {
	scan := func(row pgx.CollectableRow) (w store.Worker, err error) {
		err = row.Scan(&w.Name, &w.Hosts, &w.Fetched, &w.Started, &w.Seen, &w.Live)
		return w, err
	}
	return store.Collect(rows(ctx, db, scan, `SELECT name, (SELECT array_agg(host ORDER BY host) FROM wend_leases WHERE worker = id),
		fetched, started, seen, present AND seen >= now() - $1::interval FROM wend_workers ORDER BY started, id`, leaseTime))
}

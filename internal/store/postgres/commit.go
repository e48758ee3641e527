package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/wend/wend/internal/store"
)

// A commit is one attempt to apply a batch.
type commit struct {
	db        *DB
	plan      store.Plan // without Settings
	clock     int64      // the next rank
	outcomes  []outcome
	firsts    int // outcomes that take a seq
	queued    int // the change in the number of queued URLs
	sightings map[string]*sighting
}

// An outcome is a result that the worker has the right to record.
type outcome struct {
	*store.Result
	nth        int  // among the batch's first fetches, from 1; 0 if it is not one
	hasContent bool // from an earlier fetch
}

// Commit implements store.Writer.
func (db *DB) Commit(ctx context.Context, b *store.Batch) error {
	var c *commit
	err := db.transaction(ctx, lockShared, func() error {
		c = &commit{db: db, sightings: map[string]*sighting{}}
		return c.apply(ctx, b)
	})
	if err != nil {
		return err
	}
	w := db.worker
	for url, s := range c.sightings {
		w.known.Put(url, s.page)
	}
	for _, o := range c.outcomes {
		if o.Page.State == store.Skipped {
			w.known.Forget(o.Page.URL)
		}
	}
	for _, host := range b.Release {
		delete(w.held, host)
	}
	return nil
}

func (c *commit) apply(ctx context.Context, b *store.Batch) error {
	if err := c.begin(ctx); err != nil {
		return err
	}
	if err := c.accept(ctx, b.Results); err != nil {
		return err
	}
	if err := c.recordArchive(ctx, b); err != nil {
		return err
	}
	c.sight(b.Seeds, (*store.Target).SeedDepth)
	for _, o := range c.outcomes {
		if !o.KeepContent {
			c.sight(o.Targets, func(*store.Target) int { return o.Page.TargetDepth() })
		}
	}
	if err := c.reveal(ctx); err != nil {
		return err
	}
	if err := c.writeContents(ctx); err != nil {
		return err
	}
	if err := c.writeHosts(ctx, b.Hosts); err != nil {
		return err
	}
	// From here to COMMIT, workers take turns at the crawl's one row.
	if len(c.outcomes)+len(c.sightings) > 0 || b.Amends() {
		if err := c.writeOutcomes(ctx); err != nil {
			return err
		}
	}
	if err := c.amend(ctx, b); err != nil || len(b.Release) == 0 {
		return err
	}
	return c.db.release(ctx, "worker = $1 AND host = ANY($2)", c.db.worker.id, b.Release)
}

// begin locks the worker's row, which keeps its leases as they are.
func (c *commit) begin(ctx context.Context) error {
	w := c.db.worker
	var epoch int64
	err := c.db.row(ctx, `SELECT depth_first, max_depth, epoch, nextval('wend_clock')
		FROM wend_crawl, wend_workers w WHERE w.id = $1 FOR NO KEY UPDATE OF w`, w.id,
	).Scan(&c.plan.DepthFirst, &c.plan.MaxDepth, &epoch, &c.clock)
	c.clock *= ranksPerCommit
	if err == nil && epoch != w.epoch {
		w.epoch = epoch
		w.known.Reset(false)
	}
	return err
}

// accept picks the results for queued URLs of hosts that the worker still holds.
func (c *commit) accept(ctx context.Context, results []store.Result) error {
	if len(results) == 0 {
		return nil
	}
	type past struct{ hasSeq, hasContent bool }
	open := make(map[store.ID]past, len(results))
	var id store.ID
	var p past
	err := c.db.query(ctx, `SELECT id, seq IS NOT NULL, (SELECT true FROM wend_contents WHERE id = u.id UNION ALL SELECT true FROM wend_evidence WHERE id = u.id LIMIT 1) IS NOT NULL
		FROM wend_urls u
		WHERE id = ANY($2) AND state = {pending} AND (SELECT worker FROM wend_leases WHERE host = u.host AND u.queued) = $1`,
		[]any{c.db.worker.id, column(results, func(r store.Result) int64 { return int64(r.Page.ID) })},
		[]any{&id, &p.hasSeq, &p.hasContent}, func() { open[id] = p })
	for i := range results {
		page := &results[i].Page
		if p, ok := open[page.ID]; ok {
			delete(open, page.ID)
			o := outcome{Result: &results[i], hasContent: p.hasContent}
			if !p.hasSeq && !page.FetchedAt.IsZero() {
				c.firsts++
				o.nth = c.firsts
			}
			c.outcomes = append(c.outcomes, o)
		}
	}
	c.queued -= len(c.outcomes)
	return err
}

func (c *commit) writeContents(ctx context.Context) error {
	var stale, sources, edges, withEvidence []int64
	var evidence [][]byte
	var ends []int32 // of each source's edges
	var anchors, links []string
	var ids []store.ID
	var packed []byte
	for _, o := range c.outcomes {
		if o.KeepContent {
			continue
		}
		if o.hasContent {
			stale = append(stale, int64(o.Page.ID))
		}
		ids = ids[:0]
		for i := range o.Targets {
			edge := o.Targets[i].Edge(c.id(o.Targets[i].URL))
			ids, edges = append(ids, edge.Target), append(edges, edge.Pack())
		}
		if kept := store.AppendEvidence(nil, o.Result, ids); len(kept) > 0 {
			withEvidence, evidence = append(withEvidence, int64(o.Page.ID)), append(evidence, kept)
		}
		if len(o.Targets) == 0 && o.Anchors == "" {
			continue
		}
		packed = store.AppendLinks(packed[:0], o.Targets, ids)
		sources, ends = append(sources, int64(o.Page.ID)), append(ends, int32(len(edges)))
		anchors, links = append(anchors, o.Anchors), append(links, string(packed))
	}
	if len(stale) > 0 {
		if err := c.db.exec(ctx, deleteContents, stale); err != nil {
			return err
		}
	}
	if len(evidence) > 0 {
		err := c.db.exec(ctx, "INSERT INTO wend_evidence SELECT * FROM unnest($1::bigint[], $2::bytea[])", withEvidence, evidence)
		if err != nil {
			return err
		}
	}
	if len(sources) == 0 {
		return nil
	}
	return c.db.exec(ctx, `WITH targets AS (
			INSERT INTO wend_targets SELECT id, ($2::bigint[])[before + 1:last]
			FROM unnest($1::bigint[], 0 || $3::integer[], $3) t (id, before, last) WHERE before < last
		) INSERT INTO wend_contents SELECT * FROM unnest($1, $4::text[], $5::text[])`, sources, edges, ends, anchors, links)
}

const deleteContents = `WITH targets AS (DELETE FROM wend_targets WHERE id = ANY($1)),
	evidence AS (DELETE FROM wend_evidence WHERE id = ANY($1)) DELETE FROM wend_contents WHERE id = ANY($1)`

func (c *commit) writeHosts(ctx context.Context, hosts []store.Host) error {
	if len(hosts) == 0 {
		return nil
	}
	return c.db.exec(ctx, `INSERT INTO wend_hosts SELECT DISTINCT ON (name) name, answered, clock_timestamp() + pause
		FROM unnest($2::text[], $3::text[], $4::interval[]) WITH ORDINALITY h (name, answered, pause, n)
		WHERE (SELECT worker FROM wend_leases WHERE host = name) = $1 ORDER BY name, n DESC
		ON CONFLICT (name) DO UPDATE SET answered = excluded.answered, not_before = excluded.not_before`, c.db.worker.id,
		column(hosts, func(h store.Host) string { return h.Name }),
		column(hosts, func(h store.Host) string { return h.Answered }),
		column(hosts, func(h store.Host) time.Duration { return h.Pause }))
}

// writeOutcomes records the pages, and moves the counts of the crawl and the worker.
func (c *commit) writeOutcomes(ctx context.Context) error {
	text := func(field func(*store.Page) string) []string {
		return column(c.outcomes, func(o outcome) string { return store.Text(field(&o.Page)) })
	}
	number := func(field func(outcome) int64) []int64 { return column(c.outcomes, field) }
	return c.db.exec(ctx, `WITH crawl AS (
			UPDATE wend_crawl SET fetched = fetched + $2, last_seq = last_seq + $2, queued = queued + $3, changes = changes + 1,
				updated = CASE cardinality($4::bigint[]) WHEN 0 THEN updated ELSE now() END
			RETURNING last_seq - $2 AS last_seq
		), worker AS (
			UPDATE wend_workers SET fetched = fetched + $2, budget = greatest(budget - $2, 0) WHERE id = $1
		)
		UPDATE wend_urls u SET queued = false, state = o.state, cause = o.cause, code = o.code, reason = o.reason, response_us = o.response_us,
			certificate_end = o.certificate_end,
			fetched_at = coalesce(o.fetched_at, u.fetched_at), seq = coalesce(u.seq, (SELECT last_seq FROM crawl) + nullif(nth, 0)),
			redirect = CASE WHEN keep THEN '' ELSE o.redirect END,
			(media_type, size, title, hash, etag, last_modified, traits, link_count, canonical, language, fingerprint, digest, translations) = (
				SELECT u.media_type, u.size, u.title, u.hash, u.etag, u.last_modified, u.traits, u.link_count,
					u.canonical, u.language, u.fingerprint, u.digest, u.translations WHERE keep UNION ALL
				SELECT o.media_type, o.size, o.title, o.hash, o.etag, o.last_modified, o.traits, o.link_count,
					o.canonical, o.language, o.fingerprint, o.digest, o.translations WHERE NOT keep)
		FROM unnest($4, $5::bigint[], $6::boolean[], $7::bigint[], $8::bigint[], $9::text[], $10::timestamptz[], $11::text[], $12::text[],
			$13::bigint[], $14::text[], $15::bigint[], $16::text[], $17::text[], $18::bigint[], $19::bigint[], $20::bigint[],
			$21::text[], $22::text[], $23::bigint[], $24::bigint[], $25::bigint[], $26::text[], $27::bigint[])
			o (id, nth, keep, state, code, reason, fetched_at, redirect, media_type, size, title, hash, etag, last_modified, traits, link_count,
				cause, canonical, language, response_us, fingerprint, digest, translations, certificate_end)
		WHERE u.id = o.id`,
		c.db.worker.id, c.firsts, c.queued,
		number(func(o outcome) int64 { return int64(o.Page.ID) }),
		number(func(o outcome) int64 { return int64(o.nth) }),
		column(c.outcomes, func(o outcome) bool { return o.KeepContent }),
		number(func(o outcome) int64 { return int64(o.Page.State) }),
		number(func(o outcome) int64 { return int64(int32(o.Page.Code)) }),
		text(func(p *store.Page) string { return p.Reason }),
		column(c.outcomes, func(o outcome) pgtype.Timestamptz {
			return pgtype.Timestamptz{Time: o.Page.FetchedAt.Truncate(time.Millisecond), Valid: !o.Page.FetchedAt.IsZero()}
		}),
		text(func(p *store.Page) string { return p.Redirect }),
		text(func(p *store.Page) string { return p.MediaType }),
		number(func(o outcome) int64 { return o.Page.Size }),
		text(func(p *store.Page) string { return p.Title }),
		number(func(o outcome) int64 { return int64(o.Page.Hash) }),
		text(func(p *store.Page) string { return p.ETag }),
		text(func(p *store.Page) string { return p.LastModified }),
		number(func(o outcome) int64 { return int64(o.Page.Traits) }),
		number(func(o outcome) int64 { return int64(o.Links) }),
		number(func(o outcome) int64 { return int64(o.Page.Cause) }),
		text(func(p *store.Page) string { return p.Canonical }),
		text(func(p *store.Page) string { return p.Language }),
		number(func(o outcome) int64 { return o.Page.ResponseTime.Microseconds() }),
		number(func(o outcome) int64 { return int64(o.Page.Fingerprint) }),
		number(func(o outcome) int64 { return int64(o.Page.Digest) }),
		text(func(p *store.Page) string { return string(p.Translations) }),
		number(func(o outcome) int64 { return o.Page.CertificateEnd }))
}

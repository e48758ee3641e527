package postgres

import (
	"context"

	"github.com/wend/wend/internal/store"
)

// amend applies the parts of a batch that a review makes. Moves and lessons are
// numbered while the crawl's row is locked, so workers see them appear in order.
func (c *commit) amend(ctx context.Context, b *store.Batch) error {
	if b.Stalled {
		if err := c.db.exec(ctx, "UPDATE wend_crawl SET stalled = true"); err != nil {
			return err
		}
	}
	if len(b.Requeue) > 0 {
		err := c.db.exec(ctx, `WITH changed AS (
				UPDATE wend_urls u SET state = {pending}, cause = {no cause}, reason = '', queued = (u.depth <= $2::bigint OR u.role & {requisite} != 0), etag = '', last_modified = '',
					rank = coalesce($3 + u.seq, u.rank)
				FROM wend_urls was WHERE u.id = ANY($1) AND u.host != '' AND was.id = u.id
				RETURNING u.host, u.rank, u.queued AND NOT was.queued AS queued
			)`+noteChanged+"UPDATE wend_crawl SET queued = queued + (SELECT count(*) FROM changed WHERE queued)",
			b.Requeue, c.plan.MaxDepth, store.RefetchRank)
		if err != nil {
			return err
		}
	}
	if len(b.Rulings) > 0 {
		err := c.db.exec(ctx, `UPDATE wend_urls u SET state = v.state, cause = v.cause, reason = v.reason
			FROM unnest($1::bigint[], $2::smallint[], $3::smallint[], $4::text[]) v (id, state, cause, reason)
			WHERE u.id = v.id AND u.state != {pending}`,
			column(b.Rulings, func(v store.Ruling) int64 { return int64(v.ID) }),
			column(b.Rulings, func(v store.Ruling) int16 { return int16(v.State) }),
			column(b.Rulings, func(v store.Ruling) int16 { return int16(v.Cause) }),
			column(b.Rulings, func(v store.Ruling) string { return store.Text(v.Reason) }))
		if err != nil {
			return err
		}
	}
	for _, m := range b.Moves {
		err := c.db.exec(ctx, "WITH old AS (DELETE FROM wend_moves WHERE source = $1) INSERT INTO wend_moves (source, target) VALUES ($1, $2)",
			store.Text(m.From), store.Text(m.To))
		if err != nil {
			return err
		}
	}
	for _, l := range b.Lessons {
		err := c.db.exec(ctx, "WITH old AS (DELETE FROM wend_lessons WHERE key = $1) INSERT INTO wend_lessons (key, value) VALUES ($1, $2)",
			store.Text(l.Key), store.Text(l.Value))
		if err != nil {
			return err
		}
	}
	if err := c.admit(ctx, b.Admissions); err != nil || len(b.Classings) == 0 {
		return err
	}
	return c.db.exec(ctx, `UPDATE wend_urls u SET class = c.class, real_id = c.real_id
		FROM unnest($1::bigint[], $2::smallint[], $3::bigint[]) c (id, class, real_id) WHERE u.id = c.id`,
		column(b.Classings, func(c store.Classing) int64 { return int64(c.ID) }),
		column(b.Classings, func(c store.Classing) int16 { return int16(c.Class) }),
		column(b.Classings, func(c store.Classing) int64 { return int64(c.Real) }))
}

func (c *commit) admit(ctx context.Context, list []store.Admission) error {
	if len(list) == 0 {
		return nil
	}
	return c.db.exec(ctx, `WITH changed AS (
			UPDATE wend_urls u SET state = {pending}, cause = {no cause}, reason = '', queued = (u.depth <= $4::bigint OR u.role & {requisite} != 0), host = a.host, round = a.round
			FROM unnest($1::bigint[], $2::text[], $3::integer[]) a (id, host, round) WHERE u.id = a.id AND u.state = {skipped}
			RETURNING u.host, u.rank, u.queued
		)`+noteChanged+"UPDATE wend_crawl SET queued = queued + (SELECT count(*) FROM changed WHERE queued)",
		column(list, func(a store.Admission) int64 { return int64(a.ID) }),
		column(list, func(a store.Admission) string { return store.Text(a.Host) }),
		column(list, func(a store.Admission) int32 { return int32(a.Round) }), c.plan.MaxDepth)
}

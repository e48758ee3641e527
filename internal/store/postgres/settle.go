package postgres

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/wend/wend/internal/store"
)

const maxDepth = "(SELECT max_depth FROM wend_crawl)"

// recount follows a change to which URLs exist or are queued, made under
// lockExclusive. It rebuilds all that depends on them.
const recount = `DELETE FROM wend_inbox;
	INSERT INTO wend_inbox SELECT host, min(rank) FROM wend_urls WHERE queued GROUP BY host;
	UPDATE wend_crawl SET epoch = epoch + 1, changes = changes + 1,
		(fetched, queued) = (SELECT count(seq), count(*) FILTER (WHERE queued) FROM wend_urls);`

var errOvertaken = errors.New("the graph has changed")

// Settle implements store.Writer. It holds no worker up while it walks the
// graph. If one commits meanwhile it gives up, since that one will settle later.
func (db *DB) Settle(ctx context.Context) error {
	// Workers finish together, and all but the first find the work done.
	lock := fmt.Sprintf("SET LOCAL idle_in_transaction_session_timeout = %d; %s", leaseTime.Milliseconds(), lockSettling)
	err := db.transaction(ctx, lock, func() error {
		var changes, settled int64
		err := db.row(ctx, "SELECT changes, settled FROM wend_crawl").Scan(&changes, &settled)
		if err != nil || changes == settled {
			return err
		}
		changed, dropped, err := db.leastDepths(ctx, changes)
		if err == nil {
			err = db.exec(ctx, lockExclusive)
		}
		if err == nil {
			err = db.checkUnchanged(ctx, changes)
		}
		if err == nil && len(changed)+len(dropped) > 0 {
			err = db.correct(ctx, changed, dropped)
		}
		if err != nil {
			return err
		}
		return db.exec(ctx, `UPDATE wend_crawl SET settled = changes,
			refreshing = refreshing AND EXISTS (SELECT FROM wend_urls WHERE queued)`)
	})
	if errors.Is(err, errOvertaken) {
		return nil
	}
	return err
}

func (db *DB) leastDepths(ctx context.Context, changes int64) (changed []store.Node, dropped []store.ID, err error) {
	db.worker.known.Reset(false) // makes room for the walk
	scan := func(row pgx.CollectableRow) (n store.Node, err error) {
		err = row.Scan(&n.ID, &n.Depth, &n.Role, &n.Redirects)
		return n, err
	}
	nodes := each(ctx, db, scan, "SELECT id, depth, role, redirect != '' FROM wend_urls WHERE id = ANY($1)",
		pagesAtOnce, "SELECT id FROM wend_urls")
	wrong, dropped, err := store.LeastDepths(nodes, func(ids []store.ID) iter.Seq2[store.Edges, error] {
		if err := db.checkUnchanged(ctx, changes); err != nil {
			return func(yield func(store.Edges, error) bool) { yield(store.Edges{}, err) }
		}
		return rows(ctx, db, scanEdges, selectEdges, ids)
	})
	if err != nil {
		return nil, nil, err
	}
	return slices.Collect(wrong), dropped, nil
}

func (db *DB) checkUnchanged(ctx context.Context, changes int64) error {
	var now int64
	err := db.row(ctx, "SELECT changes FROM wend_crawl").Scan(&now)
	if err == nil && now != changes {
		return errOvertaken
	}
	return err
}

func (db *DB) correct(ctx context.Context, changed []store.Node, dropped []store.ID) error {
	err := db.exec(ctx, `UPDATE wend_urls u SET depth = n.depth, queued = state = {pending} AND (n.depth <= `+maxDepth+` OR u.role & {requisite} != 0)
		FROM unnest($1::bigint[], $2::integer[]) n (id, depth) WHERE u.id = n.id`,
		column(changed, func(n store.Node) int64 { return int64(n.ID) }),
		column(changed, func(n store.Node) int32 { return int32(n.Depth) }))
	if err == nil {
		err = db.exec(ctx, deleteContents, dropped)
	}
	if err == nil {
		err = db.exec(ctx, "DELETE FROM wend_urls WHERE id = ANY($1)", dropped)
	}
	if err != nil {
		return err
	}
	return db.exec(ctx, recount)
}

// Refresh implements store.Writer.
func (db *DB) Refresh(ctx context.Context) error {
	return db.transaction(ctx, lockExclusive, func() error {
		begun, err := db.conn.Exec(ctx, "UPDATE wend_crawl SET refreshing = true, stalled = false, last_seq = 0 WHERE NOT refreshing OR stalled OR max_pages BETWEEN 1 AND fetched")
		if begun.RowsAffected() == 0 {
			return err
		}
		return db.exec(ctx, fmt.Sprintf(`DELETE FROM wend_previous p WHERE NOT EXISTS (SELECT FROM wend_urls WHERE id = p.id AND state = {pending});
			INSERT INTO wend_previous SELECT id, hash, code, state, url, redirect, size, digest, class, cause FROM wend_urls ON CONFLICT DO NOTHING;
			DELETE FROM wend_hosts WHERE name NOT IN (SELECT DISTINCT host FROM wend_urls WHERE role & {start or moved} != 0);
			UPDATE wend_urls SET role = role & ~{listed}, seq = NULL WHERE (state = {skipped} OR host = '') AND (role & {listed} != 0 OR seq IS NOT NULL);
			UPDATE wend_urls SET role = role & ~{listed}, seq = NULL, state = {pending}, cause = {no cause}, reason = '', queued = (depth <= %s OR role & {requisite} != 0),
				rank = CASE WHEN rank < %d THEN id ELSE rank END WHERE state != {skipped} AND host != '';
			%s`, maxDepth, store.RefetchRank/2, recount))
	})
}

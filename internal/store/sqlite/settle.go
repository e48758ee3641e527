package sqlite

import (
	"context"
	"iter"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/sqlite/binding"
)

// Settle implements store.Writer.
func (db *DB) Settle(ctx context.Context) error {
	db.run.known.Reset(false) // makes room for the walk
	nodes := each(ctx, db, func(row *binding.Stmt) (n store.Node, _ error) {
		row.Scan((*int64)(&n.ID), &n.Depth, (*uint8)(&n.Role), &n.Redirects)
		return n, nil
	}, "SELECT id, depth, role, redirect != '' FROM urls")
	changed, dropped, err := store.LeastDepths(nodes, func(ids []store.ID) iter.Seq2[store.Edges, error] {
		return db.edges(ctx, whereListed, idList(ids))
	})
	if err != nil {
		return err
	}
	return db.rewrite(ctx, func() error {
		for n := range changed {
			err := db.exec("UPDATE urls SET depth = ?1, queued = state = {pending} AND (?1 <= ?2 OR role & {requisite} != 0) WHERE id = ?3",
				n.Depth, db.run.plan.MaxDepth, int64(n.ID))
			if err != nil {
				return err
			}
		}
		if err := db.drop(dropped); err != nil {
			return err
		}
		return db.exec("UPDATE crawl SET refreshing = 0 WHERE refreshing AND NOT EXISTS (SELECT 1 FROM urls WHERE queued)")
	})
}

func (db *DB) drop(ids []store.ID) error {
	if len(ids) == 0 {
		return nil
	}
	list := idList(ids)
	for _, table := range []string{"urls", "targets", "contents", "evidence"} {
		if err := db.exec("DELETE FROM "+table+" "+whereListed, list); err != nil {
			return err
		}
	}
	return db.exec("UPDATE crawl SET fetched = (SELECT count(seq) FROM urls)")
}

// Refresh implements store.Writer.
func (db *DB) Refresh(ctx context.Context) error {
	return db.rewrite(ctx, func() error {
		begun, err := db.change("UPDATE crawl SET refreshing = 1, stalled = 0, fetched = 0, last_seq = 0 WHERE NOT refreshing OR stalled OR max_pages BETWEEN 1 AND fetched")
		if begun == 0 {
			return err
		}
		for _, statement := range []string{
			"DELETE FROM previous WHERE url NOT IN (SELECT url FROM urls WHERE state = {pending})",
			"INSERT OR IGNORE INTO previous SELECT url, state, code, redirect, hash, size, digest, class, cause FROM urls ORDER BY url",
			"DELETE FROM hosts WHERE name NOT IN (SELECT host FROM urls WHERE role & {start or moved})",
			"UPDATE urls SET role = role & ~{listed}, seq = NULL WHERE role & {listed} OR seq IS NOT NULL",
		} {
			if err := db.exec(statement); err != nil {
				return err
			}
		}
		return db.exec(`UPDATE urls SET state = {pending}, cause = {no cause}, reason = '', queued = (depth <= ? OR role & {requisite} != 0), rank = iif(rank < ?, id, rank)
			WHERE state != {skipped} AND host != ''`, db.run.plan.MaxDepth, store.RefetchRank/2)
	})
}

package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wend/wend/internal/store"
)

const (
	// leaseTime is how long a silent worker keeps its hosts, by the database's clock.
	leaseTime = 20 * time.Second
	// validTime is how long it goes on requesting, by its own. The difference
	// lets its last requests end before another worker's begin.
	validTime = 12 * time.Second
)

// A worker is this process's memory of the crawl. Its hosts and URLs change only
// after a transaction has succeeded.
type worker struct {
	id                   int64
	held                 map[string]bool
	lastMove, lastLesson int64
	known                store.KnownURLs
	epoch                int64 // in which known is true
}

// Begin implements store.Writer.
func (db *DB) Begin(ctx context.Context, agree func(store.Plan, bool) (store.Plan, error)) error {
	if err := db.awaitOlderWorkers(ctx); err != nil {
		return err
	}
	// A random ID lets a repeated transaction find the row that it made.
	w := &worker{id: rand.Int64(), held: map[string]bool{}}
	w.known.Reset(false)
	machine, _ := os.Hostname() // only for show
	err := db.transaction(ctx, lockExclusive, func() error {
		if err := db.reap(ctx, w.id); err != nil {
			return err
		}
		var stored store.Plan
		var others bool
		err := db.row(ctx, `SELECT settings, depth_first, max_pages, max_depth,
			EXISTS (SELECT FROM wend_workers WHERE present AND id != $1) FROM wend_crawl`, w.id,
		).Scan(&stored.Settings, &stored.DepthFirst, &stored.MaxPages, &stored.MaxDepth, &others)
		first := errors.Is(err, pgx.ErrNoRows)
		if err != nil && !first {
			return err
		}
		plan, err := agree(stored, others)
		if err != nil {
			return err
		}
		if err := db.migrate(ctx, others); err != nil {
			return err
		}
		statement := "UPDATE wend_crawl SET (settings, depth_first, max_pages, max_depth) = ($1, $2, $3, $4)"
		if first {
			statement = "INSERT INTO wend_crawl (settings, depth_first, max_pages, max_depth) VALUES ($1, $2, $3, $4)"
		}
		err = db.exec(ctx, statement, plan.Settings, plan.DepthFirst, plan.MaxPages, plan.MaxDepth)
		if err == nil && !first && plan.MaxDepth != stored.MaxDepth {
			err = db.exec(ctx, "UPDATE wend_urls SET queued = NOT queued WHERE state = {pending} AND queued != (depth <= "+maxDepth+" OR role & {requisite} != 0);"+recount)
		}
		if err != nil {
			return err
		}
		return db.exec(ctx, "INSERT INTO wend_workers (id, name) VALUES ($1, $2) ON CONFLICT DO NOTHING",
			w.id, store.Text(fmt.Sprintf("%s:%d", machine, os.Getpid())))
	})
	if err == nil {
		db.worker, db.format = w, store.Format
	}
	return err
}

// End implements store.Writer.
func (db *DB) End(ctx context.Context) error {
	id := db.worker.id
	db.worker = nil
	// Waiting for a database that is down gains nothing once the leases have run out.
	ctx, cancel := context.WithTimeout(ctx, leaseTime)
	defer cancel()
	err := db.transaction(ctx, lockShared, func() error {
		if err := db.exec(ctx, "UPDATE wend_workers SET present = false, budget = 0, seen = now() WHERE id = $1", id); err != nil {
			return err
		}
		return db.release(ctx, "worker = $1", id)
	})
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil
	}
	return err
}

// reap frees the hosts and budgets of the other workers that have been silent
// for too long. One that is in a transaction is not dead yet.
func (db *DB) reap(ctx context.Context, self int64) error {
	if time.Since(db.reconnected) < quietTime {
		return nil // the database may have been down, and the others be on their way back
	}
	dead, err := collect(ctx, db, pgx.RowTo[int64], `UPDATE wend_workers SET present = false, budget = 0 WHERE id = ANY(ARRAY(
			SELECT id FROM wend_workers WHERE present AND id != $1 AND seen < now() - $2::interval FOR NO KEY UPDATE SKIP LOCKED
		)) RETURNING id`, self, leaseTime)
	if len(dead) == 0 {
		return err
	}
	return db.release(ctx, "worker = ANY($1)", dead)
}

// release ends the leases that match, and leaves one note in the inbox for each
// of their hosts that has work. A URL that this statement cannot see yet comes
// with a note that it cannot see either.
func (db *DB) release(ctx context.Context, match string, args ...any) error {
	return db.exec(ctx, `WITH freed AS (DELETE FROM wend_leases WHERE `+match+` RETURNING host),
			cleared AS (DELETE FROM wend_inbox WHERE host = ANY(ARRAY(SELECT host FROM freed)))
		INSERT INTO wend_inbox SELECT host, rank
		FROM freed, LATERAL (SELECT rank FROM wend_urls WHERE queued AND host = freed.host ORDER BY rank LIMIT 1) front`, args...)
}

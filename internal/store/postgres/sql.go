package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/wend/wend/internal/store"
)

// maxOutage is how long a worker waits for a database that has gone away.
const maxOutage = 5 * time.Minute

// The advisory locks, each held to the end of its transaction. All but the
// first belong to one crawl.
const (
	lockCreation  = "SELECT pg_advisory_xact_lock(x'77656e64'::integer, 0)" // "wend"
	lockShared    = "SELECT pg_advisory_xact_lock_shared(" + crawlKey + ", 1)"
	lockExclusive = "SELECT pg_advisory_xact_lock(" + crawlKey + ", 1)"
	lockBudget    = "SELECT pg_advisory_xact_lock(" + crawlKey + ", 2)"
	lockSettling  = "SELECT pg_advisory_xact_lock(" + crawlKey + ", 3)"

	crawlKey = "'wend_crawl'::regclass::integer"
)

// connect reports only the last address's failure, on one line.
func connect(ctx context.Context, config *pgx.ConnConfig) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return nil, refusal
	}
	if failure, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		err = failure.Unwrap()
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			attempts := joined.Unwrap()
			err = attempts[len(attempts)-1]
		}
	}
	return conn, err
}

func (db *DB) exec(ctx context.Context, query string, args ...any) error {
	_, err := db.conn.Exec(ctx, store.SQL(query), args...)
	return err
}

func (db *DB) row(ctx context.Context, query string, args ...any) pgx.Row {
	return db.conn.QueryRow(ctx, store.SQL(query), args...)
}

// query scans each row into the variables, and calls row.
func (db *DB) query(ctx context.Context, query string, args, into []any, row func()) error {
	rows, _ := db.conn.Query(ctx, store.SQL(query), args...) // rows has the error
	_, err := pgx.ForEachRow(rows, into, func() error {
		row()
		return nil
	})
	return err
}

func collect[T any](ctx context.Context, db *DB, scan pgx.RowToFunc[T], query string, args ...any) ([]T, error) {
	rows, _ := db.conn.Query(ctx, store.SQL(query), args...) // rows has the error
	return pgx.CollectRows(rows, scan)
}

// transaction runs body under a lock, as often as retry needs to. A connection
// can fail just after COMMIT, so body must be harmless when it has been
// committed already.
//
// Statements are never pipelined: the server's timeout for a frozen client does
// not run in the middle of a pipeline.
func (db *DB) transaction(ctx context.Context, lock string, body func() error) error {
	return db.retry(ctx, func() error {
		err := db.exec(ctx, "BEGIN; "+lock)
		if err == nil {
			err = body()
		}
		if err == nil {
			return db.exec(ctx, "COMMIT")
		}
		if !db.conn.IsClosed() && db.exec(ctx, "ROLLBACK") != nil {
			_ = db.Close() // which rolls back too
		}
		return err
	})
}

// retry calls try again after a deadlock or a lost connection, until maxOutage
// runs out. Of nested calls, the outermost does the retrying.
func (db *DB) retry(ctx context.Context, try func() error) error {
	if db.setup == "" || db.retrying {
		return try()
	}
	db.retrying = true
	defer func() { db.retrying = false }()
	var firstFailure time.Time
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := db.reconnect(ctx)
		if err == nil {
			err = try()
		}
		if err == nil || ctx.Err() != nil || !db.isPassing(err) {
			return err
		}
		if firstFailure.IsZero() {
			firstFailure = time.Now()
		} else if time.Since(firstFailure) > maxOutage {
			return fmt.Errorf("the database has been out of reach for %v: %w", maxOutage, err)
		}
		select {
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(pause/2 + rand.N(pause/2)):
		}
	}
}

func (db *DB) reconnect(ctx context.Context) error {
	if !db.conn.IsClosed() {
		return nil
	}
	_ = db.Close()
	conn, err := connect(ctx, db.config)
	if err != nil {
		return err
	}
	db.conn, db.reconnected = conn, time.Now()
	if db.worker != nil {
		db.worker.known.Reset(false) // a standby that took over may lack the latest
	}
	return db.exec(ctx, db.setup)
}

// isPassing reports whether trying again may help.
func (db *DB) isPassing(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return db.conn.IsClosed()
	}
	for _, code := range []string{
		"08",    // connection exception
		"25P03", // this worker was idle in a transaction
		"40",    // deadlock
		"53300", // too many connections
		"57P",   // the server is stopping or starting
	} {
		if strings.HasPrefix(refusal.Code, code) {
			return true
		}
	}
	return false
}

// column gathers one field of each item, as an array for unnest.
func column[T, V any](items []T, field func(T) V) []V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = field(item)
	}
	return values
}

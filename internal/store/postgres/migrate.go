package postgres

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wend/wend/internal/store"
)

var (
	//go:embed format1.sql
	format1 string
	//go:embed format2.sql
	format2 string
)

// A migration makes a format out of the one before it. A released one never changes.
type migration struct {
	script string
	finish func(*DB, context.Context) error // what SQL alone cannot do; may be nil
}

// migrations returns the migration to each format, in order. The first makes
// the tables, so a new database takes the same way as an old one.
func migrations() [store.Format]migration {
	return [...]migration{{format1, nil}, {format2, (*DB).fillCauses}}
}

// create makes the schema and the tables if they are missing.
func (db *DB) create(ctx context.Context) (err error) {
	db.format, err = db.readFormat(ctx)
	if db.format > 0 || err != nil {
		return err
	}
	// IF NOT EXISTS would need the right to create a schema even where there is one.
	var missing bool
	err = db.row(ctx, "SELECT NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)", db.schema).Scan(&missing)
	if err == nil && missing {
		err = db.exec(ctx, "CREATE SCHEMA "+pgx.Identifier{db.schema}.Sanitize())
	}
	if err == nil {
		err = db.applyMigrations(ctx, 0)
	}
	if err != nil {
		return fmt.Errorf("cannot create tables in the schema %q: %w", db.schema, err)
	}
	db.format = store.Format
	return nil
}

var errOlderWorkers = fmt.Errorf("%w, of an older version; stop it first", store.ErrBusy)

// awaitOlderWorkers waits until the leases of an older wend's killed workers
// have run out. It fails if one of them shows a sign of life.
func (db *DB) awaitOlderWorkers(ctx context.Context) error {
	var firstSeen *time.Time
	for db.format < store.Format {
		var seen *time.Time
		err := db.retry(ctx, func() error {
			return db.row(ctx, `SELECT version, (SELECT max(seen) FROM wend_workers WHERE present AND seen >= now() - $1::interval)
				FROM wend_format`, leaseTime).Scan(&db.format, &seen)
		})
		if err != nil || seen == nil || db.format >= store.Format {
			return err
		}
		firstSeen = cmp.Or(firstSeen, seen)
		if seen.After(*firstSeen) {
			return errOlderWorkers
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second / 4):
		}
	}
	return nil
}

// migrate brings the tables up to store.Format. Its caller holds a transaction
// under lockExclusive, so a kill leaves the old format or the new. Live workers
// of an older wend prevent it, as they would go on writing their own format.
func (db *DB) migrate(ctx context.Context, others bool) error {
	found, err := db.readFormat(ctx)
	switch {
	case err != nil || found == store.Format:
		return err
	case others:
		return errOlderWorkers
	}
	if err := db.applyMigrations(ctx, found); err != nil {
		return fmt.Errorf("cannot upgrade it from format %d, in which it stays: %w", found, err)
	}
	return nil
}

func (db *DB) applyMigrations(ctx context.Context, from int) error {
	all := migrations()
	for _, m := range all[from:] {
		err := db.exec(ctx, m.script)
		if err == nil && m.finish != nil {
			err = m.finish(db, ctx)
		}
		if err != nil {
			return err
		}
	}
	return db.exec(ctx, fmt.Sprintf("DELETE FROM wend_format; INSERT INTO wend_format VALUES (%d)", store.Format))
}

func (db *DB) fillCauses(ctx context.Context) error {
	scan := func(row pgx.CollectableRow) (p store.Page, err error) {
		err = row.Scan(&p.ID, &p.State, &p.Code, &p.Reason)
		return p, err
	}
	byCause, err := store.Format1Causes(each(ctx, db, scan, "SELECT id, state, code, reason FROM wend_urls WHERE id = ANY($1)",
		pagesAtOnce, "SELECT id FROM wend_urls WHERE state NOT IN ({pending}, {ok}, {redirect})"))
	for cause, ids := range byCause {
		if err == nil {
			err = db.exec(ctx, "UPDATE wend_urls SET cause = $1 WHERE id = ANY($2)", int16(cause), ids)
		}
	}
	return err
}

package sqlite

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/sqlite/binding"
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

// migrate brings the database up to store.Format in one transaction, so that a
// kill leaves the old format or the new.
func (db *DB) migrate(ctx context.Context) error {
	if db.format == store.Format {
		return nil
	}
	err := db.transaction(func() error {
		all := migrations()
		for _, m := range all[db.format:] {
			err := db.Run(store.SQL(m.script))
			if err == nil && m.finish != nil {
				err = m.finish(db, ctx)
			}
			if err != nil {
				return err
			}
		}
		return db.Run(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, store.Format))
	})
	switch {
	case err == nil:
		db.format = store.Format
	case db.format > 0:
		err = fmt.Errorf("cannot upgrade it from format %d, in which it stays: %w", db.format, err)
	}
	return err
}

func (db *DB) fillCauses(ctx context.Context) error {
	causes := each(ctx, db, func(row *binding.Stmt) (p store.Page, _ error) {
		row.Scan((*int64)(&p.ID), (*uint8)(&p.State), &p.Code, &p.Reason)
		return p, nil
	}, "SELECT id, state, code, reason FROM urls WHERE state NOT IN ({pending}, {ok}, {redirect})")
	byCause, err := store.Format1Causes(causes)
	for cause, ids := range byCause {
		if err == nil {
			err = db.exec("UPDATE urls SET cause = ? "+whereListed, int64(cause), idList(ids))
		}
	}
	return err
}

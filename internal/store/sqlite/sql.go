package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"strconv"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/wend/wend/internal/store"
)

// prepared compiles a statement once. Statements run without a context: they
// are short, and the driver would start a goroutine for each to watch it.
func (db *DB) prepared(query string) (*sql.Stmt, error) {
	if s := db.statements[query]; s != nil {
		return s, nil
	}
	s, err := db.conn.PrepareContext(context.Background(), store.SQL(query))
	if err == nil {
		db.statements[query] = s
	}
	return s, err
}

// change runs a statement and returns how many rows it changed.
func (db *DB) change(query string, args ...any) (int, error) {
	s, err := db.prepared(query)
	if err != nil {
		return 0, err
	}
	result, err := s.Exec(args...)
	if err != nil {
		return 0, err
	}
	n, err := result.RowsAffected()
	return int(n), err
}

func (db *DB) exec(query string, args ...any) error {
	_, err := db.change(query, args...)
	return err
}

// row scans a query's one row, and reports whether there was one.
func (db *DB) row(query string, args []any, into ...any) (bool, error) {
	s, err := db.prepared(query)
	if err == nil {
		err = s.QueryRow(args...).Scan(into...)
	}
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

func (db *DB) transaction(body func() error) error {
	defer db.checkpointIfDue() // after the unlocking, since it may wait for a checkpoint
	db.checkpointer.writing.Lock()
	defer db.checkpointer.writing.Unlock()
	err := db.exec("BEGIN IMMEDIATE")
	if err == nil {
		err = body()
	}
	if err == nil {
		err = db.exec("COMMIT")
	}
	if err != nil {
		_ = db.exec("ROLLBACK") // fails where SQLite has rolled back by itself
	}
	return explain(err)
}

// explain puts SQLite's codes for a failed write into words.
func explain(err error) error {
	e, ok := errors.AsType[*driver.Error](err)
	switch {
	case ok && e.Code() == codes.SQLITE_FULL:
		return fmt.Errorf("%w: the disk is full", store.ErrNoRoom)
	case ok && (e.Code() == codes.SQLITE_IOERR_WRITE || e.Code() == codes.SQLITE_IOERR_SHMSIZE):
		return fmt.Errorf("%w: the disk is full or failing, or a quota is used up", store.ErrNoRoom)
	}
	return err
}

// each yields a query's rows. An iteration borrows the compiled statement, so
// that the same query can run inside it.
func each[T any](ctx context.Context, db *DB, scan func(*sql.Rows) (T, error), query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := func() error {
			s, err := db.prepared(query)
			if err != nil {
				return err
			}
			delete(db.statements, query)
			defer func() {
				if inner := db.statements[query]; inner != nil {
					_ = inner.Close()
				}
				db.statements[query] = s
			}()
			rows, err := s.Query(args...)
			if err != nil {
				return err
			}
			defer rows.Close()
			for rows.Next() {
				item, err := scan(rows)
				if err == nil {
					err = ctx.Err()
				}
				if err != nil || !yield(item, nil) {
					return err
				}
			}
			return rows.Err()
		}()
		if err != nil {
			var zero T
			yield(zero, err)
		}
	}
}

// idList makes a JSON array, for "IN (SELECT value FROM json_each(?))".
func idList(ids []store.ID) string {
	list := []byte{'['}
	for i, id := range ids {
		if i > 0 {
			list = append(list, ',')
		}
		list = strconv.AppendInt(list, int64(id), 10)
	}
	return string(append(list, ']'))
}

package sqlite

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"

	codes "modernc.org/sqlite/lib"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/sqlite/binding"
)

// A connection compiles each statement once. Statements are short, and so run
// without a context.
type connection struct {
	*binding.Conn
	statements map[string]*binding.Stmt
}

func (c *connection) prepared(query string) (*binding.Stmt, error) {
	if s := c.statements[query]; s != nil {
		return s, nil
	}
	s, err := c.Prepare(store.SQL(query))
	if err == nil {
		c.statements[query] = s
	}
	return s, err
}

// change runs a statement and returns how many rows it changed.
func (c *connection) change(query string, args ...any) (int, error) {
	if err := c.exec(query, args...); err != nil {
		return 0, err
	}
	return c.Changes(), nil
}

func (c *connection) exec(query string, args ...any) error {
	_, err := c.row(query, args)
	return err
}

// row scans a query's first row, and reports whether there was one.
func (c *connection) row(query string, args []any, into ...any) (found bool, err error) {
	s, err := c.prepared(query)
	if err != nil {
		return false, err
	}
	defer s.Reset()
	if err := s.Bind(args...); err != nil {
		return false, err
	}
	found, err = s.Step()
	if found {
		s.Scan(into...)
	}
	return found, err
}

func (c *connection) close() error {
	for _, s := range c.statements {
		s.Close()
	}
	clear(c.statements)
	return c.Close()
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
	e, ok := errors.AsType[*binding.Error](err)
	switch {
	case ok && e.Code == codes.SQLITE_FULL:
		return fmt.Errorf("%w: the disk is full", store.ErrNoRoom)
	case ok && (e.Code == codes.SQLITE_IOERR_WRITE || e.Code == codes.SQLITE_IOERR_SHMSIZE):
		return fmt.Errorf("%w: the disk is full or failing, or a quota is used up", store.ErrNoRoom)
	}
	return err
}

// each yields a query's rows. An iteration borrows the compiled statement, so
// that the same query can run inside it.
func each[T any](ctx context.Context, db *DB, scan func(*binding.Stmt) (T, error), query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := func() error {
			s, err := db.prepared(query)
			if err != nil {
				return err
			}
			delete(db.statements, query)
			defer func() {
				s.Reset()
				if inner := db.statements[query]; inner != nil {
					inner.Close()
				}
				db.statements[query] = s
			}()
			if err := s.Bind(args...); err != nil {
				return err
			}
			for {
				if found, err := s.Step(); !found {
					return err
				}
				item, err := scan(s)
				if err == nil {
					err = ctx.Err()
				}
				if err != nil || !yield(item, nil) {
					return err
				}
			}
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

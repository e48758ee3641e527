// Package sqlite keeps a crawl in one SQLite file. It is the case of a single
// worker, which locks the file and holds every lease.
package sqlite

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/wend/wend/internal/filelock"
	"github.com/wend/wend/internal/store"
)

const applicationID = 0x77656e64 // "wend"

// DB is an open crawl. It is a store.Writer if it came from OpenWriter.
type DB struct {
	pool       *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	unlock     func()
	format     int   // 0 if there are no tables
	size       int64 // the step that the cache and the log are fitted to
	run        *run  // between Begin and End

	checkpointer checkpointer
}

// OpenReader opens a snapshot of an existing crawl.
func OpenReader(ctx context.Context, path string) (*DB, error) {
	empty, err := inspect(ctx, path)
	if err != nil {
		return nil, err
	}
	if empty {
		return nil, store.ErrNoCrawl
	}
	// A read-only connection would leave -wal and -shm files behind, and in a
	// read-only folder cannot make them. Without a log it needs neither.
	const frozen = "mode=ro&immutable=1"
	if checkWritable(path) != nil && !exists(path+"-wal") {
		return openSnapshot(ctx, path, frozen)
	}
	db, err := openSnapshot(ctx, path, "mode=rw&_pragma=query_only(1)")
	if err != nil && !exists(path+"-wal") {
		db, err = openSnapshot(ctx, path, frozen)
	}
	return db, err
}

func openSnapshot(ctx context.Context, path, options string) (*DB, error) {
	db, err := connect(ctx, path, options)
	if err != nil {
		return nil, err
	}
	var crawls int
	_, err = db.conn.ExecContext(ctx, "PRAGMA cache_size = -32768; BEGIN")
	if err == nil {
		db.format, err = db.version(ctx)
	}
	if err == nil && db.format > 0 {
		err = db.conn.QueryRowContext(ctx, "SELECT count(*) FROM crawl").Scan(&crawls)
	}
	if err == nil && crawls == 0 {
		err = store.ErrNoCrawl
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// OpenWriter opens a crawl for writing. It creates the file if that is missing or
// empty. A file that it refuses is left as it was.
func OpenWriter(ctx context.Context, path string) (*DB, error) {
	// With NORMAL, a power cut can lose the last commits, which are then done
	// again, but cannot damage the file.
	db, err := openWriter(ctx, path, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
	if err != nil {
		return nil, err
	}
	if err := db.takeOverCheckpoints(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// OpenScratch is like OpenWriter, for a file that is thrown away after use. It
// is written without a log, and so does not survive a crash.
func OpenScratch(ctx context.Context, path string) (*DB, error) {
	return openWriter(ctx, path, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")
}

func openWriter(ctx context.Context, path, durability string) (*DB, error) {
	if _, err := inspect(ctx, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	unlock, err := filelock.Take(path)
	if err != nil {
		return nil, err
	}
	var db *DB
	if err = checkWritable(path); err == nil {
		db, err = connect(ctx, path, "mode=rwc")
	}
	if err != nil {
		unlock()
		return nil, err
	}
	db.unlock = unlock
	if err := db.prepareForWriting(ctx, durability); err != nil {
		return nil, errors.Join(explain(err), db.Close())
	}
	return db, nil
}

func (db *DB) prepareForWriting(ctx context.Context, durability string) (err error) {
	if db.format, err = db.version(ctx); err != nil {
		return err
	}
	if db.format == 0 {
		if _, err := db.conn.ExecContext(ctx, "PRAGMA page_size = 8192"); err != nil {
			return err
		}
		// The tables are made before the log is turned on, so that the file's own
		// header says whose it is from the first commit.
		if err := db.migrate(ctx); err != nil {
			return err
		}
	}
	_, err = db.conn.ExecContext(ctx, durability)
	return err
}

func connect(ctx context.Context, path, options string) (*DB, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	name := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"),
		RawQuery: options + "&_pragma=busy_timeout(10000)",
	}
	pool, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return &DB{pool: pool, conn: conn, statements: map[string]*sql.Stmt{}}, nil
}

// version returns the format's number, which is 0 in a database with no tables.
func (db *DB) version(ctx context.Context) (int, error) {
	var application, version, tables int
	err := db.conn.QueryRowContext(ctx, `SELECT *, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &tables)
	if err != nil || tables == 0 {
		return 0, err
	}
	return version, checkFormat(application, version)
}

func checkFormat(application, version int) error {
	if application != applicationID || version < 1 {
		return store.ErrForeign
	}
	return store.CheckFormat(version)
}

// inspect refuses a file that is not ours to open, without changing it.
func inspect(ctx context.Context, path string) (empty bool, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return false, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return false, store.ErrForeign
	case info.Size() == 0:
		return true, nil
	case exists(path + "-shm"):
		// It may be open in this process, where closing any descriptor of the
		// file would drop SQLite's locks.
		db, err := connect(ctx, path, "mode=ro")
		if err != nil {
			return false, err
		}
		version, err := db.version(ctx)
		return version == 0, errors.Join(err, db.Close())
	}
	f, err := os.Open(path)
	if err != nil {
		return false, errors.Unwrap(err)
	}
	defer f.Close()
	var header [100]byte
	if _, err := io.ReadFull(f, header[:]); err != nil || string(header[:16]) != "SQLite format 3\x00" {
		return false, store.ErrForeign
	}
	return false, checkFormat(int(binary.BigEndian.Uint32(header[68:])), int(binary.BigEndian.Uint32(header[60:])))
}

// checkWritable fails for a file that is there and cannot be written. Like
// inspect, it keeps its hands off one that may be open.
func checkWritable(path string) error {
	if !exists(path) || exists(path+"-shm") {
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("cannot write to it: %w", errors.Unwrap(err))
	}
	return f.Close()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Close closes the database, and lets another writer have it.
func (db *DB) Close() error {
	errs := []error{db.checkpointer.close()}
	for _, s := range db.statements {
		errs = append(errs, s.Close())
	}
	errs = append(errs, db.conn.Close(), db.pool.Close())
	if db.unlock != nil {
		db.unlock()
	}
	return errors.Join(errs...)
}

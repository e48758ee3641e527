// Package sqlite keeps a crawl in one SQLite file. It is the case of a single
// worker, which locks the file and holds every lease.
package sqlite

import (
	"context"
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
	"github.com/wend/wend/internal/store/sqlite/binding"
)

const applicationID = 0x77656e64 // "wend"

// DB is an open crawl. It is a store.Writer if it came from OpenWriter.
type DB struct {
	*connection
	unlock func()
	format int   // 0 if there are no tables
	size   int64 // the step that the cache and the log are fitted to
	run    *run  // between Begin and End

	checkpointer checkpointer
}

// OpenReader opens a snapshot of an existing crawl.
func OpenReader(_ context.Context, path string) (*DB, error) {
	empty, err := inspect(path)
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
		return openSnapshot(path, frozen)
	}
	db, err := openSnapshot(path, "mode=rw")
	if err != nil && !exists(path+"-wal") {
		db, err = openSnapshot(path, frozen)
	}
	return db, err
}

func openSnapshot(path, options string) (*DB, error) {
	c, err := connect(path, options)
	if err != nil {
		return nil, err
	}
	db := &DB{connection: c}
	var crawls int
	err = db.Run("PRAGMA query_only = 1; PRAGMA cache_size = -32768; BEGIN")
	if err == nil {
		db.format, err = db.version()
	}
	if err == nil && db.format > 0 {
		_, err = db.row("SELECT count(*) FROM crawl", nil, &crawls)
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
	if err := db.takeOverCheckpoints(path); err != nil {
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
	if _, err := inspect(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	unlock, err := filelock.Take(path)
	if err != nil {
		return nil, err
	}
	db := &DB{unlock: unlock}
	if err = checkWritable(path); err == nil {
		db.connection, err = connect(path, "mode=rwc")
	}
	if err != nil {
		unlock()
		return nil, err
	}
	if err := db.prepareForWriting(ctx, durability); err != nil {
		return nil, errors.Join(explain(err), db.Close())
	}
	return db, nil
}

func (db *DB) prepareForWriting(ctx context.Context, durability string) (err error) {
	if db.format, err = db.version(); err != nil {
		return err
	}
	if db.format == 0 {
		if err := db.Run("PRAGMA page_size = 8192"); err != nil {
			return err
		}
		// The tables are made before the log is turned on, so that the file's own
		// header says whose it is from the first commit.
		if err := db.migrate(ctx); err != nil {
			return err
		}
	}
	return db.Run(durability)
}

func connect(path, options string) (*connection, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	name := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"),
		RawQuery: options,
	}
	const busyMilliseconds = 10_000
	conn, err := binding.Open(name.String(), busyMilliseconds)
	if err != nil {
		return nil, err
	}
	return &connection{conn, map[string]*binding.Stmt{}}, nil
}

// version returns the format's number, which is 0 in a database with no tables.
func (c *connection) version() (int, error) {
	var application, version, tables int
	_, err := c.row(`SELECT *, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`, nil, &application, &version, &tables)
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
func inspect(path string) (empty bool, err error) {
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
		c, err := connect(path, "mode=ro")
		if err != nil {
			return false, err
		}
		version, err := c.version()
		return version == 0, errors.Join(err, c.close())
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
	err := errors.Join(db.checkpointer.close(), db.close())
	if db.unlock != nil {
		db.unlock()
	}
	return err
}

// Package engine opens a crawl's database by name: a postgres:// or
// postgresql:// URL, or the path of a SQLite file.
package engine

import (
	"context"
	"fmt"
	"strings"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/postgres"
	"github.com/wend/wend/internal/store/sqlite"
)

// IsServer reports whether a name is a PostgreSQL URL rather than a file's path.
func IsServer(name string) bool {
	_, ok := serverURL(name)
	return ok
}

// serverURL returns a PostgreSQL URL with its scheme in lower case.
func serverURL(name string) (string, bool) {
	scheme, rest, found := strings.Cut(name, "://")
	scheme = strings.ToLower(scheme)
	return scheme + "://" + rest, found && (scheme == "postgres" || scheme == "postgresql")
}

// Display returns a database's name as it may be shown, with passwords masked.
func Display(name string) string {
	if url, ok := serverURL(name); ok {
		return postgres.Mask(url)
	}
	return name
}

// OpenReader opens a snapshot of an existing crawl.
func OpenReader(ctx context.Context, name string) (store.Reader, error) {
	return open(ctx, name, sqlite.OpenReader, postgres.OpenReader)
}

// Read calls read with a snapshot of a crawl.
func Read(ctx context.Context, name string, read func(store.Reader) error) error {
	db, err := OpenReader(ctx, name)
	if err != nil {
		return err
	}
	if err := read(db); err != nil {
		_ = db.Close() // nothing was written
		return err
	}
	return db.Close()
}

// OpenWriter opens a crawl for writing, and creates its file or tables if need be.
func OpenWriter(ctx context.Context, name string) (store.Writer, error) {
	return open(ctx, name, sqlite.OpenWriter, postgres.OpenWriter)
}

// OpenScratch opens a SQLite file for writing that will be thrown away, and so
// need not survive a crash.
func OpenScratch(ctx context.Context, path string) (store.Writer, error) {
	return open(ctx, path, sqlite.OpenScratch, postgres.OpenWriter)
}

func open(ctx context.Context, name string,
	file func(context.Context, string) (*sqlite.DB, error),
	server func(context.Context, string) (*postgres.DB, error),
) (db store.Writer, err error) {
	if url, ok := serverURL(name); ok {
		db, err = server(ctx, url)
	} else {
		db, err = file(ctx, name)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", Display(name), err)
	}
	return db, nil
}

// Package postgres keeps a crawl in PostgreSQL 14 or later, where any number of
// workers share it. They coordinate through the database alone.
//
// A worker leases whole hosts. Its row in wend_workers is the fence: each of its
// transactions locks that row before it looks at its leases, and whoever takes
// the leases of a dead worker locks the row too. So a late commit either comes
// wholly before the takeover, or finds its hosts gone.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wend/wend/internal/store"
)

// DB is an open crawl. It is a store.Writer if it came from OpenWriter.
type DB struct {
	config *pgx.ConnConfig
	conn   *pgx.Conn
	schema string
	format int
	// setup is run on each new connection. A reader has none, and never
	// reconnects, since its snapshot would be gone.
	setup       string
	reconnected time.Time
	retrying    bool    // a call to retry is under way
	worker      *worker // between Begin and End
}

// OpenReader opens a snapshot of an existing crawl.
func OpenReader(ctx context.Context, name string) (*DB, error) {
	return open(ctx, name, func(db *DB) error {
		err := db.exec(ctx, db.searchPath()+`SET jit = off; SET idle_in_transaction_session_timeout = 0;
			BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`)
		if err != nil {
			return err
		}
		db.format, err = db.readFormat(ctx)
		begun := false
		if db.format > 0 && err == nil {
			err = db.row(ctx, "SELECT EXISTS (SELECT FROM wend_crawl)").Scan(&begun)
		}
		if !begun && err == nil {
			return store.ErrNoCrawl
		}
		return err
	})
}

// writerSettings make the server drop a worker that freezes, or is cut off,
// while it holds locks. They also keep the planner to indexes: it would
// otherwise plan scans while the tables are new and small, and keep those plans.
const writerSettings = `SET idle_in_transaction_session_timeout = '5s'; SET tcp_user_timeout = '10s';
	SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 1; SET default_transaction_isolation = 'read committed';
	SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
	SET plan_cache_mode = force_generic_plan; SET jit = off`

// OpenWriter opens a crawl for writing. It creates the schema and the tables if
// they are missing, but not the database.
func OpenWriter(ctx context.Context, name string) (*DB, error) {
	return open(ctx, name, func(db *DB) error {
		db.setup = db.searchPath() + writerSettings
		if err := db.exec(ctx, db.setup); err != nil {
			return err
		}
		return db.transaction(ctx, lockCreation, func() error { return db.create(ctx) })
	})
}

func open(ctx context.Context, name string, prepare func(*DB) error) (*DB, error) {
	config, err := parseURL(name)
	if err != nil {
		return nil, err
	}
	db := &DB{config: config}
	// A pooler refuses this parameter, so it is kept for findSchema.
	searchPath := config.RuntimeParams["search_path"]
	delete(config.RuntimeParams, "search_path")
	if db.conn, err = connect(ctx, config); err != nil {
		return nil, err
	}
	if err = db.checkPooling(ctx); err == nil {
		err = db.findSchema(ctx, searchPath)
	}
	if err == nil {
		err = prepare(db)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// findSchema chooses the first schema on the search path, even if it does not
// exist: going on to the next would open another crawl. Given is the URL's path, if it has one.
func (db *DB) findSchema(ctx context.Context, given string) error {
	var version int
	var encoding string
	err := db.row(ctx, `SELECT current_setting('server_version_num')::integer / 10000, current_setting('server_encoding'),
			CASE WHEN first IN ('"$user"', '$user') THEN coalesce(current_schema(), 'public')
			     WHEN first LIKE '"%' THEN (parse_ident(first))[1] ELSE lower(first) END
		FROM coalesce(substring(coalesce(nullif($1, ''), current_setting('search_path')) FROM '(?:"[^"]+")+|[^\s,"]+'), 'public') first`, given,
	).Scan(&version, &encoding, &db.schema)
	switch {
	case err != nil:
		return err
	case version < 14:
		return fmt.Errorf("the server is PostgreSQL %d, and wend needs 14 or later", version)
	case encoding != "UTF8" && encoding != "SQL_ASCII":
		return fmt.Errorf("its encoding is %s, and wend needs UTF8", encoding)
	}
	return nil
}

func (db *DB) searchPath() string {
	return "SET search_path = " + pgx.Identifier{db.schema}.Sanitize() + ";"
}

// readFormat returns the format of wend's tables in the schema, or 0 if there are
// none. It fails for a newer format, and if something else has a view's name.
func (db *DB) readFormat(ctx context.Context) (int, error) {
	var ours bool
	var taken string
	err := db.row(ctx, `SELECT count(*) FILTER (WHERE relname = 'wend_format') > 0, coalesce(min(relname), '')
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE nspname = $1 AND relname IN ('wend_format', 'pages', 'links', 'edges')`, db.schema).Scan(&ours, &taken)
	if err != nil || taken == "" {
		return 0, err
	}
	if !ours {
		return 0, fmt.Errorf("%w: the schema %q has a %q of its own; ?search_path=NAME chooses another", store.ErrForeign, db.schema, taken)
	}
	var version int
	table := pgx.Identifier{db.schema, "wend_format"}.Sanitize() // so that a refusal names the schema
	if err := db.row(ctx, "SELECT version FROM "+table).Scan(&version); err != nil {
		return 0, err
	}
	return version, store.CheckFormat(version)
}

// Close closes the connection. Leases that End has not given up run out by themselves.
func (db *DB) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = db.conn.Close(ctx) // only the closing message can fail
	<-db.conn.PgConn().CleanupDone()
	return nil
}

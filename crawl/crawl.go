// Package crawl follows links, over any protocol, into a graph in a database.
//
// [Open] a database, [DB.Run] a crawl into it, and read it with [DB.Pages],
// [DB.Page], [DB.Links] and [DB.Inlinks]. To scrape, set [Config.OnBody].
//
// A URL stays pending until its page is committed, so after any
// crash the same Run goes on where it stopped, and nothing is lost or stored
// twice. Several processes can Run one crawl in a PostgreSQL database.
package crawl

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
	"github.com/wend/wend/weburl"
)

// Errors that Open and Run can wrap. The database is then left as it was.
var (
	ErrBusy        = store.ErrBusy    // another process writes to the SQLite file
	ErrForeign     = store.ErrForeign // the file is not a wend database
	ErrNewer       = store.ErrNewer   // its format is newer than this package
	ErrOtherCrawl  = settings.ErrOtherCrawl
	ErrCredentials = errors.New("the crawl was started with a password, headers or cookies, which are never stored")
)

// ErrNotFound is the cause when a URL is not in the crawl.
var ErrNotFound = store.ErrNotFound

// A DB is a crawl's database. It is for one goroutine at a time.
type DB struct {
	name     string
	reader   store.Reader
	isShared bool   // other processes may write to it too
	folder   string // to remove at Close, if the database is temporary
}

// Open opens a crawl for running and reading, and creates it if need be. The
// name is the path of a SQLite file, which is locked until Close, or a
// postgres:// URL.
func Open(ctx context.Context, name string) (*DB, error) {
	w, err := engine.OpenWriter(ctx, name)
	if err != nil {
		return nil, err
	}
	return &DB{name: engine.Display(name), reader: w, isShared: engine.IsServer(name)}, nil
}

// OpenTemporary makes a database in the temporary folder, which Close removes.
// It is faster to write than one from [Open], and survives no crash.
func OpenTemporary(ctx context.Context) (*DB, error) {
	folder, err := os.MkdirTemp("", "wend-")
	if err != nil {
		return nil, err
	}
	name := filepath.Join(folder, "crawl.db")
	w, err := engine.OpenScratch(ctx, name)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return &DB{name: name, reader: w, folder: folder}, nil
}

// OpenSnapshot opens a crawl as it is now, for reading only. The crawl may be
// running.
func OpenSnapshot(ctx context.Context, name string) (*DB, error) {
	r, err := engine.OpenReader(ctx, name)
	if err != nil {
		return nil, err
	}
	return &DB{name: engine.Display(name), reader: struct{ store.Reader }{r}}, nil
}

// Close releases the database.
func (db *DB) Close() error {
	err := db.reader.Close()
	if db.folder != "" {
		err = errors.Join(err, os.RemoveAll(db.folder))
	}
	return err
}

// Name returns the database's path, or its URL with the password masked.
func (db *DB) Name() string { return db.name }

// Run crawls from the starts until nothing is left or a limit is met. A file
// URL may name a folder, which is crawled as a site. It may also name a WARC or WACZ
// file, which then answers in place of the network, for any other starts too. With no
// starts, Run goes on with the stored crawl, whose settings stand in for those that cfg leaves zero.
//
// A failed fetch is a recorded result and no error. If ctx ends or one of cfg's
// functions fails, Run commits what it has finished and returns the Stats with
// that error.
func (db *DB) Run(ctx context.Context, cfg Config, starts ...weburl.URL) (Stats, error) {
	w, ok := db.reader.(store.Writer)
	if !ok {
		return Stats{}, fmt.Errorf("%s is open for reading only", db.name)
	}
	given, err := newSettings(&cfg, starts)
	if err != nil {
		return Stats{}, err
	}
	input, err := openInput(ctx, w, &given)
	if err != nil {
		return Stats{}, err
	}
	if input != nil {
		defer input.Close()
		cfg.Fetcher = input
		_, starts = archivesAmong(starts, &cfg)
	}
	stats, err := db.runCrawl(ctx, w, &cfg, given, starts)
	if err != nil {
		err = fmt.Errorf("%s: %w", db.name, err)
	}
	return stats, err
}

// Pages yields every start and link target, by URL in byte order.
func (db *DB) Pages(ctx context.Context) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		for p, err := range db.reader.Pages(ctx) {
			if !yield(newPage(&p), err) {
				return
			}
		}
	}
}

// Starts returns the URLs that the stored crawl was started from.
func (db *DB) Starts(ctx context.Context) ([]weburl.URL, error) {
	info, err := db.reader.Info(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", db.name, err)
	}
	stored, err := settings.Parse(info.Plan.Settings)
	starts := make([]weburl.URL, len(stored.Starts))
	for i, text := range stored.Starts {
		if err == nil {
			starts[i], err = weburl.Parse(text)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", db.name, err)
	}
	return starts, nil
}

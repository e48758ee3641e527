package sqlite

import (
	"sync"
	"sync/atomic"
)

// A checkpointer copies the write-ahead log into the database, on a connection
// of its own. SQLite would do so within a commit, and the crawl would stand still
// while the disk is synced twice.
type checkpointer struct {
	conn *connection
	// writing is held during a transaction, and during the last pass of a checkpoint.
	writing sync.Mutex
	running atomic.Bool
	done    sync.WaitGroup
}

// logPages is the length of a small crawl's log at which a checkpoint is due.
const logPages = 1024

// logStatus gives the pages in the log, and how many of them have been copied.
const logStatus = "PRAGMA wal_checkpoint(NOOP)"

// takeOverCheckpoints turns SQLite's own checkpoints off, but for the one at closing.
func (db *DB) takeOverCheckpoints(path string) (err error) {
	if db.checkpointer.conn, err = connect(path, "mode=rw"); err != nil {
		return err
	}
	return db.Run("PRAGMA wal_autocheckpoint = 0")
}

// checkpointIfDue starts a checkpoint if the log is long, and none is running. If
// the disk has fallen far behind, it waits for the one that is.
func (db *DB) checkpointIfDue() {
	const farBehind = 2 * logPages
	c, limit := &db.checkpointer, max(db.size, 1)*logPages
	if c.conn == nil {
		return
	}
	var busy, pages, copied int64
	if _, err := db.row(logStatus, nil, &busy, &pages, &copied); err != nil || pages < limit {
		return
	}
	if pages >= 2*limit+farBehind {
		c.done.Wait()
	}
	if c.running.Swap(true) {
		return
	}
	c.done.Go(func() {
		defer c.running.Store(false)
		c.catchUp(limit)
	})
}

// catchUp copies the log. The writer starts the log afresh only if it finds all of
// it copied, so after two passes beside the writer it has to wait for a third.
func (c *checkpointer) catchUp(limit int64) {
	c.pass(limit)
	c.pass(limit)
	c.writing.Lock()
	defer c.writing.Unlock()
	c.pass(limit)
}

// pass copies what is in the log, unless that has been started afresh. As with
// SQLite's own checkpoints, a failure is not reported: the log keeps the pages,
// and the next commit tries again.
func (c *checkpointer) pass(limit int64) {
	var busy, pages, copied int64
	_, err := c.conn.row(logStatus, nil, &busy, &pages, &copied)
	if err == nil && pages >= limit && copied < pages {
		_ = c.conn.Run("PRAGMA wal_checkpoint(PASSIVE)")
	}
}

func (c *checkpointer) close() error {
	c.done.Wait()
	if c.conn == nil {
		return nil
	}
	return c.conn.close()
}

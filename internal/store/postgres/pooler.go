package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

var errTransactionPooling = errors.New("it is behind a pooler in transaction mode, where clients share their settings; " +
	"use the pooler's session mode, or connect to the server directly")

// checkPooling refuses a connection whose server process changes, or serves other
// clients too. It prepares nothing and sets nothing, so no other client is disturbed.
func (db *DB) checkPooling(ctx context.Context) error {
	// A pooler in session mode keeps a second client waiting if its pool is full.
	const patience, rounds = time.Second, 5
	own, err := backendOf(ctx, db.conn)
	if err != nil || own == db.conn.PgConn().PID() { // a pooler makes up the one that it announces
		return err
	}
	brief, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	second, secondErr := connect(brief, db.config)
	if secondErr == nil {
		defer func() {
			_ = second.Close(ctx)              // only the closing message can fail
			_ = second.PgConn().Conn().Close() // or a query that timed out is waited for
			<-second.PgConn().CleanupDone()
		}()
	}
	for range rounds {
		var other uint32
		if secondErr == nil {
			other, secondErr = backendOf(brief, second)
		}
		again, err := backendOf(ctx, db.conn)
		if err != nil {
			return err
		}
		if again != own || other == own {
			return errTransactionPooling
		}
	}
	return nil
}

func backendOf(ctx context.Context, conn *pgx.Conn) (pid uint32, err error) {
	err = conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(&pid)
	return pid, err
}

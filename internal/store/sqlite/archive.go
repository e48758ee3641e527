package sqlite

import (
	"context"
	"errors"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/sqlite/binding"
)

func (db *DB) recordArchive(b *store.Batch) error {
	if b.ArchiveLost {
		if err := errors.Join(db.exec("DELETE FROM archive_files"), db.exec("DELETE FROM archive_records")); err != nil {
			return err
		}
	}
	for _, f := range b.ArchiveFiles {
		err := db.exec("INSERT INTO archive_files VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET path = ?2, length = ?3", f.ID, f.Path, f.Length)
		if err != nil {
			return err
		}
	}
	for _, c := range b.Captures {
		err := db.exec("REPLACE INTO archive_records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			store.CaptureKey(c.URL), c.URL, c.Target, c.RecordID, c.Date, c.Code, c.Location, c.Digest, c.File, c.Position, c.Length, c.IsPage)
		if err != nil {
			return err
		}
	}
	return nil
}

// ArchiveFiles implements store.Reader.
func (db *DB) ArchiveFiles(ctx context.Context) ([]store.ArchiveFile, error) {
	if db.format == 1 {
		return nil, nil
	}
	return store.Collect(each(ctx, db, func(row *binding.Stmt) (f store.ArchiveFile, _ error) {
		row.Scan(&f.ID, &f.Path, &f.Length)
		return f, nil
	}, "SELECT id, path, length FROM archive_files ORDER BY rowid"))
}

// Captures implements store.Writer.
func (db *DB) Captures(_ context.Context, urls []string) (map[string]store.Capture, error) {
	captures := map[string]store.Capture{}
	for _, url := range urls {
		c := store.Capture{URL: url}
		found, err := db.row("SELECT target, record_id, date, code, location, digest, file_id, position, length, is_page FROM archive_records WHERE key = ? AND url = ?",
			[]any{store.CaptureKey(url), url}, &c.Target, &c.RecordID, &c.Date, &c.Code, &c.Location, &c.Digest, &c.File, &c.Position, &c.Length, &c.IsPage)
		if err != nil {
			return nil, err
		}
		if found {
			captures[url] = c
		}
	}
	return captures, nil
}

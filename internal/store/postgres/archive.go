package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/wend/wend/internal/store"
)

// recordArchive follows accept.
func (c *commit) recordArchive(ctx context.Context, b *store.Batch) error {
	if len(b.ArchiveFiles) == 0 {
		return nil
	}
	changed, err := c.db.conn.Exec(ctx, `INSERT INTO wend_archive_files AS f (id, path, length) SELECT * FROM unnest($1::text[], $2::text[], $3::bigint[])
		ON CONFLICT (id) DO UPDATE SET path = excluded.path, length = excluded.length WHERE (f.path, f.length) != (excluded.path, excluded.length)`,
		column(b.ArchiveFiles, func(f store.ArchiveFile) string { return f.ID }),
		column(b.ArchiveFiles, func(f store.ArchiveFile) string { return store.Text(f.Path) }),
		column(b.ArchiveFiles, func(f store.ArchiveFile) int64 { return f.Length }))
	if err != nil || changed.RowsAffected() == 0 { // an earlier attempt has committed the batch
		return err
	}
	if stale := c.staleResults(b.Results); stale != nil {
		return &store.StaleError{IDs: stale}
	}
	text := func(field func(store.Capture) string) []string { return column(b.Captures, field) }
	return c.db.exec(ctx, `INSERT INTO wend_archive_records SELECT DISTINCT ON (key) key, url, target, record_id, date, code, location, digest, file_id, position, length, is_page
		FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[], $6::bigint[], $7::text[], $8::text[], $9::text[],
			$10::bigint[], $11::bigint[], $12::boolean[])
			WITH ORDINALITY c (key, url, target, record_id, date, code, location, digest, file_id, position, length, is_page, n) ORDER BY key, n DESC
		ON CONFLICT (key) DO UPDATE SET (url, target, record_id, date, code, location, digest, file_id, position, length, is_page) = (excluded.url, excluded.target,
			excluded.record_id, excluded.date, excluded.code, excluded.location, excluded.digest, excluded.file_id, excluded.position, excluded.length, excluded.is_page)`,
		column(b.Captures, func(c store.Capture) int64 { return store.CaptureKey(c.URL) }),
		text(func(c store.Capture) string { return store.Text(c.URL) }),
		text(func(c store.Capture) string { return store.Text(c.Target) }),
		text(func(c store.Capture) string { return c.RecordID }),
		text(func(c store.Capture) string { return c.Date }),
		column(b.Captures, func(c store.Capture) int64 { return int64(int32(c.Code)) }),
		text(func(c store.Capture) string { return store.Text(c.Location) }),
		text(func(c store.Capture) string { return c.Digest }),
		text(func(c store.Capture) string { return c.File }),
		column(b.Captures, func(c store.Capture) int64 { return c.Position }),
		column(b.Captures, func(c store.Capture) int64 { return c.Length }),
		column(b.Captures, func(c store.Capture) bool { return c.IsPage }))
}

func (c *commit) staleResults(results []store.Result) (stale []store.ID) {
	accepted := make(map[*store.Result]bool, len(c.outcomes))
	for _, o := range c.outcomes {
		accepted[o.Result] = true
	}
	for i := range results {
		if r := &results[i]; r.Records != nil && !accepted[r] {
			stale = append(stale, r.Page.ID)
		}
	}
	return stale
}

// ArchiveFiles implements store.Reader.
func (db *DB) ArchiveFiles(ctx context.Context) ([]store.ArchiveFile, error) {
	if db.format == 1 {
		return nil, nil
	}
	return store.Collect(rows(ctx, db, pgx.RowToStructByPos[store.ArchiveFile], "SELECT id, path, length FROM wend_archive_files ORDER BY n"))
}

// Captures implements store.Writer.
func (db *DB) Captures(ctx context.Context, urls []string) (map[string]store.Capture, error) {
	captures := map[string]store.Capture{}
	const query = "SELECT url, target, record_id, date, code, location, digest, file_id, position, length, is_page FROM wend_archive_records WHERE key = ANY($1)"
	for c, err := range rows(ctx, db, pgx.RowToStructByPos[store.Capture], query, column(urls, store.CaptureKey)) {
		if err != nil {
			return nil, err
		}
		captures[c.URL] = c
	}
	return captures, nil
}

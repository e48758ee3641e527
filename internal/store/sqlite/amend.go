package sqlite

import "github.com/wend/wend/internal/store"

// amend applies the parts of a batch that a review makes.
func (db *DB) amend(b *store.Batch) error {
	r := db.run
	if b.Stalled {
		if err := db.exec("UPDATE crawl SET stalled = 1"); err != nil {
			return err
		}
	}
	if len(b.Requeue) > 0 {
		err := db.exec(`UPDATE urls SET state = {pending}, cause = {no cause}, reason = '', queued = (depth <= ? OR role & {requisite} != 0), etag = '', last_modified = '',
			rank = iif(seq IS NULL, rank, ? + seq) `+whereListed+" AND host != ''", r.plan.MaxDepth, store.RefetchRank, idList(b.Requeue))
		if err != nil {
			return err
		}
	}
	for _, v := range b.Rulings {
		err := db.exec("UPDATE urls SET state = ?, cause = ?, reason = ? WHERE id = ? AND state != {pending}",
			int64(v.State), int64(v.Cause), v.Reason, int64(v.ID))
		if err != nil {
			return err
		}
	}
	for _, m := range b.Moves {
		r.newMoves = true
		err := db.exec("REPLACE INTO moves VALUES ((SELECT coalesce(max(id), 0) + 1 FROM moves), ?, ?)", m.From, m.To)
		if err != nil {
			return err
		}
	}
	for _, l := range b.Lessons {
		r.newLessons = true
		err := db.exec("REPLACE INTO lessons VALUES ((SELECT coalesce(max(id), 0) + 1 FROM lessons), ?, ?)", l.Key, l.Value)
		if err != nil {
			return err
		}
	}
	for _, a := range b.Admissions {
		err := db.exec(`UPDATE urls SET state = {pending}, cause = {no cause}, reason = '', queued = (depth <= ? OR role & {requisite} != 0), host = ?, round = ?
			WHERE id = ? AND state = {skipped}`, r.plan.MaxDepth, a.Host, a.Round, int64(a.ID))
		if err != nil {
			return err
		}
	}
	for _, c := range b.Classings {
		if err := db.exec("UPDATE urls SET class = ?, real_id = ? WHERE id = ?", int64(c.Class), int64(c.Real), int64(c.ID)); err != nil {
			return err
		}
	}
	return nil
}

package postgres

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wend/wend/internal/store"
)

const (
	// quietTime is how long a worker may be silent and still have hosts left for it.
	quietTime = 5 * time.Second
	// maxNotes bounds how much of the inbox one lease reads.
	maxNotes = 2000
)

// Lease implements store.Writer.
func (db *DB) Lease(ctx context.Context, d store.Demand) (store.Lease, error) {
	w := db.worker
	var lease store.Lease
	var held map[string]bool
	err := db.retry(ctx, func() error {
		lease = store.Lease{Valid: validTime, Budget: d.Budget}
		err := db.transaction(ctx, lockShared, func() (err error) {
			held, err = db.allot(ctx, &d, &lease)
			return err
		})
		// The rest is read without locks, as it can be much for a slow network.
		if err == nil {
			lease.Queues, err = db.queues(ctx, &d, held)
		}
		if err == nil {
			err = db.progress(ctx, d.Parked, &lease)
		}
		return err
	})
	if err != nil {
		return store.Lease{}, err
	}
	w.held = held
	return lease, nil
}

// allot renews the worker's leases, settles its share of the hosts and of the
// budget, and returns the hosts that it then holds.
func (db *DB) allot(ctx context.Context, d *store.Demand, lease *store.Lease) (map[string]bool, error) {
	w := db.worker
	var limited bool
	err := db.row(ctx, `UPDATE wend_workers SET present = true, seen = clock_timestamp(), room = $2 WHERE id = $1
		RETURNING (SELECT max_pages > 0 FROM wend_crawl)`, w.id, len(w.held)+d.NewHosts).Scan(&limited)
	if err == nil {
		err = db.reap(ctx, w.id)
	}
	if err != nil {
		return nil, err
	}
	held := map[string]bool{}
	var host string
	err = db.query(ctx, `WITH mine AS (SELECT host FROM wend_leases WHERE worker = $1),
			cleared AS (DELETE FROM wend_inbox WHERE host = ANY(ARRAY(SELECT host FROM mine)))
		SELECT host FROM mine`, []any{w.id}, []any{&host}, func() { held[host] = true })
	if err != nil {
		return nil, err
	}
	for _, host := range slices.Sorted(maps.Keys(w.held)) {
		if !held[host] {
			lease.Lost = append(lease.Lost, host)
		}
	}

	share, waiting, err := db.share(ctx, slices.Concat(d.Parked, lease.Lost))
	if err != nil {
		return nil, err
	}
	lease.Surplus = max(len(held)-share, 0)
	if wanted := min(share-len(held), d.NewHosts); wanted > 0 && len(waiting) > 0 {
		err := db.query(ctx, `INSERT INTO wend_leases SELECT host, $1
			FROM (SELECT host FROM wend_inbox WHERE rank = ANY($2) ORDER BY rank LIMIT $3 FOR NO KEY UPDATE SKIP LOCKED) notes
			ORDER BY host ON CONFLICT DO NOTHING RETURNING host`,
			[]any{w.id, waiting, wanted}, []any{&host}, func() { held[host] = true })
		if err != nil {
			return nil, err
		}
	}
	if limited {
		lease.Budget, err = db.grant(ctx, d.Budget)
	}
	return held, err
}

// share returns how many hosts the worker should hold, and the first rank of
// each host that it could take.
func (db *DB) share(ctx context.Context, barred []string) (share int, waiting []int64, err error) {
	var fleet []member
	var m member
	room := 0
	err = db.query(ctx, `SELECT id, (SELECT count(*) FROM wend_leases WHERE worker = id), coalesce(room, 0)
		FROM wend_workers WHERE present AND seen >= now() - $1::interval`,
		[]any{quietTime}, []any{&m.id, &m.held, &m.room}, func() {
			m.room = max(m.room, m.held)
			fleet, room = append(fleet, m), room+m.room-m.held
		})
	if err == nil && room > 0 {
		waiting, err = collect(ctx, db, pgx.RowTo[int64], `SELECT min(rank) FROM (
				SELECT host, rank FROM wend_inbox i
				WHERE NOT EXISTS (SELECT FROM wend_leases WHERE host = i.host) AND host NOT IN (SELECT unnest($1::text[]))
				ORDER BY rank LIMIT $2
			) notes GROUP BY host`, barred, min(64+4*room, maxNotes))
	}
	return fairShare(fleet, len(waiting), db.worker.id), waiting, err
}

// grant gives the worker what it wants of the budget that is neither spent nor granted to others.
func (db *DB) grant(ctx context.Context, wanted int) (granted int, err error) {
	if err := db.exec(ctx, lockBudget); err != nil {
		return 0, err
	}
	err = db.row(ctx, `UPDATE wend_workers SET budget = greatest(0, least($2,
			(SELECT max_pages - fetched FROM wend_crawl) - (SELECT coalesce(sum(budget), 0) FROM wend_workers WHERE present AND id != $1)))
		WHERE id = $1 RETURNING budget`, db.worker.id, wanted).Scan(&granted)
	return granted, err
}

// queues reads the windows that were demanded, and one for each newly held host.
func (db *DB) queues(ctx context.Context, d *store.Demand, held map[string]bool) ([]store.Queue, error) {
	var queues []store.Queue
	var windows []store.Window
	var fresh []string
	for host := range held {
		if !db.worker.held[host] {
			fresh = append(fresh, host)
		}
	}
	if len(fresh) > 0 {
		var h store.Host
		err := db.query(ctx, `SELECT name, coalesce(answered, ''), greatest(not_before - now(), '0')
			FROM unnest($1::text[]) name LEFT JOIN wend_hosts USING (name) ORDER BY name`,
			[]any{fresh}, []any{&h.Name, &h.Answered, &h.Pause}, func() {
				queues, windows = append(queues, store.Queue{Host: h}), append(windows, store.Window{Host: h.Name, Want: d.NewWindow})
			})
		if err != nil {
			return nil, err
		}
	}
	for _, w := range d.Windows {
		if held[w.Host] && db.worker.held[w.Host] {
			queues, windows = append(queues, store.Queue{Host: store.Host{Name: w.Host}}), append(windows, w)
		}
	}
	if len(windows) == 0 {
		return nil, nil
	}
	var n int
	var e store.Entry
	err := db.query(ctx, `SELECT n, front.* FROM unnest($1::text[], $2::bigint[], $3::bigint[]) WITH ORDINALITY w (name, have, want, n),
			LATERAL (SELECT id, url, spelling, rank, depth, hops, role, seq IS NOT NULL, etag, last_modified,
					traits & {followed} != 0 AND hash != 0, CASE WHEN traits & {followed} != 0 AND hash != 0 THEN link_count ELSE 0 END
				FROM wend_urls WHERE queued AND host = name ORDER BY rank LIMIT have + want) front
		WHERE EXISTS (SELECT FROM wend_urls WHERE queued AND host = name OFFSET have) ORDER BY n, rank`,
		[]any{
			column(windows, func(w store.Window) string { return w.Host }),
			column(windows, func(w store.Window) int { return w.Have }),
			column(windows, func(w store.Window) int { return w.Want }),
		},
		[]any{&n, &e.ID, &e.URL, &e.Spelling, &e.Rank, &e.Depth, &e.Hops, &e.Role, &e.Fetched, &e.ETag, &e.LastModified, &e.ReadWhole, &e.Links},
		func() { queues[n-1].Entries = append(queues[n-1].Entries, e) })
	return slices.DeleteFunc(queues, func(q store.Queue) bool { return len(q.Entries) == 0 && db.worker.held[q.Host.Name] }), err
}

// progress says how the crawl stands. It comes after the queues, so that a
// worker hears of a move no later than of the URLs that the move led to.
func (db *DB) progress(ctx context.Context, parked []string, lease *store.Lease) error {
	var from, to, keys, values []string
	var lastMove, lastLesson int64
	// A URL is queued until its result is committed, so this one snapshot
	// covers what other workers are fetching too. One that has yet to lease may
	// be about to seed or refresh the crawl.
	err := db.row(ctx, `SELECT greatest(queued, 0),
			NOT EXISTS (SELECT FROM wend_workers WHERE present AND room IS NULL) AND
			NOT EXISTS (SELECT FROM wend_urls u WHERE u.queued AND host NOT IN (SELECT unnest($1::text[]))
				AND rank < CASE WHEN max_pages > 0 AND fetched >= max_pages THEN $2 ELSE 9223372036854775807 END), moves.*, lessons.*
		FROM wend_crawl, (SELECT array_agg(source ORDER BY id), array_agg(target ORDER BY id), coalesce(max(id), $3)
			FROM wend_moves WHERE id > $3) moves,
			(SELECT array_agg(key ORDER BY id), array_agg(value ORDER BY id), coalesce(max(id), $4)
			FROM wend_lessons WHERE id > $4) lessons`, parked, store.RefetchRank/2, db.worker.lastMove, db.worker.lastLesson,
	).Scan(&lease.Queued, &lease.Idle, &from, &to, &lastMove, &keys, &values, &lastLesson)
	if err != nil {
		return err
	}
	for i := range from {
		lease.Moves = append(lease.Moves, store.Move{From: from[i], To: to[i]})
	}
	for i := range keys {
		lease.Lessons = append(lease.Lessons, store.Lesson{Key: keys[i], Value: values[i]})
	}
	db.worker.lastMove, db.worker.lastLesson = lastMove, lastLesson
	return nil
}

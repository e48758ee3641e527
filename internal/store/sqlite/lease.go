package sqlite

import (
	"context"
	"slices"
	"time"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/sqlite/binding"
)

// A run is the writer's memory of the database, which nobody else changes.
type run struct {
	plan                            store.Plan
	fetched, lastSeq, clock, lastID int64
	known                           store.KnownURLs

	queued      map[string]int // by host, where there are any
	total       int
	held        map[string]bool
	waiting     []string // hosts that have queued URLs and are not held
	lastMove    int64
	newMoves    bool
	lastLesson  int64
	newLessons  bool
	hasEvidence bool // so a page may have some to delete
	idBuffer    []store.ID
	rowBuffer   []byte
}

// Begin implements store.Writer.
func (db *DB) Begin(ctx context.Context, agree func(store.Plan, bool) (store.Plan, error)) error {
	var stored store.Plan
	found, err := db.row("SELECT settings, depth_first, max_pages, max_depth FROM crawl", nil,
		&stored.Settings, &stored.DepthFirst, &stored.MaxPages, &stored.MaxDepth)
	if err != nil {
		return err
	}
	plan, err := agree(stored, false)
	if err != nil {
		return err
	}
	if err := db.migrate(ctx); err != nil {
		return err
	}
	db.run = &run{plan: plan, held: map[string]bool{}, newMoves: true, newLessons: true}
	return db.rewrite(ctx, func() error {
		if !found {
			now := time.Now().UnixMilli()
			return db.exec("INSERT INTO crawl (settings, depth_first, max_pages, max_depth, started, updated) VALUES (?, ?, ?, ?, ?, ?)",
				plan.Settings, plan.DepthFirst, plan.MaxPages, plan.MaxDepth, now, now)
		}
		if plan.MaxDepth != stored.MaxDepth {
			if err := db.applyMaxDepth(); err != nil {
				return err
			}
		}
		return db.exec("UPDATE crawl SET settings = ?, depth_first = ?, max_pages = ?, max_depth = ?",
			plan.Settings, plan.DepthFirst, plan.MaxPages, plan.MaxDepth)
	})
}

func (db *DB) applyMaxDepth() error {
	return db.exec("UPDATE urls SET queued = NOT queued WHERE state = {pending} AND queued != (depth <= ? OR role & {requisite} != 0)", db.run.plan.MaxDepth)
}

// rewrite runs a transaction whose changes the run does not track, and then
// reads the run's memory afresh.
func (db *DB) rewrite(ctx context.Context, body func() error) error {
	if err := db.transaction(body); err != nil {
		return err
	}
	return db.recall(ctx)
}

func (db *DB) recall(ctx context.Context) error {
	r := db.run
	_, err := db.row("SELECT fetched, last_seq, clock, (SELECT coalesce(max(id), 0) FROM urls), EXISTS (SELECT 1 FROM evidence) FROM crawl", nil,
		&r.fetched, &r.lastSeq, &r.clock, &r.lastID, &r.hasEvidence)
	if err != nil {
		return err
	}
	r.known.Reset(r.lastID == 0)
	r.queued, r.total, r.waiting = map[string]int{}, 0, nil
	_, err = store.Collect(each(ctx, db, func(row *binding.Stmt) (none struct{}, _ error) {
		var host string
		var n int
		row.Scan(&host, &n)
		r.countQueued(host, n)
		return none, nil
	}, "SELECT host, count(*) FROM urls WHERE queued GROUP BY host ORDER BY min(rank)"))
	return err
}

func (r *run) countQueued(host string, change int) {
	before := r.queued[host]
	r.total += change
	r.queued[host] = before + change
	if before+change == 0 {
		delete(r.queued, host)
	} else if before == 0 && !r.held[host] {
		r.waiting = append(r.waiting, host)
	}
}

// Lease implements store.Writer.
func (db *DB) Lease(ctx context.Context, d store.Demand) (store.Lease, error) {
	r := db.run
	lease := store.Lease{Budget: d.Budget, Queued: r.total}
	for _, w := range d.Windows {
		if r.queued[w.Host] > w.Have {
			entries, err := db.front(ctx, w.Host, w.Have+w.Want)
			if err != nil {
				return lease, err
			}
			lease.Queues = append(lease.Queues, store.Queue{Host: store.Host{Name: w.Host}, Entries: entries})
		}
	}

	parked, reachable := make(map[string]bool, len(d.Parked)), r.total
	for _, host := range d.Parked {
		parked[host] = true
		reachable -= r.queued[host]
	}
	var passed []string
	for taken := 0; taken < d.NewHosts && len(r.waiting) > 0; r.waiting = r.waiting[1:] {
		switch host := r.waiting[0]; {
		case parked[host]:
			passed = append(passed, host)
		case r.queued[host] > 0 && !r.held[host]:
			queue, err := db.take(ctx, host, d.NewWindow)
			if err != nil {
				return lease, err
			}
			lease.Queues = append(lease.Queues, queue)
			taken++
		}
	}
	r.waiting = append(r.waiting, passed...)

	var err error
	if lease.Moves, err = db.unheardMoves(ctx); err != nil {
		return lease, err
	}
	if lease.Lessons, err = db.unheardLessons(ctx); err != nil {
		return lease, err
	}
	lease.Idle = reachable == 0
	if r.plan.MaxPages > 0 {
		left := max(r.plan.MaxPages-int(r.fetched), 0)
		lease.Budget = min(d.Budget, left)
		if left == 0 && !lease.Idle {
			hosts, err := store.Collect(each(ctx, db, func(row *binding.Stmt) (host string, _ error) {
				row.Scan(&host)
				return host, nil
			}, "SELECT DISTINCT host FROM urls WHERE queued AND rank < ?", store.RefetchRank/2))
			lease.Idle = !slices.ContainsFunc(hosts, func(host string) bool { return !parked[host] })
			return lease, err
		}
	}
	return lease, nil
}

func (db *DB) take(ctx context.Context, name string, window int) (store.Queue, error) {
	queue := store.Queue{Host: store.Host{Name: name}}
	var notBefore int64
	_, err := db.row("SELECT answered, not_before FROM hosts WHERE name = ?", []any{name}, &queue.Host.Answered, &notBefore)
	if err != nil {
		return queue, err
	}
	queue.Host.Pause = max(time.Until(time.UnixMilli(notBefore)), 0)
	db.run.held[name] = true
	queue.Entries, err = db.front(ctx, name, window)
	return queue, err
}

func (db *DB) front(ctx context.Context, host string, n int) ([]store.Entry, error) {
	return store.Collect(each(ctx, db, func(row *binding.Stmt) (e store.Entry, _ error) {
		row.Scan((*int64)(&e.ID), &e.URL, &e.Spelling, &e.Rank, &e.Depth, &e.Hops, (*uint8)(&e.Role), &e.Fetched, &e.ETag, &e.LastModified, &e.Links)
		e.ReadWhole, e.Links = e.Links >= 0, max(e.Links, 0)
		return e, nil
	}, `SELECT id, url, spelling, rank, depth, hops, role, seq, etag, last_modified, iif(traits & {followed} AND hash != 0, link_count, -1)
		FROM urls WHERE queued AND host = ? ORDER BY rank LIMIT ? + 0`, host, n)) // A bare LIMIT ? is compiled anew for each value.
}

func (db *DB) unheardMoves(ctx context.Context) ([]store.Move, error) {
	r := db.run
	if !r.newMoves {
		return nil, nil
	}
	r.newMoves = false
	return store.Collect(each(ctx, db, func(row *binding.Stmt) (m store.Move, _ error) {
		row.Scan(&r.lastMove, &m.From, &m.To)
		return m, nil
	}, "SELECT id, source, target FROM moves WHERE id > ? ORDER BY id", r.lastMove))
}

func (db *DB) unheardLessons(ctx context.Context) ([]store.Lesson, error) {
	r := db.run
	if !r.newLessons {
		return nil, nil
	}
	r.newLessons = false
	return store.Collect(each(ctx, db, func(row *binding.Stmt) (l store.Lesson, _ error) {
		row.Scan(&r.lastLesson, &l.Key, &l.Value)
		return l, nil
	}, "SELECT id, key, value FROM lessons WHERE id > ? ORDER BY id", r.lastLesson))
}

// End implements store.Writer.
func (db *DB) End(context.Context) error {
	db.run = nil
	return nil
}

package sqlite

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/sqlite/binding"
)

// Commit implements store.Writer.
func (db *DB) Commit(ctx context.Context, b *store.Batch) error {
	err := db.transaction(func() error { return db.apply(b) })
	if err != nil || len(b.Requeue)+len(b.Admissions) > 0 {
		err = errors.Join(err, db.recall(context.WithoutCancel(ctx)))
	}
	return err
}

func (db *DB) apply(b *store.Batch) error {
	r, now := db.run, time.Now()
	if err := db.seed(b.Seeds); err != nil {
		return err
	}
	for i := range b.Results {
		if err := db.record(&b.Results[i]); err != nil {
			return err
		}
	}
	if err := db.amend(b); err != nil {
		return err
	}
	if err := db.recordArchive(b); err != nil {
		return err
	}
	for _, h := range b.Hosts {
		if err := db.exec("REPLACE INTO hosts VALUES (?, ?, ?)", h.Name, h.Answered, now.Add(h.Pause).UnixMilli()); err != nil {
			return err
		}
	}
	for _, host := range b.Release {
		delete(r.held, host)
		if r.queued[host] > 0 {
			r.waiting = append(r.waiting, host)
		}
	}
	if err := db.fitCache(); err != nil {
		return err
	}
	return db.exec("UPDATE crawl SET fetched = ?, last_seq = ?, clock = ?, updated = iif(?, ?, updated)",
		r.fetched, r.lastSeq, r.clock, len(b.Results) > 0, now.UnixMilli())
}

// fitCache lets the page cache and the log grow with the index of URLs, in which
// new ones land anywhere. A small crawl is faster with small ones.
func (db *DB) fitCache() error {
	const urlsPerStep, mostSteps, cacheKiB = 60_000, 20, 6 << 10
	size := min(1+db.run.lastID/urlsPerStep, mostSteps)
	if size <= db.size {
		return nil
	}
	db.size = size
	return db.Run(fmt.Sprintf("PRAGMA cache_size = %d", -size*cacheKiB))
}

func (db *DB) seed(seeds []store.Target) error {
	first := db.run.ranks(len(seeds))
	for i := range seeds {
		if _, err := db.reveal(&seeds[i], seeds[i].SeedDepth(), first+int64(i)); err != nil {
			return err
		}
	}
	return nil
}

// ranks reserves n ranks at the back of the queue, or at its front in a
// depth-first crawl, and returns the first.
func (r *run) ranks(n int) int64 {
	r.clock += int64(n)
	if r.plan.DepthFirst {
		return -r.clock
	}
	return r.clock - int64(n)
}

func (db *DB) record(result *store.Result) error {
	r, p := db.run, &result.Page
	recorded, err := db.recordOutcome(result, true)
	if err == nil && !recorded {
		recorded, err = db.recordOutcome(result, false)
	}
	if err != nil || !recorded {
		return err
	}
	r.countQueued(p.Host, -1)
	if p.State == store.Skipped {
		r.known.Forget(p.URL)
	}
	if result.KeepContent {
		return nil
	}

	id := int64(p.ID)
	ids, list := r.idBuffer[:0], r.rowBuffer[:0]
	first, depth := r.ranks(len(result.Targets)), p.TargetDepth()
	r.known.Expect(result.Targets)
	for i := range result.Targets {
		t := &result.Targets[i]
		target, err := db.reveal(t, depth, first+int64(i))
		if err != nil {
			return err
		}
		ids = append(ids, target)
		list = store.AppendNumber(append(list, ','), t.Edge(target).Pack())
	}
	if len(ids) == 0 {
		err = db.exec("DELETE FROM targets WHERE id = ?", id)
	} else {
		list[0] = '['
		err = db.exec("REPLACE INTO targets VALUES (?, ?)", id, binding.Text(append(list, ']')))
	}
	if err == nil {
		err = db.recordEvidence(id, store.AppendEvidence(list[:0], result, ids))
	}
	if err != nil {
		return err
	}
	if len(ids) == 0 && result.Anchors == "" {
		return db.exec("DELETE FROM contents WHERE id = ?", id)
	}
	r.idBuffer, r.rowBuffer = ids, store.AppendLinks(list[:0], result.Targets, ids)
	return db.exec("REPLACE INTO contents VALUES (?, ?, ?)", id, result.Anchors, binding.Text(r.rowBuffer))
}

func (db *DB) recordEvidence(id int64, packed []byte) error {
	switch {
	case len(packed) > 0:
		db.run.hasEvidence = true
		return db.exec("REPLACE INTO evidence VALUES (?, ?)", id, packed)
	case db.run.hasEvidence:
		return db.exec("DELETE FROM evidence WHERE id = ?", id)
	}
	return nil
}

// recordOutcome updates a queued page's row if it has no seq yet, or if it has
// one, as first says. Trying both is cheaper than asking.
func (db *DB) recordOutcome(result *store.Result, first bool) (bool, error) {
	const outcome, outcomeArgs = "UPDATE urls SET queued = 0, state = ?3, cause = ?, code = ?, reason = ?, fetched_at = coalesce(nullif(?, 0), fetched_at)" +
		", seq = coalesce(seq, nullif(?, 0)), response_us = ?, certificate_end = ?", 10
	const content = ", redirect = ?, media_type = ?, size = ?, title = ?, hash = ?, etag = ?, last_modified = ?, traits = ?, link_count = ?" +
		", canonical = ?, language = ?, fingerprint = ?, digest = ?, translations = ?"
	const where = " WHERE id = ?1 AND queued AND (seq IS NULL) = ?2"
	r, p := db.run, &result.Page
	var fetchedAt, seq int64
	if !p.FetchedAt.IsZero() {
		fetchedAt, seq = p.FetchedAt.UnixMilli(), r.lastSeq+1
	}
	args := []any{
		int64(p.ID), first, int64(p.State), int64(p.Cause), p.Code, p.Reason, fetchedAt, seq, p.ResponseTime.Microseconds(), p.CertificateEnd,
		p.Redirect, p.MediaType, p.Size, p.Title, int64(p.Hash), p.ETag, p.LastModified, int64(p.Traits), result.Links,
		p.Canonical, p.Language, int64(p.Fingerprint), int64(p.Digest), string(p.Translations),
	}
	statement := outcome + content + where
	if result.KeepContent {
		statement, args = outcome+", redirect = ''"+where, args[:outcomeArgs]
	}
	n, err := db.change(statement, args...)
	if n > 0 && first && seq != 0 {
		r.lastSeq++
		r.fetched++
	}
	return n > 0, err
}

// reveal makes sure that a target has a row, and returns its ID.
func (db *DB) reveal(t *store.Target, depth int, rank int64) (store.ID, error) {
	r := db.run
	row, found := r.known.Get(t.URL)
	if !found && !r.known.Complete() {
		var err error
		if row, found, err = db.lookUp(t.URL); err != nil {
			return 0, err
		} else if found {
			r.known.Put(t.URL, row)
		}
	}
	queued := r.plan.Queues(t, depth)
	var err error
	switch {
	case !found:
		r.lastID++
		row.ID = store.ID(r.lastID)
		err = db.exec(`INSERT INTO urls (id, url, spelling, host, state, cause, reason, role, depth, hops, rank, queued)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			r.lastID, t.URL, t.Spelling, t.Host, int64(t.State), int64(t.Cause), t.Reason, int64(t.Role), depth, t.Hops, rank, queued)
	case row.RevivedBy(t, queued):
		err = db.exec(`UPDATE urls SET state = {pending}, cause = {no cause}, reason = '', host = ?, role = role | ?, depth = ?, hops = ?, rank = ?, queued = ?
			WHERE id = ?`, t.Host, int64(t.Role), depth, t.Hops, rank, queued, int64(row.ID))
	case t.Role != 0:
		return row.ID, db.exec("UPDATE urls SET role = role | ?1, depth = min(depth, ?2) WHERE id = ?3 AND role & ?1 != ?1",
			int64(t.Role), t.SeedDepth(), int64(row.ID))
	default:
		return row.ID, nil
	}
	r.known.Put(t.URL, store.KnownAs(row.ID, t, queued))
	if queued {
		r.countQueued(t.Host, 1)
	}
	return row.ID, err
}

func (db *DB) lookUp(url string) (row store.Known, found bool, err error) {
	found, err = db.row("SELECT id, state = {skipped} OR state = {blocked} AND host = '', state = {pending} AND NOT queued FROM urls WHERE url = ?",
		[]any{url}, (*int64)(&row.ID), &row.Dormant, &row.TooDeep)
	return row, found, err
}

package postgres

import (
	"context"
	"slices"

	"github.com/wend/wend/internal/store"
)

// ranksPerCommit is more than the targets that a batch has room for in memory.
const ranksPerCommit = 1 << 26

// maxHostLength is above any name that DNS allows, and within what an index can hold.
const maxHostLength = 1024

// A sighting is all that one batch says of a URL that may need writing.
type sighting struct {
	store.Target
	depth  int
	rank   int64
	queued bool
	page   store.Known // the stored page, once it has an ID
	added  bool        // by this transaction
}

// sight notes the targets that one page, or the user, revealed.
func (c *commit) sight(targets []store.Target, depth func(*store.Target) int) {
	c.clock += int64(len(targets))
	first := c.clock - int64(len(targets))
	if c.plan.DepthFirst {
		first = -c.clock
	}
	for i := range targets {
		t := &targets[i]
		queued := c.plan.Queues(t, depth(t))
		page, known := c.db.worker.known.Get(t.URL)
		if known && t.Role == 0 && !page.RevivedBy(t, queued) {
			continue
		}
		s := c.sightings[t.URL]
		if s == nil {
			s = &sighting{page: page}
			c.sightings[t.URL] = s
		} else if !store.KnownAs(0, &s.Target, s.queued).RevivedBy(t, queued) {
			s.Role |= t.Role
			continue
		}
		role := s.Role | t.Role
		s.Target, s.depth, s.rank, s.queued = *t, depth(t), first+int64(i), queued
		s.Role = role
		if len(s.Host) > maxHostLength {
			s.Host, s.queued = "", false
			s.State, s.Cause, s.Reason = store.Broken, store.InvalidURL, "host name too long"
		}
	}
}

// id returns the ID of a target that has been sighted and revealed.
func (c *commit) id(url string) store.ID {
	if page, known := c.db.worker.known.Get(url); known {
		return page.ID
	}
	return c.sightings[url].page.ID
}

// reveal gives each sighted URL a row. A row that exists is read without a lock,
// and written only if the sighting changes it.
func (c *commit) reveal(ctx context.Context) error {
	var unknown, changing []*sighting
	for _, s := range c.sightings {
		unknown = append(unknown, s)
	}
	hasID := func(s *sighting) bool { return s.page.ID != 0 }
	// A URL that another worker inserts first is found in the second round.
	for unknown = slices.DeleteFunc(unknown, hasID); len(unknown) > 0; unknown = slices.DeleteFunc(unknown, hasID) {
		if err := c.lookUp(ctx, unknown); err != nil {
			return err
		}
		unknown = slices.DeleteFunc(unknown, hasID)
		if len(unknown) > 0 {
			if err := c.insert(ctx, unknown); err != nil {
				return err
			}
		}
	}
	for _, s := range c.sightings {
		if !s.added && (s.Role != 0 || s.page.RevivedBy(&s.Target, s.queued)) {
			changing = append(changing, s)
		}
	}
	if len(changing) == 0 {
		return nil
	}
	return c.revive(ctx, changing)
}

func (c *commit) lookUp(ctx context.Context, list []*sighting) error {
	var n int
	var page store.Known
	return c.db.query(ctx, `SELECT n, id, state = {skipped} OR state = {blocked} AND host = '', state = {pending} AND NOT queued
		FROM unnest($1::text[]) WITH ORDINALITY s (url, n) JOIN wend_urls USING (url)`,
		[]any{column(list, func(s *sighting) string { return store.Text(s.URL) })},
		[]any{&n, &page.ID, &page.Dormant, &page.TooDeep}, func() { list[n-1].page = page })
}

// sightingRows is the table that sightingColumns fills.
const sightingRows = `unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::smallint[], $6::text[], $7::smallint[],
	$8::integer[], $9::integer[], $10::bigint[], $11::boolean[], $12::smallint[])
	s (id, url, spelling, host, state, reason, role, depth, hops, rank, queued, cause)`

func sightingColumns(list []*sighting) []any {
	return []any{
		column(list, func(s *sighting) int64 { return int64(s.page.ID) }),
		column(list, func(s *sighting) string { return store.Text(s.URL) }),
		column(list, func(s *sighting) string { return store.Text(s.Spelling) }),
		column(list, func(s *sighting) string { return store.Text(s.Host) }),
		column(list, func(s *sighting) int16 { return int16(s.State) }),
		column(list, func(s *sighting) string { return store.Text(s.Reason) }),
		column(list, func(s *sighting) int16 { return int16(s.Role) }),
		column(list, func(s *sighting) int32 { return int32(s.depth) }),
		column(list, func(s *sighting) int32 { return int32(s.Hops) }),
		column(list, func(s *sighting) int64 { return s.rank }),
		column(list, func(s *sighting) bool { return s.queued }),
		column(list, func(s *sighting) int16 { return int16(s.Cause) }),
	}
}

// noteChanged follows a "changed" clause that returns host, rank and queued.
const noteChanged = ", noted AS (INSERT INTO wend_inbox SELECT host, min(rank) FROM changed WHERE queued GROUP BY host) "

// insert goes in order of URL, so that workers who insert the same ones wait
// for each other rather than deadlock.
func (c *commit) insert(ctx context.Context, list []*sighting) error {
	byRank := make(map[int64]*sighting, len(list))
	for _, s := range list {
		byRank[s.rank] = s
	}
	var id, rank int64
	return c.db.query(ctx, `WITH changed AS (
			INSERT INTO wend_urls (url, spelling, host, state, reason, role, depth, hops, rank, queued, cause)
			SELECT url, spelling, host, state, reason, role, depth, hops, rank, queued, cause FROM `+sightingRows+`
			ORDER BY url COLLATE "C" ON CONFLICT DO NOTHING RETURNING id, host, rank, queued
		)`+noteChanged+"SELECT id, rank FROM changed", sightingColumns(list), []any{&id, &rank}, func() {
		s := byRank[rank]
		s.page, s.added = store.KnownAs(store.ID(id), &s.Target, s.queued), true
		if s.queued {
			c.queued++
		}
	})
}

// revive applies sightings to pages that were stored already. What the worker
// knows of those may be out of date, so the statements test again.
func (c *commit) revive(ctx context.Context, list []*sighting) error {
	slices.SortFunc(list, func(a, b *sighting) int { return int(a.page.ID - b.page.ID) })
	columns := sightingColumns(list)
	var queued int
	err := c.db.row(ctx, `WITH changed AS (
			UPDATE wend_urls u SET (state, cause, reason, host, depth, hops, rank, queued) =
				({pending}, {no cause}, '', s.host, s.depth, s.hops, s.rank, s.queued)
			FROM `+sightingRows+` WHERE u.id = s.id AND s.state = {pending}
				AND (u.state = {skipped} OR u.state = {blocked} AND u.host = '' OR u.state = {pending} AND NOT u.queued AND s.queued)
			RETURNING u.host, u.rank, u.queued
		)`+noteChanged+"SELECT count(*) FROM changed WHERE queued", columns...).Scan(&queued)
	if err != nil {
		return err
	}
	c.queued += queued
	for _, s := range list {
		if s.page.RevivedBy(&s.Target, s.queued) {
			s.page = store.KnownAs(s.page.ID, &s.Target, s.queued)
		}
	}
	return c.db.exec(ctx, `UPDATE wend_urls u SET role = u.role | s.role, depth = CASE s.role & {start} WHEN {start} THEN 0 ELSE u.depth END
		FROM `+sightingRows+" WHERE u.id = s.id AND u.role & s.role != s.role", columns...)
}

package postgres

import (
	"cmp"
	"slices"
	"sort"
)

// A member is a worker, as far as sharing out hosts goes.
type member struct {
	id         int64
	held, room int // how many hosts it has, and could have
}

// fairShare returns how many hosts a worker should hold, when those that are
// held and those that wait are spread as evenly as room allows. Odd ones go to
// those who hold most, so that none moves for nothing. Every worker reaches the
// same answer from the same figures.
func fairShare(fleet []member, waiting int, id int64) int {
	hosts := waiting
	for _, m := range fleet {
		hosts += m.held
	}
	placed := func(level int) (n int) {
		for _, m := range fleet {
			n += min(m.room, level)
		}
		return n
	}
	level := sort.Search(hosts, func(level int) bool { return placed(level+1) > hosts })
	odd := hosts - placed(level)
	slices.SortFunc(fleet, func(a, b member) int { return cmp.Or(cmp.Compare(b.held, a.held), cmp.Compare(a.id, b.id)) })
	for _, m := range fleet {
		share := min(m.room, level)
		if m.room > level && odd > 0 {
			share++
			odd--
		}
		if m.id == id {
			return share
		}
	}
	return 0
}

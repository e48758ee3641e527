package settings

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// ErrOtherCrawl means that a setting differs from the stored one, and may not.
var ErrOtherCrawl = errors.New("the database holds another crawl")

// An Agreement is the settings of one run, and how they relate to the stored ones.
type Agreement struct {
	Settings
	Resumed bool // the database held a crawl
	Others  bool // other workers are live
	Rejudge bool // a setting has changed that verdicts depend on
}

// Agree reconciles the given settings with the stored ones. Given with starts,
// they stand as they are. Without, what they leave out is taken from the store.
func (s Settings) Agree(storedJSON string, others, refresh bool) (Agreement, error) {
	a := Agreement{Resumed: storedJSON != "", Others: others}
	if !a.Resumed {
		if len(s.Starts) == 0 {
			return a, errors.New("the database holds no crawl, so a start is needed")
		}
		a.Settings = s.WithDefaults()
		a.Prunable = true
		a.keepArchive(Settings{})
		return a, nil
	}
	stored, err := Parse(storedJSON)
	if err != nil {
		return a, err
	}
	if len(s.Starts) == 0 {
		for _, row := range Table() {
			if field := row.In(&s); isUnset(field) {
				field.Set(row.In(&stored))
			}
		}
	} else if !sameStarts(s.Starts, stored.Starts) {
		return a, fmt.Errorf("%w: it was started from %s", ErrOtherCrawl, firstFew(stored.Starts))
	}
	a.Settings = s.WithDefaults()
	a.Starts, a.Credentials, a.Prunable = stored.Starts, stored.Credentials, stored.Prunable
	a.keepArchive(stored)
	switch {
	case !a.Prunable:
		a.Prune, a.FetchAll = false, false
	case stored.Prune && !a.Prune: // what was held back is now fetched
		a.Prune, a.FetchAll = true, true
	}

	var conflicts []string
	had, want := stored.stored(), a.stored()
	for _, row := range Table() {
		switch {
		case slices.Equal(had[row.Key], want[row.Key]), row.Change == Always:
		case others || row.Change == Never || row.Change == OnRefresh && !refresh:
			conflicts = append(conflicts, fmt.Sprintf("%s is %s there and %s here", row.Key, shown(had[row.Key]), shown(want[row.Key])))
		case row.Change != Alone:
			a.Rejudge = true
		}
	}
	slices.Sort(conflicts)
	switch {
	case conflicts == nil:
		return a, nil
	case others:
		return a, fmt.Errorf("%w, which other workers are running: %s", ErrOtherCrawl, strings.Join(conflicts, "; "))
	}
	return a, fmt.Errorf("%w: %s", ErrOtherCrawl, strings.Join(conflicts, "; "))
}

// keepArchive lets a crawl that has an archive keep it, or that would have holes.
func (s *Settings) keepArchive(stored Settings) {
	s.WARC = cmp.Or(s.WARC, stored.WARC)
	if s.WARC != "" {
		s.WARCID, s.Requisites = cmp.Or(stored.WARCID, rand.Text()), true
	}
}

func shown(value json.RawMessage) string {
	return cmp.Or(strings.Trim(string(value), `"`), "not set")
}

func sameStarts(a, b []string) bool {
	set := func(starts []string) map[weburl.URL]bool {
		normal := map[weburl.URL]bool{}
		for _, s := range starts {
			u, _ := weburl.Parse(s)
			normal[scheme.Normalize(u)] = true
		}
		return normal
	}
	return maps.Equal(set(a), set(b))
}

func firstFew(names []string) string {
	const few = 3
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}

package settings

import (
	"reflect"
	"slices"
)

// shapesArchive lists the settings that a crawl of an archive takes from the crawl that
// wrote it. None names a file or opens an address, since the archive may be a stranger's.
var shapesArchive = []string{
	"scope", "include", "exclude", "schemes", "query", "drop-param", "no-prune", "external", "own-host", "skip-examples", "nofollow", "sitemap",
	"documents", "max-depth", "max-body", "max-url-length", "max-repeats", "max-variants", "max-chain", "ignore-robots", "allow-actions",
}

// Adopt gives the settings that are not set the values that an archive has recorded.
func (s *Settings) Adopt(recorded Settings) {
	hadMaxBody := s.MaxBody != 0
	for _, row := range Table() {
		if field := row.In(s); slices.Contains(shapesArchive, row.Key) && isUnset(field) && row.check(reflect.Indirect(row.In(&recorded))) == nil {
			field.Set(row.In(&recorded))
		}
	}
	if !hadMaxBody { // or an archive could choose how much memory is used
		s.MaxBody = min(s.MaxBody, DefaultMaxBody)
	}
}

// ForArchive returns the JSON that an archive records: the starts, whether there was a
// login, and what Adopt takes.
func (s Settings) ForArchive() string {
	recorded := Settings{Starts: s.Starts, Credentials: s.Credentials}
	recorded.Adopt(s)
	return recorded.Plan().Settings
}

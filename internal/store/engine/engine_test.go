package engine

import "testing"

func TestNames(t *testing.T) {
	for _, c := range []struct {
		name, shown string
		server      bool
	}{
		{"site.db", "site.db", false},
		{"postgres", "postgres", false},
		{"./postgres://a:b@c", "./postgres://a:b@c", false},
		{"postgres://", "postgres://", true},
		{"postgresql://ann:s3cret@db/crawl", "postgresql://ann:xxxxx@db/crawl", true},
		{"POSTGRES://db/Crawl?password=s3cret", "postgres://db/Crawl?password=xxxxx", true},
	} {
		if shown, server := Display(c.name), IsServer(c.name); shown != c.shown || server != c.server {
			t.Errorf("%s: shown as %s, server %v", c.name, shown, server)
		}
	}
}

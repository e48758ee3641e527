package check

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

const sampleCache = cacheHeading + `
2026-03-01T11:00:00Z https://a.test/fresh
2026-02-28T12:00:00Z https://a.test/stale
2026-03-01T12:00:30Z https://a.test/skewed
2027-01-01T00:00:00Z https://a.test/future
<<<<<<< HEAD
2026-03-01T13:00:00+02:00 https://a.test/zone
`

func noon() time.Time { return time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC) }

func TestSavedCache(t *testing.T) {
	test := func(t *testing.T, content []byte) {
		c, err := ParseCache(content, noon(), 24*time.Hour)
		if err != nil {
			t.Fatal(err)
		}
		want := []string{"https://a.test/fresh", "https://a.test/skewed", "https://a.test/zone"}
		if got := slices.Sorted(maps.Keys(c.good)); !slices.Equal(got, want) {
			t.Errorf("vouches for %q", got)
		}
	}
	eachSaved(t, sampleCache, test)
	test(t, []byte(strings.ReplaceAll(sampleCache, " ", "\u00a0")))
}

// Otherwise a link that is checked daily would never be tried again.
func TestCacheKeepsAReusedVerdictsAge(t *testing.T) {
	c, err := ParseCache([]byte(cacheHeading+"\n2026-03-01T11:00:00Z b:old"), noon(), 24*time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	c.add("b:old")
	c.add("a:new")
	var got strings.Builder
	if err := c.Write(&got); err != nil || got.String() != cacheHeading+"\n2026-03-01T12:00:00Z a:new\n2026-03-01T11:00:00Z b:old\n" {
		t.Errorf("wrote %q, %v", &got, err)
	}
}

func FuzzParseCache(f *testing.F) {
	f.Add([]byte(sampleCache))
	f.Fuzz(func(t *testing.T, content []byte) {
		c, err := ParseCache(content, noon(), 24*time.Hour)
		if err != nil {
			return
		}
		var written bytes.Buffer
		if err := c.Write(&written); err != nil {
			t.Fatal(err)
		}
		again, err := ParseCache(written.Bytes(), noon(), 24*time.Hour)
		if err != nil || !maps.EqualFunc(c.good, again.good, time.Time.Equal) {
			t.Errorf("%q is not read back: %v", &written, err)
		}
	})
}

package check

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/textenc"
)

const cacheHeading = "# wend check: when each URL was last found to work"

// A Cache remembers which external URLs worked, and when. Its file has a heading,
// then a time and a URL on each line.
type Cache struct {
	now  time.Time
	good map[string]time.Time
}

// ParseCache reads a cache, which may be empty. It drops the verdicts that are
// older than maxAge, and the lines that are damaged: those URLs are tried again.
func ParseCache(content []byte, now time.Time, maxAge time.Duration) (*Cache, error) {
	c := &Cache{now, map[string]time.Time{}}
	text := string(textenc.Decode(content))
	if words := squeeze(text); words != "" && !strings.Contains(words, cacheHeading) {
		return nil, errors.New("it is not a cache of wend check")
	}
	for _, line := range splitLines(text) {
		stamp, url, _ := strings.Cut(squeeze(line), " ")
		const skew = time.Minute // between the clocks of machines that share the file
		if when, err := time.Parse(time.RFC3339, stamp); err == nil && max(now.Sub(when), 0) < maxAge && when.Sub(now) < skew {
			c.good[url] = when
		}
	}
	return c, nil
}

// squeeze puts one space between words.
func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// splitLines cuts text at LF, CRLF or CR.
func splitLines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}

// Vouches reports whether a URL, in its normal form, worked recently enough. It
// may be called from many goroutines, but not while Judge runs.
func (c *Cache) Vouches(url string) bool {
	_, found := c.good[url]
	return found
}

// add leaves a verdict that was reused as old as it is.
func (c *Cache) add(url string) {
	if !c.Vouches(url) {
		c.good[url] = c.now
	}
}

// Write writes the cache's file.
func (c *Cache) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, cacheHeading)
	for _, url := range slices.Sorted(maps.Keys(c.good)) {
		fmt.Fprintln(out, c.good[url].UTC().Format(time.RFC3339Nano), url)
	}
	return out.Flush()
}

// fillCache remembers the URLs of other hosts that were just found to work. One
// with a warning is left out, so that the next check gives the warning again.
func (j *judge) fillCache() {
	if j.Cache == nil {
		return
	}
	doubtful := map[*page]bool{}
	for key, f := range j.problems {
		doubtful[key.target], doubtful[f.lacks] = true, true
	}
	for _, p := range j.pages {
		end := land(p, "").page
		if p.fetched && !p.own && !end.own && end.state == store.OK && !j.Accept.has(end.code) && !doubtful[p] && !doubtful[end] {
			j.Cache.add(p.url)
		}
	}
}

// Package prose writes numbers as people read them.
package prose

import (
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Number writes a count with commas between its thousands.
func Number(n int) string { return humanize.Comma(int64(n)) }

// Count writes a number and a noun with a regular plural: "1 page", "1,200 pages".
func Count(n int, noun string) string { return english.Plural(n, noun, "") }

package write

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/internal/text/safetext"
)

// Sentence sums a check up.
func Sentence(s *check.Summary) string {
	text := fmt.Sprintf("Read %s with %s, tried %s", prose.Count(s.Pages, "page"), prose.Count(s.Links, "link"), prose.Count(s.Checked, "URL"))
	if s.Skipped > 0 {
		text += ", skipped " + prose.Number(s.Skipped)
	}
	text += ": " + findings(s) + "."
	if len(s.Generators) > 0 {
		text += " Followed the conventions of " + strings.Join(s.Generators, ", ") + "."
	}
	if s.NotChecked > 0 {
		text += fmt.Sprintf(" Did not check %s that only a build or a formula can tell.", prose.Count(s.NotChecked, "link"))
	}
	text += unread(s.Unread)
	if s.Rendered > 0 {
		text += " Rendered " + prose.Count(s.Rendered, "page") + "."
	}
	if len(s.HeldBack) > 0 {
		text += " Held back what scripts asked for (" + prose.Tally(s.HeldBack) + ")."
	}
	var left []string
	if s.Pruned > 0 {
		left = append(left, prose.Count(s.Pruned, "URL")+" as pruned (--no-prune tries them)")
	}
	if s.Actions > 0 {
		left = append(left, prose.Count(s.Actions, "URL")+" that would log out or change something (--allow-actions tries them)")
	}
	if len(left) > 0 {
		text += " Left " + strings.Join(left, ", and ") + "."
	}
	if s.CutShort > 0 {
		text += fmt.Sprintf(" The check is incomplete: it could not read all of %s.", prose.Count(s.CutShort, "file"))
	}
	if s.Pending > 0 {
		text += fmt.Sprintf(" The check is incomplete: it stopped with %s untried.", prose.Count(s.Pending, "URL"))
	}
	return text
}

// findings counts the problems in words.
func findings(s *check.Summary) string {
	some := func(n int, what string) string {
		if n == 0 {
			return ""
		}
		return prose.Number(n) + " " + what
	}
	broken, warnings := some(s.Broken, "broken"), ""
	switch {
	case s.Links == 0 && s.Broken == 0:
		broken = "nothing to check"
	case s.Known > 0 && s.Broken == 0:
		broken = "nothing newly broken"
	case s.Broken == 0:
		broken = "nothing broken"
	}
	if s.Warnings > 0 {
		warnings = prose.Count(s.Warnings, "warning")
	}
	return join(", ", broken, some(s.Unverified, "unverified"), warnings, some(s.Known, "known from "+cmp.Or(safetext.Line(s.Since), "the baseline")))
}

// unread counts the files that were not read, and names their commonest kinds.
func unread(counts map[string]int) string {
	const named = 5
	if len(counts) == 0 {
		return ""
	}
	kinds := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	var parts []string
	total, others := 0, 0
	for _, kind := range kinds {
		total += counts[kind]
		if len(parts) == named || kind == "other" {
			others += counts[kind]
		} else {
			parts = append(parts, prose.Number(counts[kind])+" "+kind)
		}
	}
	if others > 0 {
		parts = append(parts, prose.Number(others)+" other")
	}
	return fmt.Sprintf(" Did not read %s (%s).", prose.Count(total, "file"), strings.Join(parts, ", "))
}

// Package annotate gives a user's own sheet back, with the verdict on each row's links.
package annotate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/safetext"
)

// columns are the names of those that are added. A sheet that ends in them has them replaced.
var columns = []string{"verdict", "reason", "new_url"}

// CanAnnotate reports whether files of a type are sheets.
func CanAnnotate(mediaType string) bool {
	return slices.Contains([]string{format.CSV, format.TSV, format.Excel}, format.Canonical(mediaType))
}

// Sheet returns a checked sheet with the columns added. The result must list what was untried.
func Sheet(content []byte, mediaType string, r *check.Result) ([]byte, error) {
	var findings []finding
	for _, problems := range [][]check.Problem{r.Problems, r.Known, r.Untried} {
		for i := range problems {
			for _, s := range problems[i].Sources {
				findings = append(findings, finding{&problems[i], s})
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b finding) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Place, b.Place))
	})
	if format.Canonical(mediaType) == format.Excel {
		return annotateWorkbook(content, findings)
	}
	return annotateText(content, mediaType, findings)
}

// A finding is a problem at one place.
type finding struct {
	problem *check.Problem
	check.Source
}

// A row is what is known of one row's links.
type row struct {
	links    int
	findings []finding
}

// cells returns the worst verdict, every reason, and the new URLs that are sure.
func (r *row) cells() []string {
	if r.links == 0 {
		return make([]string, len(columns))
	}
	verdict, rank := "ok", len(check.Verdicts())
	var reasons, replacements []string
	for _, f := range r.findings {
		if p := f.problem; p.Verdict.Rank() < rank {
			verdict, rank = string(p.Verdict), p.Verdict.Rank()
		}
		reason := f.problem.Reason
		if f.problem.Doubt != "" {
			reason += ", but " + f.problem.Doubt
		}
		if r.links > 1 {
			reason = fmt.Sprintf("%s: %s", f.problem.URL, reason)
		}
		reasons = append(reasons, reason)
		if f.Replacement != "" {
			replacements = append(replacements, f.Replacement)
		}
	}
	text := func(parts []string, between string) string {
		return safetext.Cell(safetext.Line(strings.Join(slices.Compact(parts), between)))
	}
	return []string{verdict, text(reasons, " | "), text(replacements, " ")}
}

// layout finds a table's header, and how many of the user's own columns it has. The
// header is the fullest row above the first link, so that a title stays as it is. It is -1 if there is none.
func layout(rows [][]string, hasLinks func(row int) bool) (header, width int) {
	header, most := -1, 0
	filled := func(cells []string) int {
		return len(slices.DeleteFunc(slices.Clone(cells), func(c string) bool { return strings.TrimSpace(c) == "" }))
	}
	for i, cells := range rows {
		if hasLinks(i) {
			break
		}
		if n := filled(cells); n >= max(most, 1) && !strings.HasPrefix(strings.ToLower(cells[0]), "sep=") {
			header, most = i, n
		}
		if len(cells) > len(columns) && slices.Equal(cells[len(cells)-len(columns):], columns) {
			return i, len(cells) - len(columns)
		}
	}
	for _, cells := range rows[max(header, 0):] {
		width = max(width, len(cells))
	}
	return header, width
}

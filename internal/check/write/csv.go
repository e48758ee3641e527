package write

import (
	"bufio"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/text/safetext"
)

// csv writes a row for each place.
func (w Writer) csv(out *bufio.Writer, r *check.Result) error {
	number := func(n int) string { return strings.TrimPrefix(strconv.Itoa(n), "0") }
	rows := csv.NewWriter(out)
	header := []string{"url", "verdict", "kind", "reason", "code", "suggestion", "source", "line", "column", "text"}
	hasPlace := func(s check.Source) bool { return s.Place != "" }
	if slices.ContainsFunc(r.Problems, func(p check.Problem) bool { return slices.ContainsFunc(p.Sources, hasPlace) }) {
		header = append(header, "place") // only then, as scripts may count the columns
	}
	_ = rows.Write(header)
	for _, p := range r.Problems {
		sources := p.Sources
		if len(sources) == 0 {
			sources = []check.Source{{}}
		}
		for _, s := range sources {
			row := []string{w.Name(p.URL), string(p.Verdict), string(p.Kind), p.Reason, number(p.Code), w.Name(p.Suggestion),
				w.Name(s.URL), number(s.Line), number(s.Column), s.Text, s.Place}[:len(header)]
			for i, cell := range row {
				row[i] = safetext.Cell(safetext.Line(cell))
			}
			_ = rows.Write(row) // Error reports it
		}
	}
	rows.Flush()
	return rows.Error()
}

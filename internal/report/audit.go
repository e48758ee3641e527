package report

import (
	"bufio"
	"fmt"

	"github.com/wend/wend/internal/audit"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/internal/text/safetext"
)

type findingRow struct {
	Finding string `json:"finding"`
	URL     string `json:"url"`
	Detail  string `json:"detail"`
}

func (f findingRow) cells() []string { return []string{f.Finding, f.URL, f.Detail} }

// Audit writes an audit's findings, and does not use the report's DB. As text they
// stand under their causes, and the limit holds for each cause.
func (r Report) Audit(result *audit.Result) (int, error) {
	if r.JSON {
		return r.auditLines(result)
	}
	out := bufio.NewWriter(r.Out)
	for _, g := range result.Groups {
		fmt.Fprintf(out, "%s (%s): %s\n%s\n", g.Title, g.Finding, prose.Number(len(g.Findings)), g.Advice)
		for i, f := range g.Findings {
			if i == r.Limit && i > 0 {
				fmt.Fprintf(out, "  and %s more, which --limit 0 shows\n", prose.Number(len(g.Findings)-i))
				break
			}
			fmt.Fprintf(out, "  %s %s\n", safetext.Line(f.URL), safetext.Line(f.Detail))
		}
		fmt.Fprintln(out)
	}
	if result.Count() > 0 {
		fmt.Fprintf(out, "%s in %s.\n", prose.Count(result.Count(), "finding"), prose.Count(result.Pages, "page"))
	}
	return result.Count(), out.Flush()
}

func (r Report) auditLines(result *audit.Result) (int, error) {
	t := r.table()
	for _, g := range result.Groups {
		for _, f := range g.Findings {
			if !t.add(findingRow{g.Finding, f.URL, f.Detail}) {
				return t.close()
			}
		}
	}
	return t.close()
}

// Package write spells the result of a check for people or for programs.
package write

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/weburl"
)

// A Writer spells a result in one of the formats.
type Writer struct {
	Format string // one of Formats
	// Dir is the folder from which local files are named.
	Dir string
	// All keeps a long text or markdown report from leaving places out.
	All bool
	// Colour allows terminal colours in text.
	Colour bool
	// Strict makes what is unverified a failure in the formats that tell.
	Strict bool
}

// Formats lists the values of Writer.Format.
func Formats() []string {
	return []string{"text", "json", "csv", "markdown", "junit", "sarif", "github"}
}

// Write writes a report.
func (w Writer) Write(to io.Writer, r *check.Result) error {
	write := map[string]func(*bufio.Writer, *check.Result) error{
		"text": w.text, "csv": w.csv, "markdown": w.markdown, "junit": w.junit, "sarif": w.sarif, "github": w.github,
		"json": func(out *bufio.Writer, r *check.Result) error { return writeJSON(out, r) },
	}[w.Format]
	if write == nil {
		return fmt.Errorf("unknown format %q", w.Format)
	}
	out := bufio.NewWriter(to) // it keeps its first error for Flush
	if err := write(out, r); err != nil {
		return err
	}
	return out.Flush()
}

func writeJSON(out io.Writer, value any) error {
	e := json.NewEncoder(out)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	return e.Encode(value)
}

// Name returns a URL as people know it: a local file by its path, which is
// relative if the file is in or beside w.Dir.
func (w Writer) Name(url string) string {
	path, local := check.LocalPath(url)
	if !local {
		return safetext.Line(url)
	}
	url, fragment, _ := strings.Cut(url, "#")
	if relative, err := filepath.Rel(w.Dir, path); err == nil && !strings.HasPrefix(filepath.ToSlash(relative), "../../") {
		path = relative
		if strings.HasSuffix(url, "/") {
			path += "/"
		}
	}
	if fragment != "" {
		path += "#" + weburl.Unescape(fragment)
	}
	return safetext.Line(filepath.ToSlash(path))
}

// Place names a source as editors and terminals understand it.
func (w Writer) Place(s check.Source) string {
	return prose.Place(w.Name(s.URL), s.Line, s.Column, safetext.Line(s.Place))
}

// advice says how to mend a problem, or nothing.
func (w Writer) advice(p *check.Problem) string {
	switch {
	case p.Suggestion == "":
		return ""
	case p.Kind == check.KindRedirect:
		return "link to " + w.Name(p.Suggestion)
	case p.Kind == check.KindAnchor:
		_, anchor, _ := strings.Cut(p.Suggestion, "#")
		return "did you mean #" + safetext.Line(weburl.Unescape(anchor)) + "?"
	}
	return "did you mean " + w.Name(p.Suggestion) + "?"
}

// message says in one line what is wrong, and how to mend it.
func (w Writer) message(p *check.Problem) string {
	return join("; ", w.Name(p.URL)+": "+safetext.Line(p.Reason), w.advice(p))
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) (joined string) {
	for _, part := range parts {
		if joined != "" && part != "" {
			joined += separator
		}
		joined += part
	}
	return joined
}

func (w Writer) fails(p *check.Problem) bool {
	return p.Verdict == check.Broken || w.Strict && p.Verdict == check.Unverified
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
		text += fmt.Sprintf(" Did not check %s that only a build can tell.", prose.Count(s.NotChecked, "link"))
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

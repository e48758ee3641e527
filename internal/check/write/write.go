// Package write spells the result of a check for people or for programs.
package write

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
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

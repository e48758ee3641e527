package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wend/wend/internal/cli/urllist"
	"github.com/wend/wend/internal/explain"
	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/scheme"
)

func (a *app) explainCommand() *cobra.Command {
	var f urlFlags
	cmd := &cobra.Command{
		Use:   "explain URL",
		Short: "Say in words what a URL means and how it is retrieved",
		Long: `Label each part of a URL, and list the defaults that apply, what is doubtful
about it, and the steps that a client takes to retrieve it. Nothing is retrieved.

The text is for people and may change. For scripts there is 'wend url --json'.

The exit status is 1 if the URL is invalid.`,
		Example: `  wend explain ftp://ftp.example.org/pub/doc/readme.txt
  wend explain 'gopher://example.org/7/find?two words'
  wend explain --base https://example.org/docs/ ../about`,
		Args: wantArguments(1, 1, "one URL"),
		RunE: func(_ *cobra.Command, args []string) error { return a.runExplain(&f, args[0]) },
	}
	cmd.Flags().StringVar(&f.base, "base", "", "resolve a relative URL against `URL`")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "exit with status 1 if there is a warning")
	cmd.Flags().BoolVar(&f.showPasswords, "show-passwords", false, "do not mask the password")
	return cmd
}

func (a *app) runExplain(f *urlFlags, arg string) error {
	editor, err := newURLEditor(f)
	if err != nil {
		return err
	}
	result := editor.process(urllist.Argument(arg))
	u := result.url
	if u.IsZero() {
		return answerNo(fmt.Errorf("%s: %s", quoteInput(result.Input), describeFault(result.Fault)))
	}
	if !f.showPasswords {
		u = redactURL(u)
	}
	e := explain.URL(u)
	page := explainPage{colour: useColour(a.stdout)}
	page.line("%s", shortenMessage(u.String()))
	if normal := scheme.Normalize(u); normal != u {
		e.Parts = append(e.Parts, explain.Part{Label: "normal form", Value: normal.String()})
	}
	page.table("Parts", e.Parts)
	page.table("Defaults", e.Defaults)
	if len(result.warnings) > 0 {
		page.heading("Warnings")
	}
	for _, w := range result.warnings {
		page.line("  %s  %s", shortenMessage(w.Message), faint("["+w.Code+"]"))
	}
	page.heading("Steps")
	for i, step := range e.Steps {
		page.line("  %d. %s", i+1, shortenMessage(step))
	}
	if _, err := fmt.Fprint(a.stdout, page.String()); err != nil || result.Fault == nil {
		return err
	}
	return answerNo(nil)
}

// An explainPage collects text that is safe for a terminal.
type explainPage struct {
	strings.Builder
	colour bool
}

// faint marks text of lesser weight.
type faint string

// line escapes the arguments that are text, and styles the faint ones.
func (p *explainPage) line(format string, args ...any) {
	for i, arg := range args {
		switch text := arg.(type) {
		case string:
			args[i] = safetext.Line(text)
		case faint:
			args[i] = p.styled("2", safetext.Line(string(text)))
		}
	}
	fmt.Fprintf(p, format+"\n", args...)
}

func (p *explainPage) styled(code, text string) string {
	if !p.colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (p *explainPage) heading(text string) { p.WriteString("\n" + p.styled("1", text) + "\n") }

func (p *explainPage) table(heading string, parts []explain.Part) {
	width := 0
	for _, part := range parts {
		width = max(width, len(part.Label))
	}
	if len(parts) > 0 {
		p.heading(heading)
	}
	for _, part := range parts {
		if value := shortenMessage(part.Value); part.Note == "" {
			p.line("  %-*s  %s", width, part.Label, value)
		} else {
			p.line("  %-*s  %s  %s", width, part.Label, value, faint("("+shortenMessage(part.Note)+")"))
		}
	}
}

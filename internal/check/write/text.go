package write

import (
	"bufio"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/wend/wend/internal/check"
)

// Terminal styles.
const (
	bold, faint        = "1", "2"
	red, green, yellow = "1;31", "32", "1;33"
)

func (w Writer) paint(style, text string) string {
	if !w.Colour || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (w Writer) text(out *bufio.Writer, r *check.Result) error {
	items, most := w.items(r)
	gap, cut := "", false
	for i, it := range items {
		if i == 0 || it.verdict != items[i-1].verdict {
			style := yellow
			if it.verdict == check.Broken {
				style = red
			}
			fmt.Fprintf(out, "%s%s\n", gap, w.paint(style, title(it.verdict)))
		}
		gap, cut = "\n", cut || it.rest != ""
		if most == 1 {
			w.textLine(out, &it, w.site(&r.Summary))
		} else {
			w.textBlock(out, &it)
		}
	}
	fmt.Fprintf(out, "%s%s\n", gap, w.paint(bold, Sentence(&r.Summary)))
	if cut {
		fmt.Fprintln(out, "--all lists every place.")
	}
	return nil
}

func (w Writer) textBlock(out *bufio.Writer, it *item) {
	fmt.Fprintf(out, "  %s  %s\n", w.paint(bold, it.subject), join("; ", it.reason, w.paint(green, it.advice)))
	for _, line := range it.places {
		fmt.Fprintf(out, "      %s\n", join("  ", line.place, w.paint(faint, line.detail), w.paint(green, line.advice)))
	}
	if it.rest != "" {
		fmt.Fprintf(out, "      %s\n", it.rest)
	}
}

// textLine fits an item on one line. The place names the site, so the subject need not.
func (w Writer) textLine(out *bufio.Writer, it *item, site string) {
	const column = 36
	subject, at := it.subject, ""
	if len(it.places) > 0 {
		at = join(" ", "linked from", it.places[0].place, it.rest)
		if path, found := strings.CutPrefix(subject, site); found && site != "" && path != "" {
			subject = path
		}
	}
	padding := strings.Repeat(" ", max(0, column-utf8.RuneCountInString(subject)))
	what := join("; ", join(", ", it.reason, w.paint(faint, at)), w.paint(green, it.advice))
	fmt.Fprintf(out, "  %s%s  %s\n", w.paint(bold, subject), padding, what)
}

// site names the root of the one site or folder that was checked, or is "".
func (w Writer) site(s *check.Summary) string {
	if len(s.Inputs) != 1 {
		return ""
	}
	return w.Name(check.RootOf(s.Inputs[0]))
}
